"""A room's transcript as a file. It holds what was said, and nothing private."""

from typing import Literal

from tertulia.formats.meeting.report import minutes_markdown, sections
from tertulia.languages.catalogues import translator
from tertulia.pages import render_page
from tertulia.room.reports import json_line
from tertulia.room.state import RoomState
from tertulia.text.markdown import as_literal, as_quotation

ExportFormat = Literal["jsonl", "md", "html"]


def export(name: str, room: RoomState, export_format: ExportFormat) -> str:
    lines = room.lines
    if export_format == "jsonl":
        return "".join(
            json_line({"author": line.name, "role": line.role, "text": line.text}) for line in lines
        )
    if export_format == "html":
        return _page(name, room)
    messages, turn_of = [], room.meeting.turn_of if room.meeting else {}
    if room.meeting:
        messages += [minutes_markdown(room, room.meeting, is_linked=True)]
        messages += [f"## {translator(room.language)('minutes.transcript')}\n"]
    for line in lines:
        # In English whatever the language, as the links need a known anchor.
        messages += [f"### Turn {turn_of[line.seq]}\n"] if line.seq in turn_of else []
        messages += [f"**{as_literal(line.name)}**\n\n{as_quotation(line.text)}\n"]
    written = [
        f"## {as_literal(last.title)} (version {last.version})\n\n{as_quotation(last.markdown)}\n"
        for *_, last in room.artifacts.values()
    ]
    return "\n".join([f"# {as_literal(name)}\n", *messages, *written])


def _page(name: str, room: RoomState) -> str:
    """The transcript as one HTML file that loads nothing else."""
    meeting = room.meeting
    return render_page(
        "exchange/page.html.j2",
        name=name,
        say=translator(room.language),
        topic=meeting and meeting.topic,
        sections=meeting and sections(room, meeting),
        lines=[(line, meeting and meeting.turn_of.get(line.seq)) for line in room.lines],
        artifacts=[versions[-1] for versions in room.artifacts.values()],
    )
