"""Seats the people of `referee play` at its table."""

import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from referee.hosting import LocalVenue
from referee.match import HUMAN
from referee.people import Player, in_browser, open_seat, open_terminal, with_you
from referee.service.series import OneTable


@asynccontextmanager
async def seat_people(
    table: OneTable, game: str, matches: int, web: str | None
) -> AsyncIterator[None]:
    """They play in the terminal, or in browsers if `web` says where to listen.

    Leaving the block waits until they have been shown the last result.
    """
    naming = in_browser if web else with_you
    players = {bot: Player(HUMAN, naming) for bot in table.bots if bot.is_person}
    if not players:
        yield
        return
    assert isinstance(table.venue, LocalVenue)
    scheduler = table.venue.scheduler
    async with AsyncExitStack() as stack:
        for bot, player in players.items():
            await stack.enter_async_context(open_seat(scheduler.link(bot), player))
        if web:
            from referee.web import BrowserSeat, open_own_tables

            seats = [BrowserSeat(player, scheduler, matches) for player in players.values()]
            urls = await stack.enter_async_context(open_own_tables(game, seats, web))
            for bot, url in zip(players, urls, strict=True):
                print(f"Play as {bot.name} at {url}", file=sys.stderr, flush=True)
        else:
            await stack.enter_async_context(open_terminal(list(players.values())))
        yield
