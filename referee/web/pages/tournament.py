"""A tournament's standings, rulings, ratings by round, matches in play and proof."""

from sqlalchemy import Connection

from referee.games import GenericRules
from referee.league import Disclosure
from referee.store import listings, results, snapshots
from referee.store.log import Entered, Paired, count_entries, read_entries
from referee.web import page_data
from referee.web.page import Data, Paging, Visit
from referee.web.pages.ladder import ladder_bounds, ladder_parts
from referee.web.pages.proof import proof
from referee.web.pages.rulings import count_rulings, list_rulings

_LINES = 50
_RULINGS = 10
_IN_PLAY = 6
_REPLAYS = 5


def tournament(db: Connection, visit: Visit) -> Data:
    shown = page_data.public_tournament(db, visit.id)
    paging = Paging.of(visit, page_data.count_bots(db, visit.id), _LINES)
    table = page_data.standings(shown, paging.first, paging.size)
    ruling_paging = Paging.of(visit, count_rulings(db, shown), _RULINGS, "rulings")
    playing = [plan for plan in visit.playing if plan.conditions.tournament_id == visit.id]
    # One match from each table says more than many from the first.
    one_a_table = {(plan.round, plan.table): plan for plan in playing}
    return {
        **heading(db, shown),
        **table,
        "bots": paging.total,
        "paging": paging,
        "entrants": [] if table["standings"] else _entrants(db, shown, paging),
        "rulings": list_rulings(db, shown, ruling_paging),
        "ruling_paging": ruling_paging,
        **(_round_parts if shown.terms.system.has_rounds else ladder_parts)(db, shown, table),
        "playing": len(playing),
        "in_play": [
            {
                "id": plan.id,
                "round": plan.round,
                "table": plan.table,
                "names": [bot.name for bot in plan.bots],
            }
            for plan in ([] if shown.hides_names else list(one_a_table.values())[:_IN_PLAY])
        ],
        "rules_in_words": _rules_in_words(shown),
        **proof(db, shown),
    }


def heading(db: Connection, shown: Disclosure) -> Data:
    """What stands above each of a tournament's pages."""
    row = shown.row
    league = listings.league_name(db, row.league_id) if row.league_id else None
    paired = count_entries(db, row.id, Paired)
    where = {"league": league, "rounds_paired": paired, "round": _round_reached(db, shown, paired)}
    where |= {"waiting_for": shown.waiting_for, "waiting_for_beacon": shown.waits_for_beacon}
    if not shown.terms.system.has_rounds:
        where |= ladder_bounds(db, shown)
    return {"live": not row.is_over, "tournament": page_data.summary(shown) | where}


def _rules_in_words(shown: Disclosure) -> list[str]:
    """A plug-in game's paragraphs, since an entrant may have nowhere else to read them."""
    rules = shown.terms.rules()
    return rules.text.split("\n\n") if isinstance(rules, GenericRules) and rules.text else []


def _round_parts(db: Connection, shown: Disclosure, table: Data) -> Data:
    return {
        "explain_byes": _may_have_byes(db, shown.row.id, table["standings"]),
        "by_round": _ratings_by_round(db, shown.row.id, table["standings"]),
        "replays": [] if shown.hides_names else _latest_matches(db, shown),
    }


def _round_reached(db: Connection, shown: Disclosure, paired: int) -> int:
    """The furthest round that has begun. Playing an earlier match again does not turn it back."""
    if shown.terms.system.pairs_as_it_goes:
        return paired
    complete = max(snapshots.snapshot_rounds(db, shown.row.id), default=0)
    return max(min(complete + 1, paired), results.last_round(db, shown.row.id))


def _may_have_byes(db: Connection, tournament_id: str, lines: list[Data]) -> bool:
    """A guess that spares reading every round: the first had one, or bots have played unequally."""
    first = read_entries(db, tournament_id, Paired, limit=1)
    played = {line["matches"] for line in lines if not line["status"]}
    return any(paired.byes for paired in first) or len(played) > 1


def _latest_matches(db: Connection, shown: Disclosure) -> list[Data]:
    """A few from the top tables of the last round that has results."""
    key, tables = shown.row.id, range(1, _REPLAYS + 1)
    round = results.last_round(db, key, counted_only=True)
    found = results.first_matches(db, key, round, tables, _REPLAYS)[:_REPLAYS]
    seats = page_data.results(db, found, {key: shown.terms.rules()})
    return [
        {
            "id": match.id,
            "round": match.round,
            "table": match.table_number,
            "index": match.match_index,
            "seats": seats[match.number],
        }
        for match in found
    ]


def _entrants(db: Connection, shown: Disclosure, paging: Paging) -> list[Data]:
    found = read_entries(db, shown.row.id, Entered, first=paging.first, limit=paging.size)
    names = listings.bot_names(db, [entry.bot_id for entry in found])
    return [{"bot_id": e.bot_id, "name": names[e.bot_id]} for e in found if shown.entry(e)]


def _ratings_by_round(db: Connection, tournament_id: str, lines: list[Data]) -> list[Data]:
    return [
        {
            "bot_id": line["bot_id"],
            "name": line["name"],
            "ratings": [{"round": point.round} | page_data.interval(point) for point in points],
        }
        for line, points in page_data.plotted_bots(db, tournament_id, lines)
        if points
    ]
