"""`referee show`: one match, as text or as a replay."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli.overwriting import refuse_other_file
from referee.errors import UserError

if TYPE_CHECKING:
    from referee.league import MatchRulings
    from referee.v1.record_pb2 import Record


def show(
    context: typer.Context,
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="Records, or - for standard input.")
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(metavar="ID_OR_N", help="Its id, or its position from 1.  [default: 1]"),
    ] = None,
    db: Annotated[
        str | None,
        typer.Option(
            metavar="PATH_OR_URL", envvar="REFEREE_DB", help="Read it from a database instead."
        ),
    ] = None,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a replay that opens offline; - prints it."),
    ] = None,
) -> None:
    """Print a match for a person to read, or write its replay.

    \b
    Examples:
      referee show matches.jsonl --match 3
      referee show --db referee.db --match 5f1c2a9e0b7d4c33
      referee show matches.jsonl --html replay.html
    """
    from referee.records import Flaw, transcript_lines
    from referee.records import verify as verify_record

    # A FILE wins over REFEREE_DB, which may be set for other commands.
    source = context.get_parameter_source("db")
    if file and not (source and source.name == "COMMANDLINE"):
        record, rulings = _from_file(file, match or "1"), None
    elif db and not file:
        record, rulings = _from_database(db, match or "1")
    else:
        raise UserError("show needs either a FILE of records or --db")
    try:
        verify_record(record)
    except Flaw as flaw:
        raise UserError(f"match {record.id!r:.40} cannot be shown: {flaw}") from None
    if html is None:
        print(*transcript_lines(record), sep="\n")
        if rulings:
            _print_rulings(rulings)
        return
    from referee.web import replay_file

    if str(html) == "-":
        sys.stdout.buffer.write(replay_file(record, rulings).encode())
        return
    refuse_other_file(html, "replay")
    try:
        html.write_text(replay_file(record, rulings), encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write {html}: {error.strerror}") from None


def _from_file(file: str, wanted: str) -> "Record":
    from referee.records import selected_records
    from referee.store import refuse_database

    refuse_database(file, f"referee show --db {file}")
    _, _, record = next(selected_records(file, wanted))
    return record


def _from_database(db: str, wanted: str) -> tuple["Record", "MatchRulings"]:
    from referee.league import ORGANISER, Disclosure, rulings_on
    from referee.store import matches, open_store

    with open_store(db, write=False) as store, store.transaction() as connection:
        row = matches.find_match(connection, wanted)
        if row is None and wanted.isdecimal() and 0 < len(wanted) < 10 and int(wanted):
            row = matches.finished_match(connection, int(wanted))
        record = matches.read_record(connection, row.number) if row else None
        if row is None or record is None:
            raise UserError(f"{store.label} has no finished match {wanted!r}")
        shown = Disclosure.of(connection, row.tournament_id, ORGANISER)
        return shown.record(record), rulings_on(connection, row)


def _print_rulings(rulings: "MatchRulings") -> None:
    if rulings.voided:
        print(f"\nThis match was voided, so it does not count: {rulings.voided.reason}")
    elif rulings.disqualified:
        reasons = {entry.bot_id: entry.reason for entry in rulings.disqualified}
        print("\nResult after rulings")
        for seat in rulings.seats:
            note = f": disqualified: {reasons[seat.bot_id]}" if seat.disqualified else ""
            print(f"  {seat.place}. {seat.name}{note}")
