"""Finds a referee's tournaments and leagues by name."""

from typing import overload

from sqlalchemy import Connection

from referee.config import LeagueFile, TournamentFile
from referee.errors import UserError, suggestion
from referee.store import tournaments
from referee.store.tournaments import LeagueRow, TournamentRow

Competition = TournamentRow | LeagueRow


def all_competitions(db: Connection) -> list[Competition]:
    return [*tournaments.find_tournaments(db), *tournaments.find_leagues(db)]


def yet_to_play(db: Connection) -> list[Competition]:
    """Oldest first, without practice. A league stands for itself while it has no season in play."""
    rows = [row for row in tournaments.find_tournaments(db, expires=None) if not row.is_over]
    in_season = {row.league_id for row in rows}
    leagues = (row for row in tournaments.find_leagues(db) if row.id not in in_season)
    found: list[Competition] = [*rows, *(row for row in leagues if not row.is_over)]
    return sorted(found, key=lambda row: row.created)


def find_competition(db: Connection, name: str) -> Competition | None:
    found = tournaments.find_leagues(db, name=name) or tournaments.find_tournaments(db, name=name)
    return found[0] if found else None


def named_competition(db: Connection, name: str) -> Competition:
    """Raises UserError, with the nearest spelling, if there is none."""
    if found := find_competition(db, name):
        return found
    known = [row.name for row in tournaments.find_tournaments(db, expires=None)][-20:]
    known += [row.name for row in tournaments.find_leagues(db)][-10:]
    raise UserError(
        f"there is no tournament or league {name!r:.70}; {suggestion(name[:100], known)}"
    )


@overload
def file_of(row: LeagueRow) -> LeagueFile: ...
@overload
def file_of(row: TournamentRow) -> TournamentFile: ...
def file_of(row: Competition) -> TournamentFile | LeagueFile:
    """The terms that it was created with, its seed included."""
    model = LeagueFile if isinstance(row, LeagueRow) else TournamentFile
    return model.model_validate(row.definition)


def tournaments_of(db: Connection, row: Competition) -> list[TournamentRow]:
    """The tournament itself, or every division of every season of a league, oldest first."""
    if isinstance(row, LeagueRow):
        return tournaments.find_tournaments(db, league_id=row.id)
    return [row]


def require_status(row: Competition, *statuses: str) -> None:
    if row.status not in statuses:
        raise UserError(f"{row.name!r} is {row.status}, not {' or '.join(statuses)}")
