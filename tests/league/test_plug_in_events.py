"""Tournaments of a plug-in game: seats with no turn, restarts, and a game that goes or changes."""

import pytest

from referee.audit import audit_database
from referee.games.generic.loading import load_game_file
from referee.records import OUTCOME_NAMES, Flaw, verify
from referee.series import Starts, named_bots
from referee.v1 import record_pb2
from tests.games.conftest import own_games
from tests.games.plug_ins import write_game
from tests.league.club import field, toml

__all__ = ["own_games"]

pytestmark = pytest.mark.usefixtures("own_games")

BIDS = {"game": "bids", "options": None, "format": "round-robin"}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Each call is as if the referee had been started again, with that change to the game."""

    def load(change=""):
        monkeypatch.delenv("REFEREE_GAMES", raising=False)
        (folder := tmp_path / f"game{len(list(tmp_path.glob('game*')))}").mkdir()
        load_game_file(write_game(folder, change))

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
