"""`referee ask`: where does a bot now move differently?"""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.cli import options
from referee.text import clipped, counted

if TYPE_CHECKING:
    from referee.authoring.recorded_turns import AskSummary, Difference


def ask(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=options.BOT_HELP)],
    records: options.RecordsToRead,
    seat: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_N",
            help="Whose turns: a bot's name in the records, or a seat from 0."
            "  [default: those of the bot with this BOT's name, or else everybody's]",
        ),
    ] = None,
    match: options.OnlyMatch = None,
    move: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only this move of a match, from 1.")
    ] = None,
    start_time: options.StartTime = "60s",
    bot_output: options.BotOutput = None,
    sandbox: options.Sandbox = False,
    as_json: options.Json = False,
) -> None:
    """Put recorded turns to a bot, and show where it moves differently.

    There is no clock. Whatever the bot answers, each match goes on as it was recorded.

    \b
    Examples:
      referee ask my_bot.py matches.jsonl
      referee ask ./new-bot matches.jsonl --seat ./old-bot --json
      referee ask my_bot.py matches.jsonl --match 3 --move 57 --bot-output -
    """
    from referee.authoring.harness import Candidate
    from referee.authoring.recorded_turns import ask_again, read_questions
    from referee.cli.output.logs import configure_logs
    from referee.cli.output.progress import open_display
    from referee.config import start_seconds
    from referee.hosting import VenueSettings
    from referee.transport import bridge

    configure_logs(as_json=False)
    seconds = options.checked("--start-time", start_seconds, start_time)
    found: list[dict[str, Any]] = []

    def on_difference(difference: "Difference") -> None:
        if as_json:
            found.append(_as_json(difference))
        else:
            _print_difference(difference)

    with open_display(log_json=True) as display:
        settings = VenueSettings(bot_output=bot_output, sandbox=sandbox)
        candidate = Candidate(bot, settings, display.invited)
        questions = read_questions(records, candidate.name, match, seat, move)
        summary = bridge.run(lambda: ask_again(candidate, questions, seconds, on_difference))
    if as_json:
        counts = {"matches": len(summary.matches), "skipped": len(summary.unplayed)}
        print(json.dumps(counts | {"turns": summary.turns, "differences": found}))
    else:
        _print_summary(candidate.name, summary)


def _as_json(difference: "Difference") -> dict[str, Any]:
    from referee.wire import to_dict, write_move

    question, answer, recorded = difference.question, difference.answer, difference.recorded
    return {
        "match": question.record.id,
        "position": question.position,
        "move": answer.step,
        "seat": question.seat,
        "name": question.record.seats[question.seat].name,
        "turn": json.loads(answer.position),
        "was": to_dict(recorded.move),
        "fault": difference.fault,
        "now": to_dict(write_move(answer.move)) if answer.move else None,
        "problem": answer.problem or None,
    }


def _print_difference(difference: "Difference") -> None:
    from referee.wire import read_move

    question, answer, recorded = difference.question, difference.answer, difference.recorded
    name = clipped(question.record.seats[question.seat].name)
    was = f"a fault: {clipped(difference.fault)}" if difference.fault else ""
    print(f"Match {question.position}, move {answer.step}, seat {question.seat} ({name})")
    print(f"  sees {answer.sight}")
    now = answer.in_words(answer.move) if answer.move else f"a fault: {answer.problem}"
    print(f"  was  {was or answer.in_words(read_move(recorded.move))}")
    print(f"  now  {now}\n", flush=True)


def _print_summary(name: str, summary: "AskSummary") -> None:
    matches, turns = counted(len(summary.matches), "match"), counted(summary.turns, "turn")
    print(f"{name} moves differently in {summary.different:,} of {turns} ({matches}).")
    if summary.unplayed:
        print(f"Matches left out, since it does not play their game: {len(summary.unplayed):,}.")
