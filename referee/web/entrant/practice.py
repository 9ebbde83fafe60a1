"""Practice: choosing opponents, and the results."""

from itertools import islice

from sqlalchemy import Connection
from starlette.responses import Response

from referee.errors import UserError
from referee.hosting import house_bots
from referee.league import (
    HOUSE_PREFIX,
    MOST_MATCHES,
    Audience,
    Disclosure,
    games_on_offer,
    is_guest,
    start_practice,
)
from referee.store import results, tournaments
from referee.store.bots import BotRow
from referee.web import page_data
from referee.web.entrant.forms import PracticeForm
from referee.web.entrant.matches import with_seats
from referee.web.entrant.places import practice_of, tournaments_of
from referee.web.entrant.rates import Rate
from referee.web.entrant.visitor import Visitor, bot_path
from referee.web.page import Data

_PRACTICES = 3
_USUAL_TABLE = 4


async def practice(visitor: Visitor) -> Response:
    bot = await visitor.bot()

    def read(db: Connection) -> Data:
        ladders = running_ladders(db, Audience.owner_of(bot.id))
        likely = [*ladders, *tournaments_of(db, bot)][:1]
        own = (each for each in practice_of(db, bot) if not is_guest(db, each.row, bot.id))
        return {
            "bot": bot,
            "games": games_on_offer(db),
            "game": likely[0].row.game if likely else None,
            "table": max([_USUAL_TABLE, *(each.terms.table for each in likely)]),
            "opponents": opponent_groups(ladders, bot.id),
            "most_matches": MOST_MATCHES,
            "hosted": visitor.services.uploads.has_active_version(bot.id),
            "practices": [_result(db, bot, each) for each in islice(own, _PRACTICES)],
        }

    return await visitor.page("practice.html", read)


def running_ladders(db: Connection, audience: Audience) -> list[Disclosure]:
    running = tournaments.find_tournaments(db, status="running")
    return [Disclosure(db, row, audience) for row in running if not row.has_rounds]


def opponent_groups(ladders: list[Disclosure], but: str = "") -> list[tuple[str, list[str]]]:
    """The names to choose from, each list under its title. `but` is the id of one to leave out."""
    return [
        *((f"{each.row.name} ({each.row.game})", _rivals(each, but)) for each in ladders),
        ("House bots", [HOUSE_PREFIX + name for name in house_bots()]),
    ]


def _rivals(ladder: Disclosure, but: str) -> list[str]:
    """Best first. An anonymous ladder names none."""
    lines = (line for line in ladder.standings().lines if not line.status)
    names = (line.name for line in lines if line.name and line.bot_id != but)
    return [name for name in names if not name.startswith(HOUSE_PREFIX)]


def _result(db: Connection, bot: BotRow, shown: Disclosure) -> Data:
    row = shown.row
    played = results.bot_matches(db, bot.id, [row.id], 0, MOST_MATCHES)
    return page_data.standings(shown, 0, shown.terms.table) | {
        "tournament": page_data.summary(shown),
        "is_over": row.is_over,
        "played": with_seats(db, bot, played, {row.id: shown}),
    }


async def start(visitor: Visitor) -> Response:
    bot = await visitor.bot()
    form = await visitor.form(PracticeForm)
    visitor.site.rates.charge(Rate.PRACTICE, bot.id)
    opponents = [name for name in form.opponents.data or () if name]
    if not opponents:
        raise UserError("choose an opponent")
    supervisor = visitor.services.supervisor
    await start_practice(supervisor, bot, form.game.data or "", opponents, form.matches.data or 1)
    return visitor.redirect(bot_path(bot, "/practice"))
