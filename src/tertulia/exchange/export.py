"""A room's transcript as a file. It holds what was said and looked up, and nothing private."""

import re
from copy import copy
from dataclasses import replace
from typing import Literal

from tertulia.formats.meeting.report import ended, minutes_markdown, sections
from tertulia.languages.catalogues import translator
from tertulia.pages import render_page
from tertulia.room import events
from tertulia.room.removals import REMOVED
from tertulia.room.reports import json_line, lookup_report
from tertulia.room.state import RoomState
from tertulia.text.code import as_markdown
from tertulia.text.markdown import as_literal, as_part, as_quotation

ExportFormat = Literal["jsonl", "md", "html"]
_Lookups = dict[int, list[dict[str, str]]]
# A heading such as this, in anyone's text, would take the links that are meant for that turn.
_TURN_HEADING = re.compile(r"^([> ]*)#{1,6} +(?=[*_]*turn[ -]\d+\W{0,9}$)", re.I | re.M)


def export(name: str, room: RoomState, export_format: ExportFormat) -> str:
    lines, lookups = room.lines, _lookups(room)
    if export_format == "jsonl":
        return "".join(
            json_line(
                {"author": line.name, "role": line.role, "text": line.text}
                | ({"lookups": lookups[line.seq]} if line.seq in lookups else {})
            )
            for line in lines
        )
    if export_format == "html":
        return _page(name, room, lookups)
    messages, turn_of = [], room.meeting.turn_of if room.meeting else {}
    if meeting := copy(room.meeting):
        if report := meeting.report:
            meeting.report = replace(report, text=as_part(report.text))
        messages += [_TURN_HEADING.sub(r"\1", minutes_markdown(room, meeting, is_linked=True))]
        messages += [f"## {translator(room.language)('minutes.transcript')}\n"]
    for line in lines:
        # In English whatever the language, as the links need a known anchor.
        messages += [f"### Turn {turn_of[line.seq]}\n"] if line.seq in turn_of else []
        text = _TURN_HEADING.sub(r"\1", line.text) if meeting else line.text
        messages += [f"**{as_literal(line.name)}**\n\n{as_quotation(text)}\n"]
        for each in lookups.get(line.seq, ()):
            messages += [f"*{as_literal(each['author'])} · {as_literal(each['tool'])}*\n"]
            messages += [as_markdown(each[key], "a.text") + "\n" for key in ("input", "result")]
    written = [
        f"## {as_literal(last.title)} (version {last.version})\n\n{as_quotation(last.markdown)}\n"
        for last in _other_documents(room)
    ]
    return "\n".join([f"# {as_literal(name)}\n", *messages, *written])


def _other_documents(room: RoomState) -> list[events.ArtifactWritten]:
    """The latest version of each but a meeting's own, which opens the file."""
    own = room.meeting and room.meeting.report and room.meeting.report.number
    return [versions[-1] for number, versions in room.artifacts.items() if number != own]


def _lookups(room: RoomState) -> _Lookups:
    """The shared lookups, by the reply that they fed: the next in their turn, or else its last."""
    fed: _Lookups = {}
    waiting: list[dict[str, str]] = []
    reply = None
    for entry in room.timeline:
        match event := entry.event:
            case events.ToolUsed(persona, is_shared=True) if event.result != REMOVED:
                if room.files.keys() >= {*event.files}:
                    waiting.append(lookup_report(event, {persona: room.name_of(persona)}))
            case events.PersonaSpoke() | events.TurnClosed():
                has_spoken = isinstance(event, events.PersonaSpoke)
                if waiting and (seq := entry.seq if has_spoken else reply):
                    fed[seq] = [*fed.get(seq, ()), *waiting]
                waiting, reply = [], entry.seq if has_spoken else None
    return fed


def _page(name: str, room: RoomState, lookups: _Lookups) -> str:
    """The transcript as one HTML file that loads nothing else."""
    meeting = room.meeting
    return render_page(
        "exchange/page.html.j2",
        name=name,
        say=translator(room.language),
        topic=meeting and meeting.topic,
        report=meeting and meeting.report,
        ended=meeting and ended(room, meeting),
        is_outdated=meeting and meeting.is_unreported,
        sections=meeting and sections(room, meeting),
        lines=[(line, meeting and meeting.turn_of.get(line.seq)) for line in room.lines],
        lookups=lookups,
        artifacts=_other_documents(room),
    )
