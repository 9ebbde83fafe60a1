"""How a bot is doing on a remote referee, from what the referee tells it."""

from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

import structlog

from referee.errors import UserError
from referee.v1 import play_pb2, record_pb2
from referee.wire import keep_receipts

log = structlog.get_logger()

_FAULTS_TO_LOG = 10
_SECONDS_BETWEEN_LINES = 30


@dataclass
class Scorecard:
    name: str = ""
    matches: int = 0
    wins: int = 0
    faults: int = 0
    forfeits: int = 0
    receipts: Path | None = None
    """The file to which the signed end of each match is added."""
    _seats: dict[str, int] = field(default_factory=dict)
    _logged: float = -_SECONDS_BETWEEN_LINES

    def __post_init__(self) -> None:
        """Raises UserError if the receipts cannot be written."""
        self._keep(play_pb2.PlayResponse())

    @property
    def figures(self) -> dict[str, int]:
        return {key: getattr(self, key) for key in ("matches", "wins", "faults", "forfeits")}

    def add(self, response: play_pb2.PlayResponse) -> None:
        self.name = response.welcome.name or self.name
        for notice in response.faults:
            self.faults += 1
            if self.faults <= _FAULTS_TO_LOG:
                fault = notice.fault
                log.warning("fault", match=notice.match, rule=fault.rule, received=fault.evidence)
        for incident in response.incidents:
            log.warning("incident", detail=incident.detail, received=incident.evidence)
        try:
            if response.ends:
                self._keep(response)
        except UserError as error:
            # A full disk must not cost the bot its matches.
            log.warning(str(error))
        for end in response.ends:
            # An end can come twice, and that of an abandoned match has no results.
            seat = self._seats.pop(end.match, None)
            if seat is not None and seat < len(end.results):
                self._add_result(end.match, end.results[seat])
        self._seats |= {start.match: start.seat for start in response.starts}

    def _keep(self, response: play_pb2.PlayResponse) -> None:
        try:
            if self.receipts:
                keep_receipts(self.receipts, response)
        except OSError as error:
            raise UserError(f"cannot write to {self.receipts}: {error.strerror}") from None

    def _add_result(self, match: str, result: record_pb2.SeatResult) -> None:
        played = result.outcome == record_pb2.OUTCOME_PLAYED
        self.matches += 1
        self.wins += played and result.place == 1
        self.forfeits += not played
        figure = {"score": result.score} if result.HasField("score") else {"heads": result.heads}
        log.debug("match ended", match=match, place=result.place, **figure)
        if monotonic() >= self._logged + _SECONDS_BETWEEN_LINES:
            self._logged = monotonic()
            log.info("playing", **self.figures)
