"""Decides which hosted bots run: those that tables claim, and idle ones for as long as they fit.

An idle bot is stopped only when its memory is needed, so a bot that learns from one match to the
next keeps what it has learnt on any machine that holds the whole field.
"""

import math
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Protocol

import trio

from referee.errors import UserError
from referee.match import Bot, BotLink, BotSpec, Conditions, MatchScheduler, Specs
from referee.v1 import record_pb2

UNMEASURED_SIZE = 128 << 20
"""What a bot counts as until it has said hello and been measured."""

_LONGEST_STAGGER = 10
"""Seconds for which one start holds up the next. With less, starts pile up on a busy machine."""
_MEASURING_INTERVAL = 1.0
_MEASURED_AT_ONCE = 16

_Version = tuple[Bot, BotSpec]


class Launcher(Protocol):
    """Builds and runs programs for the pool."""

    async def prepare(self, spec: BotSpec) -> object:
        """Raises UserError if the bot cannot be built or found."""

    def is_prepared(self, spec: BotSpec) -> bool: ...

    async def run(
        self, link: BotLink, spec: BotSpec, conditions: Conditions, stopping: trio.Event
    ) -> None:
        """Keep the bot running until `stopping` is set, or until it has retired the link.

        Raises UserError if it cannot be started through no fault of its own.
        """

    def size(self, bot: Bot) -> int:
        """The bytes of memory that the bot has now."""


@dataclass(eq=False)
class _Resident:
    """A bot from the decision to start it until its process has ended."""

    link: BotLink
    spec: BotSpec
    size: int
    idle_since: float
    tournaments: dict[str, Conditions] = field(default_factory=dict)
    """Those that have used it and are not dismissed, by id."""
    claims: int = 0
    takes_room: bool = False
    """Set when its turn to start has come. Until then no other bot is stopped for it."""
    started: bool = False
    measured: float = -math.inf
    stopping: trio.Event = field(default_factory=trio.Event)
    stopped: trio.Event = field(default_factory=trio.Event)


@dataclass
class _History:
    """What one tournament has seen of its bots."""

    retired: dict[_Version, str] = field(default_factory=dict)
    resting: set[_Version] = field(default_factory=set)
    building: set[_Version] = field(default_factory=set)
    trouble: UserError | None = None
    """Why one of them cannot be started, if that is no fault of its own."""


@dataclass
class _Claim:
    pool: "BotPool"
    specs: Specs
    residents: list[_Resident]
    history: _History

    @property
    def ready(self) -> bool:
        return all(resident.started for resident in self.residents)

    def skip_reason(self, bot: Bot) -> str | None:
        if self.history.retired and (spec := self.specs.get(bot)):
            return self.history.retired.get((bot, spec))
        return None

    def release(self) -> None:
        residents, self.residents = self.residents, []
        self.pool._release(residents)


class BotPool:
    def __init__(
        self,
        scheduler: MatchScheduler,
        launcher: Launcher,
        nursery: trio.Nursery,
        *,
        memory: int,
        starts_at_once: int,
        idle_seconds: float | None = None,
    ) -> None:
        self._scheduler = scheduler
        self._launcher = launcher
        self._nursery = nursery
        self._memory = memory
        self._idle_seconds = math.inf if idle_seconds is None else idle_seconds
        self._starting = trio.Semaphore(starts_at_once)
        self._residents: dict[Bot, _Resident] = {}
        self._leaving: set[_Resident] = set()
        self._claimed_memory = 0
        self._histories: defaultdict[str, _History] = defaultdict(_History)
        self._sizes: dict[_Version, int] = {}
        self._last_started: dict[Bot, BotSpec] = {}
        self._builds: defaultdict[BotSpec, trio.Lock] = defaultdict(trio.Lock)
        nursery.start_soon(self._watch)

    def claim(self, specs: Specs, conditions: Conditions) -> _Claim | None:
        """None while a bot is being built, plays at another version, or has no room."""
        if (needed := self._startable(specs, conditions)) is None:
            return None
        more = sum(self._size(bot, spec) for bot, spec in needed if not self._is_claimed(bot))
        # One table always gets in, however large its bots are.
        if more and self._claimed_memory and self._claimed_memory + more > self._memory:
            return None
        residents = [self._admit(bot, spec, conditions) for bot, spec in needed]
        for resident in residents:
            resident.claims += 1
        if more:
            self._recount()
        return _Claim(self, specs, residents, self._histories[conditions.tournament_id])

    @asynccontextmanager
    async def holding(self, specs: Specs, conditions: Conditions) -> AsyncIterator[None]:
        """Waits until the bots have been started, and keeps them running for the block."""

        def try_claim() -> _Claim | None:
            self.check(conditions)
            return self.claim(specs, conditions)

        claim = await self._scheduler.wait_until(try_claim)
        try:
            await self._scheduler.wait_until(lambda: claim.ready)
            yield
        finally:
            claim.release()

    def start_early(self, specs: Specs, conditions: Conditions) -> list[Bot]:
        started = []
        for bot, spec in self._startable(specs, conditions) or ():
            if bot not in self._residents and self._used() + self._size(bot, spec) <= self._memory:
                self._admit(bot, spec, conditions)
            if (resident := self._residents.get(bot)) and resident.spec == spec:
                resident.tournaments[conditions.tournament_id] = conditions
                if resident.started:
                    started.append(bot)
        return started

    def check(self, conditions: Conditions) -> None:
        if trouble := self._histories[conditions.tournament_id].trouble:
            raise trouble

    def is_resting(self, bot: Bot, spec: BotSpec, conditions: Conditions) -> bool:
        return (bot, spec) in self._histories[conditions.tournament_id].resting

    def retirement(self, bot: Bot, spec: BotSpec, conditions: Conditions) -> str | None:
        """Why that version of the bot plays no more in the tournament, if it does not."""
        return self._histories[conditions.tournament_id].retired.get((bot, spec))

    @property
    def running(self) -> list[BotSpec]:
        return [resident.spec for resident in (*self._residents.values(), *self._leaving)]

    def pardon(self, bot: Bot, spec: BotSpec, conditions: Conditions) -> None:
        self._histories[conditions.tournament_id].retired.pop((bot, spec), None)
        if self.runs(bot, spec) and not self._residents[bot].claims:
            self._stop(self._residents[bot])

    def runs(self, bot: Bot, spec: BotSpec) -> bool:
        resident = self._residents.get(bot)
        return resident is not None and resident.started and resident.spec == spec

    def has_room_for(self, bots: int) -> bool:
        return self._used() + bots * UNMEASURED_SIZE <= self._memory

    def hosts(self, bot: Bot) -> bool:
        return bot in self._residents

    async def dismiss(self, tournament_id: str) -> None:
        """Stop the bots that no other tournament has used, and wait for their ends."""
        self._histories.pop(tournament_id, None)
        self._scheduler.forget(tournament_id)
        for resident in list(self._residents.values()):
            resident.tournaments.pop(tournament_id, None)
            if not (resident.tournaments or resident.claims):
                self._stop(resident)
        # The wait is short: a bot that does not leave is killed.
        with trio.CancelScope(shield=True):
            for resident in list(self._leaving):
                await resident.stopped.wait()

    def _startable(self, specs: Specs, conditions: Conditions) -> list[_Version] | None:
        """The hosted bots that are not retired, or None if one of them must be waited for."""
        history = self._histories[conditions.tournament_id]
        needed, blocked = [], history.trouble is not None
        for bot, spec in specs.items():
            if spec and history.retired and (bot, spec) in history.retired:
                continue
            resident = self._residents.get(bot)
            if resident and resident.spec == spec:
                needed.append((bot, resident.spec))
            elif spec and not self._launcher.is_prepared(spec):
                blocked = True
                if (bot, spec) not in history.building and not history.trouble:
                    history.building.add((bot, spec))
                    self._nursery.start_soon(self._build, bot, spec, history)
            elif resident and resident.claims:
                blocked = True
            elif spec:
                needed.append((bot, spec))
            elif resident or any(leaving.link.bot == bot for leaving in self._leaving):
                # It dials in from now on, and the process must not take its seat.
                blocked = True
                if resident:
                    self._stop(resident)
        return None if blocked else needed

    async def _build(self, bot: Bot, spec: BotSpec, history: _History) -> None:
        try:
            async with self._builds[spec]:
                if not self._launcher.is_prepared(spec):
                    await self._launcher.prepare(spec)
        except UserError as error:
            self._cannot_start(bot, spec, history, error)
        history.building.discard((bot, spec))
        self._scheduler.changed()

    def _cannot_start(self, bot: Bot, spec: BotSpec, history: _History, error: UserError) -> None:
        """A file's bot could be started when it entered, so it is this machine that has changed.

        An upload can be written to fail the second time, so it must never hold up the others.
        """
        if not spec.upload:
            history.trouble = UserError(f"{bot.name} cannot be started: {error}")
            return
        link = self._scheduler.link(bot)
        link.report(record_pb2.INCIDENT_KIND_EXITED, f"it cannot be started: {error}")
        history.retired[bot, spec] = "cannot be started"
        if (resident := self._residents.get(bot)) and resident.spec == spec:
            link.retire("cannot be started")

    def _admit(self, bot: Bot, spec: BotSpec, conditions: Conditions) -> _Resident:
        resident = self._residents.get(bot)
        if resident is None or resident.spec != spec:
            if resident:
                self._stop(resident)
            link, size = self._scheduler.link(bot), self._size(bot, spec)
            resident = self._residents[bot] = _Resident(link, spec, size, trio.current_time())
            self._nursery.start_soon(self._run, resident, conditions)
            for history in self._histories.values():
                history.resting.discard((bot, spec))
        resident.tournaments[conditions.tournament_id] = conditions
        return resident

    async def _run(self, resident: _Resident, conditions: Conditions) -> None:
        link, spec = resident.link, resident.spec
        try:
            # Hundreds of programs that start at once would all be late.
            await self._starting.acquire()
            resident.takes_room = True
            self._make_room()
            # Those that are leaving still hold their memory, and one may be this bot's last run.
            for other in [leaving for leaving in self._leaving if leaving.started]:
                await other.stopped.wait()
            if resident.stopping.is_set():
                self._starting.release()
                return
            link.expect(new_version=self._last_started.get(link.bot) != spec)
            self._last_started[link.bot], resident.started = spec, True
            self._nursery.start_soon(self._await_hello, resident)
            self._scheduler.changed()
            await self._launcher.run(link, spec, conditions, resident.stopping)
        except UserError as error:
            for tournament_id in resident.tournaments:
                self._cannot_start(link.bot, spec, self._histories[tournament_id], error)
        finally:
            if resident.started:
                reason = link.retired
                link.rest()
                for tournament_id in resident.tournaments:
                    if reason:
                        self._histories[tournament_id].retired[link.bot, spec] = reason
            if self._residents.get(link.bot) is resident:
                del self._residents[link.bot]
            self._leaving.discard(resident)
            resident.stopped.set()
            self._recount()

    async def _await_hello(self, resident: _Resident) -> None:
        with trio.move_on_after(_LONGEST_STAGGER):
            await self._scheduler.wait_until(
                lambda: resident.link.connection or resident.stopped.is_set()
            )
        self._starting.release()
        self._measure(resident)
        self._recount()

    def _release(self, residents: list[_Resident]) -> None:
        for resident in residents:
            resident.claims -= 1
            resident.idle_since = trio.current_time()
            if not (resident.claims or resident.tournaments):
                self._stop(resident)
        if not all(resident.claims for resident in residents):
            self._recount()

    def _stop(self, resident: _Resident) -> None:
        link = resident.link
        if self._residents.get(link.bot) is not resident:
            return
        for tournament_id, conditions in resident.tournaments.items():
            if resident.started and not (link.absent or link.skip_reason(conditions)):
                self._histories[tournament_id].resting.add((link.bot, resident.spec))
        del self._residents[link.bot]
        self._leaving.add(resident)
        resident.stopping.set()

    def _make_room(self) -> None:
        """Stop idle bots, the longest idle first, until the others fit."""
        self._recount()
        inside = [resident for resident in self._residents.values() if resident.takes_room]
        if (excess := sum(resident.size for resident in inside) - self._memory) > 0:
            idle = [resident for resident in inside if not resident.claims]
            for resident in sorted(idle, key=lambda resident: resident.idle_since):
                if excess > 0:
                    excess -= resident.size
                    self._stop(resident)

    async def _watch(self) -> None:
        """Follows the bots' sizes, a few at a time, and stops those that are idle for too long."""
        while True:
            await self._scheduler.wait_until(lambda: self._residents)
            await trio.sleep(_MEASURING_INTERVAL)
            residents = sorted(self._residents.values(), key=lambda resident: resident.measured)
            for resident in residents[:_MEASURED_AT_ONCE]:
                self._measure(resident)
            long_ago = trio.current_time() - self._idle_seconds
            for resident in residents:
                if not resident.claims and resident.idle_since <= long_ago:
                    self._stop(resident)
            self._make_room()

    def _measure(self, resident: _Resident) -> None:
        """A version counts as the most that it has been seen to use."""
        resident.measured, version = trio.current_time(), (resident.link.bot, resident.spec)
        if resident.started and not resident.stopping.is_set() and resident.link.connection:
            size = max(self._sizes.get(version, 1), self._launcher.size(resident.link.bot))
            resident.size = self._sizes[version] = size

    def _recount(self) -> None:
        self._claimed_memory = sum(r.size for r in self._residents.values() if r.claims)
        self._scheduler.changed()

    def _used(self) -> int:
        return sum(resident.size for resident in self._residents.values())

    def _size(self, bot: Bot, spec: BotSpec) -> int:
        return self._sizes.get((bot, spec), UNMEASURED_SIZE)

    def _is_claimed(self, bot: Bot) -> bool:
        return bot in self._residents and self._residents[bot].claims > 0
