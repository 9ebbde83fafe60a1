"""Switches a bot to another version, in all its tournaments at once."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from sqlalchemy import Connection

from referee.league.director import Director, commit
from referee.league.supervisor import Supervisor
from referee.league.versions.which_plays import is_frozen, unfinished_tournaments
from referee.match import timestamp
from referee.store import versions
from referee.store.log import Activated
from referee.store.versions import VersionRow


class _EnteredMeanwhile(Exception):
    """The bot has entered a tournament whose lock is not held."""


async def directors_with(supervisor: Supervisor, bot_id: str) -> list[Director]:
    """Of the unfinished tournaments that the bot has entered."""
    rows = await supervisor.runtime.store.read(unfinished_tournaments, bot_id)
    return [await supervisor.director(row.id) for row in rows]


@asynccontextmanager
async def holding_directors_with(
    supervisor: Supervisor, bot_id: str
) -> AsyncIterator[list[Director]]:
    directors = await directors_with(supervisor, bot_id)
    async with AsyncExitStack() as held:
        # A league's divisions share a lock. Every caller takes the locks in the same order.
        for lock in sorted({director.lock for director in directors}, key=id):
            await held.enter_async_context(lock)
        yield directors


async def activate_version(
    supervisor: Supervisor,
    bot_id: str,
    version: VersionRow | None,
    also: Callable[[Connection], None] = lambda db: None,
) -> list[str]:
    """None goes back to dialling in. `also` is written in the same transaction.

    Returns the names of the tournaments whose deadline keeps another version playing.
    """
    while True:
        async with holding_directors_with(supervisor, bot_id) as directors:
            try:
                return await _switch(supervisor, directors, bot_id, version, also)
            except _EnteredMeanwhile:
                continue


async def _switch(
    supervisor: Supervisor,
    directors: list[Director],
    bot_id: str,
    version: VersionRow | None,
    also: Callable[[Connection], None],
) -> list[str]:
    number, content_hash = (version.number, version.hash) if version else (0, None)
    now = timestamp()
    entry = Activated(bot_id=bot_id, version=number, hash=content_hash, time=now)
    behind = [
        director
        for director in directors
        for entrant in [director.tournament.entrants[bot_id]]
        # A bot that has registered since a file entered it still plays that file's program there.
        if not (director.tournament.row.is_over or entrant.run or entrant.version == number)
    ]
    frozen = [director for director in behind if is_frozen(director.tournament.file, now)]

    def write(db: Connection) -> None:
        locked = {director.tournament.row.id for director in directors}
        if any(row.id not in locked for row in unfinished_tournaments(db, bot_id)):
            raise _EnteredMeanwhile
        also(db)
        if versions.active_version(db, bot_id) != version:
            versions.add_activation(db, bot_id, number, now)

    await commit(supervisor.runtime, {d: [entry] for d in behind if d not in frozen}, write)
    return [director.tournament.row.name for director in frozen]
