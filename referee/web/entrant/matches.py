"""What went wrong for a bot: its lost matches, its faults and its output, with replays."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from sqlalchemy import Connection
from starlette.responses import Response

from referee.league import Audience, Disclosure, bot_log, lost_matches, rulings_on
from referee.records import incident_name
from referee.store import results
from referee.store.bots import BotRow
from referee.store.matches import MatchRow, find_match
from referee.v1.record_pb2 import Record
from referee.web import frames, page_data
from referee.web.analyser import answer_with_marks
from referee.web.entrant.places import practice_of, tournaments_of
from referee.web.entrant.visitor import Visitor
from referee.web.headers import PRIVATE_HEADERS
from referee.web.page import Data, missing
from referee.web.render import replay_data

_MATCHES = 20
_FAULTY_MATCHES = 10
_INCIDENTS = 20
_PRACTICES = 50


async def losses(visitor: Visitor) -> Response:
    bot, page = await visitor.bot(), visitor.number("page")

    def read(db: Connection) -> Data:
        shown = {each.row.id: each for each in tournaments_of(db, bot)}
        first = (page - 1) * _MATCHES
        found = lost_matches(db, bot.id, shown, first, _MATCHES + 1)
        listed = with_seats(db, bot, found[:_MATCHES], shown)
        return {"bot": bot, "matches": listed, "page": page, "has_more": len(found) > _MATCHES}

    return await visitor.page("losses.html", read)


def with_seats(
    db: Connection, bot: BotRow, matches: Sequence[MatchRow], shown: Mapping[str, Disclosure]
) -> list[Data]:
    """Each match with its result as it counts. `shown` is by tournament id."""
    rules = {match.tournament_id: shown[match.tournament_id].terms.rules() for match in matches}
    counted, listed = page_data.results(db, matches, rules), []
    for match in matches:
        tournament, seats = shown[match.tournament_id], counted[match.number]
        own = next(seat for seat in seats if seat["bot_id"] == bot.id)
        if tournament.hides_names:
            seats = [seat if seat is own else seat | {"bot_id": "", "name": ""} for seat in seats]
        listed.append(
            _about(match, tournament, own["seat"])
            | {"seats": seats, "won": own["place"] == 1 and own["outcome"] == "played"}
        )
    return listed


def _about(match: MatchRow, shown: Disclosure, seat: int) -> Data:
    name = "Practice" if shown.row.expires else shown.row.name
    return {
        "id": match.id,
        "tournament": name,
        "index": match.match_index,
        "finished": match.finished,
        "seat": seat,
    }


async def faults(visitor: Visitor) -> Response:
    bot, page = await visitor.bot(), visitor.number("page")

    def read(db: Connection) -> Data:
        practices = islice(practice_of(db, bot), _PRACTICES)
        shown = {each.row.id: each for each in (*tournaments_of(db, bot), *practices)}
        first, size = (page - 1) * _FAULTY_MATCHES, _FAULTY_MATCHES
        found = results.bot_matches(db, bot.id, list(shown), first, size + 1, faults_only=True)
        log = bot_log(db, bot.id, Audience.owner_of(bot.id))
        return {
            "bot": bot,
            "matches": [_faults(db, bot, each, shown[each.tournament_id]) for each in found[:size]],
            "page": page,
            "has_more": len(found) > size,
            "incidents": [(incident_name(each), each) for each in log.incidents[:_INCIDENTS]],
            "output": log.output,
        }

    return await visitor.page("faults.html", read)


def _faults(db: Connection, bot: BotRow, match: MatchRow, shown: Disclosure) -> Data:
    (record,) = map(shown.record, results.records_of(db, [match.number]))
    seat = [each.bot_id for each in record.seats].index(bot.id)
    return _about(match, shown, seat) | frames.faults_of_seat(record, seat)


async def replay(visitor: Visitor) -> Response:
    bot, wanted = await visitor.bot(), visitor.request.path_params["match"]

    def read(db: Connection) -> Data:
        match, shown, record = _own_match(db, bot, wanted)
        # Rulings name bots.
        rulings = None if shown.hides_names else rulings_on(db, match)
        about = {"bot": bot, "is_practice": shown.row.expires is not None, "serves_mistakes": True}
        return replay_data(record, rulings) | about

    return await visitor.page("replay.html", read)


async def mistakes(visitor: Visitor) -> Response:
    bot, wanted = await visitor.bot(), visitor.request.path_params["match"]
    *_, record = await visitor.site.budget.read(lambda db: _own_match(db, bot, wanted))
    return await answer_with_marks(visitor.request, record, PRIVATE_HEADERS)


def _own_match(db: Connection, bot: BotRow, wanted: str) -> tuple[MatchRow, Disclosure, Record]:
    match = find_match(db, wanted) if re.fullmatch(r"[0-9a-f]{1,64}", wanted) else None
    if match is None or not match.finished:
        raise missing("such match of this bot's")
    shown = Disclosure.of(db, match.tournament_id, Audience.owner_of(bot.id))
    (record,) = map(shown.record, results.records_of(db, [match.number]))
    if not shown.is_visible or all(seat.bot_id != bot.id for seat in record.seats):
        raise missing("such match of this bot's")
    return match, shown, record
