"""Leagues: divisions, promotion, newcomers, and ratings that carry on."""

import pytest

from referee.config import parse_file
from referee.errors import UserError
from referee.league import Accounts
from referee.store import tournaments
from tests.league.club import field, toml

TWO = [{"name": "Gold"}, {"name": "Silver"}]


def league(bots, /, **keys):
    return toml(bots, **{"format": "round-robin", "division": TWO, "matches": 2} | keys)


def season(club, number):
    """Each division's names, best first."""
    rows = club.query(tournaments.find_tournaments, season=number)
    return [list(club.standings(row.name)) for row in rows]


def members(club, number):
    return ["".join(sorted(division)) for division in season(club, number)]


def bots(names, **others):
    return dict.fromkeys(names, "house:random") | others


def moves(club):
    names = {bot["id"]: bot["name"] for bot in club.lines("bot")}
    entries = [entry for entry in club.lines("log") if "division" in entry["data"]]
    return [(names[e["bot_id"]], e["kind"], e["data"]["division"]) for e in entries]


def test_the_last_goes_down_and_the_first_comes_up(club):
    runs = {"a": "house:random", "b": "clueless", "c": "clueless", "d": "house:random"}
    club.run(league(runs, seasons=2))
    assert season(club, 1) == [["a", "b"], ["d", "c"]]
    assert members(club, 2) == ["ad", "bc"]
    assert moves(club)[:2] == [("b", "relegated", "Silver"), ("d", "promoted", "Gold")]


def test_as_many_change_places_as_the_file_says_in_every_division(club):
    club.run(league(12, table=4, seasons=2, promote=2, division=[*TWO, {"name": "Tin"}]))
    rated = [club.standings(f"Open, season 1, {name}") for name in ("Gold", "Silver", "Tin")]
    gold, silver, tin = season(club, 1)
    assert all(len({line.place for line in table.values()}) == 4 for table in rated)
    expected = [gold[:2] + silver[:2], gold[2:] + tin[:2], silver[2:] + tin[2:]]
    assert [*map(set, season(club, 2))] == [*map(set, expected)]


def test_a_division_has_its_own_format_table_rounds_and_matches(club):
    silver = {"name": "Silver", "format": "swiss", "table": 3, "rounds": 2, "matches": 3}
    run = club.run(league(5, division=[{"name": "Gold", "size": 2}, silver]))
    played = sorted((record.origin.tournament, record.rules.seats) for record in run.records)
    assert played == [("Open, season 1, Gold", 2)] * 2 + [("Open, season 1, Silver", 3)] * 6


def test_bots_start_where_the_file_places_them(club):
    placed = {name: {"run": "house:random", "division": "Silver"} for name in "ab"}
    club.run(league(placed | bots("cde")))
    assert members(club, 1) == ["cd", "abe"]


def test_a_newcomer_joins_at_the_bottom_of_a_league_that_plays_on(club):
    club.run(league(bots("abcd"), promote=0))
    again = club.run(league(bots("zabcd"), promote=0, seasons=2))
    assert members(club, 2) == ["ab", "cdz"]
    assert {record.origin.tournament[:14] for record in again.records} == {"Open, season 2"}
    assert not club.run(league(bots("zabcd"), promote=0, seasons=2)).records


def test_a_bot_that_leaves_reprieves_the_one_that_was_to_go_down(club):
    runs = bots("abcde", b="clueless", d="clueless", e="clueless")
    club.run(league(runs))
    del runs["a"]
    club.run(league(runs, seasons=2))
    assert members(club, 2) == ["bc", "de"]
    assert moves(club)[:2] == [("b", "relegated", "Silver"), ("b", "stayed", "Gold")]


def test_a_division_too_small_to_play_joins_the_one_above(club):
    club.run(league(bots("abcdef"), table=3))
    club.run(league(bots("abcde"), table=3, seasons=2))
    assert members(club, 2) == ["abcde"]
    club.run(league(bots("abcdef"), table=3, seasons=3))
    assert [len(division) for division in members(club, 3)] == [3, 3]


def test_a_bot_that_was_withdrawn_starts_again_at_the_bottom(club):
    sized = [{"name": "Gold", "size": 3}, {"name": "Silver"}]
    keys = {"format": "swiss", "rounds": 1, "withdraw_after": 1, "promote": 0, "division": sized}
    club.run(league({"a": None} | bots("bcde"), seasons=2, **keys))
    assert members(club, 1) == ["abc", "de"]
    assert "a" in members(club, 2)[1]


def test_ratings_carry_on_and_each_season_has_its_own_secret(club):
    runs = {"a": "house:random", "b": "clueless"}
    run = club.run(league(runs, seasons=3, division=[{"name": "All"}]))
    ratings = [club.standings(f"Open, season {n}, All")["a"].rating for n in (1, 2, 3)]
    assert 1500 < ratings[0] < ratings[1] < ratings[2]
    assert len({record.deal.tournament_commitment for record in run.records}) == 3
    assert len({record.deal.secret for record in run.records}) == 6
    assert len({seat.bot_id for record in run.records for seat in record.seats}) == 2
    assert {seat.version for r in run.records for seat in r.seats if seat.name == "a"} == {"1"}


def test_a_rewritten_bot_can_rise(club):
    keys = {"division": [{"name": "All"}], "matches": 20}
    club.run(league({"a": "house:random", "b": "clueless"}, **keys))
    club.run(league({"a": "clueless", "b": "house:random"}, seasons=2, **keys))
    lines = club.standings("Open, season 2, All")
    assert lines["b"].rating > lines["a"].rating


@pytest.mark.parametrize("stop_after", [3, 12])
def test_an_interrupted_league_ends_as_an_unbroken_one(new_club, stop_after):
    text, broken, whole = league(6, seasons=2), new_club(), new_club()
    broken.run(text, stop_after=stop_after)
    broken.run(text)
    whole.run(text)
    assert broken.export("standings") == whole.export("standings")
    assert moves(broken) == moves(whole)


def test_a_league_that_cannot_start_may_be_mended(club):
    with pytest.raises(UserError, match=r"open.toml: season 1 .* at least 4 players, not 3"):
        club.run(league(3, table=4))
    assert len(club.run(league(3, table=3)).records) == 2


def test_a_later_season_that_cannot_start_loses_nothing(club):
    club.run(league(2))
    with pytest.raises(UserError, match="season 2 of 'Open' cannot start"):
        club.run(league(1, seasons=2))
    assert len(club.run(league(2, seasons=2)).records) == 2


def test_only_the_seasons_and_the_bots_may_change(club):
    club.run(league(4))
    with pytest.raises(UserError, match=r"has changed since 'Open' began \(promote\)"):
        club.run(league(field(5), seasons=2, promote=2))


def test_a_league_and_a_tournament_cannot_share_a_name(club):
    club.run(toml(2))
    with pytest.raises(UserError, match="the name 'Open' is taken"):
        club.run(league(4))


def test_the_longest_names_still_give_each_division_a_name(club):
    club.run(league(4, name="L" * 64, division=[{"name": "G" * 64}, {"name": "S" * 64}]))
    names = [row.name for row in club.query(tournaments.find_tournaments)]
    assert names == [f"{'L' * 32}, season 1, division {number}" for number in (1, 2)]


def test_no_entrant_can_take_the_name_of_a_leagues_bot_before_it_starts(club):
    async def script(supervisor, run):
        await supervisor.create(parse_file(league(4), "open.toml"), club.folder, "open.toml")
        with pytest.raises(UserError, match="'bot 1' is taken"):
            await Accounts(club.store).register("bot 1", "")

    club.serve(script)
