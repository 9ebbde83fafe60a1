"""Visitors' challenges: practice in which people have seats, against house or ladder bots.

A challenge is stored and played like any practice, so it goes on after a restart. Its people play
under names such as visitor:1, which later challenges use again, so nothing of a visitor is kept.
"""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

import trio
from sqlalchemy import Connection

from referee.errors import Busy, UserError
from referee.games import RULE_SETS
from referee.league.entries.creation import NewEntrant
from referee.league.lookup import file_of
from referee.league.practice import Unrated, check_guests, plan_unrated, running_with_rounds
from referee.league.supervisor import Supervisor
from referee.match import HUMAN, LEFT_THE_TABLE, VISITOR_PREFIX, Bot, MatchScheduler
from referee.people import Player, in_browser, open_seat
from referee.store import bots, tournaments, visitors
from referee.store.log import Entered, read_entries
from referee.store.tournaments import CHALLENGE, TournamentRow
from referee.store.visitors import VisitorRow
from referee.transport import hurried

MOST_BOTS = 4
MOST_FRIENDS = 5
ABANDONED_AFTER = 600
"""Seconds for which a person may leave a turn unanswered."""

_LONGEST_WAIT_TO_BEGIN = 300
_OWNER = "visitors"
_TABLES_PER_HOUSE_BOT = 4
"""The fewest matches that a bot on the Python kit takes at once."""
_TABLES_PER_LADDER_BOT = 2
"""A person is slow, and the bot must keep seats for its ladder."""
_LOOK_EVERY = 1
_LINGER = 60
"""Seconds for which a challenge that is over is kept, so that its browsers can fetch the end."""


@dataclass(eq=False)
class Challenger:
    """A person who has a seat in a challenge, or is yet to come and take it."""

    bot: Bot
    holder: str | None
    """The hash of the secret of the browser that has taken it."""
    player: Player = field(default_factory=lambda: Player(HUMAN, in_browser))


@dataclass(eq=False)
class Challenge:
    row: TournamentRow
    link: str
    """The secret in its address, with which a friend takes a free seat."""
    challengers: list[Challenger]

    def challenger_with(self, holder: str | None) -> Challenger | None:
        """With None, one whose seat is still free."""
        return next(
            (challenger for challenger in self.challengers if challenger.holder == holder), None
        )

    @property
    def is_over(self) -> bool:
        return any(
            challenger.player.seat and challenger.player.seat.is_over
            for challenger in self.challengers
        )


@dataclass
class Challenges:
    supervisor: Supervisor
    scheduler: MatchScheduler
    most: int
    """How many may be played at once. With 0 the organiser allows none."""
    by_link: dict[str, Challenge] = field(default_factory=dict)
    _addresses: dict[str, str] = field(default_factory=dict)
    """Where each was asked for from, by its link."""
    _changing: trio.Lock = field(default_factory=trio.Lock)

    async def reopen(self) -> None:
        """Call it before the supervisor reopens, so that no person is taken to be absent."""
        store = self.supervisor.runtime.store
        for status in ("running", "paused"):
            for row in await store.read(tournaments.find_tournaments, status=status):
                if row.is_challenge and self.most:
                    await self.supervisor.nursery.start(self._attend, row)
                elif row.is_challenge:
                    await self.supervisor.cancel(row.name, "challenges are no longer allowed")

    async def start(
        self,
        game: str,
        opponents: Sequence[str],
        friends: int,
        rounds: int | None,
        holder: str,
        address: str,
    ) -> Challenge:
        if not (0 <= friends <= MOST_FRIENDS and len(opponents) <= MOST_BOTS):
            raise UserError(f"a challenge has at most {MOST_BOTS} bots and {MOST_FRIENDS} friends")
        if not (opponents or friends):
            raise UserError("choose an opponent")
        # A plug-in game's match is one round.
        rounds = rounds if game in RULE_SETS else None
        terms = {"matches": 1, "options": {"rounds": rounds} if rounds else {}}
        unrated = await plan_unrated(
            self.supervisor, CHALLENGE, game, opponents, 1 + friends, terms, ["clock"]
        )
        link = secrets.token_hex(10)

        def create(db: Connection) -> TournamentRow:
            running = running_with_rounds(db)
            check_guests(db, unrated.guests, running)
            others = [row for row in running if row.is_challenge]
            people, house = _names(db, unrated, others, 1 + friends)
            row = unrated.create(db, [*people, *house])
            ids = [entry.bot_id for entry in read_entries(db, row.id, Entered)][: len(people)]
            rows = [VisitorRow(row.id, id, link, holder if id == ids[0] else None) for id in ids]
            visitors.add_visitors(db, rows)
            return row

        async with self._changing:
            self._check_room(address)
            # A challenge that is stored must be attended, even if its browser has gone.
            with trio.CancelScope(shield=True):
                row = await self.supervisor.runtime.store.write(create)
                self._addresses[link] = address
                await self.supervisor.nursery.start(self._attend, row)
                self.supervisor.play(row.id)
        return self.by_link[link]

    async def join(self, challenge: Challenge, holder: str) -> None:
        async with self._changing:
            if challenge.challenger_with(holder):
                return
            if challenge.is_over or not (challenger := challenge.challenger_with(None)):
                raise UserError("every seat at that table is taken")
            store = self.supervisor.runtime.store
            with trio.CancelScope(shield=True):
                await store.write(visitors.set_holder, challenge.row.id, challenger.bot.id, holder)
                challenger.holder = holder

    def _check_room(self, address: str) -> None:
        in_play = [link for link, each in self.by_link.items() if not each.is_over]
        if len(in_play) >= self.most:
            raise Busy("all the tables are in use; try again in a few minutes")
        if 2 * sum(self._addresses.get(link) == address for link in in_play) >= self.most:
            raise Busy("half of the tables are in use from your address; finish a match first")

    async def _attend(self, row: TournamentRow, task_status: trio.TaskStatus[None]) -> None:
        """Keeps the challenge's people connected, and ends it if they have gone."""
        director = await self.supervisor.director(row.id)
        rows = await self.supervisor.runtime.store.read(
            visitors.find_visitors, tournament_id=row.id
        )
        challengers = [
            Challenger(director.tournament.entrants[v.bot_id].bot, v.holder) for v in rows
        ]
        challenge, began = Challenge(row, rows[0].link, challengers), trio.current_time()
        async with AsyncExitStack() as stack:
            stack.enter_context(hurried())
            for challenger in challengers:
                link = self.scheduler.link(challenger.bot)
                await stack.enter_async_context(open_seat(link, challenger.player))
            self.by_link[challenge.link] = challenge
            task_status.started()
            while not director.tournament.row.is_over:
                await self._end_if_abandoned(challenge, began)
                await trio.sleep(_LOOK_EVERY)
        if challenge.is_over:
            await trio.sleep(_LINGER)
        del self.by_link[challenge.link]
        self._addresses.pop(challenge.link, None)

    async def _end_if_abandoned(self, challenge: Challenge, began: float) -> None:
        """A person who has gone forfeits, and the others play on. Bots alone finish at once."""
        long_ago, row = trio.current_time() - ABANDONED_AFTER, challenge.row
        for challenger in challenge.challengers:
            if (seat := challenger.player.seat) and seat.question and seat.asked_at < long_ago:
                self.scheduler.eject(row.id, challenger.bot, LEFT_THE_TABLE)
                challenger.player.give_up_turn(seat)
        is_late = trio.current_time() > began + _LONGEST_WAIT_TO_BEGIN
        if is_late and not any(challenger.player.seat for challenger in challenge.challengers):
            # The organiser may have ended it in the meantime.
            with suppress(UserError):
                await self.supervisor.cancel(row.name, "its bots never had a seat free")


def _names(
    db: Connection, unrated: Unrated, others: Sequence[TournamentRow], people: int
) -> tuple[list[NewEntrant], list[NewEntrant]]:
    """The people and the house bots of a new challenge, under names that have room for it.

    A name is one program on one set of terms. So that a slow person holds up no tournament's house
    bot, challenges have their own, with names such as house:greedy@1.
    """
    tables, on_other_terms = Counter[str](), set[str]()
    for row in others:
        names = [entry.name for entry in read_entries(db, row.id, Entered)]
        tables.update(names)
        file = file_of(row)
        if file.spec("", Path(row.folder)) != unrated.file.spec("", unrated.folder.resolve()):
            on_other_terms.update(names)
    for guest in unrated.guests:
        if tables[guest.seated.name] >= _TABLES_PER_LADDER_BOT:
            raise Busy(f"{guest.seated.name!r} is busy with other visitors; try again later")

    def free(prefix: str, owner: str, most: int) -> Iterator[str]:
        for name in (f"{prefix}{number}" for number in count(1)):
            known = bots.find_bot(db, name)
            is_ours = not known or (known.name, known.owner, known.disabled) == (name, owner, False)
            if is_ours and tables[name] < most and name not in on_other_terms:
                yield name

    copies = {run: free(f"{run}@", "house", _TABLES_PER_HOUSE_BOT) for run in unrated.house}
    house = [NewEntrant(next(copies[run]), "house", run) for run in unrated.house]
    seated = list(islice(free(VISITOR_PREFIX, _OWNER, 1), people))
    for name in seated:
        # Left to itself, entering would register the name, and open tournaments would take it in.
        if not bots.find_bot(db, name):
            bots.add_bot(db, name, _OWNER, registered=False)
    return [NewEntrant(name) for name in seated], house
