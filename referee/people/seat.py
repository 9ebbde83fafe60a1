"""One seat in one match, as its player knows it: a position in words, and choices.

It is made from what any bot is sent. A choice is only ever one that the turn offers, so the
referee never gets an illegal move from it, and a slip costs no fault.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from random import Random

import trio

from referee.errors import UserError
from referee.games import RULE_SETS, Event, IllegalMove, Move, sample_game
from referee.games.guide import Asked, Choice, Question, guide_of
from referee.records import OUTCOME_NAMES, score_in_words
from referee.text import clipped
from referee.v1 import play_pb2, record_pb2
from referee.wire import read_decision, read_event, read_rules, read_view

_MOST_NEWS = 60
_LONGEST_CHOICE = 100


class Slip(UserError):
    """A choice that cannot be made. The message says why, and the question stands."""


class ChoosingSeat:
    def __init__(self, start: play_pb2.MatchStart, names: Sequence[str]) -> None:
        self.match, self.index, self.names = start.match, start.seat, names
        self.rules = read_rules(start.rules)
        self.guide = guide_of(self.rules)
        self.events: list[Event | None] = []
        """None stands for a kind of event from a later revision."""
        self.question: Question | None = None
        """Set while the seat is to move."""
        self.turn = play_pb2.Turn()
        """The latest."""
        self.asked_at = 0.0
        self.results: Sequence[record_pb2.SeatResult] | None = None
        """Set once the match is over. It is empty if the match was called off or is void."""
        self._asked: Asked | None = None
        self._told = 0
        self._notices: list[str] = []

    @property
    def is_over(self) -> bool:
        return self.results is not None

    @property
    def stamp(self) -> str:
        """Names the open question, so that an answer to an earlier one can be told from it."""
        if not (self.question and self._asked):
            return ""
        return f"{self.match}/{self.turn.number}/{self._asked.begun or ''}"

    def ask(self, turn: play_pb2.Turn) -> None:
        self._add_events(turn)
        self.turn, self.asked_at = turn, trio.current_time()
        self._put(Asked(self.rules, read_view(turn), read_decision(turn), self.names))

    def end(self, end: play_pb2.MatchEnd) -> None:
        if end.results:
            self._add_events(end)
        self.results = list(end.results)

    def note_fault(self, notice: play_pb2.FaultNotice) -> None:
        outcome = "you forfeit the match" if notice.forfeited else "the referee moved for you"
        self._notices.append(f"Fault: {clipped(notice.fault.rule)}, so {outcome}.")

    def choose(self, text: str) -> Move | None:
        """Returns the move, once this choice completes it. Raises Slip."""
        if not (self.question and self._asked):
            raise Slip("the match is over" if self.is_over else "it is not your turn")
        choice = self._find(self.question, self._asked, text)
        self._told, self._notices = len(self.events), []
        if choice.is_final:
            self.question = None
            return choice.move
        self._put(self._asked._replace(begun=choice.move))
        return None

    def words(self) -> str:
        """What happened since the seat's last choice, and then its position or the result."""
        news = [event.describe(self.names) for event in self.events[self._told :] if event]
        parts = [self._notices, [f"- {line}" for line in news[-_MOST_NEWS:]]]
        if self.is_over:
            parts.append(self.result_lines())
        elif self.question and self._asked:
            parts.append(self.guide.position(self.rules, self._asked.view, self.index, self.names))
            parts.append([self.question.text + self._time_left()])
        else:
            parts.append(["It is not your turn yet."])
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def result_lines(self) -> list[str]:
        if not self.results:
            if self.rules.name in RULE_SETS:
                return ["The match was called off, and does not count."]
            return ["The match does not count: the game failed, or the match was called off."]
        lines = ["The match is over."]
        for name, result in sorted(
            zip(self.names, self.results, strict=True), key=lambda seat: seat[1].place
        ):
            score = score_in_words(self.rules, result)
            played = result.outcome == record_pb2.OUTCOME_PLAYED
            outcome = "" if played else f" ({OUTCOME_NAMES[result.outcome]})"
            lines.append(f"Place {result.place}: {name}, with {score}{outcome}")
        return lines

    def _put(self, asked: Asked) -> None:
        self._asked, self.question = asked, self.guide.ask(asked)

    def _add_events(self, message: play_pb2.Turn | play_pb2.MatchEnd) -> None:
        self.events += [None] * (message.first_event - len(self.events))
        self.events[message.first_event :] = map(read_event, message.events)

    def _time_left(self) -> str:
        if not self.turn.HasField("time_left_ms"):
            return ""
        left = self.turn.time_left_ms / 1000 - (trio.current_time() - self.asked_at)
        return f" You have {max(0, math.floor(left))} s left."

    def _find(self, question: Question, asked: Asked, text: str) -> Choice:
        words = " ".join(text[:_LONGEST_CHOICE].lower().split())
        for choice in question.choices:
            if choice.key == words:
                return choice
        if (meant := self.guide.read(asked, words)) is not None:
            for choice in question.choices:
                if choice.move == meant:
                    return choice
            self._try_on_the_rules(asked, meant)
        keys = [choice.key for choice in question.choices]
        alike = [key for key in keys if key.startswith(f"{words} ")] or keys
        raise Slip(f"{words!r} is not one of the choices; give one of: {', '.join(alike)}")

    def _try_on_the_rules(self, asked: Asked, move: Move) -> None:
        """Raises Slip in the rules' own words, unless the game cannot be simulated."""
        history = [event for event in self.events if event]
        with suppress(ValueError):
            game = sample_game(
                self.rules, self.index, asked.view, asked.decision, history, Random()
            )
            try:
                game.apply(self.index, move)
            except IllegalMove as error:
                raise Slip(str(error)) from None
