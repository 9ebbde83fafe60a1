"""A ladder played from its file, as by `referee run`."""

import json
from collections import Counter
from unittest.mock import patch

import pytest

from referee.config import parse_file
from referee.errors import UserError
from referee.league import rulings
from referee.league.archive.import_export import import_export
from referee.league.archive.verifier import verify_file
from referee.store import snapshots, tournaments
from tests.league.club import field, toml
from tests.league.venue import BOT_SIZE
from tournaments.ladder import ladder_tables


def ladder(bots, **keys):
    return toml(bots, **{"format": "ladder", "matches": None} | keys)


@pytest.fixture(autouse=True)
def short_epochs():
    with patch("referee.league.ladder.director.EPOCH_MATCHES", 10):
        yield


def exported(club, change=lambda lines: lines):
    lines = [json.loads(line) for line in club.export("jsonl").splitlines()]
    path = club.folder / "export.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in change(lines)))
    return str(path)


def test_it_plays_to_its_limit_and_orders_the_bots_by_rating(club):
    run = club.run(ladder(field(3, best="house:greedy"), max_matches=100))

    lines = list(club.standings().values())
    assert sorted(record.origin.table for record in run.records) == list(range(1, 101))
    assert club.tournament().row.status == "finished"
    assert lines[0].name == "best"
    assert [line.rating for line in lines] == sorted((line.rating for line in lines), reverse=True)
    assert [line.place for line in lines] == [1, 2, 3, 4]
    assert sum(line.matches for line in lines) == 200
    assert sum(line.points for line in lines) == 100
    assert not lines[0].provisional


def test_a_bot_with_few_matches_is_provisional(club):
    club.run(ladder(2, max_matches=3))

    assert [line.provisional for line in club.standings().values()] == [True, True]
    assert [row["provisional"] for row in club.table("standings")] == ["True", "True"]
    assert len(club.table("csv")) == 6


def test_one_owners_bots_never_meet(club):
    bots = {f"{o} {n}": {"run": "house:random", "owner": o} for o in "abc" for n in range(3)}
    run = club.run(ladder(bots, table=3, max_matches=30))

    assert {"".join(sorted(seat.name[0] for seat in r.seats)) for r in run.records} == {"abc"}
    assert all(line.matches for line in club.standings().values())


def test_a_pace_spaces_the_matches(club):
    run = club.run(ladder(6, every="10s", max_matches=4))

    assert [round(time) for time in run.times] == [0, 10, 20, 30]


def test_it_is_over_once_its_end_has_passed(club):
    run = club.run(ladder(2, ends="2001-01-01T00:00:00Z"))

    assert (run.records, club.tournament().row.status) == ([], "finished")


def test_a_later_run_takes_in_a_new_bot_and_plays_on(club, new_club):
    club.run(ladder(3, max_matches=15))
    assert club.run(ladder(3, max_matches=15)).records == []

    run = club.run(ladder(field(3, late="house:greedy"), max_matches=40))

    assert len(run.records) == 25
    first = [record for record in run.records if record.origin.table in (16, 17)]
    assert "late" in [seat.name for record in first for seat in record.seats]
    copy = new_club()
    assert copy.query(import_export, exported(club)).matches == 40
    assert copy.standings() == club.standings()


def test_a_bot_added_to_a_full_ladder_is_entered_and_waits_for_room(club, logs):
    club.run(ladder(2, max_matches=2))

    assert club.run(ladder(3, max_matches=2)).records == []

    assert (club.standings()["bot 3"].matches, club.standings()["bot 3"].rating) == (0, None)
    assert any("raise max_matches" in entry["event"] for entry in logs)
    assert verify_file(exported(club)).flaws == []


def test_a_bot_taken_out_of_the_file_rests_until_it_is_back(club):
    club.run(ladder(3, max_matches=5))
    without = club.run(ladder(2, max_matches=10))
    assert club.standings()["bot 3"].status == "withdrawn: it was taken out of the file"
    club.run(ladder(3, max_matches=30))

    assert not any(seat.name == "bot 3" for record in without.records for seat in record.seats)
    assert club.standings()["bot 3"].status == ""
    assert verify_file(exported(club)).flaws == []


@pytest.mark.parametrize(
    ("bots", "keys", "words"),
    [
        (field(1, **{"bot 2": "house:greedy"}), {}, "'bot 2' entered the ladder with another run"),
        (2, {"fault_limit": 9}, r"has changed since 'Open' began \(fault_limit\)"),
    ],
)
def test_other_changes_to_the_file_are_refused(club, bots, keys, words):
    club.run(ladder(2, max_matches=2))
    with pytest.raises(UserError, match=words):
        club.run(ladder(bots, max_matches=4, **keys))


def test_a_changed_folder_is_a_new_version_and_the_old_files_are_the_old_one(club):
    def run(files, most):
        club.run(ladder(field(2, mine="./mine"), max_matches=most), hashes={"./mine": files * 64})
        return club.standings()["mine"]

    first, second, again = run("a", 60), run("b", 64), run("a", 68)

    assert [line.version for line in (first, second, again)] == [1, 2, 1]
    assert (first.provisional, second.provisional) == (False, True)
    assert verify_file(exported(club)).flaws == []


def test_a_folder_that_changes_after_the_deadline_is_refused(club):
    keys = {"deadline": "2001-01-01T00:00:00Z"}
    bots = field(2, mine="./mine")
    club.run(ladder(bots, max_matches=6, **keys), hashes={"./mine": "a" * 64})

    with pytest.raises(UserError, match="'mine' has changed since the deadline"):
        club.run(ladder(bots, max_matches=26, **keys), hashes={"./mine": "b" * 64})


def test_a_bot_that_never_starts_costs_the_others_nothing(club):
    run = club.run(ladder(field(2, dud="crash"), max_matches=10))

    assert len(run.records) == 10
    assert club.standings()["dud"].matches == 0


def test_a_run_that_can_never_fill_a_table_says_so(club):
    with pytest.raises(UserError, match="needs 2 bots that can play"):
        club.run(ladder(field(1, dud="crash")))
    assert len(club.run(ladder(field(2, dud="crash"), max_matches=3)).records) == 3


def test_many_hosted_bots_are_seldom_started_and_all_play(club):
    run = club.run(ladder(24, max_matches=120), memory=8 * BOT_SIZE, start=0.5)

    assert all(line.matches for line in club.standings().values())
    # Tables drawn among all would start a bot for two seats in three, which is 160 times.
    assert len(run.venue.starts) < 80


def test_a_bot_that_is_started_for_a_table_is_not_stopped_before_it_plays(club):
    run = club.run(ladder(24, max_matches=14), memory=8 * BOT_SIZE, start=0.5)

    starts = Counter(name for name, _ in run.venue.starts)
    assert starts <= Counter(seat.name for record in run.records for seat in record.seats)


def test_a_large_field_is_drawn_several_tables_at_a_time_newcomers_first(club):
    with patch("referee.league.ladder.matchmaker.ladder_tables", wraps=ladder_tables) as draws:
        run = club.run(ladder(200, table=4, max_matches=50, clock=None))

    assert len({seat.name for record in run.records for seat in record.seats}) > 150
    assert draws.call_count < 25


def test_an_interrupted_run_loses_no_match(club, new_club):
    text, thinking = ladder(8, max_matches=45), {"bot 1": 0.05, "bot 2": 0.01}
    for stop in (7, 9, 12):
        club.run(text, stop_after=stop, thinking=thinking)
        assert verify_file(exported(club)).flaws == []
    club.run(text)

    copy = new_club()
    assert copy.query(import_export, exported(club)).matches == 45
    assert copy.standings() == club.standings()
    row = club.tournament().row
    kept = club.query(snapshots.snapshot_rounds, row.id)
    assert len(kept) >= 4
    assert all(copy.standings(round=n) == club.standings(round=n) for n in kept)


def test_each_epoch_has_its_own_secret_which_is_revealed_as_play_goes_on(club):
    club.run(ladder(2), stop_after=25)

    records, row = club.lines(), club.tournament().row
    revealed = club.query(tournaments.revealed_secrets, row.id)
    assert Counter(record["origin"]["round"] for record in records) == {1: 10, 2: 10, 3: 5}
    assert len(revealed) == 2
    assert row.commitment not in revealed
    verdict = verify_file(exported(club))
    assert (verdict.flaws, verdict.sound, verdict.unrevealed) == ([], 25, 5)


def test_the_same_seed_deals_the_same_cards(club, new_club):
    runs = [each.run(ladder(2, max_matches=25)) for each in (club, new_club())]

    assert len({tuple(record.deal.commitment for record in run.records) for run in runs}) == 1


@pytest.mark.parametrize("dropped", [1, 10, 13, 25])
def test_an_export_that_lacks_a_match_does_not_verify(club, dropped):
    club.run(ladder(2, max_matches=25))

    def drop(lines):
        return [line for line in lines if line.get("origin", {}).get("table") != dropped]

    (flaw,) = verify_file(exported(club, drop)).flaws
    assert f"match {dropped}" in flaw


def test_a_void_strikes_a_match_and_reopens_nothing(club, new_club):
    run = club.run(ladder(3, max_matches=25))

    assert club.rule(rulings.void_match, run.records[3].id, "a power cut").records == []

    assert club.tournament().row.status == "finished"
    assert sum(line.matches for line in club.standings().values()) == 48
    copy = new_club()
    copy.query(import_export, exported(club))
    assert copy.standings() == club.standings()


def test_a_disqualification_can_be_undone(club):
    club.run(ladder(4, max_matches=40))
    before = club.standings()

    club.rule(rulings.disqualify, "Open", "bot 1", "it peeked")
    last = list(club.standings().values())[-1]
    assert (last.name, last.place, last.rating, last.points) == ("bot 1", None, None, 0)
    assert club.standings()["bot 2"].rating != before["bot 2"].rating

    club.rule(rulings.enter, "Open", "bot 1")
    assert club.standings() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ladder(2, rounds=3), "rounds: a ladder has no rounds"),
        (ladder(2, matches=3), "matches: a ladder has no rounds"),
        (ladder(2, every="soon"), "every: 'soon' is not a duration"),
        (ladder(2, max_matches=0), "max_matches"),
        (ladder(2, start="2031-01-01", ends="2030-01-01"), "ends: it must come after start"),
        (toml(2, max_matches=3), 'max_matches: this is only for format = "ladder"'),
        (ladder(2, division=[{"name": "Gold"}]), "division 1: a ladder has no end"),
        (toml(2, division=[{"name": "Gold", "format": "ladder"}]), "division 1: a ladder"),
    ],
)
def test_keys_that_do_not_fit_are_refused(text, words):
    with pytest.raises(UserError, match=words):
        parse_file(text, "open.toml")


def test_a_later_run_with_an_update_leaves_a_cancelled_ladder_as_it_is(club):
    club.run(ladder(2, max_matches=5), stop_after=2)
    club.serve(lambda supervisor, run: supervisor.cancel("Open", "enough"))
    before = club.export("jsonl")

    with pytest.raises(UserError, match="'Open' is cancelled"):
        club.run(ladder(3, max_matches=9), updates=["bot 1"])
    assert club.export("jsonl") == before


def test_feedback_calls_a_ladders_matches_by_their_numbers(club):
    club.run(ladder(2, max_matches=3))
    club.export("feedback", "--out", out := club.folder / "feedback")

    page = (out / "bot 1" / "index.html").read_text("utf-8")
    assert [f"Match {number}" in page for number in (1, 2, 3)] == [True] * 3
    assert "Round 1" not in page
