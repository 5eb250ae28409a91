"""Puts together what one seat is sent: shared text first, its own part last."""

from dataclasses import dataclass
from functools import lru_cache

from tertulia.models.base import Fault, ModelError, Request, Traits
from tertulia.prompts.templates import render
from tertulia.room.cast import Persona
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.text.length import estimate_tokens
from tertulia.text.sentences import split_sentences
from tertulia.writers.history import Excerpt, History

_MOST_REPLY_TOKENS = 4096
# A fuse, not a length control: enough for a code block, and then for each sentence.
_REPLY_TOKENS = (800, 120)
# Cues are given space in steps, so that seats with cues of like size share one excerpt.
_CUE_STEP = 512
_LEAST_SPACE = 128
_ENDING_SHOWN = 200


@dataclass(frozen=True)
class Briefing:
    request: Request
    # What the model must not read aloud.
    instructions: tuple[str, ...]
    notices: tuple[str, ...]


class Briefer:
    """Serves one room, and keeps its histories between turns."""

    def __init__(self) -> None:
        self._history = lru_cache(maxsize=8)(History)

    def brief(self, room: RoomState, slot: Slot, traits: Traits, *, again: bool) -> Briefing:
        """`again` is for a second try, after a reply that held nothing."""
        turn, persona, language = room.turns[-1], room.cast.persona(slot.persona), room.language
        edition = "zh" if language is Language.CHINESE else "small" if traits.small else "en"
        cards = [member.card for member in room.cast.personas]
        rules = render("rules", edition, style=room.cast.style)
        system = render("room", edition, rules=rules, cards=cards, brief=room.settings.brief)
        unfinished = _last_said(room, persona) if slot.continues else ""
        directive = _directive(room, slot, edition, unfinished, again)
        cue = render("seat", edition, persona=persona, directive=directive, style=room.cast.style)

        reply_room = min(traits.window // 5, _MOST_REPLY_TOKENS)
        cue_room = (estimate_tokens(cue) // _CUE_STEP + 1) * _CUE_STEP
        space = traits.window - reply_room - estimate_tokens(system) - cue_room
        if space < _LEAST_SPACE:
            raise ModelError(
                Fault.OVERFLOW,
                f"The brief, the cast's cards and {persona.card.name}'s profile leave no room in a "
                f"window of {traits.window:,} tokens. Shorten them, or choose a larger model.",
            )
        budget = min(room.settings.history_tokens, space * 3 // 4)
        names = (*room.humans.values(), *(card.name for card in cards))
        excerpt = self._history(budget, names).excerpt(room.lines, turn, space)

        shared = [block.text for block in excerpt.blocks]
        if excerpt.omitted:
            shared.insert(0, render("omission", edition) + "\n\n")
        base, each = _REPLY_TOKENS
        reply_tokens = min(reply_room, base + each * slot.ceiling) if slot.ceiling else reply_room
        request = Request(
            system,
            tuple(shared),
            cue,
            reply_tokens,
            seed=turn.seed + len(turn.replies) * 2 + again,
            opening=f"{persona.card.name}:",
        )
        instructions = (rules, directive, persona.profile, unfinished)
        return Briefing(request, instructions, _notices(excerpt, budget, room))


def _directive(room: RoomState, slot: Slot, edition: str, unfinished: str, again: bool) -> str:
    turn = room.turns[-1]
    latest = next((line for line in reversed(room.lines) if line.role == "human"), None)
    asked = turn.staging.open_question
    owed = (
        next((line for line in reversed(room.lines) if line.seq == asked), None) if asked else None
    )
    return render(
        "directive",
        edition,
        slot=slot,
        name=room.cast.persona(slot.persona).card.name,
        staging=turn.staging,
        # Models run a little over, and a reply that ends by itself reads better than a cut one.
        most=slot.ceiling and max(slot.floor, slot.ceiling - 1 - turn.staging.firm),
        closes=slot == max(turn.staging.slots, key=lambda s: (s.contests, s.role == "lead")),
        owed=_gist(owed.text) if owed else "",
        style=room.cast.style,
        asker=room.humans[latest.author] if latest and len(room.humans) > 1 else None,
        question=_gist(latest.text) if latest else "",
        renamed=[(room.humans[key], names) for key, names in room.former_names.items()],
        earlier=[line.name for line in turn.replies],
        called=not turn.messages,
        unfinished=" ".join(split_sentences(unfinished)[-1:])[-_ENDING_SHOWN:],
        foreign=room.language is Language.OTHER,
        again=again,
    )


def _gist(message: str) -> str:
    text = " ".join(message.split())
    return text if len(text) < 240 else f"{text[:80]} … {text[-140:]}"


def _last_said(room: RoomState, persona: Persona) -> str:
    return next(line.text for line in reversed(room.lines) if line.author == persona.card.id)


def _notices(excerpt: Excerpt, budget: int, room: RoomState) -> tuple[str, ...]:
    def remedy(for_budget: bool) -> str:
        return "Raise --history" if for_budget else "Choose a model with a larger window"

    by_budget = budget == room.settings.history_tokens
    notices = [
        f"{block.line.name}'s message of {len(block.line.text):,} characters is too long to send "
        f"whole, so {block.clipped:,} characters were left out of its middle. "
        f"{remedy(by_budget and block.line not in room.turns[-1].messages)} to send it all."
        for block in excerpt.blocks
        if block.clipped
    ]
    if excerpt.omitted:
        notices.append(
            f"The personas no longer see the {excerpt.omitted:,} oldest of this room's messages, "
            f"which stay in the room. {remedy(by_budget)} to send more."
        )
    return tuple(notices)
