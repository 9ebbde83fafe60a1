"""Makes a restored backup safe to play on."""

import secrets

import structlog
from sqlalchemy import Connection

from referee.store import matches, proofs, tournaments
from referee.store.database import forget_restored, is_restored

log = structlog.get_logger()


def renew_secrets_if_restored(db: Connection, restored: bool = False) -> None:
    """The original may have played on and revealed its secrets, so none of them deals again."""
    if not (restored or is_restored(db)):
        return
    log.warning("this database is a restored copy, so unplayed matches get new deals")
    for row in tournaments.find_tournaments(db):
        if not row.is_over:
            tournaments.use_secret(db, row.id, secrets.token_bytes(32))
            matches.mark_interrupted(db, row.id)
    for league in tournaments.find_leagues(db):
        tournaments.update_league(db, league.id, secret=secrets.token_hex(32))
    proofs.forget_reserves(db)
    forget_restored(db)
