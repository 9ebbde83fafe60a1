"""Stores what the verifier finds sound in an export, and works the standings out anew."""

import secrets
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from referee.errors import UserError
from referee.league.archive.announced import Announced
from referee.league.archive.export_lines import (
    AttemptLine,
    BotLine,
    LeagueLine,
    PieceLine,
    TournamentLine,
    VersionLine,
)
from referee.league.archive.receipts import Receipts
from referee.league.archive.record_writer import RecordWriter
from referee.league.archive.tournament_check import TournamentCheck
from referee.league.archive.verifier import Closed, Opened, Played, Sound, Verifier
from referee.league.entries.creation import check_name_is_free
from referee.league.results.scorekeeper import rebuild_standings
from referee.records import file_position
from referee.store import bots, matches, proofs, tournaments, versions
from referee.store.log import append_log
from referee.store.tournaments import LeagueRow
from referee.v1 import record_pb2


@dataclass
class Imported:
    tournaments: int = 0
    matches: int = 0
    """Those that count."""


def import_export(db: Connection, path: str) -> Imported:
    """Raises UserError at the first thing that is wrong, and the transaction must then end."""
    verifier, loader = Verifier(path, Announced(), Receipts(), only_export=True), _Loader(db)
    for where, part in verifier.read():
        if verifier.verdict.flaws:
            raise UserError(f"{verifier.verdict.flaws[0]}; nothing was imported")
        try:
            loader.store(part)
        except UserError as error:
            raise UserError(f"{where}: {error}; nothing was imported") from None
    if not loader.imported.tournaments:
        raise UserError(f"{file_position(path)}: it holds no tournament; nothing was imported")
    return loader.imported


class _Loader:
    """Refuses only what clashes with the database, and tournaments that are still in play."""

    def __init__(self, db: Connection) -> None:
        self.imported = Imported()
        self._db = db
        self._bot_ids = bots.all_names(db)
        self._known_bots = set(self._bot_ids.values())
        self._records = RecordWriter(db)

    def store(self, part: Sound | None) -> None:
        match part:
            case BotLine():
                self._add_bot(part)
            case PieceLine() if not versions.find_versions(self._db, hash=part.hash):
                versions.add_pieces(self._db, part.hash, part.position, [part.data])
            case VersionLine():
                self._add_version(part)
            case LeagueLine():
                self._add_league(part)
            case Opened():
                self._open_tournament(part.check)
            case Played():
                self._add_record(part.record, part.counts)
            case AttemptLine():
                self._records.flush()
                row = matches.MatchRow(0, **part.model_dump(exclude={"record"}))
                matches.add_spent_attempt(self._db, row)
            case Closed():
                self._close_tournament(part.check)

    def _add_bot(self, line: BotLine) -> None:
        """A bot that the database has keeps its name there, and takes in those that it lacks."""
        names = dict.fromkeys([line.name, *line.former_names])
        holders = {self._bot_ids[name] for name in names if name in self._bot_ids}
        if holders != ({line.id} if line.id in self._known_bots else set()):
            raise UserError(f"the database has another bot as {line.name!r}; import into a new one")
        if not holders:
            columns = line.model_dump(exclude={"former_names"})
            bots.insert_bot(self._db, bots.BotRow(**columns, invitation_id=None))
            self._bot_ids[line.name] = line.id
            self._known_bots.add(line.id)
        for name in [name for name in names if name not in self._bot_ids]:
            bots.add_former_name(self._db, line.id, name)
            self._bot_ids[name] = line.id

    def _add_version(self, line: VersionLine) -> None:
        """It is not made active: no program starts merely because it was imported."""
        stored = [row.hash for row in versions.find_versions(self._db, bot_id=line.bot_id)]
        if line.number > len(stored):
            versions.save_version(self._db, versions.VersionRow(**line.model_dump()))
        elif stored[line.number - 1] != line.hash:
            raise UserError(f"the database has another version {line.number} of that bot")

    def _add_league(self, line: LeagueLine) -> None:
        self._check_is_new(line.name, bool(tournaments.find_leagues(self._db, id=line.id)))
        # Its file names programs, which must not start merely because it was imported.
        status = line.status if line.status in tournaments.OVER else "paused"
        row = LeagueRow(**line.columns(), secret=secrets.token_hex(32))
        tournaments.add_league(self._db, replace(row, status=status))
        if line.charter:
            proofs.save_league_charter(self._db, line.charter)
        self._keep_seal(line)

    def _open_tournament(self, check: TournamentCheck) -> None:
        row, file = check.tournament.row, check.tournament.file
        if not row.is_over:
            raise UserError(
                f"{row.name!r} is {row.status}, so its secret is not in an export; "
                "import the database itself, or export only what is finished"
            )
        self._check_is_new(row.name, bool(tournaments.find_tournaments(self._db, id=row.id)))
        tournaments.add_tournament(self._db, replace(row, definition=file.model_dump(mode="json")))
        tournaments.add_revealed_secrets(self._db, row.id, check.secrets)
        self._keep_seal(check.line)

    def _add_record(self, record: record_pb2.Record, counts: bool) -> None:
        # A database keeps a tournament's secret apart from its records.
        record.deal.tournament_secret = ""
        self._records.add(record, counts)

    def _keep_seal(self, line: LeagueLine | TournamentLine | None) -> None:
        """This database cannot sign with the original key. It needs its own for later rulings."""
        if line and line.seal:
            proofs.save_imported_seal(self._db, line.id, line.seal.key, line.seal.signature)
            proofs.ensure_key(self._db)

    def _close_tournament(self, check: TournamentCheck) -> None:
        tournament = check.tournament
        self._records.flush()
        append_log(self._db, tournament.row.id, check.log.entries)
        rebuild_standings(self._db, tournament.row.id)
        self.imported.tournaments += 1
        self.imported.matches += check.counted

    def _check_is_new(self, name: str, known: bool) -> None:
        if known:
            raise UserError(f"{name!r} is already in the database")
        check_name_is_free(self._db, name)
