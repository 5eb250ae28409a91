"""What a seat is asked to do in this turn: the staging, put into words."""

import re
from dataclasses import dataclass

from tertulia.prompts.templates import render
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.text.sentences import split_sentences
from tertulia.writers.stances import related_views, stance_of
from tertulia.writers.vetting import refused_try

_ENDING_SHOWN = 200
# Put to a model again, they come back at the start of its reply.
_OPENING_MENTIONS = re.compile(r"\A(?:@\S+\s+)+")


@dataclass(frozen=True)
class Directive:
    text: str
    # The part that must not be read aloud, which leaves out the persona's own views.
    instructions: str


def directive(room: RoomState, slot: Slot, edition: str, *, again: bool = False) -> Directive:
    """`again` is for a second try, after a reply that held nothing."""
    turn, staging = room.turns[-1], room.turns[-1].staging
    latest = next((line for line in reversed(room.lines) if line.role == "human"), None)
    owed = (line.text for line in reversed(room.lines) if line.seq == staging.open_question)
    names = {persona.card.id: persona.card.name for persona in room.cast.personas}
    before = [other.persona for other in staging.slots[: staging.slots.index(slot)]]
    earlier = [names[key] for key in before if key in names and key not in turn.silent]
    answering = earlier[-1] if earlier else room.lines[-1].name if room.lines else ""
    stance = stance_of(room, slot.persona)
    asked = " ".join(line.text for line in turn.messages)
    views = related_views(room, slot.persona, asked) if room.settings.ground else []
    refused = refused_try(room, slot)
    text = render(
        "directive",
        edition,
        slot=slot,
        name=names[slot.persona],
        staging=staging,
        # Models run a little over, and a reply that ends by itself reads better than a cut one.
        most=slot.ceiling and max(slot.floor, slot.ceiling - 1 - staging.firm),
        closes=slot == max(staging.slots, key=lambda s: (s.contests, s.role == "lead")),
        owed=abridged(next(owed, "")) if staging.open_question else "",
        style=room.cast.style,
        asker=room.humans[latest.author] if latest and len(room.humans) > 1 else None,
        question=abridged(_OPENING_MENTIONS.sub("", latest.text)) if latest else "",
        renamed=[(room.humans[key], former) for key, former in room.former_names.items()],
        earlier=earlier,
        answering=answering if staging.onward else "",
        called=bool(turn.called),
        has_files=bool(room.files_of(None) or room.files_of(slot.persona)),
        unfinished=" ".join(split_sentences(unfinished(room, slot))[-1:])[-_ENDING_SHOWN:],
        foreign=room.language is Language.OTHER,
        again=again,
        stance=stance.view if stance else "",
        views=views,
        refused=refused.cause if refused else "",
    )
    instructions = text
    for view in (*views, stance.view) if stance and stance.view else views:
        instructions = instructions.replace(view, "\n")
    return Directive(text, instructions)


def unfinished(room: RoomState, slot: Slot) -> str:
    """The bubble that this slot continues, if any."""
    said = (line.text for line in reversed(room.lines) if line.author == slot.persona)
    return next(said, "") if slot.continues else ""


def abridged(message: str) -> str:
    text = " ".join(message.split())
    return text if len(text) < 240 else f"{text[:80]} … {text[-140:]}"
