"""What a seat is asked to do in this turn: the staging, put into words.

A seat gets one job, chosen here, so that no two lines of a prompt can pull against each other.
"""

import re
from dataclasses import dataclass

from tertulia.models.base import Traits
from tertulia.producer.standing import Standing
from tertulia.prompts import render
from tertulia.replies.evidence import as_evidence
from tertulia.replies.reply_check import refused_try
from tertulia.replies.stances import related_views, stance_of
from tertulia.room.events import NoteWritten
from tertulia.room.staging import Slot, Staging
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.text.length import CHINESE_CHARACTERS_A_WORD
from tertulia.text.prose import abridged
from tertulia.text.sentences import split_sentences

_ENDING_SHOWN = 200
# Put to a model again, they come back at the start of its reply.
_OPENING_MENTIONS = re.compile(r"\A(?:@\S+\s+)+")
# Models run over, and a reply that ends by itself reads better than a cut one.
_SHARE_ASKED_FOR, _SHARE_AFTER_AN_OVERRUN = 0.52, 0.46
# Up to this many sentences, the count is worth saying too.
_FEW_SENTENCES = 7


@dataclass(frozen=True)
class Directive:
    text: str
    # The part that must not be read aloud, which leaves out what it quotes.
    instructions: str


def directive(
    room: RoomState, slot: Slot, traits: Traits, *, again: bool = False, may_write: bool = False
) -> Directive:
    """`again` is for a second try, after a reply that held nothing."""
    turn, staging, latest = room.turns[-1], room.turns[-1].staging, room.last_message
    owed = (line.text for line in reversed(room.lines) if line.seq == staging.open_question)
    names = {persona.card.id: persona.card.name for persona in room.cast.personas}
    before = [other.persona for other in staging.slots[: staging.slots.index(slot)]]
    earlier = [names[key] for key in before if key in names and key not in turn.silent]
    answering = earlier[-1] if earlier else room.lines[-1].name if room.lines else ""
    stance = stance_of(room, slot.persona)
    asked = " ".join(line.text for line in turn.messages)
    views = related_views(room, slot.persona, asked) if room.settings.ground else []
    refused = refused_try(room, slot)
    standing = Standing.among(staging.standing or (), latest.author if latest else None)
    notes = [
        (note.name, note.persona == slot.persona, as_evidence(note.text))
        for note in sorted(turn.notes, key=lambda note: staging.conferring.index(note.persona))
        if note.text and (slot.role == "lead" or note.persona == slot.persona)
    ]
    text = render(
        "directive",
        "small" if traits.small else "en",
        job=_job(room, slot, is_first=not earlier),
        slot=slot,
        name=names[slot.persona],
        staging=staging,
        length=length_asked(room, slot),
        most=_sentences_asked(slot, staging),
        closes=slot == max(staging.slots, key=lambda s: (s.contests, s.role == "lead")),
        owed=abridged(next(owed, "")) if staging.open_question else "",
        asker=room.humans[latest.author] if latest and len(room.people) > 1 else None,
        question=abridged(_OPENING_MENTIONS.sub("", latest.text)) if latest else "",
        renamed=[(room.humans[key], former) for key, former in room.former_names.items()],
        earlier=earlier,
        answering=answering if staging.onward else "",
        called=bool(turn.called),
        has_files=bool(room.files_of(None) or room.files_of(slot.persona)),
        has_documents=bool(room.artifacts),
        may_write=may_write,
        notes=notes,
        may_invite_dissent=may_write and bool(dissenters(room)),
        standing=standing.passed_on,
        in_earnest=staging.tender or standing.on("jokes") is not None,
        unfinished=" ".join(split_sentences(unfinished(room, slot))[-1:])[-_ENDING_SHOWN:],
        foreign=is_foreign(room) and not standing.on("language"),
        again=again,
        chosen_challenge=room.settings.challenge is not None or standing.on("challenge"),
        is_forgetful=traits.is_forgetful,
        stance=stance.view if stance else "",
        views=views,
        refused=refused.cause if refused else "",
    )
    instructions = text
    for quoted in filter(
        None, (*(note for *_, note in notes), *views, stance.view if stance else "")
    ):
        instructions = instructions.replace(re.sub(r"\n{3,}", "\n\n", quoted), "\n")
    return Directive(text, instructions)


def _job(room: RoomState, slot: Slot, *, is_first: bool) -> str:
    turn, staging = room.turns[-1], room.turns[-1].staging
    is_lead = slot.role == "lead" or (is_first and slot.role != "setup")
    # The first that applies.
    jobs = {
        "distress": staging.distress,
        "go_on": bool(unfinished(room, slot)),
        "onward": staging.onward,
        "farewell": staging.closure == "farewell",
        "condense": staging.condenses,
        "scene": (staging.in_scene or room.cast.style == "fiction") and not staging.artifact,
        "document": staging.artifact and slot.role == "lead",
        "recap": staging.closure == "recap",
        "called": bool(turn.called),
        "free": slot.ceiling is None,
        "dissent": slot.role == "dissent",
        "stress": slot.stress and not is_lead,
        "punch": slot.punch,
        "setup": slot.role == "setup",
        "concur": slot.role == "concur",
        "contest": slot.contests and not is_first,
        "comfort": staging.mode == "vent" and staging.dials.challenge < 3,
        "banter": staging.mode == "banter",
        "ideas": staging.closure == "diverge",
        "own_view": not is_lead and (staging.asks_each or slot.size != "S"),
        "point": not is_lead,
        "review": staging.review,
        "spar": staging.mode == "spar",
        "follow_up": staging.continues_matter,
        "explain": staging.mode == "learn",
    }
    return next((job for job, applies in jobs.items() if applies), "answer")


def length_asked(room: RoomState, slot: Slot) -> str:
    """The slot's budget in the unit of the person's language; empty if it has none."""
    staging = room.turns[-1].staging
    most = _sentences_asked(slot, staging)
    if not slot.words:
        return f"{most} sentence{'s' * (most != 1)}" if most else ""
    words = slot.words * (_SHARE_AFTER_AN_OVERRUN if staging.firm else _SHARE_ASKED_FOR)
    if room.language is Language.CHINESE:
        length = f"{_rounded(words * CHINESE_CHARACTERS_A_WORD)} Chinese characters"
    else:
        length = f"{_rounded(words)} words"
        length += " (or what takes as long to read)" * is_foreign(room)
    if slot.ceiling and slot.ceiling <= _FEW_SENTENCES:
        length += f" and {slot.ceiling} sentence{'s' * (slot.ceiling != 1)}"
    return length


def dissenters(room: RoomState) -> list[NoteWritten]:
    """The notes of those whom the lead may invite to say that they disagree."""
    staging = room.turns[-1].staging
    if staging.artifact or staging.tender or staging.dials.debate == 0:
        return []
    seated = {persona.card.id for persona in room.cast.personas}
    free = seated - {slot.persona for slot in staging.slots}
    return [note for note in room.turns[-1].notes if note.text and note.persona in free]


def is_foreign(room: RoomState) -> bool:
    """Whether the person writes in another language than the prompt's."""
    return room.language is not Language.ENGLISH


def unfinished(room: RoomState, slot: Slot) -> str:
    """The bubble that this slot continues, if any."""
    said = (line.text for line in reversed(room.lines) if line.author == slot.persona)
    return next(said, "") if slot.continues else ""


def _sentences_asked(slot: Slot, staging: Staging) -> int | None:
    """A count that the person or the cast gave is asked for as it is."""
    if not slot.ceiling or not slot.words:
        return slot.ceiling
    return max(slot.floor, slot.ceiling - 1 - staging.firm)


def _rounded(count: float) -> int:
    step = 5 if count < 100 else 10
    return round(count / step) * step
