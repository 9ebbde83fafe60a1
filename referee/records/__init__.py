"""What a finished match leaves: its record, in files, replayed, as text and verified."""

from referee.inputs import file_position
from referee.records.files import (
    as_record,
    is_record,
    read_lines,
    read_records,
    record_fields,
    record_line,
)
from referee.records.match_id import derive_match_id
from referee.records.outcomes import (
    LEFT_AT_FIRST_TURN,
    OUTCOME_NAMES,
    RECORD_FORMAT,
    fault_name,
    heads_of,
    incident_name,
    mean_decimals,
    moved_at_failure,
    observation,
    places,
    score_fields,
    score_in_words,
    void_reason,
    with_score,
)
from referee.records.proof import (
    is_signed_receipt,
    receipt_of,
    sign_record,
    withhold_cards,
)
from referee.records.replay import dealt_game, replay_steps
from referee.records.selection import no_such_bot, replayable_records, selected_records
from referee.records.signing import SigningKey, is_signed, json_hash
from referee.records.transcript import transcript_lines
from referee.records.verification import Flaw, verify, verify_withheld

__all__ = [
    "LEFT_AT_FIRST_TURN",
    "OUTCOME_NAMES",
    "RECORD_FORMAT",
    "Flaw",
    "SigningKey",
    "as_record",
    "dealt_game",
    "derive_match_id",
    "fault_name",
    "file_position",
    "heads_of",
    "incident_name",
    "is_record",
    "is_signed",
    "is_signed_receipt",
    "json_hash",
    "mean_decimals",
    "moved_at_failure",
    "no_such_bot",
    "observation",
    "places",
    "read_lines",
    "read_records",
    "receipt_of",
    "record_fields",
    "record_line",
    "replay_steps",
    "replayable_records",
    "score_fields",
    "score_in_words",
    "selected_records",
    "sign_record",
    "transcript_lines",
    "verify",
    "verify_withheld",
    "void_reason",
    "with_score",
    "withhold_cards",
]
