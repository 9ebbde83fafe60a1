"""`referee ask`: puts the turns of recorded matches to a bot again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import structlog
import trio

from referee.authoring.harness import BotHarness, Candidate, open_harness
from referee.authoring.scripted_match import Answer, ScriptedMatch
from referee.errors import UserError
from referee.games.registry import is_claimed
from referee.match import Bot, Conditions, MatchPlan
from referee.records import file_position, no_such_bot, replayable_records
from referee.text import clipped
from referee.v1 import record_pb2
from referee.wire import read_move, read_rules

log = structlog.get_logger()

_SECONDS_TO_WONDER = 10


@dataclass(frozen=True)
class Question:
    """One seat of one recorded match."""

    position: int
    """Of the record in its file, from 1."""
    record: record_pb2.Record
    seat: int
    steps: frozenset[int]
    """The moves to ask about, numbered from 1 as `show` and `verify` number them."""


@dataclass(frozen=True)
class Difference:
    question: Question
    answer: Answer

    @property
    def recorded(self) -> record_pb2.Step:
        return self.question.record.steps[(self.answer.step or 0) - 1]

    @property
    def fault(self) -> str | None:
        """Why the recorded move is the referee's default, if it is."""
        if not self.recorded.HasField("micros"):
            return "it left the match without an answer"
        return self.recorded.fault.rule or None


@dataclass
class AskSummary:
    """What `ask_again` asked, with matches by their positions in the file."""

    matches: set[int] = field(default_factory=set)
    turns: int = 0
    different: int = 0
    unplayed: set[int] = field(default_factory=set)
    """The matches of games that the bot does not play."""


def read_questions(
    path: str, name: str, match: str | None, seat: str | None, move: int | None
) -> list[Question]:
    """The turns of `seat`, a name or a number. By default, those of `name`, or else all."""
    records = dict(replayable_records(path, match))
    names = dict.fromkeys(each.name for record in records.values() for each in record.seats)
    if seat is None and move is None and name in names:
        seat = name
    elif seat is None and move is None:
        log.warning(
            "no seat has this bot's name, so it is asked every seat's turns; --seat picks one",
            bot=name,
            seats=[clipped(known) for known in list(names)[:50]],
        )
    numbered = seat not in names
    questions = [
        Question(position, record, index, steps)
        for position, record in records.items()
        for index, each in enumerate(record.seats)
        if seat in (None, str(index) if numbered else each.name)
        if (steps := _asked_steps(record, index, move))
    ]
    if questions:
        return questions
    if seat is not None and numbered and not seat.isdecimal():
        raise no_such_bot(file_position(path), seat, records.values())
    which = (f" numbered {move}" if move else "") + (f" by seat {seat}" if seat else "")
    raise UserError(
        f"{file_position(path)} has no move{which} that a bot was asked for; see `referee show`"
    )


async def ask_again(
    candidate: Candidate,
    questions: Sequence[Question],
    start_seconds: float,
    on_difference: Callable[[Difference], None],
) -> AskSummary:
    """Raises UserError, also if the bot stops."""
    summary = AskSummary()
    async with open_harness(candidate, clock=None) as harness:
        trouble = await harness.wait_for_start(start_seconds)
        claimed = list(harness.link.hello.rule_sets) if harness.link.hello else []
        for question in () if trouble else questions:
            if not is_claimed(question.record.rules.name, claimed):
                summary.unplayed.add(question.position)
                continue
            scripted_match = await _play_scripted(
                harness, question, again=question.position in summary.matches
            )
            summary.matches.add(question.position)
            summary.turns += len(scripted_match.answers)
            for difference in _differences(question, scripted_match):
                summary.different += 1
                on_difference(difference)
            if scripted_match.broken_off:
                where = f"at move {scripted_match.step} of match {question.position}"
                trouble = f"{where}, {scripted_match.broken_off}"
                break
    if trouble:
        output = "".join(f"\n  | {line}" for line in candidate.last_output)
        raise UserError(f"{candidate.name}: {trouble}; try `referee check` on it{output}")
    if not summary.matches:
        raise UserError(
            f"{candidate.name} plays only {clipped(', '.join(claimed))}; "
            f"give it records of those, or teach it {questions[0].record.rules.name}"
        )
    return summary


def _asked_steps(record: record_pb2.Record, seat: int, move: int | None) -> frozenset[int]:
    """The moves that the bot was asked for, and the one at which it left, as after a crash."""
    own = {number: step for number, step in enumerate(record.steps, 1) if step.seat == seat}
    asked = [number for number, step in own.items() if step.HasField("micros")]
    result = record.seats[seat].result
    if result.outcome == record_pb2.OUTCOME_FORFEIT and result.faults < record.fault_limit:
        asked = list(own)[: len(asked) + 1]
    return frozenset(number for number in asked if move in (None, number))


async def _play_scripted(harness: BotHarness, question: Question, again: bool) -> ScriptedMatch:
    record, origin = question.record, question.record.origin
    plan = MatchPlan(
        # A bot never has two seats in one match, so it may file what it knows by the match alone.
        id=f"{record.id}-{question.seat}" if again else record.id,
        conditions=Conditions("ask", "ask", "", record.rules.name, None, record.fault_limit),
        round=origin.round,
        table=origin.table,
        index=origin.index,
        attempt=origin.attempt,
        rules=read_rules(record.rules),
        bots=tuple(Bot(seat.bot_id, seat.name) for seat in record.seats),
        deal_label=record.deal.label,
        secret=bytes.fromhex(record.deal.secret),
    )
    script = [(step.seat, read_move(step.move)) for step in record.steps]
    scripted_match = ScriptedMatch(plan, harness.link, question.seat, script, question.steps)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_say_when_stuck, scripted_match, question)
        await harness.play_scripted(scripted_match)
        nursery.cancel_scope.cancel()
    return scripted_match


async def _say_when_stuck(scripted_match: ScriptedMatch, question: Question) -> None:
    """With no clock, a bot that will never answer looks just like one at a breakpoint."""
    step = None
    while step is None or step != scripted_match.step:
        step = scripted_match.step
        await trio.sleep(_SECONDS_TO_WONDER)
    log.info(
        "waiting for the bot; --bot-output - shows what it prints, and a stdio bot must flush",
        match=question.position,
        move=step,
    )


def _differences(question: Question, scripted_match: ScriptedMatch) -> Iterator[Difference]:
    for answer in scripted_match.answers:
        difference = Difference(question, answer)
        if not answer.as_scripted or difference.fault:
            yield difference
