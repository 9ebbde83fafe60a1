"""A final that takes its field `from` another tournament."""

import re
from dataclasses import replace

import pytest

from referee.audit import audit_database, audit_file
from referee.config import parse_file
from referee.errors import UserError
from referee.league import PUBLIC, Accounts, Disclosure, rename_bot, rulings, start_practice
from referee.league.archive.verifier import verify_file
from referee.league.entries import qualifiers
from referee.store import bots, tournaments
from referee.store.log import Confined, Entered, append_log, read_entries
from tests.audit.test_command import FEEDER
from tests.league.club import Club, field, toml
from tests.league.test_versions import LATER, after_the_deadline, serve

QUALIFIER = {"format": "round-robin", "matches": 4}


def final(top=2, bots=0, source="Open", **keys):
    keys = {"from": {"tournament": source, "top": top}} | keys
    return toml(bots, name="Final", format="round-robin", **keys)


async def create(supervisor, club, text):
    await supervisor.create(parse_file(text, "open.toml"), club.folder, "open.toml")


def test_the_best_go_through_under_run_and_it_can_be_taken_up_again(club):
    club.run(toml(field(4, star="house:greedy"), **QUALIFIER))
    text = final(3, matches=6)
    club.run(text, stop_after=2)
    club.run(text)
    assert set(club.standings("Final")) == set(list(club.standings())[:3])
    assert club.tournament("Final").row.status == "finished"
    (path := club.folder / "all.jsonl").write_text(club.export("jsonl"))
    assert not verify_file(str(path)).flaws


def test_it_is_read_after_rulings_and_passes_over_those_who_are_out(club):
    async def script(supervisor, run):
        await create(supervisor, club, final(2, {"guest": "house:random"}))
        await rulings.disqualify(supervisor, "Open", first, "cheated")
        ranked.extend(club.standings())
        await Accounts(club.store).disable(ranked[0], True)
        await supervisor.start("Final")

    club.run(toml(5, **QUALIFIER))
    first, ranked = next(iter(club.standings())), []
    club.serve(script)
    assert set(club.standings("Final")) == {*ranked[1:3], "guest"}


def test_a_tie_at_the_cut_is_split_in_the_same_way_in_every_database(new_club):
    fields = []
    for club in (new_club(), new_club()):
        club.run(toml(dict.fromkeys("abcde", "clueless"), fault_limit=1, format="round-robin"))
        assert {line.place for line in club.standings().values()} == {1}
        club.run(final(2, fault_limit=1))
        fields.append(set(club.standings("Final")))
    assert fields[0] == fields[1]
    assert len(fields[0]) == 2


def test_a_final_that_is_started_early_waits_even_across_a_restart(club):
    async def script(supervisor, run):
        await create(supervisor, club, toml(4, **QUALIFIER))
        await create(supervisor, club, final())
        assert [await supervisor.start("Final") for _ in range(2)] == ["Open", "Open"]

    club.serve(script)
    assert club.tournament("Final").row.status == "created"
    run = club.serve(lambda supervisor, run: supervisor.start("Open"))
    assert [record.origin.tournament for record in run.records][-2:] == ["Open", "Final"]
    proven = sorted(club.standings().values(), key=lambda line: -line.low)
    assert set(club.standings("Final")) == {line.name for line in proven[:2]}


def test_a_final_that_nobody_has_started_leaves_time_for_rulings(club):
    async def script(supervisor, run):
        await create(supervisor, club, toml(4, **QUALIFIER))
        await create(supervisor, club, final())
        await supervisor.start("Open")

    club.serve(script)
    assert club.tournament("Final").row.status == "created"
    assert not club.tournament("Final").entrants


def test_a_reopened_qualifier_is_waited_for_but_changes_no_final_that_has_begun(club):
    async def script(supervisor, run):
        await create(supervisor, club, final())
        await rulings.void_match(supervisor, played.records[0].id, "spoilt")
        assert await supervisor.start("Final") == "Open"

    played = club.run(toml(4, **QUALIFIER))
    club.serve(script)
    finalists = set(club.standings("Final"))
    assert finalists == set(list(club.standings())[:2])
    club.rule(rulings.disqualify, "Open", min(finalists), "cheated")
    assert set(club.standings("Final")) == finalists


def test_nobody_qualifies_from_a_cancelled_tournament(club, logs):
    async def script(supervisor, run):
        await create(supervisor, club, toml(4, **QUALIFIER))
        await create(supervisor, club, final())
        await supervisor.start("Final")
        await supervisor.cancel("Open", "rain")
        with pytest.raises(UserError, match="'Open' is cancelled, so nobody qualifies"):
            await supervisor.start("Final")

    club.serve(script)
    assert club.tournament("Final").row.status == "created"
    assert any("nobody qualifies" in entry.get("reason", "") for entry in logs)


def test_bots_that_dial_in_are_invited_to_the_final(club):
    club.run(toml({"ann": None, "bob": None}, **QUALIFIER), dialling={"ann", "bob"})
    run = club.run(final(), dialling={"ann", "bob"})
    assert [line.forfeits for line in club.standings("Final").values()] == [0, 0]
    assert run.records[0].steps


def test_a_hosted_finalist_starts_in_the_folder_that_it_qualified_from(club):
    club.run(toml({"ann": "./ann", "bob": "./bob"}, **QUALIFIER))
    (elsewhere := club.folder / "finals").mkdir()
    Club(elsewhere, club.store).run(final())
    played = club.tournament("Final")
    assert {played.spec(bot).folder for bot in played.active_bots} == {club.folder}

    def shown(db):
        public = Disclosure(db, played.row, PUBLIC)
        return [public.entry(entry) for entry in read_entries(db, played.row.id, Entered)]

    assert {(entry.run, entry.folder) for entry in club.query(shown)} == {(None, None)}


def test_what_qualified_in_a_sandbox_is_not_run_outside_one(club):
    club.run(toml(2, **QUALIFIER))
    club.query(append_log, club.tournament().row.id, [Confined()])
    with pytest.raises(UserError, match="give --sandbox"):
        club.run(final())


def test_a_finalist_plays_the_version_that_the_qualifiers_deadline_froze(club):
    async def script(scene):
        await scene.submit(b"# first")
        await scene.create("Open", deadline=LATER.isoformat())
        await create(scene.supervisor, club, final())
        with after_the_deadline():
            await scene.submit(b"# too late")
        await scene.supervisor.start("Final")
        await scene.supervisor.start("Open")

    assert serve(club, script).played("Final") == [1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (final(source="Opeen"), "from.tournament: there is no tournament 'Opeen'; did you mean"),
        (final(source="Secret"), "there is no tournament 'Secret'"),
        (final(source="Halfway"), "waits for 'Halfway' to be over"),
        (final(source="League"), "is a league; name one of its tournaments, like 'League, season"),
        (final(1), "from.top: tables of 2 need 2 bots"),
        (final(open=True), "open: it would let in"),
        (final(**{"from": {"tournament": "Open", "best": 2}}), "unknown key 'best' in from"),
        (toml(2, name="Final", form=3), "unknown key 'form'"),
    ],
    ids=range(8),
)
def test_a_mistake_is_refused_before_anything_is_stored(club, text, words):
    club.run(toml(2))
    club.run(toml(2, name="Secret"))
    club.query(tournaments.update_tournament, club.tournament("Secret").row.id, expires="2999")
    club.run(toml(2, name="Halfway", rounds=9), stop_after=1)
    club.run(toml(2, name="League", division=[{"name": "Top"}]))
    with pytest.raises(UserError, match=re.escape(words)):
        club.run(text)
    assert not club.query(tournaments.find_tournaments, name="Final")


def test_a_ladder_gives_its_leaders_even_if_one_was_renamed(club):
    text = toml(3, format="ladder", matches=None, max_matches=6)
    club.run(text)
    club.serve(lambda supervisor, run: rename_bot(supervisor, Accounts(club.store), "bot 1", "Ada"))
    club.run(text.replace("max_matches = 6", "max_matches = 9"))
    assert {name: line.status for name, line in club.standings().items()} == dict.fromkeys(
        ["Ada", "bot 2", "bot 3"], ""
    )
    club.run(final())
    assert set(club.standings("Final")) == set(list(club.standings())[:2])
    (path := club.folder / "all.jsonl").write_text(club.export("jsonl"))
    assert not verify_file(str(path)).flaws


def test_a_few_lucky_matches_on_a_ladder_win_no_place(club, monkeypatch):
    club.run(toml(3, format="ladder", matches=None, max_matches=6))
    lucky, first, second = club.standings().values()
    lines = [
        replace(lucky, rating=1900, low=1400, provisional=True),
        replace(first, rating=1600, low=1550, provisional=False),
        replace(second, rating=1450, low=1350, provisional=False),
    ]
    monkeypatch.setattr(qualifiers, "in_order_of_merit", lambda *_: lines)
    club.run(final())
    assert set(club.standings("Final")) == {first.name, second.name}


def test_a_later_run_of_a_ladder_keeps_those_that_qualified_for_it(club):
    club.run(toml(3, format="round-robin"))
    keys = {"format": "ladder", "matches": None, "from": {"tournament": "Open", "top": 2}}
    for most in (1, 2):
        club.run(toml(0, name="Final", max_matches=most, **keys))
    assert [(line.status, line.matches) for line in club.standings("Final").values()] == [
        ("", 2)
    ] * 2


def test_a_finalist_from_another_folder_is_audited_and_practised_against_there(club):
    async def script(supervisor, run):
        text = toml(0, name="Final", format="ladder", matches=None, **source)
        await supervisor.create(parse_file(text, "open.toml"), club.folder / "finals", "open.toml")
        await supervisor.start("Final")
        ada = club.query(bots.add_bot, "ada", "", True)
        row = await start_practice(supervisor, ada, "6nimmt", ["ann"], 1)
        practice = club.tournament(row.name)
        assert practice.spec(practice.active_bots[1]).folder == club.folder
        run.stop()

    for name in ("ann", "bob"):
        (club.folder / f"{name}.py").write_text(FEEDER)
    source = {"from": {"tournament": "Open", "top": 2}}
    club.run(toml({"ann": "ann.py", "bob": "bob.py"}, format="round-robin"))
    club.serve(script)
    findings = audit_database(str(club.store.path), "Final").findings
    assert [(finding.kind, finding.bots) for finding in findings] == [("copy", ["ann", "bob"])]


def test_the_audit_of_a_final_in_an_export_leaves_out_the_qualifier(club):
    club.run(toml(3, format="round-robin"))
    club.run(final())
    (path := club.folder / "all.jsonl").write_text(club.export("jsonl"))
    assert audit_file(str(path), "Final").bots == 2
