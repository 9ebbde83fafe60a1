"""Files of records: one JSON object a line, as `play --records` and `export` write them."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from google.protobuf import json_format

from referee.errors import UserError
from referee.inputs import file_position, read_json_lines
from referee.records.outcomes import RECORD_FORMAT
from referee.text import printable
from referee.v1 import games_pb2, record_pb2
from referee.wire import to_dict, to_json

LINE_LIMIT = 32 * 2**20
_USUAL_STEP = {"seat": int, "move": dict, "micros": int}
_LONGEST_REMEMBERED = 200

# An export has lines of these kinds around its records.
OTHER_LINES = ("bot", "league", "tournament", "log", "attempt", "version", "piece")


def record_line(record: record_pb2.Record) -> str:
    """The record as a line of a file, with its line break."""
    # Protobuf's own printer takes 1.9 ms for a match of 180 moves. Remembering the JSON of each
    # move brings that to 0.5 ms, for the same result.
    outline = record_pb2.Record()
    outline.CopyFrom(record)
    del outline.steps[:]
    steps = [
        f'{{"seat":{step.seat},"move":{_move_json(step.move.SerializeToString())},'
        f'"micros":{step.micros}}}'
        if step.HasField("micros") and not step.HasField("fault")
        else to_json(step)
        for step in record.steps
    ]
    left_out = ("steps",) if record.notes else ("steps", "notes")
    fields = {key: value for key, value in record_fields(outline).items() if key not in left_out}
    return f'{json.dumps(fields, separators=(",", ":"))[:-1]},"steps":[{",".join(steps)}]}}\n'


def record_fields(record: record_pb2.Record) -> dict[str, Any]:
    fields = to_dict(record)
    for result in (seat.get("result", {}) for seat in fields["seats"]):
        # Protobuf prints a zero for the heads that a plug-in game does not have.
        if "score" in result and not result["heads"]:
            del result["heads"]
    return fields


def read_lines(path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. "-" is standard input. Raises UserError."""
    for number, line in read_json_lines(path, LINE_LIMIT):
        where = file_position(path, number)
        if not isinstance(line, dict):
            raise UserError(f"{where}: not a JSON object")
        if type(version := line.get("format")) is int and version > RECORD_FORMAT:
            raise UserError(
                f"{where}: format {version} is from a newer referee; upgrade nimmt-referee"
            )
        yield number, line


def read_records(path: str) -> Iterator[tuple[int, record_pb2.Record]]:
    """Each record with its line number. Raises UserError, also if there is none."""
    found = False
    for number, line in read_lines(path):
        if is_record(line):
            found = True
            yield number, as_record(line, file_position(path, number))
    if not found:
        raise UserError(f"{file_position(path)} holds no record")


def is_record(line: dict[str, Any]) -> bool:
    """Any line that is not exactly of another kind, so no added key hides it from `verify`."""
    return len(line) != 2 or not any(kind in line for kind in OTHER_LINES)


def as_record(line: dict[str, Any], where: str) -> record_pb2.Record:
    if "format" not in line:
        raise UserError(f"{where}: not a record, since it has no format")
    try:
        return _parse_record(line)
    except (json_format.ParseError, TypeError, ValueError, OverflowError) as error:
        cause = str(error).splitlines()[0].rstrip(".")[:300]
        raise UserError(f"{where}: not a record: {printable(cause)}") from None
    except SystemError:
        # Protobuf fails in this way when it looks up such a name among its fields or values.
        raise UserError(f"{where}: not a record: it has half of a surrogate pair") from None


def _parse_record(line: dict[str, Any]) -> record_pb2.Record:
    """As protobuf's own parser reads it, but quicker for remembering the moves, which repeat."""
    if not isinstance(steps := line.get("steps"), list):
        return json_format.ParseDict(line, record_pb2.Record())
    record = json_format.ParseDict(line | {"steps": []}, record_pb2.Record())
    for step in steps:
        is_usual = type(step) is dict and {k: type(v) for k, v in step.items()} == _USUAL_STEP
        if is_usual and len(move := json.dumps(step["move"])) < _LONGEST_REMEMBERED:
            record.steps.add(seat=step["seat"], move=_parse_move(move), micros=step["micros"])
        else:
            json_format.ParseDict({"steps": [step]}, other := record_pb2.Record())
            record.steps.extend(other.steps)
    return record


@lru_cache(maxsize=4096)
def _parse_move(text: str) -> games_pb2.Move:
    return json_format.ParseDict(json.loads(text), games_pb2.Move())


@lru_cache(maxsize=4096)
def _move_json(move: bytes) -> str:
    return to_json(games_pb2.Move.FromString(move))
