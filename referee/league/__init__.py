"""Tournaments, leagues and ladders: who is in them, playing them, rulings, and exports.

Exports have their own front door in `archive`, so that a run need not load them.
"""

from referee.league.accounts.invitations import OPEN_PREFIX, Invited
from referee.league.accounts.registration import HOUSE_PREFIX, Accounts, name_or_refuse, named_bot
from referee.league.accounts.renaming import rename_bot
from referee.league.accounts.sessions import LIFETIME
from referee.league.challenges import MOST_BOTS, MOST_FRIENDS, Challenge, Challenger, Challenges
from referee.league.disclosure import (
    EXPORT_READER,
    ORGANISER,
    PUBLIC,
    Audience,
    Disclosure,
    bot_log,
    hidden_tournaments,
    known_bots,
    league_terms,
    shows_cards_in_play,
)
from referee.league.entries.creation import NewEntrant, prepare_entries
from referee.league.entries.qualifiers import field_from_qualifier, find_qualifier
from referee.league.entries.schedule_notes import schedule_notes
from referee.league.file_runs import (
    FinalTable,
    final_tables,
    is_played_out,
    last_address,
    run_file,
    tables_so_far,
)
from referee.league.ladder.epochs import bounds_of
from referee.league.lookup import named_competition
from referee.league.practice import (
    MOST_MATCHES,
    games_on_offer,
    is_guest,
    keep_practice_tidy,
    start_practice,
    tidy_practice,
)
from referee.league.proof.beacon_wait import checked_value, give_beacon
from referee.league.proof.charters import fingerprint_of
from referee.league.results.counted import (
    CountedSeat,
    MatchRulings,
    counted_seats,
    disqualifications,
    exclusions,
    lost_matches,
    meetings,
    rulings_on,
)
from referee.league.results.gradebook import graded_lines
from referee.league.runtime import RecordingWatcher, Runtime
from referee.league.seasons.divisions import division_changes, earliest_next_season, latest_season
from referee.league.startup.confinement import refuse_unconfined
from referee.league.startup.restored import renew_secrets_if_restored
from referee.league.startup.seeds import recover_seed
from referee.league.supervisor import Supervisor
from referee.league.tournament import Tournament, load_tournament
from referee.league.versions.stored_files import unpack, unpack_stored
from referee.league.versions.upload_limits import UploadLimits
from referee.league.versions.uploads import Trial, Uploads, Version
from referee.league.versions.which_plays import deadline_of, hashes_in_use

__all__ = [
    "EXPORT_READER",
    "HOUSE_PREFIX",
    "LIFETIME",
    "MOST_BOTS",
    "MOST_FRIENDS",
    "MOST_MATCHES",
    "OPEN_PREFIX",
    "ORGANISER",
    "PUBLIC",
    "Accounts",
    "Audience",
    "Challenge",
    "Challenger",
    "Challenges",
    "CountedSeat",
    "Disclosure",
    "FinalTable",
    "Invited",
    "MatchRulings",
    "NewEntrant",
    "RecordingWatcher",
    "Runtime",
    "Supervisor",
    "Tournament",
    "Trial",
    "UploadLimits",
    "Uploads",
    "Version",
    "bot_log",
    "bounds_of",
    "checked_value",
    "counted_seats",
    "deadline_of",
    "disqualifications",
    "division_changes",
    "earliest_next_season",
    "exclusions",
    "field_from_qualifier",
    "final_tables",
    "find_qualifier",
    "fingerprint_of",
    "games_on_offer",
    "give_beacon",
    "graded_lines",
    "hashes_in_use",
    "hidden_tournaments",
    "is_guest",
    "is_played_out",
    "keep_practice_tidy",
    "known_bots",
    "last_address",
    "latest_season",
    "league_terms",
    "load_tournament",
    "lost_matches",
    "meetings",
    "name_or_refuse",
    "named_bot",
    "named_competition",
    "prepare_entries",
    "recover_seed",
    "refuse_unconfined",
    "rename_bot",
    "renew_secrets_if_restored",
    "rulings_on",
    "run_file",
    "schedule_notes",
    "shows_cards_in_play",
    "start_practice",
    "tables_so_far",
    "tidy_practice",
    "unpack",
    "unpack_stored",
]
