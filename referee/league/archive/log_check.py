"""Checks that a tournament's log is one that the referee could have written for its terms."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import chain

from referee.formats import late_rounds
from referee.league.proof.beacon import DRAND, drand_moment, is_drand_round_after
from referee.league.tournament import Tournament
from referee.league.versions.which_plays import is_frozen
from referee.match import Bot
from referee.records import Flaw
from referee.store.log import (
    AboutBot,
    Activated,
    Beacon,
    Cancelled,
    Committed,
    Disqualified,
    Entered,
    Finished,
    Left,
    LogEntry,
    Paired,
    Rejoined,
    Renamed,
    Returned,
    Voided,
    Withdrawn,
)

_MOST_SCHEDULED = 100_000_000


class LogCheck:
    """Takes the entries in order and applies them to `tournament`. Its methods raise Flaw."""

    def __init__(self, tournament: Tournament, bot_ids: Mapping[str, str]) -> None:
        """`bot_ids` has every name by which the log may mention a bot, former ones too."""
        self.entries: list[LogEntry] = []
        self.bots: dict[str, Bot] = {}
        """Those that have entered, by name."""
        self.names: dict[str, str] = {}
        """Bots' ids, by each name that the log gives them."""
        self.commitments: dict[str, int] = {}
        """Each one so far, and how often the tournament had finished before it was made."""
        self.voided: dict[str, int] = {}
        """The id of each voided match, and how often the tournament had finished before that."""
        self.beacon: Beacon | None = None
        self.rulings: list[str] = []
        """In words, oldest first."""
        self.hashes: dict[str, dict[int, str | None]] = {}
        """Of the versions that have been active, by bot id and number."""
        self.late_rounds: dict[int, int] = {}
        """Those added for a late bot, and how often the tournament had finished before each."""
        self._planned = tournament.row.rounds
        """The rounds that the terms give, and those added for late bots so far."""
        self._late: list[LogEntry] = []
        self._tournament = tournament
        self._bot_ids = bot_ids
        self._ending: str | None = None
        self._finishes = 0
        self._scheduled = 0

    def add(self, entry: LogEntry) -> None:
        match entry:
            case Committed():
                self.commitments.setdefault(entry.commitment, self._finishes)
            # A bot can leave or rejoin a league without having entered this division of it.
            case Entered() | Left() | Rejoined():
                self._take_name(entry.bot_id, entry.name)
                if isinstance(entry, Entered):
                    self.bots[entry.name] = Bot(entry.bot_id, entry.name)
            case AboutBot() if entry.bot_id not in self._tournament.entrants:
                raise Flaw("it is about a bot that has not entered")
            case Renamed():
                self._take_name(entry.bot_id, entry.new_name)
            case Activated():
                self._check_activation(entry)
            case Paired() if self._late or len(self._tournament.rounds) == self._planned > 0:
                self._check_round(entry)
                self._check_late_round(entry)
            case Withdrawn() | Disqualified() | Returned():
                name = self._tournament.entrants[entry.bot_id].bot.name
                reason = "" if isinstance(entry, Returned) else f": {entry.reason}"
                self.rulings.append(f"{entry.time} {entry.kind} {name}{reason}")
            case Beacon():
                self._check_beacon(entry)
                self.beacon = entry
            case Paired():
                self._check_round(entry)
                self._check_field(entry)
            case Voided():
                if entry.match in self.voided:
                    raise Flaw(f"match {entry.match} is already void")
                self.rulings.append(f"{entry.time} voided match {entry.match}: {entry.reason}")
                self.voided[entry.match] = self._finishes
                self._ending = None
            case Finished():
                self._check_no_round_is_left()
                self._ending, self._finishes = entry.kind, self._finishes + 1
            case Cancelled():
                self.rulings.append(f"{entry.time} cancelled: {entry.reason}")
                self._ending = entry.kind
        self.entries.append(entry)
        self._tournament.apply(entry)

    def end(self) -> None:
        row = self._tournament.row
        if self._ending and row.status != self._ending:
            raise Flaw(f"it is {row.status}, and its log says that it is {self._ending}")
        if not self._ending and row.is_over:
            raise Flaw(f"it is {row.status}, and its log stops before that")
        if row.rounds != self._planned:
            raise Flaw(
                f"the tournament has {row.rounds} rounds, and its terms give it {self._planned}"
            )
        if list(self.commitments)[-1:] != [row.commitment]:
            raise Flaw("its commitment is not the last one in its log")

    def _take_name(self, bot_id: str, name: str) -> None:
        if self._bot_ids.get(name) != bot_id:
            raise Flaw(f"no line before it has the bot {name!r:.70}")
        self.names[name] = bot_id

    def _check_activation(self, entry: Activated) -> None:
        if (entrant := self._tournament.entrants[entry.bot_id]).run:
            if entry.version <= entrant.version or not entry.hash:
                raise Flaw("a bot that the tournament's file starts needs a new version and a hash")
            # If the first version is not on record, neither is the hash in its seats. A seat has
            # none if its bot was stopped for good between its last move and the match's end.
            if entry.version == 1 or entry.bot_id in self.hashes:
                self.hashes.setdefault(entry.bot_id, {0: None})[entry.version] = entry.hash
            return
        known = self.hashes.setdefault(entry.bot_id, {0: None})
        if known.setdefault(entry.version, entry.hash) != entry.hash or (
            entry.version and not entry.hash
        ):
            raise Flaw(f"version {entry.version} cannot have that hash")
        last = self.entries[-1]
        enters = isinstance(last, Entered) and last.bot_id == entry.bot_id
        # A public export has no `run`, so a folder that builds for the first time comes here too.
        is_first = enters or (entrant.left_out and not entrant.numbers)
        if not is_first and is_frozen(self._tournament.file, entry.time):
            raise Flaw("it changes a bot's version after the deadline")

    def _check_beacon(self, entry: Beacon) -> None:
        named = self._tournament.file.beacon
        if self.beacon or not (named and self.entries):
            raise Flaw("the tournament is not waiting for a beacon")
        try:
            is_due = is_drand_round_after(entry, drand_moment(self.entries)[0])
        except ValueError:
            raise Flaw("the charter's start is not a time") from None
        if (named == DRAND or entry.drand) and not (named == DRAND and is_due):
            raise Flaw("the beacon is not the first round of drand after the start")

    def _check_round(self, entry: Paired) -> None:
        tournament, file = self._tournament, self._tournament.file
        rounds = tournament.row.rounds
        if entry.round != len(tournament.rounds) + 1 or entry.round > rounds:
            raise Flaw(f"round {entry.round} is not the one that is due")
        if file.beacon and not self.beacon:
            raise Flaw(f"round {entry.round} is paired before the beacon is known")
        try:
            if entry.round == 1:
                self._planned = due = file.system.planned_rounds(len(tournament.active))
                if rounds < due or (rounds > due and file.system.pairs_as_it_goes):
                    raise Flaw(f"the tournament has {rounds} rounds, and its terms give it {due}")
            for seats in set(map(len, entry.tables)):
                file.rules(max(seats, 1))
        except ValueError as error:
            raise Flaw(str(error)) from None
        self._scheduled += len(entry.tables) * file.matches_per_table
        if self._scheduled > _MOST_SCHEDULED:
            raise Flaw(f"it has more matches than the limit of {_MOST_SCHEDULED:,}")

    def _check_late_round(self, entry: Paired) -> None:
        """A round robin has more rounds than its terms give only for bots that came late."""
        tournament, bots = self._tournament, self._tournament.active_bots
        if not self._late:
            with suppress(ValueError):
                due = late_rounds(tournament.rounds, [b.name for b in bots], tournament.file.table)
                self._late = tournament.pairing_entries(due, bots)
                self._planned += len(due)
        if not self._late or self._late.pop(0).model_copy(update={"time": entry.time}) != entry:
            raise Flaw(f"round {entry.round} is not one that a late bot is due")
        self._ending = None
        self.late_rounds[entry.round] = self._finishes

    def _check_field(self, entry: Paired) -> None:
        """Every active bot is at a table, has a bye or is absent, and no other bot is."""
        tournament, file = self._tournament, self._tournament.file
        listed = [*chain(*entry.tables), *entry.byes, *entry.absent]
        named = set(listed)
        if len(named) < len(listed) or not tournament.entrants.keys() >= named:
            raise Flaw("it pairs a bot twice, or one that has not entered")
        for bot_id, entrant in tournament.entrants.items():
            if entrant.out is None and bot_id not in named:
                raise Flaw(f"{entrant.bot.name!r} is missing from round {entry.round}")
            if entrant.out is not None and bot_id in named:
                raise Flaw(f"{entrant.bot.name!r} is in round {entry.round}, though it is out")
        # A balanced design may have no further table that fits into this round.
        may_leave_tables = file.balanced and not file.system.pairs_as_it_goes
        if len(entry.byes) >= file.table and not may_leave_tables:
            raise Flaw(f"round {entry.round} gives byes to enough bots to fill a table")
        if entry.absent and not file.system.pairs_as_it_goes:
            raise Flaw(f"round {entry.round} has absent bots, and a round robin pairs everyone")

    def _check_no_round_is_left(self) -> None:
        tournament = self._tournament
        paired, could_play = len(tournament.rounds), len(tournament.active)
        if paired < self._planned or (not paired and could_play >= tournament.file.fewest_bots):
            raise Flaw(f"the tournament finishes, and its log has no round {paired + 1}")
