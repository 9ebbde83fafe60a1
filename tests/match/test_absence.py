"""The window, expired turns, and how long tables wait."""

import pytest

from referee.games import make_rules
from referee.match import TimeControl, plan_match
from tests.match.room import SECRET, RoomLedger

GIVEN_UP = "was absent for longer than tables wait"


async def test_the_window_and_the_number_of_matches_default_to_one(room, ann, bob):
    await room.start(ann.dial(window=0, matches=0), bob, matches=3)

    assert ann.news() == ["welcome", "m1 start", "m1 turn 0"]


async def test_a_bot_is_sent_no_more_than_its_window_and_can_resize_it(room, ann, bob):
    await room.start(ann.dial(window=2, matches=3), bob, matches=5)
    assert (len(ann.turns), len(ann.told("starts"))) == (2, 3)

    await ann.answer()
    assert len(ann.turns) == 2

    ann.send(capacity={"window": 4, "matches": 5})
    await room.settle()
    assert (len(ann.turns), len(ann.told("starts"))) == (4, 5)

    ann.send(capacity={"window": 1, "matches": 5})
    for left in (3, 2, 1, 1):
        await ann.answer()
        assert len(ann.turns) == left


async def test_an_expired_turn_keeps_its_place_until_it_is_answered(room, ann, bob):
    await room.start(ann.dial(), bob)
    ann.news()

    await room.at(3.5)
    assert ann.news() == ["m1 fault: timeout"]
    assert ann.link.absent

    await ann.answer()
    assert ann.news() == ["m1 turn 1", "incident: late"]
    ann.play_on()
    await room.finished()
    assert ann.results == [("played", 1)]


async def test_a_bot_with_room_beside_an_expired_turn_plays_on(room, ann, bob):
    await room.start(ann.dial(window=2), bob)
    ann.news()

    await room.at(1.1)
    assert ann.news() == ["m1 fault: timeout", "m1 turn 1"]
    assert not ann.link.absent

    await room.at(2.2)
    assert ann.news() == ["m1 fault: timeout"]
    assert ann.link.absent


async def test_after_a_timeout_a_bot_with_a_heartbeat_is_absent_until_any_message(room, ann, bob):
    await room.start(ann.dial(window=8, features=["heartbeat"]), bob)
    ann.news()

    await room.at(2.5)
    assert ann.news() == ["m1 fault: timeout"]
    assert ann.link.absent

    ann.send()
    await room.settle()
    assert ann.news() == ["m1 turn 1"]


async def test_a_hung_bot_shows_as_stalled_however_its_heart_beats(room, ann, bob):
    await room.start(ann.dial(window=8, features=["heartbeat"]), bob)
    await room.at(1.5)
    ann.send()
    await room.at(2.6)
    assert ann.link.liveness.stalled_since == pytest.approx(1, abs=0.02)

    await ann.answer()
    assert ann.link.liveness.stalled_since is None


async def test_while_a_bot_is_away_open_clocks_run_and_no_new_one_starts(room, ann, bob):
    await room.start(ann.dial(window=1, matches=2), bob, matches=2)
    ann.drop()

    await room.at(2.9)
    ann.dial(matches=2).play_on()
    await room.finished()

    assert sorted(ann.results) == [("played", 0), ("played", 1)]
    assert ann.incident_names == ["disconnected"]


async def test_after_one_allowance_all_its_seats_forfeit_at_once(room, ann, bob):
    await room.start(ann.dial(window=1, matches=3), bob, matches=50)
    for _ in range(3):
        await ann.answer()
    ann.drop()

    await room.at(2.9)
    assert room.records == []
    assert await room.finished() == pytest.approx(3, abs=0.1)
    assert [outcome for outcome, _ in sorted(ann.results)] == ["absent"] * 47 + ["forfeit"] * 3
    assert {record.seats[ann.seat(record)].result.reason for record in room.records} == {GIVEN_UP}
    assert bob.results == [("played", 0)] * 50
    assert ann.incident_names == ["disconnected", "absent"]


async def test_the_allowance_is_for_all_absences_of_a_round_together(room, ann, bob):
    clock = TimeControl(move=100, bank=0, start=3)
    await room.start(ann.dial(), bob, clock=clock)
    ann.drop()
    await room.at(2)
    ann.dial()
    await room.at(4)
    ann.drop()

    assert await room.finished() == pytest.approx(5, abs=0.15)


async def test_a_bot_that_is_back_plays_again_and_a_new_round_waits_anew(room, ann, bob):
    await room.start(ann, bob, round=1)
    assert await room.finished() == pytest.approx(3, abs=0.1)

    await room.start(ann, bob, round=2)
    assert await room.finished() == pytest.approx(3, abs=0.1)

    await room.start(ann.dial().play_on(), bob, round=3)
    await room.finished()
    ann.drop()
    await room.start(ann, bob, round=4)
    assert await room.finished() == pytest.approx(6, abs=0.2)
    assert [outcome for outcome, _ in ann.results] == ["absent", "absent", "played", "absent"]


async def test_starting_up_does_not_use_up_the_first_rounds_allowance(room, ann, bob):
    await room.start(ann, bob, clock=TimeControl(move=100, bank=0, start=3))
    await room.at(2.5)
    ann.dial()
    await room.settle()
    ann.drop()

    assert await room.finished() == pytest.approx(5.5, abs=0.1)


async def test_absent_bots_are_waited_for_together_and_hold_up_no_other_table(room, ann, bob):
    await room.start(ann, room.player("cid"), bob, matches=3)
    await room.start(bob, room.steady("dan"), table=2)
    assert bob.results == [("played", 0)]

    assert await room.finished() == pytest.approx(3, abs=0.1)
    assert bob.results == [("played", 0)] * 4


@pytest.mark.parametrize("order", [1, -1])
async def test_a_table_that_waits_for_a_busy_bot_does_not_wait_for_the_absent(room, ann, order):
    busy = room.player("busy").dial()
    await room.start(busy, room.steady("bob"), clock=TimeControl(move=100))
    await room.start(*[ann, busy][::order], table=2)
    await room.at(4)

    assert ann.incidents == []


async def test_each_tournament_waits_for_itself(room, ann, bob):
    await room.start(ann, bob, tournament="short", clock=TimeControl(start=1))
    await room.start(ann, bob, tournament="long", clock=TimeControl(start=3))
    await room.at(2)
    ann.dial().play_on()
    await room.finished()

    assert ann.results == [("absent", 0), ("played", 0)]


async def test_nobody_waits_for_a_retired_bot(room, ann, bob):
    await room.start(ann.dial(), bob, matches=3)
    await ann.answer()
    ann.drop()

    ann.link.retire("its process exited")

    assert await room.finished() == 0
    assert ann.results == [("forfeit", 0), ("absent", 0), ("absent", 0)]


async def test_a_bot_is_never_seated_in_a_game_that_it_did_not_claim(room, ann, bob):
    await room.start(ann.dial(rule_sets=["6nimmt"]), bob, game="11nimmt")

    assert await room.finished() == 0
    assert ann.news() == ["welcome"]
    assert room.records[0].seats[0].result.reason == "does not play 11nimmt"


async def test_gathering_gives_the_bots_that_are_there_after_one_wait(room, ann, bob):
    late = room.player("late")

    async def come_late():
        await room.at(2)
        late.dial().play_on()

    room.nursery.start_soon(come_late)
    there = await room.scheduler.gather(
        [ann.bot, bob.bot, late.bot], RoomLedger(room, room.conditions()), round=1
    )

    assert there == [bob.bot, late.bot]
    await room.start(ann, bob)
    assert await room.finished() == pytest.approx(3, abs=0.1)


async def test_a_pause_spends_none_of_the_allowance(room, ann, bob):
    await room.start(ann, bob)
    await room.at(1)
    room.paused = True
    room.scheduler.changed()
    await room.at(5)
    room.paused = False
    room.scheduler.changed()
    await room.at(6.5)
    ann.dial().play_on()
    await room.finished()
    assert (ann.results, ann.incidents) == ([("played", 0)], [])


async def test_a_match_in_play_gives_up_on_its_bot_in_a_pause_too(room, ann, bob):
    await room.start(ann.dial(), bob)
    room.paused = True
    ann.drop()
    assert await room.finished() < 3.5
    assert ann.results == [("forfeit", 1)]


async def test_tables_stop_waiting_for_a_bot_that_is_withdrawn(room, ann, bob):
    conditions, rules = room.conditions(clock=TimeControl(9, 0, 3)), make_rules("6nimmt", 2, {})
    tables = [[ann.bot, bob.bot], [room.player("cid").dial().bot, bob.bot]]
    plans = [plan_match(SECRET, conditions, rules, t, (1, n, 1)) for n, t in enumerate(tables, 1)]
    room.labels = {plan.id: "m" for plan in plans}
    ledger = RoomLedger(room, conditions)
    room.nursery.start_soon(room.scheduler.play, [iter([plan]) for plan in plans], ledger)
    await room.at(1)
    room.skip_reason = lambda bot: "was withdrawn" if bot == ann.bot else None
    room.scheduler.changed()
    await room.at(4)
    assert (ann.incidents, ann.link.skip_reason(conditions)) == ([], None)
