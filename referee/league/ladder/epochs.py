"""A ladder is a chain of epochs. Each has its own secret, which is revealed when it is sealed.

Every commitment in the log opens an epoch. The one before it is sealed once its last match is over,
so epochs overlap and no match waits for that.
"""

import hashlib
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache

from sqlalchemy import Connection

from referee.config import TournamentFile
from referee.games.deal import derive
from referee.store import ladders, proofs
from referee.store.log import (
    Closing,
    Committed,
    Extended,
    LogEntry,
    Sealed,
    last_entry,
    read_entries,
)
from referee.store.tournaments import TournamentRow

_CHAIN_LENGTH = 1 << 16
EPOCH_MATCHES = 1000
EPOCH_SECONDS = 300
"""An epoch takes no more matches once it has that many, or has had one for that long."""


@dataclass(frozen=True)
class Bounds:
    """The keys of a ladder's file that a later `referee run` may change."""

    ends: datetime | None
    every: float | None
    max_matches: int | None

    @classmethod
    def of(cls, source: TournamentFile | Extended) -> "Bounds":
        ends = datetime.fromisoformat(source.ends) if isinstance(source.ends, str) else source.ends
        return cls(ends, source.every, source.max_matches)

    def are_reached(self, matches: int, at: str | None = None) -> bool:
        """At that time, or else now."""
        moment = datetime.fromisoformat(at) if at else datetime.now(UTC)
        is_full = self.max_matches is not None and matches >= self.max_matches
        return is_full or (self.ends is not None and moment.timestamp() >= self.ends.timestamp())


@dataclass
class Epochs:
    """What a ladder's state has in place of rounds. Its size does not grow with play."""

    bounds: Bounds
    closing: bool = False
    """Whether the organiser has told it to finish."""
    sealed: int = 0
    sealed_matches: int = 0
    open: list[str] = field(default_factory=list)
    """The commitments of the epochs after the sealed ones."""
    matches: int = 0
    """How many have been seated, which is also the number of the latest."""
    matches_before: int = 0
    """How many of them belong to epochs before the current one."""
    in_play: dict[int, int] = field(default_factory=dict)
    """The epoch of each match that is seated and has no result, by the match's number."""

    @property
    def current(self) -> int:
        return self.sealed + len(self.open)

    @property
    def is_ending(self) -> bool:
        """Whether no further match may be seated."""
        return self.closing or self.bounds.are_reached(self.matches)

    @property
    def settled(self) -> int:
        """Up to this number, every match is over."""
        return min(self.in_play, default=self.matches + 1) - 1

    @property
    def last_to_seal(self) -> int:
        """The latest epoch that neither takes new matches nor has one in play, nor follows one."""
        return min(self.in_play.values(), default=self.current) - 1

    def apply(self, entry: LogEntry) -> None:
        match entry:
            case Committed():
                self.open.append(entry.commitment)
                self.matches_before = self.matches
            case Sealed():
                self.sealed, self.sealed_matches = entry.epoch, entry.matches
                self.matches = max(self.matches, entry.matches)
                self.in_play = {
                    n: epoch for n, epoch in self.in_play.items() if epoch > entry.epoch
                }
                del self.open[0]
            case Closing():
                self.closing = True
            case Extended():
                self.bounds, self.closing = Bounds.of(entry), False

    def load(self, db: Connection, tournament_id: str) -> None:
        """Takes the place of applying every `Committed` and `Sealed`."""
        if last := last_entry(db, tournament_id, Sealed):
            self.sealed, self.sealed_matches = last.epoch, last.matches
        opened = read_entries(db, tournament_id, Committed, first=self.sealed)
        self.open = [entry.commitment for entry in opened]
        counts = ladders.count_epochs(db, tournament_id, self.sealed + 1)
        lasts = {self.sealed: self.sealed_matches} | {n: count.last for n, count in counts.items()}
        self.matches = max(lasts.values())
        self.matches_before = max([last for n, last in lasts.items() if n < self.current] or [0])
        seatings = ladders.seatings_in_play(db, tournament_id, self.sealed + 1)
        self.in_play = {seating.number: seating.epoch for seating in seatings}

    def seals(self, db: Connection, tournament_id: str, last_epoch: int) -> list[LogEntry]:
        """The entries that seal the open epochs up to that one. Their matches must have stopped."""
        counts = ladders.count_epochs(db, tournament_id, self.sealed + 1)
        entries: list[LogEntry] = []
        matches = self.sealed_matches
        for epoch, committed in enumerate(self.open[: last_epoch - self.sealed], self.sealed + 1):
            count = counts.get(epoch)
            matches, lost = (count.last, count.unfinished) if count else (matches, 0)
            link = _link_of(db, tournament_id, epoch)
            entries.append(
                Sealed(
                    epoch=epoch,
                    commitment=committed,
                    matches=matches,
                    unfinished=lost,
                    link=link.hex() if link else None,
                )
            )
        return entries


def chain_root(row: TournamentRow) -> bytes:
    seed = row.definition["seed"]
    if seed is None:
        return secrets.token_bytes(32)
    return derive(seed.encode(errors="surrogateescape"), f"epochs/{row.name}")


def chain_link(root: bytes, epoch: int) -> bytes | None:
    """Each link is the hash of the next epoch's, so the first commits the organiser to them all.

    The first epoch has the ladder's own secret, and its link is the charter's `reserve`.
    """
    return bytes(_chain(root)[-32 * epoch :][:32]) if epoch <= _CHAIN_LENGTH else None


def secret_of_link(link: bytes) -> bytes:
    """The link itself would not do: its commitment is the link of an epoch that is still on."""
    return derive(link, "epoch")


def epoch_secret(db: Connection, tournament_id: str, epoch: int) -> bytes:
    """A restored backup has no chain, since the original may have revealed it, and draws one."""
    link = _link_of(db, tournament_id, epoch)
    return secret_of_link(link) if link else secrets.token_bytes(32)


def _link_of(db: Connection, tournament_id: str, epoch: int) -> bytes | None:
    root = proofs.read_reserve(db, tournament_id)
    return chain_link(root, epoch) if root and epoch > 1 else None


@lru_cache(maxsize=4)
def _chain(root: bytes) -> memoryview:
    chain = bytearray(root)
    for _ in range(_CHAIN_LENGTH - 1):
        chain += hashlib.sha256(chain[-32:]).digest()
    return memoryview(chain)


def bounds_of(db: Connection, tournament_id: str, file: TournamentFile) -> Bounds:
    return Bounds.of(last_entry(db, tournament_id, Extended) or file)
