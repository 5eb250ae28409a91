"""A meeting's result: its document, as sections that every interface shares, and its report."""

import re
from dataclasses import asdict, dataclass

from tertulia.languages.catalogues import translator
from tertulia.room.meeting import Meeting
from tertulia.room.minutes import Item
from tertulia.room.reports import usage_report
from tertulia.room.state import RoomState
from tertulia.text.markdown import as_literal, as_quotation

# Without the talk beside it, a turn's number would lead nowhere.
_LINKS = re.compile(r" ?\\\[(?:\[\d+\]\(#turn-\d+\)(?:, )?)+\\\]")


@dataclass(frozen=True)
class Note:
    heading: str
    text: str


@dataclass(frozen=True)
class Entry:
    label: str
    text: str
    turns: list[int]
    notes: list[Note]


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    entries: list[Entry]


def sections(room: RoomState, meeting: Meeting) -> list[Section]:
    """Sorts each item into one section. Empty sections are dropped, except the decisions."""
    say = translator(room.language)
    keys = ("decisions", "actions", "concerns", "open", "options", "rejected", "answered")
    made = {key: Section(key, say(f"minutes.{key}"), []) for key in keys}
    heard = set(meeting.turn_of.values())
    for item in sorted(meeting.minutes.items.values(), key=lambda item: -item.gravity):
        why = say("minutes.parked" if item.status == "parked" else "minutes.reason")
        notes = [Note(say("minutes.grade"), say(f"minutes.{item.grade}"))] if item.grade else []
        notes += [Note(say("minutes.source"), item.source)] if item.source else []
        notes += [Note(why, item.reason)] if item.reason else []
        notes += [
            Note(say(f"minutes.{each.move}", name=each.name), each.text) for each in item.remarks
        ]
        turns = [turn for turn in item.turns if turn in heard]
        made[_section_of(item)].entries.append(Entry(item.label, item.text, turns, notes))
    return [each for each in made.values() if each.entries or each.key == "decisions"]


def ended(room: RoomState, meeting: Meeting) -> str | None:
    """How the meeting ended, or None while it runs."""
    if meeting.ending or room.unanswered is not None or not room.turns:
        return meeting.ending
    last = room.turns[-1]
    return "budget" if last.over_budget else "failed" if last.status == "failed" else "stopped"


def meeting_report(
    name: str, room: RoomState, meeting: Meeting, document: str
) -> dict[str, object]:
    items, turns = meeting.minutes.items.values(), meeting.contributions
    return {
        "room": name,
        "ended": ended(room, meeting),
        "turns": meeting.turns_used,
        "passes": sum(not each.was_heard and each.refusal != "failed" for each in turns),
        "refused": sum(each.refusal not in (None, "failed") for each in turns),
        "document": document,
        "settled": [item.text for item in meeting.minutes.closed if item.status == "settled"],
        "open": [i.text for i in items if i.status in ("open", "parked") and i.kind != "action"],
        "usage": usage_report(room.spending),
    }


def meeting_view(room: RoomState, meeting: Meeting) -> dict[str, object]:
    lines = {turn: seq for seq, turn in meeting.turn_of.items()}
    return {
        "topic": meeting.topic,
        "phase": meeting.phase,
        "ended": ended(room, meeting),
        "turn_limit": meeting.turn_limit,
        "turns_used": meeting.turns_used,
        "report": meeting.report and [meeting.report.number, meeting.report.version],
        "outdated": bool(meeting.report) and meeting.is_unreported,
        "turns": [
            {
                "author": each.persona,
                "move": each.move,
                "refusal": each.refusal,
                "id": lines.get(at),
            }
            for at, each in enumerate(meeting.contributions, 1)
        ],
        "sections": [asdict(each) for each in sections(room, meeting)],
    }


def _section_of(item: Item) -> str:
    if item.kind == "action":
        return "actions"
    if item.status == "rejected":
        return "rejected"
    if item.kind == "concern":
        return "concerns"
    if item.status == "settled":
        return "decisions" if item.kind == "option" else "answered"
    return "options" if (item.kind, item.status) == ("option", "open") else "open"


def minutes_markdown(room: RoomState, meeting: Meeting, *, is_linked: bool = False) -> str:
    """The meeting's document: what the moderator wrote, if anything, and then the minutes."""
    say, why = translator(room.language), ended(room, meeting)
    parts = [f"*{say(f'minutes.ran_out.{why}')}*\n"] if why in ("turn_limit", "budget") else []
    if report := meeting.report:
        text = report.text if is_linked else _LINKS.sub("", report.text)
        stale = [f"*{say('minutes.outdated')}*\n"] if meeting.is_unreported else []
        appendix = f"---\n\n# {say('minutes.appendix')}\n"
        # That it ran out bears on the verdict only if something is left undecided.
        rest = [*parts, appendix] if meeting.minutes.undecided else [appendix, *parts]
        parts = [f"{text}\n", *stale, *rest]
    parts.append(f"## {say('minutes.question')}\n\n{as_quotation(meeting.topic)}\n")
    return "\n".join([*parts, ledger_markdown(room, meeting, is_linked=is_linked)])


def ledger_markdown(room: RoomState, meeting: Meeting, *, is_linked: bool = False) -> str:
    say, parts = translator(room.language), []
    for section in sections(room, meeting):
        rows = []
        for entry in section.entries:
            turns = [f"[{n}](#turn-{n})" if is_linked else str(n) for n in entry.turns]
            unit = say("minutes.turns", count=len(turns))
            source = f" ({unit} {', '.join(turns)})" if turns else ""
            rows.append(f"- **{entry.label}** {as_literal(entry.text)}{source}")
            rows += [
                f"  - {as_literal(note.heading)}: {as_literal(note.text)}" for note in entry.notes
            ]
        parts.append(f"## {section.title}\n\n" + "\n".join(rows or [say("minutes.nothing")]) + "\n")
    return "\n".join(parts)
