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
    events.ToolUsed,
    events.Withheld,
    events.SeatFailed,
    events.Noticed,
    events.TurnClosed,
)
_GIVEN = (events.PersonaSpoke, events.ArtifactWritten)


def standing(log: Iterable[events.Entry]) -> list[events.Entry]:
    """An answer that was replaced stays in its place, as a `SetAside`."""
    log = list(log)
    failed = {entry.event.taken for entry in log if isinstance(entry.event, events.PutBack)}
    kept: list[events.Entry] = []
    for entry in log:
        match event := entry.event:
            case events.TakenBack() if entry.seq not in failed:
                tail = _cut_from(kept, event.asked)
                gone = taken_by(event, tail)
                kept += _without(tail, gone) if event.with_message else _set_aside(tail, gone)
            case events.PutBack():
                tail = _cut_from(kept, event.taken)
                begun = (*_GIVEN, events.NoteWritten, events.Committed)
                kept += _set_aside(tail, {e.seq for e in tail if isinstance(e.event, begun)})
        kept.append(entry)
    return kept


def taken_by(taken: events.TakenBack, tail: Iterable[events.Entry]) -> set[int]:
    """The entries that go, of those from `taken.asked` up to `taken` itself."""
    # A turn that was under way when the message came does not answer it, and so stays.
    is_answer, gone = False, set()
    for entry in tail:
        event = entry.event
        is_answer |= isinstance(event, events.TurnOpened) and event.answers >= taken.asked
        if taken.keeps_turns:
            is_view = isinstance(event, events.Committed) and event.matter == taken.asked
            is_gone = entry.seq == taken.asked or is_view
        elif isinstance(event, _OF_A_TURN):
            is_gone = is_answer
        else:
            follows = isinstance(event, events.TurnRequested | events.SetAside)
            is_gone = taken.with_message and (entry.seq == taken.asked or follows)
        if is_gone:
            gone.add(entry.seq)
    return gone


def _cut_from(kept: list[events.Entry], seq: int) -> list[events.Entry]:
    tail = []
    while kept and kept[-1].seq >= seq:
        tail.append(kept.pop())
    return tail[::-1]


def _without(tail: list[events.Entry], gone: set[int]) -> list[events.Entry]:
    return [entry for entry in tail if entry.seq not in gone]


def _set_aside(tail: list[events.Entry], gone: set[int]) -> list[events.Entry]:
    kept = _without(tail, gone)
    given = [(e, e.event) for e in tail if e.seq in gone and isinstance(e.event, _GIVEN)]
    if given:
        first, aside = given[0][0], events.SetAside(tuple(event for _, event in given))
        kept.append(events.Entry(first.seq, first.time, aside))
    return sorted(kept, key=lambda entry: entry.seq)
