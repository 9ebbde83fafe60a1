"""Unrated matches between one entrant and house bots or a ladder's. They are private, and expire.

A ladder's bot is played as it plays there, so practice shows nothing of it that the ladder's public
records do not. Its owner can see the practice too.
"""

import re
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import trio
from sqlalchemy import Connection

from referee.config import TournamentFile, distinct_names, validate
from referee.errors import Busy, UserError, suggestion
from referee.games import RULE_SETS
from referee.games.registry import check_house_bot, game_names
from referee.league.accounts.registration import HOUSE_PREFIX
from referee.league.entries.creation import NewEntrant, create_tournament
from referee.league.lookup import yet_to_play
from referee.league.supervisor import Supervisor
from referee.league.tournament import Entrant, Tournament
from referee.match import timestamp
from referee.store import bots, tournaments, versions
from referee.store.bots import BotRow
from referee.store.log import Entered, read_entries
from referee.store.tournaments import TournamentRow

MOST_MATCHES = 100
MOST_AT_ONCE = 16
LIFETIME = timedelta(days=1)

_ONE_SEAT = "a ladder's bot can have only one seat, and cannot be its own opponent"
_LONGEST_PRACTICE = timedelta(minutes=15)
"""So that slow bots cannot keep the others from practising."""
_LONGEST_CHALLENGE = timedelta(hours=2)


@dataclass(frozen=True)
class Unrated:
    """The terms of one table that is not stored yet, and the opponents at it."""

    file: TournamentFile
    folder: Path
    house: list[str]
    guests: list[Entrant]
    """Those from a ladder."""

    def create(self, db: Connection, entries: Sequence[NewEntrant]) -> TournamentRow:
        """The guests are entered after `entries`."""
        guests = [
            NewEntrant(e.seated.name, e.owner, e.run, hash=e.pinned, folder=e.folder)
            for e in self.guests
        ]
        new = create_tournament(
            db,
            self.file,
            self.folder,
            secrets.token_bytes(32),
            [*entries, *guests],
            status="running",
            expires=timestamp(datetime.now(UTC) + LIFETIME),
        )
        return tournaments.get_tournament(db, new)


def games_on_offer(db: Connection) -> list[str]:
    """Of OpenSpiel's games, which a request must not load, only those that the organiser runs."""
    likeliest = (row.definition["game"] for row in reversed(yet_to_play(db)))
    own = (row.game for row in tournaments.find_tournaments(db, expires=None))
    return list(dict.fromkeys([*likeliest, *game_names(), *own]))


async def plan_unrated(
    supervisor: Supervisor,
    kind: str,
    game: str,
    opponents: Sequence[str],
    own_seats: int,
    terms: Mapping[str, object],
    as_in_ladder: Sequence[str] = (),
) -> Unrated:
    """`kind` starts its name. `as_in_ladder` are keys to take from the opponents' ladder."""
    if game not in (offered := await supervisor.runtime.store.read(games_on_offer)):
        raise UserError(f"there is no game {game[:64]!r}; {suggestion(game[:64], offered)}")
    rivals = [name for name in opponents if not name.startswith(HOUSE_PREFIX)]
    ladder = await _ladder_with(supervisor, game, rivals) if rivals else None
    folder = Path(ladder.row.folder) if ladder else Path.cwd()
    keys = {
        "name": f"{kind}-{secrets.token_hex(8)}",
        "game": game[:64],
        "format": "round-robin",
        "table": len(opponents) + own_seats,
        "rounds": 1,
        **terms,
    }
    if ladder:
        # On these terms the bots are the same processes as in the ladder, at the same versions.
        same = {"limits", "build_network", "requirements", "deadline", *as_in_ladder}
        keys |= ladder.file.model_dump(include=same)
    if game not in RULE_SETS:
        # A plug-in's options can be its very board, and the bots are written for the organiser's.
        options = await supervisor.runtime.store.read(_options_in_use, game)
        keys["options"] = ladder.file.options if ladder else options
    file = validate(TournamentFile, keys, kind)
    house = [name for name in opponents if name not in rivals]
    for opponent in house:
        if not re.fullmatch(rf"{HOUSE_PREFIX}\w{{1,40}}", opponent):
            raise UserError(f"an opponent is a house bot, like house:greedy, not {opponent!r:.64}")
        check_house_bot(game, opponent)
        await supervisor.runtime.venue.prepare(file.spec(opponent, folder))
    guests = [e for e in ladder.active if e.seated.name in rivals] if ladder else []
    return Unrated(file, folder, house, guests)


def _options_in_use(db: Connection, game: str) -> object:
    """Those of the game's newest tournament or league that is running or yet to start, if any."""
    terms = (row.definition for row in reversed(yet_to_play(db)) if row.status != "paused")
    return next((each["options"] for each in terms if each["game"] == game), {})


async def start_practice(
    supervisor: Supervisor, bot: BotRow, game: str, opponents: Sequence[str], matches: int
) -> TournamentRow:
    if matches > MOST_MATCHES:
        raise UserError(f"practice is at most {MOST_MATCHES} matches, not {matches}")
    if not bot.registered:
        raise UserError("only a bot that dials in can practise")
    if bot.name in opponents:
        raise UserError(_ONE_SEAT)
    terms = {"matches": matches or None}
    unrated = await plan_unrated(supervisor, "practice", game, opponents, 1, terms)
    names = distinct_names(unrated.house)
    house = [NewEntrant(name, "house", run) for name, run in zip(names, unrated.house, strict=True)]

    def create(db: Connection) -> TournamentRow:
        _check_room(db, bot, unrated.guests)
        if versions.active_version(db, bot.id) and not supervisor.runs_uploads:
            raise UserError("this referee has no sandbox now, so it runs no upload")
        return unrated.create(db, [NewEntrant(bot.name), *house])

    row = await supervisor.runtime.store.write(create)
    supervisor.play(row.id)
    return row


async def _ladder_with(supervisor: Supervisor, game: str, rivals: Sequence[str]) -> Tournament:
    """The running ladder of that game that has all of `rivals`."""
    if len(set(rivals)) < len(rivals):
        raise UserError(_ONE_SEAT)
    store = supervisor.runtime.store
    for row in await store.read(tournaments.find_tournaments, status="running"):
        if row.has_rounds or row.game != game:
            continue
        director = await supervisor.director(row.id)
        ladder = director.tournament
        active = {entrant.seated.name: entrant for entrant in ladder.active}
        # Playing a bot by name would teach how to tell it in an anonymous ladder.
        if not ladder.file.anonymous and active.keys() >= set(rivals):
            lobby = supervisor.runtime.venue.lobby(director)
            for entrant in (active[name] for name in rivals):
                if not (entrant.is_hosted or lobby.is_connected(entrant.bot)):
                    raise Busy(f"{entrant.bot.name!r} dials in, and is not there just now")
            return ladder
    raise UserError(
        f"an opponent is a house bot, like house:greedy, or plays {game:.64} in a running ladder "
        f"that is not anonymous, and no such ladder has {', '.join(map(repr, rivals)):.200}"
    )


def running_with_rounds(db: Connection) -> list[TournamentRow]:
    """A ladder seats a bot only when it is free, so practice holds up nobody there."""
    return [row for row in tournaments.find_tournaments(db, status="running") if row.has_rounds]


def is_guest(db: Connection, row: TournamentRow, bot_id: str) -> bool:
    """Whether this is a practice or a challenge that somebody else asked for."""
    if row.expires is None:
        return False
    return read_entries(db, row.id, Entered, limit=1)[0].bot_id != bot_id


def _check_room(db: Connection, bot: BotRow, guests: Sequence[Entrant]) -> None:
    running = running_with_rounds(db)
    entered = bots.tournaments_entered(db, bot.id)
    for row in (row for row in running if row.id in entered):
        if not row.expires:
            # A bot that is busy practising is not absent, so its tables would wait without a bound.
            raise Busy(f"this bot is in {row.name!r}, and can practise when that is over")
        if not is_guest(db, row, bot.id):
            raise Busy("this bot's last practice is not over; connect it to play that first")
    check_guests(db, guests, running)
    if sum(bool(row.expires) and not row.is_challenge for row in running) >= MOST_AT_ONCE:
        raise Busy(f"{MOST_AT_ONCE} bots are practising; try again in a minute")


def check_guests(
    db: Connection, guests: Sequence[Entrant], running: Sequence[TournamentRow]
) -> None:
    for guest in guests:
        if (known := bots.find_bot(db, guest.bot.name)) and known.disabled:
            raise UserError(f"{guest.bot.name!r} is disabled")
        entered = bots.tournaments_entered(db, guest.bot.id)
        # One that dials in plays on its owner's machine, so it is asked for one practice at a time.
        if any(r.id in entered and not (r.expires and guest.is_hosted) for r in running):
            raise Busy(f"{guest.bot.name!r} is busy with other matches; try again later")


async def tidy_practice(supervisor: Supervisor) -> None:
    """End practice that goes on too long, and delete what has expired."""
    store, now = supervisor.runtime.store, datetime.now(UTC)
    for status in ("running", "paused"):
        for row in await store.read(tournaments.find_tournaments, status=status):
            longest = _LONGEST_CHALLENGE if row.is_challenge else _LONGEST_PRACTICE
            if row.expires and row.created < timestamp(now - longest):
                reason = f"practice ends after {longest // timedelta(minutes=1)} minutes"
                # It may have finished in the meantime.
                with suppress(UserError):
                    await supervisor.cancel(row.name, reason)
    await store.write(tournaments.delete_expired, timestamp(now))


async def keep_practice_tidy(supervisor: Supervisor) -> None:
    while True:
        await trio.sleep(60)
        await tidy_practice(supervisor)
