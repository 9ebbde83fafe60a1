"""What began in a sandbox goes on in one: a forgotten flag must not free a stranger's code."""

from sqlalchemy import Connection

from referee.errors import UserError
from referee.league.lookup import all_competitions, tournaments_of
from referee.store.log import Confined, read_entries
from referee.store.tournaments import TournamentRow


def refuse_unconfined(db: Connection, name: str | None = None) -> None:
    """Raise if that tournament or league, or with no name any, may play on and was confined."""
    for row in all_competitions(db):
        # A league can always be given another season.
        if isinstance(row, TournamentRow) and (
            (row.is_over and name is None) or row.expires or row.league_id
        ):
            continue
        parts = tournaments_of(db, row) if name in (None, row.name) else []
        if any(read_entries(db, part.id, Confined) for part in parts):
            raise needs_sandbox(row.name)


def needs_sandbox(name: str) -> UserError:
    return UserError(f"{name!r} began in a sandbox; give --sandbox to go on")
