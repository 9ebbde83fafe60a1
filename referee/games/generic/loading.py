"""Finds the code of plug-in games.

Code comes only from installed packages and from files that the user of this machine names. A name
is only ever looked up among those, so a record, an upload or a request can make nothing else run.
"""

import os
import re
import sys
from functools import cache, partial
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from inspect import getfile, isabstract
from pathlib import Path

from referee.games.base import InvalidRules
from referee.games.generic.game import failure_words
from referee.games.generic.state import State

FILES_VARIABLE = "REFEREE_GAMES"
HOW_TO_LOAD = "install its package, or start with `referee --load-game FILE`"
OPENSPIEL = "openspiel:"
MOST_SEATS = 10

_GROUP = "referee.games"
# It begins with a letter, so it can never be the name of one of the nimmts.
_NAME = re.compile("[a-z][a-z0-9_-]{0,39}")


def is_game_file(text: str) -> bool:
    return text.endswith(".py")


def load_game_file(path: Path) -> str:
    """Returns the game's name. Workers that are started from now on load the file too."""
    full = Path(os.path.realpath(path))
    if os.pathsep in str(full):
        raise InvalidRules(f"{path}: the path of a game cannot have {os.pathsep!r} in it")
    kind = _from_file(full)
    _refuse_twin(path, kind, plug_in_games().get(kind.name, kind))
    if str(full) not in (files := named_files()):
        os.environ[FILES_VARIABLE] = os.pathsep.join([*files, str(full)])
    return kind.name


def find_game(name: str) -> type[State] | None:
    """Raises InvalidRules if the game is there and cannot be used."""
    if name.startswith(OPENSPIEL):
        from referee.games.generic.openspiel import openspiel_game

        return openspiel_game(name.removeprefix(OPENSPIEL))
    if name not in (games := plug_in_games()) and (problem := _installed()[1].get(name)):
        raise InvalidRules(problem)
    return games.get(name)


def plug_in_games() -> dict[str, type[State]]:
    """All but OpenSpiel's, by name."""
    return _all_games(os.environ.get(FILES_VARIABLE, ""))


@cache
def _all_games(variable: str) -> dict[str, type[State]]:
    games = dict(_installed()[0])
    for file in named_files():
        kind = _from_file(Path(os.path.realpath(file)))
        _refuse_twin(file, kind, games.setdefault(kind.name, kind))
    return games


def _refuse_twin(file: Path | str, kind: type[State], known: type[State]) -> None:
    if known is kind:
        return
    is_installed = known is _installed()[0].get(kind.name)
    source = f"the installed {known.__module__}" if is_installed else getfile(known)
    raise InvalidRules(
        f"{file}: there is already a game {kind.name!r}, from {source}; "
        "ask for that one by its name, or rename this one"
    )


def named_files() -> list[str]:
    return [file for file in os.environ.get(FILES_VARIABLE, "").split(os.pathsep) if file]


@cache
def _installed() -> tuple[dict[str, type[State]], dict[str, str]]:
    """The games, and what is wrong with the others. One broken package must not stop the rest."""
    from importlib.metadata import entry_points

    games, problems = {}, {}
    for entry in entry_points(group=_GROUP):
        try:
            kind = entry.load()
            check_class(kind)
            if kind.name != entry.name:
                raise InvalidRules(f"its class has the name {kind.name!r}")
            games[entry.name] = kind
        except (Exception, SystemExit) as error:
            problems[entry.name] = f"the installed game {entry.name} does not load: {error}"
    return games, problems


@cache
def _from_file(path: Path) -> type[State]:
    name = f"referee_game_{len(sys.modules)}_{path.stem}"
    spec = spec_from_loader(name, SourceFileLoader(name, str(path)))
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    # Standard output is for a command's result, and for MCP.
    vars(module)["print"] = partial(print, file=sys.stderr)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InvalidRules(f"cannot read the game {path}: {error.strerror}") from None
    try:
        # Python's own loader could take stale bytecode for a file that was edited just now.
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InvalidRules(f"{path} does not load:\n{failure_words(error)}") from None
    kinds = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, State) and "name" in vars(value)
        if value.__module__ == name
    }
    if len(kinds) != 1:
        raise InvalidRules(
            f"{path} must define one subclass of State with a name, not {len(kinds)}"
        )
    kind = kinds.pop()
    try:
        check_class(kind)
    except InvalidRules as error:
        raise InvalidRules(f"{path}: {error}") from None
    return kind


def check_class(kind: type[State]) -> None:
    if not (isinstance(kind, type) and issubclass(kind, State)):
        raise InvalidRules("a game is a subclass of referee.games.State")
    name, version, seats = getattr(kind, "name", None), getattr(kind, "version", None), kind.seats
    if isabstract(kind):
        raise InvalidRules(f"the game lacks {', '.join(sorted(kind.__abstractmethods__))}")
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InvalidRules("name must be a small letter and up to 39 more, digits, - or _")
    if not (isinstance(version, str) and 0 < len(version) <= 64 and version.isprintable()):
        raise InvalidRules('version must be a short text, as in version = "1"')
    if not (isinstance(seats, range) and seats and seats.step == 1) or not (
        seats[0] >= 2 and seats[-1] <= MOST_SEATS
    ):
        raise InvalidRules(f"seats must be a range within range(2, {MOST_SEATS + 1})")
    if not isinstance(kind.options, dict) or not all(
        isinstance(key, str) and type(default) in (bool, int, float, str)
        for key, default in kind.options.items()
    ):
        raise InvalidRules("options must be a dict whose defaults are numbers, text or bools")
    if kind.drawing is not None and not (isinstance(kind.drawing, Path) and kind.drawing.is_file()):
        raise InvalidRules(f"drawing must be the Path of a file, unlike {kind.drawing!r}")
