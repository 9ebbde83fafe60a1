"""The list of commands, and how every one of them ends."""

import gc
import os
import sys
from typing import Annotated, ClassVar

import typer

from referee.cli import (
    analyse,
    ask,
    audit,
    check,
    compare,
    connect,
    export,
    import_results,
    judge,
    mcp,
    new,
    options,
    pair,
    play,
    rate,
    run,
    serve,
    show,
    tune,
    verify,
    web,
)
from referee.cli.output.streams import guard_streams
from referee.cli.remote import admin_group, entrant_group
from referee.cli.sections import SectionedGroup
from referee.errors import UserError
from referee.game_timer import start_watchdog
from referee.text import printable


class _ByUser(SectionedGroup):
    sections: ClassVar = {
        "For everyone": ("demo", "play", "show", "verify"),
        "For bot authors": ("new", "check", "compare", "tune", "analyse", "ask", "mcp"),
        "For entrants to a remote referee": ("entrant", "connect"),
        "For organisers": ("run", "serve", "admin", "web", "export", "import", "audit"),
        "Tools that need no referee": ("pair", "rate", "judge"),
    }


app = typer.Typer(
    cls=_ByUser,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

for command in (
    run.demo,
    play.play,
    new.new,
    check.check,
    compare.compare,
    tune.tune,
    ask.ask,
    analyse.analyse,
    connect.connect,
    mcp.mcp,
    run.run,
    serve.serve,
    web.web,
    pair.pair,
    rate.rate,
    export.export,
    judge.judge,
    verify.verify,
    audit.audit,
    show.show,
):
    app.command()(command)
app.command("import")(import_results.import_)
app.add_typer(admin_group)
app.add_typer(entrant_group)


@app.callback(invoke_without_command=True)
def referee(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    load_game: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Run this Python file of a plug-in game, so that the command knows the game. "
            "REFEREE_GAMES can list such files. Or allow the options in "
            "openspiel:NAME,KEY=VALUE.",
        ),
    ] = None,
) -> None:
    """A referee for bot competitions in 6 nimmt!, 11 nimmt! and plug-in games.

    A plug-in game is a Python file, an installed package, or one of OpenSpiel's.

    \b
    Examples:
      referee demo
      referee play 6nimmt my_bot.py house:greedy house:random --matches 100
      referee play openspiel:connect_four human house:random
      referee run tournament.toml
    """
    if version:
        from importlib.metadata import version as installed

        print(f"nimmt-referee {installed('nimmt-referee')}")
        raise typer.Exit
    for file in [*os.environ.get("REFEREE_GAMES", "").split(os.pathsep), *(load_game or ())]:
        if file:
            options.load_game(file)
    if context.invoked_subcommand is None:
        print(context.get_help())


def run_command() -> int:
    """Runs the command in `sys.argv`, and returns its exit status."""
    # gRPC's own log lines would break the rule of one line for one mistake.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Imports and matches make many objects that live on, and few cycles.
    gc.set_threshold(100_000)
    guard_streams()
    start_watchdog()
    try:
        try:
            return int(app(prog_name="referee", standalone_mode=False) or 0)
        finally:
            sys.stdout.flush()
    except UserError as error:
        return _complain(str(error))
    except BrokenPipeError:
        return 1
    except Exception as error:
        if _is_interruption(error):
            return 130
        # Typer keeps the class of its usage errors private.
        if not hasattr(error, "format_message"):
            raise
        if getattr(error, "option_name", None) == "--load-game" and hasattr(error, "possibilities"):
            return _complain("--load-game goes before the command: referee --load-game FILE …")
        message = error.format_message().rstrip(".")
        return _complain(message if message.endswith("?") else f"{message}; see --help")
    finally:
        # Collecting the libraries' objects at exit would take a fifth of a second.
        gc.freeze()


def _is_interruption(error: BaseException | None) -> bool:
    """Ctrl-C in the middle of a library's import can come out as some other error."""
    while error and not isinstance(error, KeyboardInterrupt | typer.Abort):
        error = error.__cause__ or error.__context__
    return error is not None


def _complain(message: str) -> int:
    shown = printable(message, keep="\n")
    print(f"referee: {shown}", file=sys.stderr)
    return 2
