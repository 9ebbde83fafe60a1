"""What follows from a record without replaying it."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from referee.games import Card, Game, GenericRules, Rules
from referee.games.generic.answers import SCORE_UNITS
from referee.games.generic.game import GenericGame
from referee.v1 import games_pb2, record_pb2
from referee.wire import read_move, read_rules

RECORD_FORMAT = 1

LEFT_AT_FIRST_TURN = "left at its first turn: "
"""Begins the reason of a seat that was sent a turn, and forfeited before that turn ran out."""

_GAME_FAILED = "the game failed"
_FAILED_AT_ITS_MOVE = "the game failed at its move"

OUTCOME_NAMES = {
    record_pb2.OUTCOME_PLAYED: "played",
    record_pb2.OUTCOME_FORFEIT: "forfeit",
    record_pb2.OUTCOME_ABSENT: "absent",
    record_pb2.OUTCOME_VOID: "void",
}


def heads_of(result: record_pb2.SeatResult) -> int:
    """What the seat is ranked by, fewest first. `Rules.score` turns it back into a score."""
    return result.heads or -round(result.score * SCORE_UNITS)


def score_fields(rules: Rules, heads: float | None) -> dict[str, Any]:
    """For a message, a table or JSON: the nimmts have `heads`, and other games a `score`."""
    if isinstance(rules, GenericRules):
        return {"score": None if heads is None else rules.score(heads)}
    return {"heads": heads}


def mean_decimals(rules: Rules) -> int:
    """Many plug-in games score only -1, 0 or 1, so their means lie close together."""
    return 2 if isinstance(rules, GenericRules) else 1


def score_in_words(rules: Rules, result: record_pb2.SeatResult) -> str:
    score, unit = rules.score(heads_of(result)), rules.score_name
    return f"{score:.10g} {unit.removesuffix('s') if abs(score) == 1 else unit}"


def with_score(row: dict[str, Any], rules: Rules) -> dict[str, Any]:
    """The row, with `score_fields` in the place of its `heads`."""
    shown: dict[str, Any] = {}
    for key, value in row.items():
        shown |= score_fields(rules, value) if key == "heads" else {key: value}
    return shown


def void_reason(game: Game, seat: int) -> str:
    """A bot could provoke a game's error to escape a loss, so the record says who had moved."""
    has_moved = isinstance(game, GenericGame) and seat in game.last_movers
    return _FAILED_AT_ITS_MOVE if has_moved else _GAME_FAILED


def moved_at_failure(record: record_pb2.Record) -> list[record_pb2.Seat]:
    """The seats whose move made the game fail. Those that act together are all named."""
    return [seat for seat in record.seats if seat.result.reason == _FAILED_AT_ITS_MOVE]


def places(heads: Sequence[int], outcomes: Sequence[int]) -> list[int]:
    """Fewest heads first. Whoever did not play to the end shares the last place."""
    played = [outcome == record_pb2.OUTCOME_PLAYED for outcome in outcomes]
    totals = [total for total, finished in zip(heads, played, strict=True) if finished]
    return [
        1 + (sum(other < total for other in totals) if finished else len(totals))
        for total, finished in zip(heads, played, strict=True)
    ]


def observation(record: record_pb2.Record) -> str:
    """The same text for all the matches that ratings must count as one observation.

    Those are the matches on one deal or, in a game without chance, the identical matches.
    """
    if _has_chance(record.rules.SerializeToString()):
        return record.deal.commitment[:16]
    # Secret picks arrive in any order, so each seat's moves are taken on their own.
    moves = sorted(record.steps, key=lambda step: step.seat)
    played = [seat.bot_id for seat in record.seats] + [repr(read_move(s.move)) for s in moves]
    return hashlib.sha256("\n".join(played).encode()).hexdigest()[:16]


@lru_cache(maxsize=64)
def _has_chance(message: bytes) -> bool:
    rules: Rules = read_rules(games_pb2.Rules.FromString(message))
    if isinstance(rules, GenericRules):
        return rules.has_chance
    shuffled_rounds = []

    def shuffle(round: int, highest_card: int) -> list[Card]:
        shuffled_rounds.append(round)
        return list(range(1, highest_card + 1))

    rules.start(shuffle)
    return bool(shuffled_rounds)


def fault_name(fault: record_pb2.Fault) -> str:
    return record_pb2.FaultKind.Name(fault.kind).removeprefix("FAULT_KIND_").lower()


def incident_name(incident: record_pb2.Incident) -> str:
    return record_pb2.IncidentKind.Name(incident.kind).removeprefix("INCIDENT_KIND_").lower()
