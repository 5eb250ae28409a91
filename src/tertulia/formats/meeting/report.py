"""A meeting's result: its document, as sections that every face shows alike, and its report."""

from dataclasses import asdict, dataclass

from tertulia.room.meeting import Meeting
from tertulia.room.minutes import Item
from tertulia.room.reports import usage_report
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.text.markdown import as_literal, as_quotation

# English, then Chinese.
_WORDING = {
    "question": ("The question", "议题"),
    "decisions": ("Decisions", "决定"),
    "actions": ("Next actions", "下一步"),
    "concerns": ("Concerns", "疑虑"),
    "open": ("Open questions", "未决问题"),
    "options": ("Options still on the table", "尚未决定的方案"),
    "rejected": ("Rejected", "已否决"),
    "answered": ("Questions answered", "已回答的问题"),
    "nothing": ("Nothing was decided.", "没有做出任何决定。"),
    "reason": ("Why", "理由"),
    "parked": ("Parked", "搁置"),
    "amendment": ("Amended by {}", "{}补充"),
    "challenge": ("Dissent from {}", "{}反对"),
    "answer": ("Reply from {}", "{}回应"),
    "source": ("See", "参见"),
    "turns": ("turns", "发言"),
    "one_turn": ("turn", "发言"),
    "turn": ("Turn", "发言"),
    "transcript": ("Transcript", "会议记录"),
}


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


def wording(room: RoomState) -> dict[str, str]:
    return {key: pair[room.language is Language.CHINESE] for key, pair in _WORDING.items()}


def sections(room: RoomState, meeting: Meeting) -> list[Section]:
    """Every item is in exactly one. Of the empty ones, only the decisions are kept."""
    say = wording(room)
    keys = ("decisions", "actions", "concerns", "open", "options", "rejected", "answered")
    made = {key: Section(key, say[key], []) for key in keys}
    for item in meeting.minutes.items.values():
        why = say["parked" if item.status == "parked" else "reason"]
        notes = [Note(say["source"], item.source)] if item.source else []
        notes += [Note(why, item.reason)] if item.reason else []
        notes += [Note(say[each.move].format(each.name), each.text) for each in item.remarks]
        made[_section_of(item)].entries.append(Entry(item.label, item.text, item.turns, notes))
    return [each for each in made.values() if each.entries or each.key == "decisions"]


def ended(room: RoomState, meeting: Meeting) -> str | None:
    """None while it runs."""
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
        "turns": len(turns),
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
    say, heard = wording(room), set(meeting.turn_of.values())
    parts = [f"## {say['question']}\n\n{as_quotation(meeting.topic)}\n"]
    for section in sections(room, meeting):
        rows = []
        for entry in section.entries:
            turns = [
                f"[{n}](#turn-{n})" if is_linked and n in heard else str(n) for n in entry.turns
            ]
            unit = say["turns" if len(turns) > 1 else "one_turn"]
            source = f" ({unit} {', '.join(turns)})" if turns else ""
            rows.append(f"- **{entry.label}** {as_literal(entry.text)}{source}")
            rows += [
                f"  - {as_literal(note.heading)}: {as_literal(note.text)}" for note in entry.notes
            ]
        parts.append(f"## {section.title}\n\n" + "\n".join(rows or [say["nothing"]]) + "\n")
    return "\n".join(parts)
