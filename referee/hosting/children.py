"""Starts child processes that cannot outlive the referee."""

import json
import secrets
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import trio

from referee.hosting import reaper, system
from referee.hosting.program import inherited
from referee.hosting.reaper import MARK_VARIABLE

_OUTPUT_PER_SECOND = 1 << 20


class Children:
    def __init__(self) -> None:
        self._mark = secrets.token_hex(16)
        self._reaper: subprocess.Popen[bytes] | None = None

    @asynccontextmanager
    async def running(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        on_output: Callable[[bytes], None],
    ) -> AsyncIterator[trio.Process]:
        """On leaving, the process and its group are killed, and all their output is passed on.

        Raises OSError if it cannot be started.
        """
        self._start_reaper()
        with trio.CancelScope(shield=True):
            process = await trio.lowlevel.open_process(
                list(command),
                cwd=folder,
                env={**environment, MARK_VARIABLE: self._mark},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                **system.own_group(),
            )
        self._tell_reaper(f"+{process.pid}")
        system.wait_its_turn(process.pid)
        reading = trio.CancelScope(shield=True)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_pass_on_output, process, on_output, reading)
            try:
                yield process
            finally:
                reaper.kill_group(process.pid)
                self._tell_reaper(f"-{process.pid}")
                with trio.CancelScope(shield=True):
                    await process.wait()
                # A descendant that left the group can hold the pipe open.
                reading.relative_deadline = 0.5

    def remove_at_end(self, folder: Path) -> None:
        """Has the folder removed once the children are gone, however the referee ends."""
        self._start_reaper()
        self._tell_reaper(f"d{json.dumps(str(folder))}")

    def forget(self, folder: Path) -> None:
        """It is gone already. The reaper would otherwise grow with every start of a bot."""
        self._tell_reaper(f"k{json.dumps(str(folder))}")

    def close(self) -> None:
        if self._reaper:
            self._reaper.communicate()

    def _start_reaper(self) -> None:
        if self._reaper is None:
            self._reaper = subprocess.Popen(
                [sys.executable, "-P", reaper.__file__, self._mark],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                bufsize=0,
                env={key: value for key, value in inherited().items() if key != MARK_VARIABLE},
                **system.own_group(),
            )

    def _tell_reaper(self, line: str) -> None:
        if self._reaper and self._reaper.stdin:
            with suppress(OSError):
                self._reaper.stdin.write(f"{line}\n".encode())


async def _pass_on_output(
    process: trio.Process, on_output: Callable[[bytes], None], scope: trio.CancelScope
) -> None:
    assert process.stdout is not None
    with scope:
        async with process.stdout:
            async for chunk in process.stdout:
                on_output(bytes(chunk))
                # A bot that floods its output slows itself down, and not the referee.
                await trio.sleep(max(0.002, len(chunk) / _OUTPUT_PER_SECOND))
