"""The flags that several commands share."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import UserError

if TYPE_CHECKING:
    from referee.cluster import ClusterSettings
    from referee.games import Rules
    from referee.match import TimeControl

DEFAULT_DB = "referee.db"

BOT_HELP = (
    "house:NAME, a folder with a bot.toml, a Python file, the command of a gRPC bot, "
    "stdio:COMMAND, llm:MODEL, or wait for a bot that you start yourself."
)

Game = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="6nimmt, 6nimmt-tactical, 6nimmt-logic, each also with -pro, 11nimmt, "
        "a plug-in's name or Python file, or openspiel:NAME.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
LogJson = Annotated[bool, typer.Option("--log-json", help="Write logs as JSON lines.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Log connections and rounds too.")]
Db = Annotated[
    str,
    typer.Option(
        metavar="PATH_OR_URL", envvar="REFEREE_DB", help="A SQLite file or a database URL."
    ),
]
Seed = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The same seed gives the same deals.")
]
GameOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="KEY=VALUE", help="An option of the game, like rounds=3."),
]
MoveTime = Annotated[str, typer.Option(metavar="TIME", help="Time for each move.")]
Bank = Annotated[str, typer.Option(metavar="TIME", help="Extra time for each match.")]
StartTime = Annotated[str, typer.Option(metavar="TIME", help="Time for a bot to start up.")]
NoClock = Annotated[
    bool, typer.Option("--no-clock", help="Wait for ever, as for a bot at a breakpoint.")
]
BotOutput = Annotated[
    Path | None,
    typer.Option(metavar="DIR_OR_-", help="Keep what bots print in a folder, or show it with -."),
]
Records = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write each match's record as a line of JSON.")
]
RecordsToRead = Annotated[
    str, typer.Argument(metavar="RECORDS", help="A file of records, or - for standard input.")
]
OnlyMatch = Annotated[
    str | None,
    typer.Option(metavar="ID_OR_N", help="Only this match: its id, or its position from 1."),
]
Sandbox = Annotated[
    bool,
    typer.Option("--sandbox", help="Confine hosted bots and their builds. Needs Linux and bwrap."),
]
Cores = Annotated[
    int | None,
    typer.Option(
        min=1, metavar="N", help="How many hosted bots may compute at once.  [default: all cores]"
    ),
]
Processes = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=256,
        metavar="N",
        help="Spread the matches of quick bots over up to N processes, each with its own copies of "
        "the bots. With 1, a bot runs only once.  [default: one per core]",
    ),
]
BotMemory = Annotated[
    str | None,
    typer.Option(
        metavar="SIZE",
        help="Memory for all hosted bots, like 4GB. Idle ones are stopped to stay within it."
        "  [default: half of the machine's, and with uploads at most 2GB]",
    ),
]
Concurrency = Annotated[
    int, typer.Option(min=1, max=10_000, metavar="N", help="The most matches in play at once.")
]
Cluster = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Play on the workers of a Dask scheduler: tls://HOST:PORT or local."
    ),
]
Workers = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=256,
        metavar="N",
        help="Workers of --cluster local.  [default: one per core]",
    ),
]
Tables = Annotated[
    int | None,
    typer.Option(
        min=1, max=256, metavar="N", help="Tables that each worker plays at once.  [default: 1]"
    ),
]
ListenAt = Annotated[
    str | None,
    typer.Option(
        "--listen",
        metavar="HOST:PORT",
        help="Where bots dial in. 0.0.0.0:7466 lets in other machines.  [default: loopback]",
    ),
]
PublicAddress = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="What bots must dial, if a proxy or a name is in front."),
]
BotToken = Annotated[
    str,
    typer.Option(
        "--token",
        metavar="TOKEN",
        envvar="REFEREE_TOKEN",
        show_default=False,
        help="The bot's. Other users can see a command line, so prefer REFEREE_TOKEN.",
    ),
]
Web = Annotated[bool, typer.Option("--web", help="Serve pages for spectators while they play.")]
WebListen = Annotated[
    str | None,
    typer.Option(
        metavar="HOST:PORT", help="Where to serve the pages.  [default: loopback, any port]"
    ),
]
TlsCert = Annotated[Path | None, typer.Option(metavar="FILE", help="A PEM certificate chain.")]
TlsKey = Annotated[Path | None, typer.Option(metavar="FILE", help="Its PEM private key.")]


def game_from(text: str) -> str:
    """The name of a game that the user gives by its name or its file."""
    from referee.games import InvalidRules
    from referee.games.generic.loading import is_game_file, load_game_file
    from referee.games.registry import spec_of

    # Loading a bot would start it, so a forgotten GAME is caught first.
    if is_game_file(text) and _is_python_bot(Path(text)):
        raise UserError(f"{text} is a bot; a GAME belongs in its place, such as 6nimmt")
    try:
        name = load_game_file(Path(text)) if is_game_file(text) else text
        spec_of(name)
    except InvalidRules as error:
        if os.path.isfile(file := Path(text, "game.py")):  # noqa: PTH113 - it never raises
            raise UserError(f"{text} is a folder; the game is its file, {file}") from None
        raise UserError(str(error)) from None
    return name


def smallest_table(game: str) -> int:
    from referee.games.registry import rule_set_of

    return rule_set_of(game_from(game)).seats[0]


def load_game(text: str) -> None:
    """A game's file, or one of OpenSpiel's games with options that are then allowed."""
    from referee.games import InvalidRules
    from referee.games.generic.allowed_options import allow_options, read_flag
    from referee.games.generic.loading import is_game_file

    try:
        game, given = (text, {}) if is_game_file(text) else read_flag(text)
    except InvalidRules as error:
        raise UserError(f"--load-game: {error}") from None
    allow_options(game_from(game), given)


def is_python_game(file: Path) -> bool:
    source = _python_source(file)
    is_game = re.search(rb"from referee\.games import .*\bState\b", source)
    return bool(is_game) and b"nimmt_bot" not in source


def _is_python_bot(file: Path) -> bool:
    source = _python_source(file)
    return b"nimmt_bot" in source and not re.search(rb"\bState\b", source)


def _python_source(file: Path) -> bytes:
    try:
        return file.read_bytes() if file.suffix == ".py" else b""
    except (OSError, ValueError):
        return b""


def options_from(options: list[str] | None) -> dict[str, str]:
    for option in options or ():
        if "=" not in option:
            raise UserError(f"--option takes KEY=VALUE, not {option!r}")
    return dict(option.split("=", 1) for option in options or ())


def rules_from(game: str, seats: int, options: list[str] | None) -> "Rules":
    from referee.games import InvalidRules, make_rules
    from referee.games.generic.allowed_options import allow_options

    given = options_from(options)
    allow_options(game, given)
    try:
        return make_rules(game_from(game), seats, given)
    except InvalidRules as error:
        raise UserError(str(error)) from None


def clock_from(move_time: str, bank: str, start_time: str, no_clock: bool) -> "TimeControl | None":
    from referee.config import values
    from referee.match import TimeControl

    clock = TimeControl(
        checked("--move-time", values.move_seconds, move_time),
        checked("--bank", values.seconds, bank),
        checked("--start-time", values.start_seconds, start_time),
    )
    return None if no_clock else clock


def cluster_from(
    address: str | None, workers: int | None, tables: int | None
) -> "ClusterSettings | None":
    from referee.cluster import ClusterSettings

    if address is None and (workers or tables):
        raise UserError("--workers and --tables need --cluster local")
    return None if address is None else ClusterSettings(address, workers, tables)


def bot_memory_from(text: str | None) -> int | None:
    from referee.config import values

    return None if text is None else int(checked("--bot-memory", values.memory_size, text))


def private_paths(*paths: Path | None) -> tuple[Path, ...]:
    """Of those that a command was given, the ones that no bot may see."""
    return tuple(path for path in paths if path and str(path) != "-")


def checked(flag: str, read: Callable[[str], float], text: str) -> float:
    try:
        return read(text)
    except ValueError as error:
        raise UserError(f"{flag}: {error}") from None
