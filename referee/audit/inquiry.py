"""Takes records one at a time, keeps a few figures of each, and draws the findings from those."""

import sys
from collections import Counter, defaultdict

from referee.audit.alike_files import Passages, find_equal_files, find_near_files
from referee.audit.alike_moves import find_alike_moves
from referee.audit.feeding import Appearance, find_feeding
from referee.audit.findings import KnownBots, Report
from referee.audit.moves import Style, conduct_of
from referee.audit.versions import Debut, Version, find_changes
from referee.audit.voids import Voids
from referee.errors import UserError
from referee.games import IllegalMove
from referee.records import observation
from referee.text import counted, printable
from referee.v1 import record_pb2
from referee.wire import MalformedMove

_STARTER_SHARE = 0.99


class Inquiry:
    """A tournament's log goes into `known` before its records are added."""

    def __init__(self) -> None:
        self.known = KnownBots()
        self.notes: list[str] = []
        self.code: dict[str, Passages] = {}
        """By the hash of the files, or by the path of a bot that has no hash."""
        self.code_of: dict[str, set[str]] = defaultdict(set)
        """For each bot, its keys in `code`."""
        self.holders: dict[str, dict[str, str]] = defaultdict(dict)
        """For each folder hash, the bots that played with it, and a match of each."""
        self._ids: set[str] = set()
        self._plays: set[int] = set()
        self._skipped: Counter[str] = Counter()
        self._appearances: dict[str, list[Appearance]] = defaultdict(list)
        self._styles: dict[str, Style] = defaultdict(Style)
        self._voids = Voids()
        self._examples: dict[str, str] = {}
        self._debuts: dict[tuple[str, str], dict[Version, Debut]] = defaultdict(dict)

    def add(self, record: record_pb2.Record, where: str) -> None:
        """Raises UserError, which begins with `where`, if it cannot be replayed."""
        if record.id in self._ids:
            self._skipped["that came a second time"] += 1
        elif any(seat.bot_id == f"seat {n}" for n, seat in enumerate(record.seats)):
            self._skipped["with bots that are still anonymous"] += 1
        else:
            self._ids.add(record.id)
            self._add_versions(record)
            self._voids.add(record)
            if record.failure:
                return
            if not record.deal.secret:
                self._skipped["whose moves are withheld until the end, except for versions"] += 1
                return
            try:
                self._add_moves(record)
            except (IllegalMove, MalformedMove, ValueError) as error:
                problem = f"match {record.id!r:.40} cannot be replayed: {error}"
                raise UserError(printable(f"{where}: {problem}; see `referee verify`")) from None

    def _add_versions(self, record: record_pb2.Record) -> None:
        origin, match = record.origin, record.id
        debut = Debut(record.started, record.finished, origin.round, match, origin.tournament)
        for index, seat in enumerate(record.seats):
            self.known.names[seat.bot_id] = seat.name
            # A match that needed no move of a bot can be over before the bot's version is noted.
            has_label = seat.version or any(step.seat == index for step in record.steps)
            # A seat that was not played has the hash of whatever the bot was running elsewhere.
            if seat.result.outcome == record_pb2.OUTCOME_PLAYED and has_label:
                self._examples.setdefault(seat.bot_id, match)
                debuts = self._debuts[origin.tournament_id, seat.bot_id]
                version = Version(seat.folder_hash, seat.version)
                debuts[version] = min(debut, debuts.get(version, debut))
                if seat.folder_hash:
                    self.holders[seat.folder_hash].setdefault(seat.bot_id, match)

    def _add_moves(self, record: record_pb2.Record) -> None:
        conducts = conduct_of(record)
        table = tuple(sys.intern(seat.bot_id) for seat in record.seats)
        tournament_id, match, started = record.origin.tournament_id, record.id, record.started
        conditions = hash((tournament_id, record.rules.SerializeToString()))
        # With duplicate deals a bot has another hand in each match, so those are no repeats.
        play = hash((conditions, table, observation(record)))
        repeat = play in self._plays
        self._plays.add(play)
        for bot, seat, conduct in zip(table, record.seats, conducts, strict=True):
            if (tournament_id, bot) in self.known.disqualified:
                continue
            version, loss = None, 1.0
            if seat.result.outcome == record_pb2.OUTCOME_PLAYED:
                version = hash(Version(seat.folder_hash, seat.version))
                loss = conduct.lost / conduct.stake if conduct.stake else 0
            faulty = version is None or seat.result.faults > 0
            self._appearances[bot].append(
                Appearance(started, match, table, conditions, version, loss, faulty, repeat)
            )
            if not repeat:
                self._styles[bot].add(conduct)

    def report(self) -> Report:
        known, examples = self.known, self._examples
        starters = {
            bot
            for bot, style in self._styles.items()
            if style.choices and style.stock["starter"] >= _STARTER_SHARE * style.choices
        }
        code = {bot: [self.code[key] for key in keys] for bot, keys in self.code_of.items()}
        starters -= {bot for bot, versions in code.items() if any(versions)}
        starters |= {bot for bot, versions in code.items() if not any(versions)}
        equal = find_equal_files(self.holders, self.code, starters, known)
        reported = {tuple(finding.bots) for finding in equal}
        near = [f for f in find_near_files(code, examples, known) if tuple(f.bots) not in reported]
        findings = [
            *find_feeding(self._appearances, known),
            *equal,
            *near,
            *find_alike_moves(self._styles, examples, known),
            *find_changes(self._debuts, known),
            *self._voids.findings(known),
        ]
        notes = [f"Left out {counted(n, 'match')} {why}." for why, n in self._skipped.items()]
        if barred := known.sorted_names({bot for _, bot in known.disqualified}):
            notes.append(f"Left out the moves of the disqualified: {', '.join(barred)}.")
        if not self.code:
            notes.append(
                "No bot's source was at hand, so files were compared only by their hashes."
            )
        return Report(len(self._ids), len(known.names), findings, notes + self.notes)
