"""Tournaments and leagues, and their secrets."""

from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, delete, insert, select, update

from referee.formats import FORMATS
from referee.games.deal import commitment
from referee.match import timestamp
from referee.store import schema
from referee.store.log import Committed, TournamentCharter, append_log
from referee.store.schema import leagues, secrets, tournaments

Status = Literal["created", "running", "paused", "finished", "cancelled"]
OVER = ("finished", "cancelled")
"""The statuses in which nothing more is played, unless a ruling reopens it."""

CHALLENGE = "challenge"
"""Starts the name of practice that a visitor plays."""


@dataclass(frozen=True)
class TournamentRow:
    id: str
    name: str
    game: str
    format: str
    definition: dict[str, Any] = field(repr=False)
    folder: str
    status: Status
    commitment: str
    rounds: int = 0
    league_id: str | None = None
    season: int | None = None
    division: int | None = None
    expires: str | None = None
    created: str = field(default_factory=timestamp)
    finished: str | None = None

    @property
    def has_rounds(self) -> bool:
        """A ladder has none. An unknown format is refused when its terms are read."""
        return self.format not in FORMATS or FORMATS[self.format].has_rounds

    @property
    def is_challenge(self) -> bool:
        return self.expires is not None and self.name.startswith(CHALLENGE)

    @property
    def is_over(self) -> bool:
        return self.status in OVER


@dataclass(frozen=True)
class LeagueRow:
    id: str
    name: str
    definition: dict[str, Any] = field(repr=False)
    folder: str
    secret: str = field(repr=False)
    status: Status
    seasons: int
    created: str = field(default_factory=timestamp)

    @property
    def is_over(self) -> bool:
        return self.status in OVER


def add_tournament(db: Connection, row: TournamentRow) -> None:
    db.execute(insert(tournaments), vars(row))


def get_tournament(db: Connection, tournament_id: str) -> TournamentRow:
    return TournamentRow(*db.execute(select(tournaments).filter_by(id=tournament_id)).one())


def find_tournaments(db: Connection, /, **equal: object) -> list[TournamentRow]:
    """Those with these column values, oldest first. `expires=None` leaves out practice."""
    order = (tournaments.c.created, tournaments.c.season, tournaments.c.division)
    rows = db.execute(select(tournaments).filter_by(**equal).order_by(*order))
    return [TournamentRow(*row) for row in rows]


def update_tournament(db: Connection, /, tournament_id: str, **values: object) -> None:
    db.execute(update(tournaments).filter_by(id=tournament_id).values(values))


def delete_expired(db: Connection, now: str) -> int:
    """Remove the practice that has expired, with all its records."""
    expired = select(tournaments.c.id).where(tournaments.c.expires <= now)
    played = select(schema.matches.c.number).where(schema.matches.c.tournament_id.in_(expired))
    for table in (schema.seats, schema.records):
        db.execute(delete(table).where(table.c.match_number.in_(played)))
    for table in schema.metadata.tables.values():
        if "tournament_id" in table.c:
            db.execute(delete(table).where(table.c.tournament_id.in_(expired)))
    db.execute(delete(schema.proofs).where(schema.proofs.c.id.in_(expired)))
    return db.execute(delete(tournaments).where(tournaments.c.expires <= now)).rowcount


def add_league(db: Connection, row: LeagueRow) -> None:
    db.execute(insert(leagues), vars(row))


def get_league(db: Connection, league_id: str) -> LeagueRow:
    return LeagueRow(*db.execute(select(leagues).filter_by(id=league_id)).one())


def find_leagues(db: Connection, /, **equal: object) -> list[LeagueRow]:
    rows = db.execute(select(leagues).filter_by(**equal).order_by(leagues.c.created))
    return [LeagueRow(*row) for row in rows]


def update_league(db: Connection, /, league_id: str, **values: object) -> None:
    db.execute(update(leagues).filter_by(id=league_id).values(values))


def use_secret(
    db: Connection, tournament_id: str, secret: bytes, charter: TournamentCharter | None = None
) -> None:
    """From now on the tournament's deals come from this secret. The first comes with a charter."""
    keep_secret(db, tournament_id, secret)
    entry = Committed(commitment=commitment(secret))
    append_log(
        db, tournament_id, [entry.model_copy(update={"charter": charter}) if charter else entry]
    )


def keep_secret(db: Connection, /, tournament_id: str, secret: bytes) -> None:
    """The part of `use_secret` that is not in the log."""
    key = {"tournament_id": tournament_id, "commitment": commitment(secret)}
    db.execute(insert(secrets), {**key, "secret": secret.hex(), "revealed": False})
    update_tournament(db, tournament_id, commitment=key["commitment"])


def current_secret(db: Connection, row: TournamentRow) -> bytes:
    query = select(secrets.c.secret).filter_by(tournament_id=row.id, commitment=row.commitment)
    return bytes.fromhex(db.scalars(query).one())


def reveal_secrets(db: Connection, tournament_id: str) -> None:
    db.execute(update(secrets).filter_by(tournament_id=tournament_id).values(revealed=True))


def reveal_secret(db: Connection, tournament_id: str, committed: str) -> None:
    query = update(secrets).filter_by(tournament_id=tournament_id, commitment=committed)
    db.execute(query.values(revealed=True))


def revealed_secret(db: Connection, tournament_id: str, committed: str) -> str | None:
    """In hex."""
    query = select(secrets.c.secret).filter_by(tournament_id=tournament_id, commitment=committed)
    return db.scalars(query.filter_by(revealed=True)).first()


def revealed_secrets(db: Connection, tournament_id: str) -> dict[str, str]:
    """In hex, by commitment."""
    query = select(secrets).filter_by(tournament_id=tournament_id, revealed=True)
    # In a fixed order, so that an export is the same from any database.
    query = query.order_by(secrets.c.commitment)
    return {row.commitment: row.secret for row in db.execute(query)}


def all_secrets(db: Connection, tournament_id: str) -> dict[str, str]:
    """The same with those that must not leave the referee."""
    query = select(secrets).filter_by(tournament_id=tournament_id)
    return {row.commitment: row.secret for row in db.execute(query)}


def add_revealed_secrets(db: Connection, tournament_id: str, revealed: dict[str, str]) -> None:
    about = {"tournament_id": tournament_id, "revealed": True}
    db.execute(
        insert(secrets), [about | {"commitment": k, "secret": v} for k, v in revealed.items()]
    )
