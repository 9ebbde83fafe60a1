"""Which version plays where, with builds that take no time and bots that are tasks."""

import json
import random
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
import trio

from referee.cli.export import export as export_command
from referee.config import parse_file
from referee.errors import Busy, UserError
from referee.league import (
    Accounts,
    Trial,
    UploadLimits,
    Uploads,
    named_bot,
    rulings,
    start_practice,
    unpack_stored,
)
from referee.league.archive import import_results
from referee.league.archive.import_export import import_export
from referee.league.archive.verifier import verify_file
from referee.league.versions.uploads import list_versions
from referee.store import open_store, schema
from referee.store.log import Activated, read_entries
from referee.v1 import record_pb2
from tests.league.club import Club, invoke, toml
from tests.store.unsigned import unsigned

RIVAL = {"rival": "house:random"}
LATER = datetime.now(UTC) + timedelta(days=1)


class Scene:
    """One registered bot, "ada". It is also the workshop, in which every upload passes."""

    def __init__(self, club, supervisor, run, limits):
        self.club, self.supervisor, self.run, self.scratch = club, supervisor, run, club.folder
        self.uploads = Uploads(supervisor, self, limits)
        self.hashes = {}

    async def try_out(self, content_hash, terms):
        await trio.sleep(0.001)
        return Trial(True, "passed\n")

    async def build(self, content_hash):
        pass

    async def register(self, name):
        await Accounts(self.club.store).register(name, "")
        return self.club.query(named_bot, name)

    async def submit(self, code, bot=None):
        async def pieces():
            yield "bot.py", code

        version = await self.uploads.submit(bot or self.ada, len(code), pieces())
        self.hashes[version.hash] = version.number
        return version

    async def create(self, name, bots=RIVAL | {"ada": None}, **keys):
        keys = {"format": "round-robin", "rounds": 1} | keys
        file = parse_file(toml(bots, name=name, **keys), "open.toml")
        await self.supervisor.create(file, self.club.folder, "open.toml")

    async def until_seated(self):
        scheduler = self.run.venue.scheduler
        while not scheduler.matches:
            await trio.sleep(0.01)

    def played(self, name):
        """The version in each of ada's matches that was played, with 0 for dialling in."""
        return [
            self.hashes.get(seat.folder_hash, 0)
            for record in self.run.records
            for seat in record.seats
            if record.origin.tournament.startswith(name) and seat.name == "ada"
            if seat.result.outcome == record_pb2.OUTCOME_PLAYED
        ]


def serve(club, script, limits=UploadLimits(), **venue):  # noqa: B008
    scenes = []

    async def main(supervisor, run):
        supervisor.runs_uploads = True
        scenes.append(scene := Scene(club, supervisor, run, limits))
        scene.ada = await scene.register("ada")
        await script(scene)

    club.serve(main, **venue)
    return scenes[0]


def after_the_deadline():
    class Clock(datetime):
        @classmethod
        def now(cls, tz):
            return datetime.now(tz) + timedelta(days=2)

    return patch("referee.match.clock.datetime", Clock)


def test_every_way_of_entering_brings_the_active_version(club):
    async def script(scene):
        await scene.submit(b"1")
        await scene.submit(b"2")
        await start_practice(scene.supervisor, scene.ada, "6nimmt", ["house:random"], 1)
        await scene.create("Listed")
        await scene.create("Open", RIVAL, open=True)
        await scene.create("Late", RIVAL)
        await rulings.enter(scene.supervisor, "Late", "ada")
        await scene.create("League", seasons=2, division=[{"name": "Top"}])
        for name in ("Listed", "Open", "Late", "League"):
            await scene.supervisor.start(name)

    scene = serve(club, script)
    for name in ("practice", "Listed", "Open", "Late", "League, season 1", "League, season 2"):
        assert scene.played(name) == [2], name


def test_a_deadline_freezes_the_version_even_for_what_starts_later(club):
    async def script(scene):
        await scene.submit(b"1")
        await scene.create("Frozen", deadline=LATER.isoformat())
        await scene.submit(b"2")
        with after_the_deadline():
            assert "'Frozen' is past its deadline" in (await scene.submit(b"3")).log
            await scene.create("Final", deadline=LATER.isoformat())
            await scene.create("Free")
            for name in ("Frozen", "Final", "Free"):
                await scene.supervisor.start(name)

    scene = serve(club, script)
    assert [scene.played(name) for name in ("Frozen", "Final", "Free")] == [[2], [2], [3]]


@pytest.mark.parametrize(("frozen", "free"), [(0, 1), (1, 0)])
def test_a_stream_and_an_upload_never_take_each_others_seats(club, frozen, free):
    async def script(scene):
        await scene.submit(b"1")
        await scene.uploads.activate(scene.ada, frozen)
        await scene.create("Frozen", deadline=LATER.isoformat(), matches=3)
        with after_the_deadline():
            assert await scene.uploads.activate(scene.ada, free) == ["Frozen"]
            await scene.create("Free", matches=3)
        assert await scene.uploads.why_not_dial_in(scene.ada.bot) is None
        scene.run.venue.connect(scene.ada.bot)
        await scene.supervisor.start("Frozen")
        await scene.supervisor.start("Free")

    scene = serve(club, script, thinking={"ada": 0.1})
    assert (scene.played("Frozen"), scene.played("Free")) == ([frozen] * 3, [free] * 3)


@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 0), (1, 2)])
def test_a_match_in_play_ends_as_it_began(club, before, after):
    async def script(scene):
        await scene.submit(b"1")
        await scene.submit(b"2")
        await scene.uploads.activate(scene.ada, before)
        scene.run.venue.connect(scene.ada.bot)
        await scene.create("Open", format="swiss", rounds=2)
        await scene.supervisor.start("Open")
        await scene.until_seated()
        await scene.uploads.activate(scene.ada, after)

    assert serve(club, script, thinking={"ada": 0.1}).played("Open") == [before, after]


def test_a_tournament_entered_during_a_switch_gets_the_new_version(club):
    async def script(scene):
        await scene.create("First")
        async with trio.open_nursery() as nursery, scene.supervisor.holding("First"):
            nursery.start_soon(scene.submit, b"1")
            await trio.sleep(1)
            await scene.create("Second")

    serve(club, script)
    for name in ("First", "Second"):
        entries = club.query(read_entries, club.tournament(name).row.id, Activated)
        assert [entry.version for entry in entries] == [1]


def test_an_upload_that_no_longer_builds_pauses_nothing(club):
    async def script(scene):
        venue, prepare = scene.run.venue, scene.run.venue.prepare

        async def fail_uploads(spec):
            if spec.upload:
                raise UserError("the build step failed")
            await prepare(spec)

        venue.prepare = fail_uploads
        await scene.submit(b"1")
        await scene.create("Open")
        await scene.supervisor.start("Open")

    assert serve(club, script).played("Open") == []
    assert club.tournament().row.status == "finished"
    assert next(iter(club.standings())) == "rival"


@pytest.mark.parametrize("limit", ["storage", "bot_storage"])
def test_storage_is_limited(club, limit):
    async def script(scene):
        await scene.submit(random.Random(1).randbytes(6000))
        with pytest.raises(Busy, match="limit of 10KB of storage"):
            await scene.submit(random.Random(2).randbytes(6000))

    serve(club, script, UploadLimits(**{limit: 10 << 10}))


def test_the_queue_is_bounded_and_a_stop_leaves_nothing_half_made(club):
    async def script(scene):
        async def abandoned():
            with pytest.raises(Busy, match="stopping"):
                await scene.submit(b"1")

        scene.try_out = lambda *_: trio.sleep_forever()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(abandoned)
            await trio.sleep(1)
            with pytest.raises(Busy, match="queue of 1 upload is full"):
                await scene.submit(b"2", await scene.register("bob"))
            await scene.uploads.close()
        await scene.uploads.load()

    serve(club, script, UploadLimits(at_once=1))
    for table in (schema.versions, schema.version_pieces, schema.activations):
        assert club.query(lambda db, table=table: db.execute(table.select()).all()) == []


CODE = random.Random(0).randbytes(100_000)


def play_an_upload(club):
    async def script(scene):
        await scene.submit(CODE)
        await scene.create("Open", deadline=LATER.isoformat())
        await scene.supervisor.start("Open")

    return serve(club, script).ada


@pytest.mark.parametrize("private", [False, True])
def test_only_a_private_export_carries_the_code(club, tmp_path, private):
    ada = play_an_upload(club)
    (export := tmp_path / "export.jsonl").write_text(club.export("jsonl", *["--private"] * private))
    assert '"activated"' in export.read_text()
    import_results(str(export), new := str(tmp_path / "new.db"))
    with open_store(new) as store, store.transaction() as db:
        restored = list_versions(db, ada.id)
        assert [version.status for version in restored] == ["ready"] * private
        if private:
            unpack_stored(db, restored[0].hash, tmp_path / "bot")
            assert (tmp_path / "bot/bot.py").read_bytes() == CODE


def test_a_database_carries_its_versions_there_and_back(database, tmp_path):
    with open_store(first := str(tmp_path / "first.db")) as store:
        ada = play_an_upload(Club(tmp_path, store))
    import_results(first, database)
    with open_store(database) as store:
        store.back_up(tmp_path / "backup.db")
    for number, place in enumerate([database, str(tmp_path / "backup.db")]):
        with open_store(place, write=False) as store, store.transaction() as db:
            (version,) = list_versions(db, ada.id)
            unpack_stored(db, version.hash, tmp_path / str(number))
        assert version.status == "active"
        assert (tmp_path / str(number) / "bot.py").read_bytes() == CODE


def other_code(lines):
    next(line["version"] for line in lines if "version" in line)["hash"] = "0" * 64
    for line in lines:
        line.get("piece", {})["hash"] = "0" * 64


def other_player(lines):
    for seat in lines[-1]["seats"]:
        seat["folder_hash"] = "0" * 64


def late_change(lines):
    at = next(n for n, line in enumerate(lines) if line.get("log", {}).get("kind") == "activated")
    entry = lines[at]["log"] | {"time": "2999-01-01T00:00:00.000Z"}
    lines.insert(at + 1, lines[at] | {"log": entry | {"data": {"version": 0, "hash": None}}})


@pytest.mark.parametrize(
    ("forge", "flaw"),
    [
        (other_code, "do not have the version's hash"),
        (other_player, "never made active"),
        (late_change, "after the deadline"),
    ],
)
def test_the_verifier_holds_an_export_to_its_versions(club, tmp_path, forge, flaw):
    play_an_upload(club)
    lines = [json.loads(line) for line in club.export("jsonl", "--private").splitlines()]
    # With its signatures, any forgery would fail before these checks.
    forge(unsigned(lines))
    (export := tmp_path / "export.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert flaw in verify_file(str(export)).flaws[0]


def test_an_upload_that_is_being_built_when_its_bot_is_disabled_never_plays(club):
    async def disable_meanwhile(content_hash, terms):
        await Accounts(club.store).disable("ada", True)
        return Trial(True, "passed\n")

    async def script(scene):
        await scene.submit(b"1")
        scene.try_out = disable_meanwhile
        with pytest.raises(UserError, match="the organiser has disabled 'ada'"):
            await scene.submit(b"2")
        listed = await scene.uploads.versions(scene.ada)
        assert [(version.number, version.status) for version in listed] == [(1, "active")]

    serve(club, script)


def test_a_files_program_stays_whatever_the_bots_token_asks_for(club):
    async def script(scene):
        await scene.create("Open", RIVAL | {"own": "./own"})
        with pytest.raises(UserError, match="has no versions"):
            await scene.uploads.activate(club.query(named_bot, "own"), 0)
        await Accounts(club.store).enrol([("own", "")])
        await scene.uploads.activate(club.query(named_bot, "own"), 0)

    serve(club, script, hashes={"./own": "a" * 64})
    logged = club.query(read_entries, club.tournament().row.id, Activated)
    assert [entry.hash for entry in logged] == ["a" * 64]


def test_between_seasons_an_upload_is_checked_on_the_terms_of_its_league(club):
    async def script(scene):
        async def try_out(content_hash, terms):
            checked_on.append(terms[0].game)
            return Trial(True, "")

        await scene.submit(b"1")
        await scene.create("Club", every="7d", division=[{"name": "Gold"}])
        await scene.supervisor.start("Club")
        while not club.tournament("Club, season 1, Gold").row.is_over:
            await trio.sleep(0.1)
        await scene.create("Newer", 2, game="11nimmt")
        scene.try_out = try_out
        await scene.submit(b"2")
        await scene.supervisor.cancel("Club", "enough")

    checked_on = []
    serve(club, script)
    assert checked_on == ["6nimmt"]


def test_uploads_that_number_other_code_than_an_old_log_are_left_out(club, new_club):
    async def play(scene):
        await scene.submit(b"1")
        await scene.create("Old")
        await scene.supervisor.start("Old")

    async def upload_again(supervisor, run):
        scene = Scene(copy, supervisor, run, UploadLimits())
        await scene.submit(b"2", copy.query(named_bot, "ada"))

    serve(club, play)
    (export := club.folder / "export.jsonl").write_text(club.export("jsonl"))
    (copy := new_club()).query(import_export, str(export))
    copy.serve(upload_again)

    printed = invoke(export_command, "--db", copy.store.path, "--format", "jsonl", "--private")
    export.write_text(printed.stdout)
    assert verify_file(str(export)).flaws == []
    assert "the uploads of 'ada' are left out" in printed.stderr
