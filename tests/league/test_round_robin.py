"""A round robin from its file to its stored standings."""

from collections import Counter
from itertools import combinations

import pytest

from referee.league.archive.import_export import import_export
from tests.league.club import field, toml


def round_robin(bots, /, **keys):
    return toml(bots, format="round-robin", **keys)


def met(run):
    names = (sorted(seat.name for seat in record.seats) for record in run.records)
    return Counter(pair for table in names for pair in combinations(table, 2))


@pytest.mark.parametrize(("bots", "table", "rounds"), [(5, 2, 5), (9, 3, 4), (16, 4, 5)])
def test_everyone_meets_everyone_once(club, bots, table, rounds):
    run = club.run(round_robin(bots, table=table))
    assert list(met(run).values()) == [1] * (bots * (bots - 1) // 2)
    assert club.tournament().row.rounds == rounds
    assert {line.buchholz for line in club.standings().values()} == {None}


def test_a_field_that_does_not_divide_sits_out_equally_and_is_paid_for_no_bye(club):
    run = club.run(round_robin(5, table=4))
    assert len(met(run)) == 10
    lines = club.standings().values()
    assert [line.matches for line in lines] == [4] * 5
    assert sum(line.points for line in lines) == pytest.approx(5 * 2)


def test_a_balanced_one_whose_rounds_leave_a_table_empty_verifies(new_club, tmp_path):
    club, path = new_club(), tmp_path / "all.jsonl"
    club.run(round_robin(7, table=3, balanced=True))
    assert len(club.tournament().rounds[0].byes) == 4
    path.write_text(club.export("jsonl"))
    assert new_club().query(import_export, str(path)).matches == 7


def test_sitting_out_once_more_than_others_pays_the_bots_own_mean(club):
    club.run(round_robin(3, rounds=4, matches=2))
    (twice,) = club.tournament().rounds[3].byes
    final, before = club.standings()[twice], club.standings(round=3)[twice]
    assert final.matches == before.matches == 4
    assert final.points == before.points * 3 / 2 > 0


def test_a_folder_that_is_left_out_changes_nobodys_points(club):
    for name in ("ann", "bob", "cy", "broken"):
        (club.folder / "class" / name).mkdir(parents=True)
    club.run(round_robin({}, bots="class/*"))
    assert sum(line.points for line in club.standings().values()) == 3


def test_a_bot_that_crashes_at_once_gets_no_more_matches_than_the_others(club):
    club.run(round_robin(field(3, dud="crash"), matches=2))
    *others, dud = club.standings().values()
    assert (dud.name, dud.matches, dud.forfeits, dud.points) == ("dud", 6, 6, 0)
    assert (dud.heads, dud.rating) == (None, None)
    assert [line.matches for line in others] == [6] * 3


def test_a_slow_table_holds_up_no_other(club):
    run = club.run(round_robin(field(5, slow="house:random")), thinking={"slow": 0.2})
    has_slow = [any(seat.name == "slow" for seat in record.seats) for record in run.records]
    assert has_slow == [False] * 10 + [True] * 5


def test_an_absent_bot_is_waited_for_once_while_the_others_play(club):
    run = club.run(round_robin(field(3, ann=None), matches=2, clock={"start": "3s"}))
    assert [time < 3 for time in run.times] == [True] * 6 + [False] * 6
    assert run.seconds < 4
    assert club.standings()["ann"].forfeits == 6


def test_those_equal_in_everything_share_a_place(club):
    club.run(round_robin({"zed": "crash", "amy": "crash", "bob": "house:random"}))
    assert {name: line.place for name, line in club.standings().items()} == {
        "bob": 1,
        "amy": 2,
        "zed": 2,
    }
