"""Who may see what. Every page, download, call and export passes what it shows through here.

| Thing | Withheld from | Until |
|---|---|---|
| A file's seed | everyone | always |
| A tournament's secret, and with duplicate deals the cards | everyone | it is revealed |
| Names, ratings and tables of an anonymous tournament | other entrants, the public | it is over |
| Practice, and bots' commands | other entrants, the public | always |
| The name, id and path of a student with an alias | all but the organiser and its owner | always |
| A bot's code, errors, notes, log and builds | all but the organiser and its owner | always |
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property, partial
from typing import Any

from sqlalchemy import Connection

from referee.config import LeagueFile, TournamentFile
from referee.match import Conditions
from referee.records import OUTCOME_NAMES, withhold_cards
from referee.standings import LadderLine, Line, Standings
from referee.store import (
    bots,
    ladders,
    listings,
    proofs,
    snapshots,
    submissions,
    tournaments,
    versions,
)
from referee.store.log import (
    NO_BUILD,
    AboutBot,
    Beacon,
    Committed,
    Entered,
    Listening,
    LogEntry,
    Paired,
    Voided,
    Waiting,
    Withdrawn,
    last_entry,
    read_entries,
)
from referee.store.tournaments import LeagueRow, TournamentRow
from referee.text import clipped
from referee.v1 import record_pb2, results_pb2

_LEFT_OUT = f"left out: {NO_BUILD}"
_INCIDENTS_SHOWN = 100


class _Role(Enum):
    ORGANISER = auto()
    EXPORT = auto()
    ENTRANT = auto()
    PUBLIC = auto()


@dataclass(frozen=True)
class Audience:
    """Whoever a thing is shown to. An entrant is the owner of its bots, and a rival of the rest."""

    role: _Role
    bot_ids: frozenset[str] = frozenset()

    @classmethod
    def owner_of(cls, *bot_ids: str) -> "Audience":
        return cls(_Role.ENTRANT, frozenset(bot_ids))

    @property
    def is_outsider(self) -> bool:
        """Whether it reads without the organiser having chosen to show it anything."""
        return self.role in (_Role.ENTRANT, _Role.PUBLIC)

    def is_privy_to(self, bot_id: str) -> bool:
        return self.role is _Role.ORGANISER or bot_id in self.bot_ids


ORGANISER = Audience(_Role.ORGANISER)
PUBLIC = Audience(_Role.PUBLIC)
EXPORT_READER = Audience(_Role.EXPORT)
"""Whoever the organiser hands an export to. It must be enough to import, so it has every name."""


def definition_for(row: TournamentRow | LeagueRow, audience: Audience) -> dict[str, Any]:
    """The keys of the file that it was created from."""
    definition = row.definition | {"seed": None}
    return (
        definition | {"bot": [], "bots": None, "roster": None, "requirements": None}
        if audience.is_outsider
        else definition
    )


def league_terms(row: LeagueRow, audience: Audience) -> LeagueFile:
    return LeagueFile.model_validate(definition_for(row, audience))


def bot_log(db: Connection, bot_id: str, audience: Audience) -> results_pb2.BotLog:
    """The bot's latest incidents and the end of what it printed."""
    if not audience.is_privy_to(bot_id):
        return results_pb2.BotLog()
    incidents = bots.latest_incidents(db, bot_id, _INCIDENTS_SHOWN)
    return results_pb2.BotLog(incidents=incidents, output=bots.read_output(db, bot_id))


def versions_for(db: Connection, bot_id: str, audience: Audience) -> list[versions.VersionRow]:
    """Those whose files and logs it may have. A tournament's log has only numbers and hashes."""
    return versions.find_versions(db, bot_id=bot_id) if audience.is_privy_to(bot_id) else []


def hidden_tournaments(db: Connection, audience: Audience) -> list[str]:
    """The ids of those whose bots' names are withheld for now. Practice is not among them."""
    rows = (
        row
        for status in ("created", "running", "paused")
        for row in tournaments.find_tournaments(db, status=status, expires=None)
    )
    return [row.id for row in rows if Disclosure(db, row, audience).hides_names]


def known_bots(db: Connection, audience: Audience) -> list[bots.BotRow]:
    """A bot that has only practised, or is only in anonymous play, is not known to exist."""
    return listings.entered_bots(db, hidden_tournaments(db, audience))


def shows_cards_in_play(conditions: Conditions) -> bool:
    """On a deal that is played more than once, the cards on one table are hands at another."""
    return not conditions.shared_deals


@dataclass(frozen=True)
class Disclosure:
    """One tournament as one audience may see it now. It lasts as long as the transaction."""

    db: Connection
    row: TournamentRow
    audience: Audience

    @classmethod
    def of(cls, db: Connection, tournament_id: str, audience: Audience) -> "Disclosure":
        return cls(db, tournaments.get_tournament(db, tournament_id), audience)

    @property
    def is_visible(self) -> bool:
        """Outsiders do not learn that another's practice exists."""
        if self.row.expires is None or not self.audience.is_outsider:
            return True
        entered = read_entries(self.db, self.row.id, Entered)
        return any(self.audience.is_privy_to(entry.bot_id) for entry in entered)

    @property
    def hides_names(self) -> bool:
        """Even past tables and named standings would tell a bot whom it is likely to be playing."""
        is_anonymous: bool = self.row.definition["anonymous"]
        return is_anonymous and self.audience.is_outsider and not self.row.is_over

    @cached_property
    def terms(self) -> TournamentFile:
        return TournamentFile.model_validate(definition_for(self.row, self.audience))

    @cached_property
    def secrets(self) -> dict[str, str]:
        """Those that are revealed, in hex by commitment."""
        return tournaments.revealed_secrets(self.db, self.row.id)

    @property
    def waiting_for(self) -> int:
        """How many bots play is waiting for without limit. Everyone may know that."""
        wait = last_entry(self.db, self.row.id, Waiting) if self.row.status == "running" else None
        return wait.bots if wait else 0

    @cached_property
    def fingerprint(self) -> str | None:
        return proofs.fingerprint(self.db, self.row.id)

    @property
    def is_seeded(self) -> bool | None:
        """None for an unsigned tournament without a seed, since an import would have lost that."""
        for entry in read_entries(self.db, self.row.id, Committed, limit=1):
            if entry.charter:
                return entry.charter.seeded
        league_id = self.row.league_id
        seeded = tournaments.get_league(self.db, league_id) if league_id else self.row
        return True if seeded.definition["seed"] is not None else None

    @cached_property
    def beacon(self) -> Beacon | None:
        return next(iter(read_entries(self.db, self.row.id, Beacon)), None)

    @property
    def waits_for_beacon(self) -> bool:
        return self.row.status == "running" and bool(self.terms.beacon) and not self.beacon

    def record(
        self, record: record_pb2.Record, revealed: Mapping[str, str] | None = None
    ) -> record_pb2.Record:
        """Changes a record that was read from the store, and returns it.

        Given what `secrets` was, it reads nothing, and so works after the transaction too.
        """
        deal, find = record.deal, self.secret_of if revealed is None else revealed.get
        deal.tournament_secret = find(deal.tournament_commitment) or ""
        if self.row.definition["duplicate"] and not deal.tournament_secret:
            # Another match can use this deal, and the moves and seeds would give its hands away.
            withhold_cards(record)
        if any(seat.result.faults for seat in record.seats):
            for step in record.steps:
                if step.HasField("fault"):
                    self.fault(step.fault, record.seats[step.seat].bot_id)
        if record.notes:
            privy = [self.audience.is_privy_to(seat.bot_id) for seat in record.seats]
            for index in reversed(range(len(record.notes))):
                if not privy[record.steps[record.notes[index].move - 1].seat]:
                    del record.notes[index]
        for index, seat in enumerate(record.seats):
            if self._hides_name_of(seat.bot_id):
                seat.bot_id = seat.name = f"seat {index}"
                seat.version = seat.folder_hash = ""
                # With the proof's salt, guesses at the names could be tested.
                record.ClearField("proof")
                # A ruling's reason can name the bot.
                if seat.result.reason:
                    seat.result.reason = OUTCOME_NAMES[seat.result.outcome]
        return record

    def fault(self, fault: record_pb2.Fault, bot_id: str) -> record_pb2.Fault:
        """Changes that bot's fault, and returns it.

        An error's evidence is the bot's own words, such as a traceback. Any other evidence is the
        move that was sent, which a published record needs in order to verify. The entrants'
        service promises none of a rival's evidence at all.
        """
        own_words = fault.kind == record_pb2.FAULT_KIND_ERROR
        private = own_words or self.audience.role is _Role.ENTRANT
        if private and not self.audience.is_privy_to(bot_id):
            fault.evidence = ""
        return fault

    def standings(self, first: int = 0, limit: int | None = None) -> Standings:
        """Part of the latest standings that are stored."""
        stored = snapshots.read_standings(self.db, self.row.id, first=first, limit=limit)
        return replace(stored, lines=[self.line(line) for line in stored.lines])

    def version_ratings(self, bot_id: str) -> list[ladders.VersionRating]:
        """In a ladder, of each version that the bot has played, the latest last."""
        hidden = self._hides_name_of(bot_id)
        return [] if hidden else ladders.version_ratings(self.db, self.row.id, bot_id)

    def line(self, line: Line) -> Line:
        if self._hides_name_of(line.bot_id):
            # A rating that is carried over from the last season would be as good as a name.
            nameless = replace(line, bot_id="", name="", owner="", status="")
            if isinstance(nameless, LadderLine):
                nameless = replace(nameless, version=None)
            return replace(nameless, rating=None, low=None, high=None, rating_group=None)
        if line.status.startswith(_LEFT_OUT):
            # Standings that release 0.1 stored have the cause in the status, whoever may see it.
            privy = self.audience.is_privy_to(line.bot_id)
            cause = self._build_failures.get(line.bot_id) if privy else None
            return replace(line, status=f"{_LEFT_OUT} ({cause})" if cause else _LEFT_OUT)
        return line

    def entry(self, entry: LogEntry) -> LogEntry | None:
        """None if the audience may not know of it. The organiser and exports get every entry."""
        if isinstance(entry, AboutBot):
            if self.audience.is_privy_to(entry.bot_id):
                return entry
            if self.hides_names:
                return None
        match entry:
            case Paired() | Voided() if self.hides_names:
                return None
            case Entered() | Listening() if not self.audience.is_outsider:
                return entry
        return entry if self.audience.role is _Role.ORGANISER else entry.public()

    def submission(self, bot_id: str) -> submissions.SubmissionRow | None:
        """Whose it is and how it was built. The log and the records know only a student's alias."""
        row = submissions.find_submission(self.db, self.row.id, bot_id)
        if row is None or self.audience.is_privy_to(bot_id):
            return row
        if row.has_alias or self.audience.is_outsider:
            row = replace(row, student=None, student_id=None)
        return replace(row, run="", build_log="")

    @cached_property
    def secret_of(self) -> Callable[[str], str | None]:
        """By commitment. A ladder has too many to read them all for one record."""
        return cache(partial(tournaments.revealed_secret, self.db, self.row.id))

    def _hides_name_of(self, bot_id: str) -> bool:
        return self.hides_names and not self.audience.is_privy_to(bot_id)

    @cached_property
    def _build_failures(self) -> dict[str, str]:
        """The start of each one's message, without its advice and the build's output, by bot id."""
        return {
            entry.bot_id: clipped(entry.detail.partition("\n")[0].partition("; ")[0][:200])
            for entry in read_entries(self.db, self.row.id, Withdrawn)
            if entry.detail
        }
