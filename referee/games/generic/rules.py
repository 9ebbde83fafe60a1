"""The rules of a plug-in game. They are plain data, so a bot or a reader needs none of its code."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from inspect import cleandoc

from referee.errors import UserError
from referee.games.base import Card, InvalidRules, Shuffle
from referee.games.generic.allowed_options import allowed_values, write_flag
from referee.games.generic.answers import SCORE_UNITS
from referee.games.generic.chance import Chance
from referee.games.generic.game import GAME_ERRORS, GenericGame
from referee.games.generic.loading import HOW_TO_LOAD, OPENSPIEL, find_game
from referee.games.generic.state import Option, State
from referee.games.generic.watchdog import Watched
from referee.games.spec import Options

_LONGEST_RULES = 20_000
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "a short text"}


class MissingGame(UserError):
    """The code that these rules name is not loaded here, is of another version, or may not be
    run with their options.
    """


@dataclass(frozen=True)
class GenericRules:
    name: str
    seats: int
    version: str
    options: tuple[tuple[str, Option], ...] = ()
    """Names with values, in the order of the names."""
    has_chance: bool = True
    text: str = field(default="", compare=False)
    """The rules in words. A record does not have them."""
    is_own: bool = field(default=False, compare=False)
    """They were made by this referee and not read from a message, so its workers trust them too."""

    @property
    def score_name(self) -> str:
        return "points"

    def score(self, heads: float) -> float:
        return 0 - heads / SCORE_UNITS

    def card_heads(self, card: Card) -> int:
        return 0

    def start(self, shuffle: Shuffle) -> GenericGame:
        """Raises MissingGame, or InvalidRules if the game has no such rules."""
        kind = require_game(self.name, self.version)
        own = self
        if not self.is_own and self.seats in kind.seats:
            own = build_rules(kind, self.name, self.seats, dict(self.options))
        if own != self or not own.is_own:
            raise InvalidRules(f"they are not those of {self.name}")
        return GenericGame(own, kind, dict(own.options), shuffle)


def require_game(name: str, version: str) -> type[State]:
    from referee.text import clipped

    wanted = f"version {clipped(version)[:64]} of the game {clipped(name)[:64]}"
    try:
        kind = find_game(name)
    except InvalidRules as error:
        raise MissingGame(f"this needs {wanted}: {error}") from None
    if kind is None:
        raise MissingGame(f"this needs {wanted}, which is not loaded; {HOW_TO_LOAD}")
    if kind.version != version:
        raise MissingGame(f"this needs {wanted}, and the one here is version {kind.version}")
    return kind


def changed_game(name: str, version: str) -> MissingGame:
    """For a match that this referee stored, and that the game no longer plays in the same way."""
    return MissingGame(
        f"this needs version {version} of the game {name}, and the one here has been changed "
        "without a new version; put the earlier code back"
    )


def build_rules(kind: type[State], name: str, seats: int, options: Options) -> GenericRules:
    filled = [
        (key, _as_default(key, options.get(key, default), default))
        for key, default in sorted(kind.options.items())
    ]
    if name.startswith(OPENSPIEL):
        _require_allowed(kind, {key: value for key, value in filled if value != kind.options[key]})
    return _tried(kind, seats, tuple(filled))


def _require_allowed(kind: type[State], changed: dict[str, Option]) -> None:
    if not all(_is_allowed(kind, key, value) for key, value in changed.items()):
        flag = write_flag(kind.name, changed)
        raise MissingGame(
            f"this needs {kind.name} with options that are not its defaults; if they are safe to "
            f"run, start with `referee --load-game {flag}`"
        )


def _is_allowed(kind: type[State], key: str, value: Option) -> bool:
    for allowed in allowed_values(kind.name, key):
        with suppress(InvalidRules):
            if _as_default(key, allowed, kind.options[key]) == value:
                return True
    return False


@lru_cache(maxsize=256)
def _tried(kind: type[State], seats: int, options: tuple[tuple[str, Option], ...]) -> GenericRules:
    """A game refuses its options by raising ValueError, which should not wait for a match."""
    from referee.text import clipped, printable

    try:
        with Watched():
            kind(seats, Chance(b"trial" if kind.has_chance else None), **dict(options))
    except GAME_ERRORS as error:
        # Any other error is left to void the matches that meet it, with its traceback.
        if isinstance(error, ValueError):
            raise InvalidRules(f"{kind.name}: {clipped(str(error))}") from None
    text = printable(cleandoc(kind.__doc__ or "")[:_LONGEST_RULES], keep="\n")
    return GenericRules(kind.name, seats, kind.version, options, kind.has_chance, text, True)


def _as_default(key: str, given: object, default: Option) -> Option:
    """The value with the type of the default. A command line has only text to give."""
    value, kind = given, type(default)
    if isinstance(given, str) and kind is not str:
        with suppress(ValueError, KeyError):
            value = {"true": True, "false": False}[given] if kind is bool else float(given)
    if kind in (int, float) and isinstance(value, int | float) and type(value) is not bool:
        if abs(value) <= 2**53 and (kind is float or value == math.floor(value)):
            return kind(value)
    elif isinstance(value, bool | str) and type(value) is kind and _is_short_text(str(value)):
        return value
    raise InvalidRules(f"option {key!r} must be {_KINDS[kind]}, not {given!r:.60}")


def _is_short_text(value: str) -> bool:
    return len(value) <= 1000 and value.replace("\n", "").isprintable()
