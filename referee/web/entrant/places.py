"""Where a bot stands, as its owner may see it."""

from collections.abc import Iterator

from sqlalchemy import Connection

from referee.league import Audience, Disclosure, deadline_of
from referee.store import listings, snapshots
from referee.store.bots import BotRow
from referee.store.tournaments import TournamentRow
from referee.web.entrant.visitor import Visitor
from referee.web.page import Data

_TOURNAMENTS = 4


def _entered(db: Connection, bot: BotRow) -> list[TournamentRow]:
    """Without practice. Those that are not over come first, and then the latest."""
    return sorted((row for row, _ in listings.bot_entries(db, bot.id)), key=lambda row: row.is_over)


def tournaments_of(db: Connection, bot: BotRow) -> list[Disclosure]:
    return [Disclosure(db, row, Audience.owner_of(bot.id)) for row in _entered(db, bot)]


def practice_of(db: Connection, bot: BotRow) -> Iterator[Disclosure]:
    """The latest first, with those in which it was another's opponent."""
    rows = listings.practice_entered(db, bot.id)
    every = (Disclosure(db, row, Audience.owner_of(bot.id)) for row in rows)
    return (shown for shown in every if shown.is_visible)


def places(db: Connection, bot: BotRow) -> list[Data]:
    lines = snapshots.bot_lines(db, bot.id)
    return [
        {
            "tournament": shown.row,
            "deadline": deadline_of(shown.terms),
            "line": shown.line(lines[shown.row.id]) if shown.row.id in lines else None,
            "of": snapshots.count_lines(db, shown.row.id, placed_only=True),
        }
        for shown in tournaments_of(db, bot)[:_TOURNAMENTS]
    ]


async def version_ratings(visitor: Visitor, bot: BotRow) -> Data:
    """The name of the bot's latest ladder, and its versions' ratings there by their numbers."""
    row = next((r for r in await visitor.store.read(_entered, bot) if not r.has_rounds), None)
    if row is None:
        return {"ladder": None, "ratings": {}}
    audience = Audience.owner_of(bot.id)
    rated = await visitor.store.read(
        lambda db: Disclosure(db, row, audience).version_ratings(bot.id)
    )
    return {"ladder": row.name, "ratings": {each.version: each for each in rated}}
