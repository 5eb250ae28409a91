"""How a turn came about. It holds profiles and private views, so it is for the owner alone."""

from collections.abc import Mapping
from typing import Any

from tertulia.models.request import Request
from tertulia.room.reports import staging_report, usage_report
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn


def backstage(room: RoomState, turn: Turn | None, sent: Mapping[str, Request]) -> dict[str, Any]:
    names = room.public_view().names
    return {
        "turn": turn and _turn(turn, names),
        "commitments": [
            {"name": names[persona], "question": each.question, "view": each.view}
            for persona, views in room.commitments.items()
            if persona in names
            for each in views.values()
        ],
        "sent": [
            {"name": names[persona], "system": request.system, "user": request.user}
            for persona, request in sent.items()
            if persona in names
        ],
    }


def _turn(turn: Turn, names: Mapping[str, str]) -> dict[str, Any]:
    return {
        "status": turn.status,
        "why": turn.why,
        "producer": turn.producer,
        "staging": staging_report(turn.staging, names),
        "confer": turn.confer,
        "notes": [{"name": note.name, "text": note.text} for note in turn.notes if note.text],
        "withheld": [
            {"name": each.name, "text": each.text, "cause": each.cause, "dropped": each.dropped}
            for each in turn.withheld
        ],
        "tools": [
            {"name": names.get(e.persona, ""), "tool": e.tool, "input": e.input, "result": e.result}
            for e in turn.tool_uses
        ],
        "usage": usage_report(turn.spending),
    }
