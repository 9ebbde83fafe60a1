"""`referee new`: start a bot, or a game."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.errors import UserError


def new(
    language: Annotated[
        str,
        typer.Argument(
            metavar="LANGUAGE", help="python, go, typescript, java, rust. For a new game: game."
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    game: Annotated[
        str | None,
        typer.Option("--game", metavar="GAME", help="What the bot is for.  [default: 6nimmt]"),
    ] = None,
) -> None:
    """Write the project of a bot, or of a game, that works at once.

    \b
    Examples:
      referee new python my_bot
      referee play 6nimmt my_bot house:random
      referee new game my_game
      referee new go my_bot --game my_game/game.py
    """
    from referee.games import RULE_SETS
    from referee.submissions import GAME_STARTER, find_starter, write_project

    if language.lower() == "game":
        if game:
            raise UserError("--game says what a new bot is for; `new game` takes only a folder")
        write_project(GAME_STARTER, folder)
        file = _shell_word(folder / GAME_STARTER.bot_file)
        print(
            f"Your game is {folder / GAME_STARTER.bot_file}. Try it:\n\n"
            f"  referee check --game {file}\n"
            f"  referee play {file} {_shell_word(folder / 'bot.py')} house:random"
        )
        return
    starter = find_starter(language)
    write_project(starter, folder)
    bot, played = _shell_word(folder), shlex.quote(game or "6nimmt")
    opponents = " house:random" * (_seats_to_try(game) - 1)
    print(
        f"Your bot is {folder / starter.bot_file}. Try it:\n\n"
        f"  referee play {played} {bot}{opponents}\n"
        f"  referee check {bot}{f' --game {played}' if game else ''}"
    )
    if game and game not in RULE_SETS:
        print("\nIn a plug-in game, the bot's one method is the one that chooses an action.")
    if missing := starter.missing_programs():
        print(
            f"referee: found no {' or '.join(missing)} on PATH; first install {starter.toolchain}",
            file=sys.stderr,
        )


def _seats_to_try(game: str | None) -> int:
    try:
        return options.smallest_table(game) if game else 2
    except UserError:
        # An entrant may know the game only by its name, and a bot needs none of its code.
        return 2


def _shell_word(folder: Path) -> str:
    """Written so that it is taken for neither an option nor another kind of BOT."""
    text = str(folder)
    is_ambiguous = text in ("human", "wait") or text.startswith("-") or ":" in text
    if is_ambiguous and not folder.is_absolute():
        text = f".{os.sep}{text}"
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)
