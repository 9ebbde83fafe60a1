"""`referee play GAME human BOT`, typed into a pipe."""

import json
import os
from functools import partial

from referee.records import read_records, verify
from tests.forks import referee
from tests.games.plug_ins import write_game

EVERY_CARD_AND_ROW = "".join(f"{number}\n" for number in range(105))


def type_from(path):
    os.dup2(os.open(path, os.O_RDONLY), 0)


def play(tmp_path, typed, *words, status=0):
    (keys := tmp_path / "keys").write_bytes(typed)
    return referee("play", *words, before=partial(type_from, keys), status=status)


def test_two_people_play_a_match_at_one_keyboard_and_only_the_result_is_output(tmp_path):
    typed = b"rules\n\xff\x1b[2J\n" + EVERY_CARD_AND_ROW.encode() * 40
    words = ["--option", "rounds=1", "--records", tmp_path / "m.jsonl", "--json"]
    done = play(tmp_path, typed, "6nimmt", "human", "house:random", "human", *words)
    rows = {row["name"]: row["matches"] for row in json.loads(done.stdout)["standings"]}
    assert rows == {"human": 1, "human#2": 1, "house:random": 1}
    assert done.stderr.count("6 nimmt! for 3 seats") == 2
    assert "That cannot be played: a picked card must be in the hand, and 0 is not." in done.stderr
    assert "\x1b" not in done.stderr and done.stderr.count("The match is over.") == 2
    ((_, record),) = read_records(str(tmp_path / "m.jsonl"))
    verify(record)
    assert [seat.result.faults for seat in record.seats] == [0, 0, 0]


def test_input_that_ends_early_is_one_line_and_quit_is_an_interruption(tmp_path):
    done = play(tmp_path, b"pass", "11nimmt", "human", "human", status=2)
    assert "'pass' is not one of the choices" in done.stderr
    assert done.stderr.endswith("\nreferee: the input ended before the match did\n")
    assert play(tmp_path, b"quit\n", "11nimmt", "human", "human", status=130).stdout == ""


def test_the_command_ends_even_if_the_game_fails_before_anyone_hears_of_the_match(tmp_path):
    game = write_game(tmp_path, "def waiting(self):\n    raise KeyError('no seats')")
    done = play(tmp_path, b"", game, "human", "human", "--matches", 20)
    assert "voided 20 matches" in done.stderr
