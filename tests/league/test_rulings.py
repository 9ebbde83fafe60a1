"""Rulings, and all that must follow from them, through the one supervisor."""

import pytest
import trio
from sqlalchemy import event

from referee.config import parse_file
from referee.errors import UserError
from referee.league import division_changes, lost_matches, rulings
from referee.store import bots, tournaments
from referee.store.log import Confined, Paused, append_log, read_entries
from tests.league.club import toml
from tests.league.test_seasons import league

RUNS = {"a": "house:random", "b": "clueless", "c": "clueless", "d": "house:random"}
SILVER = "Open, season 1, Silver"


def moves(club, name):
    tournament = club.tournament(name)
    changes = club.query(division_changes, tournament.row.id)
    return {tournament.entrants[key].bot.name: entry.kind for key, entry in changes.items()}


def status_of_league(club):
    (row,) = club.query(tournaments.find_leagues)
    return row.status


def test_a_disqualified_bot_is_not_promoted_until_it_is_entered_again(club):
    club.run(league(RUNS | {"e": "house:greedy"}, matches=10))
    winner, second, _ = club.standings(SILVER)
    assert moves(club, SILVER) == {winner: "promoted"}

    club.rule(rulings.disqualify, "Open", winner, "it peeked")
    assert moves(club, SILVER) == {second: "promoted"}
    assert club.standings(SILVER)[winner].status == "disqualified: it peeked"

    club.rule(rulings.enter, "Open", winner)
    assert moves(club, SILVER) == {winner: "promoted"}
    assert club.standings(SILVER)[winner].status == ""


def test_losses_go_by_the_places_after_a_disqualification(club):
    runs = {"good": "house:greedy", "fair": "house:random", "bad": "crash"}
    for name in ("Open", "Other"):
        club.run(toml(runs, name=name, format="round-robin", table=3, matches=6))
    both = [club.tournament(name).row.id for name in ("Open", "Other")]
    assert club.standings()["good"].wins > 0
    club.rule(rulings.disqualify, "Open", "good", "it peeked")
    for name, in_open in (("good", 6), ("fair", 0), ("bad", 6)):
        other = club.standings("Other")[name]
        lost = club.query(lost_matches, other.bot_id, both, 0, 20)
        expected = [both[1]] * (6 - other.wins) + [both[0]] * in_open
        assert [match.tournament_id for match in lost] == expected


def test_after_a_void_the_one_that_wins_the_replay_goes_up(club):
    run = club.run(league(4, matches=1))
    (record,) = [record for record in run.records if record.origin.tournament == SILVER]
    (first,) = moves(club, SILVER)
    seen = []

    async def void(supervisor, run):
        await rulings.void_match(supervisor, record.id, "a power cut")
        seen.append((moves(club, SILVER), status_of_league(club)))

    # The first winner is now too slow to move at all.
    club.serve(void, thinking={first: 50})
    assert seen == [({}, "running")]
    (second,) = set(club.standings(SILVER)) - {first}
    assert (moves(club, SILVER), status_of_league(club)) == ({second: "promoted"}, "finished")


@pytest.mark.parametrize("ruling", ["disqualify", "void"])
def test_a_ruling_on_one_season_rates_the_next_alike_by_every_way_out(club, ruling):
    run = club.run(league(RUNS, seasons=2, division=[{"name": "All"}]))
    before = club.standings("Open, season 2, All")
    if ruling == "void":
        own = next(r for r in run.records if {seat.name for seat in r.seats} == {"a", "b"})
        club.serve(lambda s, _: rulings.void_match(s, own.id, "a power cut"), thinking={"a": 50})
    else:
        club.rule(rulings.disqualify, "Open, season 1, All", "a", "it peeked")
    stored = club.standings("Open, season 2, All")
    exported = [row for row in club.table("standings") if row["season"] == "2"]
    assert stored["a"].rating != pytest.approx(before["a"].rating, abs=1)
    assert {row["name"]: float(row["rating"]) for row in exported} == {
        name: pytest.approx(line.rating, abs=0.001) for name, line in stored.items()
    }


@pytest.mark.parametrize("keys", [{}, {"division": [{"name": "Gold"}, {"name": "Silver"}]}])
def test_at_every_commit_of_a_cancel_it_is_either_running_or_has_its_secret_public(club, keys):
    states = set()

    def note(db):
        rows = tournaments.find_tournaments(db)
        leagues = [row.status for row in tournaments.find_leagues(db)]
        public = {bool(tournaments.revealed_secrets(db, row.id)) for row in rows}
        states.add((*{row.status for row in rows} | set(leagues), *public))

    async def cancel(supervisor, run):
        await supervisor.create(parse_file(toml(4, matches=50, **keys), ""), club.folder, "")
        await supervisor.start("Open")
        await trio.sleep(0.5)
        event.listen(club.store._engine, "commit", note)
        await supervisor.cancel("Open", "wrong clock")

    club.serve(cancel, thinking={"bot 1": 0.1, "bot 3": 0.1})
    assert states - {("running", False)} == {("cancelled", True)}


def test_a_league_goes_on_when_its_last_division_is_cancelled(club):
    async def cancel(supervisor, run):
        file = parse_file(league(2, seasons=2, division=[{"name": "All"}]), "")
        await supervisor.create(file, club.folder, "")
        await supervisor.start("Open")
        await supervisor.cancel("Open, season 1, All", "wrong clock")

    club.serve(cancel, thinking={"bot 1": 0.1})
    statuses = [row.status for row in club.query(tournaments.find_tournaments)]
    assert (statuses, status_of_league(club)) == (["cancelled", "finished"], "finished")


@pytest.mark.parametrize("way", ["run", "serve"])
def test_no_program_plays_under_an_entrant_s_name(club, way):
    club.query(bots.add_bot, "Ada", "", True)
    text = toml({"Ada": "house:random", "other": "house:random"})
    with pytest.raises(UserError, match=r"open\.toml: 'Ada' is a registered bot"):
        if way == "run":
            club.run(text)
        else:
            club.serve(lambda s, _: s.create(parse_file(text, ""), club.folder, "open.toml"))
    assert not club.query(tournaments.find_tournaments)


def test_a_void_that_was_ruled_without_play_is_played_by_the_next_run(club):
    text = league(RUNS, seasons=2)
    first = club.run(text).records[0]

    async def void_and_stop(supervisor, run):
        await rulings.void_match(supervisor, first.id, "a power cut")
        run.stop()

    club.serve(void_and_stop)
    (again,) = club.run(text).records
    assert (again.origin.tournament, again.origin.attempt) == (first.origin.tournament, 2)
    assert not club.run(text).records


def test_a_void_does_not_free_what_played_in_a_sandbox(club):
    (record,) = club.run(toml({"ann": "./ann", "bob": "./bob"}, rounds=1)).records
    club.query(append_log, club.tournament().row.id, [Confined()])
    assert club.rule(rulings.void_match, record.id, "a test").venue.starts == []
    (paused,) = club.query(read_entries, club.tournament().row.id, Paused)
    assert "give --sandbox" in paused.detail
