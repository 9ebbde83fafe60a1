"""Plays the trials of a search, and then its winner."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from referee.authoring.tuning.parameters import with_values
from referee.authoring.tuning.search import Search, Trial, Winner
from referee.errors import UserError
from referee.games import Rules
from referee.match import Bot, BotSpec, MatchPlan, TimeControl, Venue, plan_match
from referee.series import OnRecord, Series, Share, Shares, Starts, in_order
from referee.standings import result_of
from referee.v1 import record_pb2
from tournaments import Result, match_points


@dataclass(frozen=True)
class Budget:
    trials: int
    each: int
    """The matches of one trial."""
    retest: int
    """The matches of the winner."""

    @classmethod
    def of(cls, matches: int, trials: int | None) -> "Budget":
        """A fifth goes to the retest. Each trial starts a process, so trials must not be tiny."""
        for_search = matches * 4 // 5
        trials = trials or min(500, round(math.sqrt(for_search)))
        if trials > for_search:
            raise UserError(f"--trials: {matches:,} matches allow at most {for_search:,}")
        each = for_search // trials
        return cls(trials, each, matches - trials * each)


async def play_trials(
    venue: Venue,
    rules: Rules,
    search: Search,
    budget: Budget,
    *,
    bot: BotSpec,
    copies: Sequence[Bot],
    opponents: Mapping[Bot, BotSpec | None],
    clock: TimeControl | None,
    secret: bytes,
    on_record: OnRecord,
) -> tuple[Winner, Share]:
    """Returns the winner, and its share on deals that no trial had. Raises NeverStarted.

    Each of the `copies` plays one trial at a time. A trial is a round of the series, so each has
    deals of its own, and the search cannot fit the values to a few lucky hands.
    """
    specs, starts = dict(opponents), Starts()
    results: dict[int, list[Result]] = {}

    async def keep(record: record_pb2.Record) -> None:
        starts.add(record)
        if not record.failure:
            results.setdefault(record.origin.round, []).append(result_of(record))
        await on_record(record)

    def plans(copy: Bot, round: int, matches: int) -> Iterator[MatchPlan]:
        conditions, table = series.conditions, [copy, *opponents]
        for index in range(1, matches + 1):
            yield plan_match(secret, conditions, rules, table, (round, 1, index))

    async with in_order(keep, lambda at: (at.round - 1) * budget.each + at.index) as pass_on:
        series = Series("tune", rules, clock, secret, pass_on, specs)
        async with series.open(venue):
            while left := budget.trials - len(search.trials):
                rounds = dict(enumerate(copies[:left], len(search.trials) + 1))
                tried = {copy: search.suggest() for copy in rounds.values()}
                specs.update({copy: with_values(bot, values) for copy, values in tried.items()})
                await venue.play([plans(c, r, budget.each) for r, c in rounds.items()], series)
                # A bot may fail to start with some values, which then simply lose.
                if all(starts.missing([copy]) for copy in copies):
                    starts.check(copies)
                starts.check(opponents)
                for round, copy in rounds.items():
                    scored = [_share(result, copy) for result in results.pop(round, [])]
                    # Values with which a plug-in game fails in every match lose too.
                    search.add(Trial(tried[copy], scored or [0.0]))
            winner, last = search.winner(), budget.trials + 1
            specs[copies[0]] = with_values(bot, winner.values)
            await venue.play([plans(copies[0], last, budget.retest)], series)
    shares = Shares()
    for result in results.get(last, []):
        shares.add(result)
    return winner, shares.of(copies[0].name)


def _share(result: Result, bot: Bot) -> float:
    names = [placing.player for placing in result.placings]
    return match_points(result)[names.index(bot.name)]
