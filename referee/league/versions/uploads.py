"""What a bot's owner does with versions: submit one, list them, read a log, go back to one."""

import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol

import structlog
import trio
from sqlalchemy import Connection

from referee.config import Terms, size_words
from referee.errors import Busy, UserError
from referee.league.accounts.registration import named_bot
from referee.league.supervisor import Supervisor
from referee.league.versions.activation import activate_version, directors_with
from referee.league.versions.stored_files import remove_folder, store_files
from referee.league.versions.upload_limits import (
    UploadLimits,
    check_daily_limit,
    check_storage,
    count_upload,
)
from referee.league.versions.which_plays import likely_terms
from referee.match import Bot, timestamp
from referee.store import versions
from referee.store.bots import BotRow
from referee.store.versions import VersionRow
from referee.submissions import SizeLimits, pack, take_in
from referee.text import counted

log = structlog.get_logger()

_SECONDS_TO_SEND = 900


@dataclass(frozen=True)
class Trial:
    passed: bool
    log: str


class Workshop(Protocol):
    """Builds and checks stored files, by their hash."""

    scratch: Path
    """A folder that no bot sees, and that goes when the referee ends."""

    async def try_out(self, content_hash: str, terms: Sequence[Terms]) -> Trial:
        """On the first of `terms` whose game it plays. Raises UserError for our own trouble."""

    async def build(self, content_hash: str) -> None:
        """Unless it is built already. Raises UserError."""


@dataclass(frozen=True)
class Version:
    number: int
    status: Literal["active", "ready", "failed"]
    hash: str
    size: int
    created: str
    log: str
    """Of its build and its check. It is for the bot's owner and the organiser alone."""

    @classmethod
    def of(cls, row: VersionRow, active: bool) -> "Version":
        status: Literal["active", "ready"] = "active" if active else "ready"
        return cls(
            row.number, status if row.passed else "failed", row.hash, row.size, row.created, row.log
        )


def list_versions(db: Connection, bot_id: str) -> list[Version]:
    """Oldest first."""
    active = versions.active_version(db, bot_id)
    return [Version.of(row, row == active) for row in versions.find_versions(db, bot_id=bot_id)]


class Uploads:
    """The entrants' service and pages both go through this. Its methods raise UserError."""

    def __init__(
        self, supervisor: Supervisor, workshop: Workshop | None, limits: UploadLimits | None
    ) -> None:
        self.limits = limits
        """None if no uploads are accepted."""
        self._supervisor = supervisor
        self._store = supervisor.runtime.store
        self._workshop = workshop
        self._hosted: set[str] = set()
        """The ids of the bots that have an active version."""
        self._busy: dict[str, tuple[trio.CancelScope, trio.Event]] = {}
        self._one_at_a_time = trio.Lock()

    async def load(self) -> None:
        await self._store.write(versions.delete_loose_pieces)
        self._hosted = set(await self._store.read(versions.active_hashes))

    async def close(self) -> None:
        """Abandon the uploads in hand. They must not be failed because the referee stops."""
        self._workshop = None
        for scope, over in list(self._busy.values()):
            scope.cancel()
            with trio.CancelScope(shield=True):
                await over.wait()

    def has_active_version(self, bot_id: str) -> bool:
        return bot_id in self._hosted

    async def versions(self, bot: BotRow) -> list[Version]:
        return await self._store.read(list_versions, bot.id)

    async def version(self, bot: BotRow, number: int) -> Version:
        """One version, with its build log."""
        row = await self._store.read(_numbered, bot, number)
        return Version.of(row, row == await self._store.read(versions.active_version, bot.id))

    async def submit(
        self, bot: BotRow, size: int, pieces: AsyncIterable[tuple[str, bytes]]
    ) -> Version:
        """Build and check an upload, and make it active if it passes.

        Each piece is a file's relative path and its next bytes, and they have at most `size` bytes
        in all. None is read until the limits have been checked.
        """
        limits, workshop = self.limits, self._workshop
        if not (limits and workshop):
            raise UserError("this referee takes no uploads; its bots dial in")
        _check_has_versions(bot)
        if size > limits.sizes.packed:
            raise UserError(f"the upload is over the limit of {size_words(limits.sizes.packed)}")
        async with self._in_hand(bot):
            await self._store.read(check_daily_limit, bot, limits)
            await self._store.read(check_storage, bot, size, limits)
            folder = Path(tempfile.mkdtemp(dir=workshop.scratch))
            try:
                files = await _receive(pieces, size, limits.sizes, folder)
                await self._store.write(count_upload, bot)
                async with self._one_at_a_time:
                    return await self._make_version(bot, files, folder, workshop, limits)
            except OSError as error:
                raise Busy(f"the referee cannot keep the upload: {error.strerror}") from None
            finally:
                await remove_folder(folder)

    async def activate(self, bot: BotRow, number: int) -> list[str]:
        """0 goes back to dialling in. Returns the tournaments that are past their deadline."""
        _check_has_versions(bot)
        row = await self._store.read(_numbered, bot, number) if number else None
        async with self._in_hand(bot):
            if row:
                if not row.passed:
                    raise UserError(f"version {number} failed; submit it again, or a mended one")
                if not self._workshop:
                    raise UserError("this referee has no sandbox now, so it runs no upload")
                # No table should have to wait for the build.
                async with self._one_at_a_time:
                    await self._workshop.build(row.hash)
            return await self._switch(bot, row)

    async def why_not_dial_in(self, bot: Bot) -> str | None:
        """None if a stream with the bot's token could have a seat to take."""
        if bot.id not in self._hosted:
            return None
        directors = await directors_with(self._supervisor, bot.id)
        if any(director.spec(bot) is None for director in directors):
            return None
        return (
            "the referee runs an upload of this bot; `referee entrant activate 0` lets it dial in"
        )

    @asynccontextmanager
    async def _in_hand(self, bot: BotRow) -> AsyncIterator[None]:
        if bot.id in self._busy:
            raise Busy("this bot's last upload is still being built; try again when that is over")
        if len(self._busy) >= (most := (self.limits or UploadLimits()).at_once):
            raise Busy(f"the queue of {counted(most, 'upload')} is full; try again in a minute")
        scope, over = self._busy[bot.id] = trio.CancelScope(), trio.Event()
        try:
            with scope:
                yield
        finally:
            del self._busy[bot.id]
            over.set()
        if scope.cancelled_caught:
            raise Busy("the referee is stopping; try again when it is back")

    async def _make_version(
        self,
        bot: BotRow,
        files: list[tuple[str, Path]],
        folder: Path,
        workshop: Workshop,
        limits: UploadLimits,
    ) -> Version:
        store, zipped = self._store, folder / "version.zip"
        content_hash, note = await trio.to_thread.run_sync(_repack, files, zipped, limits.sizes)
        known = await store.read(versions.find_versions, hash=content_hash)
        row = next((row for row in known if row.bot_id == bot.id), None)
        if row and row.passed:
            await workshop.build(content_hash)
            notes = [f"These are the files of version {row.number}.\n"]
        else:
            if row is None:
                number, size = await store.read(versions.last_number, bot.id), zipped.stat().st_size
                await store.read(check_storage, bot, size, limits)
                row = VersionRow(bot.id, number + 1, content_hash, False, size, "", timestamp())
            if not known:
                await store_files(store, content_hash, zipped)
            trial = await workshop.try_out(content_hash, await store.read(likely_terms, bot.id))
            text = f"Note: {note}.\n{trial.log}" if note else trial.log
            row, notes = replace(row, passed=trial.passed, log=text), []
        if row.passed:
            frozen = await self._switch(bot, row)
            notes += [
                f"{name!r} is past its deadline, so nothing changes there.\n" for name in frozen
            ]
        else:
            await store.write(versions.save_version, row)
        log.info("upload", bot=bot.name, version=row.number, passed=row.passed)
        return replace(Version.of(row, active=True), log=row.log + "".join(notes))

    async def _switch(self, bot: BotRow, row: VersionRow | None) -> list[str]:
        def save(db: Connection) -> None:
            # A build takes minutes, so the bot may have been disabled since it was let in.
            if named_bot(db, bot.name).disabled:
                raise UserError(f"the organiser has disabled {bot.name!r}")
            if row:
                versions.save_version(db, row)

        frozen = await activate_version(self._supervisor, bot.id, row, save)
        (self._hosted.add if row else self._hosted.discard)(bot.id)
        return frozen


async def _receive(
    pieces: AsyncIterable[tuple[str, bytes]], size: int, limits: SizeLimits, folder: Path
) -> list[tuple[str, Path]]:
    """The files are numbered on disk, since their names have not been checked yet."""
    files: dict[str, Path] = {}
    with trio.move_on_after(_SECONDS_TO_SEND):
        async for name, data in pieces:
            if (size := size - len(data)) < 0:
                raise UserError("the upload is larger than it was said to be")
            path = files.setdefault(name, folder / str(len(files)))
            if len(files) > limits.files:
                raise UserError(f"the upload has more than the limit of {limits.files:,} files")
            await trio.to_thread.run_sync(_append, path, data)
        return list(files.items())
    raise UserError(f"the upload did not arrive within {_SECONDS_TO_SEND // 60} minutes")


def _append(path: Path, data: bytes) -> None:
    with path.open("ab") as file:
        file.write(data)


def _repack(
    files: list[tuple[str, Path]], zipped: Path, limits: SizeLimits
) -> tuple[str, str | None]:
    """Writes the zip that is stored. Returns the hash, and what was assumed about the files."""
    try:
        submission = take_in(files, zipped.with_name("bot"), limits)
    except UserError as error:
        raise UserError(f"the upload is refused: {error}") from None
    with zipped.open("wb") as file:
        pack(submission.folder, file, limits)
    return submission.hash, submission.note


def _check_has_versions(bot: BotRow) -> None:
    if not bot.registered:
        raise UserError(f"{bot.name!r} is started from a tournament's file, and has no versions")


def _numbered(db: Connection, bot: BotRow, number: int) -> VersionRow:
    last = versions.last_number(db, bot.id)
    if not 0 < number <= last:
        has = f"its latest is {last}" if last else "it has none yet"
        raise UserError(f"{bot.name!r} has no version {number}; {has}")
    return versions.find_versions(db, bot_id=bot.id, number=number)[0]
