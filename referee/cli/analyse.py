"""`referee analyse`: a bot's worst moves."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import typer

from referee.cli import options
from referee.cli.overwriting import refuse_other_file
from referee.errors import UserError
from referee.text import counted, printable

if TYPE_CHECKING:
    from referee.analysis import Mistake, PlayedSeat, Report

_MOST_EFFORT = 100


def analyse(
    records: options.RecordsToRead,
    bot: Annotated[str, typer.Option(metavar="NAME", help="The bot's name in the records.")],
    top: Annotated[int, typer.Option(min=0, metavar="N", help="How many moves to list.")] = 10,
    match: options.OnlyMatch = None,
    replays: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the listed moves' replays here, and link to them."),
    ] = None,
    pages: Annotated[
        str | None, typer.Option(metavar="URL", help="Link to the pages at this address instead.")
    ] = None,
    effort: Annotated[
        float, typer.Option(metavar="X", help="Play this many times as many games ahead.")
    ] = 1.0,
    as_json: options.Json = False,
) -> None:
    """Rank a bot's worst moves in 6 nimmt! or 11 nimmt!

    A move's loss is the heads that it was expected to cost. It is judged only from what its seat
    could see, so bad luck is no mistake.

    \b
    Examples:
      referee analyse matches.jsonl --bot my_bot.py
      referee analyse matches.jsonl --bot my_bot.py --top 5 --replays replays
    """
    from rich.console import Console
    from rich.progress import track

    from referee.analysis import report_on, seats_of
    from referee.records import file_position, replayable_records

    if not 0 < effort <= _MOST_EFFORT:
        raise UserError(f"--effort must be above 0 and up to {_MOST_EFFORT}, not {effort:g}")
    if replays and pages:
        raise UserError("--replays and --pages both say where links lead; give one of them")
    seats = seats_of(bot, dict(replayable_records(records, match)), file_position(records))
    if replays:
        _write(replays)
    console = Console(stderr=True)
    quiet = not console.is_terminal
    report = report_on(
        track(seats, "Analysing", console=console, transient=True, disable=quiet), effort
    )
    listed = [
        (played, mistake, _link(report, played, mistake, replays, pages))
        for played, mistake in report.worst_first[:top]
    ]
    if as_json:
        moves = [_as_json(*each) for each in listed]
        counts = {"bot": bot, "matches": report.matches, "turns": report.turns}
        print(json.dumps(counts | {"moves": moves, "kinds": list(map(vars, report.kinds))}))
        return
    _print_report(bot, report, listed)
    if listed and not (replays or pages):
        played = listed[0][0]
        show = f"referee show {shlex.quote(records)} --match {played.position}"
        print("\nTo write those replays, add --replays DIR. For the first alone:")
        print(printable(f"  {show} --html {_file_name(played)}"))


def _file_name(played: "PlayedSeat") -> str:
    return f"match-{played.position}.html"


def _link(
    report: "Report",
    played: "PlayedSeat",
    mistake: "Mistake",
    replays: Path | None,
    pages: str | None,
) -> str:
    """The move's address. With `replays`, this writes the file that it names."""
    page = _file_name(played)
    if pages:
        page = f"{pages.rstrip('/')}/matches/{quote(played.record.id, safe='')}"
    elif replays:
        own = [each.mark(played.seat) for where, each in report.worst_first if where is played]
        _write(replays, played, own)
        page = (replays / page).resolve().as_uri()
    return f"{page}#move={mistake.move}&seat={played.seat}"


def _write(
    folder: Path, played: "PlayedSeat | None" = None, marks: Sequence[dict[str, Any]] = ()
) -> None:
    """Makes the folder, and the replay in it if a match is given."""
    from referee.web import replay_file

    try:
        folder.mkdir(parents=True, exist_ok=True)
        if played:
            refuse_other_file(file := folder / _file_name(played), "replay")
            file.write_text(
                replay_file(played.record, None, {played.seat: marks}), encoding="utf-8"
            )
    except OSError as error:
        raise UserError(f"cannot write in {folder}: {error.strerror}") from None


def _as_json(played: "PlayedSeat", mistake: "Mistake", link: str) -> dict[str, Any]:
    from referee.wire import to_dict, write_move

    return {
        "match": played.record.id,
        "position": played.position,
        "move": mistake.move,
        "seat": played.seat,
        "played": to_dict(write_move(mistake.played)),
        "better": to_dict(write_move(mistake.better)),
        "loss": mistake.loss,
        "kind": mistake.kind,
        "link": link,
    }


def _print_report(
    bot: str, report: "Report", listed: list[tuple["PlayedSeat", "Mistake", str]]
) -> None:
    from referee.analysis import KINDS
    from referee.cli.output.tables import print_table

    mistakes, turns = counted(len(report.worst_first), "mistake"), counted(report.turns, "move")
    print(f"{printable(bot)} made {mistakes} in {turns} ({counted(report.matches, 'match')}).")
    for played, mistake, link in listed:
        where = f"Match {played.position}, move {mistake.move}"
        print(f"\n{where}: {mistake.loss:.1f} heads ({mistake.kind})")
        print(f"  played  {mistake.played}\n  better  {mistake.better}\n  {printable(link)}")
    if report.kinds:
        print()
        rows = [
            [each.kind, f"{each.moves:,}", f"{each.loss:,.1f}", KINDS[each.kind]]
            for each in report.kinds
        ]
        print_table(["Kind", "Moves", "Heads", "Meaning"], rows, text=["Kind", "Meaning"])
