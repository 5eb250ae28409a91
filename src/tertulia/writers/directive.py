"""What a seat is asked to do in this turn: the staging, put into words."""

from tertulia.prompts.templates import render
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.text.sentences import split_sentences

_ENDING_SHOWN = 200


def directive(room: RoomState, slot: Slot, edition: str, *, again: bool = False) -> str:
    """`again` is for a second try, after a reply that held nothing."""
    turn, staging = room.turns[-1], room.turns[-1].staging
    latest = next((line for line in reversed(room.lines) if line.role == "human"), None)
    owed = (line.text for line in reversed(room.lines) if line.seq == staging.open_question)
    names = {persona.card.id: persona.card.name for persona in room.cast.personas}
    silent = {seat.persona for seat in turn.failures}
    before = [other.persona for other in staging.slots[: staging.slots.index(slot)]]
    earlier = [names[key] for key in before if key in names and key not in silent]
    answering = earlier[-1] if earlier else room.lines[-1].name if room.lines else ""
    return render(
        "directive",
        edition,
        slot=slot,
        name=names[slot.persona],
        staging=staging,
        # Models run a little over, and a reply that ends by itself reads better than a cut one.
        most=slot.ceiling and max(slot.floor, slot.ceiling - 1 - staging.firm),
        closes=slot == max(staging.slots, key=lambda s: (s.contests, s.role == "lead")),
        owed=gist(next(owed, "")) if staging.open_question else "",
        style=room.cast.style,
        asker=room.humans[latest.author] if latest and len(room.humans) > 1 else None,
        question=gist(latest.text) if latest else "",
        renamed=[(room.humans[key], former) for key, former in room.former_names.items()],
        earlier=earlier,
        answering=answering if staging.onward else "",
        called=bool(turn.called),
        has_files=bool(room.files_of(None) or room.files_of(slot.persona)),
        unfinished=" ".join(split_sentences(unfinished(room, slot))[-1:])[-_ENDING_SHOWN:],
        foreign=room.language is Language.OTHER,
        again=again,
    )


def unfinished(room: RoomState, slot: Slot) -> str:
    """The bubble that this slot continues, if any."""
    said = (line.text for line in reversed(room.lines) if line.author == slot.persona)
    return next(said, "") if slot.continues else ""


def gist(message: str) -> str:
    text = " ".join(message.split())
    return text if len(text) < 240 else f"{text[:80]} … {text[-140:]}"
