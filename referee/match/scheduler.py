"""Where matches are played: it seats tables as their bots have room, and keeps the time."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product
from typing import TypeVar, cast

import trio

from referee.match.bot_spec import player
from referee.match.claims import Pool
from referee.match.clock import Clock
from referee.match.connection.link import BotLink
from referee.match.journal import JournalledMatch
from referee.match.ledger import Ledger
from referee.match.match import Match
from referee.match.outage import Outage
from referee.match.places import Places, Share
from referee.match.plan import Bot, TablePlans
from referee.match.roll_call import RollCall
from referee.match.table import Table
from referee.match.timeouts import rule_on_timeouts
from referee.v1 import record_pb2

MOST_MATCHES = 1024

# How far down a schedule the scheduler looks for a table that is ready.
_TABLES_IN_VIEW = 2048
_ABSENCE_INTERVAL = 0.05


T = TypeVar("T")


class MatchScheduler:
    def __init__(
        self,
        on_incident: Callable[[Bot, record_pb2.Incident], None],
        most_matches: int = MOST_MATCHES,
        keeps_reserve: bool = False,
    ) -> None:
        self.clock = Clock()
        self.turn_ids = _turn_ids()
        self.on_incident = on_incident
        self.links: dict[str, BotLink] = {}
        self.matches: dict[str, Match] = {}
        """Those in play, by id."""
        self._places = Places(most_matches, keeps_reserve)
        self._outages: dict[str, Outage] = {}
        self._timed: list[Outage] = []
        """One for each call of `play` or `gather` that is under way."""
        self.draining = False
        self._changed = trio.Event()

    def link(self, bot: Bot) -> BotLink:
        if (key := bot.key) not in self.links:
            self.links[key] = BotLink(bot, self)
        return self.links[key]

    def changed(self) -> None:
        """Something happened that may let a table start."""
        self._changed.set()

    async def wait_until(self, condition: Callable[[], T | None]) -> T:
        """Returns the condition's first true value. It is tried again after each `changed`."""
        while True:
            change = self._next_change()
            if value := condition():
                return value
            await change.wait()

    async def keep_time(self) -> None:
        """Rules on timeouts and absences. Run it for as long as the scheduler is in use."""
        absence_checked = self.clock.now()
        while True:
            await self.wait_until(lambda: self._timed)
            await self.clock.tick()
            await rule_on_timeouts(self.links.values(), self.clock, self._look_for_outages)
            now = self.clock.now()
            if now >= absence_checked + _ABSENCE_INTERVAL:
                self._end_needless_waits()
                self._look_for_outages()
                for link in list(self.links.values()):
                    link.check_absence(now - absence_checked)
                absence_checked = now

    async def play(
        self, tables: Iterable[TablePlans], ledger: Ledger, pool: Pool | None = None
    ) -> None:
        """Play every match, earlier tables first. If cancelled, stop those in play.

        `tables` is asked again after each change, for as long as a match is on or waiting.
        With no pool, every bot has to dial in. Raises UserError as `Pool.check` does.
        """
        conditions = ledger.conditions
        upcoming, waiting = iter(tables), list[Table]()
        with (
            self._keeping_time(ledger) as outage,
            self._places.share(conditions.tournament_id) as share,
        ):
            try:
                async with trio.open_nursery() as nursery:
                    while True:
                        unplayed = ((p, first) for p in upcoming if (first := next(p, None)))
                        for plans, first in islice(unplayed, _TABLES_IN_VIEW - len(waiting)):
                            waiting.append(Table(first, plans, outage, pool))
                        if not (waiting or share.in_play):
                            break
                        change = self._next_change()
                        if pool:
                            pool.check(conditions)
                        if not self._seat_fairly(waiting, ledger, share, nursery):
                            await change.wait()
                        waiting = [table for table in waiting if table.next]
                        await trio.lowlevel.checkpoint()
            finally:
                for table in waiting:
                    table.release_if_idle()

    async def gather(
        self, bots: Iterable[Bot], ledger: Ledger, round: int, pool: Pool | None = None
    ) -> list[Bot]:
        """The bots that are there, after waiting for the others as a table of that round would."""
        links = {bot: self.link(player(bot, ledger.spec(bot))) for bot in bots}
        roll_call = RollCall(list(links.values()), ledger, round, pool)
        with self._keeping_time(ledger), closing(roll_call):
            await self.wait_until(roll_call.advance)
        # A link can know a renamed bot by another name than the caller does.
        present = set(roll_call.present)
        return [bot for bot in links if bot in present]

    def forget(self, tournament_id: str) -> None:
        """If the tournament plays again, every bot has its whole allowance for absence."""
        self._outages.pop(tournament_id, None)
        for link in self.links.values():
            link.absence.forget(tournament_id)

    def stop_waiting(self, tournament_id: str) -> None:
        if outage := self._outages.get(tournament_id):
            outage.write_off()
            self.changed()

    def eject(self, tournament_id: str, bot: Bot, reason: str) -> None:
        for seat in (*self.link(bot).seats, *self.link(replace(bot, uploaded=True)).seats):
            if seat.match.plan.conditions.tournament_id == tournament_id:
                seat.match.forfeit(seat, reason)

    async def drain(self) -> None:
        """Start no more matches, and wait for those in play that no person holds up."""
        self.draining = True
        await self.wait_until(lambda: all(m.plan.has_people for m in self.matches.values()))

    @contextmanager
    def _keeping_time(self, ledger: Ledger) -> Iterator[Outage]:
        """The clock ticks only while something waits on it, so an idle referee sleeps."""
        tournament_id = ledger.conditions.tournament_id
        outage = self._outages.get(tournament_id)
        if outage is None or outage.ledger is not ledger:
            outage = self._outages[tournament_id] = Outage(ledger, self.link)
        self._timed.append(outage)
        self.changed()
        try:
            yield outage
        finally:
            self._timed.remove(outage)
            outage.rest()
            for link in self.links.values():
                link.absence.stop_waiting(tournament_id)
            # Whatever this tournament was waiting for is now free for the others.
            self.changed()

    def _look_for_outages(self) -> None:
        for outage in self._timed:
            outage.update(self.clock.now())

    def _end_needless_waits(self) -> None:
        """Tables wait neither in a pause nor for a bot that is out. A match in play still does."""
        awaited = [link for link in self.links.values() if link.absence.awaited]
        for link, outage in product(awaited, self._timed):
            ledger, key = outage.ledger, outage.ledger.conditions.tournament_id
            if key in link.absence.awaited and (ledger.paused or ledger.skip_reason(link.bot)):
                link.absence.stop_waiting(key)

    def _next_change(self) -> trio.Event:
        """Take it before looking at anything, so that no change is missed."""
        if self._changed.is_set():
            self._changed = trio.Event()
        return self._changed

    def _seat_fairly(
        self, waiting: list[Table], ledger: Ledger, share: Share, nursery: trio.Nursery
    ) -> bool:
        """Seat what can be seated, and let the other tournaments know what this one still wants."""
        before = share.rank, share.wants_place, share.wants_seats
        if ledger.paused or self.draining:
            for table in waiting:
                table.release_if_idle()
            ran_out, share.wants_place, share.wants_seats = False, False, ()
        else:
            ran_out = self._seat_ready(waiting, ledger, share, nursery)
            share.wants_seats = next((t.short_of_seats for t in waiting if t.short_of_seats), ())
        if self._places.contested and before != (share.rank, share.wants_place, share.wants_seats):
            self.changed()
        return ran_out

    def _seat_ready(
        self, waiting: list[Table], ledger: Ledger, share: Share, nursery: trio.Nursery
    ) -> bool:
        """Start a match at each table in turn until none can. Say whether a table has run out."""
        ready, ran_out, spec_of = waiting, False, cache(ledger.spec)
        has_seat, share.wants_place = partial(self._places.has_seat, share), False
        while ready:
            seated = []
            for table in ready:
                if table.next and not self._places.has_place(share):
                    share.wants_place = True
                    return ran_out
                if match := table.seat_next(self.link, spec_of, has_seat):
                    self.matches[match.plan.id] = match
                    self._places.take(share)
                    nursery.start_soon(self._referee, match, table, ledger, share)
                    ran_out |= table.next is None
                    seated.append(table)
            ready = seated
        return ran_out

    async def _referee(self, match: Match, table: Table, ledger: Ledger, share: Share) -> None:
        seated = [(cast(BotLink, seat.occupant), seat) for seat in match.seats]
        counts = False
        try:
            if isinstance(match, JournalledMatch):
                match.note_absences()
            await ledger.begin(match.plan)
            for link, seat in seated:
                link.announce(seat)
            match.start()
            if match.over.is_set():
                # It needed no move. A person is waiting, and is told its end only after its start.
                await trio.lowlevel.checkpoint()
            await match.over.wait()
            await ledger.finish(match.record)
            counts = True
        finally:
            match.abandon()
            goes_on = isinstance(match, JournalledMatch) and ledger.resumes
            for link, seat in seated:
                link.leave(seat, counts, tells=counts or not goes_on)
            # Seats and their match refer to each other, and would wait for the garbage collector.
            match.seats.clear()
            del self.matches[match.plan.id]
            self._places.give_back(share)
            table.match_ended()
            self.changed()


def _turn_ids() -> Iterator[int]:
    """One series for all bots, so that another bot's turn is never mistaken for one's own.

    It begins at random, since a match outlasts the referee and kits repeat their last answer to an
    id that they know.
    """
    yield from range(1 + secrets.randbelow(2**30), 2**31)
    while True:
        yield from range(1, 2**31)
