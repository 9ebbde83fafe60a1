"""A tournament's state, which is its log and its results played back."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, product
from pathlib import Path

from sqlalchemy import Connection

from referee.config import TournamentFile
from referee.formats import Draw
from referee.games.deal import with_beacon
from referee.league.ladder.epochs import Bounds, Epochs
from referee.league.lookup import file_of
from referee.match import (
    VISITOR_PREFIX,
    Bot,
    BotSpec,
    Conditions,
    MatchPlan,
    Slot,
    TablePlans,
    plan_match,
)
from referee.store import matches, submissions, tournaments
from referee.store.log import (
    Activated,
    Beacon,
    Committed,
    Confined,
    Disqualified,
    Entered,
    LogEntry,
    Paired,
    Renamed,
    Returned,
    Sealed,
    Voided,
    Waiting,
    Withdrawn,
    read_log_without,
)
from referee.store.tournaments import TournamentRow
from referee.text import counted
from tournaments import Round


@dataclass
class Entrant:
    bot: Bot
    owner: str
    run: str | None
    """None for a bot that dials in or plays an upload."""
    out: Withdrawn | Disqualified | None = None
    """The entry that keeps it from playing, if one does."""
    rounds_missed: int = 0
    """How many of the latest rounds in a row it was not there to be paired for."""
    version: int = 0
    """The number of the upload that it plays, if it plays one. `upload` is its hash."""
    upload: str | None = None
    pinned: str | None = None
    """With a `run`, the hash of that version. Release 0.1 put none on record."""
    folder: str | None = None
    """Where it is started, if that is not the tournament's folder."""
    new_names: list[str] = field(default_factory=list)
    """Those given since it entered. Records take the last, and pairings keep to `bot.name`."""
    numbers: dict[str, int] = field(default_factory=dict)
    """Of the versions that it has had here, by their hashes."""
    arrival: int = 0
    """Higher for a bot that entered, or changed its version, later."""

    @property
    def seated(self) -> Bot:
        return replace(self.bot, name=self.new_names[-1]) if self.new_names else self.bot

    @property
    def is_hosted(self) -> bool:
        return bool(self.run or self.upload)

    @property
    def code(self) -> str:
        """The hash of the files that it plays, as its records have it. Empty if it has none."""
        return self.upload or self.pinned or ""

    @property
    def disqualified(self) -> bool:
        return isinstance(self.out, Disqualified)

    @property
    def left_out(self) -> bool:
        """Whether it never played because it does not build."""
        return isinstance(self.out, Withdrawn) and self.out.detail is not None

    @property
    def status(self) -> str:
        """Why it is not playing, as standings say it. Empty if it is."""
        if self.out is None:
            return ""
        return f"{'left out' if self.left_out else self.out.kind}: {self.out.reason}"


@dataclass
class Tournament:
    row: TournamentRow
    file: TournamentFile
    secret: bytes = field(repr=False)
    entrants: dict[str, Entrant] = field(default_factory=dict)
    """By bot id."""
    rounds: list[Round] = field(default_factory=list)
    """Those that are paired, by bot name: unlike ids, names are the same in every database."""
    rulings: int = 0
    """How often the log has changed what earlier results count for."""
    waiting_for: int = 0
    """How many bots play is waiting for without limit."""
    beacon: str | None = None
    """The value of the file's beacon, once it is known."""
    was_confined: bool = False
    """Whether its hosted bots have played in a sandbox."""
    epochs: Epochs | None = field(init=False)
    """Set for a ladder, which has no rounds."""
    _arrivals: Iterator[int] = field(default_factory=count, compare=False)
    _specs: dict[tuple[str | None, str, str], BotSpec] = field(default_factory=dict)
    _done: list[bytearray] = field(default_factory=list)
    """For each round, a flag for each match that has a result."""
    _done_by_round: Counter[int] = field(default_factory=Counter)
    _spent_attempts: dict[Slot, int] = field(default_factory=dict)
    _voided: set[Slot] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.epochs = None if self.file.system.has_rounds else Epochs(Bounds.of(self.file))

    @property
    def conditions(self) -> Conditions:
        return Conditions(
            tournament_id=self.row.id,
            tournament=self.row.name,
            tournament_commitment=self.row.commitment,
            game=self.file.game,
            clock=self.file.time_control,
            fault_limit=self.file.fault_limit,
            anonymous=self.file.anonymous,
            shared_deals=self.file.duplicate,
            beacon=self.beacon,
        )

    @property
    def active(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants.values() if entrant.out is None]

    @property
    def hosts_bots(self) -> bool:
        """Those that are withdrawn or disqualified count too, since they may return."""
        return any(entrant.run and not entrant.left_out for entrant in self.entrants.values())

    def spec(self, bot: Bot) -> BotSpec | None:
        entrant = self.entrants[bot.id]
        if not entrant.is_hosted:
            return None
        folder = entrant.folder or self.row.folder
        # A ladder asks for every bot's each time that it chooses a table.
        if (key := (entrant.run, entrant.code, folder)) not in self._specs:
            self._specs[key] = (
                self.file.spec(entrant.run, Path(folder), entrant.pinned)
                if entrant.run
                else self.file.upload_spec(entrant.code)
            )
        return self._specs[key]

    @property
    def matches_done(self) -> int:
        if self.epochs:
            return self.epochs.matches - len(self.epochs.in_play)
        return self._done_by_round.total()

    @property
    def matches_expected(self) -> int:
        """Rounds that are not paired yet are taken to be like the last that is."""
        tables = [len(round.tables) for round in self.rounds] or [0]
        to_pair = max(0, self.row.rounds - len(self.rounds))
        return (sum(tables) + tables[-1] * to_pair) * self.file.matches_per_table

    @property
    def complete_rounds(self) -> int:
        """How many rounds, from the first on, have all their results."""
        for number, flags in enumerate(self._done, 1):
            if self._done_by_round[number] < len(flags):
                return number - 1
        return len(self.rounds)

    @property
    def active_bots(self) -> list[Bot]:
        return [entrant.bot for entrant in self.active]

    @property
    def is_played_out(self) -> bool:
        """Whether every match has its result, and the format has no more rounds to pair."""
        paired = len(self.rounds)
        over = self.file.system.is_over(paired, self.row.rounds, len(self.active))
        return over and self.complete_rounds == paired

    def draw(self, present: Sequence[Bot], points: Mapping[str, float]) -> Draw:
        owners = {entrant.bot.name: entrant.owner for entrant in self.active if entrant.owner}
        names, rounds = [bot.name for bot in present], list(self.rounds)
        secret = with_beacon(self.secret, self.beacon)
        return Draw(secret, names, len(self.active), owners, rounds, self.row.rounds, points)

    def pairing_entries(self, rounds: Sequence[Round], present: Sequence[Bot]) -> list[LogEntry]:
        """These next rounds, and the withdrawal of the bots that have now missed too many."""
        ids, limit = {bot.name: bot.id for bot in present}, self.file.withdraw_after
        absent = [entrant for entrant in self.active if entrant.bot.name not in ids]
        entries: list[LogEntry] = [
            Paired(
                round=number,
                tables=[[ids[name] for name in table] for table in round.tables],
                byes=[ids[name] for name in round.byes],
                absent=[entrant.bot.id for entrant in absent],
            )
            for number, round in enumerate(rounds, len(self.rounds) + 1)
        ]
        reason = f"missed {counted(limit, 'round')} in a row"
        gone = [entrant.bot.id for entrant in absent if entrant.rounds_missed + 1 >= limit]
        return entries + [Withdrawn(bot_id=bot_id, reason=reason) for bot_id in gone]

    def apply(self, entry: LogEntry) -> None:
        if isinstance(entry, Voided | Disqualified) or (
            isinstance(entry, Returned | Withdrawn) and self.entrants[entry.bot_id].disqualified
        ):
            self.rulings += 1
        if self.epochs:
            self.epochs.apply(entry)
        match entry:
            case Entered():
                is_person = self.row.is_challenge and entry.name.startswith(VISITOR_PREFIX)
                bot = Bot(entry.bot_id, entry.name, is_person=is_person and not entry.run)
                self.entrants[bot.id] = Entrant(
                    bot, entry.owner, entry.run, folder=entry.folder, arrival=next(self._arrivals)
                )
            case Renamed():
                self.entrants[entry.bot_id].new_names.append(entry.new_name)
            case Activated():
                entrant = self.entrants[entry.bot_id]
                entrant.version, entrant.arrival = entry.version, next(self._arrivals)
                if entry.hash:
                    entrant.numbers[entry.hash] = entry.version
                if entrant.run:
                    entrant.pinned = entry.hash
                else:
                    entrant.upload = entry.hash
            case Withdrawn() | Disqualified() | Returned():
                entrant = self.entrants[entry.bot_id]
                entrant.out = None if isinstance(entry, Returned) else entry
                entrant.rounds_missed = 0
            case Beacon():
                self.beacon = entry.value
            case Confined():
                self.was_confined = True
            case Waiting():
                self.waiting_for = entry.bots
            case Paired():
                tables = tuple([self._names(table) for table in entry.tables])
                self.rounds.append(Round(tables, self._names(entry.byes)))
                self._done.append(bytearray(len(tables) * self.file.matches_per_table))
                absent = set(entry.absent)
                for bot_id, entrant in self.entrants.items():
                    entrant.rounds_missed = entrant.rounds_missed + 1 if bot_id in absent else 0

    def is_counted(self, slot: Slot) -> bool:
        return bool(self._done[slot[0] - 1][self._position(slot)])

    def count(self, slot: Slot) -> None:
        """The match has a result."""
        self._done[slot[0] - 1][self._position(slot)] = True
        self._done_by_round[slot[0]] += 1
        self._spent_attempts.pop(slot, None)
        self._voided.discard(slot)

    def spend(self, slot: Slot, attempt: int, voided: bool) -> None:
        """That attempt is over and does not count, so the match needs another deal."""
        self._spent_attempts[slot] = attempt
        if voided:
            self._voided.add(slot)

    def discount(self, slot: Slot, attempt: int) -> None:
        self._done[slot[0] - 1][self._position(slot)] = False
        self._done_by_round[slot[0]] -= 1
        self.spend(slot, attempt, voided=True)

    def namings(self, bots: Iterable[Bot]) -> Iterator[Sequence[Bot]]:
        """The bots under every mix of the names that they have had here, the present ones first.

        A match's id covers its bots' names, so one that goes on must keep those it began with.
        """
        entrants = [self.entrants[bot.id] for bot in bots]
        return product(
            *([replace(e.bot, name=n) for n in (*e.new_names[::-1], e.bot.name)] for e in entrants)
        )

    def unplayed(self, progress: Mapping[Slot, tuple[str, bytes]] = {}) -> Iterator[TablePlans]:
        """The paired matches that have no result, table by table, and first those in progress.

        `progress` has the id and the stored steps of each of those.
        """
        bots = {entrant.bot.name: entrant.seated for entrant in self.entrants.values()}
        for (round, table, index), (match_id, stored) in progress.items():
            seated = [bots[name] for name in self.rounds[round - 1].tables[table - 1]]
            plans = [p for n in self.namings(seated) for p in self._plans(round, table, n, [index])]
            begun = [plan for plan in plans if plan.id == match_id] or plans
            yield iter([replace(plan, progress=stored) for plan in begun[:1]])
        complete, indexes = self.complete_rounds, range(1, self.file.matches_per_table + 1)
        for round, paired in enumerate(self.rounds[complete:], complete + 1):
            for table, names in enumerate(paired.tables, 1):
                yield self._plans(round, table, [bots[name] for name in names], indexes, progress)

    def _plans(
        self,
        round: int,
        table: int,
        bots: Sequence[Bot],
        indexes: Iterable[int],
        skip: Container[Slot] = (),
    ) -> Iterator[MatchPlan]:
        conditions, rules, secret = self.conditions, self.file.rules(len(bots)), self.secret
        for index in indexes:
            if not (self.is_counted(slot := (round, table, index)) or slot in skip):
                attempt = self._spent_attempts.get(slot, 0) + 1
                plan = plan_match(secret, conditions, rules, bots, slot, attempt)
                yield replace(plan, after_void=True) if slot in self._voided else plan

    def _position(self, slot: Slot) -> int:
        return (slot[1] - 1) * self.file.matches_per_table + slot[2] - 1

    def _names(self, bot_ids: list[str]) -> tuple[str, ...]:
        return tuple([self.entrants[bot_id].bot.name for bot_id in bot_ids])


def load_tournament(db: Connection, tournament_id: str) -> Tournament:
    row = tournaments.get_tournament(db, tournament_id)
    file = file_of(row)
    tournament = Tournament(row, file, tournaments.current_secret(db, row))
    skipped = (Committed, Sealed) if tournament.epochs else ()
    for entry in read_log_without(db, row.id, *skipped):
        tournament.apply(entry)
    for bot_id, run in submissions.submission_runs(db, row.id).items():
        tournament.entrants[bot_id].run = run
    if tournament.epochs:
        tournament.epochs.load(db, row.id)
        return tournament
    for match in matches.attempts(db, row.id):
        slot = (match.round, match.table_number, match.match_index)
        if match.counts:
            tournament.count(slot)
        elif match.status != "started":
            tournament.spend(slot, match.attempt, voided=match.status == "void")
    return tournament
