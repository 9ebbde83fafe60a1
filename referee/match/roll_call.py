"""Finds out which bots are there before a round is paired."""

from collections.abc import Sequence

from referee.match.bot_spec import BotSpec
from referee.match.claims import Claim, Pool
from referee.match.connection.link import BotLink
from referee.match.ledger import Ledger
from referee.match.plan import Bot


class RollCall:
    """Each bot is waited for as a table of that round would wait for it.

    Hosted bots are claimed one by one and let go once they have answered, so there can be more of
    them than fit in memory together.
    """

    def __init__(
        self, links: Sequence[BotLink], ledger: Ledger, round: int, pool: Pool | None
    ) -> None:
        self._links = links
        self._ledger = ledger
        self._conditions = ledger.conditions
        self._round = round
        self._pool = pool
        specs = {link: ledger.spec(link.bot) if pool else None for link in links}
        self._dialling = [link for link in links if specs[link] is None]
        self._uncalled = {link: spec for link, spec in specs.items() if spec}
        self._claims: dict[BotLink, Claim] = {}
        self._answers: dict[BotLink, bool] = {}

    @property
    def present(self) -> list[Bot]:
        answers = self._answers | {link: self._may_play(link) for link in self._dialling}
        return [Bot(link.bot.id, link.bot.name) for link in self._links if answers[link]]

    def advance(self) -> bool:
        """Call whoever can be called now. Say whether nobody is left to wait for."""
        if self._pool:
            self._pool.check(self._conditions)
        if self._ledger.paused:
            self.close()
            return False
        for link, spec in list(self._uncalled.items()):
            if (answer := self._call(link, spec)) is not None:
                self._answers[link] = answer
                del self._uncalled[link]
                if claim := self._claims.pop(link, None):
                    claim.release()
        missing = [link for link in self._dialling if self._wait_for(link)]
        return not (missing or self._uncalled)

    def close(self) -> None:
        while self._claims:
            self._claims.popitem()[1].release()

    def _call(self, link: BotLink, spec: BotSpec) -> bool | None:
        """Whether a hosted bot is there, or None if that is not known yet."""
        assert self._pool
        if self._ledger.skip_reason(link.bot):
            return False
        if self._pool.is_resting(link.bot, spec, self._conditions):
            return True
        claim = self._claims.get(link) or self._pool.claim({link.bot: spec}, self._conditions)
        if claim is None:
            return None
        self._claims[link] = claim
        if claim.skip_reason(link.bot):
            return False
        return self._may_play(link) if claim.ready and not self._wait_for(link) else None

    def _wait_for(self, link: BotLink) -> bool:
        """Start charging the bot's absence if it is missing, and say whether it is."""
        if missing := link.absent and self._may_play(link):
            link.absence.wait_for(self._conditions, self._round)
        return missing

    def _may_play(self, link: BotLink) -> bool:
        return not (self._ledger.skip_reason(link.bot) or link.skip_reason(self._conditions))
