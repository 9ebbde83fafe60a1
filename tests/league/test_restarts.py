"""A match survives the referee."""

import pytest
import trio

from nimmt_bot.house.random import RandomBot
from nimmt_bot.session import Session
from referee.league import rulings
from referee.records import verify
from referee.store import matches
from referee.store.recorder import Recorder
from tests.league.club import toml
from tests.league.trouble import event, remotes, results
from tests.league.world import World


@pytest.mark.parametrize("kill", [True, False])
@pytest.mark.parametrize("game", ["6nimmt", "11nimmt", "6nimmt-logic"])
def test_a_match_goes_on_after_every_stop_as_if_there_had_been_none(new_club, game, kill):
    def play(stops):
        world = World(new_club())
        bots = remotes(world, 2)

        async def script():
            await world.begin(event(bots, 1, game=game, table=3, rounds=1))
            for _ in range(stops):
                await trio.sleep(0.047)
                await world.stop(kill)
                await world.start()
            await world.until_over()

        world.play(script)
        for bot in bots:
            bot.check_it_never_played_a_deal_twice()
            assert [bool(end.results) for end in bot.told("ends")] == [True]
        (record,) = world.records()
        verify(record)
        return record, bots[0]

    (whole, _), (broken, bot) = play(0), play(3)
    assert len(bot.told("starts")) == 4
    assert (broken.origin.attempt, broken.deal.secret) == (1, whole.deal.secret)
    assert [seat.result for seat in broken.seats] == [seat.result for seat in whole.seats]
    assert len({turn.id for turn in bot.told("turns")}) == len(bot.told("turns"))


def test_a_bot_that_goes_silent_before_a_restart_keeps_its_faults_and_its_empty_bank(world):
    loser, _ = bots = remotes(world, 2)
    loser.ignores = lambda turn: turn.number == 2

    async def script():
        await world.begin(event(bots, rounds=1))
        await world.until(lambda: loser.told("turns") and loser.told("turns")[-1].number > 2)
        await world.stop(kill=True)
        loser.heard.clear()
        await world.start()
        await world.until_over()

    world.play(script)
    (record,) = world.records()
    verify(record)
    assert {seat.name: seat.result.faults for seat in record.seats} == {"r0": 1, "r1": 0}
    assert {turn.time_left_ms for turn in loser.told("turns")} == {300}


def test_nothing_is_kept_of_steps_once_the_match_is_stored_or_cancelled(world, club):
    bots = remotes(world, 2)

    async def script():
        await world.begin(event(bots, matches=8, rounds=1))
        await world.until(world.records)
        await trio.sleep(0.1)
        assert club.query(matches.last_progress_number)
        await world.supervisor.cancel("Open", "enough")
        await trio.sleep(0.1)

    world.play(script)
    assert not club.query(matches.last_progress_number)
    assert len(bots[0].told("ends")) == len(bots[0].told("starts"))


def test_hosted_bots_store_no_steps(club, monkeypatch):
    monkeypatch.setattr(matches, "add_progress", None)
    monkeypatch.setattr(matches, "add_attempts", None)
    assert len(club.run(toml(2, rounds=2)).records) == 2


def test_a_disqualified_bot_is_not_started_for_a_match_that_goes_on(world):
    (remote,) = remotes(world, 1, think=0.1)

    async def script():
        await world.begin(event([remote], 1, rounds=1))
        await world.until(lambda: remote.told("turns"))
        await world.supervisor.pause("Open")
        await world.stop()
        await world.start()
        await rulings.disqualify(world.supervisor, "Open", "bot 1", "it is malware")
        await world.supervisor.resume("Open")
        await world.until_over()
        assert world.venue.starts == []

    world.play(script)
    assert results(world) == {("played", 0), ("forfeit", 0)}


def test_a_withdrawn_bot_finishes_its_match_after_a_restart_and_both_its_versions_show(world):
    class Mended(RandomBot):
        version = "mended"

    leaving, _ = bots = remotes(world, 2, think=0.1)

    async def script():
        await world.begin(event(bots, rounds=1))
        await world.until(lambda: len(leaving.told("turns")) > 2)
        await rulings.withdraw(world.supervisor, "Open", "r0", "")
        await world.stop(kill=True)
        leaving._session = Session(Mended)
        await world.start()
        await world.until_over()

    world.play(script)
    assert results(world) == {("played", 0)}
    assert {seat.version for seat in world.records()[0].seats} == {"1", "1, mended"}


@pytest.mark.parametrize("kill", [True, False])
def test_a_bot_that_was_given_up_stays_absent_if_the_referee_stops_as_its_match_begins(
    world, monkeypatch, kill
):
    *_, away = bots = remotes(world, 3)
    away.online, stored, attempt = False, trio.Event(), Recorder.attempt

    async def store_and_stall(recorder, plan):
        await attempt(recorder, plan)
        if not stored.is_set():
            stored.set()
            await trio.sleep_forever()

    monkeypatch.setattr(Recorder, "attempt", store_and_stall)

    async def script():
        await world.begin(event(bots, format="round-robin", table=3, matches=1))
        await stored.wait()
        await world.stop(kill)
        await world.start()
        await world.until_over()

    world.play(script)
    assert results(world) == {("played", 0), ("absent", 0)}
    verify(world.records()[0])
