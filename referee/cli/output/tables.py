"""Prints standings and other tables."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from referee.games import Rules
from referee.records import mean_decimals, with_score
from referee.series import Played, Share, Thinking
from referee.standings import LadderLine, Line, Standings
from referee.text import counted, printable
from tournaments import Rating


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]], text: Iterable[str]) -> None:
    """The columns titled as in `text` are aligned left and may fold. Every cell is plain text."""
    left = set(text)
    columns = [
        Column(title, overflow="fold")
        if title in left
        else Column(title, justify="right", no_wrap=True)
        for title in titles
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 400
    with console.capture() as drawn:
        console.print(table)
    print(*(line.rstrip(" ") for line in drawn.get().splitlines()), sep="\n")


def standings_json(standings: Standings, rules: Rules) -> dict[str, Any]:
    return {
        "matches": standings.matches,
        "moves": standings.moves,
        "standings": [
            {key: value for key, value in with_score(vars(line), rules).items() if key != "bot_id"}
            for line in standings.lines
        ],
    }


def print_played(played: Played, rules: Rules, as_json: bool) -> None:
    """The JSON leaves out the times, so that one seed always gives the same."""
    if as_json:
        result = standings_json(played.standings, rules)
        for row in result["standings"]:
            row |= share_json(played.shares[row["name"]])
        print(json.dumps(result))
        return
    print_standings(played.standings, rules, False)
    print()
    rows = [
        [line.name, share_words(played.shares[line.name]), *_times(played.thinking[line.name])]
        for line in played.standings.lines
    ]
    print_table(["Bot", "Mean share (95%)", "Thinking a move", "Slowest"], rows, text=["Bot"])


def share_json(share: Share) -> dict[str, float]:
    return {"share": share.mean, "share_low": share.low, "share_high": share.high}


def share_words(share: Share) -> str:
    return f"{share.mean:.3f} ({share.low:.3f}-{share.high:.3f})"


def print_standings(standings: Standings, rules: Rules, as_json: bool, title: str = "") -> None:
    if as_json:
        print(json.dumps(standings_json(standings, rules)))
        return
    lines = standings.lines
    # A game's points are titled "score", since "Points" are the tournament's.
    left = "Mean score" if rules.score_name == "points" else f"Mean {rules.score_name}"
    decimals = mean_decimals(rules)
    groups = {line.rating_group for line in lines} - {None}
    columns = {
        "#": [_figure(line.place) for line in lines],
        "Bot": [line.name for line in lines],
        "Version": [
            _figure(line.version if isinstance(line, LadderLine) else None) for line in lines
        ],
        "Played": [f"{line.matches:,}" for line in lines],
        "Won": [f"{line.wins:,}" for line in lines],
        "Points": [f"{line.points:,.2f}" for line in lines],
        "Buchholz": [_figure(line.buchholz, 1) for line in lines],
        left: [
            _figure(None if line.heads is None else rules.score(line.heads), decimals)
            for line in lines
        ],
        "Faults": [str(line.faults) for line in lines],
        "Forfeits": [str(line.forfeits) for line in lines],
        "Rating (95%)": [_rating(line) for line in lines],
        "": ["provisional" if _is_provisional(line) else "" for line in lines],
        "Group": [_figure(line.rating_group if len(groups) > 1 else None) for line in lines],
    }
    for optional in ("Version", "Buchholz", "Faults", "Forfeits", "", "Group"):
        if set(columns[optional]) <= {"-", "0", ""}:
            del columns[optional]
    counts = f"{counted(standings.matches, 'match')}, {counted(standings.moves, 'move')}"
    print(f"{title + ': ' if title else ''}{rules.name}, {counts}\n")
    print_table(list(columns), zip(*columns.values(), strict=True), text=["Bot"])
    notes = [f"{line.name}: {line.status}" for line in lines if line.status]
    if len(groups) > 1:
        notes.append(_never_met(len(groups)))
    if notes:
        print("", *notes, sep="\n")


def print_ratings(rated: Sequence[Rating], players: set[str], as_json: bool) -> None:
    """`players` is everyone who was entered, rated or not."""
    if as_json:
        keys = ("matches", "rating", "low", "high", "group")
        rows = [{"name": r.player} | {key: getattr(r, key) for key in keys} for r in rated]
        print(json.dumps({"ratings": rows}))
        return
    rated = sorted(rated, key=lambda rating: rating.group)
    columns = {
        "Player": [rating.player for rating in rated],
        "Matches": [f"{rating.matches:,}" for rating in rated],
        "Rating": [f"{rating.rating:.0f}" for rating in rated],
        "95% interval": [f"{rating.low:.0f} to {rating.high:4.0f}" for rating in rated],
    }
    if (groups := len({rating.group for rating in rated})) > 1:
        columns["Group"] = [str(rating.group) for rating in rated]
    if rated:
        print_table(list(columns), zip(*columns.values(), strict=True), text=["Player"])
    else:
        print("There is no match to rate.")
    if groups > 1:
        print(f"\n{_never_met(groups)}")
    if unrated := sorted(players.difference(columns["Player"])):
        print(f"Not rated, having faced no opponent: {printable(', '.join(unrated))}")


def _times(thinking: Thinking | None) -> list[str]:
    if thinking is None:
        return ["-", "-"]
    return [f"{1000 * seconds:,.1f} ms" for seconds in (thinking.mean, thinking.slowest)]


def _is_provisional(line: Line) -> bool:
    return isinstance(line, LadderLine) and line.provisional


def _never_met(groups: int) -> str:
    return f"These {groups:,} groups never met, so ratings compare only within one."


def _figure(value: float | None, decimals: int = 0) -> str:
    return "-" if value is None else f"{value:z,.{decimals}f}"


def _rating(line: Line) -> str:
    if line.rating is None:
        return "-"
    return f"{line.rating:.0f} ({line.low:4.0f}-{line.high:4.0f})".replace("( ", " (")
