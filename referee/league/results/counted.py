"""Results as they count after rulings. Standings, pages, promotions and exports all read these.

A voided match does not count. A disqualified bot counts as absent from all its matches, and those
behind it move up. Records are never changed: they say what was played.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from referee.standings import placing
from referee.store import matches, results
from referee.store.log import Disqualified, Returned, Voided, Withdrawn, read_entries
from referee.store.matches import MatchRow
from referee.store.results import Meetings, SeatRow, TableTotal
from tournaments import Placing, Result


@dataclass(frozen=True)
class CountedResult:
    match_id: str
    round: int
    moves: int
    result: Result


@dataclass(frozen=True)
class CountedSeat(SeatRow):
    disqualified: bool


@dataclass(frozen=True)
class MatchRulings:
    """What a reader of one match's record must also know."""

    seats: list[CountedSeat]
    """Best first."""
    disqualified: list[Disqualified]
    voided: Voided | None


def counted_results(
    db: Connection,
    tournament_id: str,
    names: Mapping[str, str],
    disqualified: Collection[str],
    first_round: int = 1,
    last_round: int | None = None,
) -> Iterator[CountedResult]:
    """In schedule order. `names` is by bot id, and `disqualified` has names."""
    for seats in matches.results(db, tournament_id, last_round, first_round):
        match_id, round, observation, moves = seats[0][:4]
        placings = [placing(names[seat[4]], *seat[5:]) for seat in seats]
        if disqualified:
            placings = without_barred(disqualified, placings)
        yield CountedResult(match_id, round, moves, Result(tuple(placings), observation))


def counted_seats(db: Connection, shown: Sequence[MatchRow]) -> dict[int, list[CountedSeat]]:
    """The seats of these matches, best first, by match number."""
    stored = results.seats_of(db, [match.number for match in shown])
    barred = {key: disqualifications(db, key) for key in {match.tournament_id for match in shown}}
    return {m.number: _counted(stored[m.number], barred[m.tournament_id]) for m in shown}


def table_totals(
    db: Connection, tournament_id: str, round: int, tables: Collection[int]
) -> dict[str, TableTotal]:
    """By bot id. The database adds them up, since one table can have a million matches."""
    absent = list(disqualifications(db, tournament_id))
    return results.table_totals(db, tournament_id, round, tables, absent)


def lost_matches(
    db: Connection, bot_id: str, tournament_ids: Collection[str], first: int, limit: int
) -> list[MatchRow]:
    """Those that the bot did not win, the newest first."""
    absent = {key: list(disqualifications(db, key)) for key in tournament_ids}
    return results.lost_matches(db, bot_id, absent, first, limit)


def meetings(
    db: Connection, tournament_id: str, these: Collection[str], those: Collection[str]
) -> dict[tuple[str, str], Meetings]:
    """A disqualified bot has met nobody, and the order among the others is as it was played."""
    barred = disqualifications(db, tournament_id).keys()
    return results.meetings(db, tournament_id, set(these) - barred, set(those) - barred)


def exclusions(db: Connection, tournament_id: str) -> dict[str, Withdrawn | Disqualified]:
    """The entries that now keep bots from playing, by bot id."""
    entries: list[Withdrawn | Disqualified | Returned] = read_entries(
        db, tournament_id, Withdrawn, Disqualified, Returned
    )
    latest = {entry.bot_id: entry for entry in entries}
    return {bot_id: entry for bot_id, entry in latest.items() if not isinstance(entry, Returned)}


def disqualifications(db: Connection, tournament_id: str) -> dict[str, Disqualified]:
    """Those that are in force, by bot id."""
    excluded = exclusions(db, tournament_id).items()
    return {bot_id: entry for bot_id, entry in excluded if isinstance(entry, Disqualified)}


def rulings_on(db: Connection, match: MatchRow) -> MatchRulings:
    barred = disqualifications(db, match.tournament_id)
    seats = _counted(results.seats_of(db, [match.number])[match.number], barred)
    voids = [] if match.counts else read_entries(db, match.tournament_id, Voided)
    return MatchRulings(
        seats,
        [barred[seat.bot_id] for seat in seats if seat.disqualified],
        next((entry for entry in voids if entry.match == match.id), None),
    )


def _counted(seats: list[SeatRow], barred: Collection[str]) -> list[CountedSeat]:
    played = [placing(s.bot_id, s.place, s.outcome, s.heads, s.faults) for s in seats]
    counted = [
        CountedSeat(
            **vars(replace(seat, place=ruled.place, outcome=ruled.outcome)),
            disqualified=seat.bot_id in barred,
        )
        for seat, ruled in zip(seats, without_barred(barred, played), strict=True)
    ]
    return sorted(counted, key=lambda seat: (seat.place, seat.disqualified))


def without_barred(barred: Collection[str], placings: list[Placing]) -> list[Placing]:
    """The barred players become absent, and those behind them move up."""
    places = [p.place for p in placings if p.outcome == "played" and p.player not in barred]
    changed = []
    for p in placings:
        outcome = "absent" if p.player in barred else p.outcome
        ahead = sum(place < p.place for place in places) if outcome == "played" else len(places)
        changed.append(placing(p.player, ahead + 1, outcome, p.heads, p.faults))
    return changed
