"""A plug-in game through the commands, with real bots."""

import csv
import io
import json
import re
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters, stdio_client
from playwright.sync_api import expect

from referee.cli.remote import admin_results
from tests import needs
from tests.browser import DESKTOP, chromium, new_page
from tests.commands import REFEREE, read_records, referee, refusal, standings
from tests.forks import forked
from tests.games.plug_ins import FAILS_ON_TWO_SEVENS, STARTER, write_game
from tests.league.club import toml
from tests.people.test_mcp import call, play_on
from tests.people.test_mcp import refused as refused_call
from tests.people.visitor import Visitor
from tests.serve.rig import Referee, refused, until
from tests.serve.test_uploads import ACCEPTING, Owner, python_bot
from tests.web.entrant import PAGES

__all__ = ["chromium"]

STDIO_BOT = """
import json, sys
print('{"hello":{"rule_sets":["*"]}}', flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    assert turn["generic"]["card"] in range(1, 11)
    first = turn["choose_action"]["actions"][0]
    print(json.dumps({"turn": turn["id"], "choice": first}), flush=True)
"""


def test_a_new_game_passes_its_tests_and_is_played_by_every_kind_of_bot(tmp_path):
    referee("new", "game", "g", cwd=tmp_path)
    told = referee("new", "python", "b", "--game", "g/game.py", cwd=tmp_path).stdout
    assert "referee play g/game.py b house:random" in told
    pytest_alone = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    subprocess.run(pytest_alone, cwd=tmp_path / "g", check=True, capture_output=True)
    (tmp_path / "lines.py").write_text(STDIO_BOT)
    bots = ("g/bot.py", "b", f"stdio:--hello {sys.executable} lines.py")
    flags = ("--no-clock", "--json", "--records", "r.jsonl")
    rows = standings(referee("play", "g/game.py", *bots, *flags, cwd=tmp_path)).values()
    assert [(row["matches"], row["faults"], row["forfeits"]) for row in rows] == [(3, 0, 0)] * 3
    assert sum(row["score"] for row in rows) == pytest.approx(0)
    assert not any("heads" in row for row in rows)
    assert "version 1 of the game high-card" in refusal("verify", "r.jsonl", cwd=tmp_path)
    (tmp_path / "last.py").write_text(STDIO_BOT.replace('"][0]', '"][-1]'))
    other = (f"stdio:--hello {sys.executable} last.py", "r.jsonl")
    asked = referee("--load-game=g/game.py", "ask", *other, cwd=tmp_path).stdout
    assert re.search(r"was .*0 \(fold\)\n +now .*1 \(stay\)", asked)
    checked = referee("check", "g/bot.py", "--game", "g/game.py", "--move-time", "9s", cwd=tmp_path)
    assert "choose an action" in checked.stdout


def test_the_usual_table_is_the_smallest_that_the_game_has(tmp_path):
    write_game(tmp_path, "seats = range(3, 5)")
    told = referee("new", "python", "b", "--game", "bids.py", cwd=tmp_path).stdout
    assert "referee play bids.py b house:random house:random\n" in told
    assert "check c --game far" in referee("new", "python", "c", "--game=far", cwd=tmp_path).stdout
    # The bots are looked for once the table has been accepted.
    assert "no house bot" in refusal("compare", "bids.py", "house:x", "b", cwd=tmp_path)


def test_a_game_that_is_loaded_too_late_on_the_line_is_explained():
    assert "goes before the command" in refusal("verify", "r.jsonl", "--load-game", "g.py")


def test_a_person_is_told_of_every_match_that_is_over_before_any_move(tmp_path):
    game = write_game(tmp_path, "def waiting(self): return []")
    done = referee("play", game, "human", "human", "--matches", 10)
    assert done.stderr.count("(you), with -10.25 points") == 20


def test_a_dry_run_has_the_options_of_its_file(tmp_path):
    write_game(tmp_path)
    (tmp_path / "lines.py").write_text(
        STDIO_BOT.replace('["card"] in range(1, 11)', '["prize"] == 9')
    )
    bots = {"a": f"stdio:--hello {sys.executable} lines.py", "b": {}}
    text = toml(bots, game="./bids.py", options={"prize": 9}, clock={"move": "60s"})
    (tmp_path / "cup.toml").write_text(text)
    verdicts = json.loads(referee("run", "cup.toml", "--dry-run", "--json", cwd=tmp_path).stdout)
    assert verdicts["bots"][0] == {"name": "a", "ready": True, "detail": ""}


def test_check_says_what_is_wrong_with_a_game(tmp_path):
    done = referee("check", "--game", write_game(tmp_path, FAILS_ON_TWO_SEVENS), status=1)
    assert "FAILED   ends" in done.stdout and "AssertionError: two sevens" in done.stdout
    game = write_game(tmp_path, "def waiting(self): return [][0]")
    assert "is a game; check it with --game" in refusal("check", game)
    told = referee("check", "house:random", "--game", game, status=1).stdout
    assert "The game failed" in told and "IndexError" in told


@pytest.mark.parametrize(
    ("keys", "flags"),
    [
        ({"format": "swiss", "rounds": 2, "matches": 20}, ()),
        ({"format": "round-robin", "matches": 40}, ("--cluster", "local", "--workers", 1)),
        ({"format": "ladder", "matches": None, "max_matches": 40}, ()),
    ],
    ids=["swiss", "round robin on a cluster", "ladder"],
)
def test_a_tournament_plays_on_past_failures_and_can_be_verified(tmp_path, keys, flags):
    game = write_game(tmp_path, FAILS_ON_TWO_SEVENS)
    clock = {"start": "120s", "move": "60s"}
    text = toml(2, game="./bids.py", options={"prize": 0.5}, clock=clock, **keys)
    (tmp_path / "cup.toml").write_text(text)

    def command(*arguments, **options):
        return referee(*arguments, cwd=tmp_path, **options)

    done = command("run", "cup.toml", "--json", *flags)
    # Results can be read without the game's code.
    (tmp_path / "all.jsonl").write_text(command("export", "--format", "jsonl").stdout)
    records = [line for line in read_records(tmp_path / "all.jsonl") if "steps" in line]
    sound = [record for record in records if "failure" not in record]
    assert 0 < len(sound) < len(records) == 40
    assert f"voided {40 - len(sound)} match" in done.stderr and "two sevens" in done.stderr
    sheet = csv.DictReader(io.StringIO(command("export", "--format", "standings").stdout))
    means = {row["name"]: float(row["score"]) for row in sheet}
    for name, row in standings(done).items():
        own = [s["result"]["score"] for r in sound for s in r["seats"] if s["name"] == name]
        assert (row["matches"], row["forfeits"]) == (len(sound), 0)
        assert [row["score"], means[name]] == pytest.approx([sum(own) / len(own)] * 2, abs=1e-4)
    assert "is not loaded" in refusal("import", "all.jsonl", "--db", "new.db", cwd=tmp_path)
    verdict = json.loads(command("--load-game", game, "verify", "all.jsonl", "--json").stdout)
    assert (verdict["sound"], verdict["tournaments"][0]["matches"]) == (40, len(sound))


def test_the_organisers_list_of_matches_says_which_are_void():
    assert admin_results._result_words([]) == "void: the game failed"


def test_the_form_for_a_challenge_suggests_bots_that_play_every_game_on_offer(tmp_path):
    def suggested():
        return re.findall(r"<option[^>]* selected[^>]*>([^<]+)", Visitor(served).get("/play/").text)

    with Referee(tmp_path) as served:
        served.start(*PAGES, "--challenges=1")
        assert suggested() == ["house:greedy", "house:random"]
        keys = {"game": "openspiel:kuhn_poker", "options": None, "bot": None, "open": True}
        (file := tmp_path / "cup.toml").write_text(toml(0, **keys))
        served.admin("create", file)
        assert suggested() == ["house:random"] * 2


def test_an_upload_is_checked_and_plays_in_the_sandbox(tmp_path):
    needs.sandbox()
    with Referee(tmp_path) as served:
        served.start(*ACCEPTING)
        ada, keys = Owner(served), {"format": "round-robin", "options": None, "bot": None}
        (file := tmp_path / "cup.toml").write_text(toml(0, game=str(STARTER), **keys))
        with refused("goes by its name"):
            served.admin("create", file)
        with refused("there is no game 'openspiel:go'"):
            ada.run("practice", "openspiel:go", "house:random")
        clock, game = {"move": "4m", "start": "4m"}, "openspiel:kuhn_poker"
        bots = {ada.name: {}, Owner(served).name: {}}
        file.write_text(
            toml(bots, game=game, options=None, clock=clock, format="ladder", matches=None)
        )
        served.admin("create", file)
        bot = STARTER.parent.with_name("starter") / "bot.py"
        assert f"passed short match ({game})" in ada.submit({"bot.py": bot.read_text()})["log"]
        failed = ada.submit_failing({"bot.py": python_bot(0)})["log"]
        assert f"and not {game}\n  Fix: teach it" in failed
        played = json.loads(ada.run("practice", game, "house:random", "--json"))["standings"]
        assert [(row["matches"], row["faults"], row["forfeits"]) for row in played] == [
            (2, 0, 0)
        ] * 2
        assert sum(row["score"] for row in played) == 0


async def test_an_agent_plays(tmp_path, capfd):
    failing = write_game(tmp_path, "seats = range(2, 3)\ndef scores(self): return [][0]")
    arguments = [*REFEREE[1:], f"--load-game={STARTER}", f"--load-game={failing}", "mcp"]
    server = StdioServerParameters(command=REFEREE[0], args=arguments)
    async with Client(stdio_client(server, errlog=sys.stderr)) as client:
        assert "2 to 2" not in (await call(client, "rules", game="bids"))["result"]
        words = await refused_call(client, "new_match", game="bids", opponents=["house:greedy"])
        assert "only house:random plays bids" in words
        options = {"prize": 0.5, "fancy": True}
        await call(client, "new_match", game="bids", opponents=["house:random"], options=options)
        assert "fancy = true, prize = 0.5" in (await call(client, "rules", game="bids"))["result"]
        assert "the game failed" in (await play_on(client))["text"]

        assert "one secret card" in (await call(client, "rules", game="high-card"))["result"]
        await call(client, "new_match", game="high-card", opponents=["house:random"])
        assert "Place 1: " in (await play_on(client))["text"]
        seats = (await call(client, "result"))["seats"]
    assert sum(seat["score"] for seat in seats) == 0 and "heads" not in seats[0]
    assert "IndexError" in capfd.readouterr().err


DRAWS = """from pathlib import Path
drawing = Path(__file__).with_name("draw.js")"""


def test_a_person_plays_in_a_browser_and_the_replay_has_the_games_drawing(chromium, tmp_path):
    game, records, replay = write_game(tmp_path, DRAWS), tmp_path / "r.jsonl", tmp_path / "r.html"
    (tmp_path / "draw.js").write_text("const el = 1; const draw = (view) => `bids: ${view.own}.`;")
    flags = ("--web", "--no-clock", "--records", records)
    with new_page(chromium, **DESKTOP) as page:
        with forked("play", game, "human", "house:random", *flags) as play:
            page.goto(until(lambda: re.search(r"Play as human at (\S+)\n", play.stderr))[1])
            page.get_by_role("button", name="Got it").click()
            page.get_by_role("button", name="bid 7").click()
            expect(page.locator("#board")).to_have_text("bids: 7.", timeout=60_000)
            page.get_by_role("button", name="bid 3").click()
            expect(page.locator(".podium .own")).to_contain_text("4.75 points", timeout=60_000)
            play.wait()
        referee("--load-game", game, "show", records, "--html", replay)
        page.goto(f"{replay.as_uri()}#move=2&seat=1")
        expect(page.locator("#caption")).to_have_text("human acts in secret")
        page.locator("#viewer").select_option("all")
        expect(page.locator("#caption")).to_have_text("human secretly picks bid 7")
        expect(page.locator("#board")).to_contain_text("Seen by humanbids: 7.")
