"""Checks the uploaded versions in a private export against their hashes."""

import tempfile
from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import IO

from referee.league.archive.export_lines import PieceLine, VersionLine
from referee.league.versions.stored_files import unpack
from referee.records import Flaw
from referee.store.log import Activated
from referee.store.versions import PIECE_SIZE


def is_at_odds(entry: Activated, hashes: list[str]) -> bool:
    """`hashes` are of the bot's uploaded versions in order, if any are known."""
    number = entry.version
    return bool(hashes and number) and hashes[number - 1 : number] != [entry.hash]


class VersionCheck:
    """Takes the lines in order. It raises Flaw, or UserError for files that are not sound."""

    def __init__(self, bot_ids: Container[str]) -> None:
        self._bot_ids = bot_ids
        self._sound: set[str] = set()
        self._versions: dict[str, list[str]] = {}
        """For each bot, the hashes of its versions in order."""
        self._pieces: IO[bytes] | None = None
        self._next = ("", 0)
        """The hash and the position of the piece that would go on with those."""

    def add_piece(self, line: PieceLine) -> PieceLine:
        if line.position == 0 and line.hash not in self._sound:
            self.close()
            self._pieces, self._next = tempfile.TemporaryFile(), (line.hash, 0)  # noqa: SIM115
        if not self._pieces or (line.hash, line.position) != self._next:
            raise Flaw("it is not the next piece of a version's files")
        self._pieces.write(line.data)
        self._next = (line.hash, line.position + 1)
        return line

    def add_version(self, line: VersionLine) -> VersionLine:
        earlier = self._versions.setdefault(line.bot_id, [])
        if line.bot_id not in self._bot_ids:
            raise Flaw("no line before it has the version's bot")
        if line.number != len(earlier) + 1 or line.hash in earlier:
            raise Flaw(f"version {line.number} is not the next of its bot")
        earlier.append(line.hash)
        if line.hash not in self._sound:
            if not self._pieces or self._next[0] != line.hash:
                raise Flaw("the pieces of its files do not come before it")
            self._pieces.seek(0)
            pieces = iter(partial(self._pieces.read, PIECE_SIZE), b"")
            with tempfile.TemporaryDirectory() as scratch:
                unpack(pieces, line.hash, Path(scratch, "bot"))
            self._sound.add(line.hash)
            self.close()
        return line

    def check_entry(self, entry: Activated) -> None:
        if is_at_odds(entry, self._versions.get(entry.bot_id, [])):
            raise Flaw(f"the bot's version {entry.version} does not have that hash")

    def close(self) -> None:
        if self._pieces:
            self._pieces.close()
            self._pieces = None
