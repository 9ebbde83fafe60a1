"""The records of a file that a command is asked to go through."""

from collections.abc import Iterable, Iterator

from referee.errors import UserError, suggestion
from referee.inputs import file_position
from referee.records.files import as_record, is_record, read_lines
from referee.records.verification import Flaw, verify
from referee.text import clipped, counted
from referee.v1 import record_pb2

_MOST_NAMES_LISTED = 50


def selected_records(path: str, match: str | None) -> Iterator[tuple[int, str, record_pb2.Record]]:
    """Each record, or only `match`: an id or a position. Raises UserError if there is none.

    A record comes with its position from 1, and with its file and line for a message.
    """
    position, found = 0, False
    for number, line in read_lines(path):
        position += is_record(line)
        if is_record(line) and (match is None or match in (str(position), line.get("id"))):
            where, found = file_position(path, number), True
            yield position, where, as_record(line, where)
    if not position:
        raise UserError(
            f"{file_position(path)} holds no record; `referee play --records` writes them"
        )
    if not found:
        records = counted(position, "record")
        raise UserError(f"{file_position(path)} has {records}, and no match {match!r}")


def replayable_records(path: str, match: str | None) -> Iterator[tuple[int, record_pb2.Record]]:
    """The selected records with their positions. Raises UserError if one cannot be replayed."""
    for position, where, record in selected_records(path, match):
        # The record only has to replay. Checking its id would refuse one with renamed bots.
        record.deal.tournament_secret = ""
        try:
            verify(record)
        except Flaw as flaw:
            raise UserError(f"{where} cannot be replayed: {flaw}") from None
        yield position, record


def no_such_bot(source: str, name: str, records: Iterable[record_pb2.Record]) -> UserError:
    known = dict.fromkeys(clipped(seat.name) for record in records for seat in record.seats)
    hint = suggestion(name, known)
    if not hint.endswith("?"):
        hint = suggestion(name, list(known)[:_MOST_NAMES_LISTED])
    return UserError(f"{source} has no bot named {name!r}; {hint}")
