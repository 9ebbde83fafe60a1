"""`referee analyse`, as its user sees it."""

import json
from pathlib import Path
from urllib.request import url2pathname

import pytest

from referee.analysis import seats_of
from referee.errors import UserError
from referee.v1.record_pb2 import Record
from tests.commands import read_records, referee, refusal


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    file = tmp_path_factory.mktemp("analyse") / "matches.jsonl"
    flags = ["--matches", 2, "--option", "rounds=1", "--seed", 1, "--no-clock", "--records", file]
    referee("play", "6nimmt", "house:random", "house:greedy", *flags)
    return file


def analyse(records, *flags):
    return referee("analyse", records, "--bot", "house:random", "--effort", 0.1, *flags).stdout


def test_the_json_has_the_recorded_moves_worst_first_and_their_totals(records):
    report = json.loads(analyse(records, "--top", 1000, "--json", "--pages", "http://pages/"))
    steps = {record["id"]: record["steps"] for record in read_records(records)}
    losses = [move["loss"] for move in report["moves"]]
    assert len(losses) > 2
    assert losses == sorted(losses, reverse=True)
    for move in report["moves"]:
        step = steps[move["match"]][move["move"] - 1]
        assert (step["seat"], step["move"]) == (move["seat"], move["played"])
        assert move["link"] == "http://pages/matches/{match}#move={move}&seat={seat}".format(**move)
    assert sum(kind["moves"] for kind in report["kinds"]) == len(losses)
    assert sum(kind["loss"] for kind in report["kinds"]) == pytest.approx(sum(losses))


def test_the_text_links_to_replays_that_it_writes(records, tmp_path):
    text = analyse(records, "--top", 1, "--match", 2, "--replays", tmp_path / "my replays")
    (link,) = [line.strip() for line in text.splitlines() if "#move=" in line]
    page, _, place = link.removeprefix("file://").partition("#")
    assert f"Match 2, {place.partition('&')[0].replace('=', ' ')}: " in text
    assert read_records(records)[1]["id"] in Path(url2pathname(page)).read_text(encoding="utf-8")


def test_bad_input_gets_one_line(records):
    assert "did you mean 'house:random'" in refusal("analyse", records, "--bot", "house:rando")
    for flags, complaint in [
        (["--effort", "nan"], "--effort must be above 0"),
        (["--match", 3], "no match '3'"),
        (["--replays", records], "cannot write in"),
    ]:
        assert complaint in refusal("analyse", records, "--bot", "house:random", *flags)


def test_a_mistyped_name_is_looked_for_in_the_whole_of_a_large_field():
    field = {0: Record(seats=[{"name": f"bot {n}"} for n in range(200)] + [{"name": "lovelace"}])}
    with pytest.raises(UserError, match="did you mean 'lovelace'"):
        seats_of("lovelase", field, "class.jsonl")
    with pytest.raises(UserError, match=r"choose from bot 0, .*, bot 49$"):
        seats_of("x", field, "class.jsonl")
