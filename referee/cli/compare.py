"""`referee compare`: is the new bot stronger?"""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options
from referee.cli.overwriting import refuse_other_file
from referee.errors import UserError

if TYPE_CHECKING:
    from referee.series import Compared


def compare(
    game: options.Game,
    new: Annotated[str, typer.Argument(metavar="NEW", help=f"A BOT: {options.BOT_HELP}")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The BOT to compare it with.")],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="An opponent for both; repeat it for a larger table."),
    ] = None,
    seats: Annotated[
        int | None,
        typer.Option(
            min=2,
            metavar="N",
            help="Fill a table of N with copies of the two. It needs far fewer matches.",
        ),
    ] = None,
    margin: Annotated[
        float, typer.Option(metavar="ELO", help="The smallest gain that is worth finding.")
    ] = 20,
    max_matches: Annotated[
        int, typer.Option(min=2, max=1_000_000, metavar="N", help="Give up after this many.")
    ] = 20_000,
    seed: options.Seed = None,
    option: options.GameOptions = None,
    move_time: options.MoveTime = "1s",
    bank: options.Bank = "10s",
    start_time: options.StartTime = "60s",
    no_clock: options.NoClock = False,
    bot_output: options.BotOutput = None,
    records: options.Records = None,
    listen: options.ListenAt = None,
    sandbox: options.Sandbox = False,
    cluster: options.Cluster = None,
    workers: options.Workers = None,
    tables: options.Tables = None,
    cores: options.Cores = None,
    processes: options.Processes = None,
    concurrency: options.Concurrency = 256,
    as_json: options.Json = False,
    log_json: options.LogJson = False,
    verbose: options.Verbose = False,
) -> None:
    """Find out whether a new bot is stronger than an old one.

    NEW and OLD play each other, and each deal again with the sides swapped, until the evidence is
    enough. With --against, they play each deal in turn against the same opponents. NAME=BOT gives
    a bot a name.

    \b
    Examples:
      referee compare 6nimmt new.py old.py
      referee compare 6nimmt ./v2 ./v1 --seats 4
      referee compare 6nimmt ./v2 ./v1 --against house:greedy --against house:expert --margin 10
      referee compare 6nimmt ./v2 ./v1 --cluster local
    """
    if seats and against:
        raise UserError("--seats fills the table with NEW and OLD, so it cannot go with --against")
    seats = 1 + len(against) if against else seats or options.smallest_table(game)
    rules = options.rules_from(game, seats, option)
    clock = options.clock_from(move_time, bank, start_time, no_clock)
    refuse_other_file(records, "records")

    from referee.cli.output.logs import configure_logs
    from referee.cli.output.progress import open_display
    from referee.hosting import VenueSettings, system
    from referee.series import compare_bots, entered_bots, in_turn, side_by_side
    from referee.service.series import open_table
    from referee.transport import bridge
    from tournaments import SequentialTest

    configure_logs(log_json, verbose)
    # At an odd table each side has the odd seat in one match of a pair.
    texts = [new, old, *against] if against else [new, old] * ((rules.seats + 1) // 2)
    bots = list(entered_bots(texts))
    new_name, old_name = bots[0].name, bots[1].name
    if against:
        seatings, copies = in_turn(bots[0], bots[1], bots[2:]), {}
    else:
        seatings = side_by_side(bots[::2], bots[1::2], rules.seats)
        copies = {bot.name: bots[index % 2].name for index, bot in enumerate(bots)}
    try:
        test = SequentialTest(new_name, old_name, margin=margin, copies=copies)
    except ValueError as error:
        raise UserError(f"--margin: {error}") from None
    settings = VenueSettings(
        game=rules.name,
        strict=True,
        cores=cores,
        processes=processes,
        concurrency=concurrency,
        bot_output=bot_output,
        sandbox=sandbox,
        private=options.private_paths(records, bot_output),
    )
    spread = options.cluster_from(cluster, workers, tables)

    async def main() -> "Compared":
        async with open_table(texts, settings, display, listen, seed, records, spread) as table:
            display.weigh(0, 0)
            display.troubles.offer_ask(table.bots, records)
            return await compare_bots(
                table.venue,
                rules,
                table.bots,
                seatings,
                test,
                most_matches=max_matches,
                cores=cores or system.usable_cores(),
                clock=clock,
                seed=seed,
                on_record=table.on_record,
                on_pair=display.weigh,
            )

    with open_display(log_json) as display:
        compared = bridge.run(main)
    if as_json:
        figures = asdict(compared)
        result = {"new": new_name, "old": old_name, **figures.pop("comparison"), "margin": margin}
        print(json.dumps(result | figures))
    else:
        print(*_in_words(compared, new_name, old_name, margin, test.finished), sep="\n")


def _in_words(compared: "Compared", new: str, old: str, margin: float, ended: bool) -> list[str]:
    result = compared.comparison
    verdict = {
        "stronger": f"{new} is stronger than {old}.",
        "not stronger": f"{new} is not stronger than {old} by the margin of {margin:g} Elo.",
        "undecided": "It is undecided: "
        + (
            "the bots only repeat the same matches."
            if ended
            else "raise --max-matches or --margin."
        ),
    }[result.verdict]
    chance = 1 / (1 + 10 ** (-result.difference / 400))
    return [
        verdict,
        f"Difference: {result.difference:+.0f} Elo (95%: {result.low:+.0f} to {result.high:+.0f}), "
        f"after {compared.matches:,} matches ({compared.played:,} played).",
        f"That is: at one table, {new} finishes ahead of {old} {chance:.1%} of the time.",
        f"Log-likelihood ratio: {result.llr:.2f}, "
        f"between bounds of {result.lower_bound:.2f} and {result.upper_bound:.2f}.",
        *(
            f"Beware: {name} forfeited {count:,} of those matches, which count as losses."
            for name, count in compared.forfeits.items()
        ),
    ]
