"""The turns and events that the library returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from tertulia.exchange.transcripts.message import Message
from tertulia.room import signals


@dataclass(frozen=True)
class Turn:
    # One of answered, held, failed and stopped. For the last three, `why` gives the cause.
    status: str
    why: str
    replies: tuple[Message, ...]
    # As `tertulia ask --json` prints it.
    report: dict[str, Any]


@dataclass(frozen=True)
class Event:
    """News of a turn. A draft replaces its author's last draft; an empty one withdraws it."""

    kind: Literal["draft", "reply", "note", "lookup", "artifact", "notice", "progress"]
    text: str
    # A persona's name, or an artifact's title.
    author: str = ""
    # True for a draft of a document, which will come whole as an artifact.
    is_document: bool = False


Listener = Callable[[Event], None]


def viewer(listener: Listener | None) -> signals.Viewer:
    def show(signal: signals.Signal) -> None:
        if listener and (event := _event(signal)):
            listener(event)

    return show


def _event(signal: signals.Signal) -> Event | None:
    match signal:
        case signals.Draft():
            return Event("draft", signal.text, signal.name, signal.is_document)
        case signals.Noted() if signal.text:
            return Event("note", signal.text, signal.name)
        case signals.LookedUp():
            return Event("lookup", f"{signal.tool}: {signal.input}\n{signal.result}", signal.name)
        case signals.Passed():
            return Event("draft", "", signal.name)
        case signals.Spoken():
            return Event("reply", signal.text, signal.name)
        case signals.Delivered():
            return Event("artifact", signal.text, signal.title)
        case signals.Notice():
            return Event("notice", signal.text)
        case signals.Progress():
            return Event("progress", signal.label)
        case signals.HandedIn():
            done = "gave no" if signal.has_failed else "handed in its"
            return Event("progress", f"{signal.name} {done} {signal.round}.", signal.name)
    return None
