"""What a log still holds of the things that people have removed, and what it should hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tertulia.room import events
from tertulia.room.corrections import taken_by
from tertulia.room.evidence import Document

_Replacements = Iterator[tuple[int, events.Event]]


def replacements(log: Sequence[events.Entry]) -> dict[int, events.Event]:
    """By sequence number. The room reads the same with them, and holds none of what was removed."""
    wanted = dict([*_of_files(log), *_of_briefs(log), *_of_messages(log)])
    return {e.seq: wanted[e.seq] for e in log if wanted.get(e.seq, e.event) != e.event}


def _of_messages(log: Sequence[events.Entry]) -> _Replacements:
    place = {entry.seq: at for at, entry in enumerate(log)}
    erased: set[int] = set()
    for end, entry in enumerate(log):
        if isinstance(taken := entry.event, events.TakenBack) and taken.with_message:
            tail = log[place.get(taken.asked, end) : end]
            erased |= taken_by(taken, tail)
            if tail and isinstance(message := tail[0].event, events.HumanSpoke):
                yield from _of_instructions(message, tail)
    yield from ((seq, events.Erased()) for seq in erased)


def _of_instructions(message: events.HumanSpoke, tail: Sequence[events.Entry]) -> _Replacements:
    said = " ".join(message.text.split())
    for entry in tail:
        if isinstance(opened := entry.event, events.TurnOpened) and opened.staging.standing:
            kept = tuple(
                each
                for each in opened.staging.standing
                if each.author != message.author or " ".join(each.text.split()) not in said
            )
            yield entry.seq, replace(opened, staging=replace(opened.staging, standing=kept))


def _of_files(log: Sequence[events.Entry]) -> _Replacements:
    """The name stays, as a guest must not be shown a notice that names a private file."""
    later: set[str] = set()
    for entry in reversed(log):
        if isinstance(event := entry.event, events.Detached):
            later.add(event.name)
        elif isinstance(event, events.Attached):
            if event.document.name in later:
                yield entry.seq, replace(event, document=Document(event.document.name, ()))
            later.add(event.document.name)


def _of_briefs(log: Sequence[events.Entry]) -> _Replacements:
    sets = [(e.seq, e.event.settings) for e in log if isinstance(e.event, events.SettingsSet)]
    for seq, settings in sets:
        if settings.brief not in sets[-1][1].brief:
            yield seq, events.SettingsSet(replace(settings, brief=""))
