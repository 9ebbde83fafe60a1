"""The tables of a round, and the matches of a table."""

from collections import defaultdict

from sqlalchemy import Connection

from referee.league.results import counted
from referee.store import listings, results
from referee.store.log import Paired, read_entries
from referee.store.results import TableTotal
from referee.web import page_data
from referee.web.page import Data, Paging, Visit, missing
from referee.web.pages.tournament import heading

_TABLES = 24
_LINKED_MATCHES = 8
_MATCHES = 50


def round_tables(db: Connection, visit: Visit) -> Data:
    shown, round = page_data.named_tournament(db, visit.id), visit.numbers["round"]
    paired = _paired(db, visit.id, round)
    paging = Paging.of(visit, len(paired.tables), _TABLES)
    tables = dict(enumerate(paired.tables[paging.first :][:_TABLES], paging.first + 1))
    seated = [bot_id for table in tables.values() for bot_id in table]
    bots = _about_bots(db, visit.id, seated + paired.byes + paired.absent)
    totals, rules = counted.table_totals(db, visit.id, round, list(tables)), shown.terms.rules()
    links = defaultdict(list)
    for match in results.first_matches(db, visit.id, round, list(tables), _LINKED_MATCHES):
        links[match.table_number].append({"index": match.match_index, "id": match.id})

    def line(bot_id: str) -> Data:
        total = totals.get(bot_id, TableTotal())
        score = None if total.heads is None else rules.score(total.heads)
        return bots[bot_id] | {"matches": total.matches, "wins": total.wins, "score": score}

    return {
        **heading(db, shown),
        "round": round,
        "tables": [
            {
                "table": number,
                "bots": sorted(map(line, table), key=lambda b: (b["disqualified"], -b["wins"])),
                "first_matches": links[number],
            }
            for number, table in tables.items()
        ],
        "byes": [bots[bot_id] for bot_id in paired.byes],
        "absent": [bots[bot_id] for bot_id in paired.absent],
        "paging": paging,
    }


def table_matches(db: Connection, visit: Visit) -> Data:
    shown = page_data.named_tournament(db, visit.id)
    round, table = visit.numbers["round"], visit.numbers["table"]
    tables = _paired(db, visit.id, round).tables
    if table > len(tables):
        raise missing(f"table {table} in round {round}")
    paging = Paging.of(visit, shown.terms.matches_per_table, _MATCHES)
    indexes = range(paging.first + 1, paging.first + paging.size + 1)
    found = results.table_attempts(db, visit.id, round, table, indexes)
    seats = page_data.results(db, found, {visit.id: shown.terms.rules()})
    listed: list[Data] = [
        {"id": m.id, "index": m.match_index, "status": m.status, "seats": seats[m.number]}
        for m in found
    ]
    stored = {match.id for match in found}
    listed += [
        {"id": plan.id, "index": plan.index, "status": "started", "seats": []}
        for plan in visit.playing
        if (plan.conditions.tournament_id, plan.round, plan.table) == (visit.id, round, table)
        and plan.index in indexes
        and plan.id not in stored
    ]
    return {
        **heading(db, shown),
        "round": round,
        "table": table,
        "bots": list(_about_bots(db, visit.id, tables[table - 1]).values()),
        "matches": sorted(listed, key=lambda match: match["index"]),
        "paging": paging,
    }


def _paired(db: Connection, tournament_id: str, round: int) -> Paired:
    for paired in read_entries(db, tournament_id, Paired, first=round - 1, limit=1):
        return paired
    raise missing(f"round {round} in this tournament so far")


def _about_bots(db: Connection, tournament_id: str, ids: list[str]) -> dict[str, Data]:
    names, barred = listings.bot_names(db, ids), counted.disqualifications(db, tournament_id)
    return {key: {"bot_id": key, "name": names[key], "disqualified": key in barred} for key in ids}
