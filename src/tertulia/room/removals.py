"""What a log still holds of the things that people have removed, and what it should hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tertulia.room import events
from tertulia.room.corrections import taken_by
from tertulia.room.documents import Document
from tertulia.text.sentences import split_sentences

_Replacements = Iterator[tuple[int, events.Event]]

REMOVED = "[…]"
_LEAST_QUOTED = 12
_CODE = re.compile(r"(?<![0-9A-Za-z])(?=[\w@.,-]{0,40}[\d@])\w[\w@.,-]{1,80}\w", re.ASCII)
_MAY_QUOTE = (
    events.PersonaSpoke,
    events.ArtifactWritten,
    events.NoteWritten,
    events.Conferred,
    events.Withheld,
    events.Noticed,
)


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
                if taken.keeps_turns:
                    yield from _of_quotations(message, tail, log)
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


def _of_quotations(
    message: events.HumanSpoke, tail: Sequence[events.Entry], log: Sequence[events.Entry]
) -> _Replacements:
    """Replies that stay lose its sentences, and the figures and codes that only it gave."""
    spoken = (entry.event for entry in log if isinstance(entry.event, events.HumanSpoke))
    elsewhere = " ".join(each.text for each in spoken if each is not message)
    sentences = [each for each in split_sentences(message.text) if len(each) >= _LEAST_QUOTED]
    own = [each for each in (*sentences, *_CODE.findall(message.text)) if each not in elsewhere]
    quoted = re.compile(rf"(?<![0-9A-Za-z])(?:{'|'.join(map(re.escape, own))})(?![0-9A-Za-z])")
    for entry in tail if own else ():
        if isinstance(event := entry.event, _MAY_QUOTE):
            event = replace(event, text=quoted.sub(REMOVED, event.text))
            if isinstance(event, events.ArtifactWritten):
                event = replace(event, title=quoted.sub(REMOVED, event.title), wish="")
            yield entry.seq, event
        elif isinstance(event, events.ToolUsed):
            given, result = (quoted.sub(REMOVED, each) for each in (event.input, event.result))
            yield entry.seq, replace(event, input=given, result=result)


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
        elif isinstance(event, events.ToolUsed) and not later.isdisjoint(event.files):
            yield entry.seq, replace(event, input=REMOVED, result=REMOVED)


def _of_briefs(log: Sequence[events.Entry]) -> _Replacements:
    sets = [(e.seq, e.event.settings) for e in log if isinstance(e.event, events.SettingsSet)]
    for seq, settings in sets:
        if settings.brief not in sets[-1][1].brief:
            yield seq, events.SettingsSet(replace(settings, brief=""))
