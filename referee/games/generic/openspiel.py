"""OpenSpiel's games as plug-ins: `openspiel:NAME`."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache, lru_cache
from importlib.metadata import version
from random import Random
from typing import Any, Self

from referee.errors import suggestion
from referee.games.base import InvalidRules
from referee.games.generic.loading import MOST_SEATS, OPENSPIEL
from referee.games.generic.state import Option, State

try:
    import pyspiel
except ImportError:
    raise InvalidRules(
        "OpenSpiel's games need the extra: pip install 'nimmt-referee[openspiel]'"
    ) from None

_SEATS = "players"


class _Spiel(State):
    short_name: str

    def __init__(self, seats: int, random: Random, **options: Option) -> None:
        self._game = _load(self.short_name, seats, tuple(options.items()))
        self._type, self._random = self._game.get_type(), random
        self._is_open = self._type.information == pyspiel.GameType.Information.PERFECT_INFORMATION
        self._state = self._game.new_initial_state()
        self._picks: dict[int, int] = {}
        self._draw()

    def waiting(self) -> Sequence[int]:
        state = self._state
        if state.is_simultaneous_node():
            return [seat for seat in range(state.num_players()) if state.legal_actions(seat)]
        return [] if state.is_terminal() else [state.current_player()]

    def view(self, seat: int) -> Mapping[str, Any]:
        """OpenSpiel's own texts for this player, or its tensor if it has no text."""
        state, view = self._state, {}
        if self._type.provides_observation_string:
            view["observation"] = state.observation_string(seat)
        if self._type.provides_information_state_string:
            view["information_state"] = state.information_state_string(seat)
        return view or {"observation_tensor": state.observation_tensor(seat)}

    def public_view(self) -> Mapping[str, Any]:
        return {"observation": str(self._state)} if self._is_open else {}

    def actions(self, seat: int) -> Mapping[int, str]:
        state = self._state
        return {each: state.action_to_string(seat, each) for each in state.legal_actions(seat)}

    def apply(self, seat: int, action: int) -> str | None:
        """With hidden information, only the view may say what a player learns of an action."""
        state = self._state
        told = f"plays {state.action_to_string(seat, action)}" if self._is_open else None
        if state.is_simultaneous_node():
            self._picks[seat] = action
            if len(self._picks) == len(self.waiting()):
                seats = range(state.num_players())
                state.apply_actions([self._picks.get(s, pyspiel.INVALID_ACTION) for s in seats])
                self._picks = {}
        else:
            state.apply_action(action)
        self._draw()
        return told

    def scores(self) -> Sequence[float]:
        return list(self._state.returns())

    def resample(self, seat: int, random: Random) -> Self | None:
        if self.short_name not in _RESAMPLED:
            return None
        twin = copy(self)
        twin._state = self._state.resample_from_infostate(seat, random.random)
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        twin = copy(self)
        twin._state, twin._random = self._state.clone(), copy(self._random)
        twin._picks = dict(self._picks)
        return twin

    def _draw(self) -> None:
        while self._state.is_chance_node():
            outcomes, chances = zip(*self._state.chance_outcomes(), strict=True)
            self._state.apply_action(self._random.choices(outcomes, chances)[0])


_RESAMPLED = ("kuhn_poker", "leduc_poker")
"""OpenSpiel cannot be asked whether a game resamples, and prints an error if it does not."""


def openspiel_game(name: str) -> type[State]:
    """Raises InvalidRules, with the reason if the game is one that cannot be refereed."""
    # OpenSpiel reads parameters, and even files, from a name. Only a bare one may reach it.
    if name not in (types := _types()):
        hint = suggestion(name[:64], types)
        if re.split("[(,]", name)[0] in types:
            hint = "give the bare name, and its parameters with --option or under [options]"
        raise InvalidRules(f"OpenSpiel has no game {name[:64]!r}; {hint}")
    return _adapted(name)


@cache
def _types() -> dict[str, Any]:
    return {kind.short_name: kind for kind in pyspiel.registered_games()}


@cache
def _adapted(name: str) -> type[State]:
    kind = _types()[name]
    if reason := _refusal(kind):
        raise InvalidRules(f"{OPENSPIEL}{name} cannot be refereed: {reason}")
    parameters = kind.parameter_specification
    if _SEATS in parameters:
        seats = range(max(kind.min_num_players, 2), min(kind.max_num_players, MOST_SEATS) + 1)
    else:
        usual = pyspiel.load_game(name).num_players()
        seats = range(usual, usual + 1)
    if not seats or seats[0] < 2:
        raise InvalidRules(f"{OPENSPIEL}{name} cannot be refereed: it is for one player")
    options = {
        key: default
        for key, default in parameters.items()
        if key != _SEATS and type(default) in (bool, int, float, str) and "file" not in key
    }
    about = {
        "__doc__": f"{kind.long_name}, as OpenSpiel has it.",
        "name": OPENSPIEL + name,
        "short_name": name,
        "version": version("open_spiel"),
        "seats": seats,
        "options": options,
        "has_chance": kind.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC,
    }
    return type(name, (_Spiel,), about)


def _refusal(kind: Any) -> str | None:
    if not kind.default_loadable:
        return "it needs a file or another game as a parameter"
    if kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
        return "it is a mean-field game, which has no seats"
    if kind.max_num_players < 2:
        return "it is for one player"
    if kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its own chance, which no secret commits to"
    if not (
        kind.provides_observation_string
        or kind.provides_information_state_string
        or kind.provides_observation_tensor
    ):
        return "it has no view for one player"
    return None


@lru_cache(maxsize=64)
def _load(name: str, seats: int, options: tuple[tuple[str, Option], ...]) -> Any:
    """Only what differs from its default is passed, since some games tell the two apart."""
    defaults = _types()[name].parameter_specification
    given = {key: value for key, value in options if value != defaults[key]}
    if _SEATS in defaults:
        given[_SEATS] = seats
    try:
        game = pyspiel.load_game(name, given)
        # Some games look at their parameters only now.
        game.new_initial_state()
    except pyspiel.SpielError as error:
        raise ValueError(str(error)) from None
    if game.num_players() != seats:
        raise ValueError(f"with these options it is for {game.num_players()} seats")
    return game
