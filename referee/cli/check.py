"""`referee check`: is a bot, or a game, ready for a tournament?"""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options
from referee.errors import UserError

if TYPE_CHECKING:
    from referee.authoring.readiness import Check, Report

_ROW = "{:<8} {:<{width}} {:<24} {:>5} {:>10} {:>10}"
_GAME_WIDTH = 20


def check(
    bot: Annotated[str | None, typer.Argument(metavar="BOT", help=options.BOT_HELP)] = None,
    game: Annotated[
        list[str] | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="Only this one; repeat it for more.  [default: all that the bot claims]",
        ),
    ] = None,
    option: options.GameOptions = None,
    move_time: options.MoveTime = "1s",
    bank: options.Bank = "10s",
    start_time: options.StartTime = "60s",
    bot_output: options.BotOutput = None,
    sandbox: options.Sandbox = False,
    as_json: options.Json = False,
) -> None:
    """Find out whether a bot, or a game, is ready for a tournament.

    A bot is taken through every kind of decision, a stale move and a dropped connection. Each
    failure comes with what to fix, and the exit status is 0 only if all pass. With --game and no
    BOT, the game itself is checked.

    \b
    Examples:
      referee check ./my-bot
      referee check "stdio:./bot --fast" --game 6nimmt --move-time 200ms
      referee check my_bot.py --json
      referee check --game my_game.py
    """
    games = list(dict.fromkeys(map(options.game_from, game or ())))
    if bot is None:
        _check_game(games, options.options_from(option), as_json)
        return
    if options.is_python_game(Path(bot)):
        raise UserError(f"{bot} is a game; check it with --game {bot}")
    if option:
        raise UserError("--option is for checking a game; a bot is checked with the defaults")
    clock = options.clock_from(move_time, bank, start_time, no_clock=False)
    assert clock is not None

    from referee.authoring.harness import Candidate
    from referee.authoring.readiness import check_bot
    from referee.cli.output.logs import configure_logs
    from referee.cli.output.progress import open_display
    from referee.hosting import VenueSettings
    from referee.transport import bridge

    configure_logs(as_json=False)
    with open_display(log_json=True) as display:
        settings = VenueSettings(bot_output=bot_output, sandbox=sandbox)
        candidate = Candidate(bot, settings, display.invited)
        width = max([_GAME_WIDTH, *map(len, games)])
        on_check = (lambda check: None) if as_json else partial(_print_row, width)
        report = bridge.run(lambda: check_bot(candidate, clock, games, on_check))
    if as_json:
        print(json.dumps({"passed": report.passed} | asdict(report)))
    else:
        _print_summary(report)
    if not report.passed:
        raise typer.Exit(1)


def _check_game(games: list[str], given: dict[str, str], as_json: bool) -> None:
    from referee.games import InvalidRules, check_game

    if len(games) != 1:
        raise UserError("give a BOT to check, or one --game; see --help")
    try:
        checks = check_game(games[0], given)
    except InvalidRules as error:
        raise UserError(str(error)) from None
    passed = all(check.status != "failed" for check in checks)
    if as_json:
        print(json.dumps({"passed": passed, "game": games[0], "checks": [*map(asdict, checks)]}))
    else:
        for check in checks:
            status = check.status.upper() if check.status == "failed" else check.status
            print(f"{status:<8} {check.name}")
            for line in check.problem.splitlines():
                print(f"{'':<11}{line}")
    if not passed:
        raise typer.Exit(1)


def _print_row(width: int, check: "Check") -> None:
    """Prints each check as it ends, since a slow bot takes minutes over them all."""
    if check.name == "hello":
        print(_ROW.format("Result", "Game", "Check", "Turns", "Median", "Slowest", width=width))
    status = check.status.upper() if check.status == "failed" else check.status
    times = ["" if ms is None else f"{ms:,.1f} ms" for ms in (check.median_ms, check.slowest_ms)]
    row = _ROW.format(status, check.game or "", check.name, check.turns or "", *times, width=width)
    print(row.rstrip(), flush=True)


def _print_summary(report: "Report") -> None:
    failed = [check for check in report.checks if check.status == "failed"]
    skipped = [check for check in report.checks if check.status == "skipped"]
    # One mistake usually fails the same check in several games.
    for name in dict.fromkeys(check.name for check in failed):
        first, *others = same = [check for check in failed if check.name == name]
        games = f" ({', '.join(str(check.game) for check in same)})" if first.game else ""
        print(f"\nFAILED {name}{games}")
        where = f"in {first.game}, " if others else ""
        print(f"  Problem: {where}{first.problem}")
        if first.position:
            print(f"  Turn:    {first.position}")
        print(f"  Fix:     {first.fix}")
    if failed and failed[0].game in report.rule_sets[1:] and report.bot.startswith("stdio:"):
        print("\nA stdio bot claims every game unless it says hello. --game checks only some.")
    if skipped:
        count = "1 check was" if len(skipped) == 1 else f"{len(skipped)} checks were"
        print(f"\n{count} skipped: {skipped[0].problem}")
    if report.game_failure:
        print(f"\nThe game failed, which cut a match short:\n{report.game_failure}")
    if report.output and not report.passed:
        staged = any(check.name == "stale move" and check.turns for check in report.checks)
        note = " (the check itself staged late moves and a lost connection)" if staged else ""
        print(
            f"\nThe end of its output{note}:", *(f"  | {line}" for line in report.output), sep="\n"
        )
    passed = len(report.checks) - len(failed) - len(skipped)
    print(f"\n{report.bot} passed {passed} of {len(report.checks)} checks.")
