"""The JSON shapes that outside programs rely on. Fields may be added, never renamed."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict

from tertulia.room.events import ArtifactWritten, ToolUsed
from tertulia.room.staging import Staging
from tertulia.room.turn import Spending, Turn

# Valid inside JSON, but some readers take them for line ends and some terminals for commands.
_TROUBLESOME = re.compile("[\x7f-\x9f\u2028\u2029]")


def json_line(value: object, *, ascii_only: bool = False) -> str:
    text = json.dumps(value, ensure_ascii=ascii_only)
    return _TROUBLESOME.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def staging_report(staging: Staging, names: Mapping[str, str]) -> dict[str, object]:
    return {
        "mode": staging.mode,
        "addressed": [names.get(key, key) for key in staging.addressed],
        "aside": staging.aside,
        "distress": staging.distress,
        "emergency": staging.emergency,
        "artifact": staging.artifact,
        "slots": [
            {
                "persona": names.get(slot.persona, slot.persona),
                "size": slot.size,
                "role": slot.role,
                "sentences": [slot.floor, slot.ceiling],
                "words": slot.words,
                "punch": slot.punch,
                "stress": slot.stress,
            }
            for slot in staging.slots
        ],
        "conferring": [names.get(key, key) for key in staging.conferring],
        "standing": [each.text for each in staging.standing or ()],
        "dials": asdict(staging.dials),
        "suggestions": staging.suggestions,
        "closure": staging.closure,
        "altitude": staging.altitude,
        "pressure": staging.pressure,
        "why": staging.why,
    }


def staging_summary(staging: Staging, names: Mapping[str, str]) -> str:
    """The same for a person to read."""
    slots = [
        f"{names.get(slot.persona, slot.persona)} ({slot.size} {slot.role}"
        + (f", up to {slot.words} words" if slot.words else "")
        + (f", {slot.floor}-{slot.ceiling} sentences" if slot.ceiling and not slot.words else "")
        + (", punch)" if slot.punch else ", stress test)" if slot.stress else ")")
        for slot in staging.slots
    ]
    dials = ", ".join(f"{dial} {level}" for dial, level in asdict(staging.dials).items())
    return f"{staging.why} [{', '.join(slots) or 'held'}; {dials}]"


def artifact_report(artifact: ArtifactWritten) -> dict[str, object]:
    fields = ("title", "text", "number", "version", "filename")
    return {field: getattr(artifact, field) for field in fields}


def lookup_report(use: ToolUsed, names: Mapping[str, str]) -> dict[str, str]:
    author = names.get(use.persona, use.persona)
    return {"author": author, "tool": use.tool, "input": use.input, "result": use.result}


def usage_report(spending: Spending) -> dict[str, object]:
    fields = ("calls", "input_tokens", "output_tokens", "cached_tokens", "cost", "estimated")
    overhead = {"overhead": dict(spending.overhead)} if spending.overhead else {}
    return {field: getattr(spending, field) for field in fields} | overhead


def turn_report(room: str, turn: Turn, names: Mapping[str, str]) -> dict[str, object]:
    return {
        "room": room,
        "status": turn.status,
        "why": turn.why,
        "producer": turn.producer,
        "staging": staging_report(turn.staging, names),
        "replies": [
            {"author": line.name, "text": line.text, "trimmed": line.trimmed}
            for line in turn.replies
        ],
        "notes": [{"author": note.name, "text": note.text} for note in turn.notes if note.text],
        "lookups": [lookup_report(each, names) for each in turn.tool_uses],
        "passed": [each.name for each in turn.withheld if each.dropped],
        "artifacts": [artifact_report(each) for each in turn.artifacts],
        "failures": [
            {"author": seat.name, "model": seat.model, "fault": seat.fault, "message": seat.message}
            for seat in turn.failures
        ],
        "notices": turn.notices,
        "usage": usage_report(turn.spending),
    }
