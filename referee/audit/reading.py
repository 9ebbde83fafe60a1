"""Feeds an inquiry from a file of records, an export or a database."""

import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import IO

from sqlalchemy import Connection

from referee.audit.alike_files import own_passages
from referee.audit.findings import Report
from referee.audit.inquiry import Inquiry
from referee.errors import UserError, suggestion
from referee.hosting import is_file, source_of
from referee.league import disqualifications, unpack
from referee.league.archive import (
    LeagueLine,
    LogLine,
    PieceLine,
    TournamentLine,
    VersionLine,
    named_tournaments,
    parse_line,
)
from referee.match import SUBMISSION, BotSpec
from referee.records import Flaw, as_record, file_position, is_record, read_lines
from referee.store import matches, open_store, submissions, versions
from referee.store.log import Activated, Entered, read_log
from referee.submissions import LARGEST, take_in

_PAGE = 200


def audit_file(path: str, tournament: str | None = None) -> Report:
    """A voided match is no record in an export, so it does not count. Raises UserError."""
    inquiry, wanted, names = Inquiry(), set[str](), set[str]()
    with tempfile.TemporaryFile() as pieces:
        for number, line in read_lines(path):
            where = file_position(path, number)
            if is_record(line):
                record = as_record(line, where)
                origin = record.origin
                names.add(origin.tournament)
                if tournament in (None, origin.tournament) or origin.tournament_id in wanted:
                    inquiry.add(record, where)
                continue
            try:
                match parsed := parse_line(line):
                    case LeagueLine() if parsed.name == tournament:
                        wanted.update(parsed.tournaments)
                    case TournamentLine() if parsed.name == tournament:
                        wanted.add(parsed.id)
                    case LogLine() if tournament is None or parsed.tournament_id in wanted:
                        inquiry.known.add_entry(parsed.tournament_id, parsed.entry())
                    case PieceLine():
                        pieces.write(parsed.data)
                    case VersionLine() if pieces.tell():
                        _add_upload(inquiry, parsed.hash, _drained(pieces))
            except (Flaw, UserError) as flaw:
                raise UserError(f"{where}: {flaw}") from None
    if not names:
        raise UserError(f"{file_position(path)} holds no record")
    if tournament is not None and tournament not in names and not wanted:
        hint = suggestion(tournament[:100], sorted(names)[:30])
        raise UserError(f"{file_position(path)} has no tournament {tournament!r:.70}; {hint}")
    return _report(inquiry)


def audit_database(location: str, tournament: str | None = None) -> Report:
    """Without a name, everything but practice. Raises UserError."""
    inquiry = Inquiry()
    with open_store(location, write=False) as store, store.transaction() as db:
        rows = named_tournaments(db, tournament)
        if not rows:
            raise UserError(f"{store.label} has no tournament to audit")
        for row in rows:
            _add_log(inquiry, db, row.id, Path(row.folder))
            after = 0
            while page := matches.page_of_records(db, after, _PAGE, tournament_id=row.id):
                for match, record in page:
                    if match.counts:
                        inquiry.add(record, store.label)
                after = page[-1][0].number
    return _report(inquiry)


def _add_log(inquiry: Inquiry, db: Connection, tournament_id: str, folder: Path) -> None:
    # The log hides the path of a student who has an alias.
    runs = submissions.submission_runs(db, tournament_id)
    from_folders: set[str] = set()
    for entry in read_log(db, tournament_id):
        if isinstance(entry, Entered | Activated):
            inquiry.known.add_entry(tournament_id, entry)
        if isinstance(entry, Activated) and entry.bot_id not in from_folders:
            if entry.hash and entry.hash not in inquiry.code:
                _add_upload(inquiry, entry.hash, versions.read_pieces(db, entry.hash))
        elif isinstance(entry, Entered) and entry.run:
            from_folders.add(entry.bot_id)
            run, home = runs.get(entry.bot_id, entry.run), Path(entry.folder or folder)
            # With no path, nothing was handed in.
            if run != SUBMISSION:
                _add_folder(inquiry, entry, source_of(BotSpec(run, home)) or home / run)
    for entry in disqualifications(db, tournament_id).values():
        inquiry.known.add_entry(tournament_id, entry)


def _drained(file: IO[bytes]) -> Iterable[bytes]:
    file.seek(0)
    yield from iter(partial(file.read, versions.PIECE_SIZE), b"")
    file.seek(0)
    file.truncate()


def _add_upload(inquiry: Inquiry, content_hash: str, pieces: Iterable[bytes]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            unpack(pieces, content_hash, folder := Path(scratch, "bot"))
            inquiry.code[content_hash] = own_passages(folder.rglob("*"))
        except UserError as error:
            inquiry.notes.append(f"The upload {content_hash[:12]} was not read: {error}.")


def _add_folder(inquiry: Inquiry, entry: Entered, source: Path) -> None:
    """A bot that the organiser ran from a folder or a file, as that is now."""
    key = str(source)
    try:
        if key not in inquiry.code:
            if is_file(source) and source.suffix != ".zip":
                inquiry.code[key] = own_passages([source])
            elif is_file(source / "bot.toml") or (entry.run or "").startswith(SUBMISSION):
                with tempfile.TemporaryDirectory() as scratch:
                    taken = take_in(source, Path(scratch, "bot"), LARGEST)
                    inquiry.code[key] = own_passages(taken.folder.rglob("*"))
            else:
                return
        inquiry.code_of[entry.bot_id].add(key)
    except (UserError, OSError) as error:
        inquiry.notes.append(f"The files of {entry.name} were not read: {error}.")


def _report(inquiry: Inquiry) -> Report:
    """An upload is compared only for the bots that played with it."""
    for content_hash in inquiry.code.keys() & inquiry.holders.keys():
        for bot in inquiry.holders[content_hash]:
            inquiry.code_of[bot].add(content_hash)
    return inquiry.report()
