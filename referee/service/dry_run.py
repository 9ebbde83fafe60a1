"""`referee run --dry-run`: builds every bot of a file and has it play a few turns."""

from dataclasses import dataclass, field

import trio

from referee.authoring.harness import Candidate, harness_on
from referee.authoring.readiness import check_briefly
from referee.config import Terms
from referee.errors import UserError
from referee.hosting import LocalVenue, open_local_venue, system
from referee.league import NewEntrant, prepare_entries
from referee.match import Bot, Watcher
from referee.series import named_bots
from referee.service.run import RunSettings, warn_if_unconfined
from referee.v1 import record_pb2

_CHECKS_PER_CORE = 2
_OUTPUT_LINES = 8


@dataclass(frozen=True)
class Verdict:
    name: str
    ready: bool
    detail: str
    """What went wrong, or for a bot that is ready, what the referee had to assume."""


@dataclass
class _Candidates(Watcher):
    by_bot: dict[Bot, Candidate] = field(default_factory=dict)

    def incident(self, bot: Bot, incident: record_pb2.Incident) -> None:
        self.by_bot[bot].incident(bot, incident)

    def output(self, bot: Bot, text: str) -> None:
        self.by_bot[bot].output(bot, text)


async def check_everyone(file: Terms, settings: RunSettings) -> list[Verdict]:
    """In the order of entry. Needs `transport.bridge.run`, and opens no database."""
    if settings.cluster or settings.updates:
        raise UserError("--dry-run checks every bot on this machine; drop --cluster and --update")
    warn_if_unconfined(file, settings.venue)
    folder, candidates, verdicts = settings.path.parent.resolve(), _Candidates(), {}

    async def check(venue: LocalVenue, entry: NewEntrant) -> Verdict:
        if entry.left_out:
            return Verdict(entry.name, False, entry.left_out)
        if entry.run is None:
            return Verdict(entry.name, True, "it dials in, so it was not checked")
        (bot,) = named_bots([entry.name])
        candidate = candidates.by_bot[bot] = Candidate(entry.run)
        spec, clock = file.spec(entry.run, folder, entry.hash), file.time_control
        try:
            async with harness_on(venue, candidate, bot, spec, clock) as harness:
                checks = await check_briefly(harness, clock, [file])
        except* UserError as errors:
            problems = [str(error) for error in errors.exceptions]
        else:
            problems = [check.problem for check in checks if check.status != "passed"][:1]
        notes = [line for line in entry.build_log.splitlines() if line.startswith("[referee] ")]
        output = candidate.last_output[-_OUTPUT_LINES:] if problems else []
        return Verdict(entry.name, not problems, "\n".join([*problems, *notes, *output]))

    async with open_local_venue(settings.venue, candidates) as venue:
        entries = await prepare_entries(file, folder, venue, str(settings.path))
        waiting = iter(entries)

        async def check_in_turn() -> None:
            for entry in waiting:
                verdicts[entry.name] = await check(venue, entry)

        async with trio.open_nursery() as nursery:
            for _ in range(_CHECKS_PER_CORE * (settings.venue.cores or system.usable_cores())):
                nursery.start_soon(check_in_turn)
    return [verdicts[entry.name] for entry in entries]
