"""Plays a new and an old bot until a sequential test can tell them apart: `referee compare`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import trio

from referee.errors import UserError
from referee.games import Rules
from referee.match import (
    Bot,
    BotSpec,
    MatchPlan,
    TablePlans,
    TimeControl,
    Venue,
    plan_match,
    tournament_secret,
)
from referee.series.in_order import OnRecord, in_order
from referee.series.play import Series
from referee.series.starts import Starts
from referee.standings import result_of
from referee.v1 import record_pb2
from tournaments import Comparison, Result, SequentialTest, rotation

Seatings = Callable[[int], tuple[Sequence[Bot], Sequence[Bot]]]
"""Who sits where in the two matches of a pair, given the pair's number from 0."""

_HOPELESS_PAIRS = 50
"""If every match of this many pairs is void, the game is taken to be broken."""


class AllVoid(UserError):
    """The game failed in every match."""


@dataclass(frozen=True)
class Compared:
    comparison: Comparison
    matches: int
    """Those that the test used."""
    played: int
    """All that were played to their end, whether the test used them or not."""
    forfeits: dict[str, int]
    """In the matches that were used, by name, for the bots that had any."""


def in_turn(new: Bot, old: Bot, opponents: Sequence[Bot]) -> Seatings:
    """The two bots take the same seat against the same opponents."""
    return lambda pair: (rotation([new, *opponents], pair), rotation([old, *opponents], pair))


def side_by_side(new: Sequence[Bot], old: Sequence[Bot], seats: int) -> Seatings:
    """Copies of the two bots share the table, and then each seat goes to the other side."""

    def seated(sides: Sequence[int]) -> list[Bot]:
        # Copies sit in a fixed order, so that a repeated match is recognised as one.
        copies = iter(new), iter(old)
        return [next(copies[side]) for side in sides]

    def seatings(pair: int) -> tuple[list[Bot], list[Bot]]:
        sides = [seat % 2 for seat in rotation(range(seats), pair)]
        return seated(sides), seated([1 - side for side in sides])

    return seatings


class _Schedule:
    """Hands out a pair's matches only once the test is likely to need them.

    It is an iterator that goes on after it has stopped, as soon as `used_pairs` has grown.
    """

    def __init__(self, series: Series, seatings: Seatings, most_pairs: int, cores: int) -> None:
        self.used_pairs = 0
        self._series, self._seatings = series, seatings
        self._most_pairs, self._cores = most_pairs, cores
        self._conditions = series.conditions
        self._handed_out = 0

    @property
    def has_more(self) -> bool:
        likely = self.used_pairs + self.used_pairs // 10 + self._cores
        return self._handed_out < 2 * min(likely, self._most_pairs)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> TablePlans:
        if not self.has_more:
            raise StopIteration
        pair, second = divmod(self._handed_out, 2)
        self._handed_out += 1
        return self._table(pair + 1, 1 + second)

    def _table(self, index: int, table: int) -> Iterator[MatchPlan]:
        series, seated = self._series, self._seatings(index - 1)[table - 1]
        # `plan_match` rotates a table, so it is given the order that rotates into this seating.
        places = rotation(range(len(seated)), index - 1)
        order = [bot for _, bot in sorted(zip(places, seated, strict=True))]
        plan = plan_match(series.secret, self._conditions, series.rules, order, (1, table, index))
        own_deals = replace(self._conditions, shared_deals=False)
        first = plan_match(series.secret, own_deals, series.rules, order, (1, 1, index))
        yield replace(plan, deal_label=first.deal_label, secret=first.secret)


async def compare_bots(
    venue: Venue,
    rules: Rules,
    bots: Mapping[Bot, BotSpec | None],
    seatings: Seatings,
    test: SequentialTest,
    *,
    most_matches: int,
    cores: int,
    clock: TimeControl | None,
    seed: str | None,
    on_record: OnRecord,
    on_pair: Callable[[float, int], None] = lambda evidence, matches: None,
) -> Compared:
    """Raises NeverStarted or AllVoid. `on_pair` is told the evidence and the matches behind it.

    The two matches of a pair have one deal. Pairs enter the test in schedule order, since quick
    matches are not a fair sample.
    """
    finished: dict[tuple[int, int], Result | None] = {}
    forfeits: Counter[str] = Counter()
    starts, played, all_void = Starts(), 0, True

    def is_settled() -> bool:
        return test.finished or (all_void and schedule.used_pairs >= _HOPELESS_PAIRS)

    def use_pairs() -> None:
        nonlocal all_void
        while not is_settled() and all((schedule.used_pairs + 1, n) in finished for n in (1, 2)):
            schedule.used_pairs += 1
            first, second = (finished.pop((schedule.used_pairs, n)) for n in (1, 2))
            all_void = all_void and first is None and second is None
            if first is None or second is None:
                continue
            test.add(first, second)
            placings = first.placings + second.placings
            forfeits.update(p.player for p in placings if p.outcome != "played")
            on_pair(test.evidence, 2 * schedule.used_pairs)

    async def keep(record: record_pb2.Record) -> None:
        nonlocal played
        played += 1
        starts.add(record)
        result = None if record.failure else result_of(record)
        finished[record.origin.index, record.origin.table] = result
        use_pairs()
        if is_settled() or (schedule.used_pairs and starts.missing(bots)):
            playing.cancel()
        await pass_on(record)

    secret = tournament_secret(seed, "compare")
    series = Series("compare", rules, clock, secret, keep, bots, shared_deals=True)
    schedule = _Schedule(series, seatings, most_matches // 2, cores)
    async with in_order(on_record, lambda at: 2 * (at.index - 1) + at.table) as pass_on:
        with trio.CancelScope() as playing:
            async with series.open(venue):
                # A venue that does not ask for more tables during play is given them in waves.
                while schedule.has_more:
                    await venue.play(schedule, series)
    starts.check(bots)
    if all_void:
        raise AllVoid("the game failed in every match, so there is nothing to compare")
    return Compared(test.comparison(), 2 * schedule.used_pairs, played, dict(forfeits))
