"""One bot's mistakes over many records, ranked and summed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from referee.analysis.mistakes import Mistake, can_analyse, mistakes_in
from referee.errors import UserError
from referee.records import no_such_bot
from referee.v1 import record_pb2


@dataclass(frozen=True)
class PlayedSeat:
    position: int
    """Of the record in its file, from 1."""
    record: record_pb2.Record
    seat: int


@dataclass(frozen=True)
class KindTotal:
    kind: str
    moves: int
    loss: float


@dataclass(frozen=True)
class Report:
    matches: int
    turns: int
    worst_first: Sequence[tuple[PlayedSeat, Mistake]]

    @property
    def kinds(self) -> list[KindTotal]:
        """The dearest kind comes first."""
        losses: dict[str, list[float]] = {}
        for _, mistake in self.worst_first:
            losses.setdefault(mistake.kind, []).append(mistake.loss)
        totals = [KindTotal(kind, len(each), round(sum(each), 1)) for kind, each in losses.items()]
        return sorted(totals, key=lambda total: -total.loss)


def seats_of(bot: str, records: Mapping[int, record_pb2.Record], source: str) -> list[PlayedSeat]:
    """Where the bot of this name sat. Raises UserError if there is nothing to analyse."""
    seats = [
        PlayedSeat(position, record, index)
        for position, record in records.items()
        for index, seat in enumerate(record.seats)
        if seat.name == bot
    ]
    if not seats:
        raise no_such_bot(source, bot, records.values())
    if not (seats := [seat for seat in seats if can_analyse(seat.record)]):
        raise UserError(f"{source} has no match of 6 nimmt! or 11 nimmt! that {bot!r} played")
    return seats


def report_on(seats: Iterable[PlayedSeat], effort: float) -> Report:
    matches, turns, found = set(), 0, []
    for played in seats:
        record, seat = played.record, played.seat
        matches.add(played.position)
        turns += sum(step.seat == seat and step.HasField("micros") for step in record.steps)
        found += [(played, mistake) for mistake in mistakes_in(record, seat, effort)]
    return Report(len(matches), turns, sorted(found, key=lambda pair: -pair[1].loss))
