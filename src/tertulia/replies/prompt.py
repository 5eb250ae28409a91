"""Puts a prompt together within a model's window: shared text first, the caller's cue last."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tertulia.models.base import Fault, ModelError, ProgressSink, Traits
from tertulia.models.request import Request
from tertulia.prompts import render, today
from tertulia.replies.documents import current_documents
from tertulia.replies.evidence import (
    FOUND_TOKENS,
    Evidence,
    council_records,
    quoted_whole,
    shared_documents,
    shared_lookups,
)
from tertulia.replies.history import Excerpt, History
from tertulia.room.events import ArtifactWritten
from tertulia.room.limits import MATERIAL_TOKENS
from tertulia.room.state import RoomState
from tertulia.room.view import Line
from tertulia.text.fitting import clipped
from tertulia.text.language import Language
from tertulia.text.length import estimate_tokens

_MOST_REPLY_TOKENS = 8192
# However much the files take, earlier messages may have this much.
_LEAST_HISTORY_TOKENS = 6000
# A small model reads slowly, so what is fetched for each turn does not grow with its window.
_SMALL_FILE_TOKENS, _SMALL_HISTORY_TOKENS = 1200, 2000
# Nor does what a fold leaves, all of which it must read again.
_SMALL_KEPT_TOKENS = 800
_MOST_LOOKUP_TOKENS = 12_000
_MOST_TOPIC_TOKENS = 2000
# A meeting needs less history, as its minutes cover what is older.
_MOST_MEETING_HISTORY = 2000
# Cues are given space in steps, so that seats with cues of like size share one excerpt.
_CUE_STEP = 512
_LEAST_SPACE = 128
_TAG_TOKENS = 40
# Shares of the history budget; the latest messages get the rest.
_SUMMARY_SHARE = 0.08
_RECALL_SHARE = 0.12


@dataclass(frozen=True)
class Cue:
    text: str
    # What the model must not read aloud.
    instructions: tuple[str, ...]
    # A cap against runaway output; the fence sets the length. None is all the window can spare.
    reply_tokens: int | None
    opening: str = ""
    # The transcript stops short of the message with this sequence number.
    before: int | None = None
    # What to search the files for, if not the latest question.
    subject: str = ""


@dataclass(frozen=True)
class Prompt:
    request: Request
    instructions: tuple[str, ...]
    notices: tuple[str, ...]
    # The numbers of the panel's documents that it holds whole.
    documents: tuple[int, ...] = ()


def edition_for(room: RoomState, traits: Traits) -> str:
    return "zh" if room.language is Language.CHINESE else "small" if traits.small else "en"


class PromptBuilder:
    """Builds one room's prompts, and keeps its histories between turns."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._history = lru_cache(maxsize=8)(History)
        self._folded: list[Line] = []
        self._building = asyncio.Lock()

    async def build(
        self, room: RoomState, cue: Cue, traits: Traits, seed: int, progress: ProgressSink
    ) -> Prompt:
        # Personas who confer need the same searches, which the first of them then pays for.
        async with self._building:
            return await self._build(room, cue, traits, seed, progress)

    async def _build(
        self, room: RoomState, cue: Cue, traits: Traits, seed: int, progress: ProgressSink
    ) -> Prompt:
        edition = edition_for(room, traits)
        cards = [member.card for member in room.cast.personas]
        rules = setting = render("rules", "small" if traits.small else "en", style=room.cast.style)
        most_history = room.settings.history_tokens
        if room.meeting:
            topic = clipped(room.meeting.topic, min(_MOST_TOPIC_TOKENS, traits.window // 8))[0]
            rules, setting = (render("meeting", edition, topic=each) for each in ("", topic))
            most_history = min(most_history, _MOST_MEETING_HISTORY)
        system = render(
            "room",
            edition,
            rules=setting,
            cards=cards,
            brief=room.brief,
            today=today(),
            is_fiction=room.cast.style == "fiction",
        )
        facts = await self._evidence.facts(room, progress)
        remembered = render("remembered", "en", facts=facts) + "\n\n" if facts else ""
        reply_room = min(traits.window // 5, _MOST_REPLY_TOKENS)
        cue_room = (estimate_tokens(cue.text) // _CUE_STEP + 1) * _CUE_STEP
        cue_room = max(cue_room, _CUE_STEP * (1 if traits.small or traits.window < 4096 else 2))
        space = traits.window - reply_room - estimate_tokens(system) - cue_room
        revised = room.turns[-1].staging.revises
        # A small model is given the one to revise in its cue, and cannot choose another.
        in_hand = [] if traits.small or room.meeting else _whole_documents(room, space)
        written = render("documents", "en", documents=in_hand) + "\n\n" if in_hand else ""
        space -= estimate_tokens(written + remembered)
        if space < _LEAST_SPACE:
            raise ModelError(
                Fault.OVERFLOW,
                "The brief, the cards and the profile or document in hand leave no room in a "
                f"window of {traits.window:,} tokens. Shorten them, or choose a larger model.",
            )
        # It would read the whole talk again after each one, if they came before the talk.
        in_talk = _documents_in_talk(room, space) if traits.small and not room.meeting else {}
        elsewhere = [revised, *(each.number for each in (*in_hand, *in_talk.values()))]
        documents = shared_documents(room, elsewhere) + council_records(room)
        lookups = shared_lookups(room, min(_MOST_LOOKUP_TOKENS, space // 5))
        for_files = min(MATERIAL_TOKENS, space * 2 // 3)
        if traits.small:
            for_files = min(_SMALL_FILE_TOKENS, space * 2 // 5)
        files = await self._evidence.files(
            room, documents, for_files, edition, progress, cue.subject, traits=traits
        )
        # What is found varies with the question, and the history's start must not move with it.
        taken = min(for_files, estimate_tokens(files.standing) + FOUND_TOKENS * bool(files.found))
        placed = [(seq, quoted_whole(each, edition)) for seq, each in in_talk.items()]
        space -= taken + sum(estimate_tokens(text) for _, text in placed)

        ceiling = max(_LEAST_HISTORY_TOKENS, MATERIAL_TOKENS - taken)
        if most_history > MATERIAL_TOKENS:
            ceiling = most_history
        budget = min(most_history, ceiling, space * 3 // 4)
        space -= estimate_tokens(lookups)
        divided = min(budget, _SMALL_HISTORY_TOKENS) if traits.small else budget
        for_summary, for_recall = int(divided * _SUMMARY_SHARE), int(divided * _RECALL_SHARE)
        for_memory = for_summary + for_recall
        names = (*room.humans.values(), *(card.name for card in cards))
        kept = min((budget - for_memory) // 2, _SMALL_KEPT_TOKENS if traits.small else budget)
        history = self._history(budget - for_memory, kept, names)
        excerpt = history.excerpt(room.lines, room.turns[-1], space - for_memory)
        summary = recalled = ""
        if len(self._folded) != excerpt.folded:
            self._folded = room.lines[: excerpt.folded]
        if folded := self._folded:
            gist = await self._evidence.recollection.summary(folded, for_summary)
            bearing = await self._evidence.recalled(room, folded, for_recall, progress)
            summary = _quoting("omission", edition, gist)
            recalled = _quoting("recalled", edition, bearing) if bearing else ""

        said = [(block.line.seq, block.text) for block in (*excerpt.past, *excerpt.present)]
        talk = sorted(placed + [e for e in said if cue.before is None or e[0] < cue.before])
        turn_start = excerpt.present[0].line.seq if excerpt.present else math.inf
        past = [text for seq, text in talk if seq < turn_start]
        present = [text for seq, text in talk if seq >= turn_start]
        # What was fetched for this turn goes just before it, so the turn's seats share that too.
        shared = (
            files.standing,
            written,
            summary,
            *past,
            files.found,
            recalled,
            remembered,
            *present,
            lookups,
        )
        reply_tokens = min(reply_room, cue.reply_tokens or reply_room)
        request = Request(
            system,
            tuple(filter(None, shared)),
            cue.text,
            reply_tokens,
            seed,
            cue.opening,
            is_system_public=not (room.brief or room.meeting),
        )
        notices = (
            files.notice,
            *_notices(excerpt, room, by_budget=budget in (most_history, ceiling)),
        )
        numbers = tuple(each.number for each in in_hand)
        return Prompt(request, (rules, *cue.instructions), notices, numbers)


def _whole_documents(room: RoomState, space: int) -> list[ArtifactWritten]:
    """The one that the message points at, whatever its size, and the latest that fit beside it."""
    chosen, left = [], min(_MOST_REPLY_TOKENS, space // 3)
    for document in current_documents(room):
        size = estimate_tokens(document.text) + _TAG_TOKENS
        if size <= left or document.number == room.turns[-1].staging.revises:
            chosen.append(document)
            left -= size
    return sorted(chosen, key=lambda each: each.number)


def _documents_in_talk(room: RoomState, space: int) -> dict[int, ArtifactWritten]:
    """The latest documents that fit, but for one being revised, by their places in the log."""
    revised, chosen = room.turns[-1].staging.revises, {}
    left = min(_SMALL_FILE_TOKENS, space // 4)
    for entry in reversed(room.timeline) if room.artifacts else ():
        if isinstance(document := entry.event, ArtifactWritten) and document.number != revised:
            size = estimate_tokens(document.text) + _TAG_TOKENS
            if document is room.artifacts[document.number][-1] and size <= left:
                chosen[entry.seq] = document
                left -= size
    return chosen


def _quoting(template: str, edition: str, lines: Sequence[Line]) -> str:
    said = [(line.name, " ".join(line.text.split())) for line in lines]
    return render(template, edition, said=said) + "\n\n"


def _notices(excerpt: Excerpt, room: RoomState, *, by_budget: bool) -> tuple[str, ...]:
    def remedy(for_budget: bool) -> str:
        return "Raise --history" if for_budget else "Choose a model with a larger window"

    blocks = [*excerpt.past, *excerpt.present]
    notices = [
        f"{block.line.name}'s message of {len(block.line.text):,} characters is too long to send "
        "whole, so part of its middle was left out. "
        f"{remedy(by_budget and block in excerpt.past)} to send it all."
        for block in blocks
        if block.clipped
    ]
    if len(blocks) < len(room.lines) and not room.meeting:
        notices.append(
            "The personas no longer see the oldest of this room's messages, only a "
            f"summary and those that bear on a question. {remedy(by_budget)} to send more."
        )
    return tuple(notices)
