"""Which hosted bots run, and when. The pool and the scheduler are real, and the bots are tasks."""

from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from random import Random
from string import ascii_lowercase

import pytest
import trio

from referee.errors import UserError
from referee.games import make_rules
from referee.hosting import memory
from referee.match import Bot, BotSpec, Conditions, Field, Ledger, TimeControl, Watcher, plan_match
from referee.v1 import play_pb2, record_pb2
from tests.league.venue import BOT_SIZE, TaskVenue

ALLOWANCE = 1


class Venue(TaskVenue, Watcher):
    """A bot whose run is "slow build" takes long to build, and "mute" never says hello."""

    def __init__(self, nursery, room=100, **settings):
        self.incidents, self.most_running, self._now_running = [], 0, 0
        super().__init__(nursery, self, memory=room * BOT_SIZE, **settings)

    def incident(self, bot, incident):
        self.incidents.append((bot.name, incident.detail))

    async def prepare(self, spec):
        await trio.sleep(3 * ALLOWANCE if spec.run == "slow build" else 0)
        await super().prepare(spec)

    async def run(self, link, spec, conditions, stopping):
        link.identify(spec.run)
        self._now_running += 1
        self.most_running = max(self.most_running, self._now_running)
        try:
            if spec.run == "mute":
                await stopping.wait()
            else:
                await super().run(link, spec, conditions, stopping)
        finally:
            self._now_running -= 1

    def started(self):
        return "".join(sorted(name for name, _ in self.starts))


@dataclass
class Cup(Ledger):
    """A ledger. Bots are letters; `runs` has those that are not random, with None to dial in."""

    venue: Venue
    name: str = "cup"
    runs: dict = field(default_factory=dict)
    out: dict = field(default_factory=dict)
    records: list = field(default_factory=list)
    on_record: object = lambda: None
    paused: bool = False
    round: int = 0
    field: Field | None = None

    @property
    def conditions(self):
        return Conditions(self.name, self.name, "", "6nimmt", TimeControl(start=ALLOWANCE))

    def spec(self, bot):
        run = self.runs.get(bot.name, "random")
        return run and BotSpec(run, Path())

    def skip_reason(self, bot):
        return self.out.get(bot.name)

    async def begin(self, plan):
        pass

    async def finish(self, record):
        self.records.append(record)
        self.on_record()

    async def play(self, *tables, matches=1):
        def plans(number, names):
            rules = make_rules("6nimmt", len(names), {"rounds": 1})
            for index in range(1, matches + 1):
                slot = (self.round, number, index)
                yield plan_match(bytes(32), self.conditions, rules, bots(names), slot)

        self.round += 1
        with trio.fail_after(60):
            await self.venue.play([plans(*table) for table in enumerate(tables, 1)], self)

    async def gather(self, names):
        present = await self.venue.gather(bots(names), self, self.round + 1)
        return "".join(bot.name for bot in present)

    def seats(self, name):
        return [seat for record in self.records for seat in record.seats if seat.name == name]

    @property
    def forfeits(self):
        seats = (seat for record in self.records for seat in record.seats)
        return [(seat.name, seat.result.reason) for seat in seats if seat.result.reason]


def bots(names):
    return [Bot(name, name) for name in names]


async def test_bots_start_when_a_table_needs_them_and_run_until_they_are_dismissed(
    autojump_clock, nursery
):
    cup = Cup(venue := Venue(nursery))
    await cup.play("ab")
    await trio.sleep(1000)
    await cup.play("bc", "ac")
    assert (venue.started(), venue.running) == ("abc", set("abc"))

    for _ in range(2):
        with trio.CancelScope() as scope:
            scope.cancel()
            await venue.dismiss("cup")
        assert not venue.running
    assert venue.heard["a"][-1].goodbye.reason == play_pb2.GOODBYE_REASON_FINISHED


async def test_a_bot_that_another_tournament_uses_is_not_dismissed(autojump_clock, nursery):
    venue = Venue(nursery)
    await Cup(venue).play("ab")
    await Cup(venue, "other").play("bc")
    await venue.dismiss("cup")
    assert (venue.started(), venue.running) == ("abc", set("bc"))


async def test_a_bot_that_comes_back_in_the_middle_of_a_table_is_started(autojump_clock, nursery):
    cup = Cup(Venue(nursery, window=1), out={"b": "disqualified"})
    cup.on_record = cup.out.clear
    await cup.play("ab", matches=3)
    assert cup.forfeits == [("b", "disqualified")]
    assert cup.seats("b")[-1].result.outcome == record_pb2.OUTCOME_PLAYED


async def test_a_new_version_plays_from_the_next_table(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, window=1), runs={"a": "old"})
    cup.on_record = lambda: cup.runs.update(a="new")
    await cup.play("ab", "ab", "ac", matches=2)
    assert [seat.folder_hash for seat in cup.seats("a")] == ["old"] * 2 + ["new"] * 4
    assert (venue.started(), cup.forfeits) == ("aabc", [])


async def test_a_bot_that_changes_to_dialling_in_loses_its_process(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery))
    await cup.play("ab")
    cup.runs["a"] = None
    nursery.start_soon(cup.play, "ab")
    await venue.scheduler.wait_until(lambda: "a" not in venue.running)
    venue.connect(*bots("a"))
    await venue.scheduler.wait_until(lambda: len(cup.records) == 2)
    assert ([seat.folder_hash for seat in cup.seats("a")], cup.forfeits) == (["random", ""], [])


async def test_a_build_is_not_charged_to_its_bot_and_delays_no_other_table(autojump_clock, nursery):
    cup = Cup(Venue(nursery), runs={"a": "slow build"})
    await cup.play("ab", "bc")
    assert ([record.origin.table for record in cup.records], cup.forfeits) == ([2, 1], [])


@pytest.mark.parametrize(("room", "most_running"), [(0, 3), (4, 4), (7, 7)])
async def test_a_field_that_does_not_fit_plays_the_same_matches(
    autojump_clock, nursery, room, most_running
):
    tables = list(combinations("abcdefgh", 3))[::4]
    slow = dict.fromkeys("abcdefgh", 0.02)
    roomy, tight = Cup(Venue(nursery)), Cup(Venue(nursery, room, thinking=slow))
    await roomy.play(*tables)
    await tight.play(*tables)

    assert {r.id: r.seats for r in tight.records} == {r.id: r.seats for r in roomy.records}
    assert (tight.venue.most_running, tight.forfeits) == (most_running, [])
    assert roomy.venue.started() == "abcdefgh"


async def test_the_bot_that_was_idle_longest_makes_room(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, room=4))
    for table in ("ab", "cd", "ac", "ef"):
        await cup.play(table)
        await trio.sleep(1)
    assert venue.running == set("acef")


async def test_bots_are_counted_at_their_measured_size(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, room=3))
    venue.size = lambda bot: BOT_SIZE // 8
    await cup.play("ab", "cd", "ef", "gh")
    assert len(venue.running) == 8

    venue.size = lambda bot: BOT_SIZE
    await trio.sleep(2)
    assert len(venue.running) == 3


async def test_a_bot_that_waits_to_be_started_puts_no_other_out(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, room=12))
    venue.size = lambda bot: BOT_SIZE // 8
    assert await cup.gather(ascii_lowercase) == ascii_lowercase
    assert (venue.started(), venue.running) == (ascii_lowercase, set(ascii_lowercase))


async def test_room_is_not_made_at_the_cost_of_a_later_table_of_the_round(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, room=4))
    for table in ("ab", "cd"):
        await cup.play(table)
        await trio.sleep(1)
    await cup.play("ef", "ab")
    assert (venue.started(), venue.running) == ("abcdef", set("abef"))


async def test_idle_bots_can_be_stopped_after_a_time(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, idle=30))
    await cup.play("ab")
    await trio.sleep(28)
    assert venue.running == set("ab")
    await trio.sleep(4)
    assert not venue.running
    await cup.play("ab")
    assert (venue.started(), cup.forfeits) == ("aabb", [])


async def test_a_paused_tournament_holds_no_room(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, room=2, window=1))
    cup.on_record = lambda: setattr(cup, "paused", True)
    nursery.start_soon(lambda: cup.play("ab", matches=2))
    await venue.scheduler.wait_until(lambda: cup.paused)
    await Cup(venue, "other").play("cd")
    assert (venue.running, len(cup.records)) == (set("cd"), 1)


async def test_a_paused_roll_call_holds_no_room_and_gives_up_on_nobody(autojump_clock, nursery):
    cup, present = Cup(venue := Venue(nursery, room=2), runs={"a": "mute", "b": None}), []

    async def call_the_roll():
        present.append(await cup.gather("abc"))

    nursery.start_soon(call_the_roll)
    await trio.sleep(ALLOWANCE / 4)
    cup.paused = True
    venue.changed()
    await Cup(venue, "other").play("de")
    await trio.sleep(2 * ALLOWANCE)
    cup.paused = False
    venue.changed()
    await trio.sleep(ALLOWANCE / 4)
    venue.connect(*bots("b"))
    await trio.sleep(2 * ALLOWANCE)
    assert present == ["bc"]


async def test_a_replay_that_waits_for_a_bot_holds_no_room(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, room=2, window=1), runs={"b": None})
    cup.field, rules = Field(bots("b"), hosted=1), make_rules("6nimmt", 2, {"rounds": 1})
    plans = [plan_match(bytes(32), cup.conditions, rules, bots("ab"), (1, 1, n)) for n in (1, 2)]
    link = venue.scheduler.link(*bots("b"))
    cup.on_record = lambda: link.hang_up(play_pb2.GOODBYE_REASON_FINISHED, "")
    venue.connect(*bots("b"))
    nursery.start_soon(venue.play, [(replace(plan, after_void=True) for plan in plans)], cup)
    await venue.scheduler.wait_until(lambda: cup.records)
    await Cup(venue, "other").play("cd")
    assert (venue.running - {"b"}, len(cup.records)) == (set("cd"), 1)


async def test_a_bot_that_no_longer_builds_stops_play_and_forfeits_nothing(autojump_clock, nursery):
    cup = Cup(Venue(nursery), runs={"a": "broken"})
    with pytest.RaisesGroup(
        pytest.RaisesExc(UserError, match=r"a cannot be started: .* is broken")
    ):
        await cup.play("ab")
    assert not cup.records


async def test_a_retired_bot_has_a_fresh_start_only_in_another_tournament(autojump_clock, nursery):
    venue, run, reason = Venue(nursery), "crash", "crashed"
    cup, other = Cup(venue, runs={"a": run}), Cup(venue, "other", runs={"a": run})

    def tries():
        return venue.started().count("a") + len(venue.incidents)

    await cup.play("ab")
    await cup.play("ac")
    assert (cup.forfeits, tries()) == ([("a", reason)] * 2, 1)
    await other.play("ab")
    assert tries() == 2

    other.runs["a"] = "mended"
    await other.play("ab")
    await cup.play("ab")
    assert (len(other.forfeits), len(cup.forfeits)) == (1, 3)


async def test_bots_that_never_say_hello_are_waited_for_once_and_together(autojump_clock, nursery):
    cup = Cup(Venue(nursery), runs={"a": "mute", "b": None})
    await cup.play("ab", matches=9)
    await cup.play("ab")
    assert len(cup.forfeits) == 20
    assert ALLOWANCE <= trio.current_time() < 1.5 * ALLOWANCE


async def test_the_roll_is_called_once_of_more_bots_than_fit(autojump_clock, nursery):
    cup = Cup(venue := Venue(nursery, room=2), runs={"b": "crash", "d": "mute"})
    assert await cup.gather("abcdefg") == "acefg"
    assert await cup.gather("abcdefg") == "acefg"
    assert (venue.started(), venue.most_running) == ("abcefg", 2)


@pytest.mark.parametrize("seed", range(4))
async def test_tournaments_that_share_bots_at_changing_versions_all_finish(
    autojump_clock, nursery, seed
):
    random = Random(seed)
    venue = Venue(nursery, room=random.randrange(6), window=random.choice([1, 4]))
    cups = [Cup(venue, name) for name in "xyz"]

    async def play(cup):
        cup.on_record = lambda: cup.runs.update({random.choice("abcdef"): random.choice("12")})
        assert await cup.gather("abcdef") == "abcdef"
        await cup.play(*(random.sample("abcdef", 3) for _ in range(5)), matches=2)
        await venue.dismiss(cup.name)

    async with trio.open_nursery() as playing:
        for cup in cups:
            playing.start_soon(play, cup)
    assert [(len(cup.records), cup.forfeits) for cup in cups] == [(10, [])] * 3
    assert not venue.running


def test_a_limit_on_any_control_group_above_the_referee_counts(tmp_path):
    (tmp_path / "system.slice/referee.service").mkdir(parents=True)
    (tmp_path / "system.slice/referee.service/memory.max").write_text("max\n")
    (tmp_path / "system.slice/memory.max").write_text("4096\n")
    (tmp_path / "membership").write_text("0::/system.slice/referee.service\n")
    assert memory.cgroup_limits(tmp_path, tmp_path / "membership") == [4096]
