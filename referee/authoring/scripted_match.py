"""A match for one bot, steered by a script. To the bot it is a match like any other."""

import json
from collections import deque
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from referee.games import (
    ChooseAction,
    Decision,
    Event,
    GenericView,
    IllegalMove,
    Move,
    PickAction,
    View,
)
from referee.match import BotLink, Match, MatchPlan, Seat, evidence
from referee.text import printable
from referee.v1 import games_pb2, play_pb2
from referee.wire import MalformedMove, as_field, read_move, to_dict, write_move

Script = Sequence[tuple[int, Move]]
"""The first moves of a match, each with its seat."""


@dataclass(frozen=True)
class Answer:
    step: int | None
    """Which of the script's moves was due, from 1."""
    view: View
    decision: Decision
    seconds: float
    move: Move | None
    """None unless it was legal."""
    problem: str | None = None
    timed_out: bool = False
    as_scripted: bool = False

    @property
    def position(self) -> str:
        """What the bot saw and was asked, as JSON with the keys of a turn."""
        fields = as_field(self.view) | as_field(self.decision)
        turn = to_dict(play_pb2.Turn(**fields))
        return json.dumps({key: turn[key] for key in fields}, separators=(",", ":"))

    @property
    def sight(self) -> str:
        """The view, for a person."""
        view: Any = self.view
        parts = (view if isinstance(view, GenericView) else view._asdict()).items()
        words = "; ".join(f"{key} {_spelled(value)}" for key, value in parts if value != ())
        return printable(words, keep="\n")

    def in_words(self, move: Move) -> str:
        """A legal move of this turn. A plug-in's action is only a number, so it gets its label."""
        if isinstance(self.decision, ChooseAction) and isinstance(move, PickAction):
            return f"{move} ({self.decision.label_of(move.action)})"
        return str(move)


def _spelled(value: Any) -> str:
    if not isinstance(value, tuple):
        return str(value)
    if hasattr(value, "_asdict"):
        return " ".join(f"{key} {part}" for key, part in value._asdict().items())
    return (" / " if value and isinstance(value[0], tuple) else " ").join(map(_spelled, value))


class ScriptedMatch(Match):
    """The bot has one seat, and is asked for its move at the `asked` steps of the script.

    Whatever it answers there, the script's move is played. After the script it makes up to
    `own_turns` moves that count. All other moves are the defaults.
    """

    def __init__(
        self,
        plan: MatchPlan,
        link: BotLink,
        seat: int,
        script: Script = (),
        asked: Container[int] = (),
        own_turns: int = 0,
    ) -> None:
        super().__init__(plan, [self] * plan.rules.seats)
        self.link = link
        self.seat = self.seats[seat]
        self.answers: list[Answer] = []
        self.broken_off: str | None = None
        """Why the bot could not go on, if it could not."""
        self._asked = asked
        self._own_turns = own_turns
        self._scripts: list[deque[tuple[int, Move]]] = [deque() for _ in self.seats]
        for number, (mover, move) in enumerate(script, 1):
            self._scripts[mover].append((number, move))
        self._to_prompt: deque[Seat] = deque()

    @property
    def step(self) -> int | None:
        """The number of the script's next move for the bot's seat."""
        script = self._scripts[self.seat.index]
        return script[0][0] if script else None

    # As the occupant of every seat

    folder_hash = ""

    def ask(self, seat: Seat) -> None:
        if seat is self.seat and (self.step in self._asked if self.step else self._own_turns):
            self.link.ask(seat)
        else:
            self._to_prompt.append(seat)

    def withdraw(self, seat: Seat) -> None:
        if seat in self._to_prompt:
            self._to_prompt.remove(seat)
        else:
            self.link.withdraw(seat)

    def tell_fault(self, notice: play_pb2.FaultNotice) -> None:
        self.link.tell_fault(notice)

    # As the match

    def start(self) -> None:
        super().start()
        self._prompt()

    def answer(self, seat: Seat, message: games_pb2.Move, charged: float) -> None:
        move, problem = self._judge(message)
        self._note(charged, move, problem)
        if self.step:
            self._to_prompt.append(seat)
        else:
            self._own_turns = 0 if problem else self._own_turns - 1
            self.play_own(message, charged)
        self._prompt()

    def play_own(self, message: games_pb2.Move, charged: float) -> None:
        super().answer(self.seat, message, charged)

    def time_out(self, seat: Seat) -> None:
        allowed = seat.move_time + seat.bank
        self._note(allowed, None, f"no move came within {allowed:.3g} s", timed_out=True)
        self._own_turns = 0
        super().time_out(seat)
        self._prompt()

    def forfeit(self, seat: Seat, reason: str) -> None:
        self.break_off(reason)

    def break_off(self, reason: str) -> None:
        if not self.over.is_set():
            self.broken_off = reason
            self.abandon()

    def _prompt(self) -> None:
        while self._to_prompt:
            seat = self._to_prompt.popleft()
            script = self._scripts[seat.index]
            move = script.popleft()[1] if script else self.game.default_move(seat.index)
            super().answer(seat, write_move(move), 0)

    def _judge(self, message: games_pb2.Move) -> tuple[Move | None, str | None]:
        if message.HasField("error"):
            return None, f"it reported an error: {evidence(message)}"
        try:
            move = read_move(message)
            self.game.copy().apply(self.seat.index, move)
        except (IllegalMove, MalformedMove) as error:
            return None, f"{error}; it sent {evidence(message)}"
        return move, None

    def _note(
        self, seconds: float, move: Move | None, problem: str | None, timed_out: bool = False
    ) -> None:
        view, decision = self.game.view(self.seat.index), self.game.decision(self.seat.index)
        same = move is not None and self._is_scripted(move)
        self.answers.append(
            Answer(self.step, view, decision, seconds, move, problem, timed_out, same)
        )

    def _is_scripted(self, move: Move) -> bool:
        """A play can list its cards in any order, so moves are compared by their events too."""
        if not self.step:
            return False
        scripted = self._scripts[self.seat.index][0][1]
        if move == scripted:
            return True
        events = self._events_of(move)
        return bool(events) and events == self._events_of(scripted)

    def _events_of(self, move: Move) -> list[Event]:
        game = self.game.copy()
        game.apply(self.seat.index, move)
        return game.events[len(self.game.events) :]
