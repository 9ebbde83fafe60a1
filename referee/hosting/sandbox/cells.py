"""Gives each program a cell, runs it there, and stops it when it goes past a limit."""

import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

import structlog
import trio

from referee.errors import UserError
from referee.hosting.children import Children
from referee.hosting.output import Output
from referee.hosting.private_files import PrivateFiles
from referee.hosting.program import Program, Python, is_file
from referee.hosting.sandbox import caches, visible
from referee.hosting.sandbox.cgroups import Cgroups, find_cgroups
from referee.hosting.sandbox.command import PASSWD, Cell, confined
from referee.hosting.sandbox.guard import Guard
from referee.hosting.sandbox.quota import Quota
from referee.match import BotSpec, Limits

log = structlog.get_logger()

# Settings of the kits and the house bots, which say nothing about the organiser.
_PASSED_ON = ("REFEREE_WINDOW", "REFEREE_MATCHES", "MASTER_EFFORT")
_APPARMOR_RULE = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


class PastLimit(Exception):
    """The program was stopped. The text completes "it ..."."""


class MachineOutOfMemory(UserError):
    """The kernel killed a program that was within its limit. That is no fault of the bot's."""


class Sandbox:
    def __init__(self, children: Children, private: Iterable[Path]) -> None:
        self._children = children
        self._private_in: defaultdict[Path, set[Path]] = defaultdict(set)
        """For each private path and each folder above one, the private paths that it holds."""
        for path in (*private, Path.home()):
            self.keep_private(path.resolve())
        self._programs = visible.programs()
        self._variables = visible.variables(self._programs)
        self._cgroups = find_cgroups()
        self._caches: dict[bool, tuple[caches.Mounts, dict[str, str]]] = {}
        # A socket's path has at most 107 bytes.
        parent = tempfile.gettempdir() if len(os.fsencode(tempfile.gettempdir())) < 70 else "/tmp"
        self._work = Path(tempfile.mkdtemp(prefix="nimmt-", dir=parent))
        children.remove_at_end(self._work)
        weakref.finalize(self, os.close, _lock_against_cleaning(self._work))
        (self._work / "passwd").write_text(PASSWD)
        self.socket = self._work / "referee.sock"

    def new_folder(self) -> Path:
        """One that no bot sees, and that is removed however the referee ends."""
        return Path(tempfile.mkdtemp(dir=self._work))

    def copy_for_build(self, folder: Path, private: PrivateFiles) -> Path:
        """A build writes to a copy, so it can plant nothing where the organiser works."""
        self.check_hides(folder)
        copy = self.new_folder() / "bot"

        def copy_if_plain(source: str, destination: str) -> None:
            if stat.S_ISREG(os.lstat(source).st_mode) and Path(source) not in private:
                shutil.copy2(source, destination)

        try:
            shutil.copytree(folder, copy, symlinks=True, copy_function=copy_if_plain)
        except (OSError, RecursionError) as error:
            raise UserError(f"cannot copy {folder} for its build: {error!s:.200}") from None
        return copy

    def keep_private(self, folder: Path) -> None:
        """Marks a folder as one bot's, so that no other bot's folder may hold it."""
        for holder in (folder, *folder.parents):
            self._private_in[holder].add(folder)

    def check_hides(self, shown: Path, own: bool = True) -> None:
        """Raises UserError if a bot that sees this path would see more than it should."""
        shown = shown.resolve()
        for path in self._private_in.get(shown, ()):
            if not (own and path == shown != Path.home()):
                raise UserError(f"--sandbox: bots would see {path}, which is in {shown}; move it")

    def cell(self, program: Program, spec: BotSpec) -> Cell:
        """Raises UserError if the program cannot play in one."""
        if program.uses_model:
            raise UserError(
                "llm: a sandbox has no network; let the bot dial in with `referee connect`"
            )
        # A stranger wrote the bot.toml, so naming a file in its command must not expose that file.
        own = [program.folder] if program.folder_hash else _named_files(program)
        for path in own:
            self.check_hides(path, own=bool(program.folder_hash))
        environments = program.python.environments
        readable = self._readable([*visible.outermost([*own, *environments]), self.socket])
        if not visible.is_within(Path(program.command[0]), readable):
            raise UserError(
                f"{program.command[0]} is not among the programs that a sandbox shows; "
                "install it under /usr, or put it in the bot's folder"
            )
        quota = Quota.for_play(spec.limits)
        return Cell(program.folder, readable, quota, python_folder=_python_folder(program.python))

    @asynccontextmanager
    async def building(
        self, program: Program, spec: BotSpec, on_output: Callable[[bytes], None]
    ) -> AsyncIterator[trio.Process]:
        network = spec.build_network
        if network not in self._caches:
            source = caches.online if network else caches.offline
            self._caches[network] = await trio.to_thread.run_sync(source)
        mounts, variables = self._caches[network]
        outside = [at for at in program.python.environments if program.folder not in at.parents]
        readable = self._readable(outside)
        readable |= {at: path for at, path in mounts.items() if not visible.is_within(at, readable)}
        quota = replace(Quota.for_build(spec.limits), runs_last=bool(spec.upload))
        cell = Cell(program.folder, readable, quota, True, network, _python_folder(program.python))
        command = caches.with_npm_index(program.command, program.folder, mounts)
        async with self.running(command, cell, variables, on_output) as process:
            yield process

    @asynccontextmanager
    async def running(
        self,
        command: Sequence[str],
        cell: Cell,
        variables: Mapping[str, str],
        on_output: Callable[[bytes], None],
    ) -> AsyncIterator[trio.Process]:
        """As `Children.running`.

        On leaving, raises PastLimit or MachineOutOfMemory if that is why the process ended.
        """
        passed_on = {key: os.environ[key] for key in _PASSED_ON if key in os.environ}
        environment = self._variables | _jvm_options(cell.quota) | passed_on | dict(variables)
        async with self._cgroup(cell.quota) as cgroup:
            guard = Guard(cell, cgroup, on_output)
            words = confined(command, cell, cgroup.folders if cgroup else ())
            async with (
                self._children.running(words, self._work, environment, guard.passes) as process,
                trio.open_nursery() as nursery,
            ):
                nursery.start_soon(guard.keep, process)
                try:
                    yield process
                finally:
                    nursery.cancel_scope.cancel()
                    guard.finish(process)
            guard.look_at_cgroup()
        if guard.breach:
            raise PastLimit(guard.breach)
        if guard.starved:
            raise MachineOutOfMemory("the machine ran out of memory, and its kernel killed a bot")

    async def check(self) -> None:
        """Raises UserError unless our interpreter and kit really start in a cell."""
        for path in self._programs:
            self.check_hides(path, own=False)
        cell = Cell(Path("/tmp"), self._readable([]), Quota.for_play(Limits()))
        output = Output("sandbox")
        try:
            command = [sys.executable, "-c", "import referee"]
            async with self.running(command, cell, {}, output.add) as process:
                if await process.wait() == 0:
                    log.debug("sandbox ready", cgroups=bool(self._cgroups))
                    return
            cause = output.tail.strip().rpartition("\n")[2]
        except OSError as error:
            cause = str(error)
        raise UserError(f"--sandbox: it cannot be set up here ({cause}); {_setup_advice()}")

    def _readable(self, own: list[Path]) -> caches.Mounts:
        shown = [*self._programs, *(p for p in own if not visible.is_within(p, self._programs))]
        return {path: path for path in shown} | {Path("/etc/passwd"): self._work / "passwd"}

    @asynccontextmanager
    async def _cgroup(self, quota: Quota) -> AsyncIterator[Cgroups | None]:
        if self._cgroups is None:
            yield None
            return
        cgroup = self._cgroups.child()
        for folder in cgroup.folders:
            self._children.remove_at_end(folder)
        try:
            cgroup.create(quota)
            yield cgroup
        finally:
            with trio.move_on_after(2, shield=True):
                while not cgroup.remove():
                    await trio.sleep(0.01)
                for folder in cgroup.folders:
                    self._children.forget(folder)


async def open_sandbox(children: Children, private: Iterable[Path]) -> Sandbox:
    """No bot will see the `private` paths. Raises UserError if there can be no sandbox here."""
    if sys.platform != "linux":
        raise UserError("--sandbox: it needs Linux; on this system, run the referee in a Linux VM")
    if not shutil.which("bwrap"):
        raise UserError("--sandbox: there is no `bwrap` on PATH; install the package bubblewrap")
    sandbox = Sandbox(children, private)
    await sandbox.check()
    return sandbox


def _jvm_options(quota: Quota) -> dict[str, str]:
    """A JVM sees no control group in a cell, so it would size its heap for the whole machine."""
    # Unlike -Xmx, this bounds only the JVM's own choice, so a bot's -Xms and -Xmx still hold.
    return {"JAVA_TOOL_OPTIONS": f"-XX:ErgoHeapSizeLimit={quota.memory * 2 // 3}"}


def _python_folder(python: Python) -> Path | None:
    return Path(python.executable).parent if python.environments else None


def _named_files(program: Program) -> list[Path]:
    """A bare command sees only these, since its folder is the organiser's and holds other bots."""
    paths = [Path(os.path.normpath(program.folder / word)) for word in program.command]
    return [path for path in paths if is_file(path)]


def _lock_against_cleaning(folder: Path) -> int:
    """systemd-tmpfiles removes idle temporary files, but spares a folder that someone has locked.

    Returns the descriptor that holds the lock.
    """
    import fcntl  # Windows has none, and this module is imported there too.

    descriptor = os.open(folder, os.O_RDONLY)
    with suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_SH)
    return descriptor


def _setup_advice() -> str:
    with suppress(OSError):
        if _APPARMOR_RULE.read_text().strip() == "1":
            return (
                f"AppArmor denies user namespaces here (kernel.{_APPARMOR_RULE.name} is 1, as on "
                "Ubuntu 24.04), so give bwrap a profile that allows `userns`"
            )
    return "it needs bubblewrap 0.8 or later and a system that lets this user make user namespaces"
