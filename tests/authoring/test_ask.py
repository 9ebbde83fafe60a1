import json
import re
from functools import partial
from random import Random

import pytest
import trio
from structlog.testing import capture_logs

from referee.authoring.harness import Candidate
from referee.authoring.recorded_turns import ask_again, read_questions
from referee.errors import UserError
from referee.games import PickCard, PilePlay, PlayCards, make_rules
from referee.games.situations import exploring_move
from referee.match import Match, plan_match
from referee.records import transcript_lines
from referee.series import named_bots
from referee.series.play import Series
from referee.transport import bridge
from referee.v1.games_pb2 import Move
from referee.wire import read_move, to_json, write_move
from tests.authoring.bots import flawed, printed
from tests.commands import write_bot


class Silent:
    folder_hash = ""

    def ask(self, seat): ...
    def withdraw(self, seat): ...
    def tell_fault(self, notice): ...


def recorded(game, choose, names=("ann", "bob"), index=1, leaves_after=None):
    """The record of a one-round match in which `choose` makes every move."""

    async def play():
        rules = make_rules(game, len(names), {"rounds": 1})
        conditions = Series("play", rules, None, bytes(32), None).conditions
        plan = plan_match(bytes(32), conditions, rules, named_bots(names), (1, 1, index))
        match = Match(plan, [Silent()] * len(names))
        match.start()
        while match.game.waiting:
            if match.seats[1].turns == leaves_after:
                match.forfeit(match.seats[1], "it crashed")
            seat = match.game.waiting[-1]
            match.answer(match.seats[seat], choose(match.game, seat), 0)
        return match.record

    return trio.run(play)


def default(game, seat):
    return write_move(game.default_move(seat))


@pytest.fixture
def save(tmp_path):
    def write(*records):
        path = tmp_path / "records.jsonl"
        path.write_text("".join(f"{to_json(record)}\n" for record in records))
        return str(path)

    return write


def ask(bot, path, match=None, seat=None, move=None):
    differences, questions = [], read_questions(path, bot, match, seat, move)
    tally = bridge.run(lambda: ask_again(Candidate(bot), questions, 120, differences.append))
    return tally, differences


def test_exactly_the_changed_moves_are_listed_and_the_match_follows_the_record(save):
    """The record has the lowest cards. The bot picks the highest, which differs until the last."""
    record = recorded("6nimmt", default)
    text = printed("ask", flawed(), save(record), "--seat", "bob", "--json")
    picks = [
        (number, step.move.card)
        for number, step in enumerate(record.steps, 1)
        if step.seat == 1 and step.move.HasField("card")
    ]
    listed = [each for each in json.loads(text)["differences"] if "card" in each["was"]]
    assert [(each["move"], each["was"]["card"]) for each in listed] == picks[:-1]
    assert [each["now"] for each in listed] == [{"card": picks[-1][1]}] * 9
    assert [len(each["turn"]["six"]["hand"]) for each in listed] == list(range(10, 1, -1))
    assert {(each["match"], each["seat"], each["name"]) for each in listed} == {
        (record.id, 1, "bob")
    }


def test_one_move_is_asked_with_its_number_and_the_whole_history(save, tmp_path):
    bot = write_bot(
        tmp_path,
        "teller",
        """
        from nimmt_bot import Bot, NoMove, run

        class Teller(Bot):
            def move(self, turn):
                raise NoMove(f"{turn.message.number} {turn.history[0]} {turn.time_left}")

        run(Teller)
        """,
    )
    record = recorded("6nimmt-logic", default)
    path = save(recorded("6nimmt", default, index=2), record)
    lines = printed("ask", bot, path, "--match", record.id, "--move", 6).splitlines()
    assert lines[0] == "Match 2, move 6, seat 1 (bob)"
    assert lines[1].startswith("  sees hand 2 4; round 1; heads 0 0; pool 6 7 8")
    assert lines[1].endswith("; open_hands 1 3 5 / 2 4")
    assert lines[2:4] == [
        "  was  drafts 6",
        "  now  a fault: it reported an error: 2 RoundStarted(round=1) None",
    ]
    assert lines[-1].endswith("moves differently in 1 of 1 turn (1 match).")


def test_a_play_in_another_order_is_the_same_move(save):
    def greedy_backwards(game, seat):
        move = exploring_move(game, seat, random)
        if isinstance(move, PlayCards):
            move = PlayCards(tuple(PilePlay(pile, cards[::-1]) for pile, cards in move.piles))
        return write_move(move)

    random = Random(0)
    record = recorded("11nimmt", greedy_backwards)
    plays = {
        number: step.move.play.piles[0]
        for number, step in enumerate(record.steps, 1)
        if step.move.play.piles and len(step.move.play.piles[0].cards) > 1
    }
    tally, differences = ask("house:greedy", save(record))
    agreed = plays.keys() - {each.answer.step for each in differences}
    assert tally.turns == len(record.steps)
    assert agreed
    for each in differences:
        if isinstance(each.answer.move, PlayCards) and each.answer.step in plays:
            now = {(pile, frozenset(cards)) for pile, cards in each.answer.move.piles}
            was = plays[each.answer.step]
            assert now != {(was.pile, frozenset(was.cards))}


def test_recorded_faults_are_listed_and_moves_after_a_forfeit_are_not_asked(save):
    record = recorded("6nimmt", lambda game, seat: Move(card=0) if seat else default(game, seat))
    tally, differences = ask(flawed(), save(record), seat="1")
    assert tally.turns == 3
    assert all(each.recorded.HasField("fault") for each in differences)
    assert isinstance(read_move(differences[0].recorded.move), PickCard)
    assert len(differences) == 3


def test_matches_of_other_games_are_left_out(save):
    other = recorded("6nimmt-pro", default)
    tally, _ = ask(flawed(), save(other, recorded("6nimmt", default)), move=1)
    assert (tally.matches, tally.unplayed) == ({2}, {1})
    with pytest.raises(UserError, match=r"plays only 6nimmt, .* or teach it 6nimmt-pro"):
        ask(flawed(), save(other))


def test_a_crash_is_placed_at_its_move(save):
    record = recorded("6nimmt", default)
    number = next(n for n, step in enumerate(record.steps, 1) if step.move.HasField("row"))
    words = f"(?s)at move {number} of match 1, its process exited with status 1.*KeyError"
    with pytest.raises(UserError, match=words):
        ask(flawed("crashes-at-a-row"), save(record), seat=str(record.steps[number - 1].seat))


def test_the_move_at_which_a_bot_left_is_asked(save):
    record = recorded("6nimmt", default, leaves_after=4)
    tally, differences = ask(flawed(), save(record), seat="bob")
    assert tally.turns == sum(s.seat == 1 and s.HasField("micros") for s in record.steps) + 1
    assert differences[-1].fault == "it left the match without an answer"


def test_it_says_so_when_no_seat_has_the_bots_name(save):
    path = save(recorded("6nimmt", default))
    with capture_logs() as logs:
        read_questions(path, Candidate("bob=house:random").name, None, None, None)
        read_questions(path, "new", None, None, None)
    assert [(log["bot"], log["seats"]) for log in logs] == [("new", ["ann", "bob"])]


def test_the_transcript_numbers_the_moves_as_ask_does():
    record = recorded("6nimmt", default)
    lines = list(transcript_lines(record))
    numbers = re.findall(r"\d+", " ".join(re.findall(r"\[moves? (.*)\]", "\n".join(lines))))
    assert sorted(map(int, numbers)) == list(range(1, len(record.steps) + 1))
    bob, ann = (step.move.card for step in record.steps[:2])
    assert f"  trick: ann ({ann}), bob ({bob})  [moves 2, 1]" in lines


def test_which_seats_are_asked(save):
    path = save(recorded("6nimmt", default), recorded("6nimmt", default, ("cy", "ann", "0")))

    def seats(name, seat=None):
        return [(each.position, each.seat) for each in read_questions(path, name, None, seat, None)]

    assert seats("ann") == seats("new", "ann") == [(1, 0), (2, 1)]
    assert seats("bob") == [(1, 1)]
    assert seats("new") == [(1, 0), (1, 1), (2, 0), (2, 1), (2, 2)]
    assert seats("ann", "1") == [(1, 1), (2, 1)]
    assert seats("ann", "0") == [(2, 2)]


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ({"seat": "bbo"}, "no bot named 'bbo'; did you mean 'bob'"),
        ({"seat": "7"}, "no move by seat 7"),
        ({"match": "2"}, "has 1 record, and no match '2'"),
        ({"move": 999}, "no move numbered 999"),
    ],
)
def test_asking_for_what_is_not_there(save, wanted, words):
    read = partial(read_questions, match=None, seat=None, move=None)
    with pytest.raises(UserError, match=words):
        read(save(recorded("6nimmt", default)), "bot", **wanted)


def test_a_record_that_cannot_be_replayed_is_named_by_its_line(save):
    sound, hidden = recorded("6nimmt", default), recorded("6nimmt", default)
    hidden.deal.secret = ""
    with pytest.raises(UserError, match="line 2 cannot be replayed: the deal's secret is withheld"):
        ask("house:random", save(sound, hidden))
    with pytest.raises(UserError, match="holds no record"):
        ask("house:random", save())


def test_a_bot_may_have_been_renamed_in_the_file(save):
    record = recorded("6nimmt", default)
    record.deal.tournament_secret = bytes(32).hex()
    record.seats[1].name = "Zoë"
    assert [each.seat for each in read_questions(save(record), "Zoë", None, None, None)] == [1]


def test_a_missing_file(tmp_path):
    with pytest.raises(UserError, match="cannot read"):
        printed("ask", "house:random", tmp_path / "none.jsonl")
