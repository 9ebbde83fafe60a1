"""Parts of long lists: tournaments, leagues, bots and log entries, a page at a time."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, func, select

from referee.store.bots import BotRow
from referee.store.log import ENTRY_COLUMNS, Entered, LogEntry, is_of_kind, parse_entry
from referee.store.schema import bots, leagues, log, tournaments
from referee.store.tournaments import OVER, LeagueRow, TournamentRow

_IS_OVER = tournaments.c.status.in_(OVER)
_IS_LISTED = tournaments.c.expires.is_(None) & (tournaments.c.league_id.is_(None) | ~_IS_OVER)


def count_tournaments(db: Connection) -> int:
    """How many `list_tournaments` has in all."""
    return db.scalar(select(func.count()).select_from(tournaments).where(_IS_LISTED)) or 0


def list_tournaments(db: Connection, first: int, limit: int) -> list[TournamentRow]:
    """What is not over, and then the newest. Practice and leagues' past divisions are left out."""
    query = select(tournaments).where(_IS_LISTED)
    query = query.order_by(_IS_OVER, tournaments.c.created.desc(), tournaments.c.id)
    return [TournamentRow(*row) for row in db.execute(query.offset(first).limit(limit))]


def count_leagues(db: Connection) -> int:
    return db.scalar(select(func.count()).select_from(leagues)) or 0


def list_leagues(db: Connection, first: int, limit: int) -> list[LeagueRow]:
    """What is not over, and then the newest."""
    query = select(leagues).order_by(leagues.c.status.in_(OVER), leagues.c.created.desc())
    return [LeagueRow(*row) for row in db.execute(query.offset(first).limit(limit))]


def league_name(db: Connection, league_id: str) -> str:
    name: str = db.scalars(select(leagues.c.name).filter_by(id=league_id)).one()
    return name


def seasons_begun(db: Connection, league_id: str) -> int:
    return db.scalar(select(func.max(tournaments.c.season)).filter_by(league_id=league_id)) or 0


def bot_names(db: Connection, ids: Collection[str]) -> dict[str, str]:
    return dict(db.execute(select(bots.c.id, bots.c.name).where(bots.c.id.in_(ids))).all())


def bot_entries(db: Connection, bot_id: str) -> list[tuple[TournamentRow, Entered]]:
    """The tournaments that the bot has entered, without practice, the latest entry first."""
    query = select(tournaments, *ENTRY_COLUMNS).join_from(log, tournaments)
    query = query.where(log.c.bot_id == bot_id, log.c.kind == "entered").order_by(log.c.time.desc())
    return [
        (TournamentRow(*row[: -len(ENTRY_COLUMNS)]), entry)
        for row in db.execute(query.where(tournaments.c.expires.is_(None)))
        if isinstance(entry := parse_entry(*row[-len(ENTRY_COLUMNS) :]), Entered)
    ]


def practice_entered(db: Connection, bot_id: str) -> list[TournamentRow]:
    """The latest first."""
    query = select(tournaments).join_from(log, tournaments).order_by(tournaments.c.created.desc())
    query = query.where(log.c.bot_id == bot_id, log.c.kind == "entered")
    return [
        TournamentRow(*row) for row in db.execute(query.where(tournaments.c.expires.is_not(None)))
    ]


def entered_bots(db: Connection, but: Collection[str]) -> list[BotRow]:
    """Those that have entered a tournament that is not practice, and has none of these ids."""
    entered = select(log.c.number).join_from(log, tournaments).where(*_outside(but))
    entered = entered.where(log.c.bot_id == bots.c.id, log.c.kind == "entered")
    return [BotRow(*row) for row in db.execute(select(bots).where(entered.exists()))]


def latest_entries(
    db: Connection, kinds: Collection[type[LogEntry]], but: Collection[str], limit: int
) -> list[tuple[str, int, LogEntry]]:
    """Newest first, each after its tournament's id and its number.

    Practice is left out, and so are the tournaments whose ids are in `but`.
    """
    query = select(log.c.tournament_id, log.c.number, *ENTRY_COLUMNS).join_from(log, tournaments)
    query = query.where(is_of_kind(kinds), *_outside(but))
    query = query.order_by(log.c.time.desc(), log.c.number.desc()).limit(limit)
    return [(key, number, parse_entry(*entry)) for key, number, *entry in db.execute(query)]


def first_tournament_id(db: Connection) -> str | None:
    query = select(tournaments.c.id).where(tournaments.c.expires.is_(None))
    first: str | None = db.scalar(query.order_by(tournaments.c.created, tournaments.c.id).limit(1))
    return first


def _outside(ids: Collection[str]) -> list[ColumnElement[bool]]:
    return [tournaments.c.expires.is_(None), tournaments.c.id.not_in(ids)]
