"""A game in one file: what its bots are sent, its records, its failures, and the suite."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import EntryPoint
from math import inf, nan
from pathlib import Path
from unittest.mock import patch

import pytest
import trio

from nimmt_bot.house.random import RandomBot
from nimmt_bot.llm.answer import Unusable, read_answer
from nimmt_bot.llm.prompt import DEFAULT_PROMPT, write_prompt
from nimmt_bot.session import Session
from nimmt_bot.turn import History, Match, Turn
from referee.audit import audit_file
from referee.authoring.scripted_match import Answer
from referee.authoring.tuning.parameters import Parameter
from referee.authoring.tuning.search import Search
from referee.authoring.tuning.trials import Budget, play_trials
from referee.cli import tune
from referee.cli.options import game_from
from referee.cli.output.trouble import Troubles
from referee.config import parse_file
from referee.errors import UserError
from referee.games import (
    ChooseAction,
    GenericView,
    InvalidRules,
    PickAction,
    check_game,
    make_rules,
)
from referee.games.generic import loading
from referee.games.generic.loading import load_game_file
from referee.games.generic.rules import MissingGame
from referee.games.registry import is_claimed
from referee.games.rule_sets import FIRST_SEVEN
from referee.match import BotSpec, UnsupportedGame, Watcher, read_hello
from referee.people import ChoosingSeat, Slip
from referee.records import Flaw, observation, record_line, transcript_lines, verify
from referee.series import compare_bots, named_bots, side_by_side
from referee.standings import read_result_files
from referee.v1 import play_pb2, record_pb2
from referee.web.frames import finished_match
from referee.wire import MESSAGE_LIMIT, REVISION, read_rules, read_view, write_rules
from tests.games.plug_ins import FAILS_ON_TWO_SEVENS, STARTER, play_match, write_game
from tests.league.club import on_jumping_clock
from tests.league.venue import TaskVenue
from tests.test_manual import example
from tournaments import SequentialTest

pytestmark = pytest.mark.usefixtures("own_games")


@pytest.fixture
def bids(tmp_path):
    def rules(change="", seats=2, **options):
        return make_rules(load_game_file(write_game(tmp_path, change)), seats, options)

    return rules


def test_a_seat_is_sent_its_own_view_and_nothing_of_a_secret_action(bids):
    record, turns = play_match(bids(seats=3))
    verify(record)
    picks = [[s.move.choice for s in record.steps if s.seat == seat] for seat in range(3)]
    views = [read_view(turn) for turn in turns]
    assert [view["own"] for view in views] == [[], [], [], *(own[:1] for own in picks)]
    assert [type(view["secret"]) for view in views] == [int] * 6
    assert len({view["secret"] for view in views}) == 3
    assert {event.WhichOneof("kind") for turn in turns for event in turn.events} == {
        "round_started"
    }
    assert list(turns[0].choose_action.labels) == ["bid 0", "bid 3", "bid 7"]
    scores = [1.5 * sum(own) - 10.25 for own in picks]
    assert [(s.result.score, s.result.heads) for s in record.seats] == [(s, 0) for s in scores]
    assert [s.result.place for s in record.seats] == [
        1 + sum(other > score for other in scores) for score in scores
    ]
    assert f"bot 0 secretly picks bid {picks[0][0]}" in "\n".join(transcript_lines(record))
    assert [v["own"] for v in finished_match(record)["frames"][-1]["hidden"]["views"]] == picks


@pytest.mark.parametrize(
    ("forge", "flaw"),
    [
        (lambda record: setattr(record.seats[0].result, "score", 99), "has score 99"),
        (lambda record: setattr(record.seats[0].result, "score", float("nan")), "a score that no"),
        (lambda record: setattr(record.seats[0].result, "heads", 1), "has heads 1"),
        (lambda record: setattr(record.steps[0].move, "choice", 5), "5 is not one of the legal"),
        (lambda record: setattr(record, "failure", "boom"), "the game does not fail here"),
        (lambda record: setattr(record.rules.generic, "has_chance", False), "not those of bids"),
        (lambda record: record.rules.generic.options.pop(), "not those of bids"),
    ],
)
def test_a_forged_record_is_found(bids, forge, flaw):
    record, _ = play_match(bids())
    forge(record)
    with pytest.raises(Flaw, match=flaw):
        verify(record)


def test_a_record_needs_its_game_at_its_version(bids):
    record, _ = play_match(bids())
    record.rules.generic.version = "0"
    with pytest.raises(MissingGame, match="version 0 of the game bids, and the one here is vers"):
        verify(record)
    del os.environ["REFEREE_GAMES"]
    with pytest.raises(MissingGame, match="version 0 of the game bids, which is not loaded"):
        verify(record)


def test_no_record_and_no_request_runs_a_file(bids, tmp_path):
    (trap := tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    record, _ = play_match(bids())
    record.rules.name = str(trap)
    with pytest.raises(MissingGame):
        verify(record)
    text = f'name = "A"\nformat = "swiss"\ntable = 2\ngame = {json.dumps(str(trap))}\n'
    with pytest.raises(UserError, match="goes by its name, and not by its file"):
        parse_file(text, "request")
    with pytest.raises(UserError, match="is not loaded"):
        parse_file(text + 'game_version = "1"', "request")
    assert not (tmp_path / "ran").exists()
    with pytest.raises(UserError, match="must define one subclass of State"):
        parse_file(text, "own file", games_in=tmp_path)
    assert (tmp_path / "ran").exists()


def test_an_installed_game_is_found_and_a_broken_one_stops_no_other(tmp_path, monkeypatch):
    write_game(tmp_path).rename(tmp_path / "installed_bids.py")
    monkeypatch.syspath_prepend(tmp_path)
    entries = [("broken", "no_such_module:Game"), ("bids", "installed_bids:Bids")]
    found = [EntryPoint(*entry, "referee.games") for entry in entries]
    try:
        with patch("importlib.metadata.entry_points", return_value=found):
            forget_installed_games()
            verify(play_match(make_rules("bids", 2))[0])
            with pytest.raises(InvalidRules, match="installed game broken does not load: No mod"):
                make_rules("broken", 2)
            with pytest.raises(InvalidRules, match="'bids', from the installed installed_bids; "):
                load_game_file(write_game(tmp_path))
    finally:
        forget_installed_games()


def forget_installed_games():
    loading._installed.cache_clear()
    loading._all_games.cache_clear()


@pytest.mark.parametrize(
    ("change", "failure"),
    [
        ("def apply(self, *_): 1 / 0", 'File "bids.py", line 36, in apply'),
        ("def __init__(self, *_, **__): raise SystemExit(3)", "SystemExit: 3"),
        ("def view(self, seat): return {'a': 'x' * 70_000}", "at most 65,536 bytes"),
        ("def view(self, seat): return {'a': {1}}", "and no set"),
        ("def view(self, seat): return {'a': '\\ud800'}", "UnicodeEncodeError"),
        ("def actions(self, seat): return {}", "needs a dict of actions"),
        ("def actions(self, seat): return dict.fromkeys(range(9999), 'x' * 50)", "and labels have"),
        ("def waiting(self): return [2]", "only seats 0 to 1"),
        ("def scores(self): return [1, float('nan')]", "the scores must be 2 numbers"),
        ("def scores(self): return {0: 5, 1: -5}", "a list by seat, not a dict"),
        ("def apply(self, *_): pass", "must end within 50 moves"),
        ("has_chance = False", "says has_chance = False"),
    ],
)
def test_a_failure_voids_the_match_and_can_be_verified(bids, tmp_path, change, failure):
    with patch("referee.games.generic.game.MOST_MOVES", 50):
        record, _ = play_match(bids(change))
        verify(record)
        assert finished_match(record)["failure"] == record.failure
    assert failure in record.failure and str(tmp_path) not in record.failure
    assert {seat.result.outcome for seat in record.seats} == {record_pb2.OUTCOME_VOID}


def test_a_game_that_never_returns_voids_the_match_and_says_where(bids):
    change = """def apply(self, seat, action):
    import threading
    from referee.games.generic.watchdog import pass_time
    looping = threading.Lock()
    looping.acquire()
    threading.Thread(target=lambda: looping.acquire() and pass_time(11)).start()
    try:
        looping.release()
        while True: sum(range(100))
    except Exception: pass"""
    record, _ = play_match(bids(change))
    assert re.search(r'(?s)"bids.py", line \d+, in apply\n.*Stuck: .* after 10 s', record.failure)
    # Pages replay a match in another thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(verify, record).result()


def test_a_void_match_names_the_bot_at_whose_move_the_game_failed(bids, tmp_path, capsys):
    change = """def waiting(self): return [len(self.bids[0])]
def apply(self, seat, action): self.bids[0].append(1 / (1 - seat))"""
    rules, troubles = bids(change), Troubles()
    records = [play_match(rules, number)[0] for number in (1, 2, 3)]
    reasons = [seat.result.reason for seat in records[0].seats]
    assert reasons == ["the game failed", "the game failed at its move"]
    assert "bot 1 secretly picks bid" in list(transcript_lines(records[0]))[-2]
    for record in records:
        troubles.add_match(record)
    troubles.report(as_json=False)
    assert "It failed at the moves of bot 1 (2), bot 0 (1)." in capsys.readouterr().err
    (file := tmp_path / "r.jsonl").write_text("".join(map(record_line, records)))
    first, second = audit_file(str(file)).findings
    assert (first.kind, first.bots, second.bots) == ("void", ["bot 1"], ["bot 0"])
    assert "in 2 of its 3 matches" in first.detail
    records[0].seats[1].result.reason = reasons[0]
    with pytest.raises(Flaw, match="has reason"):
        verify(records[0])


def test_the_line_that_asks_a_bot_again_loads_the_game(bids, tmp_path, capsys):
    record, _ = play_match(bids())
    record.seats[record.steps[0].seat].result.faults = 1
    record.steps[0].fault.kind = record_pb2.FAULT_KIND_ERROR
    troubles, bots = Troubles(), named_bots([seat.name for seat in record.seats])
    troubles.offer_ask(dict.fromkeys(bots, BotSpec("bot.py", tmp_path)), tmp_path / "r.jsonl")
    troubles.add_match(record)
    troubles.report(as_json=False)
    assert f"referee --load-game {tmp_path / 'bids.py'} ask bot.py " in capsys.readouterr().err


def test_a_score_is_shown_only_at_the_end_and_one_is_a_point(bids):
    record, _ = play_match(bids("def scores(self): return [1, -2]"))
    frames = finished_match(record)["frames"]
    assert [frame["scores"] for frame in frames] == [[], [], [], [1, -2], [1, -2]]
    assert list(transcript_lines(record))[-2:] == ["  1. bot 0: 1 point", "  2. bot 1: -2 points"]
    assert "heads" not in record_line(record) + json.dumps(finished_match(record))


def test_tuning_has_opponents_that_play_the_game(bids):
    assert tune._usual_opponents(bids("seats = range(3, 5)", seats=3).name) == ["house:random"] * 2


def test_a_game_that_is_not_found_is_explained():
    with pytest.raises(UserError, match=r"is a folder; the game is its file, .*game\.py"):
        game_from(str(STARTER.parent))
    with pytest.raises(UserError, match=r"no game 'high-card'.*--load-game FILE"):
        game_from("high-card")


def test_the_largest_turn_fits_in_a_message(bids):
    change = """told = 0
def waiting(self): return [0] if self.told < 1500 else [1] if self.told == 1500 else []
def view(self, seat): return {"a": [0] * 21_800} if seat else {}
def actions(self, seat): return dict.fromkeys(range(2**30, 2**30 + 1 + 1250 * seat), "x" * 200)
def apply(self, seat, action):
    self.told += 1
    return "\\u20ac" * 300"""
    record, turns = play_match(bids(change))
    assert not record.failure
    assert MESSAGE_LIMIT / 2 < turns[-1].ByteSize() < MESSAGE_LIMIT


def test_identical_matches_of_a_game_without_chance_are_one_observation(bids):
    change = """has_chance = False
def __init__(self, seats, random, **_): self.prize, self.bids, self.secrets = 1, [[], []], [0, 0]
def actions(self, seat): return {0: "pass"}"""
    rules = bids(change)
    first, same_seats = (observation(play_match(rules, number)[0]) for number in (1, 3))
    assert first == same_seats


def test_options_take_the_type_of_their_default_and_cross_the_wire(bids):
    rules = bids(prize="2", fancy="true")
    assert repr(rules.options) == "(('fancy', True), ('prize', 2.0))"
    assert read_rules(write_rules(rules)) == rules
    with pytest.raises(InvalidRules, match="option 'prize' must be a number, not 'nan'"):
        make_rules("bids", 2, {"prize": "nan"})
    with pytest.raises(InvalidRules, match="high-card: deals must be from 1 to 100"):
        make_rules(load_game_file(STARTER), 2, {"deals": 0})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("name = '6nimmt'", "name must be"),
        ("version = 1", "version must be"),
        ("seats = range(1, 3)", "seats must be"),
        ("del scores", "the game lacks scores"),
        ("oops", "NameError"),
    ],
)
def test_a_file_that_is_no_game_is_refused_with_the_cause(bids, change, cause):
    with pytest.raises(InvalidRules, match=cause):
        bids(change)


@pytest.mark.parametrize("game", [*FIRST_SEVEN, STARTER], ids=lambda game: str(game)[-19:])
def test_our_own_games_pass_the_suite(game):
    checks = check_game(game, {"rounds": 1} if game in FIRST_SEVEN else {}, matches=2)
    assert [(check.status, check.problem) for check in checks] == [("passed", "")] * 4


@pytest.mark.parametrize(
    ("change", "failed", "problem"),
    [
        (FAILS_ON_TWO_SEVENS, "ends", "two sevens"),
        ("def scores(self): return [everyones.random() for _ in self.bids]", "replays", "another"),
        ("def view(self, seat): return {'all': self.secrets}", "keeps", "the view of seat"),
        (
            "def view(self, seat): return {'long': 'x' * 300, 'all': self.secrets}",
            "keeps",
            "{'all'",
        ),
        ("def public_view(self): return {'all': self.secrets}", "keeps", "the public view"),
        ("def actions(self, seat): return {self.secrets[seat - 1]: ''}", "keeps", "the actions"),
        (
            "def actions(self, seat): return dict.fromkeys(range(20), '')\n"
            "def apply(self, seat, action):\n"
            "    self.bids[seat].append(action)\n"
            "    assert self.bids[seat] != [action, 13]",
            "accepts",
            "AssertionError",
        ),
    ],
)
def test_the_suite_finds_what_is_wrong(tmp_path, change, failed, problem):
    checks = check_game(write_game(tmp_path, change), matches=1 if failed == "accepts" else 20)
    (check,) = [check for check in checks if check.status == "failed"]
    assert check.name.startswith(failed) and problem in check.problem


def test_the_manuals_game_works(tmp_path):
    (file := tmp_path / "pennies.py").write_text(
        example("docs/organisers/your-own-game.md", "python")
    )
    assert [check.status for check in check_game(file)] == ["passed"] * 3 + ["skipped"]


def test_only_a_bot_that_claims_plug_ins_plays_them():
    claimed = Session(RandomBot).hello().hello.rule_sets
    assert is_claimed("bids", claimed) and not is_claimed("bids", FIRST_SEVEN)
    assert not is_claimed("6nimmt", ["*"])
    hello = play_pb2.Hello(revision=REVISION, rule_sets=FIRST_SEVEN)
    with pytest.raises(UnsupportedGame, match=r'"stdio:--hello COMMAND" and first prints {"hel'):
        read_hello(play_pb2.PlayRequest(hello=hello).SerializeToString(), "bids")


async def test_a_person_and_a_model_need_none_of_the_games_code(bids):
    rules = bids()
    start, turn = play_pb2.MatchStart(rules=write_rules(rules)), play_match(rules)[1][0]
    start.rules.generic.text = rules.text
    del os.environ["REFEREE_GAMES"]

    seat = ChoosingSeat(start, ["you", "other"])
    seat.ask(turn)
    assert "prize: 1.5" in seat.words()
    with pytest.raises(Slip, match="give one of: 0, 3, 7"):
        seat.choose("5")
    assert seat.choose("Bid 3") == PickAction(3)

    asked = Turn(turn, Match("m", 0, read_rules(start.rules), (), None), History())
    prompt = write_prompt(DEFAULT_PROMPT, asked)
    assert "Everyone bids in secret, twice." in prompt and "7: bid 7" in prompt
    assert read_answer('I bid high. {"choice": 7}', asked) == PickAction(7)
    with pytest.raises(Unusable, match="one of the actions on offer"):
        read_answer('{"card": 7}', asked)


def test_a_view_stays_text_when_ask_prints_it():
    view = GenericView({"a\x1b[2J": "x\x07\ny"})
    answer = Answer(1, view, ChooseAction((0,), ("pass",)), 0, None)
    assert answer.sight == "a\\x1b[2J x\\x07\ny"


@pytest.mark.parametrize("score", [inf, -1e308, nan])
def test_rate_refuses_a_score_that_no_game_gives(bids, tmp_path, score):
    record, _ = play_match(bids())
    record.seats[0].result.score = score
    (file := tmp_path / "r.jsonl").write_text(record_line(record))
    with pytest.raises(UserError, match="lacks its rules or its results"):
        read_result_files([str(file)], {}, None)


def test_tuning_goes_on_past_a_trial_whose_every_match_is_void(bids):
    rules, (bot, other) = bids("def scores(self): 1 / 0"), named_bots(["bot", "other"])
    search, spec = Search([Parameter("X", 0, 1)], 2, 0), BotSpec("house:random", Path())

    async def main():
        async with trio.open_nursery() as nursery:
            venue, budget = TaskVenue(nursery, Watcher()), Budget(2, 1, 1)
            seated = {"bot": spec, "copies": [bot], "opponents": {other: spec}}
            terms = {"clock": None, "secret": bytes(32), "on_record": lambda _: trio.sleep(0)}
            await play_trials(venue, rules, search, budget, **seated, **terms)
            nursery.cancel_scope.cancel()

    on_jumping_clock(main)
    assert [trial.share for trial in search.trials] == [0, 0]


def test_a_comparison_gives_up_on_a_game_that_always_fails(bids):
    rules, bots, records = bids("def waiting(self): 1 / 0"), named_bots(["new", "old"]), []

    async def keep(record):
        records.append(record)

    async def main():
        async with trio.open_nursery() as nursery:
            await compare_bots(
                TaskVenue(nursery, Watcher()),
                rules,
                dict.fromkeys(bots, BotSpec("house:random", Path())),
                side_by_side(bots[:1], bots[1:], 2),
                SequentialTest("new", "old"),
                most_matches=400,
                cores=1,
                clock=None,
                seed="1",
                on_record=keep,
            )
            nursery.cancel_scope.cancel()

    with pytest.raises(UserError, match="the game failed in every match"):
        on_jumping_clock(main)
    assert 100 <= len(records) < 120
