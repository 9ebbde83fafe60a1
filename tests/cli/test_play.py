"""`referee play`, with real bots."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from referee.cli import main
from tests.commands import (
    invitation,
    read_records,
    read_until,
    referee,
    running,
    standings,
    started,
    write_bot,
)

KIT_PAGE = (Path(__file__).parents[2] / "docs/authors/python-kit.md").read_text(encoding="utf-8")
# So long that a busy machine causes no fault.
PATIENT = ["--move-time", "60s", "--start-time", "4m"]

BUGGY = """
    from nimmt_bot import Bot, run

    class Buggy(Bot):
        version = "0.3"

        def choose_card(self, turn):
            if len(turn.view.hand) == 10:
                print("a new hand")
                return turn.legal.cards[10]
            return turn.legal.cards[0]

    run(Buggy)
"""


@pytest.fixture
def examples(tmp_path):
    """A folder with the bots of the Python kit's page."""
    for name, source in re.findall(r"```python\n# (\w+)\.py\n(.*?)```", KIT_PAGE, re.DOTALL):
        write_bot(tmp_path, name, source)
    return tmp_path


def command_on_page(word):
    (line,) = [
        line for line in re.findall(r"^referee (.*)", KIT_PAGE, re.MULTILINE) if word in line
    ]
    return shlex.split(line)


def test_the_first_bot_beats_random_play_in_a_readable_table(examples):
    done = referee(*command_on_page("first.py"), "--seed", "1", *PATIENT, cwd=examples)

    title, _, heading, first, second, _, _, share, _ = done.stdout.splitlines()
    assert re.fullmatch(r"6nimmt, 20 matches, [\d,]+ moves", title)
    assert heading.split()[:5] == ["#", "Bot", "Played", "Won", "Points"]
    assert [first.split()[:3], second.split()[:3]] == [
        ["1", "first.py", "20"],
        ["2", "house:random", "20"],
    ]
    mean, low, high, thinking, slowest = map(float, re.findall(r"\d+\.\d+", share.replace(",", "")))
    assert low <= mean == float(first.split()[4]) / 20 <= high
    assert thinking <= slowest
    assert done.stderr == ""


def test_flags_reach_the_records_and_seats_rotate(examples):
    long = "python eleven.py " + "x" * 80
    clock = ["--move-time", "1m", "--bank", "1500ms", "--start-time", "200"]
    options = ["--option", "rounds=2", "--option", "heads=6nimmt"]
    (examples / "r.jsonl").write_text('{"format":1,"id":"from the last run"}\n')

    done = referee(
        *("play", "11nimmt", long, long, "dice=house:random", *clock, *options),
        *("--json", "--records", "r.jsonl"),
        cwd=examples,
    )

    records, result = read_records(examples / "r.jsonl"), json.loads(done.stdout)
    names = {long[:64], long[:62] + "#2", "dice"}
    assert [record["origin"]["index"] for record in records] == [1, 2, 3]
    assert (result["matches"], result["moves"]) == (3, sum(len(r["steps"]) for r in records))
    assert all({record["seats"][n]["name"] for record in records} == names for n in range(3))
    for record in records:
        assert record["clock"] == {"move_ms": 60_000, "bank_ms": 1500, "start_ms": 200_000}
        assert record["rules"]["eleven"] == {"rounds": 2, "heads": "6nimmt"}
    seats = [seat for record in records for seat in record["seats"]]
    for row in result["standings"]:
        own = [seat["result"] for seat in seats if seat["name"] == row["name"]]
        assert (row["matches"], row["faults"], row["forfeits"]) == (3, 0, 0)
        assert row["wins"] == sum(result["place"] == 1 for result in own)
        assert row["heads"] == pytest.approx(sum(result["heads"] for result in own) / 3, abs=0.01)
        assert row["low"] < row["rating"] < row["high"]
        assert row["share_low"] <= row["share"] <= row["share_high"]
        assert row["share"] == pytest.approx(row["points"] / 3)
    assert [row["place"] for row in result["standings"]] == sorted(
        row["place"] for row in result["standings"]
    )
    assert sum(row["points"] for row in result["standings"]) == pytest.approx(4.5)


def test_the_same_seed_gives_the_same_results_whatever_the_windows_and_concurrency(examples):
    def outcome(seed, window, concurrency):
        done = referee(
            *("play", "6nimmt-pro", "house:random", "looks_ahead.py", "--option", "rounds=1"),
            *("--matches", 12, "--seed", seed, "--concurrency", concurrency, *PATIENT),
            *("--json", "--records", "r.jsonl"),
            cwd=examples,
            env={"REFEREE_WINDOW": window},
        )
        assert done.stderr == ""
        moves = {
            record["origin"]["index"]: [
                [step["move"] for step in record["steps"] if step["seat"] == seat]
                for seat in (0, 1)
            ]
            for record in read_records(examples / "r.jsonl")
        }
        return standings(done), moves

    rows, moves = outcome("a", window="1", concurrency=1)

    assert outcome("a", window="64", concurrency=1024) == (rows, moves)
    assert outcome("b", window="3", concurrency=5)[1] != moves
    assert rows["looks_ahead.py"]["place"] == 1


@pytest.mark.parametrize("destination", ["logs", "-"])
def test_an_exception_is_shown_and_output_is_kept(tmp_path, destination):
    write_bot(tmp_path, "buggy", BUGGY)

    done = referee(
        *("play", "6nimmt", "buggy.py", "house:random", "--option", "rounds=1", *PATIENT),
        *("--bot-output", destination, "--json", "--records", "r.jsonl"),
        cwd=tmp_path,
    )

    row = standings(done)["buggy.py"]
    assert (row["faults"], row["forfeits"]) == (2, 0)
    assert "2 error faults" in done.stderr
    assert "received IndexError: tuple index out of range" in done.stderr
    assert "  |     return turn.legal.cards[10]\n" in done.stderr
    assert done.stderr.count("  | Traceback") == 1
    if destination == "-":
        again = referee(*shlex.split(done.stderr.strip().splitlines()[-1])[1:], cwd=tmp_path)
        assert "now  a fault: it reported an error: IndexError" in again.stdout
        assert done.stderr.count("[buggy.py] a new hand\n") == 2
    else:
        assert (tmp_path / "logs/buggy.py.log").read_text().count("a new hand\n") == 2


def test_a_bot_at_a_breakpoint_is_waited_for_and_can_be_started_again(examples):
    source = """
        import threading
        from nimmt_bot import Bot, run

        class Stops(Bot):
            version = "stops"

            def choose_card(self, turn):
                if len(turn.view.hand) == 7:
                    print("at the breakpoint", flush=True)
                    threading.Event().wait()
                return turn.legal.cards[0]

        run(Stops)
    """
    clocks = ["--move-time", "1ms", "--bank", "0", "--start-time", "0.1s"]
    flags = [*clocks, "--records", "r.jsonl", "--json"]
    with started(*command_on_page("wait"), *flags, cwd=examples) as process:
        environment = invitation(process)
        with running(
            [sys.executable, write_bot(examples, "stops", source)], env=environment
        ) as bot:
            read_until(bot.stdout, "at the breakpoint")
        with running([sys.executable, examples / "first.py"], env=environment) as bot:
            assert bot.wait() == 0
        result = json.loads(process.stdout.read())

    assert [(row["faults"], row["forfeits"]) for row in result["standings"]] == [(0, 0)] * 2
    first, _ = read_records(examples / "r.jsonl")
    assert "clock" not in first
    assert first["seats"][0]["version"].startswith("stops")


@pytest.fixture
def refusal(tmp_path, monkeypatch, capfd):
    """In this process, since there are many and each ends at once."""

    def refuse(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["referee", "play", *arguments])
        # Logging is set up for the whole process, and would outlive the captured stream.
        monkeypatch.setattr("referee.cli.output.logs.configure_logs", lambda *_: None)
        with pytest.raises(SystemExit) as exit:
            main()
        output, errors = capfd.readouterr()
        assert (exit.value.code, output) == (2, "")
        (line,) = errors.splitlines()
        return line

    return refuse


TWO = ["house:random", "house:greedy"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["6nimt", *TWO], "there is no game '6nimt'; did you mean '6nimmt'?"),
        (["6nimmt", "house:random"], "6nimmt is for 2 to 10 seats, not 1"),
        (["11nimmt", *TWO * 4], "11nimmt is for 2 to 7 seats, not 8"),
        (["6nimmt", "house:gredy", *TWO], "did you mean 'greedy'?"),
        (["6nimmt", "greedy", *TWO], "did you mean 'house:greedy'?"),
        (["6nimmt", "gredy", *TWO], "did you mean 'house:greedy'?"),
        (["6nimmt", "humn", *TWO], "did you mean 'human'?"),
        (["6nimmt", "Wiat", *TWO], "did you mean 'wait'?"),
        (["6nimmt", "no-such-program -x", *TWO], "there is no command or folder 'no-such-program'"),
        (["6nimmt", "missing.py", *TWO], "there is no file 'missing.py'"),
        (["6nimmt", "python 'open", *TWO], "cannot split the command"),
        (["6nimmt", *TWO, "--option", "round=1"], "did you mean 'rounds'?"),
        (["6nimmt", *TWO, "--option", "rounds"], "--option takes KEY=VALUE"),
        (["6nimmt", *TWO, "--option", "rounds=0"], "a whole number from 1 to 100"),
        (["6nimmt", *TWO, "--move-time", "soon"], "--move-time: 'soon' is not a duration"),
        (["6nimmt", *TWO, "--move-time", "0"], "--move-time: must be from"),
        (["6nimmt", *TWO, "--matches", "0"], "--matches"),
        (["6nimmt", *TWO, "--records", "no/folder/r.jsonl"], "cannot write no/folder/r.jsonl"),
        (["6nimmt", "wait", "wait", "--listen", "7466"], "write HOST:PORT"),
    ],
)
def test_a_mistake_gets_one_line(refusal, arguments, words):
    assert words in refusal(*arguments)


def test_a_mistyped_bot_does_not_cost_the_last_runs_records(refusal, tmp_path):
    (tmp_path / "r.jsonl").write_text('{"format":1}')

    assert "gredy" in refusal("6nimmt", "house:gredy", *TWO, "--records", "r.jsonl")

    assert (tmp_path / "r.jsonl").read_text() == '{"format":1}'


def test_records_replace_no_other_kind_of_file(refusal, tmp_path):
    bot = write_bot(tmp_path, "mine", BUGGY)

    assert "mine.py exists and holds no records" in refusal("6nimmt", "--records", "mine.py", *TWO)

    assert "class Buggy" in bot.read_text()


def test_a_bot_that_does_not_play_the_game_is_the_users_mistake(examples):
    done = referee("play", "6nimmt", "eleven.py", "house:random", cwd=examples, status=2)

    (line,) = done.stderr.splitlines()
    assert "eleven.py: the game is 6nimmt, and the bot plays only 11nimmt" in line
