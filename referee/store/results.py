"""Selections and totals of stored results, as they were played.

`league.results.counted` applies the rulings to them. Each query has its ids from the caller, so
its cost follows the size of what is shown and not that of the tournament.
"""

from array import array
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, exists, func, select

from referee.store.matches import MatchRow, unpack
from referee.store.schema import bots, matches, records, seats
from referee.v1 import record_pb2


@dataclass(frozen=True)
class SeatRow:
    seat: int
    bot_id: str
    name: str
    place: int
    heads: int
    outcome: str
    faults: int


@dataclass(frozen=True)
class TableTotal:
    """What one bot has done at its table of one round."""

    matches: int = 0
    wins: int = 0
    heads: float | None = None
    """The mean over the matches that it played to the end."""


@dataclass(frozen=True)
class Meetings:
    """How often one bot finished ahead of, level with and behind another."""

    ahead: int
    level: int
    behind: int


@dataclass(frozen=True)
class Activity:
    """One bot's matches in one tournament."""

    matches: int
    with_faults: int
    last_played: str


def counted_numbers(db: Connection, tournament_id: str) -> Sequence[int]:
    """The numbers of the matches that count, in schedule order."""
    query = _counted_in(tournament_id).with_only_columns(matches.c.number)
    order = (matches.c.round, matches.c.table_number, matches.c.match_index)
    return array("q", db.scalars(query.order_by(*order)))


def outcome_counts(db: Connection, tournament_id: str) -> dict[str, Counter[str]]:
    """By bot id, how often its seats have each outcome in the matches that count, as played."""
    columns = (seats.c.bot_id, seats.c.outcome)
    query = _counted_in(tournament_id).join(seats).with_only_columns(*columns, func.count())
    counts: dict[str, Counter[str]] = {}
    for bot_id, outcome, count in db.execute(query.group_by(*columns)):
        counts.setdefault(bot_id, Counter())[outcome] = count
    return counts


def records_of(db: Connection, numbers: Sequence[int]) -> list[record_pb2.Record]:
    """In the order given, and with their secrets: `league.disclosure` removes those."""
    query = select(records.c.match_number, records.c.record)
    stored = dict(db.execute(query.where(records.c.match_number.in_(numbers))).all())
    return [unpack(stored[number]) for number in numbers]


def seats_of(db: Connection, numbers: Collection[int]) -> dict[int, list[SeatRow]]:
    """In seat order, by match number. An attempt without a result has no seats."""
    result = (seats.c.place, seats.c.heads, seats.c.outcome, seats.c.faults)
    query = select(seats.c.match_number, seats.c.seat, seats.c.bot_id, bots.c.name, *result)
    query = query.join_from(seats, bots).where(seats.c.match_number.in_(numbers))
    found: dict[int, list[SeatRow]] = {number: [] for number in numbers}
    for number, *columns in db.execute(query.order_by(seats.c.seat)):
        found[number].append(SeatRow(*columns))
    return found


def last_round(db: Connection, tournament_id: str, counted_only: bool = False) -> int:
    """The last that has an attempt, or a result that counts. It is 0 if none has."""
    query = select(matches.c.round).filter_by(tournament_id=tournament_id)
    if counted_only:
        query = query.where(matches.c.counts)
    return db.scalar(query.order_by(matches.c.round.desc()).limit(1)) or 0


def first_matches(
    db: Connection, tournament_id: str, round: int, tables: Collection[int], most: int
) -> list[MatchRow]:
    """Those that count among each table's first `most`, by index and then by table."""
    query = _counted_in(tournament_id).where(
        matches.c.round == round, matches.c.table_number.in_(tables), matches.c.match_index <= most
    )
    query = query.order_by(matches.c.match_index, matches.c.table_number)
    return [MatchRow(*row) for row in db.execute(query)]


def matches_after(db: Connection, tournament_id: str, number: int, limit: int) -> list[MatchRow]:
    """Those that count, in the order in which they were stored."""
    # With the bare column, SQLite would sort all the tournament's matches for every page.
    wanted = (matches.c.tournament_id + "") == tournament_id
    query = select(matches).where(wanted, matches.c.counts, matches.c.number > number)
    return [MatchRow(*row) for row in db.execute(query.order_by(matches.c.number).limit(limit))]


def table_attempts(
    db: Connection, tournament_id: str, round: int, table: int, indexes: range
) -> list[MatchRow]:
    """Every attempt at these matches of one table, whether it counts or not."""
    query = select(matches).filter_by(tournament_id=tournament_id, round=round, table_number=table)
    query = query.where(matches.c.match_index.between(indexes[0], indexes[-1]))
    query = query.order_by(matches.c.match_index, matches.c.attempt)
    return [MatchRow(*row) for row in db.execute(query)]


def table_totals(
    db: Connection, tournament_id: str, round: int, tables: Collection[int], absent: Collection[str]
) -> dict[str, TableTotal]:
    """By bot id. The bots in `absent` are taken not to have played, so they beat nobody."""
    query = _counted_in(tournament_id).join(seats)
    query = query.where(matches.c.round == round, matches.c.table_number.in_(tables))
    query = query.with_only_columns(
        seats.c.bot_id,
        func.count(),
        func.count(case((_won(absent), 1))),
        func.avg(case((_played(absent), seats.c.heads))),
    )
    return {
        bot_id: TableTotal(count, wins, None if heads is None else float(heads))
        for bot_id, count, wins, heads in db.execute(
            query.group_by(matches.c.table_number, seats.c.bot_id)
        )
    }


def _played(absent: Collection[str]) -> ColumnElement[bool]:
    played = seats.c.outcome == "played"
    return played & seats.c.bot_id.not_in(absent) if absent else played


def _won(absent: Collection[str]) -> ColumnElement[bool]:
    first = seats.c.place == 1
    if absent:
        rival = seats.alias("rival")
        first |= ~exists().where(
            rival.c.match_number == seats.c.match_number,
            rival.c.place < seats.c.place,
            rival.c.bot_id.not_in(absent),
        )
    return _played(absent) & first


def meetings(
    db: Connection, tournament_id: str, these: Collection[str], those: Collection[str]
) -> dict[tuple[str, str], Meetings]:
    """For each of `these` bots against each of `those`, in the matches where neither was absent."""
    own, other = seats.alias("own"), seats.alias("other")
    # A subquery makes the search start from these few bots, and not from all the matches.
    counted_in = select(matches.c.tournament_id).where(
        matches.c.number == own.c.match_number, matches.c.counts
    )
    query = (
        select(
            own.c.bot_id,
            other.c.bot_id,
            func.count(case((own.c.place < other.c.place, 1))),
            func.count(case((own.c.place == other.c.place, 1))),
            func.count(case((own.c.place > other.c.place, 1))),
        )
        .join_from(own, other, (own.c.match_number == other.c.match_number))
        .where(
            own.c.bot_id.in_(these),
            # With the bare column, SQLite would look every opponent up for every match.
            (other.c.bot_id + "").in_(those),
            own.c.seat != other.c.seat,
            own.c.outcome != "absent",
            other.c.outcome != "absent",
            counted_in.scalar_subquery() == tournament_id,
        )
        .group_by(own.c.bot_id, other.c.bot_id)
    )
    return {(one, another): Meetings(*counts) for one, another, *counts in db.execute(query)}


def bot_activity(
    db: Connection, bot_id: str, tournament_ids: Collection[str]
) -> dict[str, Activity]:
    """By tournament id, for those in which the bot has a result."""
    query = _of_bot(bot_id, tournament_ids).with_only_columns(
        matches.c.tournament_id,
        func.count(),
        func.count(case((seats.c.faults > 0, 1))),
        func.max(matches.c.finished),
    )
    rows = db.execute(query.group_by(matches.c.tournament_id))
    return {key: Activity(count, with_faults, last) for key, count, with_faults, last in rows}


def bot_matches(
    db: Connection,
    bot_id: str,
    tournament_ids: Collection[str],
    first: int,
    limit: int,
    faults_only: bool = False,
) -> list[MatchRow]:
    """Those that count, the newest first."""
    query = _of_bot(bot_id, tournament_ids).where(seats.c.faults >= int(faults_only))
    return _newest(db, query, first, limit)


def lost_matches(
    db: Connection, bot_id: str, absent: Mapping[str, Collection[str]], first: int, limit: int
) -> list[MatchRow]:
    """The newest first. `absent` has each tournament's id, with the bots that beat nobody there."""
    ruled = [(matches.c.tournament_id == key, _won(ids)) for key, ids in absent.items() if ids]
    won = case(*ruled, else_=_won(())) if ruled else _won(())
    return _newest(db, _of_bot(bot_id, list(absent)).where(~won), first, limit)


def _newest(
    db: Connection, query: Select[*tuple[Any, ...]], first: int, limit: int
) -> list[MatchRow]:
    query = query.order_by(seats.c.match_number.desc()).offset(first).limit(limit)
    return [MatchRow(*row) for row in db.execute(query)]


def _counted_in(tournament_id: str) -> Select[*tuple[Any, ...]]:
    return select(matches).where(matches.c.tournament_id == tournament_id, matches.c.counts)


def _of_bot(bot_id: str, tournament_ids: Collection[str]) -> Select[*tuple[Any, ...]]:
    # With the bare column, SQLite would start from all the tournaments' matches, not the bot's.
    wanted = (matches.c.tournament_id + "").in_(tournament_ids)
    query = select(matches).join_from(seats, matches)
    return query.where(seats.c.bot_id == bot_id, matches.c.counts, wanted)


def last_absent(db: Connection, tournament_id: str) -> set[str]:
    """The ids of the bots that were absent from their latest match in the tournament."""
    absent_in = func.max(case((seats.c.outcome == "absent", seats.c.match_number)))
    query = select(seats.c.bot_id).join_from(matches, seats).group_by(seats.c.bot_id)
    query = query.where(matches.c.tournament_id == tournament_id, matches.c.counts)
    return set(db.scalars(query.having(absent_in == func.max(seats.c.match_number))))
