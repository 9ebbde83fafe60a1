"""The code that was handed in is the code that plays, and an alias hides its student."""

import io
import json
from collections import Counter
from itertools import combinations
from unittest.mock import patch

import pytest

from referee.errors import UserError
from referee.formats import late_rounds
from referee.hosting import source_of
from referee.hosting.folder_hash import hash_folder
from referee.league import PUBLIC
from referee.league.archive import write_archive
from referee.league.archive.import_export import import_export
from referee.league.rulings import void_match
from referee.match import Built
from referee.store.log import Activated, Paused, read_entries
from tests.classes.download import write
from tests.league.club import toml
from tests.league.exports import verdict_on
from tests.league.venue import TaskVenue
from tournaments import round_robin

NAMES = ("ann", "bob", "cy", "dee")


@pytest.fixture(autouse=True)
def hashing(monkeypatch):
    async def prepare(self, spec):
        folder = source_of(spec)
        if (folder / "bot.toml").read_text() == "broken":
            raise UserError(f"{folder} is broken")
        spec.check_unchanged(found := hash_folder(folder))
        self.prepared.add(spec)
        return Built(found, f"built {folder.name}")

    async def run(self, link, spec, *more, usual=TaskVenue.run):
        link.identify(spec.pinned or "0" * 64)
        await usual(self, link, spec, *more)

    monkeypatch.setattr(TaskVenue, "prepare", prepare)
    monkeypatch.setattr(TaskVenue, "run", run)


def hand_in(club, *names, code="1"):
    write(club.folder, {f"class/{name}/bot.toml": code for name in names})


def begin(club, stop_after=None, **keys):
    hand_in(club, *NAMES)
    text = toml({}, **{"bots": "class/*", "format": "round-robin"} | keys)
    return text, club.run(text, stop_after=stop_after, window=1)


def versions(club, name):
    tournament = club.tournament()
    entries = club.query(read_entries, tournament.row.id, Activated)
    return [e.version for e in entries if tournament.entrants[e.bot_id].bot.name == name]


def ids(club, without=None):
    return {r["id"] for r in club.lines() if without not in (seat["name"] for seat in r["seats"])}


def imported(club, new_club, text=None):
    (path := club.folder / "export.jsonl").write_text(text or club.export("jsonl"))
    other = new_club()
    other.query(import_export, str(path))
    return other


@pytest.mark.parametrize("keys", [{}, {"format": "swiss"}, {"division": [{"name": "All"}]}])
def test_a_changed_folder_is_refused_until_it_is_put_back(club, keys):
    text, _ = begin(club, stop_after=1, **keys)
    hand_in(club, "bob", code="2")
    with pytest.raises(UserError, match=r"the code of 'bob' has changed .* --update bob$"):
        club.run(text)
    hand_in(club, "bob")
    assert club.run(text).records


def test_an_update_goes_on_record_once(club, new_club):
    text, _ = begin(club, stop_after=3)
    before = ids(club)
    hand_in(club, "bob", code="2")
    club.run(text, updates=["bob"])
    assert not club.run(text, updates=["class/bob"]).records
    assert (versions(club, "bob"), versions(club, "ann")) == ([1, 2], [1])
    assert before < ids(imported(club, new_club))


def test_serve_pauses_before_it_replays_a_void_with_other_code(club):
    text, run = begin(club)
    name = run.records[0].seats[0].name
    hand_in(club, name, code="2")
    assert not club.rule(void_match, run.records[0].id, "a power cut").records
    (paused,) = club.query(read_entries, club.tournament().row.id, Paused)
    assert paused.detail.startswith(f"{name} cannot be started: its code has changed")
    assert len(club.run(text, updates=[name]).records) == 1


def test_a_tournament_with_no_hash_on_record_resumes_and_verifies(club, new_club):
    async def as_released(self, spec):
        self.prepared.add(spec)

    with patch.object(TaskVenue, "prepare", as_released):
        text, _ = begin(club, stop_after=2)
    hand_in(club, "bob", code="2")
    club.run(text, stop_after=1, window=1)
    club.run(text, updates=["bob"])
    assert (versions(club, "bob"), versions(club, "ann")) == ([2], [])
    assert len(ids(imported(club, new_club))) == 6


@pytest.mark.parametrize("stop_after", [2, None])
def test_late_and_mended_bots_play_the_frozen_field(club, new_club, stop_after):
    hand_in(club, "eve", code="broken")
    text, _ = begin(club, stop_after)
    before = ids(club)
    hand_in(club, "eve", "fay")
    club.run(text, updates=["eve", "fay"])
    pairs = [tuple(sorted(seat["name"] for seat in record["seats"])) for record in club.lines()]
    assert sorted(pairs) == list(combinations([*NAMES, "eve", "fay"], 2))
    assert before < ids(club)
    assert sum(line.points for line in club.standings().values()) == 15
    assert imported(club, new_club).standings() == club.standings()


def test_an_added_round_that_no_late_bot_is_due_does_not_verify(club, new_club):
    text, _ = begin(club)
    hand_in(club, "eve")
    club.run(text, updates=["eve"])
    lines = [json.loads(line) for line in club.export("jsonl").splitlines()]
    last = [line["log"]["data"] for line in lines if line.get("log", {}).get("kind") == "paired"][
        -1
    ]
    last["tables"][0].reverse()
    with pytest.raises(UserError):
        imported(club, new_club, "".join(json.dumps(line) + "\n" for line in lines))


def test_code_that_is_mended_after_the_end_replays_only_its_own_matches(club, new_club):
    text, _ = begin(club)
    others = ids(club, without="bob")
    hand_in(club, "bob", code="2")
    assert len(club.run(text, updates=["bob"]).records) == 3
    assert ids(imported(club, new_club), without="bob") == others


def test_a_late_bot_joins_a_swiss_only_before_its_end(club):
    text, _ = begin(club, stop_after=1, format="swiss", rounds=3, table=3)
    hand_in(club, "eve")
    club.run(text, updates=["eve"])
    assert club.standings()["eve"].matches == 2
    hand_in(club, "fay")
    with pytest.raises(UserError, match="is finished, and has no more to play"):
        club.run(text, updates=["fay"])
    with pytest.raises(UserError, match=r"'fey' is not the name of one bot; .*'fay'"):
        club.run(text, updates=["fey"])


@pytest.mark.parametrize(("bots", "table"), [(3, 3), (6, 3), (7, 3), (8, 4), (9, 5)])
def test_a_late_bot_meets_everyone_equally_often(bots, table):
    names = [str(number) for number in range(bots)]
    added = late_rounds(round_robin(names, table), [*names, "late"], table)
    seated = Counter(name for round in added for name in round.tables[0])
    assert seated.pop("late") == len(added)
    assert (seated.keys(), len(set(seated.values()))) == (set(names), 1)


def test_an_alias_hides_its_student_from_all_but_the_organiser_and_themselves(club, new_club):
    rows = ["submission,name,id,alias", "müller,Jo Müller,4711x,Fox", "never,Nev Er,4712x,Owl"]
    write(club.folder, {"roster.csv": "\n".join(rows + [f"{n},{n},id-{n}," for n in NAMES])})
    hand_in(club, "müller")
    text, _ = begin(club, stop_after=1, roster="roster.csv")
    club.run(text)
    assert len(ids(club)) == 10
    secrets = ("ller", "4711x", "Nev Er", "4712x")
    for format in ("csv", "standings", "jsonl"):
        shown = club.export(format).replace(str(club.folder), "")
        assert "Fox" in shown
        assert not [secret for secret in secrets if secret in shown]
    assert imported(club, new_club).standings() == club.standings()
    assert {row["name"]: row["id"] for row in club.table("standings")}["ann"] == "id-ann"
    grades = {
        row["name"]: (row["student"], row["id"]) for row in club.table("standings", "--private")
    }
    assert (grades["Fox"], grades["Owl"]) == (("Jo Müller", "4711x"), ("Nev Er", "4712x"))
    club.export("feedback", "--out", out := club.folder / "feedback")
    for folder in out.glob("[!.]*"):
        shown = "".join(path.read_text("utf-8") for path in folder.iterdir())
        is_hers = folder.name == "Jo Müller_4711x"
        assert [words in shown for words in ("Müller", "müller", "4711x")] == [is_hers] * 3
        assert ("id-ann" in shown) == (folder.name == "ann_id-ann")


def test_feedback_replaces_only_its_own_files(club):
    begin(club)
    out = write(club.folder / "mine", {"notes.txt": ""})
    with pytest.raises(UserError, match="holds something other than feedback"):
        club.export("feedback", "--out", out)
    club.export("feedback", "--out", out := club.folder / "feedback")
    write(out, {"ann/comments.txt": "well done", "ann/replay-fault.html": "stale"})
    club.export("feedback", "--out", out)
    names = {path.name for path in (out / "ann").iterdir()}
    assert names == {
        "comments.txt",
        "index.html",
        "records.jsonl",
        "replay-best.html",
        "replay-worst.html",
    }


def test_a_submission_keeps_the_name_that_it_was_entered_under(club):
    write(club.folder, {"roster.csv": "submission,name\nann,Ann Lee"})
    text, _ = begin(club, stop_after=1, roster="roster.csv")
    write(club.folder, {"roster.csv": "submission,name\nann,Anne Lee\neve,Ann Lee"})
    hand_in(club, "eve")
    club.run(text, updates=["eve"])
    assert club.standings().keys() == {"Ann Lee", "Ann Lee#2", *NAMES[1:]}
    assert (versions(club, "Ann Lee"), len(ids(club))) == ([1], 10)


def test_a_deadline_freezes_a_folder_and_lets_in_one_that_never_played(club):
    hand_in(club, "eve", code="broken")
    text, _ = begin(club, deadline="2020-01-01T00:00:00Z")
    hand_in(club, "eve", code="2")
    club.run(text, updates=["eve"])
    public = io.StringIO()
    club.query(write_archive, [club.tournament().row], PUBLIC, public)
    assert verdict_on(map(json.loads, public.getvalue().splitlines())).flaws == []
    hand_in(club, "bob", code="2")
    with pytest.raises(UserError, match="'bob' is frozen"):
        club.run(text, updates=["bob"])
