"""Checks a record against its commitments and the rules, trusting nothing in it."""

import re
from dataclasses import dataclass

from referee.games import Game, IllegalMove, InvalidRules
from referee.games.deal import SCHEME, commitment, derive, seat_seed, with_beacon
from referee.games.generic.answers import LARGEST_SCORE
from referee.games.generic.game import failure_of
from referee.records.match_id import derive_match_id
from referee.records.outcomes import (
    LEFT_AT_FIRST_TURN,
    OUTCOME_NAMES,
    RECORD_FORMAT,
    heads_of,
    places,
    score_fields,
    void_reason,
)
from referee.records.proof import is_signed_record
from referee.records.replay import dealt_game
from referee.v1 import record_pb2
from referee.wire import NOTE_LIMIT, MalformedMove, read_move, read_rules, write_rules

_FAULT_KINDS = set(record_pb2.FaultKind.values()) - {record_pb2.FAULT_KIND_UNSPECIFIED}


class Flaw(Exception):
    """The first thing that is wrong with a record."""


@dataclass
class _Conduct:
    """One seat's, so far."""

    bank_micros: int
    faults: int = 0
    asked: bool = False
    answered: bool = False
    left: bool = False


def verify(record: record_pb2.Record) -> None:
    """Raises Flaw. The deal is checked against the tournament's secret if the record has that."""
    if record.format != RECORD_FORMAT:
        raise Flaw(f"its format is {record.format}, and this referee reads {RECORD_FORMAT}")
    _check_rules(record)
    _check_deal(record)
    try:
        game = dealt_game(record)
    except InvalidRules as error:
        raise Flaw(f"rules: {error}") from None
    conduct = [_Conduct(record.clock.bank_ms * 1000) for _ in record.seats]
    for number, step in enumerate(record.steps, 1):
        try:
            _check_step(record, step, game, conduct)
        except (Flaw, IllegalMove, MalformedMove) as flaw:
            raise Flaw(f"move {number} (seat {step.seat}): {flaw}") from None
    if game.waiting:
        raise Flaw(f"it stops after move {len(record.steps)}, before the match is over")
    _check_results(record, game, conduct)
    _check_notes(record)
    # The id and the signature come last, since they cannot say what was changed.
    if record.deal.tournament_secret and record.id != derive_match_id(_parent(record.deal), record):
        raise Flaw("its id does not fit its tournament, rules, clock and the bots in its seats")
    if record.HasField("proof"):
        _check_signature(record)


def verify_withheld(record: record_pb2.Record) -> None:
    """For a signed record whose cards are withheld, so that it cannot be replayed. Raises Flaw."""
    _check_rules(record)
    results = [seat.result for seat in record.seats]
    outcomes = [result.outcome for result in results]
    if record.steps or record.notes or any(seat.seed for seat in record.seats):
        raise Flaw("it has moves or seeds, and lacks the deal's secret")
    ranked = places([*map(heads_of, results)], outcomes)
    if set(outcomes) - OUTCOME_NAMES.keys() or ranked != [result.place for result in results]:
        raise Flaw("its places do not follow from its scores and outcomes")
    _check_signature(record)


def _check_signature(record: record_pb2.Record) -> None:
    if not is_signed_record(record):
        raise Flaw("it is not the record that the referee signed")


def _parent(deal: record_pb2.Deal) -> bytes:
    """The secret that all the tournament's deals and ids come from."""
    return with_beacon(bytes.fromhex(deal.tournament_secret), deal.beacon)


def _check_rules(record: record_pb2.Record) -> None:
    try:
        rules = read_rules(record.rules)
    except InvalidRules as error:
        raise Flaw(f"rules: {error}") from None
    if write_rules(rules) != record.rules:
        raise Flaw(f"rules: they are not those of {rules.name}")
    if record.rules.generic.text or not all(
        abs(seat.result.score) <= LARGEST_SCORE for seat in record.seats
    ):
        raise Flaw("it has rules in words or a score that no referee would write")
    if len(record.seats) != rules.seats:
        raise Flaw(f"it has {len(record.seats)} seats, and its rules are for {rules.seats}")
    if len({seat.bot_id for seat in record.seats}) < rules.seats:
        raise Flaw("one bot has two of its seats")
    if not all(
        (record.origin.round, record.origin.table, record.origin.index, record.origin.attempt)
    ):
        raise Flaw("its round, table, index and attempt must count from 1")
    if not record.fault_limit:
        raise Flaw("it has no limit of faults")


def _check_deal(record: record_pb2.Record) -> None:
    deal, origin = record.deal, record.origin
    if deal.scheme != SCHEME:
        raise Flaw(f"the deal's scheme is {deal.scheme!r:.40}, and this referee knows {SCHEME}")
    if not deal.secret:
        raise Flaw("the deal's secret is withheld until its tournament is over")
    secret = _secret(deal.secret, "the deal's")
    if commitment(secret) != deal.commitment:
        raise Flaw("the deal's secret does not have the hash that was committed")
    for index, seat in enumerate(record.seats):
        if seat.seed != seat_seed(secret, index):
            raise Flaw(f"the seed of seat {index} does not come from the deal's secret")
    first_of_lap = origin.index - (origin.index - 1) % len(record.seats)
    # A match has its own deal, or with duplicate deals its lap's, or in a comparison its twin's.
    places_of_deal = [(origin.table, origin.index), (origin.table, first_of_lap)]
    if origin.tournament == "compare":
        places_of_deal.append((1, origin.index))
    labels = [f"deal/{origin.round}/{t}/{index}/{origin.attempt}" for t, index in places_of_deal]
    if deal.label not in labels:
        raise Flaw(f"the deal's label is {deal.label!r:.40}, and this match's is {labels[0]!r}")
    if deal.tournament_secret:
        parent = _secret(deal.tournament_secret, "the tournament's")
        if commitment(parent) != deal.tournament_commitment:
            raise Flaw("the tournament's secret does not have the hash that was committed")
        if derive(_parent(deal), deal.label) != secret:
            raise Flaw("the deal's secret does not come from the tournament's")


def _secret(text: str, whose: str) -> bytes:
    if not re.fullmatch("[0-9a-f]{64}", text):
        raise Flaw(f"{whose} secret is not 64 hex digits")
    return bytes.fromhex(text)


def _check_step(
    record: record_pb2.Record, step: record_pb2.Step, game: Game, conduct: list[_Conduct]
) -> None:
    if step.seat not in game.waiting:
        raise Flaw("that seat is not to move" if game.waiting else "the match is already over")
    move, seat, faulted = read_move(step.move), conduct[step.seat], step.HasField("fault")
    asked = step.HasField("micros")
    if step.move.HasField("note"):
        raise Flaw("its note belongs in the record's notes")
    if faulted:
        _check_fault(step)
    if (faulted or not asked) and move != game.default_move(step.seat):
        raise Flaw(f"it is marked as the referee's, and is not the default move: the seat {move}")
    if (asked or faulted) and seat.left:
        raise Flaw("the seat had already forfeited")
    game.apply(step.seat, move)
    timed_out = step.fault.kind == record_pb2.FAULT_KIND_TIMEOUT
    if asked:
        _check_time(record, step.micros, seat, timed_out)
    seat.faults += faulted
    seat.asked |= asked
    seat.answered |= asked and not timed_out
    seat.left = not asked or seat.faults >= record.fault_limit


def _check_fault(step: record_pb2.Step) -> None:
    fault = step.fault
    if not (step.HasField("micros") and fault.rule and fault.kind in _FAULT_KINDS):
        raise Flaw("its fault lacks a kind, a rule or the time that was charged")
    received = fault.kind != record_pb2.FAULT_KIND_TIMEOUT
    # A bot may report an error without saying which.
    if bool(fault.evidence) != received and fault.kind != record_pb2.FAULT_KIND_ERROR:
        raise Flaw("a bad move has its evidence, and a timeout has none")


def _check_time(record: record_pb2.Record, micros: int, seat: _Conduct, timed_out: bool) -> None:
    if not record.HasField("clock"):
        if timed_out:
            raise Flaw("it is a timeout in a match with no clock")
        return
    allowed = min(record.clock.move_ms * 1000 + seat.bank_micros, 2**32 - 1)
    # Each charge was rounded down to a microsecond, and the clock to a millisecond.
    rounding = len(record.steps) + 1000
    if micros > allowed + rounding:
        raise Flaw(f"it took {micros / 1e6:.3f} s of the {allowed / 1e6:.3f} s that it had")
    if timed_out and micros < allowed - rounding:
        raise Flaw(f"it is a timeout after {micros / 1e6:.3f} s of {allowed / 1e6:.3f} s")
    seat.bank_micros = max(0, seat.bank_micros - max(0, micros - record.clock.move_ms * 1000))


def _check_notes(record: record_pb2.Record) -> None:
    """Notes are not signed, so this shows only that the referee could have kept them."""
    last = 0
    for note in record.notes:
        if not last < note.move <= len(record.steps):
            raise Flaw(f"the note on move {note.move} is out of order, or there is no such move")
        step, last = record.steps[note.move - 1], note.move
        if not step.HasField("micros") or step.fault.kind == record_pb2.FAULT_KIND_TIMEOUT:
            raise Flaw(f"move {note.move} has a note, and its bot sent nothing")
        if not 0 < len(note.text.encode()) <= NOTE_LIMIT:
            raise Flaw(f"the note on move {note.move} must have 1 to {NOTE_LIMIT:,} bytes")


def _check_results(record: record_pb2.Record, game: Game, conduct: list[_Conduct]) -> None:
    failure = failure_of(game)
    if failure and not record.failure:
        raise Flaw(f"here the game fails on these moves: {failure.splitlines()[-1]}")
    if record.HasField("failure") and not failure:
        raise Flaw("it is void for a failure of the game, and the game does not fail here")
    for index, (seat, own) in enumerate(zip(record.seats, conduct, strict=True)):
        outcome = OUTCOME_NAMES.get(seat.result.outcome, "missing")
        expected = "void" if failure else _outcome(own, seat.result)
        _compare(index, "outcome", outcome, expected)
        if bool(seat.result.reason) == (expected == "played"):
            raise Flaw(f"seat {index}: a reason goes with a forfeit or an absence, and only those")
        if failure:
            _compare(index, "reason", seat.result.reason, void_reason(game, index))
        figures = {"heads": 0, "score": None} | score_fields(game.rules, game.heads[index])
        _compare(index, "heads", seat.result.heads, figures["heads"])
        score = seat.result.score if seat.result.HasField("score") else None
        _compare(index, "score", score, figures["score"])
        _compare(index, "faults", seat.result.faults, own.faults)
    ranked = places(game.heads, [seat.result.outcome for seat in record.seats])
    for index, seat in enumerate(record.seats):
        _compare(index, "place", seat.result.place, ranked[index])


def _outcome(own: _Conduct, result: record_pb2.SeatResult) -> str:
    if own.answered:
        return "forfeit" if own.left else "played"
    if own.asked:
        # Release 0.1 counted a seat as absent if all its turns had run out of time.
        return "absent" if result.outcome == record_pb2.OUTCOME_ABSENT else "forfeit"
    if not own.left and result.outcome == record_pb2.OUTCOME_PLAYED:
        # The game ended before the seat's first turn. Only the referee knows that its bot had come.
        return "played"
    return "forfeit" if result.reason.startswith(LEFT_AT_FIRST_TURN) else "absent"


def _compare(seat: int, what: str, recorded: object, expected: object) -> None:
    if recorded != expected:
        raise Flaw(f"seat {seat}: the record has {what} {recorded}, and its moves give {expected}")
