"""A league's divisions, season by season."""

from sqlalchemy import Connection

from referee.config import MOST_SEASONS
from referee.league import PUBLIC, Disclosure, division_changes, earliest_next_season, league_terms
from referee.match import timestamp
from referee.store import listings, proofs
from referee.store.tournaments import LeagueRow, find_leagues, find_tournaments
from referee.web import page_data
from referee.web.page import Data, Paging, Visit, missing
from referee.web.pages.rulings import count_rulings

_LINES = 10
_DIVISIONS = 12
"""A page has as many whole seasons as make about this many divisions."""


def league(db: Connection, visit: Visit) -> Data:
    found = find_leagues(db, id=visit.id)
    if not found:
        raise missing("such league")
    about = about_league(db, found[0])
    names = about["divisions"]
    paging = Paging.of(visit, about["season"], max(1, _DIVISIONS // len(names)))
    newest = about["season"] - paging.first
    return {
        "live": not found[0].is_over,
        "league": about,
        "fingerprint": proofs.fingerprint(db, visit.id),
        "beacon": league_terms(found[0], PUBLIC).beacon,
        "seasons": [
            {
                "season": season,
                "divisions": [
                    _division(db, Disclosure(db, row, PUBLIC), names[(row.division or 1) - 1])
                    for row in sorted(
                        find_tournaments(db, league_id=visit.id, season=season),
                        key=lambda row: row.division or 1,
                    )
                ],
            }
            for season in range(newest, max(0, newest - paging.size), -1)
        ],
        "paging": paging,
    }


def about_league(db: Connection, row: LeagueRow) -> Data:
    terms, season = league_terms(row, PUBLIC), listings.seasons_begun(db, row.id)
    latest = find_tournaments(db, league_id=row.id, season=season, division=1)
    goes_on = terms.every and latest and row.status == "running" and season < row.seasons
    return {
        "id": row.id,
        "name": row.name,
        "game": terms.game,
        "status": row.status,
        "season": season,
        "seasons": row.seasons,
        "is_open_ended": bool(terms.every) and row.seasons == MOST_SEASONS,
        "next_season": timestamp(earliest_next_season(row, latest)) if goes_on else None,
        **terms.model_dump(mode="json", include={"start", "every", "description"}),
        "divisions": [division.name for division in terms.division],
    }


def _division(db: Connection, shown: Disclosure, name: str) -> Data:
    moves = [move for move in division_changes(db, shown.row.id).values() if shown.entry(move)]
    names = listings.bot_names(db, [move.bot_id for move in moves])
    return {
        "name": name,
        "waiting": bool(shown.waiting_for or shown.waits_for_beacon),
        "rulings": count_rulings(db, shown),
        "lower_lines": _lower_lines(shown, {move.bot_id for move in moves}),
        "tournament": page_data.summary(shown),
        "bots": page_data.count_bots(db, shown.row.id),
        **page_data.standings(shown, 0, _LINES),
        "moved": [
            {"bot_id": m.bot_id, "name": names[m.bot_id], "kind": m.kind, "division": m.division}
            for m in moves
        ],
    }


def _lower_lines(shown: Disclosure, moved: set[str]) -> list[Data]:
    """Below the top lines: the bots that move and their neighbours, to show what split them."""
    lines, rules = shown.standings(_LINES).lines if moved else [], shown.terms.rules()
    movers = [at for at, line in enumerate(lines) if line.bot_id in moved]
    near = {at + step for at in movers for step in (-1, 0, 1)}
    return [page_data.scored(line, rules) for at, line in enumerate(lines) if at in near]
