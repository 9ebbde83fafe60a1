"""What every kit gives an author's code, and does around it.

A probe is a bot that prints a line at each turn for a card or a play, and then blocks until it is
told "go" or "crash". So the test decides how long it thinks. At the second such turn of a match it
attaches a note that is too long for any message.
"""

from dataclasses import dataclass

import trio

from referee.games import make_rules
from referee.v1 import play_pb2, record_pb2
from tests.clients.visit import CLOCK, receive

NOTE = "€" * 333


@dataclass
class Report:
    calls: int
    """On this instance of the bot, this one included."""
    number: int
    history: int
    events_sent: int
    random: int
    heads: list[int]


async def play_with(visit, on_turn, game="6nimmt", rounds=1, **options):
    """Plays one match. Returns the reports, and the calls that the bot counted by its end."""
    reports = []
    async with trio.open_nursery() as nursery:
        nursery.start_soon(lambda: visit.play(game, rounds=rounds, **options))
        while (words := (await visit.read_line()).split())[0] != "ended":
            numbers = list(map(int, words))
            reports.append(Report(*numbers[:5], numbers[5:]))
            await visit.process.stdin.send_all(await on_turn(reports[-1]) or b"go\n")
    assert [report.calls for report in reports] == list(range(1, int(words[1]) + 1))
    assert all(report.history == report.events_sent for report in reports)
    return reports


async def at_once(report):
    pass


def test_a_turn_has_the_history_the_heads_and_a_source_that_repeats(probe):
    tables = [("6nimmt", {}), ("11nimmt", {}), ("11nimmt", {"heads": "6nimmt"})]
    matches = []

    async def script(visit):
        for game, options in tables:
            matches.append(await play_with(visit, at_once, game, **options))
        # The first deal again, with other turn ids and a used process.
        visit.records.clear()
        matches.append(await play_with(visit, at_once))
        await visit.finish()

    visit = receive(probe, script)

    assert (visit.status, visit.errors) == (0, "")
    *different, again = matches
    for (game, options), reports in zip(tables, different, strict=True):
        rules = make_rules(game, 2, options)
        assert reports[0].heads == [rules.card_heads(card) for card in range(1, 101)]
    draws = [report.random for reports in different for report in reports]
    assert len(set(draws)) == len(draws)
    assert again == different[0]
    assert [note.text for note in visit.records[0].notes] == [NOTE]


def test_a_crash_in_the_bot_shows_its_place_and_costs_one_fault(probe):
    async def script(visit):
        async def crash_once(report):
            return b"crash\n" if report.calls == 2 else None

        assert len(await play_with(visit, crash_once)) == 10
        await visit.finish()

    visit = receive(probe, script)

    (fault,) = visit.faults
    assert "as ordered" in str(fault)
    (record,) = visit.records
    (note,) = record.notes
    assert (note.text, record.steps[note.move - 1].fault) == (NOTE, fault)
    assert "probe." in visit.errors.lower()
    assert "fault in match" in visit.errors
    assert f"\nthe error above was in match {record.id}, at turn number 1\n" in visit.errors
    assert visit.results[0].outcome == record_pb2.OUTCOME_PLAYED
    assert visit.status == 0


def test_a_long_thought_keeps_the_heartbeat_narrows_the_window_and_outlasts_the_stream(probe):
    thought = 1.0

    async def script(visit):
        async def think_once(report):
            if report.calls == 3:
                await trio.sleep(thought)
                assert await visit.next_message() == play_pb2.PlayRequest()
                visit.link.hang_up(play_pb2.GOODBYE_REASON_SHUTDOWN, "back soon")

        # The open turn is sent again, and the bot is not asked for it twice.
        assert len(await play_with(visit, think_once)) == 10
        await play_with(visit, at_once)
        assert [len(record.notes) for record in visit.records] == [1, 1]
        assert 1 < visit.link.window.size <= CLOCK.move / 4 / thought
        await visit.finish()

    visit = receive(probe, script, heartbeat=1)

    assert (visit.status, visit.faults) == (0, [])


def test_one_pause_after_a_thousand_quick_moves_leaves_the_window_open(probe):
    pause = CLOCK.move / 50 + 0.02

    async def script(visit):
        async def pause_once(report):
            if report.calls == 3:
                await trio.sleep(pause)

        assert len(await play_with(visit, at_once, rounds=100)) == 1000
        await play_with(visit, pause_once)
        # If the machine has stalled the bot as well, the kit is right to narrow the window.
        *_, second, longest = sorted(s.micros / 1e6 for r in visit.records for s in r.steps)
        has_stalled = second > pause / 4 or longest > 2 * pause
        assert visit.link.window.size > CLOCK.move / 4 / pause or has_stalled
        await visit.finish()

    assert receive(probe, script).status == 0
