"""A plug-in game in words and choices."""

import json
from collections.abc import Sequence

from referee.games.base import Move
from referee.games.generic.allowed_options import write_option
from referee.games.generic.model import GenericView, PickAction
from referee.games.generic.rules import GenericRules
from referee.games.guide import Asked, Choice, Guide, Question, listed


def _rules(rules: GenericRules) -> list[str]:
    lines = [f"The game is {rules.name}, for {rules.seats} seats. The highest score wins."]
    if rules.options:
        written = (f"{key} = {write_option(value)}" for key, value in rules.options)
        lines.append(f"Its options: {listed(written)}.")
    return lines + [paragraph for paragraph in rules.text.split("\n\n") if paragraph]


def _primer(rules: GenericRules) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in rules.text.split("\n\n")[:1]]


def _position(rules: GenericRules, view: GenericView, seat: int, names: Sequence[str]) -> list[str]:
    lines = [f"You are seat {seat}."]
    for key, value in view.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        lines += [f"{key}:", *text.splitlines()] if "\n" in text else [f"{key}: {text}"]
    return lines


def _ask(asked: Asked) -> Question:
    legal = zip(asked.decision.actions, asked.decision.labels, strict=True)
    choices = [Choice(str(action), label, PickAction(action)) for action, label in legal]
    return Question("Pick an action.", choices)


def _read(asked: Asked, words: str) -> Move | None:
    """A label will do for its number."""
    legal = zip(asked.decision.actions, asked.decision.labels, strict=True)
    meant = [action for action, label in legal if label.lower() == words]
    return PickAction(meant[0]) if len(meant) == 1 else None


GUIDE = Guide(_rules, _position, _ask, _read, primer=_primer)
