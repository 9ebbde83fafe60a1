"""A handful of OpenSpiel's games. tests/benchmarks/openspiel.py plays them all."""

import json
import shlex
from pathlib import Path
from unittest.mock import Mock, patch

import pyspiel
import pytest

from referee.agent import LocalMatches
from referee.agent.tools import Agent
from referee.cli.options import load_game, rules_from
from referee.errors import UserError
from referee.games import InvalidRules, check_game, make_rules
from referee.games.generic import allowed_options
from referee.games.generic.rules import MissingGame
from referee.records import verify
from referee.wire import read_view
from tests.commands import referee
from tests.games.plug_ins import play_match
from tests.league.club import toml
from tests.serve.rig import command


@pytest.mark.parametrize(
    ("name", "seats"),
    [("connect_four", 2), ("leduc_poker", 3), ("goofspiel", 2), ("matrix_rps", 2), ("hearts", 4)],
)
def test_a_game_plays_and_verifies(name, seats):
    record, _ = play_match(make_rules(f"openspiel:{name}", seats))
    verify(record)
    assert record.steps and not record.failure


def test_a_seat_is_sent_only_openspiels_view_for_that_player():
    record, turns = play_match(make_rules("openspiel:phantom_ttt", 2))
    state = pyspiel.load_game("phantom_ttt").new_initial_state()
    for step, turn in zip(record.steps, turns, strict=True):
        assert read_view(turn) == {
            "observation": state.observation_string(step.seat),
            "information_state": state.information_state_string(step.seat),
        }
        assert not any(event.HasField("announced") for event in turn.events)
        state.apply_action(step.move.choice)
    assert [seat.result.score for seat in record.seats] == state.returns()


def test_kuhn_poker_passes_the_whole_suite():
    checks = check_game("openspiel:kuhn_poker", matches=2)
    assert [(check.status, check.problem) for check in checks] == [("passed", "")] * 4


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("catch", {}, "it is for one player"),
        ("tarok", {}, "it draws its own chance"),
        ("efg_game", {"filename": "game.efg"}, "it needs a file"),
        ("efg_game(filename=game.efg)", {}, "OpenSpiel has no game"),
        ("go(board_size=9)", {}, "its parameters with --option"),
        ("conect_four", {}, "did you mean 'connect_four'"),
    ],
)
def test_the_rest_are_refused_with_the_reason(name, options, cause):
    with pytest.raises(InvalidRules, match=cause):
        make_rules(f"openspiel:{name}", 2, options)


@pytest.mark.usefixtures("own_games")
def test_an_option_that_fails_only_at_the_start_of_a_match_is_refused():
    with pytest.raises(UserError, match="board size up to 19"):
        rules_from("openspiel:go", 2, ["board_size=40"])


@pytest.mark.usefixtures("own_games")
async def test_a_record_or_an_agent_gets_only_the_options_that_the_user_allowed(tmp_path, nursery):
    game, flag = "openspiel:connect_four", "--load-game openspiel:connect_four,rows=4`"
    record, _ = play_match(rules_from(game, 2, ["rows=4"]))
    allowed_options._allowed.clear()
    with patch("pyspiel.load_game") as load:
        with pytest.raises(MissingGame, match=flag):
            verify(record)
        agent = Agent(Mock(LocalMatches), nursery)
        with pytest.raises(MissingGame, match="rows=3`"):
            await agent.new_match(game, ["house:random"], {"rows": 3})
    load.assert_not_called()
    load_game("openspiel:connect_four,rows=4")
    verify(record)
    with pytest.raises(MissingGame, match="rows=5`"):
        make_rules(game, 2, {"rows": 5})


def test_a_flag_gives_back_the_options_that_it_was_written_for():
    (flag,) = shlex.split(allowed_options.write_flag("openspiel:x", {"a": "1,2= '", "b": True}))
    assert allowed_options.read_flag(flag) == ("openspiel:x", {"a": "1,2= '", "b": "true"})


@pytest.mark.usefixtures("own_games")
def test_a_database_allows_its_own_options_and_its_export_does_not(tmp_path):
    game, clock = "openspiel:connect_four", {"start": "120s", "move": "60s"}
    (tmp_path / "cup.toml").write_text(toml(2, game=game, options={"rows": 4}, clock=clock))
    referee("run", "cup.toml", cwd=tmp_path)
    database, export = tmp_path / "referee.db", tmp_path / "all.jsonl"
    assert "Result" in command("show", "--db", database)
    export.write_text(referee("export", "--db", database, "--format", "jsonl").stdout)
    allowed_options._allowed.clear()
    with pytest.raises(UserError, match=f"{game},rows=4`"):
        command("import", export, "--db", tmp_path / "new.db")


def test_tree_search_rates_above_random_at_connect_four():
    mcts = Path(__file__).parents[2] / "clients/openspiel/mcts.py"
    bots = (f"mcts={mcts}", "house:random")
    flags = ("--matches", 30, "--seed", 1, "--no-clock", "--processes", 1, "--json")
    done = referee("play", "openspiel:connect_four", *bots, *flags)
    first, second = json.loads(done.stdout)["standings"]
    assert first["name"] == "mcts" and first["low"] > second["high"]
