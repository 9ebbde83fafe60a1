"""Checks and bounds what a plug-in game returns, so that every turn fits in one message."""

import json
from collections.abc import Mapping, Sequence, Set
from typing import Any

from referee.games.generic.model import ChooseAction, GenericView

LARGEST_VIEW = 64 * 1024
"""Bytes of JSON."""
LARGEST_DECISION = 256 * 1024
LONGEST_TEXT = 200
"""Bytes of a label or an announcement. The rest is cut off."""
LARGEST_SCORE = 2_000_000
SCORE_UNITS = 1000
"""Results are stored and ranked as whole heads, fewest first. One point is minus this many."""

_DEEPEST_VIEW = 16
_BYTES_BESIDE_A_LABEL = 8


class BadAnswer(Exception):
    """The game has broken the contract of `State`."""


def checked_view(view: object) -> GenericView:
    """A copy, so that what the game does later cannot change it."""
    if not isinstance(view, Mapping):
        raise BadAnswer(f"a view must be a dict, not {type(view).__name__}")
    copy = GenericView(_copied(view, _DEEPEST_VIEW))
    if (size := len(json.dumps(copy, ensure_ascii=False).encode())) > LARGEST_VIEW:
        raise BadAnswer(f"a view has at most {LARGEST_VIEW:,} bytes of JSON, not {size:,}")
    return copy


def _copied(value: object, depth: int) -> Any:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float):
        if not abs(value) <= 2**53:
            raise BadAnswer(f"a number in a view must lie within 2**53 of 0, unlike {value!r:.40}")
        return value
    if not depth:
        raise BadAnswer(f"a view is nested at most {_DEEPEST_VIEW} deep")
    if isinstance(value, list | tuple):
        return [_copied(item, depth - 1) for item in value]
    if not isinstance(value, Mapping):
        raise BadAnswer(f"a view holds only what JSON has, and no {type(value).__name__}")
    if not all(isinstance(key, str) for key in value):
        raise BadAnswer("the keys in a view must be text")
    return {key: _copied(item, depth - 1) for key, item in value.items()}


def checked_decision(legal: object) -> ChooseAction:
    if not (isinstance(legal, Mapping) and legal):
        raise BadAnswer(f"a waiting seat needs a dict of actions and labels, not {legal!r:.60}")
    for action in legal:
        if type(action) is not int or not 0 <= action < 2**31:
            raise BadAnswer(f"an action is a whole number from 0 to 2**31 - 1, not {action!r:.40}")
    actions = tuple(sorted(legal))
    labels = tuple([checked_text(legal[action]) for action in actions])
    if len("".join(labels).encode()) + _BYTES_BESIDE_A_LABEL * len(labels) > LARGEST_DECISION:
        raise BadAnswer(f"a turn's actions and labels have at most {LARGEST_DECISION:,} bytes")
    return ChooseAction(actions, labels)


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise BadAnswer(f"a label or an announcement must be text, not {text!r:.40}")
    if len(text) <= LONGEST_TEXT and text.isascii() and text.isprintable():
        return text
    from referee.text import printable

    return printable(" ".join(text.split())).encode()[:LONGEST_TEXT].decode(errors="ignore")


def checked_seats(waiting: Sequence[int], seats: int) -> list[int]:
    if not all(type(seat) is int and 0 <= seat < seats for seat in waiting):
        raise BadAnswer(f"only seats 0 to {seats - 1} can be waiting, not {waiting!r:.60}")
    return sorted(set(waiting))


def as_heads(scores: Sequence[float], seats: int) -> list[int]:
    # These would pass for a list of their keys, or for one in any order.
    if isinstance(scores, Mapping | Set):
        raise BadAnswer(f"the scores must be a list by seat, not a {type(scores).__name__}")
    if len(scores) != seats or not all(abs(score) <= LARGEST_SCORE for score in scores):
        raise BadAnswer(
            f"the scores must be {seats} numbers within {LARGEST_SCORE:,} of 0, not {scores!r:.100}"
        )
    return [-round(float(score) * SCORE_UNITS) for score in scores]
