"""What the machine around the sandbox can do to it: clean it, deny it, or run out of memory."""

import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import MagicMock

import pytest
import trio

from referee.errors import UserError
from referee.hosting import MOST_RESTARTS, Children, MachineOutOfMemory, Program
from referee.hosting.hosted_bot import HostedBot
from referee.hosting.sandbox import PastLimit, Sandbox, cells, open_sandbox
from referee.hosting.sandbox.cgroups import find_cgroups
from referee.hosting.sandbox.quota import Quota
from referee.match import BotSpec, Limits
from tests import needs

MB = 1 << 20
HOG = [sys.executable, "-S", "-c", "kept = b'x' * (100 << 20)"]


@pytest.fixture
def children():
    with closing(Children()) as children:
        yield children


@pytest.fixture
async def sandbox(bubblewrap, children):
    sandbox = await open_sandbox(children, [])
    sandbox.socket.touch()
    return sandbox


@pytest.fixture
def small_machine(children):
    """A group of 48 MB, which to the groups inside it is like a machine with little memory."""
    groups = find_cgroups() or needs.missing("control groups that this user may make")
    machine = groups.child()
    machine.create(Quota(memory=48 * MB, processes=100, scratch=0, output=0, one_core=False))
    yield machine
    for folder in machine.folders:
        children.remove_at_end(folder)


async def run(sandbox, command, **limits):
    """Returns the exit status and the output."""
    output, spec = bytearray(), BotSpec("", Path("/tmp"), Limits(**limits))
    cell = sandbox.cell(Program(tuple(command), spec.folder), spec)
    async with sandbox.running(command, cell, {}, output.extend) as process:
        await process.wait()
    return process.returncode, output.decode()


async def test_a_kill_is_the_bots_doing_only_if_it_reached_its_own_limit(sandbox, small_machine):
    if small_machine.unified:
        (small_machine.memory / "cgroup.subtree_control").write_text("+cpu +memory +pids")
    sandbox._cgroups = small_machine
    with pytest.raises(MachineOutOfMemory):
        await run(sandbox, HOG, memory=500 * MB)
    with pytest.raises(PastLimit, match="32MB of memory"):
        await run(sandbox, HOG, memory=32 * MB)


async def test_without_cgroups_a_kill_is_told_from_a_crash(sandbox, small_machine, monkeypatch):
    confined, sandbox._cgroups = cells.confined, None
    monkeypatch.setattr(
        cells, "confined", lambda command, cell, _: confined(command, cell, small_machine.folders)
    )
    with pytest.raises(MachineOutOfMemory):
        await run(sandbox, HOG, memory=500 * MB)
    # Other tests have their hogs killed meanwhile, so the machine's count is held still.
    monkeypatch.setattr("referee.hosting.sandbox.watch._oom_kills", lambda: 7)
    assert await run(sandbox, ["/bin/sh", "-c", "kill -9 $$"]) == (137, "")


async def test_the_reaper_forgets_the_groups_of_a_cell_that_has_ended(
    sandbox, children, tmp_path, monkeypatch
):
    monkeypatch.setattr(cells, "confined", lambda command, *_: command)
    monkeypatch.setattr(cells.Guard, "look_at_cgroup", lambda guard: None)
    sandbox._cgroups = MagicMock(**{"child.return_value.folders": [group := tmp_path / "group"]})
    await run(sandbox, ["/bin/true"])
    group.mkdir()
    children.close()
    monkeypatch.setattr(children, "close", lambda: None)
    assert group.exists()


async def test_a_bot_that_the_machine_kills_is_never_retired(autojump_clock):
    link, stopping, kills = MagicMock(), trio.Event(), [MachineOutOfMemory()] * (MOST_RESTARTS + 2)

    async def run_once(token):
        if kills:
            raise kills.pop()
        stopping.set()

    hosted = HostedBot(MagicMock(), link, MagicMock(), MagicMock(), 1, None, stopping)
    hosted._run_once = run_once
    await hosted.keep_running()
    assert (kills, link.retire.called, link.report.called) == ([], False, False)


def test_systemd_tmpfiles_spares_the_sandboxs_files(children, tmp_path_factory, monkeypatch):
    temporary = tmp_path_factory.mktemp("t")
    monkeypatch.setattr(cells.tempfile, "mkdtemp", lambda **_: str(temporary / "sandbox"))
    for name in ("sandbox", "other"):
        (temporary / name).mkdir()
        (temporary / name / "idle").touch()
    sandbox = Sandbox(children, [])
    rule = f"e {temporary} - - - 0"
    cleaner = [needs.program("systemd-tmpfiles"), "--clean", "-"]
    subprocess.run(cleaner, input=rule, text=True, check=True)
    assert list(temporary.iterdir()) == [sandbox.socket.parent]
    assert sorted(path.name for path in sandbox.socket.parent.iterdir()) == ["idle", "passwd"]


@pytest.mark.parametrize(("flags", "heap"), [([], 64 * MB), (["-Xmx80m"], 80 * MB)])
async def test_a_jvm_sizes_its_heap_for_its_own_limit(sandbox, flags, heap):
    command = [needs.program("java"), *flags, "-XX:+PrintFlagsFinal", "-version"]
    _, output = await run(sandbox, command, memory=96 * MB)
    assert int(re.search(r" MaxHeapSize += (\d+)", output)[1]) == heap


@pytest.mark.parametrize(("rule", "advice"), [("1", "AppArmor"), ("0", "bubblewrap 0.8 or later")])
async def test_a_denied_sandbox_names_the_rule(children, tmp_path, monkeypatch, rule, advice):
    (file := tmp_path / "rule").write_text(f"{rule}\n")
    denied = ["/bin/sh", "-c", "echo 'bwrap: setting up uid map: Permission denied'; exit 1"]
    monkeypatch.setattr(cells, "_APPARMOR_RULE", file)
    monkeypatch.setattr(cells, "confined", lambda *_: denied)
    with pytest.raises(UserError, match=f"uid map: Permission denied.*{advice}"):
        await Sandbox(children, []).check()
