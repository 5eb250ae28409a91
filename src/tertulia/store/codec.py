"""Converts events to stored records and back. Old records are upgraded here, and nowhere else."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from tertulia.errors import InputError, TertuliaError
from tertulia.room import council_events, events, meeting_events

# The stored names are fixed; the classes may be renamed.
KINDS: dict[str, type[events.Event]] = {
    "cast_set": events.CastSet,
    "settings_set": events.SettingsSet,
    "enrolled": events.Enrolled,
    "presence_set": events.PresenceSet,
    "human_named": events.HumanNamed,
    "human_left": events.HumanLeft,
    "human_spoke": events.HumanSpoke,
    "turn_requested": events.TurnRequested,
    "taken_back": events.TakenBack,
    "put_back": events.PutBack,
    "erased": events.Erased,
    "rated": events.Rated,
    "attached": events.Attached,
    "detached": events.Detached,
    "artifact_written": events.ArtifactWritten,
    "conferred": events.Conferred,
    "note_written": events.NoteWritten,
    "dissent_invited": events.DissentInvited,
    "instruction_removed": events.InstructionRemoved,
    "turn_opened": events.TurnOpened,
    "persona_spoke": events.PersonaSpoke,
    "committed": events.Committed,
    "tool_used": events.ToolUsed,
    "withheld": events.Withheld,
    "seat_failed": events.SeatFailed,
    "call_made": events.CallMade,
    "window_learned": events.WindowLearned,
    "noticed": events.Noticed,
    "turn_closed": events.TurnClosed,
    "convened": meeting_events.Convened,
    "contributed": meeting_events.Contributed,
    "ruled": meeting_events.Ruled,
    "phase_declared": meeting_events.PhaseDeclared,
    "adjourned": meeting_events.Adjourned,
    "council_called": council_events.CouncilCalled,
    "council_resumed": council_events.CouncilResumed,
    "submitted": council_events.Submitted,
    "stage_closed": council_events.StageClosed,
}
# The kinds of event after which a turn may be owed.
ASKING_KINDS = (
    "human_spoke",
    "turn_requested",
    "taken_back",
    "convened",
    "council_called",
    "council_resumed",
    "turn_opened",
)
MESSAGE_KINDS = ("human_spoke", "persona_spoke", "council_called")


def _without_the_old_default_history(body: dict[str, Any]) -> dict[str, Any]:
    return {"settings": {k: v for k, v in body["settings"].items() if (k, v) != _OLD_HISTORY}}


_OLD_HISTORY = ("history_tokens", 6000)

# Kind -> the steps that take its body from version 1 to 2, from 2 to 3, and so on.
UPGRADES: dict[str, list[Callable[[dict[str, Any]], dict[str, Any]]]] = {
    "settings_set": [_without_the_old_default_history],
}

_KIND_OF = {event_type: kind for kind, event_type in KINDS.items()}


def encode(event: events.Event) -> tuple[str, int, str]:
    """An event's stored kind, version and JSON body."""
    kind = _KIND_OF[type(event)]
    return kind, len(UPGRADES.get(kind, ())) + 1, json.dumps(asdict(event), ensure_ascii=False)


def decode(kind: str, version: int, body: str) -> events.Event:
    upgrades = UPGRADES.get(kind, [])
    try:
        if version > len(upgrades) + 1:
            raise TertuliaError("A newer Tertulia has written to this room. Update Tertulia.")
        if version == len(upgrades) + 1:
            return _adapter(kind).validate_json(body)
        fields = json.loads(body)
        for upgrade in upgrades[version - 1 :]:
            fields = upgrade(fields)
        return _adapter(kind).validate_python(fields)
    except (AttributeError, KeyError, TypeError, ValueError, InputError):
        return events.Damaged(held_settings=kind == "settings_set")


@cache
def _adapter(kind: str) -> TypeAdapter[events.Event]:
    return TypeAdapter(KINDS[kind])
