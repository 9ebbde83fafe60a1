"""The MCP server and its five tools."""

import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from importlib.metadata import version
from importlib.util import find_spec
from inspect import getdoc
from typing import Any

import trio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

from referee.agent.local import LocalMatches
from referee.agent.remote import stay_connected
from referee.authoring.relay import Uplink
from referee.errors import UserError
from referee.games import InvalidRules, make_rules
from referee.games.generic.state import Option
from referee.games.guide import guide_of
from referee.games.registry import game_names, rule_set_of
from referee.people import ChoosingSeat, Player, Slip, by_seat
from referee.records import OUTCOME_NAMES, heads_of
from referee.text import clipped

PATIENCE = 20.0
"""Seconds for which a call waits for the other seats. Clients give up after 30 or 60."""

_USUAL_SEATS = 4
_HOW_TO_PLAY = (
    "Then call move with the `choice` of one of the `choices`, again and again, until `over` is "
    "true. While `choices` is empty, call get_turn."
)


class OfferedChoice(BaseModel):
    choice: str
    text: str


class Position(BaseModel):
    over: bool
    text: str
    choices: list[OfferedChoice]


class SeatResult(BaseModel):
    seat: int
    name: str
    you: bool
    place: int
    heads: int | None = Field(None, exclude_if=lambda heads: heads is None)
    """A plug-in game has none."""
    score: float
    outcome: str
    faults: int


class Result(BaseModel):
    over: bool
    text: str
    seats: list[SeatResult]


@dataclass
class _Sitting:
    """One local match, or all the matches of one visit to a remote referee."""

    player: Player
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    has_ended: bool = False
    error: UserError | None = None
    shown: str = ""
    """The stamp of the last question that the model was given."""
    finished: ChoosingSeat | None = None

    async def run(self, play: Callable[[Player], Awaitable[None]]) -> None:
        try:
            with self.scope:
                await play(self.player)
        except* UserError as errors:
            self.error = _first(errors)
        self.has_ended = True
        self.player.notify()


class Agent:
    """The docstrings of its tools are what the model reads."""

    def __init__(self, place: LocalMatches | Uplink, nursery: trio.Nursery) -> None:
        self._place, self._nursery = place, nursery
        self._sitting: _Sitting | None = None

    def server(self) -> MCPServer:
        start = "Call get_turn to take your seat in a tournament, in which a clock runs."
        if isinstance(self._place, LocalMatches):
            start = f"Call new_match with opponents from: {', '.join(self._place.opponents)}."
        openspiel = ["openspiel:NAME, such as openspiel:go"] if find_spec("pyspiel") else []
        games = f"The games are {', '.join([*game_names(), *openspiel])}."
        server: MCPServer = MCPServer(
            "nimmt-referee",
            instructions=f"Play games against bots. Read the rules. {start} {_HOW_TO_PLAY}",
            version=version("nimmt-referee"),
            log_level="WARNING",
        )
        more = {"rules": games, "new_match": f"{games} {start}"}
        for tool in (self.rules, self.new_match, self.get_turn, self.move, self.result):
            description = f"{getdoc(tool)} {more.get(tool.__name__, '')}".strip()
            server.add_tool(_explaining(tool), description=description)
        return server

    async def rules(self, game: str) -> str:
        """The rules of a game: those of your match if you are playing it, or else for 4 seats."""
        seat = self._sitting.player.seat if self._sitting else None
        if seat and seat.rules.name == game:
            return "\n".join(seat.guide.rules(seat.rules))
        seats = rule_set_of(game[:64]).seats
        rules = make_rules(game, min(max(_USUAL_SEATS, seats[0]), seats[-1]))
        sizes = [f"It can be played by {seats[0]} to {seats[-1]} seats."] if len(seats) > 1 else []
        return "\n".join([*guide_of(rules).rules(rules), *sizes])

    async def new_match(
        self, game: str, opponents: list[str], options: dict[str, Option] | None = None
    ) -> Position:
        """Starts a match with one seat for each opponent, and returns your first turn.

        It calls off a match that is not over. The options {"rounds": 1} make a short match of
        6nimmt or 11nimmt.
        """
        if not isinstance(self._place, LocalMatches):
            raise UserError("the remote referee decides your matches; call get_turn")
        # In JSON, 2.0 is as good a whole number as 2.
        given = {
            key: int(value) if isinstance(value, float) and value.is_integer() else value
            for key, value in (options or {}).items()
        }
        rules = make_rules(game[:64], len(opponents) + 1, given)
        self._place.check(rules, opponents)
        guide_of(rules)
        self._sit(Player("mcp"), partial(self._place.play, rules, opponents))
        return await self.get_turn()

    async def get_turn(self) -> Position:
        """Your position in words, and your choices. It waits up to 20 seconds for your turn."""
        if isinstance(self._place, Uplink) and self._sitting is None:
            self._sit(Player("mcp", by_seat), partial(stay_connected, self._place))
        sitting = self._current()
        player = sitting.player
        with trio.move_on_after(PATIENCE):
            await player.wait_until(lambda: player.needs_attention() or sitting.has_ended)
        if seat := player.needs_attention():
            return self._position(sitting, seat)
        if sitting.error:
            if self._sitting is sitting:
                self._sitting = None
            raise sitting.error
        if not sitting.has_ended:
            waiting = "It is not your turn yet." if player.seat else "No match has begun yet."
            return Position(over=False, text=f"{waiting} Call get_turn again.", choices=[])
        lines = sitting.finished.result_lines() if sitting.finished else []
        return Position(over=True, text="\n".join([*lines, self._what_next(sitting)]), choices=[])

    async def move(self, choice: str | int) -> Position:
        """Makes one of your choices, and returns what get_turn would.

        Some moves take several choices. One that is not allowed is explained, and costs nothing.
        """
        sitting = self._current()
        seat, slip = sitting.player.seat, None
        try:
            if seat is None:
                raise Slip("you are in no match")
            if seat.question and seat.stamp != sitting.shown:
                raise Slip("this is a turn that you had not seen")
            sitting.player.choose(seat, str(choice))
        except Slip as error:
            slip = error
        position = await self.get_turn()
        if slip:
            position.text = f"Nothing was played: {slip}.\n\n{position.text}"
        return position

    async def result(self) -> Result:
        """The places and scores of your last match that is over."""
        sitting = self._current()
        now = sitting.player.seat
        seat = now if now and now.is_over else sitting.finished
        if seat is None:
            return Result(over=False, text="No match of yours is over yet.", seats=[])
        seats = [
            SeatResult(
                seat=index,
                name=seat.names[index],
                you=index == seat.index,
                place=result.place,
                heads=None if result.HasField("score") else result.heads,
                score=seat.rules.score(heads_of(result)),
                outcome=OUTCOME_NAMES[result.outcome],
                faults=result.faults,
            )
            for index, result in enumerate(seat.results or ())
        ]
        return Result(over=True, text="\n".join(seat.result_lines()), seats=seats)

    def _sit(self, player: Player, play: Callable[[Player], Awaitable[None]]) -> None:
        if self._sitting:
            self._sitting.scope.cancel()
        self._sitting = _Sitting(player)
        self._nursery.start_soon(self._sitting.run, play)

    def _current(self) -> _Sitting:
        if self._sitting is None:
            first = "get_turn" if isinstance(self._place, Uplink) else "new_match"
            raise UserError(f"you have no seat yet; call {first}")
        return self._sitting

    def _position(self, sitting: _Sitting, seat: ChoosingSeat) -> Position:
        if seat.is_over:
            sitting.finished = seat
            sitting.player.leave(seat)
            text = f"{seat.words()}\n{self._what_next(sitting)}"
            return Position(over=True, text=text, choices=[])
        sitting.shown = seat.stamp
        offered = seat.question.choices if seat.question else []
        choices = [OfferedChoice(choice=each.key, text=each.text) for each in offered]
        return Position(over=False, text=f"{seat.rules.name}\n{seat.words()}", choices=choices)

    def _what_next(self, sitting: _Sitting) -> str:
        if isinstance(self._place, LocalMatches):
            return "Call new_match to play again."
        if sitting.has_ended and not sitting.player.seat:
            return "The referee has no more matches for you."
        return "Call get_turn now, since your next match may have begun."


async def serve_on_stdio(place: LocalMatches | Uplink) -> None:
    """Returns when the client closes standard input."""
    # The SDK cannot be cancelled while it reads. It gets a pipe, which is closed at a signal.
    reading, writing = os.pipe()
    sys.stdin = open(reading, encoding="utf-8")  # noqa: SIM115, PTH123

    async def pass_on_input() -> None:
        with open(writing, "wb") as pipe, suppress(OSError):  # noqa: PTH123
            while data := await trio.to_thread.run_sync(os.read, 0, 4096, abandon_on_cancel=True):
                await trio.to_thread.run_sync(pipe.write, data)
                await trio.to_thread.run_sync(pipe.flush)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(pass_on_input)
        if isinstance(place, LocalMatches):
            nursery.start_soon(place.keep_open)
        await Agent(place, nursery).server().run_stdio_async()
        nursery.cancel_scope.cancel()


def _explaining(tool: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """The SDK withholds the text of any error but its own from the model."""

    @wraps(tool)
    async def explained(**arguments: Any) -> Any:
        try:
            return await tool(**arguments)
        except (UserError, InvalidRules) as error:
            raise ToolError(clipped(str(error))) from None

    return explained


def _first(error: BaseException) -> UserError:
    if isinstance(error, BaseExceptionGroup):
        return _first(error.exceptions[0])
    assert isinstance(error, UserError)
    return error
