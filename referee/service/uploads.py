"""Puts together what builds and checks uploads, apart from the venue where tournaments play."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import astuple, replace
from pathlib import Path

from referee.authoring.harness import Candidate, harness_on
from referee.authoring.readiness import Check, check_briefly
from referee.config import Terms
from referee.errors import Busy, UserError
from referee.hosting import (
    LocalVenue,
    MachineOutOfMemory,
    UploadBuilds,
    VenueSettings,
    open_local_venue,
    open_upload_builds,
)
from referee.league import Supervisor, Trial, UploadLimits, Uploads, hashes_in_use, unpack_stored
from referee.match import Bot, BotSpec, TimeControl
from referee.store import Store, StoreFailure
from referee.store.bots import new_id

BOT_MEMORY = 2 << 30
"""For all hosted bots, so that they fit in 4 GB beside the referee, a build and a check."""

# Every other upload waits while one is checked.
_SLOWEST_CLOCK = TimeControl(move=10, bank=30, start=120)


class SandboxWorkshop:
    def __init__(
        self,
        store: Store,
        builds: UploadBuilds,
        playing: LocalVenue,
        checking: LocalVenue,
        candidate: Candidate,
    ) -> None:
        """`candidate` is the watcher of `checking`, and stands for each upload in turn."""
        self.scratch = builds.scratch
        self._store = store
        self._builds = builds
        self._playing = playing
        self._checking = checking
        self._candidate = candidate

    async def build(self, content_hash: str) -> None:
        await self._free_disk(content_hash)
        await self._builds.build(content_hash)

    async def try_out(self, content_hash: str, terms: Sequence[Terms]) -> Trial:
        if terms and terms[0].lacks_game:
            raise UserError(
                f"the referee lacks version {terms[0].game_version} of {terms[0].game}, so it "
                "cannot check an upload; tell the organiser"
            )
        terms = [each for each in terms if not each.lacks_game]
        await self._free_disk(content_hash)
        try:
            build = await self._builds.build(content_hash)
            checks = await self._check(content_hash, terms)
        except StoreFailure:
            raise
        except MachineOutOfMemory:
            raise Busy("the referee's machine ran out of memory; try again later") from None
        except UserError as error:
            return Trial(False, f"FAILED build: {error}\n")
        passed = all(check.status == "passed" for check in checks)
        lines = [
            *build.printed.splitlines(),
            "passed build",
            *map(_words, checks),
        ]
        if not passed and self._candidate.last_output:
            lines += ["The end of its output:", *(f"  | {s}" for s in self._candidate.last_output)]
        return Trial(passed, "\n".join([*lines, ""]).replace(f"{build.program.folder}/", ""))

    async def _check(self, content_hash: str, terms: Sequence[Terms]) -> list[Check]:
        candidate, spec, clock = self._candidate, BotSpec.of_upload(content_hash), TimeControl()
        candidate.incidents, candidate.last_output = [], []
        if terms:
            spec, given = terms[0].upload_spec(content_hash), terms[0].time_control
            clock = TimeControl(*map(min, astuple(given), astuple(_SLOWEST_CLOCK)))
        # A venue limits how often one bot may dial and fault, so each upload is a new bot to it.
        bot = Bot(new_id(), "upload")
        try:
            async with harness_on(self._checking, candidate, bot, spec, clock) as harness:
                return await check_briefly(harness, clock, terms)
        finally:
            self._checking.scheduler.links.pop(bot.key, None)

    async def _free_disk(self, coming: str) -> None:
        wanted = await self._store.read(hashes_in_use)
        running = {spec.upload for spec in self._playing.pool.running if spec.upload}
        await self._builds.keep_only({coming, *wanted, *running})


@asynccontextmanager
async def ready_for_uploads(
    settings: VenueSettings, store: Store, network: bool
) -> AsyncIterator[VenueSettings]:
    """The settings with a cache of uploads' builds, if they have a sandbox to run those in."""
    if not settings.sandbox:
        yield settings
        return

    async def unpack(content_hash: str, folder: Path) -> None:
        await store.read(unpack_stored, content_hash, folder)

    async with open_upload_builds(unpack, settings.private, network) as builds:
        yield replace(settings, uploads=builds)


@asynccontextmanager
async def open_uploads(
    supervisor: Supervisor, venue: LocalVenue, settings: VenueSettings, limits: UploadLimits | None
) -> AsyncIterator[Uploads]:
    """`settings` are those of `venue`. With no `limits`, stored versions play but none is added."""
    async with AsyncExitStack() as stack:
        workshop = None
        if builds := settings.uploads:
            candidate = Candidate("upload")
            private = VenueSettings(sandbox=True, private=settings.private, uploads=builds)
            checking = await stack.enter_async_context(open_local_venue(private, candidate))
            workshop = SandboxWorkshop(supervisor.runtime.store, builds, venue, checking, candidate)
        uploads = Uploads(supervisor, workshop, limits)
        await uploads.load()
        stack.push_async_callback(uploads.close)

        async def why_not(bot: Bot) -> str | None:
            # A match that began with the bot dialling in ends that way.
            if bot.uploaded or venue.scheduler.link(bot).seats:
                return None
            return await uploads.why_not_dial_in(bot)

        venue.service.why_not_play = why_not
        yield uploads


def _words(check: Check) -> str:
    name = f"{check.name} ({check.game})" if check.game else check.name
    if check.status == "passed":
        return f"passed {name}"
    details = {"Turn": check.position, "Fix": check.fix}
    more = "".join(f"\n  {key}: {text}" for key, text in details.items() if text)
    return f"{check.status.upper()} {name}: {check.problem}{more}"
