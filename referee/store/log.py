"""A tournament's log: every kind of entry, and how entries are stored.

The log is only ever appended to. With the records, it is all that a tournament's state is built
from. An entry that names a bot does so by id.

Each entry's hash covers the hash before it. It covers only what `public` leaves of the entry, so
that an export can withhold the rest. A field that decides a result must therefore be public.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import AfterValidator, Field, TypeAdapter
from sqlalchemy import ColumnElement, Connection, Select, func, insert, select

from referee.config import Name, Section
from referee.match import timestamp
from referee.records import json_hash
from referee.store.schema import links, log
from referee.text import is_printable

NO_BUILD = "it does not build"


def _time(text: str) -> str:
    datetime.fromisoformat(text)
    return text


def _one_line(text: str) -> str:
    if not is_printable(text):
        raise ValueError("must be printable text")
    return text


Id = Annotated[str, Field(pattern="^[0-9a-f]{1,64}$")]
Hex32 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Time = Annotated[str, AfterValidator(_time)]
Words = Annotated[str, AfterValidator(_one_line)]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Charter(Section):
    """What a tournament or a league is bound to from its creation on."""

    id: Id
    terms: dict[str, Any]
    """The keys of its file, as the public may see them."""
    key: Hex32
    """The public key that signs its records and its exports."""
    seeded: bool


class LeagueCharter(Charter):
    time: Time
    commitments: list[list[Hex32]]
    """To the secret of each division of each season that was planned."""

    @property
    def fingerprint(self) -> str:
        return json_hash(self.model_dump())


class TournamentCharter(Charter):
    reserve: Hex32
    """The commitment to the secret that will deal a replay after the end."""
    expires: Time | None
    league_id: Id | None
    season: Count | None
    division: Count | None
    league: LeagueCharter | None


class _Entry(Section):
    time: Time = Field(default_factory=timestamp)

    def public(self) -> Self:
        """The entry without its private parts."""
        return self


class AboutBot(_Entry):
    bot_id: Id


class Committed(_Entry):
    """New deals come from the secret that has this hash."""

    kind: Literal["committed"] = "committed"
    commitment: Hex32
    charter: TournamentCharter | None = None
    """In a log's first entry, whose hash is the tournament's fingerprint."""


class DrandChain(Section):
    """Round 1 is at `genesis_time`, and another follows every `period`, both in seconds."""

    chain: Hex32
    genesis_time: Annotated[int, Field(ge=0, lt=2**40)]
    period: Annotated[int, Field(ge=1, lt=2**31)]

    def round_after(self, moment: datetime) -> int:
        return max(1, int((moment.timestamp() - self.genesis_time) // self.period) + 2)

    def time_of(self, round: int) -> int:
        return self.genesis_time + (round - 1) * self.period

    def is_of(self, chain: "DrandChain") -> bool:
        return chain.model_dump().items() <= self.model_dump().items()


class DrandRound(DrandChain):
    round: Annotated[int, Field(ge=1, lt=2**63)]
    signature: Annotated[str, Field(pattern="^([0-9a-f]{2}){32,256}$")]


class Beacon(_Entry):
    """The value of the beacon that the file names. Deals and pairings follow from it too."""

    kind: Literal["beacon"] = "beacon"
    value: Annotated[Words, Field(min_length=1)]
    drand: DrandRound | None = None


class Entered(AboutBot):
    kind: Literal["entered"] = "entered"
    name: str
    owner: Words
    run: str | None
    """The BOT that the referee starts, or None for one that dials in."""
    folder: str | None = None
    """Where it is started, if that is not the tournament's folder. It is private, as `run` is."""

    def public(self) -> Self:
        return self.model_copy(
            update={"run": None} | ({"folder": None} if "folder" in self.model_fields_set else {})
        )


class Renamed(AboutBot):
    """From now on, records have the bot under this name."""

    kind: Literal["renamed"] = "renamed"
    new_name: Name


class Activated(AboutBot):
    """From now on the bot plays this version: an upload, or the code in the folder that it runs.

    With 0 and no hash, it dials in again.
    """

    kind: Literal["activated"] = "activated"
    version: Count
    hash: Hex32 | None


class Withdrawn(AboutBot):
    """The bot plays no more. Its results stand."""

    kind: Literal["withdrawn"] = "withdrawn"
    reason: Words
    detail: str | None = None
    """Set for a bot that was left out because it does not build. It is private."""

    def public(self) -> Self:
        # Release 0.1 also quoted the build's command in the reason.
        hidden = {
            "reason": NO_BUILD if self.reason.startswith(NO_BUILD) else self.reason,
            "detail": "",
        }
        return self if self.detail is None else self.model_copy(update=hidden)


class Disqualified(AboutBot):
    """The bot counts as absent from all its matches."""

    kind: Literal["disqualified"] = "disqualified"
    reason: Words


class Returned(AboutBot):
    """Undoes a withdrawal or a disqualification."""

    kind: Literal["returned"] = "returned"


class Paired(_Entry):
    kind: Literal["paired"] = "paired"
    round: Count
    tables: list[list[Id]]
    byes: list[Id]
    absent: list[Id]
    """Those that were not there to be paired."""


class Sealed(_Entry):
    """A ladder's epoch has had its last match, and the secret with this hash is revealed."""

    kind: Literal["sealed"] = "sealed"
    epoch: Count
    commitment: Hex32
    matches: Count
    """How many the ladder has seated in this epoch and all before it."""
    unfinished: Count
    """How many of this epoch's have no record, after a cancellation or a restored backup."""
    link: Hex32 | None
    """What the secret was derived from, if the charter's `reserve` commits to that."""


class Extended(_Entry):
    """These take the place of the keys in a ladder's file."""

    kind: Literal["extended"] = "extended"
    ends: Time | None
    every: Annotated[float, Field(gt=0)] | None
    max_matches: Count | None


class Closing(_Entry):
    """The organiser has told a ladder to finish once the matches in play are over."""

    kind: Literal["closing"] = "closing"


class Voided(_Entry):
    """The match's result is struck. Except in a ladder, it is played again on a new deal."""

    kind: Literal["voided"] = "voided"
    match: Id
    reason: Words


class Called(_Entry):
    """A final was told to start, and does so once its qualifier has finished."""

    kind: Literal["called"] = "called"


class Running(_Entry):
    kind: Literal["running"] = "running"


class Paused(_Entry):
    kind: Literal["paused"] = "paused"
    detail: str | None = None
    """The trouble that paused it, if the organiser did not. It is private."""

    def public(self) -> Self:
        return type(self)(time=self.time)


class Waiting(_Entry):
    """Play waits without limit for this many bots, or with 0 has stopped waiting."""

    kind: Literal["waiting"] = "waiting"
    bots: Count


class Finished(_Entry):
    kind: Literal["finished"] = "finished"


class Cancelled(_Entry):
    kind: Literal["cancelled"] = "cancelled"
    reason: Words


class Moved(AboutBot):
    """Where a bot plays after this season of its league. Its last such entry holds."""

    kind: Literal["promoted", "relegated", "stayed"]
    division: Words


class Left(AboutBot):
    """The bot is out of its league's coming seasons.

    A league has no log of its own, so this and `Rejoined` stand in that of a division of the latest
    season, which need not be one that the bot has entered.
    """

    kind: Literal["left"] = "left"
    name: str
    reason: Words


class Rejoined(AboutBot):
    kind: Literal["rejoined"] = "rejoined"
    name: str


class Listening(_Entry):
    """Where `referee run` told bots to dial in."""

    kind: Literal["listening"] = "listening"
    address: str

    def public(self) -> Self:
        return self.model_copy(update={"address": ""})


class Confined(_Entry):
    """The tournament's hosted bots were started in a sandbox."""

    kind: Literal["confined"] = "confined"


LogEntry = Annotated[
    Committed
    | Beacon
    | Entered
    | Renamed
    | Activated
    | Withdrawn
    | Disqualified
    | Returned
    | Paired
    | Sealed
    | Extended
    | Closing
    | Voided
    | Called
    | Running
    | Paused
    | Waiting
    | Finished
    | Cancelled
    | Moved
    | Left
    | Rejoined
    | Listening
    | Confined,
    Field(discriminator="kind"),
]

E = TypeVar("E", bound=_Entry)

_ANY_ENTRY = TypeAdapter[LogEntry](LogEntry)
ENTRY_COLUMNS = (log.c.kind, log.c.bot_id, log.c.data, log.c.time)
"""What `parse_entry` takes."""


def entry_columns(entry: LogEntry) -> dict[str, Any]:
    """The entry as the database and exports hold it: kind, bot_id, data and time."""
    data = entry.model_dump(exclude={"kind", "bot_id", "time"}, exclude_unset=True)
    bot_id = entry.bot_id if isinstance(entry, AboutBot) else None
    return {"kind": entry.kind, "bot_id": bot_id, "data": data, "time": entry.time}


def parse_entry(kind: str, bot_id: str | None, data: dict[str, Any], time: str) -> LogEntry:
    """The reverse of `entry_columns`. Raises pydantic's ValidationError."""
    about = {} if bot_id is None else {"bot_id": bot_id}
    return _ANY_ENTRY.validate_python({**data, **about, "kind": kind, "time": time})


def entry_hash(previous: str | None, entry: LogEntry) -> str:
    return json_hash({"previous": previous, **entry_columns(entry.public())})


def charter_in(entry: LogEntry) -> TournamentCharter | None:
    return entry.charter if isinstance(entry, Committed) else None


def append_log(db: Connection, tournament_id: str, entries: Iterable[LogEntry]) -> None:
    """The entries are chained if the log begins with a charter."""
    last = db.scalar(select(func.max(log.c.number)).filter_by(tournament_id=tournament_id)) or 0
    head = db.scalar(select(links.c.hash).filter_by(tournament_id=tournament_id, number=last))
    rows, hashes = [], []
    for number, entry in enumerate(entries, last + 1):
        position = {"tournament_id": tournament_id, "number": number}
        rows.append(position | entry_columns(entry))
        if head or (number == 1 and charter_in(entry)):
            head = entry_hash(head, entry)
            hashes.append(position | {"hash": head})
    if rows:
        db.execute(insert(log), rows)
    if hashes:
        db.execute(insert(links), hashes)


def read_log(db: Connection, tournament_id: str) -> list[LogEntry]:
    return _read(db, _in_order(tournament_id))


def read_log_without(db: Connection, tournament_id: str, *kinds: type[_Entry]) -> list[LogEntry]:
    return _read(db, _in_order(tournament_id).where(~is_of_kind(kinds)))


def read_entries(
    db: Connection, tournament_id: str, *kinds: type[E], first: int = 0, limit: int | None = None
) -> list[E]:
    """The entries of these kinds, or part of them, oldest first."""
    query = _in_order(tournament_id).where(is_of_kind(kinds)).offset(first).limit(limit)
    return [entry for entry in _read(db, query) if isinstance(entry, kinds)]


def last_entry(db: Connection, tournament_id: str, kind: type[E]) -> E | None:
    query = select(*ENTRY_COLUMNS).filter_by(tournament_id=tournament_id).where(is_of_kind([kind]))
    entries = _read(db, query.order_by(log.c.number.desc()).limit(1))
    return next((entry for entry in entries if isinstance(entry, kind)), None)


def count_entries(db: Connection, tournament_id: str, *kinds: type[_Entry]) -> int:
    query = select(func.count()).where(log.c.tournament_id == tournament_id, is_of_kind(kinds))
    return db.scalar(query) or 0


def is_of_kind(kinds: Iterable[type[_Entry]]) -> ColumnElement[bool]:
    names = [name for kind in kinds for name in get_args(kind.model_fields["kind"].annotation)]
    return log.c.kind.in_(names)


def _in_order(tournament_id: str) -> Select[*tuple[Any, ...]]:
    return select(*ENTRY_COLUMNS).filter_by(tournament_id=tournament_id).order_by(log.c.number)


def _read(db: Connection, query: Select[*tuple[Any, ...]]) -> list[LogEntry]:
    return [parse_entry(*row) for row in db.execute(query)]
