"""A small process that kills the referee's bots when the referee ends, however it ends.

It reads lines from the referee until the pipe closes: "+PID" and "dFOLDER" add to its lists, and
"-PID" and "kFOLDER" take off them. Then it kills those process groups, and whatever left its group
but still has the referee's mark in its environment, and removes the folders.

It is run as a script and imports nothing of ours, so that it starts quickly and stays small.
"""

import errno
import json
import os
import signal
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import psutil

MARK_VARIABLE = "REFEREE_HOST_ID"


def main(mark: str) -> None:
    groups: set[int] = set()
    folders: dict[str, None] = {}
    for line in sys.stdin:
        if line[0] == "d":
            folders[json.loads(line[1:])] = None
        elif line[0] == "k":
            folders.pop(json.loads(line[1:]), None)
        else:
            (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    for pid in groups:
        kill_group(pid)
    # A second pass catches a child that was born during the first.
    for _ in range(2):
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get(MARK_VARIABLE) == mark:
                    process.kill()
    for folder in folders:
        _remove(Path(folder))


def kill_group(pid: int) -> None:
    """Kill a child that was started with `system.own_group`, and all that it started."""
    with suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            process = psutil.Process(pid)
            for member in [*process.children(recursive=True), process]:
                member.kill()
        else:
            os.killpg(pid, signal.SIGKILL)


def _remove(folder: Path) -> None:
    for _ in range(100):
        try:
            folder.rmdir()
        except OSError as error:
            # A control group is busy until its last process has died.
            if error.errno == errno.EBUSY:
                time.sleep(0.02)
                continue
            if error.errno == errno.ENOTEMPTY:
                _remove_tree(folder)
        return


def _remove_tree(root: Path) -> None:
    """A build can leave folders that are closed to their owner, or too deep for `shutil.rmtree`.

    So each folder is opened up and moved to the root before it is emptied.
    """
    folders = [root]
    for folder in folders:
        with suppress(OSError):
            for path in list(folder.iterdir()):
                with suppress(OSError):
                    if _is_real_folder(path):
                        path.chmod(0o700)
                        folders.append(path.rename(root / uuid4().hex))
                    else:
                        _remove_file(path)
    for folder in reversed(folders):
        with suppress(OSError):
            folder.rmdir()


def _is_real_folder(path: Path) -> bool:
    """False for a link to a folder, and for a junction on Windows."""
    status = path.lstat()
    return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0)


def _remove_file(path: Path) -> None:
    # Windows refuses to remove a file that is read-only.
    if sys.platform == "win32" and stat.S_ISREG(path.lstat().st_mode):
        path.chmod(0o600)
    path.unlink()


if __name__ == "__main__":
    main(sys.argv[1])
