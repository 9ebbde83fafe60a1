"""Finds the move in a model's reply. An unclear or illegal move is refused, never corrected."""

import json
import re
from collections.abc import Callable
from typing import Any

from nimmt_bot import AnyTurn
from referee import games

_READ_AT_END = 8000
_NUMBER_MOVES: dict[str, Callable[[int], games.Move]] = {
    "card": games.PickCard,
    "row": games.PickRow,
    "draft": games.DraftCard,
    "take": games.TakePile,
    "bull_from": games.TakeBull,
    "choice": games.PickAction,
}
_ACTIONS = {*_NUMBER_MOVES, "play"}
_ONLY_ACTION: dict[type, str] = {
    games.ChooseCard: "card",
    games.ChooseRow: "row",
    games.ChooseDraft: "draft",
    games.ChooseBull: "bull_from",
    games.ChooseAction: "choice",
}


class Unusable(Exception):
    """The message tells the model what was wrong."""


def read_answer(reply: str, turn: AnyTurn) -> games.Move:
    """The last move that the reply states, if it is legal."""
    # A move that a reasoning model only considered is not its answer.
    text = reply.rpartition("</think>")[2].partition("<think>")[0].strip()[-_READ_AT_END:]
    action = _ONLY_ACTION.get(type(turn.legal))
    if action and re.fullmatch(r"[0-9]{1,10}\.?", text):
        move = _move({action: text.rstrip(".")})
    else:
        move = _move(_last_answer(text))
    if isinstance(turn.legal, games.ChooseAction):
        if not (isinstance(move, games.PickAction) and move.action in turn.legal.actions):
            raise Unusable('"choice" must be the number of one of the actions on offer')
        return move
    try:
        turn.simulate().apply(turn.seat, move)
    except games.IllegalMove as error:
        raise Unusable(str(error)) from None
    return move


def _last_answer(text: str) -> dict[str, Any]:
    decoder = json.JSONDecoder()
    for brace in reversed(list(re.finditer(r'\{\s*"', text))):
        try:
            found: dict[str, Any] = decoder.raw_decode(text, brace.start())[0]
        except (ValueError, RecursionError):
            continue
        actions = {key: found[key] for key in _ACTIONS if found.get(key) is not None}
        # An object that names a pile is one part of a play, and not a whole answer.
        if actions and "pile" not in found:
            return actions
    raise Unusable("the reply has no move as JSON")


def _move(answer: dict[str, Any]) -> games.Move:
    if len(answer) > 1:
        raise Unusable(f"an answer is one move, not {' and '.join(sorted(answer))}")
    ((action, value),) = answer.items()
    if action != "play":
        return _NUMBER_MOVES[action](_number(value))
    # The protocol's own spelling, {"piles": [...]}, is as good.
    parts = value.get("piles", [value]) if isinstance(value, dict) else value
    if not isinstance(parts, list):
        raise Unusable('"play" must be a list')
    return games.PlayCards(tuple(map(_pile_play, parts)))


def _pile_play(part: object) -> games.PilePlay:
    match part:
        case {"pile": pile, "cards": list(cards)}:
            return games.PilePlay(_number(pile), tuple(map(_number, cards)))
    raise Unusable('each part of a play must have a "pile" and a list of "cards"')


def _number(value: object) -> int:
    if isinstance(value, int | str) and re.fullmatch(r"[0-9]{1,10}", str(value)):
        return int(value)
    raise Unusable("a card, row, pile, seat or action must be one of the numbers on offer")
