"""The games that this process knows. Every layer finds its part of a game through here."""

from collections.abc import Container
from functools import cache, partial

from referee.errors import UserError, suggestion
from referee.games.base import InvalidRules, Rules
from referee.games.eleven.spec import ELEVEN
from referee.games.generic.loading import HOW_TO_LOAD, find_game, is_game_file, plug_in_games
from referee.games.generic.rules import GenericRules, build_rules
from referee.games.generic.state import State
from referee.games.six.spec import SIX
from referee.games.spec import GameSpec, RuleSet

GAMES: dict[str, GameSpec] = {}
RULE_SETS: dict[str, RuleSet] = {}
"""The rule sets of all those games. Only `register` changes either table."""

ANY_PLUG_IN = "*"
"""Among the rule sets that a bot claims, it stands for every plug-in game."""

GENERIC = GameSpec(
    name="generic",
    rule_sets={},
    codec="referee.wire.generic:CODEC",
    drawing="referee.web.games.generic:DRAWING",
    situations="referee.games.situations:GENERIC",
    guide="referee.games.generic.guide:GUIDE",
)
"""What all plug-in games share. They are in neither table, so a bot needs none of them."""


def register(spec: GameSpec) -> None:
    """Adds a game. Records name their rule set, so a name that is taken is never given away."""
    if spec.name in GAMES:
        raise ValueError(f"there is already a game {spec.name!r}")
    for name in spec.rule_sets:
        if name in RULE_SETS:
            raise ValueError(f"the rule set {name!r} belongs to the game {spec_of(name).name!r}")
    GAMES[spec.name] = spec
    RULE_SETS.update(spec.rule_sets)


def spec_of(rule_set: str) -> GameSpec:
    """The game that has this rule set. Raises InvalidRules if none has."""
    for spec in GAMES.values():
        if rule_set in spec.rule_sets:
            return spec
    if kind := find_game(rule_set):
        return _plug_in_spec(kind)
    if is_game_file(rule_set):
        raise InvalidRules(f"here a game goes by its name, and not by its file; {HOW_TO_LOAD}")
    hint = suggestion(rule_set, game_names())
    if is_plug_in_name(rule_set) and not hint.endswith("?"):
        hint += f"; for a plug-in, {HOW_TO_LOAD}"
    raise InvalidRules(f"there is no game {rule_set!r}; {hint}")


def spec_for(rules: Rules) -> GameSpec:
    """It looks for no plug-in, so it works where the game is not installed."""
    return GENERIC if isinstance(rules, GenericRules) else spec_of(rules.name)


def rule_set_of(name: str) -> RuleSet:
    return spec_of(name).rule_sets[name]


def game_names() -> list[str]:
    """All that can be played here, but for OpenSpiel's games."""
    return [*RULE_SETS, *plug_in_games()]


def is_plug_in_name(claim: str) -> bool:
    """Whether a bot's claim could be one. Unlike the nimmts' names, theirs begin with a letter."""
    return claim == ANY_PLUG_IN or claim[:1].islower()


def is_claimed(game: str, claimed: Container[str]) -> bool:
    """Whether a bot that claims these rule sets plays the game."""
    return game in claimed or (ANY_PLUG_IN in claimed and game not in RULE_SETS)


def how_to_claim(game: str) -> str:
    """Follows the words that a bot does not play the game. Few would guess a plug-in's claim."""
    if game in RULE_SETS:
        return ""
    hello = f'{{"hello":{{"rule_sets":["{ANY_PLUG_IN}"]}}}}'
    return (
        " (house:random plays it; a bot on a kit needs the method that chooses an action, and a "
        f'stdio bot runs as "stdio:--hello COMMAND" and first prints {hello})'
    )


def check_house_bot(game: str, run: str) -> None:
    """Raises UserError for a house bot that would be absent from every match of the game."""
    if game not in RULE_SETS and run.startswith("house:") and run != "house:random":
        raise UserError(f"of the house bots, only house:random plays {game}")


@cache
def _plug_in_spec(kind: type[State]) -> GameSpec:
    rule_set = RuleSet(kind.seats, tuple(kind.options), partial(build_rules, kind))
    return GENERIC._replace(rule_sets={kind.name: rule_set})


register(SIX)
register(ELEVEN)
register(GENERIC)
