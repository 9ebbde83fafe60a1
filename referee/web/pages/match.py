"""A match: its replay, or while it is in play what everyone at the table can see."""

from sqlalchemy import Connection

from referee.league import rulings_on
from referee.match import MatchPlan
from referee.store import listings, results
from referee.store.matches import find_match
from referee.web import page_data
from referee.web.frames import about_rules, match_in_play
from referee.web.page import Data, Visit, missing
from referee.web.render import replay_data


def match(db: Connection, visit: Visit) -> Data:
    stored = find_match(db, visit.id)
    if stored and stored.finished:
        shown = page_data.named_tournament(db, stored.tournament_id)
        (record,) = map(shown.record, results.records_of(db, [stored.number]))
        names = listings.bot_names(db, [seat.bot_id for seat in record.seats])
        for seat in record.seats:
            # The record has the name that it played under, which the organiser may have changed.
            seat.name = names[seat.bot_id]
        state = {"live": False, "status": stored.status, "has_rounds": shown.row.has_rounds}
        return state | replay_data(record, rulings_on(db, stored))
    for plan in visit.playing:
        if plan.id == visit.id:
            return _in_play(db, plan, visit.steps)
    if stored is None:
        raise missing("such match")
    # The attempt has no result: another process is playing it, or it was interrupted.
    row = page_data.named_tournament(db, stored.tournament_id).row
    return {
        "live": stored.status == "started" and not row.is_over,
        "status": stored.status,
        "has_rounds": row.has_rounds,
        "id": stored.id,
        "tournament": {"id": row.id, "name": row.name},
        "round": stored.round,
        "table": stored.table_number,
        "index": stored.match_index,
        "seats": [],
        "frames": [],
    }


def _in_play(db: Connection, plan: MatchPlan, steps: bytes | None) -> Data:
    row = page_data.named_tournament(db, plan.conditions.tournament_id).row
    return {
        "live": True,
        "status": "started",
        "has_rounds": row.has_rounds,
        "id": plan.id,
        "tournament": {"id": row.id, "name": row.name},
        "round": plan.round,
        "table": plan.table,
        "index": plan.index,
        "rules": about_rules(plan.rules),
        "seats": [{"bot_id": bot.id, "name": bot.name} for bot in plan.bots],
        **({"frames": []} if steps is None else match_in_play(plan, steps)),
    }
