"""How a later `referee run` takes up a ladder whose file has new bounds, or other bots."""

from collections.abc import Sequence

import structlog
from sqlalchemy import Connection

from referee.config import TournamentFile
from referee.errors import UserError
from referee.league.entries.creation import NewEntrant, check_field, entry_log, save_submissions
from referee.league.entries.qualifiers import find_qualifier
from referee.league.ladder.director import LadderDirector
from referee.league.ladder.epochs import Bounds
from referee.league.supervisor import Supervisor
from referee.league.tournament import Entrant, Tournament, load_tournament
from referee.league.versions.which_plays import is_frozen
from referee.store import bots
from referee.store.log import (
    NO_BUILD,
    Activated,
    Entered,
    Extended,
    LogEntry,
    Returned,
    Running,
    Withdrawn,
    read_entries,
)

log = structlog.get_logger()

MAY_CHANGE_IN_A_LADDER = {"ends", "every", "max_matches", "bot", "bots"}
_REMOVED = "it was taken out of the file"


def has_news(db: Connection, tournament_id: str, file: TournamentFile) -> bool:
    """Whether the file asks for more than the finished ladder has had."""
    tournament = load_tournament(db, tournament_id)
    assert tournament.epochs
    ids = bots.all_names(db)
    has_new_bot = any(ids.get(bot.name) not in tournament.entrants for bot in file.bot)
    return has_new_bot or Bounds.of(file) != tournament.epochs.bounds


async def take_up_ladder(
    supervisor: Supervisor,
    tournament_id: str,
    file: TournamentFile,
    entries: Sequence[NewEntrant],
    source: str,
) -> None:
    """The changes go in the log, and the terms that the ladder began with stay as they were."""
    director = await supervisor.director(tournament_id)
    assert isinstance(director, LadderDirector)
    tournament, epochs, bounds = director.tournament, director.epochs, Bounds.of(file)
    store = supervisor.runtime.store
    ids = await store.read(bots.all_names)
    joining = [entry for entry in entries if ids.get(entry.name) not in tournament.entrants]
    check_field(file, len(tournament.entrants) + len(joining), source)
    in_qualifier = await store.read(_in_qualifier, file)
    changes = _changes_to_entrants(tournament, entries, ids, in_qualifier, source)

    async with director.lock:
        changes += await store.write(entry_log, joining)
        is_finished, goes_on = tournament.row.is_over, not bounds.are_reached(epochs.matches)
        extended = Extended(
            ends=bounds.ends.isoformat() if bounds.ends else None,
            every=bounds.every,
            max_matches=bounds.max_matches,
        )
        if bounds == epochs.bounds or (is_finished and not goes_on):
            await director.change(changes)
        elif is_finished:
            await director.open_epoch(extended, *changes, Running())
        else:
            await director.change([extended, *changes])
        await store.write(save_submissions, tournament_id, entries, keep_logs=True)
        # The database has the paths of submissions, which the log may lack.
        director.tournament = await store.read(load_tournament, tournament_id)
    if tournament.row.is_over:
        log.warning("the ladder is finished; to play on, raise max_matches or move ends")
        await director.store_standings()


def _in_qualifier(db: Connection, file: TournamentFile) -> set[str]:
    row = find_qualifier(db, file)
    return {entry.bot_id for entry in read_entries(db, row.id, Entered)} if row else set()


def _changes_to_entrants(
    tournament: Tournament,
    entries: Sequence[NewEntrant],
    ids: dict[str, str],
    in_qualifier: set[str],
    source: str,
) -> list[LogEntry]:
    """The organiser's own rulings stand, whatever the file says. `ids` is by name."""
    listed = {ids.get(entry.name): entry for entry in entries}
    first_listed = {ids.get(bot.name) for bot in tournament.file.bot}
    changes: list[LogEntry] = []
    for entrant in tournament.entrants.values():
        bot, out, entry = entrant.bot, entrant.out, listed.get(entrant.bot.id)
        if entry is None:
            # A bot that registered or qualified was never in the file.
            was_listed = bot.id in first_listed or (entrant.run and bot.id not in in_qualifier)
            if out is None and was_listed:
                changes.append(Withdrawn(bot_id=bot.id, reason=_REMOVED))
        elif (entry.run != entrant.run and not entry.is_found) or entry.owner not in (
            "",
            entrant.owner,
        ):
            raise UserError(
                f"{source}: {bot.name!r} entered the ladder with another run or owner; "
                "undo that, or give this one a new name"
            )
        elif entry.left_out:
            if out is None:
                changes.append(Withdrawn(bot_id=bot.id, reason=NO_BUILD, detail=entry.left_out))
        else:
            if entry.hash and entry.hash != entrant.pinned:
                changes.append(_new_version(tournament, entrant, entry.hash, source))
            if entrant.left_out or (isinstance(out, Withdrawn) and out.reason == _REMOVED):
                changes.append(Returned(bot_id=bot.id))
    return changes


def _new_version(tournament: Tournament, entrant: Entrant, code: str, source: str) -> Activated:
    number = entrant.numbers.get(code, len(entrant.numbers) + 1)
    entry = Activated(bot_id=entrant.bot.id, version=number, hash=code)
    if entrant.numbers and is_frozen(tournament.file, entry.time):
        raise UserError(
            f"{source}: the code of {entrant.bot.name!r} has changed since the deadline; "
            "put it back, or take the bot out of the file"
        )
    return entry
