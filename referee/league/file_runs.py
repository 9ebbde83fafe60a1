"""What `referee run` asks of the supervisor: create the file's tournament, or take it up again."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeGuard

import structlog
from sqlalchemy import Connection

from referee.config import LeagueFile, Terms, TournamentFile, changed_keys
from referee.errors import UserError
from referee.league.accounts.registration import Accounts
from referee.league.disclosure import ORGANISER, Disclosure
from referee.league.entries.creation import with_registered
from referee.league.entries.qualifiers import field_from_qualifier, with_qualifiers_terms
from referee.league.entries.updates import take_up_code
from referee.league.ladder.later_runs import MAY_CHANGE_IN_A_LADDER, has_news, take_up_ladder
from referee.league.lookup import Competition, find_competition, named_competition, tournaments_of
from referee.league.proof.charters import fingerprint_of
from referee.league.results.scorekeeper import rebuild_standings
from referee.league.seasons.divisions import division_changes, latest_season
from referee.league.supervisor import Supervisor
from referee.match import warn_if_guessable
from referee.standings import Standings
from referee.store import tournaments
from referee.store.log import Listening, Moved, read_entries
from referee.store.tournaments import LeagueRow, TournamentRow

log = structlog.get_logger()

# These take effect at the league's next season.
_MAY_CHANGE_IN_A_LEAGUE = {"seasons", "bot", "bots", "roster"}


@dataclass(frozen=True)
class FinalTable:
    tournament: TournamentRow
    standings: Standings
    moves: dict[str, Moved]
    """Who goes up or down, by bot id."""


def is_played_out(db: Connection, file: Terms, source: str) -> bool:
    """Whether nothing is left to play. Refuses a file that has changed since it began."""
    row = _stored(db, file)
    if row is None:
        return False
    stored = type(file).model_validate(row.definition)
    may_change = MAY_CHANGE_IN_A_LADDER if _is_ladder(stored) else set()
    if isinstance(row, LeagueRow):
        may_change = _MAY_CHANGE_IN_A_LEAGUE
    changed = changed_keys(stored, with_qualifiers_terms(db, file))
    keys = [key for key in changed if key not in may_change]
    if keys:
        news = f"{source} has changed since {file.name!r} began ({', '.join(keys)})"
        if keys == ["game_version"]:
            news = (
                f"{file.name!r} began with version {stored.game_version} of the game {file.game}, "
                f"and the one here is version {file.game_version}"
            )
        raise UserError(f"{news}; undo that to go on, or start anew with --name or another --db")
    if isinstance(row, LeagueRow) and isinstance(file, LeagueFile) and row.status == "finished":
        return file.seasons <= row.seasons and all(part.is_over for part in tournaments_of(db, row))
    if _is_ladder(file) and row.status == "finished":
        return not has_news(db, row.id, file)
    return row.is_over


def last_address(db: Connection, file: Terms) -> str | None:
    """Where the file's bots were last told to dial in."""
    row = _stored(db, file)
    for part in reversed(tournaments_of(db, row) if row else []):
        if told := read_entries(db, part.id, Listening):
            return told[-1].address
    return None


async def run_file(
    supervisor: Supervisor,
    accounts: Accounts,
    file: TournamentFile | LeagueFile,
    folder: Path,
    source: str,
    updates: Sequence[str] = (),
) -> None:
    """Sets play going in the supervisor's nursery, which empties at its end."""
    runtime, store = supervisor.runtime, supervisor.runtime.store
    if row := await store.read(_stored, file):
        if row.status == "cancelled":
            # Without --update, it counts as played out and never gets here.
            raise UserError(f"--update: {row.name!r} is cancelled, and has no more to play")
        entries = await supervisor.prepare(file, folder, source)
        if not _is_ladder(file):
            await store.write(take_up_code, row, entries, updates)
        await store.write(_take_up, row, file, folder)
        if _is_ladder(file):
            await take_up_ladder(supervisor, row.id, file, entries, source)
    else:
        entries = await supervisor.create(file, folder, source)
    # Entrants can hold the organiser to the fingerprint only if they are told it beforehand.
    if fingerprint := await store.read(fingerprint_of, file.name):
        log.info("on record", name=file.name, fingerprint=fingerprint)
    if supervisor.beacon and not row:
        log.warning("this beacon proves nothing, since it is older than the fingerprint")
    listed = {entry.name for entry in entries}
    qualified = await store.read(field_from_qualifier, file, folder)
    entries = [*entries, *(entry for entry in qualified if entry.name not in listed)]
    dialling_in = [e for e in await store.read(with_registered, file, entries) if e.run is None]
    if dialling_in or file.bots:
        warn_if_guessable(file.seed)
    for bot, token in await accounts.enrol([(entry.name, entry.owner) for entry in dialling_in]):
        runtime.watcher.invited(bot, runtime.address or "", token)
    await supervisor.carry_on(file.name)


def _is_ladder(file: Terms) -> TypeGuard[TournamentFile]:
    return isinstance(file, TournamentFile) and not file.system.has_rounds


def _stored(db: Connection, file: Terms) -> Competition | None:
    """One of the other kind is left for `create` to refuse, since it has taken the name."""
    row = find_competition(db, file.name)
    return row if isinstance(row, LeagueRow) == isinstance(file, LeagueFile) else None


def _take_up(db: Connection, row: Competition, file: Terms, folder: Path) -> None:
    # The file may have been moved, along with its bots.
    for part in tournaments_of(db, named_competition(db, row.name)):
        if not part.is_over or _is_ladder(file):
            tournaments.update_tournament(db, part.id, folder=str(folder))
    if isinstance(file, LeagueFile):
        begun = LeagueFile.model_validate(row.definition)
        definition = file.with_methods(begun.methods).model_dump(mode="json")
        tournaments.update_league(
            db, row.id, definition=definition, folder=str(folder), seasons=file.seasons
        )


def tables_so_far(db: Connection, file: Terms) -> list[FinalTable]:
    """A ladder's standings, since an interruption is how an endless one stops. Otherwise none."""
    if not (_is_ladder(file) and (row := _stored(db, file))):
        return []
    rebuild_standings(db, row.id)
    return final_tables(db, file)


def final_tables(db: Connection, file: Terms) -> list[FinalTable]:
    """The tournament's, or those of the divisions of a league's latest season."""
    row = named_competition(db, file.name)
    parts = latest_season(db, row.id) if isinstance(row, LeagueRow) else [row]
    return [
        FinalTable(part, Disclosure(db, part, ORGANISER).standings(), division_changes(db, part.id))
        for part in parts
    ]
