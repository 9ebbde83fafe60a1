"""Turns a file into a stored tournament with its entrants."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import structlog
import trio
from sqlalchemy import Connection

from referee.config import Terms, TournamentFile, distinct_names
from referee.errors import UserError
from referee.games.deal import commitment
from referee.league.entries.found_bots import find_bots
from referee.league.entries.roster import Student
from referee.league.lookup import find_competition
from referee.league.proof.charters import charter_tournament
from referee.league.versions.which_plays import with_versions
from referee.match import SUBMISSION, WAIT, BuildError, Venue
from referee.store import bots, submissions, tournaments
from referee.store.log import NO_BUILD, Activated, Entered, LogEntry, Withdrawn, append_log
from referee.store.tournaments import TournamentRow

log = structlog.get_logger()

_MOST_PREPARED_AT_ONCE = 16
"""The venue knows its cores, and may build fewer."""

NOTHING = "nothing was handed in"


@dataclass(frozen=True)
class NewEntrant:
    name: str
    owner: str = ""
    run: str | None = None
    """None for a bot that dials in."""
    left_out: str = ""
    """Why it cannot play, if it cannot."""
    hash: str | None = None
    """Of its folder or its submission, once that is built."""
    build_log: str = ""
    is_found: bool = False
    """Whether it comes from `bots` or the roster, and not from a [[bot]]."""
    student: Student | None = None
    folder: str | None = None
    """Where it is started, if that is not the tournament's folder."""

    @property
    def public_run(self) -> str | None:
        """For the log. A submission's path would give away who is behind an alias."""
        return SUBMISSION if self.student and self.student.alias else self.run


async def prepare_entries(file: Terms, folder: Path, venue: Venue, source: str) -> list[NewEntrant]:
    """Check and build the file's bots.

    A mistake in a [[bot]] is the organiser's, and is raised. What `bots` finds is somebody else's
    work, so a submission that does not build is only left out.
    """
    if file.hosts_bots:
        _check_folder(folder, source)
    entries = [
        NewEntrant(b.name, b.owner or "", None if b.run == WAIT else b.run) for b in file.bot
    ]
    named = {os.path.normpath(folder / e.run.removeprefix(SUBMISSION)) for e in entries if e.run}
    found = await trio.to_thread.run_sync(find_bots, file, folder, source, named)

    async def built(entry: NewEntrant) -> NewEntrant:
        result = await venue.prepare(file.spec(entry.run, folder)) if entry.run else None
        return replace(entry, hash=result.hash, build_log=result.log) if result else entry

    try:
        if file.requirements and file.hosts_bots:
            # Any bot installs them, and a mistake in them must not leave out every submission.
            await built(NewEntrant("", run="house:random"))
    except UserError as error:
        raise UserError(f"{source}: requirements: {error}") from None
    for number, entry in enumerate(entries):
        try:
            entries[number] = await built(entry)
        except UserError as error:
            raise UserError(f"{source}: bot {number + 1}.run ({entry.name}): {error}") from None
    names = distinct_names([e.name for e in entries] + [bot.name for bot in found])[len(entries) :]
    waiting, prepared = zip(names, found, strict=True), {}

    async def prepare_in_turn() -> None:
        for name, bot in waiting:
            entry = NewEntrant(name, run=bot.run, is_found=True, student=bot.student)
            if bot.path is None:
                prepared[name] = replace(entry, left_out=NOTHING)
                continue
            try:
                prepared[name] = await built(entry)
            except UserError as error:
                reason = str(error).replace(str((folder / bot.path).resolve()), name)
                printed = error.log if isinstance(error, BuildError) else ""
                prepared[name] = replace(entry, left_out=reason, build_log=printed)
                log.warning("left out", bot=name, reason=reason)

    async with trio.open_nursery() as nursery:
        for _ in range(_MOST_PREPARED_AT_ONCE):
            nursery.start_soon(prepare_in_turn)
    return entries + [prepared[name] for name in names]


def _check_folder(folder: Path, source: str) -> None:
    """Hosted bots start in the file's folder, and its path is stored as UTF-8."""
    try:
        str(folder).encode()
    except UnicodeEncodeError:
        raise UserError(
            f"{source}: the name of its folder, {folder}, is not UTF-8; rename it"
        ) from None
    if not os.access(folder, os.R_OK | os.X_OK):
        raise UserError(
            f"{source}: its folder {folder} is gone, or the referee's user may not read it"
        )


def find_or_add_bot(db: Connection, entry: NewEntrant) -> bots.BotRow:
    """In one database, one name is one bot."""
    known = bots.find_bot(db, entry.name)
    return known or bots.add_bot(db, entry.name, entry.owner, registered=entry.run is None)


def entry_log(db: Connection, entries: Sequence[NewEntrant]) -> list[LogEntry]:
    """The log entries that enter these bots."""
    written: list[LogEntry] = []
    for entry in entries:
        row = find_or_add_bot(db, entry)
        owner = entry.owner or row.owner
        entered = Entered(bot_id=row.id, name=row.name, owner=owner, run=entry.public_run)
        written.append(entered.model_copy(update={"folder": entry.folder} if entry.folder else {}))
        if entry.hash:
            written.append(Activated(bot_id=row.id, version=1, hash=entry.hash))
        if entry.left_out:
            # The cause can quote the build's command and output, so only the detail has it.
            reason = NOTHING if entry.left_out == NOTHING else NO_BUILD
            written.append(Withdrawn(bot_id=row.id, reason=reason, detail=entry.left_out))
    return written


def save_submissions(
    db: Connection, tournament_id: str, entries: Sequence[NewEntrant], keep_logs: bool = False
) -> None:
    """Stores what the log must not have. The bots have entered the tournament.

    A second build in place often prints nothing, so `keep_logs` keeps what the first one printed.
    """
    for entry in entries:
        if entry.run and (entry.hash or entry.is_found) and (bot := bots.find_bot(db, entry.name)):
            old = submissions.find_submission(db, tournament_id, bot.id) if keep_logs else None
            student = entry.student
            row = submissions.SubmissionRow(
                tournament_id=tournament_id,
                bot_id=bot.id,
                run=entry.run,
                student=student.name if student else None,
                student_id=student.id if student else None,
                has_alias=bool(student and student.alias) or bool(old and old.has_alias),
                build_log=(old or entry).build_log,
            )
            submissions.save_submission(db, row)


def create_tournament(
    db: Connection,
    /,
    file: TournamentFile,
    folder: Path,
    secret: bytes,
    entries: Sequence[NewEntrant],
    **columns: Any,
) -> str:
    """Returns its id. Its secret is committed before any round is paired."""
    check_name_is_free(db, file.name)
    row = TournamentRow(
        id=bots.new_id(),
        name=file.name,
        game=file.game,
        format=file.format,
        definition=file.model_dump(mode="json"),
        folder=str(folder.resolve()),
        commitment=commitment(secret),
        **{"status": "created", **columns},
    )
    tournaments.add_tournament(db, row)
    charter_tournament(db, row, secret)
    append_log(db, row.id, with_versions(db, file, entry_log(db, entries)))
    save_submissions(db, row.id, entries)
    return row.id


def check_field(file: TournamentFile, bots: int, source: str) -> None:
    try:
        file.check_field(bots)
    except ValueError as error:
        raise UserError(f"{source}: {error}") from None


def check_name_is_free(db: Connection, name: str) -> None:
    if find_competition(db, name):
        raise UserError(f"the name {name!r} is taken by another tournament or league")


def renamed(db: Connection, entries: Sequence[NewEntrant]) -> list[NewEntrant]:
    """Under their present names, since a file may list a bot by one that it had."""
    now, found = bots.current_names(db), dict[str, NewEntrant]()
    for entry in entries:
        if (name := now.get(entry.name, entry.name)) in found:
            raise UserError(f"{name!r} is listed twice, once by a name that it had")
        found[name] = replace(entry, name=name)
    return list(found.values())


def with_registered(db: Connection, file: Terms, entries: Sequence[NewEntrant]) -> list[NewEntrant]:
    """The entries without disabled bots, and with every registered bot if the file is `open`."""
    known, entries = sorted(bots.all_bots(db), key=lambda row: row.created), renamed(db, entries)
    named, disabled = {e.name for e in entries}, {row.name for row in known if row.disabled}
    others = [NewEntrant(row.name) for row in known if row.registered and row.name not in named]
    return [e for e in (*entries, *(others if file.open else ())) if e.name not in disabled]
