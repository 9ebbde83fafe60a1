"""Moves all of one database into another: tokens, secrets and unfinished play too."""

import zlib
from collections.abc import Mapping

from google.protobuf.message import DecodeError
from pydantic import ValidationError
from sqlalchemy import Connection

from referee.errors import UserError
from referee.league.archive.import_export import Imported
from referee.league.archive.ladder_check import check_class
from referee.league.startup.restored import renew_secrets_if_restored
from referee.records import OUTCOME_NAMES, Flaw, heads_of
from referee.store import Store, bots, copying, matches, proofs, tournaments
from referee.store.database import forget_restored, is_restored
from referee.store.log import read_log
from referee.store.scratch import open_scratch
from referee.store.tournaments import TournamentRow
from referee.v1 import record_pb2


def import_database(source: Store, target: Store) -> Imported:
    """The source is only read. Raises UserError, and then nothing has been imported."""
    with (
        source.unused(),
        source.transaction() as old,
        target.transaction() as new,
        open_scratch() as scratch,
    ):
        if not copying.is_empty(new):
            raise UserError(f"{target.label} is not empty, and a whole database needs a new one")
        imported, bot_ids = Imported(), bots.all_names(old)
        for row in tournaments.find_tournaments(old):
            try:
                imported.matches += _verify_tournament(old, scratch, row, bot_ids)
            except (Flaw, UserError) as flaw:
                where = f"{source.label}: {row.name!r}"
                raise UserError(f"{where}: {flaw}; nothing was imported") from None
            imported.tournaments += 1
        copying.copy_rows(old, new)
        forget_restored(new)
        renew_secrets_if_restored(new, is_restored(old))
    return imported


def _verify_tournament(
    db: Connection, scratch: Connection, row: TournamentRow, bot_ids: Mapping[str, str]
) -> int:
    """Returns how many of its matches count."""
    key, secrets = proofs.find_key(db), tournaments.all_secrets(db, row.id)
    check = check_class(row)(scratch, row, secrets, bot_ids, key=key.public if key else None)
    hashes = dict(enumerate(proofs.read_entry_hashes(db, row.id), 1))
    try:
        entries = read_log(db, row.id)
    except ValidationError:
        raise Flaw("its log is damaged") from None
    for number, entry in enumerate(entries, 1):
        try:
            check.add_entry(entry, hashes.get(number))
        except Flaw as flaw:
            raise Flaw(f"entry {number} of its log: {flaw}") from None
    results = matches.results(db, row.id)
    for match in matches.attempts(db, row.id):
        try:
            record = matches.read_record(db, match.number)
            if record is None:
                if match.counts:
                    raise Flaw("its record is missing")
                slot = (match.round, match.table_number, match.match_index)
                check.add_unfinished(match.id, slot, match.attempt, match.status)
                continue
            record.deal.tournament_secret = check.secrets.get(record.deal.tournament_commitment, "")
            check.add_record(record, bool(match.counts))
            # A match whose game failed counts for nobody, so it has no stored result.
            has_result = match.counts and not record.failure
            if has_result and _placings(record) != [row[4:] for row in next(results, [])]:
                raise Flaw("the result that is stored is not the one in its record")
        except Flaw as flaw:
            raise Flaw(f"match {match.id}: {flaw}") from None
        except (zlib.error, DecodeError):
            raise Flaw(f"match {match.id}: its record is damaged") from None
    if next(results, None):
        raise Flaw("it has a stored result that no record gives")
    check.end()
    return check.counted


def _placings(record: record_pb2.Record) -> list[tuple[object, ...]]:
    results = ((seat.bot_id, seat.result) for seat in record.seats)
    return [(bot, r.place, OUTCOME_NAMES[r.outcome], heads_of(r), r.faults) for bot, r in results]
