"""The commands of `referee admin` that read: lists, standings, records and the backup."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from referee.cli import options
from referee.cli.remote.admin_connection import EventName, command, say
from referee.cli.remote.answers import (
    print_messages,
    print_records,
    print_results,
    print_rows,
    results_json,
    state_of,
    status_name,
    whole_standings,
)
from referee.cli.remote.calls import pages
from referee.errors import UserError
from referee.v1 import admin_pb2 as pb
from referee.v1 import record_pb2, results_pb2
from referee.v1.admin_pb2_grpc import AdminServiceStub

Season = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Of a league.  [default: the latest]")
]


@command
def list_(admin: AdminServiceStub, as_json: options.Json = False) -> None:
    """List the leagues and tournaments.

    \b
    Examples:
      referee admin list
    """
    leagues, tournaments = _events(admin)
    if as_json:
        print_messages(leagues=leagues, tournaments=tournaments)
        return
    rows = [
        *(
            (e.name, status_name(e.status), f"league, season {e.season}", "", e.fingerprint)
            for e in leagues
        ),
        *(
            (t.name, state_of(t), f"{t.game} {t.format}", t.commitment, t.fingerprint)
            for t in tournaments
        ),
    ]
    titles = ("Name", "Status", "Kind", "Commitment", "Fingerprint")
    print_rows(titles, rows, "Nothing yet; see `referee admin create`.")


@command
def wait(admin: AdminServiceStub, name: EventName) -> None:
    """Return when a tournament or a league is over. The exit status is 1 if it was cancelled.

    \b
    Examples:
      referee admin wait "Open league" && referee admin standings "Open league"
    """
    before, pause = "running", 0.05
    while True:
        leagues, tournaments = _events(admin)
        events: list[pb.League | results_pb2.Tournament] = [*leagues, *tournaments]
        # Asking about a name that is not listed gets the referee's own explanation.
        event = next((event for event in events if event.name == name), None) or _about(admin, name)
        parts = [part for part in tournaments if event.id in (part.id, part.league_id)]
        held_up = next((state_of(p) for p in parts if p.waiting_for or p.waiting_for_beacon), None)
        if (status := held_up or status_name(event.status)) != before:
            say(f"{name!r} is {(before := status)}.")
        if status in ("finished", "cancelled"):
            raise typer.Exit(status == "cancelled")
        time.sleep(pause := min(2, pause * 1.2))


@command
def standings(
    admin: AdminServiceStub, name: EventName, season: Season = None, as_json: options.Json = False
) -> None:
    """Show a tournament's standings, or each division's.

    \b
    Examples:
      referee admin standings "Week 12" --json
      referee admin standings "Open league" --season 1
    """
    parts = _parts(admin, name, season)
    requests = [pb.GetStandingsRequest(tournament=part) for part in parts]
    tables = [whole_standings(pages(admin.GetStandings, request)) for request in requests]
    if as_json and parts != [name]:
        shown = {"name": name, "season": tables[0].tournament.season}
        print(json.dumps(shown | {"divisions": [results_json(table) for table in tables]}))
        return
    for number, table in enumerate(tables):
        if number:
            print()
        print_results(table, as_json)


@command
def matches(admin: AdminServiceStub, name: EventName, season: Season = None) -> None:
    """List the matches' ids, and their results after rulings.

    \b
    Examples:
      referee admin matches "Week 12"
    """
    rows = (
        (m.id, m.origin.tournament, m.origin.round, m.origin.table, _result_words(m.seats))
        for part in _parts(admin, name, season)
        for page in pages(admin.ListMatches, pb.ListMatchesRequest(tournament=part))
        for m in page.matches
    )
    print_rows(("Match", "Tournament", "Round", "Table", "Result"), rows, "No results yet.")


@command
def records(admin: AdminServiceStub, name: EventName, season: Season = None) -> None:
    """Print the records that count, as JSON lines.

    \b
    Examples:
      referee admin records "Week 12" | referee verify -
    """
    print_records(_records(admin, name, season))


@command
def history(
    admin: AdminServiceStub, name: EventName, season: Season = None, as_json: options.Json = False
) -> None:
    """Show the entries, rounds and rulings, with their reasons.

    \b
    Examples:
      referee admin history "Week 12"
    """
    entries = (
        entry
        for part in _parts(admin, name, season)
        for page in pages(admin.GetHistory, pb.GetHistoryRequest(tournament=part))
        for entry in page.entries
    )
    if as_json:
        print_messages(entries=entries)
    else:
        rows = ((entry.time, entry.kind, entry.bot, entry.detail) for entry in entries)
        print_rows(("Time", "What", "Bot", "Detail"), rows, "Nothing yet.")


@command
def backup(
    admin: AdminServiceStub,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file.")],
) -> None:
    """Copy the live database to a SQLite file.

    Keep it private: it has the secrets of deals. To restore it, give it to `referee serve --db`.

    \b
    Examples:
      referee admin backup monday.db
    """
    if os.path.lexists(file):
        raise UserError(f"{file} exists already, and a backup replaces nothing")
    try:
        # A copy that is cut short must not look like a backup.
        with TemporaryDirectory(dir=file.parent) as folder:
            (partial := Path(folder, "partial")).touch(mode=0o600)
            with partial.open("wb") as copy:
                copy.writelines(piece.data for piece in admin.Backup(pb.BackupRequest()))
                copy.flush()
                os.fsync(copy.fileno())
            partial.rename(file)
    except OSError as error:
        raise UserError(f"cannot write {file}: {error.strerror}") from None
    say(f"Copied {file.stat().st_size:,} bytes to {file}.")


def _events(admin: AdminServiceStub) -> tuple[list[pb.League], list[results_pb2.Tournament]]:
    """The leagues, and the tournaments."""
    listed = list(pages(admin.ListTournaments, pb.ListTournamentsRequest()))
    return list(listed[0].leagues), [each for page in listed for each in page.tournaments]


def _about(admin: AdminServiceStub, name: str) -> results_pb2.Tournament:
    return admin.GetStandings(
        pb.GetStandingsRequest(tournament=name, page={"size": 1})
    ).standings.tournament


def _result_words(seats: Sequence[pb.CountedSeat]) -> str:
    placed = (f"{s.place}. {s.name}{' (disqualified)' if s.disqualified else ''}" for s in seats)
    return ", ".join(placed) or "void: the game failed"


def _parts(admin: AdminServiceStub, name: str, season: int | None) -> list[str]:
    """The tournament itself, or the divisions of a league's season."""
    leagues, tournaments = _events(admin)
    league = next((league for league in leagues if league.name == name), None)
    if league is None:
        if season:
            raise UserError(f"--season is for a league, and {_about(admin, name).name!r} is not")
        return [name]
    season = season or league.season or 1
    divisions = [t for t in tournaments if (t.league_id, t.season) == (league.id, season)]
    if not divisions:
        raise UserError(f"season {season} of {name!r} has not started")
    return [division.name for division in sorted(divisions, key=lambda t: t.division)]


def _records(admin: AdminServiceStub, name: str, season: int | None) -> Iterator[record_pb2.Record]:
    for part in _parts(admin, name, season):
        for page in pages(admin.ListRecords, pb.ListRecordsRequest(tournament=part)):
            yield from page.records
