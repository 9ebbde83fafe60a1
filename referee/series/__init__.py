"""Matches at one table with no database: `referee play` and `referee compare`."""

from referee.series.compare import AllVoid, Compared, compare_bots, in_turn, side_by_side
from referee.series.entries import entered_bots, named_bots, split_name
from referee.series.in_order import OnRecord, in_order
from referee.series.performance import Share, Shares, Thinking
from referee.series.play import Played, Series, play_series
from referee.series.starts import NeverStarted, Starts

__all__ = [
    "AllVoid",
    "Compared",
    "NeverStarted",
    "OnRecord",
    "Played",
    "Series",
    "Share",
    "Shares",
    "Starts",
    "Thinking",
    "compare_bots",
    "entered_bots",
    "in_order",
    "in_turn",
    "named_bots",
    "play_series",
    "side_by_side",
    "split_name",
]
