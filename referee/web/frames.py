"""Turns a match into frames: the engine's own position after each event, for a script to draw."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from referee.analysis import can_analyse
from referee.games import Event, Game, GenericRules, IllegalMove, InvalidRules, Rules, shuffled_deck
from referee.games.generic.game import tell_secrets
from referee.games.generic.rules import changed_game
from referee.match import MatchPlan
from referee.records import (
    OUTCOME_NAMES,
    dealt_game,
    fault_name,
    heads_of,
    replay_steps,
    score_fields,
)
from referee.text import printable
from referee.v1 import record_pb2
from referee.web.games import Drawing, drawing_of
from referee.web.page import Data
from referee.wire import read_move, read_rules

_FAULTS_OF_A_SEAT = 5
_RECENT_EVENTS = 8
_RECENT_FRAMES = 60
"""Five tricks at a table of 10. If more happens between two editions, the start of it is lost."""


def finished_match(record: record_pb2.Record) -> Data:
    """All that a replay shows. A record without its secret has a result, but no frames."""
    rules, departures = read_rules(record.rules), _departures(record)
    seats = [
        {
            "bot_id": seat.bot_id,
            "name": seat.name,
            "version": seat.version,
            "place": seat.result.place,
            **score_fields(rules, heads_of(seat.result)),
            "score": rules.score(heads_of(seat.result)),
            "outcome": OUTCOME_NAMES[seat.result.outcome],
            "reason": seat.result.reason,
            "left_at": departures.get(index),
            "faults": seat.result.faults,
        }
        for index, seat in enumerate(record.seats)
    ]
    origin, deal = record.origin, record.deal
    return {
        "id": record.id,
        "tournament": {"id": origin.tournament_id, "name": origin.tournament},
        "round": origin.round,
        "table": origin.table,
        "index": origin.index,
        "finished": record.finished,
        **({"failure": record.failure} if record.failure else {}),
        "commitment": deal.commitment,
        "secret": deal.secret,
        "rules": about_rules(rules),
        "seats": seats,
        "faults": faults(record),
        "can_analyse": can_analyse(record),
        "defaults": _defaults(record),
        "notes": [_note(record, note) for note in record.notes],
        "frames": _checked_frames(record, rules) if deal.secret else [],
    }


def about_rules(rules: Any) -> Data:
    files, drawing = drawing_of(rules)
    heads = [0, *map(rules.card_heads, range(1, drawing.highest_card + 1))]
    return {
        **{key: value for key, value in asdict(rules).items() if key != "is_own"},
        **drawing.constants,
        "drawing": files,
        "score_name": rules.score_name,
        "first_score": rules.score(0),
        **({} if isinstance(rules, GenericRules) else {"card_heads": heads}),
    }


def faults(record: record_pb2.Record) -> list[Data]:
    """The record's faults, each with the number of its move, counted from 1."""
    return [_fault(move, step) for move, step in enumerate(record.steps, 1) if step.fault.kind]


def faults_of_seat(record: record_pb2.Record, seat: int) -> Data:
    """How many it has, and the first few."""
    own = [fault for fault in faults(record) if fault["seat"] == seat]
    return {"count": record.seats[seat].result.faults, "faults": own[:_FAULTS_OF_A_SEAT]}


def match_in_play(plan: MatchPlan, steps: bytes) -> Data:
    """The latest frame, and those that led up to it. They hold only what a spectator may see.

    The match is played again from its steps, so that it does no work for spectators as it goes.
    """
    record = record_pb2.Record.FromString(steps)
    game = plan.rules.start(partial(shuffled_deck, plan.secret))
    names, (_, drawing) = [bot.name for bot in plan.bots], drawing_of(plan.rules)
    frames: deque[Data] = deque(maxlen=_RECENT_FRAMES)
    move = 0

    def add(event: Event) -> None:
        counts = {"move": move, "number": len(game.events)}
        frames.append(_position(game, drawing, event, names) | counts)

    if len(record.steps) <= _RECENT_FRAMES:
        add(game.events[-1])
    for _ in replay_steps(record, game):
        move += 1
        if len(record.steps) - move < _RECENT_FRAMES:
            game.watcher = add
    return {"frames": [public_frame(game, names)], "recent_frames": list(frames)}


def public_frame(game: Game, names: Sequence[str]) -> Data:
    """The position now, with the latest events in words. It holds no secret."""
    _, drawing = drawing_of(game.rules)
    recent = [event.describe(names) for event in game.events[-_RECENT_EVENTS:]]
    return _position(game, drawing, game.events[-1], names) | {"recent": recent}


def _checked_frames(record: record_pb2.Record, rules: Rules) -> list[Data]:
    """A database's records are not verified again, and a plug-in's file may have been edited."""
    if not isinstance(rules, GenericRules):
        return _frames(record)
    with suppress(IllegalMove, InvalidRules):
        frames = _frames(record)
        if record.failure or frames[-1]["scores"] == [seat.result.score for seat in record.seats]:
            return frames
    raise changed_game(rules.name, rules.version)


def _frames(record: record_pb2.Record) -> list[Data]:
    """A frame's `last_moves` has the number of each seat's latest move in the round, or 0."""
    game, names = dealt_game(record), [seat.name for seat in record.seats]
    _, drawing = drawing_of(game.rules)
    tell_secrets(game)
    frames: list[Data] = []
    move, last_moves, departures = 0, [0] * len(names), _departures(record)

    def add(event: Event | None, /, **more: Any) -> None:
        frame = _position(game, drawing, event, names)
        if frames and frame["view"]["round"] != frames[-1]["view"]["round"]:
            last_moves[:] = [0] * len(names)
        secrets = {"hands": list(map(tuple, game.hands)), "hidden": drawing.hidden(game)}
        frames.append(frame | secrets | {"move": move, "last_moves": tuple(last_moves)} | more)

    add(game.events[-1])
    game.watcher = add
    for step in replay_steps(record, game):
        last_moves[step.seat] = move = move + 1
        if step.fault.kind:
            add(None, fault=_fault(move, step))
        elif move == departures.get(step.seat):
            event = {"kind": "Departure", "seat": step.seat}
            add(None, event=event, text=_departure_text(record.seats[step.seat]))
    return frames


def _departures(record: record_pb2.Record) -> dict[int, int]:
    """By seat, the first move that the referee made for it without asking."""
    first: dict[int, int] = {}
    for move, step in enumerate(record.steps, 1):
        if not step.HasField("micros"):
            first.setdefault(step.seat, move)
    return first


def _departure_text(seat: record_pb2.Seat) -> str:
    left = "is absent" if seat.result.outcome == record_pb2.OUTCOME_ABSENT else "has forfeited"
    return f"{seat.name} {left}: {seat.result.reason}"


def _defaults(record: record_pb2.Record) -> list[int]:
    """The moves that the referee made in place of a bot."""
    steps = enumerate(record.steps, 1)
    return [move for move, step in steps if step.fault.kind or not step.HasField("micros")]


def _position(game: Game, drawing: Drawing, event: Event | None, names: Sequence[str]) -> Data:
    rules: Rules = game.rules
    view = game.view(None)
    left_out = ("hand", *drawing.unused)
    return {
        "text": event.describe(names) if event else "",
        "event": {"kind": type(event).__name__, **_fields(event)} if event else {"kind": "Fault"},
        "view": {key: value for key, value in _fields(view).items() if key not in left_out},
        "scores": [rules.score(heads) for heads in view.heads],
    }


def _fields(named_tuple: Any) -> Data:
    return dict(named_tuple._asdict())


def _note(record: record_pb2.Record, note: record_pb2.Note) -> Data:
    step = record.steps[note.move - 1]
    return {"move": note.move, "seat": step.seat, "text": printable(note.text, keep="\n\t")}


def _fault(move: int, step: record_pb2.Step) -> Data:
    return {
        "move": move,
        "seat": step.seat,
        "kind": fault_name(step.fault),
        "rule": step.fault.rule,
        "evidence": step.fault.evidence,
        "instead": str(read_move(step.move)),
    }
