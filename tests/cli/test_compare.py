"""`referee compare`, with real processes. tests/league/test_comparison.py has the rest."""

import json
import re
import shlex
from functools import partial
from pathlib import Path

from tests.forks import referee, refusal

MANUAL = (Path(__file__).parents[2] / "docs/authors/compare.md").read_text()


def test_the_manuals_example_prints_what_it_says_and_blames_no_bot():
    command, output = re.findall(r"```\w+\n(.*?)```", MANUAL, re.DOTALL)
    done = referee(*shlex.split(command)[1:], "--concurrency", 16)
    # The figures depend on how the house bots play, which may improve. The words and verdict stay.
    figures = partial(re.sub, r"[-+]?\d[\d,.]*", "N")
    assert (figures(done.stdout), done.stderr) == (figures(output), "")


def test_json_and_records_when_the_matches_run_out(tmp_path):
    records = tmp_path / "records.jsonl"
    bots = ("house:random", "house:random", "--against", "house:greedy")
    done = referee("compare", "11nimmt", *bots, "--max-matches", 4, "--records", records, "--json")
    result = json.loads(done.stdout)
    assert (result["old"], result["verdict"], result["matches"]) == (
        ("house:random#2", "undecided", 4)
    )
    assert result["low"] < result["difference"] == 0 < result["high"]
    assert set(result) <= set(re.findall(r"`(\w+)`", MANUAL))
    assert referee("verify", records).stdout == "4 of 4 records are sound.\n"


def test_a_margin_that_makes_no_sense_is_refused():
    line = refusal("compare", "6nimmt", "house:greedy", "house:random", "--margin", 0)
    assert line.startswith("referee: --margin: the margin must be above 0")


def test_a_person_is_sent_to_play():
    line = refusal("compare", "6nimmt", "human", "house:random")
    assert line.endswith("only `referee play` seats a person")
