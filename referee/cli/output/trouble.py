"""Sums up each bot's faults and incidents once play is over."""

import re
import shlex
import sys
import tempfile
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from referee.games.generic.loading import named_files
from referee.match import Bot, BotSpec
from referee.records import fault_name, incident_name, moved_at_failure, record_line
from referee.text import counted, printable
from referee.v1 import record_pb2

log = structlog.get_logger()

_OUTPUT_LINES = 20
_MOST_BOTS_REPORTED = 20
_MATCHES_KEPT = 64
# The kits and the stdio bridge print this line after a crash, and the next for any match's fault.
_CRASH = re.compile(r"the error above was in match (\w{1,64}), at turn number (\d{1,9})")
_NOTICE = re.compile(r"fault in match |stdio: fault at turn ")


@dataclass(frozen=True)
class _Move:
    record: record_pb2.Record
    number: int
    """From 1, as `show` and `ask` count."""

    @property
    def step(self) -> record_pb2.Step:
        return self.record.steps[self.number - 1]

    def __str__(self) -> str:
        fault, where = self.step.fault, f"match {self.record.id}, move {self.number}"
        return _with_evidence(f"{where}: {fault.rule}", fault.evidence) if fault.rule else where


@dataclass
class _Trouble:
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    """One example of each kind of trouble."""
    first_fault: _Move | None = None
    matches: deque[record_pb2.Record] = field(default_factory=lambda: deque(maxlen=_MATCHES_KEPT))
    """The latest in which it had a fault or forfeited, since only its latest output is kept."""

    def note(self, kind: str, example: str) -> None:
        self.counts[kind] += 1
        self.examples.setdefault(kind, example)


class Troubles:
    def __init__(self) -> None:
        self._bots: defaultdict[str, _Trouble] = defaultdict(_Trouble)
        self._outputs: dict[str, list[str]] = {}
        self._runs: dict[str, str] = {}
        self._records: Path | None = None
        self._void: record_pb2.Record | None = None
        """The first match in which the game failed. The others are only counted."""
        self._voids = 0
        self._void_movers: Counter[str] = Counter()

    def offer_ask(self, bots: Mapping[Bot, BotSpec | None], records: Path | None) -> None:
        """The report will give these bots a command that puts a failed turn to them again."""
        self._runs = {bot.name: spec.run for bot, spec in bots.items() if spec}
        self._records = records

    def add_match(self, record: record_pb2.Record) -> None:
        if record.failure:
            self._void, self._voids = self._void or record, self._voids + 1
            self._void_movers.update(seat.name for seat in moved_at_failure(record))
        for index, seat in enumerate(record.seats):
            if seat.result.faults:
                self._add_faults(record, index)
            failed = seat.result.faults or seat.result.outcome == record_pb2.OUTCOME_FORFEIT
            # A tournament can have thousands of bots, and only a few are reported.
            if failed and (seat.name in self._runs or len(self._bots) <= _MOST_BOTS_REPORTED):
                self._bots[seat.name].matches.append(record)

    def add_incident(self, bot: Bot, incident: record_pb2.Incident) -> None:
        kind = f"{incident_name(incident).replace('_', ' ')} incident"
        self._bots[bot.name].note(kind, _with_evidence(incident.detail, incident.evidence))

    def add_output(self, bot: Bot, text: str) -> None:
        self._outputs[bot.name] = [line[:300] for line in text.splitlines()[-10 * _OUTPUT_LINES :]]

    def report(self, as_json: bool) -> None:
        """Call it only after play, since evidence and output can show a hand."""
        if void := self._void:
            words = f"the game failed, which voided {counted(self._voids, 'match')}"
            movers = dict(self._void_movers.most_common(_MOST_BOTS_REPORTED))
            if as_json:
                log.warning(words, match=void.id, moved=movers, traceback=void.failure)
            else:
                if counts := ", ".join(f"{name} ({n:,})" for name, n in movers.items()):
                    words += f". It failed at the moves of {counts}"
                failure = printable(void.failure, keep="\n")
                print(f"referee: {words}. In match {void.id}:\n{failure}", file=sys.stderr)
        names = [name for name, trouble in self._bots.items() if trouble.counts]
        for name in names[:_MOST_BOTS_REPORTED]:
            self._report_on(name, self._bots[name], as_json)
        if (more := len(names) - _MOST_BOTS_REPORTED) > 0:
            log.warning("more bots had trouble", bots=more)

    def _add_faults(self, record: record_pb2.Record, seat: int) -> None:
        trouble = self._bots[record.seats[seat].name]
        for number, step in enumerate(record.steps, 1):
            if step.seat == seat and step.HasField("fault"):
                move = _Move(record, number)
                trouble.note(f"{fault_name(step.fault)} fault", str(move))
                trouble.first_fault = trouble.first_fault or move

    def _report_on(self, name: str, trouble: _Trouble, as_json: bool) -> None:
        printed, examples = self._outputs.get(name, []), dict(trouble.examples)
        crash, output = _last_crash(name, trouble.matches, printed)
        heading = f"The end of its output{', from all its matches' if trouble.matches else ''}:"
        if crash:
            heading = f"What it printed at move {crash.number} of match {crash.record.id}:"
            if crash.step.HasField("fault"):
                examples[f"{fault_name(crash.step.fault)} fault"] = str(crash)
        # A stack in Go or Java is long, and has the bot's own line at its top.
        output = output[-3 * _OUTPUT_LINES :] if crash else _folded(output)[-_OUTPUT_LINES:]
        ask = self._ask_line(name, crash or trouble.first_fault, trouble.matches)
        if as_json:
            figures = {"counts": trouble.counts, "examples": examples}
            log.warning("trouble", bot=name, **figures, output=output, ask=ask)
            return
        lines = [f"{name} had trouble:"]
        for kind, count in trouble.counts.items():
            such_as = ", such as" if count > 1 else ""
            lines.append(f"  {counted(count, kind)}{such_as}: {examples[kind]}")
        if output:
            lines += [f"  {heading}", *(f"  | {line}" for line in output)]
        if ask:
            lines += ["  To make it happen again:", f"    {ask}"]
        elif name in self._runs and "exited incident" in trouble.counts:
            lines += ["  To see what to fix:", f"    referee check {shlex.quote(self._runs[name])}"]
        print("\n".join(lines), end="\n\n", file=sys.stderr)

    def _ask_line(
        self, name: str, move: _Move | None, matches: Sequence[record_pb2.Record]
    ) -> str | None:
        """A process that dies leaves all its open matches, so with no move they are all asked."""
        if name not in self._runs or not (move or matches):
            return None
        if not (path := self._records or _saved([move.record] if move else matches)):
            return None
        which = ["--seat", name]
        if move:
            which = ["--match", move.record.id, "--move", str(move.number), "--bot-output", "-"]
        games = [word for file in named_files() for word in ("--load-game", file)]
        return shlex.join(["referee", *games, "ask", self._runs[name], str(path), *which])


def _last_crash(
    name: str, matches: Sequence[record_pb2.Record], printed: list[str]
) -> tuple[_Move | None, list[str]]:
    """The last crash that the output names and its own lines, or else None and all the output."""
    records = {record.id: record for record in matches}
    marks = [(at, found) for at, line in enumerate(printed) if (found := _CRASH.fullmatch(line))]
    starts = [0, *(at + 1 for at, _ in marks)]
    for start, (end, found) in reversed(list(zip(starts, marks, strict=False))):
        if not (record := records.get(found[1])):
            continue
        own = [n for n, step in enumerate(record.steps, 1) if record.seats[step.seat].name == name]
        if int(found[2]) < len(own):
            lines = [line for line in printed[start:end] if not _NOTICE.match(line)]
            first = next((at for at, line in enumerate(lines) if line.startswith("Traceback (")), 0)
            return _Move(record, own[int(found[2])]), lines[first:]
    return None, printed


def _saved(records: Sequence[record_pb2.Record]) -> Path | None:
    """A file for `ask` to read, for a command that was not told to keep its records."""
    with (
        suppress(OSError),
        tempfile.NamedTemporaryFile("w", prefix="trouble-", suffix=".jsonl", delete=False) as file,
    ):
        file.writelines(map(record_line, records))
        return Path(file.name)
    return None


def _with_evidence(text: str, evidence: str) -> str:
    return f"{text}; received {evidence[:200]}" if evidence else text


def _folded(lines: list[str]) -> list[str]:
    """A bot that is started again often ends in the same words, which are shown once."""
    if lines and lines[-1].startswith("[referee] "):
        return [*_folded(lines[:-1]), lines[-1]]
    for size in range(1, _OUTPUT_LINES):
        block, times = lines[-size:], 1
        while block and lines[-size * (times + 1) : -size * times] == block:
            times += 1
        if size * (times - 1) > 2:
            what = "line" if size == 1 else f"{size} lines"
            return [*lines[: -size * times], *block, f"[the last {what} came again and again]"]
    return lines
