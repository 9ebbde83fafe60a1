"""A ladder on a referee that stays up, with bots that come, go and change."""

from unittest.mock import patch

import pytest
import trio

from referee.errors import Busy, UserError
from referee.league import (
    Accounts,
    UploadLimits,
    named_bot,
    renew_secrets_if_restored,
    rulings,
    start_practice,
)
from referee.league.archive.import_export import import_export
from referee.league.archive.verifier import verify_file
from referee.match import Machine
from referee.records import OUTCOME_NAMES
from referee.server import entrant_reads
from referee.store import bots, ladders, snapshots, tournaments
from referee.v1 import entrant_pb2
from tests.league.club import field
from tests.league.test_ladder import exported, ladder
from tests.league.test_versions import Scene
from tests.league.world import World

CLOCK = {"move": "1s", "bank": "1s", "start": "20s"}


@pytest.fixture
def world(club):
    with patch("referee.league.ladder.director.EPOCH_MATCHES", 5):
        yield World(club)


def online(world, *names, **more):
    remotes = [world.remote(name, **more) for name in names]
    for remote in remotes:
        remote.dial()
    return remotes


def outcomes(world, name):
    seats = (seat for record in world.records() for seat in record.seats if seat.name == name)
    return [OUTCOME_NAMES[seat.result.outcome] for seat in seats]


def seats_held(world, remote):
    return len(world.venue.scheduler.link(remote.bot).seats)


def test_it_starts_empty_and_takes_in_bots_as_they_register(world):
    async def script():
        await world.begin(ladder(0, open=True, every="500ms"))
        await trio.sleep(30)
        online(world, "ada", "bob")
        await trio.sleep(2)
        assert world.records()
        online(world, "cy")
        await trio.sleep(2)
        assert world.records_of("cy")
        assert await world.supervisor.finish("Open")

    world.play(script)
    assert verify_file(exported(world.club)).flaws == []


def test_a_sleeping_laptop_loses_one_match_and_holds_up_nobody_else(world):
    async def script():
        laptop, *_ = online(world, "laptop", "ada", "bob", "cy", think=0.05)
        await world.begin(ladder(0, open=True, clock=CLOCK | {"start": "4s"}))
        while not seats_held(world, laptop):
            await trio.sleep(0.01)
        await trio.sleep(0.2)
        laptop.drop()
        before = len(world.records())
        await trio.sleep(2.5)
        assert seats_held(world, laptop)
        assert len(world.records()) > before
        await world.until(lambda: not seats_held(world, laptop))
        await trio.sleep(1)
        slept = len(world.records_of("laptop"))
        laptop.dial()
        await world.until(lambda: len(world.records_of("laptop")) > slept)
        await world.supervisor.finish("Open")

    world.play(script)
    assert [each for each in outcomes(world, "laptop") if each != "played"] == ["forfeit"]


def test_epochs_go_on_while_a_slow_match_keeps_its_own_secret(world):
    def revealed():
        return world.club.query(tournaments.revealed_secrets, world.club.tournament().row.id)

    async def script():
        (slow,) = online(world, "slow", think=0.3)
        await world.begin(ladder(field(3, slow=None), clock=CLOCK, every="200ms"))
        await world.until(lambda: world.club.tournament().epochs.current >= 3)
        assert (seats_held(world, slow), revealed()) == (1, {})
        await world.until(revealed)
        await world.supervisor.cancel("Open", "enough")

    world.play(script)
    assert verify_file(exported(world.club)).flaws == []


def test_a_match_goes_on_after_a_kill_and_a_finish_outlasts_one(world):
    async def script():
        ada, _ = online(world, "ada", "bob", think=0.2)
        await world.begin(ladder(0, open=True, clock=CLOCK))
        await world.until(lambda: len(ada.told("turns")) > 3)
        with trio.move_on_after(0.1):
            await world.supervisor.finish("Open")
        await world.stop(kill=True)
        await world.start()
        await world.until_over()
        ada.check_it_never_played_a_deal_twice()

    world.play(script)
    assert outcomes(world, "ada") == ["played"]


def test_an_outage_costs_nobody_a_match(world):
    async def script():
        remotes = online(world, "ada", "bob", "cy", "di", think=0.1)
        await world.begin(ladder(0, open=True, clock=CLOCK | {"start": "2s"}))
        await trio.sleep(0.5)
        for remote in remotes:
            remote.drop()
        await trio.sleep(8)
        assert world.club.tournament().waiting_for
        for remote in remotes:
            remote.dial()
        await world.supervisor.finish("Open")

    world.play(script)
    assert {seat.result.faults for record in world.records() for seat in record.seats} == {0}


def test_those_that_were_idle_tell_an_outage_too_and_it_is_waited_out_only_so_long(world):
    async def script():
        remotes = online(world, "ada", "bob", "cy", "di", think=0.1)
        await world.begin(ladder(3, open=True, every="1h", clock=CLOCK | {"start": "1s"}))
        await world.until(lambda: any(seats_held(world, remote) for remote in remotes))
        for remote in remotes:
            remote.drop()
        await trio.sleep(4)
        assert world.records() == []
        await world.until(world.records)

    with patch("referee.league.ladder.director.LONGEST_OUTAGE", 4):
        world.play(script)


def test_a_paused_ladder_seats_nobody_and_can_be_finished(world):
    async def script():
        await world.begin(ladder(2, every="1s"))
        await trio.sleep(2.5)
        await world.supervisor.pause("Open")
        await trio.sleep(10)
        assert await world.supervisor.finish("Open")
        with pytest.raises(UserError, match="is finished, not running or paused"):
            await world.supervisor.finish("Open")

    world.play(script)
    assert len(world.records()) == 3


def test_only_a_ladder_can_be_told_to_finish(world):
    async def script():
        await world.begin(ladder(2, format="swiss"))
        with pytest.raises(UserError, match="'Open' is not a ladder"):
            await world.supervisor.finish("Open")

    world.play(script)


def test_a_cancelled_ladder_keeps_its_results_and_imports(world, new_club):
    async def script():
        online(world, "ada", "bob", think=0.05)
        await world.begin(ladder(0, open=True))
        await world.until(lambda: len(world.records()) >= 7)
        await trio.sleep(0.2)
        await world.supervisor.cancel("Open", "wrong clock")

    world.play(script)
    copy = new_club()
    assert copy.query(import_export, exported(world.club)).matches == 7
    assert copy.standings() == world.club.standings()


def test_rulings_take_effect_at_once(world):
    async def script():
        supervisor = world.supervisor
        await world.begin(ladder(3, every="1s"))
        online(world, "late")
        await trio.sleep(3.5)
        await rulings.void_match(supervisor, world.records()[0].id, "a power cut")
        assert sum(line.matches for line in world.club.standings().values()) == 6
        await rulings.withdraw(supervisor, "Open", "bot 1", "")
        await rulings.disqualify(supervisor, "Open", "bot 2", "it peeked")
        assert world.club.standings()["bot 2"].place is None
        await rulings.enter(supervisor, "Open", "late")
        await trio.sleep(3)
        await supervisor.finish("Open")

    world.play(script)
    assert {seat.name for r in world.records()[3:] for seat in r.seats} == {"bot 3", "late"}
    assert verify_file(exported(world.club)).flaws == []


def test_a_restored_backup_deals_from_secrets_that_the_original_never_had(club, new_club):
    text, original = ladder(2, max_matches=12), new_club()
    with patch("referee.league.ladder.director.EPOCH_MATCHES", 4):
        known = {record.deal.commitment for record in original.run(text).records}
        club.run(text, stop_after=2)
        club.query(renew_secrets_if_restored, True)
        later = club.run(text).records

    assert later
    assert not known & {record.deal.commitment for record in later}
    for each, is_promised in ((original, True), (club, False)):
        (found,) = verify_file(exported(each)).tournaments
        assert is_promised != any("could have chosen" in note for note in found.unchecked)
        assert found.standings.lines == list(each.standings().values())


def test_a_crashing_bot_is_tried_again_later(world):
    async def script():
        await world.begin(ladder(field(1, dud="crash")))
        await trio.sleep(590)
        assert world.venue.starts.count(("dud", "crash")) == 1
        await trio.sleep(20)
        assert world.venue.starts.count(("dud", "crash")) == 2

    with patch("referee.league.ladder.director._LOOK_INTERVAL", 5):
        world.play(script, seconds=700)


def test_on_a_shared_machine_hosted_bots_play_half_of_the_time(club):
    async def script(supervisor, run):
        run.venue.machine = Machine(cores=2, is_shared=True)
        await Scene(club, supervisor, run, None).create("Open", **KEYS, bots=8)
        await supervisor.start("Open")
        while len(run.records) < 10:
            await trio.sleep(0.1)
        for _ in range(200):
            await trio.sleep(0.013)
            in_play.append(len(run.venue.scheduler.matches))
        await supervisor.finish("Open")

    in_play = []
    club.serve(script, thinking=dict.fromkeys(field(8), 0.02))
    assert max(in_play) == 1
    assert 0.3 < sum(in_play) / len(in_play) < 0.6


KEYS = {"format": "ladder", "rounds": None, "matches": None}


def served(club, script, **keys):
    """Awaits `script(scene)` while a ladder of two house bots and ada's upload runs."""

    async def main(supervisor, run):
        supervisor.runs_uploads = True
        scene = Scene(club, supervisor, run, UploadLimits())
        scene.ada = await scene.register("ada")
        await scene.submit(b"first")
        await scene.create("Open", 2, **KEYS | {"open": True, "every": "100ms"} | keys)
        await supervisor.start("Open")
        await script(scene)
        await supervisor.finish("Open")

    return club.serve(main)


def test_a_new_version_plays_next_and_the_same_code_again_is_the_old_version(club):
    async def script(scene):
        await trio.sleep(5.5)
        before = len(scene.run.records)
        second = await scene.submit(b"second")
        while club.standings()["ada"].version == 1 or len(scene.run.records) == before:
            await trio.sleep(0.5)
        assert second.hash in [seat.folder_hash for seat in scene.run.records[before].seats]
        assert club.standings()["ada"].provisional
        await scene.submit(b"first")
        await trio.sleep(8)

    run = served(club, script, every="1s")
    line = club.standings()["ada"]
    rated = club.query(ladders.version_ratings, club.tournament().row.id, line.bot_id)
    hashes = [s.folder_hash for r in run.records for s in r.seats if s.name == "ada"]
    assert {each.version: each.matches for each in rated} == {
        1: hashes.count(hashes[0]),
        2: len(hashes) - hashes.count(hashes[0]),
    }
    assert (line.version, line.rating) == (1, rated[-1].rating)
    assert verify_file(exported(club)).flaws == []


def test_a_disabled_bots_upload_is_not_seated(club):
    async def script(scene):
        await Accounts(club.store).disable("ada", True)
        await trio.sleep(1)
        before = len(scene.run.records)
        await trio.sleep(2)
        assert {s.name for r in scene.run.records[before:] for s in r.seats} == {"bot 1", "bot 2"}

    served(club, script)


def test_a_ladders_bot_practises_against_others_of_it_and_no_rating_moves(club):
    async def script(scene):
        await trio.sleep(1)
        row = await start_practice(scene.supervisor, scene.ada, "6nimmt", ["bot 1"], 2)
        while not club.query(tournaments.get_tournament, row.id).is_over:
            await trio.sleep(0.1)
        lines = club.query(snapshots.read_standings, row.id).lines
        assert {(line.name, line.matches) for line in lines} == {("ada", 2), ("bot 1", 2)}
        for name, latest in (("ada", row.name), ("bot 1", "Open")):
            bot = club.query(named_bot, name)
            shown = club.query(entrant_reads.standings, bot, entrant_pb2.GetResultsRequest())
            assert shown["standings"].tournament.name == latest

    run = served(club, script)
    in_ladder = [record for record in run.records if record.origin.tournament == "Open"]
    assert sum(line.matches for line in club.standings().values()) == 2 * len(in_ladder)
    assert [name for name, _ in run.venue.starts].count("bot 1") == 1


def test_practice_against_a_folder_goes_on_only_where_a_file_may_start_programs(club):
    async def begin(supervisor, run):
        scene = Scene(club, supervisor, run, None)
        await scene.create("Open", {"own": "./own"}, **KEYS)
        await supervisor.start("Open")
        await start_practice(supervisor, await scene.register("ada"), "6nimmt", ["own"], 1)
        run.stop()

    async def without_hosting(supervisor, run):
        supervisor.host_bots = False

    club.serve(begin)
    assert club.serve(without_hosting).venue.starts == []


@pytest.mark.parametrize(
    ("opponents", "keys", "words"),
    [
        (["nobody"], {}, "no such ladder has 'nobody'"),
        (["ada"], {}, "cannot be its own opponent"),
        (["bot 1", "bot 1"], {}, "only one seat"),
        (["bot 1"], {"anonymous": True}, "not anonymous"),
    ],
)
def test_practice_against_others_is_refused(club, opponents, keys, words):
    async def script(scene):
        with pytest.raises(UserError, match=words):
            await start_practice(scene.supervisor, scene.ada, "6nimmt", opponents, 1)

    served(club, script, **keys)


def test_a_bot_that_dials_in_is_an_opponent_only_while_it_is_there_and_once_at_a_time(world):
    async def practise(name, opponent):
        bot = world.club.query(named_bot, name)
        return await start_practice(world.supervisor, bot, "6nimmt", [opponent], 1)

    async def script():
        online(world, "ada", "bob", "cy", think=0.1)
        world.club.query(bots.add_bot, "away", "", True)
        await world.begin(ladder(0, open=True))
        with pytest.raises(Busy, match="'away' dials in, and is not there"):
            await practise("ada", "away")
        await practise("ada", "bob")
        with pytest.raises(Busy, match="'bob' is busy"):
            await practise("cy", "bob")
        # Being somebody's opponent does not use up a bot's own practice.
        await practise("bob", "house:random")

    world.play(script)
