"""CSV tables: results for `rate`, and standings for a spreadsheet."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TextIO

from sqlalchemy import Connection

from referee.errors import UserError
from referee.league.disclosure import Audience, Disclosure
from referee.league.lookup import file_of, named_competition, tournaments_of
from referee.league.results.gradebook import graded_lines
from referee.league.results.scorekeeper import Scoresheet
from referee.league.tournament import Tournament, load_tournament
from referee.records import score_fields
from referee.store import bots, submissions, tournaments
from referee.store.tournaments import TournamentRow
from tournaments import write_sheet

_RESULTS_COLUMNS = ("match", "player", "place", "deal", "outcome", "round", "heads")
_STANDINGS_COLUMNS = (
    *("place", "name", "owner", "matches", "wins", "points", "buchholz", "heads"),
    *("faults", "forfeits", "rating", "low", "high", "status"),
)
_ROSTER_COLUMNS = ("id", "student")


def named_tournaments(db: Connection, name: str | None) -> list[TournamentRow]:
    """The tournament of that name, or that league's. With no name, all that are not practice."""
    if name is None:
        return tournaments.find_tournaments(db, expires=None)
    return tournaments_of(db, named_competition(db, name))


def write_results(
    db: Connection, rows: Sequence[TournamentRow], audience: Audience, out: TextIO
) -> None:
    """`rows` are one tournament, or the tournaments of one league."""

    def cells(tournament: Tournament) -> Iterator[list[object]]:
        sheet = Scoresheet.of(tournament)
        if Disclosure(db, sheet.row, audience).hides_names:
            return
        now, rules = bots.current_names(db), tournament.file.rules()
        for stored in sheet.results(db):
            match, deal = stored.match_id, stored.result.deal
            for p in stored.result.placings:
                yield [
                    match,
                    now.get(p.player, p.player),
                    p.place,
                    deal,
                    p.outcome,
                    stored.round,
                    *score_fields(rules, p.heads).values(),
                ]

    _write_table(db, rows, out, _RESULTS_COLUMNS, cells)


def write_standings(
    db: Connection, rows: Sequence[TournamentRow], audience: Audience, out: TextIO
) -> None:
    """The gradebook. `rows` are one tournament, or the tournaments of one league."""
    has_roster = not audience.is_outsider and any(
        submissions.count_students(db, row.id) for row in rows
    )
    has_rounds = all(row.has_rounds for row in rows)
    columns = _STANDINGS_COLUMNS if has_rounds else (*_STANDINGS_COLUMNS, "version", "provisional")

    def cells(tournament: Tournament) -> Iterator[list[object]]:
        shown, now = Disclosure(db, tournament.row, audience), bots.current_names(db)
        for line in graded_lines(shown, tournament):
            line = replace(line, name=now.get(line.name, line.name))
            (mean,) = score_fields(tournament.file.rules(), line.heads).values()
            figures = [mean if key == "heads" else getattr(line, key) for key in columns]
            if has_roster:
                own = shown.submission(line.bot_id)
                figures += [own.student_id, own.student] if own else [None, None]
            yield [round(cell, 4) if type(cell) is float else cell for cell in figures]

    table = io.StringIO(newline="")
    _write_table(db, rows, table, columns, cells, _ROSTER_COLUMNS if has_roster else ())
    # Excel takes a file for UTF-8 only if it has this mark. ASCII is spared it, for scripts' sake.
    text = table.getvalue()
    out.write(text if text.isascii() else f"\ufeff{text}")


def _write_table(
    db: Connection,
    rows: Sequence[TournamentRow],
    out: TextIO,
    columns: Sequence[str],
    cells: Callable[[Tournament], Iterator[list[object]]],
    last_columns: Sequence[str] = (),
) -> None:
    """`cells` fills `columns` and then `last_columns`. A league's own columns go between."""
    leagues = {league.id: league.name for league in tournaments.find_leagues(db)}
    events = list(dict.fromkeys(leagues.get(row.league_id or "", row.name) for row in rows))
    if len(events) > 1:
        choices = ", ".join(map(repr, events[-20:]))
        raise UserError(
            f"a table is of one tournament or league; give --tournament one of {choices}"
        )
    more = ("season", "division") if rows[0].league_id else ()
    table = (
        [*line[: len(columns)], *(getattr(row, key) for key in more), *line[len(columns) :]]
        for row in rows
        for line in cells(load_tournament(db, row.id))
    )
    (figure,) = score_fields(file_of(rows[0]).rules(), None)
    titles = [figure if column == "heads" else column for column in columns]
    write_sheet(out, (*titles, *more, *last_columns), table)
