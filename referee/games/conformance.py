"""The suite that every game must pass, our own and plug-ins alike: `referee check --game`."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Literal

from referee.games.base import Game, IllegalMove, Move, Rules
from referee.games.deal import shuffled_deck
from referee.games.generic.allowed_options import allow_options
from referee.games.generic.game import (
    GAME_ERRORS,
    MOST_MOVES,
    GenericGame,
    failure_of,
    failure_words,
)
from referee.games.generic.loading import is_game_file, load_game_file
from referee.games.guide import Asked, guide_of
from referee.games.registry import rule_set_of, spec_of
from referee.games.rule_sets import make_rules
from referee.games.sampling import sample_game
from referee.games.spec import Options

_POSITIONS = 30
"""About this many of a match are looked at closely."""
_MOVES_TRIED = 20


@dataclass(frozen=True)
class GameCheck:
    name: str
    status: Literal["passed", "failed", "skipped"]
    problem: str = ""


class _Failed(Exception):
    pass


class _Skipped(Exception):
    pass


@dataclass
class _Playout:
    rules: Rules
    number: int
    moves: list[tuple[int, Move]]
    sights: list[str]
    """What was to be seen before each move, and at the end."""

    def start(self) -> Game:
        return _sound(self.rules.start(partial(shuffled_deck, b"check/%d" % self.number)))

    def positions(self) -> Iterator[tuple[Game, int]]:
        """Some of them, each with the seat that is to move."""
        game, stride = self.start(), 1 + len(self.moves) // _POSITIONS
        for count, (seat, move) in enumerate(self.moves):
            if count % stride == self.number % stride:
                yield game, seat
            game.apply(seat, move)


def check_game(
    game: str | Path, options: Options | None = None, matches: int = 20
) -> list[GameCheck]:
    """Plays random matches, from the smallest table to the largest, and lists each check.

    `game` is a name or a file. Raises InvalidRules if it cannot be loaded.
    """
    name = load_game_file(Path(game)) if is_game_file(str(game)) else str(game)
    allow_options(name, options)
    sizes = rule_set_of(name).seats
    ends_first = [sizes[0], sizes[-1], *sizes[1:-1]]
    tables = [make_rules(name, ends_first[n % len(ends_first)], options) for n in range(matches)]
    playouts = [_Playout(rules, number, [], []) for number, rules in enumerate(tables)]
    checks = [_run("ends", _play, playouts)]
    for title, check in (
        ("replays from its secret", _replay),
        ("accepts exactly its legal actions", _try_moves),
        ("keeps its secrets", _resample),
    ):
        if checks[0].status == "passed":
            checks.append(_run(title, check, playouts))
        else:
            checks.append(GameCheck(title, "skipped", "it needs matches that end"))
    return checks


def _run(name: str, check: Callable[[_Playout], None], playouts: list[_Playout]) -> GameCheck:
    for playout in playouts:
        try:
            check(playout)
        except _Skipped as reason:
            return GameCheck(name, "skipped", str(reason))
        except GAME_ERRORS as error:
            problem = str(error) if isinstance(error, _Failed) else failure_words(error)
            where = f"in match {playout.number + 1}, with {playout.rules.seats} seats"
            return GameCheck(name, "failed", f"{where}: {problem}")
    return GameCheck(name, "passed")


def _sound(game: Game) -> Game:
    if failure := failure_of(game):
        raise _Failed(failure)
    return game


def _sight(game: Game) -> str:
    look = game.look if isinstance(game, GenericGame) else game.view
    views = [look(seat) for seat in (None, *range(game.rules.seats))]
    return repr((views, [*map(game.decision, game.waiting)], game.events[-1], game.heads))


def _play(playout: _Playout) -> None:
    # Every bot imports this file along with the package, and has no use for situations.
    from referee.games.situations import exploring_move

    game, random = playout.start(), Random(playout.number)
    while game.waiting:
        if len(playout.moves) > 2 * MOST_MOVES:
            raise _Failed(f"it is not over after {len(playout.moves):,} moves")
        seat = random.choice(game.waiting)
        playout.sights.append(_sight(game))
        playout.moves.append((seat, exploring_move(game, seat, random)))
        game.apply(*playout.moves[-1])
        _sound(game)
    playout.sights.append(_sight(game))


def _replay(playout: _Playout) -> None:
    game = playout.start()
    for count, sight in enumerate(playout.sights):
        if _sight(game) != sight:
            raise _Failed(
                f"the same secret and actions give another position after {count} moves; "
                "draw only from the `random` that the game is given, and share nothing that "
                "changes between matches"
            )
        if count < len(playout.moves):
            game.apply(*playout.moves[count])


def _try_moves(playout: _Playout) -> None:
    random, names = Random(playout.number), [""] * playout.rules.seats
    for game, seat in playout.positions():
        asked = Asked(game.rules, game.view(seat), game.decision(seat), names)
        choices = guide_of(game.rules).ask(asked).choices
        legal = [choice.move for choice in choices if choice.is_final and choice.move]
        before = _sight(game)
        for move in random.sample(legal, min(len(legal), _MOVES_TRIED)):
            if not _accepts(trial := game.copy(), seat, move):
                raise _Failed(f"it is refused when seat {seat} {move}, which is on offer")
            # The plug-in sees the actions of seats that act together only once it has them all.
            while isinstance(trial, GenericGame) and trial.waiting and _is_mid_move(trial, game):
                trial.apply(trial.waiting[0], trial.default_move(trial.waiting[0]))
            _sound(trial)
        wrong = [(seat, move) for move in (Move(), *_near(legal)) if move not in legal]
        wrong += [(s, legal[0]) for s in range(len(names)) if legal and s not in game.waiting]
        for mover, move in wrong:
            if _accepts(game, mover, move):
                raise _Failed(f"it is accepted when seat {mover} {move}, which is not on offer")
        if _sight(game) != before:
            raise _Failed("a move that was refused, or played on a copy, changed the position")


def _is_mid_move(trial: Game, game: Game) -> bool:
    seat = trial.waiting[0]
    return seat in game.waiting and trial.decision(seat) is game.decision(seat)


def _near(legal: list[Move]) -> Iterator[Move]:
    """Moves whose one number is next to that of a legal move."""
    some: list[Any] = legal[:_MOVES_TRIED]
    for move in some:
        match astuple(move):
            case (int(number),):
                yield from (type(move)(number - 1), type(move)(number + 1))


def _accepts(game: Game, seat: int, move: Move) -> bool:
    try:
        game.apply(seat, move)
    except IllegalMove:
        return False
    return True


def _resample(playout: _Playout) -> None:
    random = Random(playout.number)
    for game, seat in playout.positions():
        view, decision = game.view(seat), game.decision(seat)
        twin: Game | None = None
        if isinstance(game, GenericGame):
            twin = game.resampled(seat, random)
        elif spec_of(game.rules.name).sampler:
            twin = sample_game(game.rules, seat, view, decision, game.events, random)
        if twin is None:
            raise _Skipped("the game has no `resample`")
        if seat not in twin.waiting or twin.decision(seat) != decision:
            raise _Failed(f"the actions of seat {seat} depend on what it cannot see")
        for viewer, whose in ((seat, f"the view of seat {seat}"), (None, "the public view")):
            if twin.view(viewer) != game.view(viewer):
                raise _Failed(
                    f"{whose} depends on what seat {seat} cannot see: "
                    + _difference(game.view(viewer), twin.view(viewer))
                )


def _difference(before: object, after: object) -> str:
    """Only the fields that differ, since a whole view can be too long to show."""
    if isinstance(before, dict) and isinstance(after, dict):
        keys = [key for key in before | after if before.get(key, ...) != after.get(key, ...)]
        before, after = ({k: view[k] for k in keys if k in view} for view in (before, after))
    return f"{before!r:.300} became {after!r:.300}"
