"""Asks one plain assistant on the same model: the control that a panel must beat."""

from tertulia.exchange.transcripts.message import Message
from tertulia.models.base import Collector, Model
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.prompts import render, today
from tertulia.room.events import ArtifactWritten
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn
from tertulia.room.view import Line
from tertulia.text.fitting import clipped
from tertulia.text.thoughts import without_thoughts

NAME = "Assistant"
_MOST_REPLY_TOKENS = 4096


async def ask_assistant(
    room: RoomState, model: Model, caller: Caller, words: int | None = None
) -> Message:
    """Answers with the panel's material but no cast. `words` says how long the answer is to be."""
    window = (await caller.prepare(model)).window
    material = [room.brief]
    material += [f"{f.name}:\n{''.join(p.text for p in f.passages)}" for f in room.files_of(None)]
    material += [f"{last.title}:\n{last.markdown}" for *_, last in room.artifacts.values()]
    given = clipped("\n\n".join(filter(None, material)), window // 4)[0]
    system = render("assistant", "en", today=today(), material=given, words=words)
    *earlier, latest = room.lines
    talk = [f"{'User' if e.role == 'human' else NAME}: {e.text}" for e in (*earlier, latest)]
    asked = clipped("\n\n".join(talk) if earlier else latest.text, window // 3)[0]
    request = Request(system, (), asked, min(window // 4, _MOST_REPLY_TOKENS))
    await caller.call(model, request, reply := Collector())
    text = without_thoughts(reply.text).strip().removeprefix(f"{NAME}:").strip()
    return Message(NAME, text)


def as_read(turn: Turn) -> list[Message]:
    """All that a turn gives the person to read: each bubble, with its author's documents."""

    def text_of(part: Line | ArtifactWritten) -> str:
        return part.text if isinstance(part, Line) else f"---\n{part.markdown}\n---"

    return [
        Message(
            line.name,
            "\n\n".join(text_of(e) for e in turn.given if e.author == line.author),
        )
        for line in turn.replies
    ]
