"""The keys of tournament and league files, as in docs/organisers/tournament-files.md."""

from collections import Counter
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    model_serializer,
    model_validator,
)

from referee.config import values
from referee.config.methods import NEWEST_METHODS, MethodsSection
from referee.config.toml_reader import TOP_LEVEL, Section, parse_toml, validate
from referee.errors import UserError, suggestion
from referee.formats import FORMATS, Format, FormatTerms
from referee.games import GenericRules, InvalidRules, Rules, make_rules
from referee.games.generic.allowed_options import allow_options
from referee.games.generic.loading import MOST_SEATS, find_game, is_game_file, load_game_file
from referee.games.generic.rules import MissingGame, require_game
from referee.games.registry import is_plug_in_name, rule_set_of
from referee.match import WAIT, BotSpec, Limits, TimeControl
from referee.text import is_printable
from tournaments import Placing, Result, match_points
from tournaments.scoring import check_scoring
from tournaments.standings import Buchholz

MOST_MATCHES = 1_000_000
MOST_SEASONS = 1000
_MOST_MATCHES_IN_ALL = 100_000_000
_LONGEST_DESCRIPTION = 20_000
_LADDER_KEYS = ["ends", "every", "max_matches"]
_ROUNDS_KEYS = ["rounds", "matches", "bye", "duplicate", "balanced", "buchholz", "withdraw_after"]


def _scoring(value: Any) -> Any:
    if isinstance(value, str) and value not in (names := ("share", "winner")):
        raise ValueError(f"{value!r:.64} is not a choice or a list; {suggestion(value, names)}")
    check_scoring(value)
    return value


def _format_name(name: str) -> str:
    if name not in FORMATS:
        raise ValueError(f"{name!r:.64} is not a choice; {suggestion(name, FORMATS)}")
    return name


def _patterns(value: Any) -> list[str]:
    patterns = value if isinstance(value, list) else [value]
    if not all(isinstance(pattern, str) and "\0" not in pattern for pattern in patterns):
        raise ValueError('this names folders, as in "submissions/*"; one bot goes under [[bot]]')
    return patterns


def _description(text: str) -> str:
    if len(text) > _LONGEST_DESCRIPTION:
        raise ValueError(f"has at most {_LONGEST_DESCRIPTION:,} characters, not {len(text):,}")
    if not is_printable(" ".join(text.split())):
        raise ValueError("must be printable text")
    return text


def _seed(value: object) -> object:
    return str(value) if type(value) is int else value


def _moment(value: object) -> datetime:
    """A time without a zone is this machine's."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if not isinstance(value, date) or not 2000 <= value.year < 9000:
        raise ValueError("must be a date and time from 2000 on, like 2030-01-31T18:00:00Z")
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return moment if moment.tzinfo else moment.astimezone()


Name = Annotated[str, AfterValidator(values.checked_name)]
FormatName = Annotated[str, AfterValidator(_format_name)]
FilePath = Annotated[str, Field(pattern=r"^[^\x00]+$")]
Rounds = Annotated[int, Field(ge=1, le=1000)]
Matches = Annotated[int, Field(ge=1, le=MOST_MATCHES)]


class ClockSection(Section):
    move: Annotated[float, BeforeValidator(values.move_seconds)] = 1.0
    bank: Annotated[float, BeforeValidator(values.seconds)] = 10.0
    start: Annotated[float, BeforeValidator(values.start_seconds)] = 60.0


class LimitsSection(Section):
    memory: Annotated[int, BeforeValidator(values.memory_size)] = Limits.memory
    processes: Annotated[int, Field(ge=1, le=10_000)] = Limits.processes
    output: Annotated[int, BeforeValidator(values.size)] = Limits.output
    scratch: Annotated[int, BeforeValidator(values.size)] = Limits.scratch
    build_memory: Annotated[int, BeforeValidator(values.memory_size)] = Limits.build_memory


class BotSection(Section):
    name: Name
    run: str | None = None
    owner: Name | None = None
    division: Name | None = None


class FromSection(Section):
    tournament: Name
    top: Annotated[int, Field(ge=1, le=values.MOST_ENTRANTS)]


class Terms(Section):
    """What tournament files and league files have in common."""

    name: Name
    description: Annotated[str, AfterValidator(_description)] | None = None
    game: str
    game_version: Annotated[str, Field(max_length=64)] | None = None
    """Only a plug-in game has one. It is filled in, so that stored terms keep to it."""
    format: FormatName
    table: int
    rounds: Rounds | None = None
    matches: Matches | None = None
    seed: Annotated[str, BeforeValidator(_seed)] | None = Field(None, repr=False)
    options: dict[str, Any] = Field(default_factory=dict)
    clock: ClockSection = ClockSection()
    limits: LimitsSection = LimitsSection()
    build_network: bool = False
    fault_limit: Annotated[int, Field(ge=1, le=1000)] = 3
    scoring: Annotated[str | list[float], BeforeValidator(_scoring)] = "share"
    bye: Annotated[float, Field(ge=0)] | None = None
    exact_tables: bool = False
    balanced: bool = False
    buchholz: Buchholz = "neutral"
    methods: MethodsSection = MethodsSection()
    withdraw_after: Annotated[int, Field(ge=1)] = 3
    anonymous: bool = False
    duplicate: bool = False
    trusted: bool = False
    start: Annotated[datetime, BeforeValidator(_moment)] | None = None
    deadline: Annotated[datetime, BeforeValidator(_moment)] | None = None
    beacon: Annotated[str, AfterValidator(values.checked_line)] | None = None
    open: bool = False
    bots: Annotated[list[str], BeforeValidator(_patterns)] | None = None
    roster: FilePath | None = None
    requirements: FilePath | None = None
    bot: list[BotSection] = Field(default_factory=list, max_length=values.MOST_ENTRANTS)

    @property
    def time_control(self) -> TimeControl:
        return TimeControl(self.clock.move, self.clock.bank, self.clock.start)

    @property
    def hosts_bots(self) -> bool:
        return self.bots is not None or any(bot.run not in (None, WAIT) for bot in self.bot)

    @property
    def matches_per_table(self) -> int:
        """Unless given, as many as there are seats, so that everyone has every seat."""
        return self.matches or self.table

    @property
    def system(self) -> Format:
        """The format that the key `format` names, on these terms."""
        seats = range(2, self.table + 1) if self.lacks_game else rule_set_of(self.game).seats
        tie = self._pay([1] * self.table)
        terms = FormatTerms(
            self.table,
            seats,
            self.rounds,
            self.exact_tables,
            self.bye,
            tie,
            self.matches_per_table,
            self.balanced,
            self.methods.swiss,
        )
        return FORMATS[self.format](terms)

    def with_methods(self, methods: MethodsSection) -> Self:
        """These terms, with `methods` wherever the file names none of its own."""
        return self.model_copy(update={"methods": self.methods.over(methods)})

    def rules(self, seats: int | None = None) -> Rules:
        """Without their plug-in they still serve to show results, and refuse to start a match."""
        if self.game_version and self.lacks_game:
            return GenericRules(self.game, seats or self.table, self.game_version)
        return make_rules(self.game, seats or self.table, self.options)

    def require_game(self) -> None:
        """Raises MissingGame unless matches on these terms can be played here."""
        if self.game_version is not None:
            require_game(self.game, self.game_version)

    @property
    def lacks_game(self) -> bool:
        try:
            self.require_game()
        except MissingGame:
            return True
        return False

    @model_serializer(mode="wrap")
    def _leave_out_no_version(self, dump: Any) -> Any:
        """The terms of the nimmts are hashed, and must stay as earlier releases wrote them."""
        return {k: v for k, v in dump(self).items() if v is not None or k != "game_version"}

    def spec(self, run: str, folder: Path, pinned: str | None = None) -> BotSpec:
        limits = Limits(**self.limits.model_dump())
        packages = folder / self.requirements if self.requirements else None
        return BotSpec(run, folder, limits, self.build_network, None, pinned, packages)

    def upload_spec(self, content_hash: str) -> BotSpec:
        return BotSpec.of_upload(content_hash, Limits(**self.limits.model_dump()))

    def _pay(self, places: list[int]) -> float:
        result = Result(tuple(Placing(str(seat), place) for seat, place in enumerate(places)))
        scoring: Any = self.scoring
        return match_points(result, scoring)[0]

    @model_validator(mode="before")
    @classmethod
    def _name_the_version(cls, data: Any) -> Any:
        game = data.get("game")
        with suppress(InvalidRules):
            if isinstance(game, str) and is_plug_in_name(game) and (kind := find_game(game)):
                return {"game_version": kind.version, **data}
        return data

    @model_validator(mode="before")
    @classmethod
    def _check_options_are_in_place(cls, data: Any) -> Any:
        """The game's options are not in the model, so a key on the wrong side gets no hint."""
        rule_set = None
        with suppress(InvalidRules):
            rule_set = rule_set_of(str(data.get("game")))
        known, options = rule_set.options if rule_set else (), data.get("options")
        for key in known:
            if key in data and key not in cls.model_fields:
                raise ValueError(f"the key {key!r} belongs under [options]")
        for key in options if rule_set and isinstance(options, dict) else ():
            if key in cls.model_fields and key not in known:
                raise ValueError(f"the key {key!r} is in options, and {TOP_LEVEL}")
        return data

    def _check_rules(self) -> None:
        key = "game"
        try:
            seats = rule_set_of(self.game).seats
            key = "options" if self.table in seats else "table"
            self.rules()
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        if not self.lacks_game:
            self._check_rules()
        elif not 2 <= self.table <= MOST_SEATS:
            raise ValueError(f"table: a table has 2 to {MOST_SEATS} seats, not {self.table}")
        if self.roster and self.bots is None:
            raise ValueError('roster: it needs the key bots, as in bots = "submissions/*"')
        if self.duplicate and not self.trusted:
            raise ValueError(
                "duplicate: a replayed deal shows a bot the others' hands, "
                "so it also needs trusted = true"
            )
        if isinstance(self.scoring, list) and len(self.scoring) != self.table:
            raise ValueError(f"scoring: a table of {self.table} needs {self.table} numbers")
        if (self.bye or 0) > (win := self._pay([1, 2])):
            raise ValueError(f"bye: a bye cannot pay more than a win, which pays {win:g}")
        for name, count in Counter(bot.name for bot in self.bot).items():
            if count > 1:
                raise ValueError(f"bot: {count} bots have the name {name!r}")
        return self


class TournamentFile(Terms):
    model_config = ConfigDict(serialize_by_alias=True)

    qualifier: FromSection | None = Field(None, alias="from")
    ends: Annotated[datetime, BeforeValidator(_moment)] | None = None
    every: Annotated[float, BeforeValidator(values.pace_seconds)] | None = None
    max_matches: Annotated[int, Field(ge=1, le=_MOST_MATCHES_IN_ALL)] | None = None

    @model_validator(mode="after")
    def _check_qualifier(self) -> Self:
        if self.qualifier and self.open:
            raise ValueError("open: it would let in the bots that `from` leaves out")
        return self

    def check_sizes(self) -> None:
        if self.qualifier and not (self.bot or self.bots) and self.qualifier.top < self.fewest_bots:
            raise ValueError(f"from.top: tables of {self.table} need {self.fewest_bots} bots")

    @model_validator(mode="after")
    def _check_keys_fit_the_format(self) -> Self:
        if self.system.has_rounds:
            keys, why = _LADDER_KEYS, 'this is only for format = "ladder"'
        else:
            keys, why = _ROUNDS_KEYS, "a ladder has no rounds, and each table plays one match"
        for key in keys:
            if getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"{key}: {why}")
        if self.start and self.ends and self.ends <= self.start:
            raise ValueError("ends: it must come after start")
        return self

    @model_validator(mode="after")
    def _check_no_divisions(self) -> Self:
        for number, bot in enumerate(self.bot, 1):
            if bot.division:
                raise ValueError(f"bot {number}.division: the file has no [[division]]")
        return self

    @property
    def fewest_bots(self) -> int:
        return self.system.fewest_bots

    def check_field(self, bots: int) -> None:
        """Raise ValueError unless that many bots can play."""
        if bots < self.fewest_bots:
            raise ValueError(
                f"table: tables of {self.table} need at least {self.fewest_bots} bots, not {bots}"
            )
        if bots > values.MOST_ENTRANTS:
            raise ValueError(f"a tournament has at most {values.MOST_ENTRANTS:,} bots, not {bots}")
        rounds = self.system.expected_rounds(bots)
        if (total := rounds * (bots // self.table) * self.matches_per_table) > _MOST_MATCHES_IN_ALL:
            raise ValueError(
                f"matches: that makes {total:,} in all, and the limit is {_MOST_MATCHES_IN_ALL:,}"
            )


class DivisionSection(Section):
    name: Name
    size: Annotated[int, Field(ge=2)] | None = None
    format: FormatName | None = None
    table: int | None = None
    rounds: Rounds | None = None
    matches: Matches | None = None


class LeagueFile(Terms):
    seasons: Annotated[int, Field(ge=1, le=MOST_SEASONS)] = 1
    every: Annotated[float, BeforeValidator(values.season_seconds)] | None = None
    """Seconds between the starts of seasons."""
    promote: Annotated[int, Field(ge=0)] = 1
    division: Annotated[list[DivisionSection], Field(min_length=1, max_length=100)]
    """The top one first."""

    def division_file(self, division: DivisionSection, name: str) -> TournamentFile:
        """The terms of one division's tournament. The league gives it its bots and its secret."""
        of_the_league = {"description", "every", "seed", "start", "open", "bots", "bot", "roster"}
        terms = self.model_dump(include=set(Terms.model_fields) - of_the_league)
        terms |= division.model_dump(exclude={"size"}, exclude_none=True)
        return validate(TournamentFile, terms | {"name": name}, f"division {division.name!r}")

    @model_validator(mode="before")
    @classmethod
    def _go_on_if_regular(cls, data: Any) -> Any:
        """A league that starts a season every week is not meant to stop after the first."""
        return {"seasons": MOST_SEASONS, **data} if data.get("every") else data

    @model_validator(mode="after")
    def _check_divisions(self) -> Self:
        names = [division.name for division in self.division]
        for number, division in enumerate(self.division, 1):
            if not FORMATS[division.format or self.format].has_rounds:
                raise ValueError(f"division {number}: a ladder has no end, so it cannot be one")
            if names.count(division.name) > 1:
                raise ValueError(f"division {number}.name: {division.name!r} comes twice")
            try:
                self.division_file(division, self.name)
            except UserError as error:
                raise ValueError(str(error)) from None
        for number, bot in enumerate(self.bot, 1):
            if bot.division and bot.division not in names:
                raise ValueError(
                    f"bot {number}.division: there is no {bot.division!r}; "
                    f"{suggestion(bot.division, names)}"
                )
        return self

    def check_sizes(self) -> None:
        for number, division in enumerate(self.division, 1):
            fewest = self.division_file(division, self.name).fewest_bots
            placed = sum(bot.division == division.name for bot in self.bot)
            if division.size and division.size < max(fewest, placed):
                need = (
                    f"{placed} bots are placed in it" if placed > fewest else f"it needs {fewest}"
                )
                raise ValueError(f"division {number}.size: it is {division.size}, but {need}")


def parse_file(
    text: str, source: str, name: str | None = None, games_in: Path | None = None
) -> TournamentFile | LeagueFile:
    """A file with a [[division]] is a league's. `name` replaces the one in the file.

    A game's Python file is run only with `games_in`, the folder that its path starts from. Give
    that for the organiser's own file, and never for one that came over the network.
    """
    data = parse_toml(text, source) | ({} if name is None else {"name": name})
    is_league = data.keys() & {"division", "divisions", "seasons", "promote"}
    try:
        if games_in and isinstance(game := data.get("game"), str) and is_game_file(game):
            data["game"] = load_game_file(games_in / game)
        allow_options(data.get("game"), data.get("options"))
        file = (
            validate(LeagueFile, data, source)
            if is_league
            else validate(TournamentFile, data, source)
        )
        file.require_game()
    except (InvalidRules, MissingGame) as error:
        raise UserError(f"{source}: game: {error}") from None
    # The models also read stored terms, which must open even if they left too few bots to play.
    try:
        file.check_sizes()
    except ValueError as error:
        raise UserError(f"{source}: {error}") from None
    return file.with_methods(NEWEST_METHODS)


def changed_keys(stored: Terms, given: Terms) -> list[str]:
    before, after = stored.model_dump(), given.with_methods(stored.methods).model_dump()
    return [key for key in before if before[key] != after.get(key)]
