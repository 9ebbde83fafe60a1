"""Plays one match against abstract seats, and writes its record.

A match has no task of its own. Each answer advances it at once, which is several times cheaper
than waking a task for every move.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import trio

from referee.games import IllegalMove
from referee.games.deal import shuffled_deck
from referee.games.generic.game import failure_of
from referee.match.clock import timestamp
from referee.match.faults import forfeit_for, move_fault, timeout_fault
from referee.match.messages import blank_record, shared_end, shared_start
from referee.match.plan import MatchPlan
from referee.records import LEFT_AT_FIRST_TURN, places, score_fields, void_reason
from referee.v1 import games_pb2, play_pb2, record_pb2
from referee.wire import (
    NOTES_PER_SEAT,
    MalformedMove,
    cut_note,
    read_step,
    turn_writer,
    write_start,
    write_step,
)

# More events than this might not fit in one message with the turn that carries them.
_MOST_EVENTS_IN_A_TURN = 20_000


class Occupant(Protocol):
    """Whoever answers for a seat."""

    folder_hash: str

    def ask(self, seat: "Seat") -> None:
        """The seat is to move. Call `Match.answer` or `Match.time_out` for it, later."""

    def withdraw(self, seat: "Seat") -> None:
        """The seat's move is no longer wanted."""

    def tell_fault(self, notice: play_pb2.FaultNotice) -> None: ...


@dataclass(slots=True, eq=False)
class Seat:
    match: "Match"
    index: int
    occupant: Occupant
    move_time: float
    bank: float
    is_person: bool = False
    """It is charged no time, so that its record holds against the clock of the other seats."""
    asked: bool = False
    answered: bool = False
    asked_before: bool = False
    """Whether it may have been sent a turn before the referee was restarted."""
    turns: int = 0
    next_event: int = 0
    faults: int = 0
    forfeit_reason: str | None = None
    played_for: int = 0
    """How many moves the referee has made for it since it forfeited."""
    note_bytes: int = 0
    announced: bool = False
    versions: list[str] = field(default_factory=list)
    # The open turn, kept by the occupant.
    turn_id: int = 0
    sent: float = 0.0
    deadline: float = math.inf

    @property
    def saw_cards(self) -> bool:
        """Only a turn shows a seat its hand."""
        return bool(self.turn_id or self.turns or self.asked_before)

    def announce_to(self, version: str) -> None:
        """A bot that reconnects can be another version. The first few and the last are kept."""
        self.announced = True
        if version not in self.versions:
            self.versions = [*self.versions[:3], version]


class Match:
    def __init__(self, plan: MatchPlan, occupants: Sequence[Occupant]) -> None:
        self.plan = plan
        self.game = plan.rules.start(partial(shuffled_deck, plan.secret))
        self.over = trio.Event()
        self.seats = [
            Seat(self, index, occupant, *plan.allowance(index), plan.bots[index].is_person)
            for index, occupant in enumerate(occupants)
        ]
        self.record = blank_record(plan)
        self._steps = bytearray()
        self._unanswered = 0
        self._turns = turn_writer(plan.id, self.game, [seat.seed for seat in self.record.seats])
        self._start, self._end = shared_start(plan, self.record), b""
        self.started = False

    def start(self) -> None:
        self.record.started = self.record.started or timestamp()
        self.started = True
        for seat, written in zip(self.seats, self.record.seats, strict=True):
            written.folder_hash = seat.occupant.folder_hash
        self._advance()

    def answer(self, seat: Seat, message: games_pb2.Move, charged: float) -> None:
        seat.answered = True
        if message.note:
            self._keep_note(seat, message.note)
        if seat.is_person:
            charged = 0.0
        try:
            move, step = read_step(message, seat.index, charged)
            self.game.apply(seat.index, move)
        except (IllegalMove, MalformedMove) as error:
            self._fault(seat, charged, move_fault(error, message))
        else:
            self._steps += step
            self._close_turn(seat, charged)

    def time_out(self, seat: Seat) -> None:
        allowed = seat.move_time + seat.bank
        self._fault(seat, allowed, timeout_fault(allowed))

    def forfeit(self, seat: Seat, reason: str) -> None:
        """From now on the referee plays the seat's default moves."""
        if self.over.is_set() or seat.forfeit_reason:
            return
        seat.forfeit_reason = reason
        self._withdraw(seat)
        if self.started:
            self._advance()

    def abandon(self) -> None:
        self.over.set()
        for seat in self.seats:
            self._withdraw(seat)

    async def until_stored(self) -> None:
        """Wait until what the table shows now can no longer be undone by a restart."""

    def steps_so_far(self) -> bytes:
        """A serialised `Record` with only the steps. It holds secret picks and private notes."""
        return bytes(self._steps)

    def write_start(self, seat: Seat) -> bytes:
        return write_start(self._start, seat.index)

    def write_turn(self, seat: Seat, time_left: float, whole_round: bool) -> bytes:
        first_event, seat.next_event = seat.next_event, len(self.game.events)
        if seat.next_event - first_event > _MOST_EVENTS_IN_A_TURN:
            first_event = self._turns.round_start()
        elif whole_round:
            first_event = min(first_event, self._turns.round_start())
        return self._turns.write(seat.index, seat.turn_id, seat.turns, time_left, first_event)

    def write_end(self, seat: Seat, counts: bool) -> bytes:
        if not counts or self.record.failure:
            return play_pb2.PlayResponse(ends=[{"match": self.plan.id}]).SerializeToString()
        first_event = max(seat.next_event, len(self.game.events) - _MOST_EVENTS_IN_A_TURN)
        self._end = self._end or shared_end(self.plan, self.record)
        return self._turns.write_end(self._end, first_event)

    def _withdraw(self, seat: Seat) -> None:
        if seat.asked:
            seat.asked = False
            self._unanswered -= 1
            seat.occupant.withdraw(seat)

    def _keep_note(self, seat: Seat, text: str) -> None:
        """Call it before the seat's step is played. A note past the seat's limit is dropped."""
        text = cut_note(text)
        if (total := seat.note_bytes + len(text.encode())) <= NOTES_PER_SEAT:
            seat.note_bytes = total
            move = 1 + sum(each.turns + each.played_for for each in self.seats)
            note = record_pb2.Note(move=move, text=text)
            self._steps += record_pb2.Record(notes=[note]).SerializeToString()

    def _fault(self, seat: Seat, charged: float, fault: record_pb2.Fault) -> None:
        self._play_default(seat, charged, fault)
        seat.faults += 1
        if reason := forfeit_for(seat.faults, self.plan.conditions.fault_limit):
            seat.forfeit_reason = reason
        notice = play_pb2.FaultNotice(
            match=self.plan.id, turn=seat.turn_id, fault=fault, forfeited=bool(seat.forfeit_reason)
        )
        seat.occupant.tell_fault(notice)
        self._close_turn(seat, charged)

    def _play_default(
        self, seat: Seat, charged: float | None = None, fault: record_pb2.Fault | None = None
    ) -> None:
        move = self.game.default_move(seat.index)
        self.game.apply(seat.index, move)
        self._steps += write_step(seat.index, move, charged, fault)

    def _close_turn(self, seat: Seat, charged: float) -> None:
        seat.asked = False
        seat.turns += 1
        if charged > seat.move_time:
            seat.bank = max(0.0, seat.bank - (charged - seat.move_time))
        self._unanswered -= 1
        # Seats that are asked together move in secret, so only the last of them changes anything.
        if not self._unanswered:
            self._advance()

    def _advance(self) -> None:
        """Ask every seat that is to move, and play for those that have forfeited."""
        while waiting := self.game.waiting:
            for index in waiting:
                seat = self.seats[index]
                if seat.forfeit_reason:
                    seat.played_for += 1
                    self._play_default(seat)
                    break
                if not seat.asked:
                    seat.asked = True
                    self._unanswered += 1
                    seat.occupant.ask(seat)
            else:
                return
        self._finish()

    def _finish(self) -> None:
        outcomes = [self._outcome(seat) for seat in self.seats]
        if failure := failure_of(self.game):
            self.record.failure = failure
            outcomes = [record_pb2.OUTCOME_VOID for _ in self.seats]
        ranked = places(self.game.heads, outcomes)
        for seat, written in zip(self.seats, self.record.seats, strict=True):
            written.version = ", ".join(seat.versions)
            # A bot that has crashed for good no longer has a hash, and this loss is its version's.
            written.folder_hash = seat.occupant.folder_hash or written.folder_hash
            result = written.result
            result.place = ranked[seat.index]
            for key, value in score_fields(self.plan.rules, self.game.heads[seat.index]).items():
                setattr(result, key, value)
            result.outcome = outcomes[seat.index]
            result.faults = seat.faults
            if failure:
                result.reason = void_reason(self.game, seat.index)
            elif result.outcome != record_pb2.OUTCOME_PLAYED:
                result.reason = seat.forfeit_reason or "never moved"
            if result.outcome == record_pb2.OUTCOME_FORFEIT and not seat.turns:
                result.reason = LEFT_AT_FIRST_TURN + result.reason
        self.record.MergeFromString(bytes(self._steps))
        self.record.finished = timestamp()
        self.over.set()

    def _outcome(self, seat: Seat) -> record_pb2.Outcome:
        # A plug-in game can end before a seat's first turn, as when all the others fold.
        if not seat.answered and (seat.saw_cards or seat.forfeit_reason):
            # An absence is not rated, so it must not be open to a bot that has seen a bad hand.
            return record_pb2.OUTCOME_FORFEIT if seat.saw_cards else record_pb2.OUTCOME_ABSENT
        # A bot that goes away after its last move has still played the whole match.
        if seat.played_for or seat.faults >= self.plan.conditions.fault_limit:
            return record_pb2.OUTCOME_FORFEIT
        return record_pb2.OUTCOME_PLAYED
