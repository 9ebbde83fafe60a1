"""Reads the results in the files that `referee rate` is given: tables, records and exports."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from referee.errors import UserError
from referee.inputs import file_position, read_bytes
from referee.records import as_record, is_record, read_lines
from referee.standings.ranking import result_of
from referee.text import printable
from tournaments import Result
from tournaments.sheets import Best, Sheet, read_sheet

MAX_BYTES = 256 * 2**20
_MOST_CLASHES_SHOWN = 10
_RULINGS = ("disqualified", "withdrawn", "returned")
_OWN_DEAL = re.compile("[0-9a-f]{16}")


def read_result_files(paths: Sequence[str], columns: Mapping[str, str], best: Best | None) -> Sheet:
    """All their results as one. "-" is standard input. Raises UserError."""
    results: list[Result] = []
    notes, seen = [], set()
    for number, path in enumerate(paths):
        where, same = printable(file_position(path)), path if path == "-" else Path(path).resolve()
        if same in seen:
            raise UserError(f"{where} is given twice, so its matches would count twice")
        seen.add(same)
        if _holds_json(path):
            results += _counted_records(path)
            continue
        try:
            sheet = read_sheet(read_bytes(path, MAX_BYTES), columns, best)
        except ValueError as error:
            raise UserError(f"{where}: {printable(str(error))}") from None
        results += (_within_file(result, number) for result in sheet.results)
        notes += [f"{where}: {note}" for note in sheet.notes]
    return Sheet(results, notes + _case_clashes(results))


def _holds_json(path: str) -> bool:
    """Looks without consuming, since an export can be too large to read at once."""
    start = b""
    with suppress(OSError):  # reading the file will say what is wrong with it
        if path == "-" and hasattr(sys.stdin.buffer, "peek"):
            start = sys.stdin.buffer.peek()
        elif path != "-" and Path(path).is_file():
            with Path(path).open("rb") as file:
                start = file.read(64)
    # The bytes that are skipped are byte order marks, blanks, and the zeros of UTF-16.
    return re.match(rb'[\xef\xbb\xbf\xfe\xff\0\s]*\{[\0\s]*"', start) is not None


def _counted_records(path: str) -> Iterator[Result]:
    """As in the standings, a void match does not count and a disqualified bot is absent."""
    latest_ruling: dict[tuple[str, str], str] = {}
    for number, line in read_lines(path):
        if is_record(line):
            record = as_record(line, file_position(path, number))
            if record.failure:
                continue
            try:
                result = result_of(record)
            except (KeyError, ValueError, OverflowError):
                where = file_position(path, number)
                raise UserError(f"{where}: the record lacks its rules or its results") from None
            rulings = (
                latest_ruling.get((record.origin.tournament_id, s.bot_id)) for s in record.seats
            )
            placings = [
                replace(placing, outcome="absent") if ruling == "disqualified" else placing
                for placing, ruling in zip(result.placings, rulings, strict=True)
            ]
            yield Result(tuple(placings), result.deal)
        elif isinstance(entry := line.get("log"), dict) and entry.get("kind") in _RULINGS:
            latest_ruling[str(entry.get("tournament_id")), str(entry.get("bot_id"))] = entry["kind"]


def _within_file(result: Result, file: int) -> Result:
    """Deal 1 of one file is not deal 1 of another. The referee's own hashes hold across files."""
    if not file or result.deal is None or _OWN_DEAL.fullmatch(result.deal):
        return result
    return Result(result.placings, f"{file}\0{result.deal}")


def _case_clashes(results: Sequence[Result]) -> list[str]:
    spellings = defaultdict(list)
    for name in sorted({placing.player for result in results for placing in result.placings}):
        spellings[name.casefold()].append(name)
    clashes = [" and ".join(map(repr, names)) for names in spellings.values() if len(names) > 1]
    notes = [
        f"{names} differ only in case, and are rated as different players"
        for names in clashes[:_MOST_CLASHES_SHOWN]
    ]
    if more := len(clashes) - len(notes):
        notes.append(f"so do {more:,} more names")
    return notes
