"""What a spectator needs in order to check a tournament: its fingerprint, secrets and beacon."""

from sqlalchemy import Connection

from referee.league import Disclosure
from referee.store import proofs
from referee.store.log import Committed, count_entries, read_entries
from referee.web.page import Data

_LATEST_DEALS = 4
"""A ladder has a commitment for each epoch, so only the first and the latest are shown."""


def proof(db: Connection, shown: Disclosure) -> Data:
    row, drawn = shown.row, shown.beacon
    beacon = {
        "name": shown.terms.beacon,
        "value": drawn.value if drawn else None,
        "drand_round": drawn.drand.round if drawn and drawn.drand else None,
    }
    skipped = max(0, count_entries(db, row.id, Committed) - 1 - _LATEST_DEALS)
    first = read_entries(db, row.id, Committed, limit=1)
    latest = read_entries(db, row.id, Committed, first=1 + skipped)
    return {
        "fingerprint": shown.fingerprint,
        "league_fingerprint": proofs.fingerprint(db, row.league_id) if row.league_id else None,
        "seeded": shown.is_seeded,
        "beacon": beacon if shown.terms.beacon else None,
        "deals_not_shown": skipped,
        "deals": [
            {"commitment": e.commitment, "secret": shown.secret_of(e.commitment), "time": e.time}
            for e in first + latest
        ],
    }
