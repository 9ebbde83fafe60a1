"""Which version of a bot plays in which tournament. Version 0 stands for dialling in."""

from collections.abc import Sequence
from datetime import UTC

from sqlalchemy import Connection

from referee.config import Terms
from referee.league.lookup import Competition, file_of, tournaments_of, yet_to_play
from referee.match import timestamp
from referee.store import bots, tournaments, versions
from referee.store.log import Activated, Entered, LogEntry, read_entries
from referee.store.tournaments import TournamentRow


def deadline_of(file: Terms) -> str | None:
    """In the form of the log's times, which sort as text."""
    return timestamp(file.deadline.astimezone(UTC)) if file.deadline else None


def is_frozen(file: Terms, at: str) -> bool:
    deadline = deadline_of(file)
    return deadline is not None and at > deadline


def with_versions(db: Connection, file: Terms, entries: Sequence[LogEntry]) -> list[LogEntry]:
    """The entries, with each bot that enters followed by the version that it is to play."""
    completed = []
    for entry in entries:
        completed.append(entry)
        if isinstance(entry, Entered) and entry.run is None:
            active = versions.active_version(db, entry.bot_id, deadline_of(file))
            if active:
                completed.append(
                    Activated(bot_id=entry.bot_id, version=active.number, hash=active.hash)
                )
    return completed


def unfinished_tournaments(db: Connection, bot_id: str) -> list[TournamentRow]:
    """Those that the bot has entered, oldest first."""
    entered = bots.tournaments_entered(db, bot_id)
    return [r for r in tournaments.find_tournaments(db) if r.id in entered and not r.is_over]


def likely_terms(db: Connection, bot_id: str) -> list[Terms]:
    """Of all that the bot may yet play in, the likeliest first: its own, and then the newest."""
    entered = bots.tournaments_entered(db, bot_id)

    def is_own(row: Competition) -> bool:
        return any(part.id in entered for part in tournaments_of(db, row))

    return [file_of(row) for row in sorted(yet_to_play(db), key=is_own)[::-1]]


def hashes_in_use(db: Connection) -> set[str]:
    """Of the versions that are active, or that play in an unfinished tournament."""
    hashes = set(versions.active_hashes(db).values())
    for row in tournaments.find_tournaments(db):
        if not row.is_over and row.definition.get("deadline"):
            playing = {entry.bot_id: entry.hash for entry in read_entries(db, row.id, Activated)}
            hashes.update(filter(None, playing.values()))
    return hashes
