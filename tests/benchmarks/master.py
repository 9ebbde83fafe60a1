"""How often `house:master` finishes ahead of `house:expert`, at a table of two of each.

Each deal is played twice, with the sides swapped. `make bench` plays a fifth of the deals, and
`python -m tests.benchmarks.master [GAME...]` plays them all, for docs/authors/house-bots.md.
"""

import sys
from statistics import fmean, stdev
from time import thread_time

from nimmt_bot.house.expert import ExpertBot
from nimmt_bot.house.master import MasterBot
from nimmt_bot.rl.table import Table
from referee.games import make_rules
from referee.games.rule_sets import FIRST_SEVEN
from tests.benchmarks.figures import Figure

# The deals and the options. Whole matches cost too much to play in every rule set.
PLANS = dict.fromkeys(FIRST_SEVEN, (40, {"rounds": 1})) | {
    "6nimmt": (90, {}),
    "11nimmt": (240, {"rounds": 1}),
}


def measure():
    figures = []
    for game, (deals, options) in PLANS.items():
        share, _, seconds = duel(game, deals // 5, options)
        name = f"{game}: house:master"
        target = "at least 55" if game == "6nimmt" else "at least 50"
        figures += [
            Figure(f"{name} ahead of house:expert, {deals // 5} deals", 100 * share, "%", target),
            Figure(f"{name}'s CPU time", 1000 * fmean(seconds), "ms a move", "under 50"),
        ]
    return figures


def duel(game, deals, options, seats=4):
    """The master's share, half of its 95% interval, and the CPU seconds of each of its moves."""
    rules, seconds = make_rules(game, seats, options), []

    class Timed(MasterBot):
        def move(self, turn):
            began = thread_time()
            move = super().move(turn)
            seconds.append(thread_time() - began)
            return move

    def share(deal, side):
        bots = {seat: Timed if seat % 2 == side else ExpertBot for seat in range(seats)}
        table = Table(rules, f"{game} deal {deal}".encode(), bots)
        table.let_bots_move()
        masters, experts = table.game.heads[side::2], table.game.heads[1 - side :: 2]
        return fmean(0.5 if own == other else own < other for own in masters for other in experts)

    shares = [(share(deal, 0) + share(deal, 1)) / 2 for deal in range(deals)]
    return fmean(shares), 2 * stdev(shares) / deals**0.5, seconds


if __name__ == "__main__":
    for game in sys.argv[1:] or PLANS:
        deals, options = PLANS[game]
        share, doubt, seconds = duel(game, deals, options)
        interval = f"{share:.1%} ({share - doubt:.1%} to {share + doubt:.1%})"
        times = f"{1000 * fmean(seconds):.0f} | {1000 * max(seconds):.0f}"
        print(f"| `{game}` | {2 * deals} | {interval} | {times} |", flush=True)
