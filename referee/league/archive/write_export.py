"""Tournaments as JSON lines: what each is, its log, its attempts and its records.

A line is a record that counts, or has a `format` and one other key that says what it is. Each line
comes after those that it refers to.
"""

import json
from array import array
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import Any, TextIO

from sqlalchemy import Connection

from referee.league.archive.seals import AttemptList, league_statement, seal, tournament_statement
from referee.league.archive.version_check import is_at_odds
from referee.league.disclosure import Audience, Disclosure, definition_for, versions_for
from referee.records import RECORD_FORMAT, record_fields, record_line
from referee.store import bots, listings, matches, proofs, results, tournaments, versions
from referee.store.log import AboutBot, Activated, entry_columns, read_entries, read_log
from referee.store.tournaments import LeagueRow, TournamentRow

_RECORDS_AT_ONCE = 20


@dataclass(frozen=True)
class Records:
    """A few lines that can be read in a later transaction, since a stored record never changes."""

    disclosure: Disclosure
    revealed: Mapping[str, str]
    """The secrets as they stood, so that all of an export is of one moment."""
    numbers: Sequence[int]

    @classmethod
    def in_batches(cls, disclosure: Disclosure, numbers: Sequence[int]) -> "list[Records]":
        firsts = range(0, len(numbers), _RECORDS_AT_ONCE)
        return [
            cls(disclosure, disclosure.secrets, numbers[n : n + _RECORDS_AT_ONCE]) for n in firsts
        ]

    def text(self, db: Connection) -> str:
        records = results.records_of(db, list(self.numbers))
        return "".join(record_line(self.disclosure.record(r, self.revealed)) for r in records)


def write_archive(
    db: Connection, rows: Sequence[TournamentRow], audience: Audience, out: TextIO
) -> None:
    for part in export_parts(db, rows, audience):
        out.write(part if isinstance(part, str) else part.text(db))


def export_parts(
    db: Connection, rows: Sequence[TournamentRow], audience: Audience
) -> Iterator[str | Records]:
    """The export as things stand in this transaction. None of `rows` may hide its bots' names."""
    exported = {row.id for row in rows}
    entered = {e.bot_id for key in exported for e in read_log(db, key) if isinstance(e, AboutBot)}
    misnumbered = [] if audience.is_outsider else misnumbered_bots(db, rows)
    yield from _bot_lines(db, entered, audience, misnumbered)
    for league in tournaments.find_leagues(db):
        divisions = [row.id for row in tournaments.find_tournaments(db, league_id=league.id)]
        if divisions and exported.issuperset(divisions):
            yield _league_line(db, league, divisions, audience)
    for row in rows:
        yield from _tournament_parts(db, Disclosure(db, row, audience))


def misnumbered_bots(db: Connection, rows: Sequence[TournamentRow]) -> list[str]:
    """The names of those whose uploads would contradict these logs, and so are not exported.

    Uploads count from 1, also for a bot that has played from a folder or came without its files.
    """

    @cache
    def uploads(bot_id: str) -> list[str]:
        return [version.hash for version in versions.find_versions(db, bot_id=bot_id)]

    entries = (entry for row in rows for entry in read_entries(db, row.id, Activated))
    ids = {entry.bot_id for entry in entries if is_at_odds(entry, uploads(entry.bot_id))}
    return sorted(listings.bot_names(db, ids).values())


def _bot_lines(
    db: Connection, bot_ids: set[str], audience: Audience, misnumbered: list[str]
) -> Iterator[str]:
    written: set[str] = set()
    renamed = bots.current_names(db)
    for bot in (bot for bot in bots.all_bots(db) if bot.id in bot_ids):
        former = [old for old, name in renamed.items() if name == bot.name]
        more = {"former_names": former} if former else {}
        yield _line("bot", vars(bot) | more, "invitation_id")
        for version in () if bot.name in misnumbered else versions_for(db, bot.id, audience):
            pieces = () if version.hash in written else versions.read_pieces(db, version.hash)
            for position, piece in enumerate(pieces):
                data = b64encode(piece).decode()
                yield _line("piece", {"hash": version.hash, "position": position, "data": data})
            yield _line("version", vars(version))
            written.add(version.hash)


def _league_line(db: Connection, row: LeagueRow, divisions: list[str], audience: Audience) -> str:
    line = _public_row(row, audience) | {"tournaments": divisions}
    if charter := proofs.league_charter(db, row.id):
        statement = league_statement(charter.fingerprint, divisions)
        line["fingerprint"], line["charter"] = charter.fingerprint, charter.model_dump()
        line["seal"] = seal(db, row.id, statement).model_dump()
    return _line("league", line, "secret")


def _tournament_parts(db: Connection, shown: Disclosure) -> Iterator[str | Records]:
    row, attempts = shown.row, AttemptList()
    entries, hashes = read_log(db, row.id), proofs.read_entry_hashes(db, row.id)
    played = _attempt_parts(db, shown, attempts)
    line = _public_row(row, shown.audience) | {"secrets": shown.secrets, "seeded": shown.is_seeded}
    if hashes:
        contents = attempts.contents(len(hashes), hashes[-1])
        statement = tournament_statement(hashes[0], row, shown.secrets, contents)
        line["fingerprint"], line["contents"] = hashes[0], contents.model_dump()
        line["seal"] = seal(db, row.id, statement).model_dump()
    yield _line("tournament", line)
    for entry, link in zip_longest(map(shown.entry, entries), hashes):
        if entry:
            chained = {"hash": link} if link else {}
            yield _line("log", {"tournament_id": row.id, **entry_columns(entry), **chained})
    yield from played


def _attempt_parts(db: Connection, shown: Disclosure, listed: AttemptList) -> list[str | Records]:
    parts: list[str | Records] = []
    counting = array("q")
    for match in matches.attempts(db, shown.row.id):
        slot = (match.round, match.table_number, match.match_index)
        listed.add(match.id, slot, match.attempt, match.status)
        if match.counts:
            counting.append(match.number)
        else:
            record = matches.read_record(db, match.number)
            voided = record_fields(shown.record(record)) if record else None
            parts += Records.in_batches(shown, counting)
            parts.append(_line("attempt", vars(match) | {"record": voided}, "number"))
            counting = array("q")
    return parts + Records.in_batches(shown, counting)


def _public_row(row: TournamentRow | LeagueRow, audience: Audience) -> dict[str, Any]:
    folder = "" if audience.is_outsider else row.folder
    return vars(row) | {"definition": definition_for(row, audience), "folder": folder}


def _line(kind: str, value: dict[str, Any], *hidden: str) -> str:
    shown = {key: item for key, item in value.items() if key not in hidden}
    return json.dumps({"format": RECORD_FORMAT, kind: shown}, separators=(",", ":")) + "\n"
