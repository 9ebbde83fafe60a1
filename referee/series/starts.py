"""Notices a bot that never got as far as a move, since its results would mean nothing."""

from collections.abc import Iterable

from referee.errors import UserError
from referee.match import Bot
from referee.v1 import record_pb2


class NeverStarted(UserError):
    """What the bot printed says why, so show that too."""


class Starts:
    def __init__(self) -> None:
        self._answered: set[str] = set()
        self._only_void: dict[str, bool] = {}
        """A game that fails can do so before a bot's first turn, which says nothing of the bot."""

    def add(self, record: record_pb2.Record) -> None:
        names = [seat.name for seat in record.seats]
        if not self._answered.issuperset(names):
            for name in names:
                self._only_void[name] = self._only_void.get(name, True) and bool(record.failure)
            self._answered.update(
                names[step.seat]
                for step in record.steps
                if step.HasField("micros") and step.fault.kind != record_pb2.FAULT_KIND_TIMEOUT
            )
            # A plug-in game can end before a seat's first turn.
            played = (s for s in record.seats if s.result.outcome == record_pb2.OUTCOME_PLAYED)
            self._answered.update(seat.name for seat in played)

    def missing(self, bots: Iterable[Bot]) -> Bot | None:
        silent = (bot for bot in bots if bot.name not in self._answered)
        return next((bot for bot in silent if not self._only_void.get(bot.name)), None)

    def check(self, bots: Iterable[Bot]) -> None:
        if bot := self.missing(bots):
            raise NeverStarted(
                f"{bot.name} never started, or answered no turn, so there is no result; "
                "try `referee check` on it"
            )
