"""Decides when the next match of a table can be seated, and who is waited for until then."""

from collections.abc import Callable, Sequence

from referee.match.bot_spec import BotSpec, player
from referee.match.claims import Claim, Pool, Specs
from referee.match.connection.link import BotLink
from referee.match.journal import JournalledMatch
from referee.match.match import Match
from referee.match.outage import Outage
from referee.match.plan import Bot, MatchPlan, TablePlans


class Table:
    """It claims its hosted bots when nothing else holds it up, and keeps them to its last match."""

    def __init__(
        self, first: MatchPlan, rest: TablePlans, outage: Outage, pool: Pool | None
    ) -> None:
        self.next: MatchPlan | None = first
        self.short_of_seats: Sequence[BotLink] = ()
        """Its bots, while one of them has no seat free for the next match."""
        self._rest = rest
        self._conditions = first.conditions
        self._outage = outage
        self._ledger = outage.ledger
        self._pool = pool
        self._claim: Claim | None = None
        self._claimed: Specs = {}
        self._begun = False
        self._in_play = 0

    def seat_next(
        self,
        link_of: Callable[[Bot], BotLink],
        spec_of: Callable[[Bot], BotSpec | None],
        has_seat: Callable[[BotLink], bool],
    ) -> Match | None:
        """The next match, if every bot can take its seat now or is not waited for."""
        if (plan := self.next) is None:
            return None
        bots = [player(bot, spec_of(bot)) for bot in plan.bots]
        links = [link_of(bot) for bot in bots]
        self.short_of_seats = ()
        if plan.progress is not None:
            # Its bots count it among their matches, and kits forget one that is announced late.
            playing = [bot for bot in bots if not self._ledger.is_ejected(bot)]
            hosted = {bot: spec for bot in playing if (spec := spec_of(bot))}
            return (
                self._seat(plan, links)
                if not self._pool or self._hold(self._pool, hosted)
                else None
            )
        for link in links:
            if not (has_seat(link) or link.absent or self._skip_reason(link)):
                self.short_of_seats = links
                return None
        if plan.after_void and self._outage.waits_for_replay(
            link
            for link in links
            if link.absent and not (spec_of(link.bot) or self._ledger.skip_reason(link.bot))
        ):
            self.release_if_idle()
            return None
        missing = [link for link in links if link.absent and not self._skip_reason(link)]
        if self._pool:
            wanted = {bot: spec_of(bot) for bot in bots if not self._ledger.skip_reason(bot)}
            if any(wanted[link.bot] is None for link in missing):
                # The wait for a bot that dials in can be long, so the table holds no room for it.
                self.release_if_idle()
                started = self._pool.start_early(wanted, self._conditions)
                missing = [m for m in missing if wanted[m.bot] is None or m.bot in started]
            elif not self._hold(self._pool, wanted):
                return None
            else:
                missing = [link for link in missing if not self._skip_reason(link)]
        for link in missing:
            link.absence.wait_for(plan.conditions, plan.round)
        return None if missing else self._seat(plan, links)

    def match_ended(self) -> None:
        self._in_play -= 1
        if self.next is None:
            self.release_if_idle()

    def release_if_idle(self) -> None:
        """Let go of the hosted bots, unless a match of this table is in play."""
        if self._claim and not self._in_play:
            self._claim.release()
            self._claim = None

    def _hold(self, pool: Pool, wanted: Specs) -> bool:
        """Claim the bots if that is still to do. Say whether they have all been started."""
        if self._begun:
            wanted = {bot: self._claimed.get(bot, spec) for bot, spec in wanted.items()}
        if not (self._claim and wanted.items() <= self._claimed.items()):
            self.release_if_idle()
            if self._claim:
                return False
            self._claim, self._claimed = pool.claim(wanted, self._conditions), wanted
        return self._claim is not None and self._claim.ready

    def _seat(self, plan: MatchPlan, links: list[BotLink]) -> Match:
        journal = self._ledger.journal(plan)
        match = JournalledMatch(plan, links, journal) if journal else Match(plan, links)
        for link, seat in zip(links, match.seats, strict=True):
            plays_on = plan.progress is not None and not self._ledger.is_ejected(link.bot)
            if reason := self._own_skip_reason(link) if plays_on else self._skip_reason(link):
                match.forfeit(seat, reason)
            else:
                link.sit(seat)
        self.next, self._begun = next(self._rest, None), True
        self._in_play += 1
        return match

    def _skip_reason(self, link: BotLink) -> str | None:
        return self._ledger.skip_reason(link.bot) or self._own_skip_reason(link)

    def _own_skip_reason(self, link: BotLink) -> str | None:
        """One that no ruling gave."""
        retired = self._claim.skip_reason(link.bot) if self._claim else None
        return retired or link.skip_reason(self._conditions)
