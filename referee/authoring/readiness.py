"""`referee check`: takes a bot through all that a tournament can ask of it."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Literal

import trio

from referee.authoring.exercises import (
    Dropped,
    Stale,
    from_the_start,
    in_situation,
    short_rules,
    usual_rules,
)
from referee.authoring.harness import BotHarness, Candidate, open_harness
from referee.authoring.scripted_match import Answer, ScriptedMatch
from referee.config import Terms
from referee.errors import UserError
from referee.games import Rules
from referee.games.generic.game import failure_of
from referee.games.registry import ANY_PLUG_IN, game_names, how_to_claim, is_claimed
from referee.games.situations import situations
from referee.match import TimeControl
from referee.text import clipped
from referee.v1 import record_pb2

_MOST_AT_ONCE = 4
_SHORT_MATCH = 8
_BRIEF_MATCH = 14
"""Turns enough to see the end of a round of 6 nimmt!, and the start of the next."""
_MOST_TIMEOUTS = 3
_STRAYS = (
    record_pb2.INCIDENT_KIND_REPEATED,
    record_pb2.INCIDENT_KIND_NOT_YOURS,
    record_pb2.INCIDENT_KIND_GARBAGE,
    record_pb2.INCIDENT_KIND_LIMIT,
)

_HELLO = (
    "dial REFEREE_ADDRESS with REFEREE_TOKEN, and send a hello that names rule sets; "
    "a Python bot ends with run(MyBot); one that prints lines is started as stdio:COMMAND"
)
_CRASH = "mend the error that it printed; a bot that plays by lines is started as stdio:COMMAND"
_WHOLE_MATCH = "check what the bot carries from one turn or round to the next"
_AT_ONCE = "keep what the bot remembers apart by `match`, or claim only one match in `capacity`"
_STALE = (
    "after a fault notice or an incident, play on from the next turn's view: "
    "the referee has played the default in place of the bot's move"
)
_DROPPED = (
    "when a stream ends with no goodbye, dial again, send a new hello, "
    "and answer the turns that are sent again"
)
_TIMEOUT = "answer every turn in time, with its id in `turn`; a stdio bot must flush each line"
_STRAY = "send one move for each turn, with its id in `turn`, and nothing else"
_SPEED = "think less: time beyond the move time comes out of a bank that a long match uses up"


@dataclass(frozen=True)
class Check:
    name: str
    game: str | None
    status: Literal["passed", "failed", "skipped"]
    turns: int = 0
    median_ms: float | None = None
    slowest_ms: float | None = None
    problem: str = ""
    fix: str = ""
    position: str = ""
    """What the bot saw and was asked when it failed."""


@dataclass
class Report:
    bot: str
    version: str = ""
    rule_sets: list[str] = field(default_factory=list)
    """Those that were checked."""
    checks: list[Check] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    """The end of what the bot printed."""
    game_failure: str = ""
    """The first traceback of a plug-in game. It cut a match short, and is not the bot's fault."""

    @property
    def passed(self) -> bool:
        return all(check.status == "passed" for check in self.checks)


async def check_bot(
    candidate: Candidate,
    clock: TimeControl,
    games: Sequence[str] = (),
    on_check: Callable[[Check], None] = lambda check: None,
) -> Report:
    """Check the bot in `games`, or in all that it claims if none is given. Raises UserError."""
    report = Report(candidate.name)

    def add(check: Check) -> None:
        report.checks.append(check)
        on_check(check)

    async with open_harness(candidate, clock) as harness:
        add(await _check_hello(harness, clock, games, report))
        if report.passed:
            examiner = _Examiner(harness, clock, add)
            await examiner.examine(report.rule_sets)
            report.game_failure = examiner.game_failure
    report.output = candidate.last_output
    return report


async def check_briefly(
    harness: BotHarness, clock: TimeControl, terms: Sequence[Terms]
) -> list[Check]:
    """Its hello and a round or so, in the first game of `terms` that it claims.

    It fails if it claims none of them. With no terms, any game will do.
    """
    report, games = Report(harness.candidate.name), [each.game for each in terms]
    report.checks.append(await _check_hello(harness, clock, (), report, one_of=games))
    if report.passed:
        rules = usual_rules(report.rule_sets[0], terms)
        await _Examiner(harness, clock, report.checks.append).examine_briefly(rules)
    return report.checks


async def _check_hello(
    harness: BotHarness,
    clock: TimeControl,
    games: Sequence[str],
    report: Report,
    one_of: Sequence[str] = (),
) -> Check:
    began = trio.current_time()
    problem = await harness.wait_for_start(clock.start)
    if not problem and (hello := harness.link.hello):
        claimed = clipped(", ".join(hello.rule_sets))
        report.version = hello.version
        known = dict.fromkeys(one_of or game_names())
        report.rule_sets = list(games) or [
            game for game in known if is_claimed(game, hello.rule_sets)
        ]
        for game in games:
            if not is_claimed(game, hello.rule_sets):
                raise UserError(
                    f"{report.bot} plays only {claimed}; choose one of those, or teach it {game}"
                    + how_to_claim(game)
                )
        if not report.rule_sets and one_of:
            problem = f"it plays only {claimed}, and not {' or '.join(known)}"
            fix = f"teach it {one_of[0]}{how_to_claim(one_of[0])}"
            return Check("hello", None, "failed", problem=problem, fix=fix)
        if not report.rule_sets:
            problem = f"it claims {claimed}, and the rule sets are {', '.join(known)}"
            if ANY_PLUG_IN in hello.rule_sets:
                problem = "it plays only plug-in games, and none is loaded; name one with --game"
    if problem:
        crashed = problem.startswith("its process") and not problem.endswith("status 0")
        return Check("hello", None, "failed", problem=problem, fix=_CRASH if crashed else _HELLO)
    return Check("hello", None, "passed", slowest_ms=_ms(trio.current_time() - began))


class _Examiner:
    def __init__(self, harness: BotHarness, clock: TimeControl, add: Callable[[Check], None]):
        self._harness = harness
        self._incidents = harness.candidate.incidents
        self._clock = clock
        self._add = add
        self._answers: list[Answer] = []
        self._gone: str | None = None
        """Why no more checks can be made."""
        self.game_failure = ""

    async def examine(self, games: Sequence[str]) -> None:
        clock, link = self._clock, self._harness.link
        for game in games:
            for situation in situations(short_rules(game, 1)):
                positions = in_situation(link, game, clock, situation)
                await self._check(situation.name, game, situation.advice, positions)
            whole = from_the_start(link, usual_rules(game), clock, sys.maxsize)
            await self._check("whole match", game, _WHOLE_MATCH, [whole])
        game, numbers = games[0], range(1, _MOST_AT_ONCE + 1)
        rules = usual_rules(game)
        several = [from_the_start(link, rules, clock, _SHORT_MATCH, number=n) for n in numbers]
        await self._check("matches at once", game, _AT_ONCE, several, together=True)
        stale = from_the_start(link, rules, clock, _SHORT_MATCH, Stale)
        await self._check("stale move", game, _STALE, [stale])
        # However short the move time, a bot may pause before it dials again.
        patient = replace(clock, bank=max(clock.bank, min(clock.start, 10)))
        dropped = from_the_start(link, rules, patient, _SHORT_MATCH, Dropped)
        await self._check("dropped connection", game, _DROPPED, [dropped])
        self._add(self._check_strays())
        self._add(self._check_speed())

    async def examine_briefly(self, rules: Rules) -> None:
        match = from_the_start(self._harness.link, rules, self._clock, _BRIEF_MATCH)
        await self._check("short match", rules.name, _WHOLE_MATCH, [match])

    async def _check(
        self,
        name: str,
        game: str,
        advice: str,
        scripted_matches: Iterable[ScriptedMatch],
        together: bool = False,
    ) -> None:
        if gone := await self._why_gone():
            self._add(Check(name, game, "skipped", problem=gone))
            return
        known, played = len(self._incidents), []
        async with trio.open_nursery() as nursery:
            for scripted_match in scripted_matches:
                played.append(scripted_match)
                if together and self._harness.link.has_room:
                    await nursery.start(self._harness.play_scripted, scripted_match)
                elif not together:
                    await self._harness.play_scripted(scripted_match)
                    if scripted_match.broken_off or any(
                        answer.problem for answer in scripted_match.answers
                    ):
                        break
        answers = [answer for scripted_match in played for answer in scripted_match.answers]
        self._answers += answers
        for scripted_match in played:
            self.game_failure = self.game_failure or failure_of(scripted_match.game) or ""
        check = _timed(Check(name, game, "passed"), answers)
        self._add(_verdict(check, advice, played, self._incidents[known:]))

    async def _why_gone(self) -> str | None:
        if sum(answer.timed_out for answer in self._answers) >= _MOST_TIMEOUTS:
            self._gone = f"it has run out of time {_MOST_TIMEOUTS} times"
        if not self._gone:
            # A process that has ended is started again. One that hangs is not worth much waiting.
            restarting = self._harness.link.connection is None
            seconds = min(self._clock.start, 20 if restarting else 2)
            self._gone = await self._harness.wait_until_ready(seconds)
        return self._gone

    def _check_strays(self) -> Check:
        if stray := _first_stray(self._incidents):
            return Check("nothing but moves", None, "failed", problem=stray, fix=_STRAY)
        return Check("nothing but moves", None, "passed")

    def _check_speed(self) -> Check:
        answers = [answer for answer in self._answers if not answer.timed_out]
        if not answers:
            return Check("speed", None, "skipped", problem=self._gone or "it made no move")
        check = _timed(Check("speed", None, "passed"), answers)
        slow = sum(answer.seconds > self._clock.move for answer in answers)
        if 2 * slow > len(answers):
            problem = f"{slow} of {len(answers)} moves took more than {self._clock.move:g} s"
            return replace(check, status="failed", problem=problem, fix=_SPEED)
        return check


def _verdict(
    check: Check,
    advice: str,
    played: Sequence[ScriptedMatch],
    incidents: Sequence[record_pb2.Incident],
) -> Check:
    failed = replace(check, status="failed", fix=advice)
    for scripted_match in played:
        for answer in scripted_match.answers:
            if answer.problem is None:
                continue
            failed = replace(failed, problem=answer.problem, position=answer.position)
            if answer.timed_out and not isinstance(scripted_match, Dropped | Stale):
                failed = replace(failed, fix=_TIMEOUT)
            elif answer.problem.startswith("it reported an error"):
                failed = replace(failed, fix="mend the error; the bot's output is below")
            return failed
        if scripted_match.broken_off:
            return replace(failed, problem=scripted_match.broken_off)
    ended = sum(incident.kind == record_pb2.INCIDENT_KIND_DISCONNECTED for incident in incidents)
    if ended > sum(isinstance(scripted_match, Dropped) for scripted_match in played):
        return replace(failed, problem="it ended its stream in the middle of a match")
    return check


def _timed(check: Check, answers: Sequence[Answer]) -> Check:
    if not (times := [answer.seconds for answer in answers]):
        return check
    return replace(
        check, turns=len(times), median_ms=_ms(median(times)), slowest_ms=_ms(max(times))
    )


def _first_stray(incidents: Iterable[record_pb2.Incident]) -> str | None:
    for incident in incidents:
        if incident.kind in _STRAYS:
            return ": ".join(filter(None, [incident.detail, incident.evidence]))
    return None


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 2)
