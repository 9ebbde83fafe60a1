"""The organiser's rulings, as a tournament's page lists them."""

from sqlalchemy import Connection

from referee.league import Disclosure
from referee.store import listings
from referee.store.log import (
    AboutBot,
    Cancelled,
    Disqualified,
    LogEntry,
    Returned,
    Voided,
    count_entries,
    read_entries,
)
from referee.store.matches import find_match
from referee.web.page import Data, Paging

# Withdrawals are left to the standings: they change no result, and most are automatic.
_KINDS = (Voided, Disqualified, Returned, Cancelled)


def count_rulings(db: Connection, shown: Disclosure) -> int:
    return 0 if shown.hides_names else count_entries(db, shown.row.id, *_KINDS)


def list_rulings(db: Connection, shown: Disclosure, paging: Paging) -> list[Data]:
    """One page of them, the newest first."""
    end = paging.total - paging.first
    first = max(0, end - paging.size)
    entries: list[LogEntry] = read_entries(
        db, shown.row.id, *_KINDS, first=first, limit=end - first
    )
    return [_ruling(db, entry) for entry in filter(None, map(shown.entry, reversed(entries)))]


def _ruling(db: Connection, entry: LogEntry) -> Data:
    ruling: Data = {"kind": entry.kind, "time": entry.time}
    ruling |= {"reason": None, "bot": None, "match": None}
    if isinstance(entry, Voided | Disqualified | Cancelled):
        ruling["reason"] = entry.reason
    if isinstance(entry, AboutBot):
        name = listings.bot_names(db, [entry.bot_id])[entry.bot_id]
        ruling["bot"] = {"bot_id": entry.bot_id, "name": name}
    if isinstance(entry, Voided) and (match := find_match(db, entry.match)):
        where = {"round": match.round, "table": match.table_number, "index": match.match_index}
        ruling["match"] = {"id": match.id, **where}
    return ruling
