"""One bot across its tournaments: rating, results, move times and faults."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection

from referee.league import PUBLIC, Disclosure, exclusions
from referee.standings import LadderLine, Line
from referee.store import listings, results, snapshots
from referee.store.log import Disqualified, Withdrawn
from referee.store.matches import MatchRow
from referee.store.results import Activity
from referee.v1 import record_pb2
from referee.web import page_data
from referee.web.frames import faults_of_seat
from referee.web.page import Data, Paging, Visit, missing

_RESULTS = 20
_FAULTY_MATCHES = 10
_TOURNAMENTS = 10
_SLOWEST = 4
_PLOTTED = 120
_TIME_BOUNDS = (100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000)
"""In microseconds."""
_FIGURES = {"place", "matches", "wins", "points", "faults", "rating", "low", "high", "status"}
_FIGURES |= {"version", "provisional"}


@dataclass(frozen=True)
class _Played:
    """One of the bot's matches."""

    match: MatchRow
    record: record_pb2.Record
    seat: int
    has_rounds: bool

    def about(self) -> Data:
        return {
            "id": self.match.id,
            "tournament": self.record.origin.tournament,
            "round": self.match.round,
            "table": self.match.table_number,
            "has_rounds": self.has_rounds,
            "index": self.match.match_index,
            "seat": self.seat,
            "finished": self.match.finished,
        }


def bot(db: Connection, visit: Visit) -> Data:
    entries = listings.bot_entries(db, visit.id)
    if not entries:
        raise missing("such bot")
    every = (Disclosure(db, row, PUBLIC) for row, _ in entries)
    shown = {each.row.id: each for each in every if not each.hides_names}
    activity = results.bot_activity(db, visit.id, list(shown))
    paging = Paging.of(visit, sum(each.matches for each in activity.values()), _RESULTS)
    with_faults = sum(each.with_faults for each in activity.values())
    fault_paging = Paging.of(visit, with_faults, _FAULTY_MATCHES, "faults")
    latest = _matches(db, visit.id, shown, paging, faults_only=False)
    matches = [played.match for played in latest]
    rules = {match.tournament_id: shown[match.tournament_id].terms.rules() for match in matches}
    seats = page_data.results(db, matches, rules)
    stored = snapshots.bot_lines(db, visit.id)
    lines = {key: shown[key].line(stored[key]) for key in shown if key in stored}
    line_paging = Paging.of(visit, len(lines), _TOURNAMENTS, "tournaments")
    points = list(islice(_ratings(db, shown, lines, activity), _PLOTTED))
    name = listings.bot_names(db, [visit.id])[visit.id]
    return {
        "live": False,
        "bot": {"id": visit.id, "name": name, "owner": entries[0][1].owner},
        "ratings": [point | {"number": number} for number, point in enumerate(points[::-1], 1)],
        "tournaments": _tournaments(shown, lines)[line_paging.first :][: line_paging.size],
        "versions": _versions(shown, lines),
        "unplayed": [
            _why_unplayed(db, visit.id, each)
            for each in ([] if activity else list(shown.values())[:_TOURNAMENTS])
        ],
        "tournament_paging": line_paging,
        "results": [played.about() | {"seats": seats[played.match.number]} for played in latest],
        "paging": paging,
        "move_times": _move_times(latest),
        "faults": list(map(_faults, _matches(db, visit.id, shown, fault_paging, faults_only=True))),
        "fault_paging": fault_paging,
    }


def _matches(
    db: Connection, bot_id: str, shown: Mapping[str, Disclosure], paging: Paging, faults_only: bool
) -> list[_Played]:
    found = results.bot_matches(db, bot_id, list(shown), paging.first, paging.size, faults_only)
    records = results.records_of(db, [match.number for match in found])
    return [
        _Played(
            match,
            shown[match.tournament_id].record(record),
            [seat.bot_id for seat in record.seats].index(bot_id),
            shown[match.tournament_id].row.has_rounds,
        )
        for match, record in zip(found, records, strict=True)
    ]


def _faults(played: _Played) -> Data:
    return played.about() | faults_of_seat(played.record, played.seat)


def _tournaments(shown: Mapping[str, Disclosure], lines: Mapping[str, Line]) -> list[Data]:
    """The bot's line in each, the newest tournament first."""
    rows = sorted((shown[key].row for key in lines), key=lambda row: row.created, reverse=True)
    return [
        {"id": row.id, "name": row.name}
        | {key: value for key, value in vars(lines[row.id]).items() if key in _FIGURES}
        for row in rows
    ]


def _versions(shown: Mapping[str, Disclosure], lines: Mapping[str, Line]) -> Data | None:
    """In the latest ladder that the bot has played in, the last to play first."""
    for key, line in lines.items():
        if isinstance(line, LadderLine) and (rated := shown[key].version_ratings(line.bot_id)):
            ratings = [vars(rating) for rating in reversed(rated)]
            return {"ladder": shown[key].row.name, "present": line.version, "ratings": ratings}
    return None


def _ratings(
    db: Connection,
    shown: Mapping[str, Disclosure],
    lines: Mapping[str, Line],
    activity: Mapping[str, Activity],
) -> Iterator[Data]:
    """After each round, the newest first. Tournaments go by when the bot last played in them."""
    for key in sorted(activity, key=lambda key: activity[key].last_played, reverse=True):
        if (line := lines.get(key)) is None:
            continue
        row = shown[key].row
        about = {"tournament": row.name, "tournament_id": key, "pool": row.league_id or key}
        about["played"] = activity[key].last_played
        points = snapshots.round_ratings(db, key, [line.bot_id])
        if line.rating is not None and not (points and points[-1].rating == line.rating):
            next_round = points[-1].round + 1 if points else 1
            yield page_data.interval(line) | about | {"round": next_round, "so_far": True}
        played = {} if row.has_rounds else snapshots.matches_by_round(db, key)
        for point in reversed(points):
            after = {"after": played[point.round]} if played else {}
            when = {"round": point.round, "so_far": False} | after
            yield page_data.interval(point) | about | when


def _why_unplayed(db: Connection, bot_id: str, shown: Disclosure) -> Data:
    """For a tournament in which the bot has no result."""
    excluded = exclusions(db, shown.row.id).get(bot_id)
    entry = shown.entry(excluded) if excluded else None
    return {
        "id": shown.row.id,
        "name": shown.row.name,
        "status": shown.row.status,
        "excluded": entry.reason if isinstance(entry, Withdrawn | Disqualified) else None,
    }


def _move_times(latest: list[_Played]) -> Data | None:
    """In microseconds, over the matches on this page."""
    moves = sorted(
        (step.micros, played.match.id, played.seat, move)
        for played in latest
        for move, step in enumerate(played.record.steps, 1)
        if step.seat == played.seat and step.HasField("micros")
    )
    times = [move[0] for move in moves]
    if not times:
        return None
    counts = Counter(bisect_right(_TIME_BOUNDS, time) for time in times)
    return {
        "moves": len(times),
        "median": times[len(times) // 2],
        "p95": times[len(times) * 95 // 100],
        "slowest": [
            {"micros": micros, "id": match_id, "seat": seat, "move": move}
            for micros, match_id, seat, move in reversed(moves[-_SLOWEST:])
        ],
        "histogram": [
            {"from": start, "moves": counts[index]}
            for index, start in enumerate((0, *_TIME_BOUNDS))
        ],
    }
