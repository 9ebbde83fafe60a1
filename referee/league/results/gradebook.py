"""Standings for someone who grades: what each bot really played, and why if that is little."""

from collections import Counter
from dataclasses import replace

from referee.league.disclosure import Disclosure, bot_log
from referee.league.results.scorekeeper import latest_snapshot
from referee.league.tournament import Tournament
from referee.standings import Line
from referee.store import results
from referee.text import counted
from referee.v1 import record_pb2

_STOPPED = (
    record_pb2.INCIDENT_KIND_EXITED,
    record_pb2.INCIDENT_KIND_REFUSED,
    record_pb2.INCIDENT_KIND_LIMIT,
)


def graded_lines(shown: Disclosure, tournament: Tournament) -> list[Line]:
    """Best first, with the place and points of the standings.

    The standings count a match that a bot was absent from, or has lost by its disqualification, as
    a match and a forfeit. Here only a match that it sat down to is either.
    """
    standings = latest_snapshot(shown.db, tournament).standings
    if not tournament.file.system.has_rounds:
        # A ladder's line is about one version, and a ladder seats only bots that are there.
        return [shown.line(line) for line in standings.lines]
    outcomes, lines = results.outcome_counts(shown.db, tournament.row.id), []
    seated = {name for round in tournament.rounds for table in round.tables for name in table}
    for line in standings.lines:
        own = outcomes.get(line.bot_id, Counter())
        line = replace(line, matches=own["played"] + own["forfeit"], forfeits=own["forfeit"])
        status = line.status or _trouble(shown, line, own, line.name in seated)
        lines.append(shown.line(replace(line, status=status)))
    return lines


def _trouble(shown: Disclosure, line: Line, own: Counter[str], was_seated: bool) -> str:
    total = counted(own.total(), "match")
    if was_seated and not own and shown.row.status == "finished" and shown.terms.game_version:
        return "no match counts: the game failed in each"
    if not line.matches and (own["absent"] or shown.row.status == "finished"):
        incidents = bot_log(shown.db, line.bot_id, shown.audience).incidents
        cause = next((f" ({each.detail})" for each in incidents if each.kind in _STOPPED), "")
        return f"never played: absent from {total if own else 'every round'}{cause}"
    if own["absent"]:
        return f"absent from {own['absent']:,} of {total}"
    return "forfeited every match" if line.matches and not own["played"] else ""
