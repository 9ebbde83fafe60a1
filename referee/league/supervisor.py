"""The one owner of a database's tournaments and leagues: it creates them and keeps them playing.

`referee run` and `referee serve` both go through it, and so does every ruling.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

import structlog
import trio
from sqlalchemy import Connection

from referee.config import LeagueFile, Terms, TournamentFile
from referee.errors import UserError
from referee.league.accounts import identities
from referee.league.accounts.registration import HOUSE_PREFIX
from referee.league.calendar import Calendar, wait_for_start
from referee.league.director import Director, commit
from referee.league.entries import qualifiers
from referee.league.entries.creation import (
    NewEntrant,
    check_field,
    create_tournament,
    find_or_add_bot,
    prepare_entries,
    renamed,
    with_registered,
)
from referee.league.entries.opening import open_tournament
from referee.league.entries.updates import under_entered_names
from referee.league.ladder.director import LadderDirector
from referee.league.lookup import (
    Competition,
    all_competitions,
    file_of,
    named_competition,
    require_status,
    tournaments_of,
)
from referee.league.proof.beacon_wait import wait_for_beacon
from referee.league.results.scorekeeper import rebuild_standings
from referee.league.runtime import Runtime
from referee.league.seasons.divisions import (
    check_season,
    create_league,
    latest_season,
    pause_league,
    settle_league,
)
from referee.league.startup.confinement import needs_sandbox
from referee.league.tournament import load_tournament
from referee.match import tournament_secret
from referee.store import StoreFailure, tournaments
from referee.store.log import (
    Cancelled,
    Closing,
    LogEntry,
    Paused,
    Running,
)
from referee.store.tournaments import LeagueRow, TournamentRow

log = structlog.get_logger()

_SECONDS_TO_FINISH = 30
_NEEDS_HOSTING = "starts programs, which needs `referee serve --host-bots`"


@dataclass
class Supervisor:
    """Play goes on in `nursery`, which empties when nothing is left to play."""

    runtime: Runtime
    nursery: trio.Nursery
    stays_up: bool = False
    """Whether it serves many tournaments and entrants, as against playing one file to its end.

    If so, bots register themselves, and trouble pauses one tournament instead of being raised.
    """
    host_bots: bool = True
    """Whether a file may start programs on this machine."""
    runs_uploads: bool = False
    """Whether the venue has a sandbox for uploaded versions, and can find their files."""
    plays: bool = True
    """If not, it only takes rulings, and leaves a voided match to the next `run` or `serve`."""
    beacon: str | None = None
    """The value of `referee run --beacon`."""
    league_locks: defaultdict[str, trio.Lock] = field(
        default_factory=lambda: defaultdict(trio.Lock)
    )
    prepared: dict[str, Sequence[NewEntrant]] = field(default_factory=dict)
    """By the name of a league that is played from a file: its bots, which are built only once."""
    _directors: WeakValueDictionary[str, Director] = field(default_factory=WeakValueDictionary)
    _loading: trio.Lock = field(default_factory=trio.Lock)
    _playing: dict[str, tuple[trio.CancelScope, trio.Event]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.calendar = Calendar(self)

    async def director(self, tournament_id: str) -> Director:
        """There is one for each tournament, for as long as anybody holds it."""
        async with self._loading:
            if (director := self._directors.get(tournament_id)) is None:
                tournament = await self.runtime.store.read(load_tournament, tournament_id)
                # A ruling in one division changes others, so a league's divisions share a lock.
                league = tournament.row.league_id
                lock = self.league_locks[league] if league else trio.Lock()
                kind = LadderDirector if tournament.epochs else Director
                director = kind(self.runtime, tournament, lock, patient=self.stays_up)
                self._directors[tournament_id] = director
            return director

    @asynccontextmanager
    async def holding(self, name: str) -> AsyncIterator[tuple[Competition, list[Director]]]:
        """Yields it with its director, or with those of its latest season. None of it changes."""
        store = self.runtime.store
        row = await store.read(named_competition, name)
        if isinstance(row, TournamentRow):
            director = await self.director(row.id)
            async with director.lock:
                yield director.tournament.row, [director]
        else:
            async with self.league_locks[row.id]:
                season = await store.read(latest_season, row.id)
                directors = [await self.director(division.id) for division in season]
                yield await store.read(tournaments.get_league, row.id), directors

    async def prepare(self, file: Terms, folder: Path, source: str) -> Sequence[NewEntrant]:
        """Build the file's bots, and check that they may play under their names."""
        store = self.runtime.store
        if file.hosts_bots and not self.host_bots:
            raise UserError(f"{source} {_NEEDS_HOSTING}")
        entries = await prepare_entries(file, folder, self.runtime.venue, source)
        entries = await store.read(under_entered_names, file.name, entries)
        entries = await store.read(renamed, entries)
        await store.read(identities.refuse_stand_ins, entries, source)
        if self.stays_up:
            await store.read(identities.refuse_unregistered, entries, source)
            await store.read(identities.refuse_second_programs, entries, folder, source)
        else:
            self.prepared[file.name] = entries
        return entries

    async def create(
        self, file: TournamentFile | LeagueFile, folder: Path, source: str
    ) -> Sequence[NewEntrant]:
        awaited = await self.runtime.store.read(qualifiers.awaited_qualifier, file, source)
        if awaited and not self.stays_up:
            raise _cannot_wait(source, awaited.name)
        file = await self.runtime.store.read(qualifiers.with_qualifiers_terms, file)
        entries = await self.prepare(file, folder, source)

        def create(db: Connection) -> None:
            # With nobody to enter later, a field that is too small is refused while the file can
            # still be mended.
            ready = [e.name for e in with_registered(db, file, entries) if not e.left_out]
            if isinstance(file, LeagueFile):
                league = tournaments.get_league(db, create_league(db, file, folder))
                if self.stays_up:
                    # An entrant who took one of these names would keep the league from starting.
                    for entry in entries:
                        find_or_add_bot(db, entry)
                else:
                    _check_first_season(db, league, ready, source)
            else:
                if not self.stays_up:
                    finalists = [entry.name for entry in qualifiers.finalists(db, file, folder)]
                    check_field(file, len({*ready, *finalists}), source)
                secret = tournament_secret(file.seed, file.name)
                rebuild_standings(db, create_tournament(db, file, folder, secret, entries))

        await self.runtime.store.write(create)
        if self.stays_up:
            self.calendar.watch(await self.runtime.store.read(named_competition, file.name))
        return entries

    async def reopen(self) -> None:
        """Carry on with all that was running, or was waiting to start."""
        for row in await self.runtime.store.read(all_competitions):
            self.calendar.watch(row)
            if row.status == "running" and isinstance(row, TournamentRow):
                self.play(row.id)
        self.nursery.start_soon(self.calendar.start_called_finals)

    async def carry_on(self, name: str) -> None:
        """Start it once its start time has come, or go on from wherever it stopped."""
        row = await self.runtime.store.read(named_competition, name)
        if row.status == "created":
            await wait_for_start(name, file_of(row).start)
            if awaited := await self.start(name):
                raise _cannot_wait(repr(name), awaited)
        else:
            await self.resume(name, "running", "paused", "finished")

    async def start(self, name: str) -> str | None:
        """Start a tournament, a league, or a league's next season.

        A final whose qualifier has not finished starts when it has, and its name is returned.
        """
        row = await self.runtime.store.read(named_competition, name)
        if isinstance(row, LeagueRow):
            await self.calendar.start_season(row, by_organiser=True)
            return None
        async with self.holding(name) as (row, (director,)):
            require_status(row, "created")
            self._check_may_host(director)
            if awaited := await open_tournament(self, director):
                return awaited
        self.calendar.forget(row.id)
        self.play(row.id)
        return None

    async def pause(self, name: str) -> None:
        async with self.holding(name) as (row, _):
            require_status(row, "running")
            running = await self._directors_of(row, "running")
            await commit(
                self.runtime, {d: [Paused()] for d in running}, partial(_set_league, row, "paused")
            )

    async def resume(self, name: str, *statuses: str) -> None:
        """Go on after a pause. If play is waiting for absent bots, go on without them."""
        async with self.holding(name) as (row, _):
            directors = await self._directors_of(row, "running", "paused")
            waiting = [d for d in directors if d.tournament.waiting_for and not d.paused]
            if waiting and row.status == "running" and not statuses:
                for director in waiting:
                    director.stop_waiting()
                return
            require_status(row, *statuses or ["paused"])
            for director in directors:
                self._check_may_host(director)
            paused = [d for d in directors if d.tournament.row.status == "paused"]
            await commit(
                self.runtime, {d: [Running()] for d in paused}, partial(_set_league, row, "running")
            )
        for director in directors:
            self.play(director.tournament.row.id)
        if isinstance(row, LeagueRow):
            self.calendar.watch(await self.runtime.store.read(tournaments.get_league, row.id))

    async def finish(self, name: str) -> bool:
        """End a ladder once its matches in play are over. Say whether that was soon enough."""
        async with self.holding(name) as (row, directors):
            if not (directors and isinstance(director := directors[0], LadderDirector)):
                raise UserError(f"{name!r} is not a ladder, and ends after its last round")
            require_status(row, "running", "paused")
            entries: list[LogEntry] = [] if director.epochs.closing else [Closing()]
            if director.paused:
                self._check_may_host(director)
                entries.append(Running())
            await director.change(entries)
            self.play(row.id)
            _, stopped = self._playing[row.id]
        with trio.move_on_after(_SECONDS_TO_FINISH):
            await stopped.wait()
        return director.tournament.row.is_over

    async def cancel(self, name: str, reason: str) -> None:
        async with self.holding(name) as (row, _):
            require_status(row, "created", "running", "paused")
            directors = await self._directors_of(row, "created", "running", "paused")
            ids = [director.tournament.row.id for director in directors]
            # Play must have stopped before the secret is revealed.
            stopping = [self._playing[key] for key in ids if key in self._playing]
            for director in directors:
                director.ending = True
            for scope, _ in stopping:
                scope.cancel()
            for _, stopped in stopping:
                await stopped.wait()
            await self.runtime.recorder.flush()

            def close(db: Connection) -> None:
                _set_league(row, "cancelled", db)
                for key in ids:
                    rebuild_standings(db, key)
                for key in ids:
                    settle_league(db, key)

            ends = {d: [*await d.last_entries(), Cancelled(reason=reason)] for d in directors}
            await commit(self.runtime, ends, close)
        self.calendar.forget(row.id)
        if isinstance(row, TournamentRow):
            self.nursery.start_soon(self.calendar.follow_up, row)

    def play(self, tournament_id: str) -> None:
        """Have the tournament played in the background, unless it already is."""
        if self.plays and tournament_id not in self._playing:
            playing = self._playing[tournament_id] = trio.CancelScope(), trio.Event()
            self.nursery.start_soon(self._play, tournament_id, *playing)

    async def _play(self, tournament_id: str, scope: trio.CancelScope, stopped: trio.Event) -> None:
        ended = None
        try:
            with scope:
                director = await self.director(tournament_id)
                # A void can reopen it while its bots are being stopped.
                while director.tournament.row.status == "running":
                    await self._direct(director)
                ended = director.tournament.row
        finally:
            del self._playing[tournament_id]
            stopped.set()
        if ended:
            await self.calendar.follow_up(ended)

    async def _direct(self, director: Director) -> None:
        """On a referee that stays up, trouble pauses this tournament and leaves the others be."""
        row, store = director.tournament.row, self.runtime.store
        try:
            self._check_may_host(director)
            director.tournament.file.require_game()
            await wait_for_beacon(director, self.beacon)
            await director.run()
            if self.stays_up:
                log.info("finished", tournament=row.name)
        except* StoreFailure:
            raise
        except* Exception as group:
            if not self.stays_up:
                raise
            expected = isinstance(cause := _first(group), UserError)
            log.error("paused", tournament=row.name, reason=str(cause), exc_info=not expected)
            async with director.lock:
                # A result may have been stored and not yet counted.
                await self.runtime.recorder.flush()
                director.tournament = await store.read(load_tournament, row.id)
                if director.tournament.row.status == "running":
                    await director.change(
                        [Paused(detail=str(cause))], partial(pause_league, row.league_id)
                    )

    async def _directors_of(self, row: Competition, *statuses: str) -> list[Director]:
        """A void can reopen a division of any season, so a league's are looked for in all."""
        parts = await self.runtime.store.read(tournaments_of, row)
        return [await self.director(part.id) for part in parts if part.status in statuses]

    def check_may_run(self, name: str, programs: bool, uploads: bool) -> None:
        if programs and not self.host_bots:
            raise UserError(f"{name!r} {_NEEDS_HOSTING}")
        if uploads and not self.runs_uploads:
            raise UserError(f"{name!r} has uploads, and needs `referee serve --sandbox`")

    def _check_may_host(self, director: Director) -> None:
        """It may have been created by `referee run`, or before a restart with other flags."""
        tournament = director.tournament
        name, programs = tournament.row.name, tournament.hosts_bots
        if tournament.row.expires:
            # Any referee runs house bots for practice, but a guest can be any program.
            runs = (entrant.run for entrant in tournament.entrants.values() if entrant.run)
            programs = not all(run.startswith(HOUSE_PREFIX) for run in runs)
        uploads = any(entrant.upload for entrant in tournament.active)
        self.check_may_run(name, programs, uploads)
        # The check at the start passes over what is finished, and a void can reopen that.
        if programs and tournament.was_confined and not self.runtime.confined:
            raise needs_sandbox(name)


def _cannot_wait(source: str, qualifier: str) -> UserError:
    """One process plays on a database at a time, so under `referee run` the wait would not end."""
    return UserError(f"{source} waits for {qualifier!r} to be over; run that to its end first")


def _check_first_season(db: Connection, league: LeagueRow, names: list[str], source: str) -> None:
    try:
        check_season(db, league, names)
    except UserError as error:
        raise UserError(f"{source}: {error}") from None


def _set_league(row: Competition, status: str, db: Connection) -> None:
    if isinstance(row, LeagueRow):
        tournaments.update_league(db, row.id, status=status)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
