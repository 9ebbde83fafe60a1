"""A seat that is played by choices: by a person in a terminal or a browser, or by an agent."""

from referee.people.link import open_seat
from referee.people.names import by_seat, in_browser, with_you
from referee.people.player import Player
from referee.people.seat import ChoosingSeat, Slip
from referee.people.terminal import open_terminal

__all__ = [
    "ChoosingSeat",
    "Player",
    "Slip",
    "by_seat",
    "in_browser",
    "open_seat",
    "open_terminal",
    "with_you",
]
