"""Tournaments of a plug-in game: seats with no turn, restarts, and a game that goes or changes."""

import re
import tomllib
from tempfile import mkdtemp
from unittest.mock import Mock

import pytest

from referee.audit import audit_database
from referee.config import TournamentFile, parse_file
from referee.errors import UserError
from referee.games.generic.loading import load_game_file
from referee.games.generic.rules import MissingGame
from referee.league import rulings, start_practice
from referee.league.archive import import_results
from referee.league.archive.import_export import import_export
from referee.league.practice import games_on_offer
from referee.records import OUTCOME_NAMES, Flaw, verify
from referee.series import Starts, named_bots
from referee.service.uploads import SandboxWorkshop
from referee.store import matches, schema, tournaments
from referee.store.bots import find_bot
from referee.store.log import Paused, read_entries
from referee.v1 import record_pb2
from tests.games.conftest import own_games
from tests.games.plug_ins import FAILS_ON_TWO_SEVENS, write_game
from tests.league.club import field, toml
from tests.league.trouble import event, remotes
from tests.league.world import World

__all__ = ["own_games"]

pytestmark = pytest.mark.usefixtures("own_games")

BIDS = {"game": "bids", "options": None, "format": "round-robin"}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Each call is as if the referee had been started again, with that change or with no game."""

    def load(change=""):
        monkeypatch.delenv("REFEREE_GAMES", raising=False)
        if change is not None:
            load_game_file(write_game(mkdtemp(dir=tmp_path), change))

    return load


WALKOVER = """def waiting(self): return [] if self.bids[0] else [0]
def scores(self): return [-1, 1]"""


def test_a_seat_that_the_game_never_asks_to_move_has_played(club, load):
    load(WALKOVER)
    first, second = club.run(toml(2, **BIDS, matches=2)).records
    for record in (first, second):
        verify(record)
        results = [(OUTCOME_NAMES[s.result.outcome], s.result.place) for s in record.seats]
        assert results == [("played", 2), ("played", 1)]
    assert [(line.wins, line.forfeits) for line in club.standings().values()] == [(1, 0)] * 2
    (starts := Starts()).add(first)
    assert starts.missing(named_bots(["bot 1", "bot 2"])) is None
    # Release 0.2 wrote this.
    first.ClearField("proof")
    first.seats[0].result.place = 1
    first.seats[1].result.MergeFrom(
        record_pb2.SeatResult(place=2, outcome=record_pb2.OUTCOME_ABSENT, reason="never moved")
    )
    verify(first)


def test_a_bot_that_is_away_wins_nothing_by_having_no_turn(club, load):
    load(WALKOVER)
    records = club.run(toml(field(2, away={}), **BIDS, matches=2)).records
    away = [(r, seat) for r in records for seat in r.seats if seat.name == "away"]
    assert [OUTCOME_NAMES[seat.result.outcome] for _, seat in away] == ["absent"] * 4
    assert audit_database(str(club.store.path)).findings == []
    record, seat = next((r, seat) for r, seat in away if r.seats[0] == seat)
    seat.result.outcome = record_pb2.OUTCOME_PLAYED
    with pytest.raises(Flaw, match="has outcome played, and its moves give absent"):
        verify(record)


NOT_THE_GAME = [
    (None, "version 1 of the game bids, which is not loaded"),
    ("version = '2'", "version 1 of the game bids, and the one here is version 2"),
]
SAME_VERSION = "version 1 of the game bids, and the one here has been changed"
EDITS = [
    "def actions(self, seat): return {1: 'bid 1'}",
    "def waiting(self): return [seat for seat in (0, 1) if len(self.bids[seat]) < 3]",
    "def scores(self): return [0.5, 0.5]",
    "options = options | {'new': 1}",
]


@pytest.mark.parametrize("format", ["feedback", "site"])
def test_replays_need_their_game_and_an_earlier_export_is_kept(club, load, tmp_path, format):
    def files():
        return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}

    load()
    club.run(toml(2, **BIDS))
    club.export(format, "--out", out := tmp_path / "out")
    before, grades = files(), club.table("standings")
    assert any(b"secretly picks" in text for text in before.values())
    for change, words in NOT_THE_GAME:
        load(change)
        with pytest.raises(MissingGame, match=words):
            club.export(format, "--out", out)
        assert files() == before and club.table("standings") == grades
    for edit in EDITS:
        load(edit)
        with pytest.raises(MissingGame, match=SAME_VERSION):
            club.export(format, "--out", out)


def test_a_league_is_imported_only_with_its_game(new_club, load, tmp_path):
    played, other = new_club(), new_club()
    load()
    divisions = [{"name": "Top"}, {"name": "Rest"}]
    played.run(toml(4, **BIDS | {"options": {"prize": 0.001}}, seasons=2, division=divisions))
    path, grades = tmp_path / "league.jsonl", played.table("standings")
    for change, words in NOT_THE_GAME:
        load(change)
        path.write_text(played.export("jsonl"))
        with pytest.raises(MissingGame, match=words):
            other.query(import_export, str(path))
        assert other.query(tournaments.find_leagues) == []
    load()
    assert vars(other.query(import_export, str(path))) == {"tournaments": 4, "matches": 4}
    assert other.table("standings") == grades and len(grades) == 8
    assert all(-10.25 <= float(row["score"]) <= -10.236 for row in grades)


def test_a_swiss_needs_enough_bots_for_the_games_smallest_table(club, load):
    load("seats = range(3, 5)")
    keys = BIDS | {"format": "swiss", "table": 4}
    with pytest.raises(UserError, match="need at least 3 bots, not 2"):
        club.run(toml(2, **keys))
    divisions = [{"name": name} for name in "ABC"]
    run = club.run(toml(7, **keys, rounds=1, division=divisions))
    assert sorted(len(record.seats) for record in run.records) == [3, 4]
    with pytest.raises(UserError, match=r"from\.top: tables of 4 need 3 bots"):
        parse_file(final := toml({}, **keys, **{"from": {"tournament": "Q", "top": 2}}), "file")
    # Release 0.2 stored such terms.
    TournamentFile.model_validate(tomllib.loads(final))


@pytest.mark.parametrize("change", [change for change, _ in NOT_THE_GAME])
async def test_an_upload_is_not_judged_without_its_game(load, change):
    load()
    terms = parse_file(toml(2, **BIDS), "file")
    load(change)
    with pytest.raises(UserError, match="the referee lacks version 1 of bids"):
        await SandboxWorkshop(*[Mock()] * 5).try_out("hash", [terms])


def test_terms_are_bounded_even_without_their_game():
    with pytest.raises(UserError, match="table: a table has 2 to 10 seats"):
        parse_file(toml(2, **BIDS, game_version="1", table=2**62), "request")


@pytest.mark.parametrize("kill", [True, False])
def test_a_match_goes_on_after_a_restart_once_its_game_is_back(new_club, load, kill):
    def play(changes):
        world = World(new_club())
        quick, slow = bots = remotes(world, 2)
        slow.think = 0.25

        async def script():
            await world.begin(event(bots, **BIDS))
            await world.until(lambda: len(quick.told("turns")) == 2)
            for change, words in changes:
                await world.stop(kill)
                load(change)
                await world.start()
                await world.until(lambda: world.club.tournament().row.status == "paused")
                pauses = world.club.query(read_entries, world.club.tournament().row.id, Paused)
                assert words in pauses[-1].detail
                await world.stop(kill)
                load()
                await world.start()
                await world.supervisor.resume("Open")
            await world.until_over()

        load()
        world.play(script)
        for bot in bots:
            bot.check_it_never_played_a_deal_twice()
        (record,) = world.records()
        verify(record)
        return record.origin.attempt, record.deal.secret, [seat.result for seat in record.seats]

    assert play([*NOT_THE_GAME, (EDITS[0], SAME_VERSION)]) == play([])


def test_a_run_goes_on_only_with_the_version_that_it_began_with(club, load):
    load()
    club.run(text := toml(2, **BIDS, matches=9), stop_after=1)
    change, words = NOT_THE_GAME[1]
    load(change)
    with pytest.raises(UserError, match=words):
        club.run(text)
    load()
    club.run(text)
    assert len(club.lines()) == 9


def test_a_bot_whose_every_match_was_void_is_not_graded_as_absent(club, load):
    load("def scores(self): 1 / 0")
    club.run(toml(2, **BIDS))
    assert {row["status"] for row in club.table("standings")} == {
        "no match counts: the game failed in each"
    }


@pytest.mark.parametrize(
    "keys",
    [
        {"matches": 9},
        {"format": "ladder", "matches": None, "max_matches": 9},
        {"matches": 9, "division": [{"name": "Top"}]},
    ],
    ids=["tournament", "ladder", "league"],
)
def test_no_export_and_no_page_has_heads_or_a_games_markup(club, load, tmp_path, keys):
    load(f"""{FAILS_ON_TWO_SEVENS}
def actions(self, seat): return dict.fromkeys((0, 7), "</script><blink>")
def view(self, seat): return {{"<blink>": "</script><blink>"}}
def scores(self): return [-1999999.999, -1999999.961]""")
    records = club.run(toml(2, **BIDS | keys)).records
    assert {bool(record.failure) for record in records} == {True, False}
    club.rule(rulings.void_match, next(r.id for r in records if not r.failure), "a test")
    for format in ("site", "feedback"):
        club.export(format, "--out", tmp_path / format)
    pages = [path.read_text() for path in tmp_path.rglob("*.html")]
    assert any(re.search(r'"Mean score">\N{MINUS SIGN}1,999,999\.9\d<', page) for page in pages)
    own_code = re.compile(r"<(script|style)>.*?</\1>", re.DOTALL)
    for text in [*pages, *map(club.export, ("csv", "standings", "jsonl"))]:
        assert not re.findall(r".{,40}(?:heads|<blink)", own_code.sub("", text), re.IGNORECASE)


def test_a_tournaments_page_tells_the_rules(club, load, tmp_path):
    load('__doc__ = "Bid <high>.\\n\\nOr low."')
    club.run(toml(2, **BIDS))
    club.export("site", "--out", tmp_path / "site")

    pages = [path.read_text() for path in tmp_path.rglob("*.html")]
    assert sum("<p>Bid &lt;high&gt;.</p><p>Or low.</p>" in page for page in pages) == 1


def test_what_a_game_prints_stays_out_of_a_commands_result(club, load, capsys):
    load('def scores(self): return print("the", "end") or [0, 1]')
    club.run(toml(2, **BIDS))

    printed = capsys.readouterr()
    assert "the end" in printed.err and "the end" not in printed.out


def test_a_database_in_which_the_game_failed_is_imported(club, load, tmp_path):
    def move(name):
        club.store.back_up(backup := tmp_path / f"{name}-backup.db")
        return import_results(str(backup), str(tmp_path / f"{name}.db"))[0]

    load(f"{FAILS_ON_TWO_SEVENS}def actions(self, seat): return dict.fromkeys((0, 7), 'bid')")
    records = sorted(club.run(toml(2, **BIDS, matches=9)).records, key=lambda r: r.origin.index)
    failed = [record for record in records if record.failure]
    assert not records[failed[0].origin.index].failure
    assert move("honest").matches == 9

    number = club.query(matches.find_match, failed[-1].id).number
    win = {"place": 1, "heads": 0, "outcome": "played", "faults": 0}
    win |= {"match_number": number, "seat": 0, "bot_id": failed[-1].seats[0].bot_id}
    club.query(lambda db: db.execute(schema.seats.insert(), win))
    with pytest.raises(UserError, match="stored"):
        move("forged")


def test_practice_has_the_options_that_the_game_is_run_with(world, load):
    load()
    (remote,) = remotes(world, 1)

    async def script():
        file = parse_file(toml(2, **BIDS | {"options": {"prize": 9}}), "open.toml")
        await world.supervisor.create(file, world.club.folder, "open.toml")
        assert world.club.query(games_on_offer)[:2] == ["bids", "6nimmt"]
        bot = world.club.query(find_bot, "r0")
        await start_practice(world.supervisor, bot, "bids", ["house:random"], 1)
        await world.until(world.records)

    world.play(script)
    assert {turn.generic["prize"] for turn in remote.told("turns")} == {9}
