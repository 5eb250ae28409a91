"""A room's transcript as a file. It holds what was said, and nothing private."""

import re
from typing import Literal

from markdown_it import MarkdownIt

from tertulia.exchange.minutes import sections, wording
from tertulia.exchange.pages import render_page
from tertulia.exchange.reports import json_line
from tertulia.room.meeting import Meeting
from tertulia.room.state import RoomState
from tertulia.text.language import Language

ExportFormat = Literal["jsonl", "md", "html"]

_MARKDOWN = MarkdownIt("commonmark")
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>#&!|~]")
_ACTIVE = re.compile(r"(\\*)(<|(?<=!)\[)")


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
        messages += [f"## {wording(room)['transcript']}\n"]
    for line in lines:
        # In English whatever the language, as the links need a known anchor.
        messages += [f"### Turn {turn_of[line.seq]}\n"] if line.seq in turn_of else []
        messages += [f"**{_literal(line.name)}**\n\n{_quoted(line.text)}\n"]
    written = [
        f"## {_literal(last.title)} (version {last.version})\n\n{_quoted(last.markdown)}\n"
        for *_, last in room.artifacts.values()
    ]
    return "\n".join([f"# {_literal(name)}\n", *messages, *written])


def minutes_markdown(room: RoomState, meeting: Meeting, *, is_linked: bool = False) -> str:
    say, heard = wording(room), set(meeting.turn_of.values())
    parts = [f"## {say['question']}\n\n{_quoted(meeting.topic)}\n"]
    for section in sections(room, meeting):
        rows = []
        for entry in section.entries:
            turns = [
                f"[{n}](#turn-{n})" if is_linked and n in heard else str(n) for n in entry.turns
            ]
            unit = say["turns" if len(turns) > 1 else "one_turn"]
            source = f" ({unit} {', '.join(turns)})" if turns else ""
            rows.append(f"- **{entry.label}** {_literal(entry.text)}{source}")
            rows += [f"  - {_literal(note.heading)}: {_literal(note.text)}" for note in entry.notes]
        parts.append(f"## {section.title}\n\n" + "\n".join(rows or [say["nothing"]]) + "\n")
    return "\n".join(parts)


def _page(name: str, room: RoomState) -> str:
    """One file that loads nothing."""
    meeting = room.meeting
    return render_page(
        "page.html.j2",
        name=name,
        language="zh" if room.language is Language.CHINESE else "en",
        say=wording(room),
        topic=meeting and meeting.topic,
        sections=meeting and sections(room, meeting),
        lines=[(line, meeting and meeting.turn_of.get(line.seq)) for line in room.lines],
        artifacts=[versions[-1] for versions in room.artifacts.values()],
    )


def _literal(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def _quoted(text: str) -> str:
    """A block quote, which no open code fence can leave, with HTML and images made text."""
    if _has_html_or_image(text):
        tokens = MarkdownIt("commonmark", {"html": False}).parse(text)
        code = {i for t in tokens if t.type == "fence" and t.map for i in range(*t.map)}
        lines = [line if i in code else _defused(line) for i, line in enumerate(text.split("\n"))]
        text = "\n".join(lines)
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _has_html_or_image(text: str) -> bool:
    tokens = [
        child for token in _MARKDOWN.parse(text) for child in (token, *(token.children or ()))
    ]
    # An image's address may be defined in another message.
    return any(t.type.startswith(("html", "image")) or "![" in t.content for t in tokens)


def _defused(line: str) -> str:
    return _ACTIVE.sub(lambda found: f"{found[1] * 2}\\{found[2]}", line)
