"""A person's seat in a terminal. Like all that is not a result, it goes to standard error."""

import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import trio

from referee.errors import UserError
from referee.people.player import Player
from referee.people.seat import ChoosingSeat, Slip
from referee.text import printable

_HELP = "Type a choice and press Enter. `rules` shows the rules again, and `quit` ends the match."
_MOST_EXPLAINED = 40


class _Keyboard:
    """Reads the file itself, since a thread that waits in `sys.stdin` would block the exit."""

    def __init__(self) -> None:
        self.turn = trio.Lock()
        """Held by the one who is being asked, when several people share the terminal."""
        self._unread = b""

    async def line(self) -> str:
        while b"\n" not in self._unread:
            try:
                data = await trio.to_thread.run_sync(os.read, 0, 4096, abandon_on_cancel=True)
            except OSError:
                data = b""
            if not (data or self._unread):
                _say("")
                raise UserError("the input ended before the match did")
            self._unread += data or b"\n"
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode(errors="replace").strip()


@asynccontextmanager
async def open_terminal(players: Sequence[Player]) -> AsyncIterator[None]:
    """They play during the block. Leaving it waits until they have been shown the last result."""
    keyboard = _Keyboard()
    async with trio.open_nursery() as nursery:
        for player in players:
            nursery.start_soon(_play, player, keyboard, player is players[0])
        yield
        # The results are not counted, since nobody hears of a match that is over as it begins.
        for player in players:
            while player.seat:
                await player.changed()
        nursery.cancel_scope.cancel()


async def _play(player: Player, keyboard: _Keyboard, shows_rules: bool) -> None:
    while True:
        seat = await player.wait_until(player.needs_attention)
        async with keyboard.turn:
            if shows_rules:
                _say(*seat.guide.rules(seat.rules), "", _HELP)
                shows_rules = False
            _say("", seat.words())
            if seat.is_over:
                player.leave(seat)
            else:
                await _ask(player, seat, keyboard)


async def _ask(player: Player, seat: ChoosingSeat, keyboard: _Keyboard) -> None:
    choices = seat.question.choices if seat.question else []
    if len(choices) > _MOST_EXPLAINED:
        _say(", ".join(choice.key for choice in choices))
    else:
        width = max((len(choice.key) for choice in choices), default=0)
        _say(*(f"  {choice.key:>{width}}  {choice.text}" for choice in choices))
    while seat.question:
        print("> ", end="", file=sys.stderr, flush=True)
        typed = await keyboard.line()
        if typed.lower() == "quit":
            raise KeyboardInterrupt
        if typed.lower() in ("rules", "help", "?"):
            _say(*seat.guide.rules(seat.rules), "", _HELP)
        elif typed:
            try:
                player.choose(seat, typed)
                return
            except Slip as slip:
                _say(f"That cannot be played: {slip}.")


def _say(*lines: str) -> None:
    print(printable("\n".join(lines), keep="\n"), file=sys.stderr, flush=True)
