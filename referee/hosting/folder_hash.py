"""The hash of a bot's folder, as it was handed in.

Outside a sandbox a bot is built and played in its own folder. What it writes there is noted in a
file of that folder and taken out of the hash again, so that only a person can change the hash.
"""

import hashlib
import json
import os
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

import trio
from pydantic import TypeAdapter

from referee.errors import UserError
from referee.hosting.private_files import PrivateFiles
from referee.submissions import is_left_out, is_source

NOTES = ".referee-written"

_LARGE_FILE = 1 << 20

Digests = dict[str, str]
"""The SHA-256 of each file, by its relative path."""
Notes = dict[str, tuple[str | None, str | None]]
"""The digest of each file as it was handed in and as the bot left it. None is for no such file."""


@dataclass(eq=False)
class _Writer:
    """A build or a bot that is at work in a folder, and whose writes are not noted yet."""

    folder: Path
    original: Digests
    builds: bool

    def may_write(self, name: str) -> bool:
        """Play lasts long enough for a person to edit the bot, so it gets only new data files."""
        return self.builds or not (name in self.original or is_source(PurePosixPath(name)))

    def undo(self, digests: Digests) -> Digests:
        if self.builds:
            return self.original
        return {name: digest for name, digest in digests.items() if not self.may_write(name)}


_writers: list[_Writer] = []
_noting = threading.Lock()
"""Several bots can play from one folder, and none must read its notes half written."""


def source_files(folder: Path, private: PrivateFiles | None = None) -> list[Path]:
    """The files that make the bot, without links, tools' clutter or what its builds have made."""
    own = _as_handed_in(_digests(folder, private), folder, private)
    return [path for name, path in _walk(folder, private) if name in own]


def hash_folder(folder: Path, private: PrivateFiles | None = None, confined: bool = False) -> str:
    """A confined bot writes nothing in its folder, so any notes there could only be forged."""
    digests = _digests(folder, private)
    if not confined:
        digests = _as_handed_in(digests, folder, private)
    whole = hashlib.sha256()
    paths = map(PurePosixPath, digests)
    for path in sorted(paths, key=lambda path: (path.parent.parts, path.name)):
        # A first build by hand writes Cargo.lock, which must not make a new version of the bot.
        if path.name != "Cargo.lock":
            whole.update(os.fsencode(path) + b"\0" + bytes.fromhex(digests[str(path)]))
    return whole.hexdigest()


@asynccontextmanager
async def noting_writes(folder: Path, private: PrivateFiles, builds: bool) -> AsyncIterator[None]:
    """Takes what a build, or else a bot in play, writes during the block out of the hash."""

    def handed_in() -> tuple[Digests, Digests]:
        digests = _digests(folder, private)
        return digests, _as_handed_in(digests, folder, private)

    def note() -> None:
        after = _digests(folder, private)
        changes = {
            name: (original.get(name), after.get(name))
            for name in before.keys() | after.keys()
            if before.get(name) != after.get(name) and writer.may_write(name)
        }
        if changes and not (folder / NOTES).is_symlink():
            with _noting:
                notes = _read_notes(folder, private) | changes
                (folder / NOTES).write_text(json.dumps(notes, sort_keys=True))

    before, original = await trio.to_thread.run_sync(handed_in)
    _writers.append(writer := _Writer(folder, original, builds))
    try:
        yield
    finally:
        with trio.CancelScope(shield=True), suppress(OSError, UserError):
            await trio.to_thread.run_sync(note)
        _writers.remove(writer)


def _as_handed_in(digests: Digests, folder: Path, private: PrivateFiles | None) -> Digests:
    # A writer leaves the list only after its notes are written, so the list is read first.
    writers = [writer for writer in list(_writers) if writer.folder == folder]
    with _noting:
        notes = _read_notes(folder, private)
    original: dict[str, str | None] = dict(digests)
    for name, (was, left) in notes.items():
        is_own_data = was is None and not is_source(PurePosixPath(name))
        if is_own_data or digests.get(name) == left:
            original[name] = was
    digests = {name: digest for name, digest in original.items() if digest}
    for writer in writers:
        digests = writer.undo(digests)
    return digests


def _read_notes(folder: Path, private: PrivateFiles | None) -> Notes:
    if _is_plain(folder / NOTES, private):
        with suppress(OSError, ValueError, RecursionError):
            notes = TypeAdapter(Notes).validate_python(json.loads((folder / NOTES).read_bytes()))
            if all(bytes.fromhex(was or "00") for was, _ in notes.values()):
                return notes
    return {}


def _digests(folder: Path, private: PrivateFiles | None) -> Digests:
    digests = {}
    for name, path in _walk(folder, private):
        try:
            status = path.stat()
            if status.st_size < _LARGE_FILE:
                digests[name] = _digest(path)
            else:
                digests[name] = _cached_digest(path, status.st_mtime_ns, status.st_ctime_ns)
        except FileNotFoundError:
            continue
        except OSError as error:
            raise UserError(f"cannot read {path}: {error.strerror}") from None
    return digests


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=4096)
def _cached_digest(path: Path, *times: int) -> str:
    """A folder is hashed whenever its bot starts, and a model's weights take long to read."""
    return _digest(path)


def _walk(folder: Path, private: PrivateFiles | None) -> Iterator[tuple[str, Path]]:
    def counts(path: PurePosixPath) -> bool:
        return not is_left_out(path, lambda other: os.path.lexists(folder / other))

    for parent, folders, files in os.walk(folder):
        inside = PurePosixPath(*Path(parent).relative_to(folder).parts)
        folders[:] = sorted(name for name in folders if counts(inside / name))
        for path in (inside / name for name in sorted(files)):
            if str(path) != NOTES and counts(path) and _is_plain(folder / path, private):
                yield str(path), folder / path


def _is_plain(path: Path, private: PrivateFiles | None) -> bool:
    return path.is_file() and not path.is_symlink() and not (private and path in private)
