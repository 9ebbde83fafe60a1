"""What a person sees while matches are played."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)

from referee.cli.output.trouble import Troubles
from referee.match import Bot, Watcher
from referee.series import AllVoid, NeverStarted
from referee.text import counted
from referee.v1 import record_pb2

log = structlog.get_logger()


class Display(Watcher):
    def __init__(self, bar: Progress) -> None:
        self.troubles = Troubles()
        self._bar = bar
        self._tasks: dict[str, TaskID] = {}

    def expect(self, name: str, total: int | None, done: int) -> None:
        if name not in self._tasks:
            self._tasks[name] = self._bar.add_task(name, total=total)
        self._bar.update(self._tasks[name], total=total, completed=done)

    def weigh(self, evidence: float, matches: int) -> None:
        """For a test of unknown length, the bar fills as `evidence` goes from 0 to 1 or -1."""
        if not self._bar.tasks:
            self._bar.columns = (BarColumn(), TextColumn("{task.description}", markup=False))
            self._bar.add_task("", total=1)
        way, side = min(1, abs(evidence)), "stronger" if evidence >= 0 else "not stronger"
        text = f"{way:4.0%} of the evidence for '{side}', after {counted(matches, 'match')}"
        self._bar.update(self._bar.task_ids[0], completed=way, description=text)

    def finished(self, record: record_pb2.Record) -> None:
        task = self._tasks.get(record.origin.tournament)
        if task is not None and not self._bar.disable:
            self._bar.advance(task)
        self.troubles.add_match(record)

    def incident(self, bot: Bot, incident: record_pb2.Incident) -> None:
        self.troubles.add_incident(bot, incident)
        log.debug("incident", bot=bot.name, detail=incident.detail)

    def output(self, bot: Bot, text: str) -> None:
        self.troubles.add_output(bot, text)

    def invited(self, bot: Bot, address: str, token: str) -> None:
        # This is printed and not logged, since a log must never hold a token.
        print(
            f"Waiting for {bot.name}. Start it with:\n"
            f"  REFEREE_ADDRESS={address} REFEREE_TOKEN={token}",
            file=sys.stderr,
            flush=True,
        )


@contextmanager
def open_display(log_json: bool, has_bar: bool = True) -> Iterator[Display]:
    """On leaving, it reports the bots that had trouble, unless some other error ended play."""
    console = Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("matches"),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=log_json or not (has_bar and console.is_terminal),
    )
    display = Display(bar)
    if not bar.disable:
        bar.start()
    try:
        yield display
    except (KeyboardInterrupt, NeverStarted, AllVoid):
        bar.live.stop()
        display.troubles.report(log_json)
        raise
    finally:
        bar.live.stop()
    display.troubles.report(log_json)
