"""A Swiss: each round pairs the bots that are there, by their points so far."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from referee.formats.base import Draw, FormatTerms, Pairing
from referee.games.deal import derive_seed
from tournaments import Round, swiss_round, swiss_rounds
from tournaments.swiss import FIRST_SWISS_METHOD


@dataclass(frozen=True)
class Swiss:
    terms: FormatTerms

    has_rounds: ClassVar[bool] = True
    pairs_as_it_goes: ClassVar[bool] = True
    breaks_ties_by_buchholz: ClassVar[bool] = True

    @property
    def fewest_bots(self) -> int:
        return self.terms.table if self.terms.exact_tables else self.terms.seats[0]

    @property
    def bye_points(self) -> float:
        return self.terms.tie_points if self.terms.bye is None else self.terms.bye

    def expected_rounds(self, bots: int) -> int:
        return self.planned_rounds(bots)

    def planned_rounds(self, bots: int) -> int:
        return self.terms.rounds or swiss_rounds(max(bots, 2), self.terms.table)

    def next_rounds(self, draw: Draw) -> Pairing:
        terms = self.terms
        round = swiss_round(
            list(draw.bots),
            list(draw.rounds),
            draw.points,
            table=terms.table,
            seed=derive_seed(draw.secret, f"pairing/{len(draw.rounds) + 1}"),
            owners=draw.owners,
            exact_tables=terms.exact_tables,
            smallest=terms.seats[0],
            largest=terms.seats[-1],
            # Seats rotate between a table's matches, so with several there is no run to avoid.
            method=terms.swiss_method if terms.matches == 1 else FIRST_SWISS_METHOD,
        )
        return Pairing([round], draw.planned or self.planned_rounds(draw.field_size))

    def is_over(self, paired: int, planned: int, bots: int) -> bool:
        return 0 < planned <= paired

    def paid_byes(self, rounds: Sequence[Round]) -> Counter[str]:
        # A round in which nobody could play pays nobody.
        return Counter(name for round in rounds if round.tables for name in round.byes)
