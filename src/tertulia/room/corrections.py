"""What is left of a log once the turns and messages that were taken back are gone."""

from collections.abc import Iterable

from tertulia.room import events

# A turn's calls are not among these: what was spent stays spent.
_OF_A_TURN = (
    events.TurnOpened,
    events.PersonaSpoke,
    events.ArtifactWritten,
    events.Conferred,
    events.NoteWritten,
    events.DissentInvited,
    events.Committed,
    events.Withheld,
    events.SeatFailed,
    events.Noticed,
    events.TurnClosed,
)


def standing(log: Iterable[events.Entry]) -> list[events.Entry]:
    kept: list[events.Entry] = []
    for entry in log:
        if isinstance(entry.event, events.TakenBack):
            _take_back(kept, entry.event)
        kept.append(entry)
    return kept


def _take_back(kept: list[events.Entry], taken: events.TakenBack) -> None:
    tail = []
    while kept and kept[-1].seq >= taken.asked:
        tail.append(kept.pop())
    # A turn that was under way when the message came does not answer it, and so stays.
    is_answer = False
    for entry in reversed(tail):
        event = entry.event
        is_answer |= isinstance(event, events.TurnOpened) and event.answers >= taken.asked
        is_question = entry.seq == taken.asked or isinstance(event, events.TurnRequested)
        is_gone = is_answer if isinstance(event, _OF_A_TURN) else is_question and taken.with_message
        if not is_gone:
            kept.append(entry)
