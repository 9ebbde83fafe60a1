"""Holds a tournament to the code that was handed in, and accepts other code on record."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import structlog
from sqlalchemy import Connection

from referee.config import distinct_names
from referee.errors import UserError, suggestion
from referee.formats import late_rounds
from referee.league.changes import redo_standings, reopen, store_entries
from referee.league.entries.creation import NewEntrant, entry_log, save_submissions
from referee.league.lookup import Competition, find_competition, tournaments_of
from referee.league.tournament import Entrant, Tournament, load_tournament
from referee.league.versions.which_plays import is_frozen
from referee.match import SUBMISSION, timestamp
from referee.store import bots, results, submissions, tournaments
from referee.store.log import Activated, LogEntry, Returned, Voided
from referee.store.tournaments import TournamentRow

log = structlog.get_logger()

_ALL = 2**31 - 1


def under_entered_names(
    db: Connection, name: str, entries: Sequence[NewEntrant]
) -> list[NewEntrant]:
    """A submission keeps the name that it was entered under, whatever its roster now says."""
    row, known = find_competition(db, name), dict[object, str]()
    for part in tournaments_of(db, row) if row else ():
        for entrant in load_tournament(db, part.id).entrants.values():
            stored = submissions.find_submission(db, part.id, entrant.bot.id)
            for key in _identities(entrant.run, stored.student_id if stored else None):
                known[key] = entrant.bot.name

    def entered_name(entry: NewEntrant) -> str | None:
        if not entry.is_found:
            return entry.name
        keys = _identities(entry.run, entry.student.id if entry.student else None)
        return next((known[key] for key in keys if key in known), None)

    # Those that have a name go first, so that a newcomer cannot take it.
    order = sorted(range(len(entries)), key=lambda n: entered_name(entries[n]) is None)
    names = distinct_names([entered_name(entries[n]) or entries[n].name for n in order])
    return [replace(entries[n], name=name) for n, name in sorted(zip(order, names, strict=True))]


def take_up_code(
    db: Connection, row: Competition, entries: Sequence[NewEntrant], updates: Sequence[str]
) -> None:
    """Raises UserError if a bot's code has changed, unless `updates` names that bot."""
    accepted = {_named(text, entries).name for text in updates}
    for part in tournaments_of(db, row):
        # A league takes new bots and new code at the start of each season anyway.
        if part is row or not part.is_over:
            _take_up(db, part, entries, accepted)


def _take_up(
    db: Connection, row: TournamentRow, entries: Sequence[NewEntrant], accepted: set[str]
) -> None:
    tournament = load_tournament(db, row.id)
    now = bots.current_names(db)
    entrants = {now.get(e.bot.name, e.bot.name): e for e in tournament.entrants.values()}
    same, changed, late = [], [], []
    for entry in entries:
        entrant = entrants.get(entry.name)
        if entrant is None or entrant.left_out:
            if entry.run and not (entry.left_out or row.league_id):
                late.append(entry)
        elif entry.hash == entrant.pinned:
            same.append(entry)
        # Release 0.1 put no hash on record, so there only the organiser can tell of a change.
        elif entry.name in accepted or (entrant.pinned and entry.hash and entrant.out is None):
            changed.append(entry)
    if refused := [entry.name for entry in changed if entry.name not in accepted]:
        raise UserError(
            f"the code of {', '.join(map(repr, refused[:20]))} has changed since {row.name!r} "
            f"began; put it back, or accept it on record with --update {_quoted(refused[0])}"
        )
    if waiting := [entry.name for entry in late if entry.name not in accepted]:
        log.warning("not entered, as the tournament has begun; --update does", bots=waiting[:20])
    if unchanged := [entry.name for entry in same if entry.name in accepted]:
        log.info("nothing to update, as the code is the same", bots=unchanged)
    # A submission may have been renamed, or its student's row mended.
    save_submissions(db, row.id, [entry for entry in same if not entry.left_out], keep_logs=True)
    if updated := changed + [entry for entry in late if entry.name in accepted]:
        _accept(db, tournament, updated, entrants)


def _accept(
    db: Connection, tournament: Tournament, entries: list[NewEntrant], entrants: dict[str, Entrant]
) -> None:
    row, is_round_robin = tournament.row, not tournament.file.system.pairs_as_it_goes
    if row.is_over and not (row.status == "finished" and is_round_robin):
        raise UserError(f"--update: {row.name!r} is {row.status}, and has no more to play")
    written: list[LogEntry] = []
    replays: dict[str, LogEntry] = {}
    for entry in entries:
        if (entrant := entrants.get(entry.name)) is None:
            written += entry_log(db, [entry])
            continue
        if entrant.out and not entrant.left_out:
            raise UserError(f"--update: {entry.name!r} is {entrant.status}")
        if not entrant.left_out and is_frozen(tournament.file, timestamp()):
            raise UserError(f"--update: {entry.name!r} is frozen, since the deadline has passed")
        # Code that played with no hash on record counts as the first version.
        version = 1 if entrant.left_out else max(entrant.version, 1) + 1
        written.append(Activated(bot_id=entrant.bot.id, version=version, hash=entry.hash))
        if entrant.left_out:
            written.append(Returned(bot_id=entrant.bot.id))
        elif is_round_robin:
            reason = f"the code of {entry.name} was updated"
            for match in _to_replay(db, row, entrant.bot.id):
                replays[match] = Voided(match=match, reason=reason)
    store_entries(db, row.id, [*written, *replays.values()])
    save_submissions(db, row.id, entries)
    if is_round_robin and tournament.rounds:
        _add_late_rounds(db, load_tournament(db, row.id))
    redo_standings(db, row.id)
    log.info("updated", bots=[entry.name for entry in entries], replays=len(replays))


def _to_replay(db: Connection, row: TournamentRow, bot_id: str) -> list[str]:
    """After the end all the bot's matches, and before it only those that it was absent from."""
    played = results.bot_matches(db, bot_id, [row.id], 0, _ALL)[::-1]
    return [
        match.id
        for match in played
        for seat in results.seats_of(db, [match.number])[match.number]
        if seat.bot_id == bot_id and (row.is_over or seat.outcome == "absent")
    ]


def _add_late_rounds(db: Connection, tournament: Tournament) -> None:
    row, active = tournament.row, tournament.active_bots
    try:
        rounds = late_rounds(tournament.rounds, [bot.name for bot in active], tournament.file.table)
    except ValueError as error:
        raise UserError(f"--update: {error}") from None
    if rounds:
        reopen(db, row.id)
        store_entries(db, row.id, tournament.pairing_entries(rounds, active))
        tournaments.update_tournament(db, row.id, rounds=row.rounds + len(rounds))


def _named(text: str, entries: Sequence[NewEntrant]) -> NewEntrant:
    """By the bot's name, its student's name or id, or the name of its folder or file."""

    def other_names(entry: NewEntrant) -> list[str | None]:
        student = [entry.student.name, entry.student.id] if entry.student else []
        return [*student, Path(entry.run or "").name]

    found = [entry for entry in entries if entry.name == text]
    found = found or [e for e in entries if {text, Path(text).name} & set(other_names(e))]
    if len(found) != 1:
        hint = suggestion(text[:100], [entry.name for entry in found or entries][:300])
        raise UserError(f"--update: {text!r:.70} is not the name of one bot; {hint}")
    if found[0].left_out:
        raise UserError(f"--update: {found[0].name!r} cannot play: {found[0].left_out}")
    if found[0].hash is None:
        raise UserError(f"--update: {found[0].name!r} is not played from a folder or a submission")
    return found[0]


def _identities(run: str | None, student_id: str | None) -> list[tuple[str, str]]:
    path = (run or "").removeprefix(SUBMISSION)
    keys = [("path", path and os.path.normpath(path)), ("id", student_id or "")]
    return [key for key in keys if key[1]]


def _quoted(name: str) -> str:
    return name if name.isalnum() else f'"{name}"'
