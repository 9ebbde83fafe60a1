"""What a venue needs to know of the tournament or series whose matches it plays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from referee.match.bot_spec import BotSpec
from referee.match.journal import Journal
from referee.match.plan import Bot, Conditions, MatchPlan
from referee.v1 import record_pb2


@dataclass(frozen=True)
class Field:
    """The bots that are in a tournament and not withdrawn."""

    dialling_in: Sequence[Bot]
    hosted: int
    given_up: Sequence[Bot] = ()
    """Those that dial in and were absent the last time that they were due to play."""
    other_divisions: Sequence["Field"] = ()
    """In a league. A small division alone cannot tell an outage from a few absences."""


class Ledger(Protocol):
    """Call `Venue.changed` when one of its answers changes, since tables may be waiting for it."""

    @property
    def conditions(self) -> Conditions: ...

    @property
    def paused(self) -> bool:
        """While true, no match starts and no roll is called."""

    def spec(self, bot: Bot) -> BotSpec | None:
        """How to start the bot, or None if it dials in.

        Another answer means a new version. A table that has begun keeps the one it began with.
        """

    def skip_reason(self, bot: Bot) -> str | None:
        """Why the bot's matches go ahead without it, if they do."""

    def is_ejected(self, bot: Bot) -> bool:
        """Whether the bot also loses the matches that it had begun before it was to be skipped."""
        return False

    @property
    def field(self) -> Field | None:
        """With None, absent bots forfeit however many they are."""
        return None

    def note_wait(self, bots: Sequence[Bot]) -> None:
        """Play is waiting for these bots without limit. With none, it has stopped waiting."""
        return

    def journal(self, plan: MatchPlan) -> Journal | None:
        """Where the match's steps are stored as it goes, if it must outlast the referee."""
        return None

    @property
    def resumes(self) -> bool:
        """Whether a match with a journal that is stopped now will go on later."""
        return False

    async def begin(self, plan: MatchPlan) -> None:
        """No bot hears of the match before this returns."""

    async def finish(self, record: record_pb2.Record) -> None:
        """No bot hears of the result before this returns."""
