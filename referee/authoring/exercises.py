"""The matches that `check` puts a bot through. They are the same every time."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice
from random import Random

from referee.authoring.scripted_match import ScriptedMatch
from referee.config import Terms
from referee.games import RULE_SETS, GenericRules, Move, Rules, make_rules, shuffled_deck
from referee.games.deal import commitment, derive
from referee.games.registry import rule_set_of
from referee.games.situations import Situation, exploring_move
from referee.match import Bot, BotLink, Conditions, Match, MatchPlan, Seat, TimeControl, plan_match
from referee.series import named_bots
from referee.v1 import games_pb2, record_pb2

_USUAL_SEATS = 4
_MOST_DEALS = 1000
"""A plug-in game that always fails at its start never reaches any situation."""
_MOST_SEATS = max(rule_set.seats[-1] for rule_set in RULE_SETS.values())
_STAND_INS = named_bots([f"stand-in {number}" for number in range(1, _MOST_SEATS)])


class Stale(ScriptedMatch):
    """Two of the bot's moves are ruled late, as if the line had held them up.

    They are its first, and the next that differs from the default which is played in its place.
    """

    def play_own(self, message: games_pb2.Move, charged: float) -> None:
        move, faults = self.answers[-1].move, self.seat.faults
        if move and (
            not faults or (faults == 1 and move != self.game.default_move(self.seat.index))
        ):
            bank = self.seat.bank
            Match.time_out(self, self.seat)
            # The bot was in time, so it must not miss its bank later.
            self.seat.bank = bank
            detail = f"turn {message.turn} was no longer open"
            self.link.report(record_pb2.INCIDENT_KIND_LATE, detail, message)
        else:
            super().play_own(message, charged)


class Dropped(ScriptedMatch):
    """The stream ends, with no goodbye, while the bot's third turn is open."""

    dropped = False

    def write_turn(self, seat: Seat, time_left: float, whole_round: bool) -> bytes:
        if len(self.answers) == 2 and not self.dropped and self.link.connection:
            self.dropped = True
            self.link.connection.close(b"")
        return super().write_turn(seat, time_left, whole_round)


def short_rules(game: str, rounds: int, seats: int = _USUAL_SEATS) -> Rules:
    """Rules with as nearly those rounds and seats as the rule set allows."""
    rule_set = rule_set_of(game)
    nearest = min(rule_set.seats, key=lambda size: abs(size - seats))
    # What a plug-in means by an option of that name is not known.
    is_ours = game in RULE_SETS and "rounds" in rule_set.options
    return make_rules(game, nearest, {"rounds": rounds} if is_ours else {})


def usual_rules(game: str, terms: Sequence[Terms] = ()) -> Rules:
    """Two rounds, since what a bot remembers of one often trips it in the next.

    A plug-in is played on the first of `terms` that has it, since its options can be its board.
    """
    for rules in (each.rules() for each in terms if each.game == game):
        if isinstance(rules, GenericRules) and rules.is_own:
            return rules
    return short_rules(game, 2)


def from_the_start(
    link: BotLink,
    rules: Rules,
    clock: TimeControl,
    turns: int,
    kind: type[ScriptedMatch] = ScriptedMatch,
    number: int = 1,
) -> ScriptedMatch:
    plan = _plan(link.bot, rules, clock, f"{kind.__name__}/{turns}", number)
    return kind(plan, link, plan.bots.index(link.bot), own_turns=turns)


def in_situation(
    link: BotLink, game: str, clock: TimeControl, situation: Situation
) -> Iterator[ScriptedMatch]:
    """Matches that each ask for one turn in the situation, from small tables to large."""
    numbers = count(1)
    for seats in (situation.fewest_seats, _USUAL_SEATS, _USUAL_SEATS, _MOST_SEATS):
        rules = short_rules(game, 1, seats)
        for number in islice(numbers, _MOST_DEALS):
            plan = _plan(link.bot, rules, clock, situation.name, number)
            seat = plan.bots.index(link.bot)
            if (script := _way_to(situation, plan, seat)) is not None:
                yield ScriptedMatch(plan, link, seat, script, own_turns=1)
                break


def _plan(bot: Bot, rules: Rules, clock: TimeControl, purpose: str, number: int) -> MatchPlan:
    """The deal depends on no other exercise, so a failure shows again with only its game."""
    secret = derive(b"check", f"{rules.name}/{purpose}")
    conditions = Conditions("check", "check", commitment(secret), rules.name, clock)
    table = [bot, *_STAND_INS[: rules.seats - 1]]
    return plan_match(secret, conditions, rules, table, (1, 1, number))


def _way_to(situation: Situation, plan: MatchPlan, seat: int) -> list[tuple[int, Move]] | None:
    """The moves up to one of the seat's turns in that situation, if this deal has any."""
    game, random = plan.rules.start(partial(shuffled_deck, plan.secret)), Random(plan.secret)
    script: list[tuple[int, Move]] = []
    found = []
    while game.waiting:
        mover = game.waiting[0]
        if mover == seat and situation.holds(game.decision(seat)):
            found.append(len(script))
        script.append((mover, exploring_move(game, mover, random)))
        game.apply(*script[-1])
    return script[: random.choice(found)] if found else None
