"""`referee export`: a database's results, as a table, as JSON lines, as feedback or as a site."""

import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.errors import UserError


class Format(StrEnum):
    csv = "csv"
    standings = "standings"
    jsonl = "jsonl"
    feedback = "feedback"
    site = "site"


def export(
    db: options.Db = options.DEFAULT_DB,
    tournament: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Needed for a table if there are several. Or a league's."
        ),
    ] = None,
    format: Annotated[
        Format,
        typer.Option(
            help="Results for `rate`, a gradebook, records and the log, a folder for each bot, "
            "or pages that need no server."
        ),
    ] = Format.csv,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder for feedback or a site.")
    ] = None,
    limit: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="A site's most replays, and most pages of detail."),
    ] = 2000,
    private: Annotated[
        bool,
        typer.Option("--private", help="Keep bots' code and errors, and who is behind an alias."),
    ] = False,
) -> None:
    """Write out results, records, feedback or a site. Only finished matches are in it.

    \b
    Examples:
      referee export --db referee.db --format csv | referee rate -
      referee export --tournament "Winter open" --format standings > grades.csv
      referee export --format feedback --out feedback
      referee export --format site --out archive
      referee export --format jsonl > everything.jsonl
    """
    from referee.league import EXPORT_READER, ORGANISER, PUBLIC, Disclosure
    from referee.league.archive import (
        misnumbered_bots,
        named_tournaments,
        write_archive,
        write_results,
        write_standings,
    )
    from referee.store import open_store, submissions
    from referee.text import counted

    if (out is None) == (format in (Format.feedback, Format.site)):
        raise UserError("--out DIR goes with --format feedback or site; the rest is printed")
    if private and format is Format.site:
        raise UserError("a site has only what the public may see, so leave out --private")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with open_store(db, write=False) as store, store.transaction() as connection:
        rows = named_tournaments(connection, tournament)
        if not rows:
            raise UserError(f"{store.label} has no tournament to export")
        if out and format is Format.site:
            from referee.web import StaticSite, write_site

            site = StaticSite(connection, rows if tournament else None, limit)
            write_site(site.files(), out)
            replays = counted(site.written["replay"], "replay")
            print(f"Wrote a site with {replays}. Open {out / 'index.html'}", file=sys.stderr)
            if not site.is_complete:
                cut = "some replays, rounds or records are left out; a higher --limit takes more"
                print(f"referee: {cut}", file=sys.stderr)
            return
        if out and format is Format.feedback:
            from referee.web import write_feedback

            written = counted(write_feedback(connection, rows, out), "folder")
            print(f"Wrote {written} in {out}. Each is for its own author alone.", file=sys.stderr)
            return
        aliases = (submissions.count_students(connection, r.id, has_alias=True) for r in rows)
        if format is Format.standings and not private and any(aliases):
            print("referee: --private adds the names and ids behind aliases", file=sys.stderr)
        for row in rows:
            if not private and Disclosure(connection, row, PUBLIC).hides_names:
                warning = "is anonymous and not over, and this export names its bots"
                print(f"referee: {row.name!r} {warning}", file=sys.stderr)
        for name in misnumbered_bots(connection, rows) if private and format == "jsonl" else ():
            warning = "are left out, since a log gives their numbers to other code"
            print(f"referee: the uploads of {name!r} {warning}", file=sys.stderr)
        writers = {"csv": write_results, "standings": write_standings, "jsonl": write_archive}
        writers[format](connection, rows, ORGANISER if private else EXPORT_READER, sys.stdout)
