"""The queries give the same answers on both databases."""

import pytest
import trio
from sqlalchemy import Engine, event, func, select

from referee.league import load_tournament
from referee.store import StoreFailure, bots, matches, open_recorder, schema, snapshots, tournaments
from referee.v1 import record_pb2
from tests.league.club import toml
from tests.store.reading import attempts, every_row


def test_results_come_back_as_they_were_played(club):
    played = club.run(toml(4, rounds=3, matches=2)).records
    key = club.tournament().row.id
    first_bot = played[0].seats[0].bot_id
    with club.store.transaction() as db:
        page = matches.page_of_records(db, 0, 100, tournament_id=key)
        assert {record.id: record for _, record in page} == {record.id: record for record in played}
        assert matches.page_of_records(db, page[4][0].number, 3) == page[5:8]
        assert len(matches.page_of_records(db, 0, 100, bot_id=first_bot)) == 6
        assert matches.page_of_records(db, 0, 100, bot_id=first_bot, faults_only=True) == []
        assert (
            matches.finished_match(db, 12) == page[-1][0] == matches.find_match(db, page[-1][1].id)
        )
        assert matches.finished_match(db, 13) is matches.find_match(db, "none") is None
        places = [(row.round, row.table_number, row.match_index) for row in attempts(db)]
        assert places == [(r, t, i) for r in (1, 2, 3) for t in (1, 2) for i in (1, 2)]
        assert [seats[0].round for seats in matches.results(db, key, 2, 2)] == [2] * 4
        assert snapshots.snapshot_rounds(db, key) == {1, 2, 3}
        latest = snapshots.read_standings(db, key)
        assert (latest.matches, latest.moves) == (12, sum(len(record.steps) for record in played))
        assert snapshots.read_standings(db, key, 3, 1, 2).lines == latest.lines[1:3]
        snapshots.drop_snapshots(db, key, 2)
        assert snapshots.snapshot_rounds(db, key) == {1}


def test_only_one_attempt_at_a_match_can_count(club):
    (first,) = club.run(toml(2, rounds=1)).records
    second = record_pb2.Record()
    second.CopyFrom(first)
    second.id, second.origin.attempt = "another", 2
    with pytest.raises(StoreFailure, match=r"(?i)unique"):
        club.query(matches.add_records, [(second, matches.pack(second))])
    club.query(matches.void_match, first.id)
    club.query(matches.add_records, [(second, matches.pack(second))])
    assert [(row.status, row.counts) for row in club.query(attempts)] == [
        ("void", None),
        ("finished", True),
    ]


def test_expired_practice_goes_with_all_its_rows(club):
    seated, hashes = {"house": "house:random", "folder": "./bot"}, {"./bot": "a" * 64}
    club.run(toml(seated, rounds=1), hashes=hashes)
    before = club.query(every_row)
    club.run(toml(seated, rounds=1, name="Practice"), hashes=hashes)
    practice = club.tournament("Practice").row.id
    club.query(tournaments.update_tournament, practice, expires="2030-01-01T00:00:00.000Z")
    assert club.query(tournaments.delete_expired, "2029-12-31T23:59:59.999Z") == 0
    assert club.query(tournaments.delete_expired, "2030-01-01T00:00:00.000Z") == 1
    assert club.query(every_row) == before


def test_any_text_and_large_numbers_can_be_stored_and_looked_up(store):
    names = ["Robert'); DROP TABLE bots; --", "100% :name %s ?", "Zoë 🐂", "a", "B"]
    with store.transaction() as db:
        rows = [bots.add_bot(db, name, "", True) for name in names]
        assert [bots.find_bot(db, name) for name in names] == rows
        assert list(db.scalars(select(schema.bots.c.name).order_by("name"))) == sorted(names)
        assert bots.find_bot(db, "a\0") is bots.find_bot(db, "\udcff") is None
        bots.save_output(db, rows[0].id, "nul \0, half \ud83d")
        assert bots.read_output(db, rows[0].id) == "nul \ufffd, half \ufffd"
        assert matches.read_record(db, 2**62) is None
        assert snapshots.read_standings(db, "none", round=2**40).lines == []


def test_the_recorder_commits_in_groups_and_answers_only_afterwards(club):
    club.run(toml(2, rounds=1, matches=1500), stop_after=1)
    tournament = club.query(load_tournament, club.tournament().row.id)
    plans = [plan for table in tournament.unplayed() for plan in table][-1200:]
    commits = []

    def count(connection):
        commits.append(connection)

    async def main():
        async with open_recorder(club.store) as recorder:
            async with trio.open_nursery() as nursery:
                for plan in plans:
                    nursery.start_soon(recorder.attempt, plan)
            assert len(commits) <= 2
            started = select(func.count()).where(schema.matches.c.status == "started")
            assert await club.store.read(lambda db: db.scalar(started)) == 1200

    event.listen(Engine, "commit", count)
    try:
        trio.run(main)
    finally:
        event.remove(Engine, "commit", count)


async def test_a_write_that_fails_leaves_nothing_and_the_next_one_works(store):
    def add_two(db):
        bots.add_bot(db, "first", "", True)
        bots.add_bot(db, "first", "", True)

    with pytest.raises(StoreFailure):
        await store.write(add_two)
    row = await store.write(bots.add_bot, "second", "", True)
    assert await store.read(bots.all_bots) == [row]
