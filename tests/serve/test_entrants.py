"""Practice, and what an entrant may see."""

import json

import pytest

from referee.errors import UserError
from tests.serve.rig import refused, until


def own_records(referee, player, *name):
    return [
        json.loads(line) for line in referee.entrant(player.token, "records", *name).splitlines()
    ]


def test_practice_is_unrated_and_private(referee):
    bot, other = referee.players(2)
    asked = ("practice", "6nimmt", "house:random", "--matches", 1, "--json")
    result = json.loads(referee.entrant(bot.token, *asked))
    rows = {
        row["name"]: (row["matches"], row["forfeits"], row["rating"]) for row in result["standings"]
    }
    assert rows == {bot.name: (1, 0, None), "house:random": (1, 0, None)}
    assert json.loads(referee.entrant(bot.token, "standings", "--json")) == result
    assert len(own_records(referee, bot, result["name"])) == 1
    assert result["name"] not in referee.admin("list")
    for verb in ("standings", "records"):
        with refused("there is no tournament"):
            referee.entrant(other.token, verb, result["name"])
    with refused("has not been in a tournament yet"):
        referee.entrant(other.token, "standings")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["chess", "house:random"], "chess"),
        (["6nimmt", "house:gready"], "did you mean 'greedy'?"),
        (["6nimmt", "touch started"], "an opponent is a house bot"),
        (["6nimmt", "stdio:true"], "an opponent is a house bot"),
        (["6nimmt", "house:../x"], "an opponent is a house bot"),
        (["6nimmt", *["house:random"] * 10], "11"),
    ],
)
def test_practice_starts_nothing_but_house_bots(referee, words, complaint):
    (bot,) = referee.players(1)
    with refused(complaint):
        referee.entrant(bot.token, "practice", *words)


def test_practice_cannot_hold_up_a_tournament_and_has_a_rate(referee):
    players = referee.players(2)
    players[0].allow(0)
    referee.admin("start", name := referee.create(players))
    complaints = []
    for _ in range(20):
        with pytest.raises(UserError) as refusal:
            referee.entrant(players[0].token, "practice", "6nimmt", "house:random")
        complaints.append(str(refusal.value))
    assert complaints[:10] == [f"this bot is in {name!r}, and can practise when that is over"] * 10
    assert "too many calls: after 10, the limit is one every 60 s" in complaints
    referee.admin("cancel", name)


def test_a_change_of_version_has_a_rate_since_each_is_logged_for_good(referee):
    (player,) = referee.players(1)
    with pytest.raises(UserError, match="too many calls: after 60"):
        for _ in range(100):
            referee.entrant(player.token, "activate", "0")


def test_a_fault_s_evidence_is_for_its_own_bot_and_the_organiser(referee):
    clumsy, other = players = referee.players(2)
    clumsy.illegal_cards = [777]
    name = referee.play(players)
    (found,) = json.loads(referee.entrant(clumsy.token, "faults", "--json"))["faults"]
    assert (found["tournament"], found["fault"]["kind"]) == (name, "FAULT_KIND_ILLEGAL")
    assert "777" in found["fault"]["evidence"]
    assert "777" in referee.entrant(clumsy.token, "faults")
    assert referee.entrant(other.token, "faults") == "No faults."

    def evidence(records):
        (record,) = (record for record in records if record["id"] == found["match"])
        return record["steps"][found["move"] - 1]["fault"]["evidence"]

    assert evidence(own_records(referee, clumsy)) == found["fault"]["evidence"]
    assert evidence(referee.records(name)) == found["fault"]["evidence"]
    assert evidence(own_records(referee, other)) == ""


def test_an_entrant_gets_its_own_records_and_no_secret_that_is_still_in_use(referee):
    bot, *_ = players = referee.players(4)
    bot.allow(21)
    name = referee.create(players, "anonymous = true", "round-robin")
    referee.admin("start", name)
    until(lambda: bot.holding)
    early = own_records(referee, bot)
    assert {record["deal"]["tournament_secret"] for record in early} == {""}
    assert {seat["name"] for r in early for seat in r["seats"]} <= {bot.name, "seat 0", "seat 1"}
    bot.allow(None)
    referee.admin("wait", name)
    own = [r for r in referee.records(name) if bot.name in (seat["name"] for seat in r["seats"])]
    assert len(own) == 6
    assert own_records(referee, bot) == own


def test_junk_is_in_the_bot_s_log(referee):
    bot, other = referee.players(2)
    bot.send_bytes(b"\xff\x1b[2J")
    (incident,) = until(lambda: referee.json("log", bot.name)["incidents"])
    assert incident["kind"] == "INCIDENT_KIND_GARBAGE"
    shown = referee.entrant(bot.token, "log")
    assert "garbage" in shown
    assert "\x1b" not in shown
    assert referee.entrant(other.token, "log") == "No incidents."
