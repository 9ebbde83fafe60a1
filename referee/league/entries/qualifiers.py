"""A final's field: the best of the tournament that its file names in `from`."""

from dataclasses import replace
from math import inf
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection

from referee.config import Terms, TournamentFile
from referee.errors import UserError, suggestion
from referee.league.entries.creation import NewEntrant
from referee.league.entries.roster import Student
from referee.league.lookup import file_of, find_competition
from referee.league.seasons.divisions import in_order_of_merit, latest_season
from referee.league.tournament import Entrant, load_tournament
from referee.standings import LadderLine, Line
from referee.store import bots, listings, submissions, tournaments
from referee.store.log import Called, Confined, count_entries
from referee.store.tournaments import LeagueRow, TournamentRow

T = TypeVar("T", bound=Terms)


def find_qualifier(db: Connection, file: Terms) -> TournamentRow | None:
    """Practice is private, so it is never one. An imported final may have come without its own."""
    if not (isinstance(file, TournamentFile) and file.qualifier):
        return None
    found = tournaments.find_tournaments(db, name=file.qualifier.tournament, expires=None)
    return found[0] if found else None


def awaited_qualifier(db: Connection, file: Terms, source: str) -> TournamentRow | None:
    """The qualifier, if it has yet to finish. Raises UserError if it cannot give a field."""
    if not (isinstance(file, TournamentFile) and file.qualifier):
        return None
    name, row = file.qualifier.tournament, find_qualifier(db, file)
    if row is None:
        raise UserError(f"{source}: from.tournament: {_why_not(db, name)}")
    if row.status == "cancelled":
        raise UserError(f"{source}: from.tournament: {name!r} is cancelled, so nobody qualifies")
    return None if row.status == "finished" else row


def with_qualifiers_terms(db: Connection, file: T) -> T:
    """A final is played by the versions that qualified and with their packages, unless it says."""
    if (row := find_qualifier(db, file)) is None:
        return file
    before = file_of(row)
    requirements = file.requirements or (None if file.hosts_bots else before.requirements)
    deadline = file.deadline or before.deadline
    return file.model_copy(update={"deadline": deadline, "requirements": requirements})


def finalists(db: Connection, file: Terms, folder: Path) -> list[NewEntrant]:
    """Those that qualify as things stand, best first. `folder` is that of the final's file."""
    row = find_qualifier(db, file)
    if not (row and row.status == "finished" and isinstance(file, TournamentFile)):
        return []
    assert file.qualifier
    played, disabled = load_tournament(db, row.id), {b.id for b in bots.all_bots(db) if b.disabled}
    lines = in_order_of_merit(db, row, played.secret, "lot")
    lines = [line for line in lines if line.matches and line.bot_id not in disabled]
    if played.epochs:
        lines.sort(key=_proven_rating, reverse=True)
    return [
        _carried_over(db, line.name, played.entrants[line.bot_id], row, folder)
        for line in lines[: file.qualifier.top]
    ]


def _proven_rating(line: Line) -> float:
    """A provisional rating may be luck, which an entrant with many bots could try for."""
    rating = line.low if isinstance(line, LadderLine) and line.provisional else line.rating
    return -inf if rating is None else round(rating, 3)


def field_from_qualifier(db: Connection, file: Terms, folder: Path) -> list[NewEntrant]:
    """The same until the final starts, and from then on its entrants."""
    final = find_competition(db, file.name) if find_qualifier(db, file) else None
    if not isinstance(final, TournamentRow) or final.status == "created":
        return finalists(db, file, folder)
    entrants = load_tournament(db, final.id).entrants
    names = listings.bot_names(db, list(entrants))
    return [_carried_over(db, names[key], entrants[key], final, folder) for key in entrants]


def was_confined(db: Connection, file: Terms) -> bool:
    """Whether the qualifier's hosted bots played in a sandbox."""
    row = find_qualifier(db, file)
    return bool(row and count_entries(db, row.id, Confined))


def is_called(db: Connection, final: TournamentRow) -> bool:
    """Whether it is to start as soon as its qualifier has finished."""
    return final.status == "created" and bool(count_entries(db, final.id, Called))


def finals_due(db: Connection) -> list[TournamentRow]:
    """Those that are called, and whose qualifier is over."""
    return [
        final
        for final in tournaments.find_tournaments(db, status="created")
        if is_called(db, final) and (row := find_qualifier(db, file_of(final))) and row.is_over
    ]


def _carried_over(
    db: Connection, name: str, entrant: Entrant, played: TournamentRow, folder: Path
) -> NewEntrant:
    """A hosted bot starts in the folder that it played in, unless that has been moved away."""
    home = Path(entrant.folder or played.folder)
    elsewhere = entrant.run and home != folder.resolve() and home.is_dir()
    entry = NewEntrant(name, entrant.owner, entrant.run, hash=entrant.pinned)
    handed_in = submissions.find_submission(db, played.id, entrant.bot.id)
    if handed_in and handed_in.student:
        alias = name if handed_in.has_alias else None
        entry = replace(entry, student=Student(handed_in.student, handed_in.student_id, alias))
    return replace(entry, folder=str(home)) if elsewhere else entry


def _why_not(db: Connection, name: str) -> str:
    if isinstance(league := find_competition(db, name), LeagueRow):
        example = "".join(f", like {row.name!r}" for row in latest_season(db, league.id)[:1])
        return f"{name!r} is a league; name one of its tournaments{example}"
    known = [row.name for row in tournaments.find_tournaments(db, expires=None)][-30:]
    hint = suggestion(name, known) if known else "create it first, in the same database"
    return f"there is no tournament {name!r}; {hint}"
