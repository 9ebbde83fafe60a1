"""Verifies an export or a file of bare records in one pass, for both `verify` and `import`."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import Any

from referee.errors import UserError
from referee.games.generic.rules import MissingGame
from referee.league.archive.announced import Announced
from referee.league.archive.bare_records import BareRecords
from referee.league.archive.export_lines import (
    AttemptLine,
    BotLine,
    LeagueLine,
    LogLine,
    PieceLine,
    TournamentLine,
    VersionLine,
    parse_line,
)
from referee.league.archive.ladder_check import check_class
from referee.league.archive.league_check import LeagueCheck
from referee.league.archive.receipts import Receipts
from referee.league.archive.tournament_check import TournamentCheck
from referee.league.archive.verdict import Verdict, findings_of
from referee.league.archive.version_check import VersionCheck
from referee.records import Flaw, as_record, file_position, is_record, read_lines
from referee.store.log import Activated
from referee.store.scratch import open_scratch
from referee.text import counted, printable
from referee.v1 import record_pb2

_SPOOL_IN_MEMORY = 1 << 20
_OUT_OF_ORDER = (
    "it does not follow its tournament's line, "
    "as it would in what `referee export --format jsonl` writes"
)


@dataclass(frozen=True)
class Opened:
    check: TournamentCheck


@dataclass(frozen=True)
class Closed:
    """All of the tournament has been read, and nothing of it is missing."""

    check: TournamentCheck


@dataclass(frozen=True)
class Played:
    record: record_pb2.Record
    counts: bool


Sound = BotLine | PieceLine | VersionLine | LeagueLine | Opened | Played | AttemptLine | Closed
"""A part of an export that has passed every check."""


def verify_file(
    path: str,
    commitments: Iterable[str] = (),
    fingerprints: Iterable[str] = (),
    receipts: Iterable[str] = (),
) -> Verdict:
    """`receipts` are paths. Raises UserError if the file holds nothing to verify."""
    verifier = Verifier(path, Announced(commitments, fingerprints), Receipts(receipts))
    for _ in verifier.read():
        pass
    verdict = verifier.verdict
    if not (verdict.records or verdict.flaws or verdict.tournaments):
        raise UserError(f"{file_position(path)} holds no record")
    return verdict


class Verifier:
    """Notes each flaw in `verdict` and goes on."""

    def __init__(
        self, path: str, announced: Announced, receipts: Receipts, only_export: bool = False
    ) -> None:
        self.verdict = Verdict()
        self._path, self._announced, self._receipts = path, announced, receipts
        self._is_export = only_export
        self._spool = SpooledTemporaryFile(_SPOOL_IN_MEMORY)  # noqa: SIM115
        self._bare = BareRecords(self._spool)
        self._bot_names: dict[str, str] = {}
        self._bot_ids: dict[str, str] = {}
        self._versions = VersionCheck(self._bot_names)
        self._event_keys: set[tuple[str, str]] = set()
        self._leagues = LeagueCheck()
        self._check: TournamentCheck | None = None
        self._flaws_before_it = 0
        self._is_lost = False
        """The open tournament's line or log has a flaw, so its records cannot be held to them."""

    def read(self) -> Iterator[tuple[str, Sound | None]]:
        """After each step, where it is in the file and what it has found sound there, if anything.

        Raises UserError if the file cannot be read as lines of JSON that have a format.
        """
        with self._spool, closing(self._versions), open_scratch() as self._scratch:
            for number, line in read_lines(self._path):
                where = file_position(self._path, number)
                if is_record(line):
                    yield where, self._read_record(line, number)
                    continue
                if "tournament" in line:
                    yield where, self._close_tournament()
                yield where, self._read_other(line, where)
            self._tie_bare_records()
            where = file_position(self._path)
            yield where, self._close_tournament()
        if not self.verdict.flaws:
            for flaw in self._missing():
                self._note(f"{where}: {flaw}")
        self.verdict.receipts = self._receipts.agreeing
        self.verdict.unchecked = list(self._unchecked())
        yield where, None

    def _missing(self) -> Iterator[str]:
        yield from self._leagues.missing()
        yield from self._announced.missing()
        if len(self._receipts) and not self._receipts.agreeing:
            yield "it has none of the matches whose ends were kept"

    def _unchecked(self) -> Iterator[str]:
        if not self._is_export and self._bare.has_tournaments:
            yield (
                "these records come without their tournament's terms and log, so some may be "
                "missing or void; verify the whole export"
            )
        if not self._announced.fingerprints and any(
            t.fingerprint for t in self.verdict.tournaments
        ):
            yield "whether the fingerprint is the one published before play; give --fingerprint"
        if left := len(self._receipts):
            yield f"the kept ends of {counted(left, 'match')} that it does not have"

    def _read_record(self, line: dict[str, Any], number: int) -> Played | None:
        self.verdict.records += 1
        try:
            record = as_record(line, file_position(self._path, number))
        except UserError as error:
            if "format" not in line:
                raise
            self._note(str(error))
            return None
        try:
            if self._is_export and not self._is_lost:
                check = self._open(record.origin.tournament_id)
                check.add_record(record, counts=True)
                self.verdict.replayed += self._announced.check_record(record, check)
                self._receipts.check_record(record)
            else:
                self._bare.add(record)
                self._announced.check_record(record, None)
                self._receipts.check_record(record)
                if not record.deal.tournament_secret:
                    self._bare.put_aside(number, record)
                    return None
        except Flaw as flaw:
            self._note_record(number, record, flaw)
            return None
        self._count_sound(record)
        return Played(record, counts=True)

    def _tie_bare_records(self) -> None:
        for number, record in self._bare.waiting():
            try:
                self._bare.tie_to_secret(record)
            except Flaw as flaw:
                self._note_record(number, record, flaw)
            else:
                self._count_sound(record)

    def _read_other(self, line: dict[str, Any], where: str) -> Sound | None:
        if not self._is_export and self.verdict.records:
            self._note(f"{where}: an export begins here, and records come before it")
        self._is_export = True
        try:
            match parsed := parse_line(line):
                case BotLine():
                    return self._add_bot(parsed)
                case PieceLine():
                    return self._versions.add_piece(parsed)
                case VersionLine():
                    return self._versions.add_version(parsed)
                case LeagueLine():
                    return self._add_league(parsed)
                case TournamentLine():
                    return self._add_tournament(parsed)
                case LogLine():
                    entry = parsed.entry()
                    if isinstance(entry, Activated):
                        self._versions.check_entry(entry)
                    if not self._is_lost:
                        self._open(parsed.tournament_id).add_entry(entry, parsed.hash)
                case AttemptLine() if not self._is_lost:
                    return self._add_attempt(parsed)
        except MissingGame:
            raise
        except (Flaw, UserError) as flaw:
            self._note(f"{where}: {flaw}")
            self._is_lost |= "tournament" in line or "log" in line
        return None

    def _add_bot(self, line: BotLine) -> BotLine:
        name = self._bot_names.setdefault(line.id, line.name)
        ids = {self._bot_ids.setdefault(each, line.id) for each in (line.name, *line.former_names)}
        if (name, ids) != (line.name, {line.id}):
            raise Flaw(f"another bot has the name or the id of {line.name!r}")
        return line

    def _add_league(self, line: LeagueLine) -> LeagueLine:
        self._check_is_first(line)
        self._leagues.add(line)
        return line

    def _add_tournament(self, line: TournamentLine) -> Opened:
        self._check_is_first(line)
        row = self._leagues.placed(line.row())
        if line.commitment in line.secrets and not row.is_over:
            raise Flaw(f"the tournament is {line.status}, yet its secret is revealed")
        self._check = check_class(row)(self._scratch, row, line.secrets, self._bot_ids, line)
        return Opened(self._check)

    def _add_attempt(self, line: AttemptLine) -> Played | AttemptLine:
        check = self._open(line.tournament_id)
        slot = (line.round, line.table_number, line.match_index)
        if (line.record is None) == (line.status == "void"):
            raise Flaw("a void attempt has its record, and no other attempt has one")
        if line.record is None:
            check.add_unfinished(line.id, slot, line.attempt, line.status)
            return line
        record = as_record(line.record, "attempt.record")
        check.add_record(record, counts=False)
        self._announced.check_record(record, check)
        self._receipts.check_record(record)
        origin = record.origin
        said = (record.id, origin.round, origin.table, origin.index, origin.attempt)
        if said != (line.id, *slot, line.attempt):
            raise Flaw("the attempt does not agree with its own record")
        return Played(record, counts=False)

    def _close_tournament(self) -> Closed | None:
        check, self._check, self._is_lost = self._check, None, False
        # A line with a flaw may be the very one that would be reported missing.
        is_sound = len(self.verdict.flaws) == self._flaws_before_it
        closed = None
        if check and is_sound:
            row, charter = check.tournament.row, check.proof.charter
            try:
                self._conclude(check)
                closed = Closed(check)
            except Flaw as flaw:
                self._note(f"{file_position(self._path)}: {row.name!r}: {flaw}")
            if charter and (fingerprint := check.proof.fingerprint):
                older = "" if row.is_over else ", unless the export is older than that match"
                for lack in self._receipts.dropped_from(fingerprint, charter.key):
                    self._note(f"{file_position(self._path)}: {row.name!r}: {lack}{older}")
        self._flaws_before_it = len(self.verdict.flaws)
        return closed

    def _conclude(self, check: TournamentCheck) -> None:
        found = findings_of(check, check.end(), check.line.seeded if check.line else None)
        found = self._leagues.checked(check, found)
        self._announced.check_tournament(found)
        self.verdict.tournaments.append(found)

    def _open(self, tournament_id: str) -> TournamentCheck:
        if self._check is None or self._check.tournament.row.id != tournament_id:
            raise Flaw(_OUT_OF_ORDER)
        return self._check

    def _check_is_first(self, line: LeagueLine | TournamentLine) -> None:
        keys = {("id", line.id), ("name", line.name)}
        if keys & self._event_keys:
            raise Flaw(f"an earlier line has the name or the id of {line.name!r}")
        self._event_keys |= keys

    def _count_sound(self, record: record_pb2.Record) -> None:
        self.verdict.sound += 1
        if not record.deal.tournament_secret:
            self.verdict.unrevealed += 1

    def _note_record(self, number: int, record: record_pb2.Record, flaw: Flaw) -> None:
        self._note(f"{file_position(self._path, number)}: match {record.id!r:.40}: {flaw}")

    def _note(self, flaw: str) -> None:
        self.verdict.flaws.append(printable(flaw))
