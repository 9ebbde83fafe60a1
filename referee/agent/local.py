"""Matches that an agent starts on this machine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import structlog
import trio

from referee.config import distinct_names
from referee.errors import UserError, suggestion
from referee.games import Rules
from referee.games.registry import check_house_bot
from referee.hosting import LocalVenue, VenueSettings, house_bots
from referee.match import HUMAN, WAIT, Bot, BotSpec, TimeControl, Watcher
from referee.people import Player, open_seat
from referee.records import record_line
from referee.series import named_bots, play_series, split_name
from referee.service.series import open_table
from referee.v1 import record_pb2

log = structlog.get_logger()


@dataclass(frozen=True)
class LocalTerms:
    """All from the command line. The model has no say in any of it."""

    bots: Sequence[str] = ()
    clock: TimeControl | None = None
    seed: str | None = None
    records: Path | None = None
    sandbox: bool = False


class LocalMatches:
    def __init__(self, terms: LocalTerms) -> None:
        house = [f"house:{name}" for name in house_bots()]
        self.opponents = {name: name for name in house} | dict(map(split_name, terms.bots))
        """What is run, by the name that the model may ask for."""
        for run in {WAIT, HUMAN} & set(self.opponents.values()):
            raise UserError(f"an agent's opponent is a program that can be started, not {run}")
        self._terms = terms
        self._numbers = count(1)
        self._venue: LocalVenue | None = None
        self._built = trio.Event()
        self._in_play = trio.Lock()

    async def keep_open(self) -> None:
        """Builds the bots while the first calls are answered, since a build can take minutes."""
        terms = self._terms
        await self._add_to_records("")
        private = (terms.records,) if terms.records else ()
        settings = VenueSettings(processes=1, sandbox=terms.sandbox, private=private)
        async with open_table(list(terms.bots), settings, Watcher(), None, None, None) as table:
            assert isinstance(table.venue, LocalVenue)
            self._venue = table.venue
            self._built.set()
            await trio.sleep_forever()

    def check(self, rules: Rules, opponents: Sequence[str]) -> None:
        for text in opponents:
            if text not in self.opponents:
                hint = suggestion(text[:200], self.opponents)
                raise UserError(f"{text!r:.80} is not an opponent that may be started; {hint}")
            check_house_bot(rules.name, self.opponents[text])

    async def play(self, rules: Rules, opponents: Sequence[str], player: Player) -> None:
        """Plays one match. Cancelling calls it off."""
        self.check(rules, opponents)
        number, seed = next(self._numbers), self._terms.seed
        agent, *others = named_bots(distinct_names(["agent", *opponents]))
        bots: dict[Bot, BotSpec | None] = {replace(agent, is_person=True): None}
        bots |= {
            bot: BotSpec(self.opponents[text], Path.cwd())
            for bot, text in zip(others, opponents, strict=True)
        }
        await self._built.wait()
        assert self._venue
        async with self._in_play, open_seat(self._venue.scheduler.link(agent), player):
            await play_series(
                self._venue,
                rules,
                bots,
                matches=1,
                clock=self._terms.clock,
                seed=seed if seed is None or number == 1 else f"{seed}/{number}",
                on_record=self._keep,
            )

    async def _keep(self, record: record_pb2.Record) -> None:
        if record.failure:
            log.error("the game failed", match=record.id, traceback=record.failure)
        await self._add_to_records(record_line(record))

    async def _add_to_records(self, text: str) -> None:
        """The file is never emptied, since a client starts the server again without asking."""
        if path := self._terms.records:
            try:
                async with await trio.open_file(path, "a", encoding="ascii", newline="") as file:
                    await file.write(text)
            except OSError as error:
                raise UserError(f"cannot write {path}: {error.strerror}") from None
