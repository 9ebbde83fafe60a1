"""Which values of OpenSpiel's parameters the user of this machine has asked for.

OpenSpiel does not bound them, so one number could make it take all the memory. A record, an export
or a request therefore gets only the defaults, and the values that are allowed here.
"""

import shlex
from collections.abc import Mapping
from urllib.parse import quote, unquote

from referee.games.base import InvalidRules
from referee.games.generic.loading import OPENSPIEL

_allowed: set[tuple[str, str, object]] = set()
"""The game, the option and its value."""


def allow_options(game: object, options: object) -> None:
    """Only for what the user wrote: a flag, a tournament file, or the terms in their database."""
    if isinstance(game, str) and game.startswith(OPENSPIEL) and isinstance(options, Mapping):
        plain = {k: v for k, v in options.items() if isinstance(v, int | float | str)}
        _allowed.update([(game, key, value) for key, value in plain.items()])


def allowed_values(game: str, key: str) -> list[object]:
    # Another thread may be adding to the set.
    return [value for *which, value in _allowed.copy() if which == [game, key]]


def write_option(value: object) -> str:
    """As `--option` reads it."""
    return str(value).lower() if type(value) is bool else str(value)


def write_flag(game: str, options: Mapping[str, object]) -> str:
    """What to give `--load-game` so that these options are allowed."""
    pairs = (f"{key}={quote(write_option(value))}" for key, value in options.items())
    return shlex.quote(",".join([game, *pairs]))


def read_flag(text: str) -> tuple[str, dict[str, str]]:
    game, *pairs = text.split(",")
    if not all("=" in pair for pair in pairs):
        raise InvalidRules(f"write {OPENSPIEL}NAME,KEY=VALUE, not {text!r}")
    return game, {key: unquote(value) for key, value in (pair.split("=", 1) for pair in pairs)}
