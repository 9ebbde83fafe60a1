"""Takes tournaments out of a database, verifies them, and brings them into another."""

from referee.league.archive.export_lines import (
    LeagueLine,
    LogLine,
    PieceLine,
    TournamentLine,
    VersionLine,
    parse_line,
)
from referee.league.archive.import_source import import_results
from referee.league.archive.spreadsheets import named_tournaments, write_results, write_standings
from referee.league.archive.verdict import Findings, Verdict
from referee.league.archive.verifier import verify_file
from referee.league.archive.write_export import (
    Records,
    export_parts,
    misnumbered_bots,
    write_archive,
)

__all__ = [
    "Findings",
    "LeagueLine",
    "LogLine",
    "PieceLine",
    "Records",
    "TournamentLine",
    "Verdict",
    "VersionLine",
    "export_parts",
    "import_results",
    "misnumbered_bots",
    "named_tournaments",
    "parse_line",
    "verify_file",
    "write_archive",
    "write_results",
    "write_standings",
]
