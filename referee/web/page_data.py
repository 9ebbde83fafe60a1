"""Finds the tournament that an address names, and makes the data that several pages share."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from referee.games import Rules
from referee.league import PUBLIC, Disclosure, counted_seats, deadline_of, find_qualifier
from referee.records import mean_decimals, with_score
from referee.standings import Line
from referee.store import snapshots
from referee.store.log import Entered, count_entries
from referee.store.matches import MatchRow
from referee.store.snapshots import RoundRating
from referee.store.tournaments import find_tournaments
from referee.web.page import Data, missing

_PLOTTED = 8
_ANONYMOUS = "This tournament is anonymous, so who plays whom is shown only once it is over."
_TERMS_SHOWN = {"options", "table", "scoring", "clock", "duplicate", "open", "start", "buchholz"}


def public_tournament(db: Connection, tournament_id: str) -> Disclosure:
    for row in find_tournaments(db, id=tournament_id):
        if (shown := Disclosure(db, row, PUBLIC)).is_visible:
            return shown
    raise missing("such tournament")


def named_tournament(db: Connection, tournament_id: str) -> Disclosure:
    """For a page or a file that would mean nothing without the bots' names."""
    shown = public_tournament(db, tournament_id)
    if shown.hides_names:
        raise HTTPException(403, _ANONYMOUS)
    return shown


def summary(shown: Disclosure) -> Data:
    row, terms, rules = shown.row, shown.terms, shown.terms.rules()
    return {
        "id": row.id,
        "name": row.name,
        "game": row.game,
        "format": row.format,
        **terms.model_dump(mode="json", include=_TERMS_SHOWN),
        "score_name": rules.score_name,
        "score_counts_down": rules.score(1) < rules.score(0),
        "mean_decimals": mean_decimals(rules),
        "first_score": rules.score(0),
        "bye_points": terms.system.bye_points,
        "has_rounds": terms.system.has_rounds,
        "pairs_as_it_goes": terms.system.pairs_as_it_goes,
        "matches_per_table": terms.matches_per_table,
        "masked": shown.hides_names,
        "status": row.status,
        "rounds": row.rounds,
        "league_id": row.league_id,
        "season": row.season,
        "division": row.division,
        "created": row.created,
        "finished": row.finished,
        "description": terms.description,
        "deadline": deadline_of(terms),
        "from": _qualifier(shown),
    }


def _qualifier(shown: Disclosure) -> Data | None:
    if (named := shown.terms.qualifier) is None:
        return None
    row = find_qualifier(shown.db, shown.terms)
    return named.model_dump() | {"id": row and row.id, "status": row and row.status}


def count_bots(db: Connection, tournament_id: str) -> int:
    """Those in the standings or, before there are any, those that have entered."""
    lines = snapshots.count_lines(db, tournament_id)
    return lines or count_entries(db, tournament_id, Entered)


def standings(shown: Disclosure, first: int, limit: int) -> Data:
    found, rules = shown.standings(first, limit), shown.terms.rules()
    lines = [scored(line, rules) for line in found.lines]
    return {"matches": found.matches, "moves": found.moves, "standings": lines}


def scored(line: Line, rules: Rules) -> Data:
    """The line with its mean `score`, which is its heads as a person reads them."""
    return with_score(vars(line), rules) | {
        "score": None if line.heads is None else rules.score(line.heads)
    }


def results(
    db: Connection, matches: Sequence[MatchRow], rules: Mapping[str, Rules]
) -> dict[int, list[Data]]:
    """The seats as they count, best first, by match number. `rules` is by tournament id."""
    seats = counted_seats(db, matches)
    return {
        match.number: [
            with_score(vars(seat), own) | {"score": own.score(seat.heads)}
            for seat in seats[match.number]
        ]
        for match in matches
        for own in [rules[match.tournament_id]]
    }


def plotted_bots(
    db: Connection, tournament_id: str, lines: Sequence[Data]
) -> list[tuple[Data, list[RoundRating]]]:
    """The first rated lines of the standings, each with its ratings after earlier rounds."""
    plotted = [line for line in lines if line["rating"] is not None][:_PLOTTED]
    points = snapshots.round_ratings(db, tournament_id, [line["bot_id"] for line in plotted])
    return [(line, [p for p in points if p.bot_id == line["bot_id"]]) for line in plotted]


def interval(rated: Line | RoundRating) -> Data:
    return {"rating": rated.rating, "low": rated.low, "high": rated.high}
