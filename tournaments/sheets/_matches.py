"""Turns the rows below a header into results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import comb

from tournaments.ratings import MAX_SEATS
from tournaments.results import Placing, Result
from tournaments.sheets._cells import cell_text, is_blank, label, outcome_in, placing, shown
from tournaments.sheets._layout import Layout, heading, squeezed
from tournaments.sheets._rows import Rows
from tournaments.sheets._scores import ASK_FOR_BEST, Best, Score, places_by, score_in

MAX_PAIRS = 25_000_000  # what rating costs; the most lines at tables of ten stay below it

_FIRST_WINS, _SECOND_WINS, _TIE = ("1", "2"), ("2", "1"), ("1", "1")
_TIES = re.compile(r"(draw|drawn|tie|tied)( \(.*\))?|[dx=½]|0[.,]5|1/2|(½|1/2|0[.,]5)[-:]\3")
_FOR_THE_FIRST_SIDE = {
    **dict.fromkeys(("1-0", "1:0", "1", "w", "win", "won"), _FIRST_WINS),
    **dict.fromkeys(("0-1", "0:1", "0", "l", "loss", "lost"), _SECOND_WINS),
    "+--": ("1", "absent"),
    "--+": ("absent", "1"),
    "*": ("absent", "absent"),
}
_TWO_SCORES = re.compile(r"([\d.,]+)[-:]([\d.,]+)")
_SUMMARY = re.compile("totals?|sum|summe|average|mean|gesamt")


@dataclass(slots=True)
class _Match:
    line: int
    name: str
    """How a message refers to it."""
    deal: str = ""
    placings: dict[str, Placing] = field(default_factory=dict)
    scores: dict[str, Score] | None = None


def results_in(rows: Rows, layout: Layout, best: Best | None) -> list[Result]:
    """Raises ValueError with the line and the cause."""
    if best is None and (layout.columns.keys() & {"score", "players"}):
        raise ValueError(f"the table has scores and no places; {ASK_FOR_BEST}")
    reader, width = _Reader(layout, best), len(layout.header)
    used = [index for found in layout.columns.values() for index in found]
    headings = [heading(layout.header[index]) for index in used]
    for line, row in rows:
        row += [""] * (width - len(row))
        cells = [row[index] for index in used]
        is_header = heading(cells[0]) == headings[0] and list(map(heading, cells)) == headings
        if is_header or not "".join(cells).strip():
            continue  # the header again where two files were joined, or an empty row
        try:
            if "".join(row[width:]).strip():
                raise ValueError("more cells than the header; quote a name that has a separator")
            reader.add(line, row)
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
    matches = list(reader.matches.values())
    for match in matches:
        if len(match.placings) == 1:
            raise ValueError(f"line {match.line}: {match.name} has only one player")
    if sum(comb(len(match.placings), 2) for match in matches) > MAX_PAIRS:
        raise ValueError(f"the matches hold more than {MAX_PAIRS:,} pairs of opponents")
    if best:
        _place_by_scores(matches, best)
    return [Result(tuple(m.placings.values()), m.deal or None) for m in matches if m.placings]


class _Reader:
    def __init__(self, layout: Layout, best: Best | None) -> None:
        self.matches: dict[tuple[str, ...] | int, _Match] = {}
        self._layout, self._columns, self._best = layout, layout.columns, best

    def add(self, line: int, row: list[str]) -> None:
        is_nameless = not self._cell(row, "player").strip() and "winner" not in self._columns
        if is_nameless and any(_SUMMARY.fullmatch(squeezed(cell)) for cell in row):
            return
        match, deal = self._match(line, row), label(self._cell(row, "deal"))
        if deal and match.deal and deal != match.deal:
            raise ValueError(f"{match.name} has two deals, {shown(match.deal)} and {shown(deal)}")
        match.deal = match.deal or deal
        if self._layout.shape == "row per player":
            by_score = "score" in self._columns
            figure = self._cell(row, "score" if by_score else "place")
            _seat(match, self._cell(row, "player"), figure, by_score, self._cell(row, "outcome"))
        else:
            for player, figure, by_score in self._seats(row):
                _seat(match, player, figure, by_score)

    def _cell(self, row: list[str], role: str) -> str:
        found = self._columns.get(role)
        return row[found[0]] if found else ""

    def _match(self, line: int, row: list[str]) -> _Match:
        if "match" not in self._columns:
            return self.matches.setdefault(line, _Match(line, "the match"))
        key = tuple([label(row[index]) for index in self._columns["match"]])
        if key not in self.matches:
            if not any(key):
                raise ValueError("the match is empty; every row needs its match, player and place")
            self.matches[key] = _Match(line, f"match {shown(' '.join(key))}")
        return self.matches[key]

    def _seats(self, row: list[str]) -> Iterator[tuple[str, str, bool]]:
        """For a match that is all in one row: each player, a figure, and whether it is a score."""
        columns, header = self._columns, self._layout.header
        if self._layout.shape == "column per player":
            played = [index for index in columns["players"] if not is_blank(row[index])]
            yield from ((header[index], row[index], True) for index in played)
        elif self._layout.shape == "winner and loser":
            said = cell_text(self._cell(row, "result")).lower()
            drawn = said in ("1", "1.0", "true", "yes", "y") or _TIES.fullmatch(said)
            yield self._cell(row, "winner"), "1", False
            yield self._cell(row, "loser"), "1" if drawn else "2", False
        elif "result" in columns:
            first, second = (row[index] for index in columns["player"])
            figures, by_score = self._verdict(row)
            yield from ((first, figures[0], by_score), (second, figures[1], by_score))
        else:
            figures_at = columns.get("place") or columns["score"]
            for player, figure in zip(columns["player"], figures_at, strict=True):
                if (row[player] + row[figure]).strip():
                    yield row[player], row[figure], "score" in columns

    def _verdict(self, row: list[str]) -> tuple[Sequence[str], bool]:
        """The two sides' figures from a result, and whether they are scores."""
        header, sides = self._layout.header, self._columns["player"]
        text, names = cell_text(self._cell(row, "result")), [cell_text(row[i]) for i in sides]
        said = re.sub(r"\s*([-:\u2013])\s*", r"\1", label(text).lower()).replace("\u2013", "-")
        wins = (_FIRST_WINS, _SECOND_WINS)
        if text in names:
            return wins[names.index(text)], False
        if _TIES.fullmatch(said):
            return _TIE, False
        # Under "winner" a 1 or 2 numbers a side. Elsewhere a 1 or 0 is what the first side scored.
        if squeezed(header[self._columns["result"][0]]) == "winner":
            known = {"1": _FIRST_WINS, "2": _SECOND_WINS}
        else:
            known = _FOR_THE_FIRST_SIDE
        # Where the lowest score wins, 1-0 is a loss for the first side.
        if said in known and not (self._best == "low" and _TWO_SCORES.fullmatch(said)):
            return known[said], False
        titles = [squeezed(header[index]) for index in sides]
        word = squeezed(said).removesuffix("wins").removesuffix("win")
        for fits in str.__eq__, str.startswith, str.endswith:
            named = [fits(title, word) for title in titles]
            if word and not word.isdigit() and named.count(True) == 1:
                # Beside an R for right, an L is for left, and would be read as a loss.
                loser = named.index(False)
                initial = titles[loser][:1]
                meaning = _TIE if _TIES.fullmatch(initial) else known.get(initial, wins[loser])
                if len(word) == 1 and meaning != wins[loser]:
                    break
                return wins[1 - loser], False
        if line := _TWO_SCORES.fullmatch(said):
            if self._best is None:
                raise ValueError(f"the result {shown(text)} is two scores; {ASK_FOR_BEST}")
            return line.groups(), True
        raise ValueError(
            f"the result {shown(text)} does not say who won; write the winner's name, "
            f"{shown(header[sides[0]])}, {shown(header[sides[1]])} or 'draw'"
        )


def _seat(match: _Match, player: str, figure: str, by_score: bool, outcome: str = "") -> None:
    score = score_in(cell_text(figure)) if by_score else None
    played = by_score and outcome.strip().lower() in ("", "played")
    if played and not score and outcome_in(text := cell_text(figure)) == "played":
        raise ValueError(f"the score {shown(text)} is not a number or a time, nor DNF")
    seat = placing(player, "1" if score else figure, outcome)
    if seat.player in match.placings:
        raise ValueError(f"{shown(seat.player)} is in {match.name} twice")
    if len(match.placings) == MAX_SEATS:
        raise ValueError(f"{match.name} has more than {MAX_SEATS:,} players")
    match.placings[seat.player] = seat
    if score and seat.outcome == "played":
        match.scores = match.scores or {}
        match.scores[seat.player] = score


def _place_by_scores(matches: list[_Match], best: Best) -> None:
    """1,234 can be read in two ways. The other scores decide, unless it makes no difference."""
    scored = [(match, match.scores) for match in matches if match.scores]
    readings = {0, 1}
    for match, scores in scored:
        readings -= {way for way in readings for score in scores.values() if score[way] is None}
        if not readings:
            raise ValueError(f"line {match.line}: the scores mix decimal points and decimal commas")
    for match, scores in scored:
        first, *other = (
            places_by([s[way] or 0 for s in scores.values()], best) for way in readings
        )
        if other and other != [first]:
            raise ValueError(
                f"line {match.line}: a score such as 1,234 or 1.234 in {match.name} may be "
                "thousands or a fraction; leave out the thousands separator, or add a decimal"
            )
        for player, place in zip(scores, first, strict=True):
            match.placings[player] = replace(match.placings[player], place=place)
