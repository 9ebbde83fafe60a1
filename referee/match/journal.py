"""A match whose steps are stored as it goes, so that it can go on after the referee has stopped.

A bot that dials in outlives the referee. If its match were dealt again, it could get out of a bad
deal whenever the referee restarts. So no turn is sent until the steps before it are stored.

What is stored are pieces of a `Record`, which protobuf reads as one when they are joined: the time
of the start, the steps with their notes, and a `Seat` whenever a seat forfeits or its bot gives
another version.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from referee.games import GenericRules, IllegalMove
from referee.games.generic.rules import changed_game
from referee.match.match import Match, Occupant, Seat
from referee.match.plan import MatchPlan
from referee.v1 import record_pb2
from referee.wire import read_move


class Journal(Protocol):
    def add_progress(self, match_id: str, data: bytes, when_stored: Callable[[], None]) -> None:
        """Append to what is stored of the match, in the order of the calls."""

    async def flush(self) -> None:
        """Wait until all that was handed in so far is stored."""


class JournalledMatch(Match):
    def __init__(self, plan: MatchPlan, occupants: Sequence[Occupant], journal: Journal) -> None:
        super().__init__(plan, occupants)
        self._journal = journal
        self._start_noted = False
        self._unconfirmed = 0
        if plan.progress is not None:
            try:
                self._restore(record_pb2.Record.FromString(plan.progress))
            except IllegalMove:
                if isinstance(plan.rules, GenericRules):
                    raise changed_game(plan.rules.name, plan.rules.version) from None
                raise
        self._saved, self._noted = len(self._steps), self._conduct()

    def note_absences(self) -> None:
        """Call it just before `Ledger.begin`, so that one commit stores both.

        A match that is restored takes each seat that is to move for one that has seen its cards,
        unless a note says that the match went ahead without it.
        """
        if self.plan.progress is None and any(seat.forfeit_reason for seat in self.seats):
            self._journal.add_progress(self.plan.id, self._notes(), lambda: None)

    def abandon(self) -> None:
        if self.started and not self.over.is_set():
            self._save()
        super().abandon()

    async def until_stored(self) -> None:
        await self._journal.flush()

    def _fault(self, seat: Seat, charged: float, fault: record_pb2.Fault) -> None:
        super()._fault(seat, charged, fault)
        # A fault must stand even if the referee stops while the other seats are still thinking.
        if not self.over.is_set():
            self._save()

    def _advance(self) -> None:
        seats = self.seats
        while gone := [index for index in self.game.waiting if seats[index].forfeit_reason]:
            seats[gone[0]].played_for += 1
            self._play_default(seats[gone[0]])
        # The last steps need no piece of their own, since the record is stored before it is told.
        if self.game.waiting:
            self._save()
            if self._unconfirmed:
                return
        super()._advance()

    def _save(self) -> None:
        data = bytes(self._steps[self._saved :])
        if (conduct := self._conduct()) != self._noted:
            data += self._notes()
            self._noted = conduct
        if data:
            if not self._start_noted:
                data += record_pb2.Record(started=self.record.started).SerializeToString()
            self._saved, self._start_noted = len(self._steps), True
            self._unconfirmed += 1
            self._journal.add_progress(self.plan.id, data, self._confirm)

    def _confirm(self) -> None:
        self._unconfirmed -= 1
        if not (self._unconfirmed or self.over.is_set()):
            self._advance()

    def _conduct(self) -> list[tuple[str | None, list[str]]]:
        return [(seat.forfeit_reason, seat.versions) for seat in self.seats]

    def _notes(self) -> bytes:
        notes = record_pb2.Record()
        for seat, bot in zip(self.seats, self.plan.bots, strict=True):
            note = notes.seats.add(bot_id=bot.id, version="\n".join(seat.versions))
            note.result.reason, note.result.outcome = seat.forfeit_reason or "", self._outcome(seat)
        return notes.SerializeToString()

    def _restore(self, stored: record_pb2.Record) -> None:
        self.record.started = stored.started
        for step in stored.steps:
            seat = self.seats[step.seat]
            self.game.apply(step.seat, read_move(step.move))
            if step.HasField("micros"):
                seat.turns += 1
                seat.faults += step.HasField("fault")
                seat.answered |= step.fault.kind != record_pb2.FAULT_KIND_TIMEOUT
                seat.bank = max(0.0, seat.bank - max(0.0, step.micros / 1e6 - seat.move_time))
            else:
                seat.played_for += 1
        for kept in stored.notes:
            self.seats[stored.steps[kept.move - 1].seat].note_bytes += len(kept.text.encode())
        self._steps += record_pb2.Record(steps=stored.steps, notes=stored.notes).SerializeToString()
        notes = {note.bot_id: note for note in stored.seats}
        for seat, bot in zip(self.seats, self.plan.bots, strict=True):
            note = notes.get(bot.id, record_pb2.Seat())
            seat.versions = note.version.split("\n") if note.version else []
            if note.result.reason:
                seat.forfeit_reason = note.result.reason
                seat.asked_before = note.result.outcome != record_pb2.OUTCOME_ABSENT
            else:
                seat.asked_before = seat.index in self.game.waiting
