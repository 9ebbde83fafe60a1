"""Plays a ladder: it seats one table after another, and keeps the chain of epochs."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import structlog
import trio
from sqlalchemy import Connection

from referee.errors import UserError
from referee.formats import MOST_LADDER_BOTS
from referee.games.deal import commitment
from referee.league.director import Director
from referee.league.ladder.epochs import EPOCH_MATCHES, EPOCH_SECONDS, Epochs, epoch_secret
from referee.league.ladder.matchmaker import Matchmaker, Sitting
from referee.league.ladder.note_allowance import NoteAllowance
from referee.league.ladder.regulars import Regulars
from referee.league.ladder.scores import LadderScorekeeper, LadderSheet
from referee.match import Bot, Field, MatchPlan, TableQueue, plan_match
from referee.store import ladders, results, tournaments
from referee.store.log import Committed, Entered, Finished, LogEntry
from referee.v1 import record_pb2
from tournaments.ladder import Leaderboard

log = structlog.get_logger()

LONGEST_OUTAGE = 900
_RECENT_MATCHES = 64
_LOOK_INTERVAL = 0.5
"""Bots that dial in or register are noticed within this many seconds."""
_HANDOVER = 1
"""Seconds for the venue to claim a table's bots. A longer hold would keep out a new version."""


@dataclass(eq=False)
class LadderDirector(Director):
    _keeper: LadderScorekeeper = dataclasses.field(default_factory=LadderScorekeeper)
    _scoring: trio.Lock = dataclasses.field(default_factory=trio.Lock)
    """Play goes on while standings are worked out, so they have a lock of their own."""
    _board: Leaderboard = dataclasses.field(default_factory=lambda: Leaderboard({}))
    _revision: int = 0
    """Rises whenever the standings may have changed."""
    _session: "_Session | None" = None
    _notes: NoteAllowance = dataclasses.field(default_factory=NoteAllowance)

    @property
    def epochs(self) -> Epochs:
        assert self.tournament.epochs
        return self.tournament.epochs

    def apply(self, entries: Sequence[LogEntry]) -> None:
        super().apply(entries)
        if self._session:
            self._session.matchmaker.reconsider()
        self._revision += 1

    async def store_standings(self) -> None:
        store = self.runtime.store
        async with self._scoring:
            scores = await store.read(self._keeper.refresh, LadderSheet.of(self.tournament))
            with trio.CancelScope(shield=True):
                await store.write(scores.save)
        self._board = scores.board
        if self._session:
            self._session.matchmaker.rate(scores.board)

    async def refresh_standings(self) -> None:
        await self.store_standings()

    async def open_epoch(self, *entries: LogEntry) -> None:
        """Commit to a new secret, in one transaction with `entries`. Hold the lock for it."""
        row = self.tournament.row
        secret = await self.runtime.store.read(epoch_secret, row.id, self.epochs.current + 1)
        keep = partial(tournaments.keep_secret, tournament_id=row.id, secret=secret)
        await self.change([*entries, Committed(commitment=commitment(secret))], keep)

    async def last_entries(self) -> list[LogEntry]:
        epochs = self.epochs
        return await self.runtime.store.read(epochs.seals, self.tournament.row.id, epochs.current)

    @property
    def field(self) -> Field | None:
        session, active = self._session, self.tournament.active
        if not (session and self.runtime.waits_out_outages):
            return None
        seated = {bot for sitting in session.matchmaker.sittings for bot in sitting.bots}
        dialling_in = [entrant.bot for entrant in active if not entrant.is_hosted]
        return Field(session.regulars.among(dialling_in, seated), len(active) - len(dialling_in))

    async def begin(self, plan: MatchPlan) -> None:
        """Every match was put on record when it was seated."""

    async def finish(self, record: record_pb2.Record) -> None:
        self._notes.charge(record)
        await self.runtime.recorder.record(record)
        del self.epochs.in_play[record.origin.table]
        self._revision += 1
        self.runtime.watcher.finished(record)
        assert self._session
        self._session.results.pop(record.origin.table).set()

    @property
    def _standings_revision(self) -> int:
        return self._revision

    async def _play(self) -> None:
        await self.store_standings()
        recent = await self.runtime.store.read(_recent_bot_ids, self.tournament.row.id)
        self._session = _Session(self, [self.tournament.entrants[key].bot for key in recent])
        self._session.matchmaker.rate(self._board)
        try:
            await self._session.run()
        finally:
            self._session = None

    async def conclude(self) -> None:
        """Seal the last epochs and finish, with the final standings in the same transaction."""
        await self.store_standings()
        async with self.lock, self._scoring:
            if not self.paused:
                entries = [*await self.last_entries(), Finished()]
                sheet = replace(LadderSheet.of(self.tournament), sealed=self.epochs.current)
                scores = await self.runtime.store.read(self._keeper.refresh, sheet)
                await self.change(entries, scores.save)


class _Session:
    """One stretch of a ladder's play, from the referee's start to its stop."""

    def __init__(self, director: LadderDirector, recent: Sequence[Bot]) -> None:
        self.lobby = lobby = director.runtime.venue.lobby(director)
        self.regulars = Regulars(lobby, director.tournament.file.clock.start, recent)
        self.matchmaker = Matchmaker(director.tournament, lobby)
        self.results: dict[int, trio.Event] = {}
        """For each match that the venue has been given, by its number."""
        self._director = director
        self._tournament = director.tournament
        self._epochs = director.epochs
        self._runtime = director.runtime
        self._queue = TableQueue()
        self._queued = trio.Event()
        self._gathering = 0
        self._disabled: set[str] = set()
        self._unhindered = trio.current_time()
        self._epoch_began: float | None = None

    async def run(self) -> None:
        director, tournament, epochs = self._director, self._tournament, self._epochs
        most = epochs.bounds.max_matches
        self._runtime.watcher.expect(tournament.row.name, most, tournament.matches_done)
        await self._admit()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_venue_playing)
            nursery.start_soon(self._keep_admitting)
            for plan in await self._stopped_matches():
                nursery.start_soon(self._resume, plan, self.matchmaker.sit(plan.bots))
            while not tournament.row.is_over:
                director.changed = changed = trio.Event()
                await self._turn_epochs()
                self._limit_outage()
                if self._may_seat:
                    self._seat(nursery)
                elif not (director.paused or self.matchmaker.sittings):
                    await director.conclude()
                soon = min(self.matchmaker.next_chance, trio.current_time() + _LOOK_INTERVAL)
                with trio.move_on_at(soon):
                    await changed.wait()
            nursery.cancel_scope.cancel()

    @property
    def _may_seat(self) -> bool:
        return not (self._director.paused or self._epochs.is_ending)

    def _seat(self, nursery: trio.Nursery) -> None:
        file, most = self._tournament.file, self._epochs.bounds.max_matches
        left = EPOCH_MATCHES if most is None else most - self._epochs.matches - self._gathering
        barred = self._disabled
        for sitting in self.matchmaker.choose(left, barred):
            self._gathering += 1
            nursery.start_soon(self._hold, sitting)
        may_grow = self._director.patient or file.open
        if not (may_grow or self.matchmaker.sittings or self.matchmaker.can_fill_a_table(barred)):
            raise UserError(
                f"{file.name!r} needs {file.table} bots that can play and share no owner; "
                "mend or add some, and run it again"
            )

    async def _hold(self, sitting: Sitting) -> None:
        """A table gets its number and its deal only once all its bots are there."""
        over = None
        async with self.lobby.gathering(sitting.bots) as may_play:
            self._gathering -= 1
            if (
                may_play
                and self._may_seat
                and not any(map(self._director.skip_reason, sitting.bots))
            ):
                self.matchmaker.gathered(sitting)
                plan = self._next_match(sitting.bots)
                await self._runtime.recorder.seating(plan)
                over = self._send(plan)
                # If they were let go at once, a waiting table would have them stopped for room.
                with trio.move_on_after(_HANDOVER):
                    await over.wait()
        if over is not None:
            await over.wait()
        self.matchmaker.leave(sitting, played=over is not None)
        self._director.changed.set()

    async def _resume(self, plan: MatchPlan, sitting: Sitting) -> None:
        await self._send(plan).wait()
        self.matchmaker.leave(sitting, played=False)
        self._director.changed.set()

    def _send(self, plan: MatchPlan) -> trio.Event:
        """Gives the match to the venue. The event is set at its end."""
        over = self.results[plan.table] = trio.Event()
        self._queue.append(iter([plan]))
        self._queued.set()
        self._runtime.venue.changed()
        return over

    async def _keep_venue_playing(self) -> None:
        """The venue's clock ticks while it plays, so it is let go whenever no match is on."""
        while True:
            self._queued = trio.Event()
            if not self._queue:
                await self._queued.wait()
            await self._runtime.venue.play(self._queue, self._director)

    def _next_match(self, bots: Sequence[Bot]) -> MatchPlan:
        epochs = self._epochs
        epochs.matches += 1
        epochs.in_play[epochs.matches] = epochs.current
        seated = [self._tournament.entrants[bot.id].seated for bot in bots]
        return self._plan(self._tournament.secret, seated, epochs.current, epochs.matches)

    def _plan(self, secret: bytes, bots: Sequence[Bot], epoch: int, number: int) -> MatchPlan:
        tournament, committed = self._tournament, self._epochs.open[epoch - self._epochs.sealed - 1]
        conditions = replace(tournament.conditions, tournament_commitment=committed)
        return plan_match(secret, conditions, tournament.file.rules(), bots, (epoch, number, 1))

    async def _stopped_matches(self) -> list[MatchPlan]:
        """One with a bot that dials in goes on from its last step. Others begin again."""
        store, row, epochs = self._runtime.store, self._tournament.row, self._epochs
        plans = []
        for seating in await store.read(ladders.seatings_in_play, row.id, epochs.sealed + 1):
            entrants = [self._tournament.entrants[bot_id] for bot_id in seating.bot_ids]
            of_epoch = replace(row, commitment=epochs.open[seating.epoch - epochs.sealed - 1])
            secret = await store.read(tournaments.current_secret, of_epoch)
            namings = self._tournament.namings(entrant.bot for entrant in entrants)
            named = [self._plan(secret, bots, seating.epoch, seating.number) for bots in namings]
            plan = next((each for each in named if each.id == seating.match_id), named[0])
            goes_on = seating.progress or not all(entrant.is_hosted for entrant in entrants)
            plans.append(replace(plan, progress=seating.progress) if goes_on else plan)
        return plans

    def _limit_outage(self) -> None:
        """A held match keeps its other bots from playing, and every later epoch from its seal."""
        if not self._tournament.waiting_for:
            self._unhindered = trio.current_time()
        elif trio.current_time() >= self._unhindered + LONGEST_OUTAGE:
            self._runtime.venue.stop_waiting(self._tournament.row.id)

    async def _turn_epochs(self) -> None:
        """Open the next epoch if it is due, and seal those whose matches are all over."""
        director, epochs, row = self._director, self._epochs, self._tournament.row
        if size := epochs.matches - epochs.matches_before:
            now = trio.current_time()
            self._epoch_began = now if self._epoch_began is None else self._epoch_began
            is_due = size >= EPOCH_MATCHES or now >= self._epoch_began + EPOCH_SECONDS
            if is_due and not epochs.is_ending:
                async with director.lock:
                    await director.open_epoch()
                self._epoch_began = None
        if (last := epochs.last_to_seal) > epochs.sealed:
            async with director.lock:
                await director.change(await self._runtime.store.read(epochs.seals, row.id, last))

    async def _keep_admitting(self) -> None:
        while True:
            await trio.sleep(_LOOK_INTERVAL)
            await self._admit()

    async def _admit(self) -> None:
        """Bots register in several ways, so the database is asked and not each of those."""
        store, tournament = self._runtime.store, self._tournament
        self._disabled = await store.read(ladders.disabled_bot_ids)
        if not tournament.file.open or len(tournament.entrants) >= MOST_LADDER_BOTS:
            return
        if rows := await store.read(ladders.bots_to_enter, tournament.row.id):
            async with self._director.lock:
                entries = [
                    Entered(bot_id=row.id, name=row.name, owner=row.owner, run=None)
                    for row in rows
                    if row.id not in tournament.entrants
                ]
                if not tournament.row.is_over:
                    room = MOST_LADDER_BOTS - len(tournament.entrants)
                    await self._director.change(entries[:room])


def _recent_bot_ids(db: Connection, tournament_id: str) -> set[str]:
    numbers = [match.number for match in ladders.latest_matches(db, tournament_id, _RECENT_MATCHES)]
    return {seat.bot_id for seats in results.seats_of(db, numbers).values() for seat in seats}
