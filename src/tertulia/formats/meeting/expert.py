"""One expert's go in a meeting. It is written in private, as a refused turn leaves nothing."""

from collections.abc import Sequence
from dataclasses import replace

from tertulia.formats.meeting.contributions import Measured, judge
from tertulia.formats.meeting.repeat_check import checked
from tertulia.formats.meeting.speakers import Task, task_for
from tertulia.languages import assent, moves
from tertulia.material.recall.novelty import Novelty
from tertulia.models.base import Model, Traits
from tertulia.models.caller import Caller
from tertulia.prompts import render
from tertulia.replies.evidence import as_evidence, misquotations
from tertulia.replies.prompt import Cue, Prompt, edition_for
from tertulia.replies.prompter import Prompter
from tertulia.replies.reply_stream import ReplyStream, empty_reply, reply_tokens
from tertulia.room.events import PersonaSpoke
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import Move
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.text.prose import abridged
from tertulia.text.sentences import dotted_endings, split_sentences
from tertulia.text.terms import topics

_ITEMS_SHOWN = 8
_ITEM_CHARACTERS = 160
_ITEMS_COMPARED = 200
_LINES_COMPARED = 24
_APART = 0.9
_SENTENCES_KEPT_BEYOND = 4


async def contribute(
    prompter: Prompter, room: RoomState, meeting: Meeting, slot: Slot, model: Model, caller: Caller
) -> None:
    persona = room.cast.persona(slot.persona)
    task = task_for(room, meeting, room.turns[-1].answers)
    has_passed = has_strayed = False
    # A turn that runs over is cut in the talk, but the minutes keep its end, where its remedy is.
    roomy = replace(slot, ceiling=slot.ceiling and slot.ceiling + _SENTENCES_KEPT_BEYOND)

    async def compose(traits: Traits, again: bool) -> Cue:
        directive = render(
            "expert",
            edition_for(room, traits),
            name=persona.card.name,
            task=task,
            question=abridged(task.text),
            material=as_evidence(task.text),
            topic=abridged(meeting.topic),
            phase=meeting.phase,
            most=slot.ceiling and max(1, slot.ceiling - 1),
            closed=meeting.minutes.closed[-_ITEMS_SHOWN:],
            undecided=meeting.minutes.undecided[-_ITEMS_SHOWN:],
            width=_ITEM_CHARACTERS,
            next_question=task.text if task.kind in ("explore", "weigh") else "",
            has_files=bool(room.files_of(None) or room.files_of(slot.persona)),
            foreign=room.language not in (Language.ENGLISH, Language.CHINESE),
            has_passed=has_passed,
        )
        text = await prompter.seat(room, persona, directive, traits, caller)
        subject = task.item.text if task.item else f"{persona.card.lane} {task.text}"
        opening = f"{persona.card.name}:"
        # The walk does not come back to a part, so the second look has no talk to copy.
        before = 0 if has_strayed else None
        return Cue(
            text,
            (persona.profile,),
            reply_tokens(slot if traits.small else roomy),
            opening,
            before,
            subject,
        )

    async def perform(prompt: Prompt, traits: Traits) -> None:
        nonlocal has_passed, has_strayed
        request = prompt.request
        if edition_for(room, traits) == "small" and slot.ceiling:
            endings = dotted_endings(meeting.topic)
            form = render("expert_form", "small", task=task, ceiling=slot.ceiling, endings=endings)
            request = replace(request, grammar=form)
        prompter.sent[slot.persona] = request
        stream = ReplyStream.private(
            room, slot if traits.small else roomy, caller, prompt.instructions, traits
        )
        finish = await caller.call(model, request, stream, slot.persona)
        hit_cap = finish is not None and finish.hit_cap
        if not (bubble := stream.close(interrupted=hit_cap)).text:
            raise empty_reply(model, hit_cap=hit_cap, has_heard=stream.has_heard)
        novelty = prompter.novelty(room, caller)
        seen = await _measure(room, meeting, slot, bubble.text, novelty)
        if not (traits.small or task.is_owed or moves.is_pass(bubble.text)):
            seen = await checked(seen, bubble.text, meeting, novelty, model, caller)
        said = judge(meeting, task, persona.card, bubble.text, seen)
        has_passed = said.move == "pass" and _is_asked(task) and not has_passed
        has_strayed = said.refusal == "repeat" and task.part is not None and not has_strayed
        if has_passed or has_strayed:
            return
        if said.was_heard and said.opens and (files := room.files_of(None)):
            examined = task.part.source if task.part else ""
            said = replace(said, source=await prompter.finder.source_of(said.text, files, examined))
        if said.was_heard:
            sentences = split_sentences(said.text)
            is_over = slot.ceiling is not None and len(sentences) > slot.ceiling
            end = _end_of(said.text, sentences[: slot.ceiling]) if is_over else None
            spoken = said.text[:end]
            caller.log(PersonaSpoke(said.persona, said.name, spoken, bubble.trimmed or is_over))
        caller.log(said)
        for notice in (
            await misquotations(room, persona.card, said.text, caller) if said.was_heard else ()
        ):
            caller.log(notice)

    await prompter.work(room, model, caller, compose, perform, persona=persona, may_act=True)
    if has_passed or has_strayed:
        await prompter.work(room, model, caller, compose, perform, persona=persona, may_act=True)


def _end_of(text: str, sentences: Sequence[str]) -> int:
    """Where these, its first sentences, end in the text."""
    end = 0
    for sentence in sentences:
        end = max(end, text.find(sentence, end)) + len(sentence)
    return end


def _is_asked(task: Task) -> bool:
    """Models pass on real questions too, so such a pass is put to them once more."""
    return task.kind in ("question", "steer")


async def _measure(
    room: RoomState, meeting: Meeting, slot: Slot, written: str, novelty: Novelty
) -> Measured:
    text = moves.named_move(written)[1]
    if moves.is_pass(text):
        return Measured(is_new=False, has_new_words=False, likeness={})
    items = [i for i in meeting.minutes.items.values() if i.kind in ("option", "concern")]
    items = items[-_ITEMS_COMPARED:]
    texts = [line.text[:2000] for line in room.lines[-_LINES_COMPARED:]]
    # Sentences on one topic are all near in meaning, so these are compared by wording.
    said = [each for text in texts for each in split_sentences(text)]
    own = [each for each in split_sentences(text) if not assent.is_mere_agreement(each)]
    new = [each for each in own if await novelty.of(each, (), said) > 0]
    point = moves.bare_point(text)
    likeness = await novelty.likeness(point, [item.text for item in items], meeting.topic)
    named = room.public_view().roster.addressed(text)
    # Different proposals on one topic give the same reasons, so there the point itself decides.
    is_apart = bool(own) and moves.suggests(own[0]) and max(likeness, default=0) < _APART
    has_new_point = is_apart and own[0] in new
    return Measured(
        is_new=has_new_point or (bool(new) and 3 * sum(map(len, new)) >= sum(map(len, own))),
        has_new_words=bool(topics(text) - topics(" ".join(texts))),
        likeness={item.number: each for item, each in zip(items, likeness, strict=True)},
        to=next((key for key in named if key != slot.persona and key not in room.humans), None),
        rewords=await _moves_reworded(meeting, point, novelty),
    )


async def _moves_reworded(meeting: Meeting, point: str, novelty: Novelty) -> frozenset[Move]:
    found: set[Move] = set()
    for turn in meeting.contributions[-_LINES_COMPARED:]:
        item = meeting.minutes.items.get(turn.item or 0)
        subject = item.text if item else meeting.topic
        if turn.was_heard and await novelty.rewords(point, moves.bare_point(turn.text), subject):
            found.add(turn.move)
    return frozenset(found)
