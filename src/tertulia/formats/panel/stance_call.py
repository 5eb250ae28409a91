"""Records a persona's stance before it answers someone who is pressing it."""

from contextlib import suppress
from dataclasses import replace

from tertulia.languages.leaning import without_lean
from tertulia.models.base import Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.prompts import render
from tertulia.replies.prompt import Cue, Prompt, edition_for
from tertulia.replies.prompter import Prompter
from tertulia.replies.reply_stream import ReplyStream
from tertulia.replies.stances import Matter, as_view, matter_in_hand, related_views, stance_of
from tertulia.room.cast import Persona
from tertulia.room.events import Committed
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.sentences import split_sentences

_SENTENCES = 2
_REPLY_TOKENS = 400


def lacks_stance(room: RoomState, persona: Persona) -> bool:
    return matter_in_hand(room) is not None and stance_of(room, persona.card.id) is None


async def commit(
    prompter: Prompter, room: RoomState, persona: Persona, model: Model, caller: Caller
) -> None:
    """Logs a stance: what the persona said before the pressure, or else its private answer."""
    matter = matter_in_hand(room)
    assert matter
    neutral, leaned_on = without_lean(matter.question)
    view = _own_answer(room, persona, matter)
    if not view:
        # The answer matters more than the stance, and will meet any lasting fault itself.
        with suppress(ModelError):
            view = await _ask(prompter, room, persona, model, caller, matter)
    caller.log(Committed(persona.card.id, matter.seq, f"{neutral} {leaned_on}".strip(), view))


def _own_answer(room: RoomState, persona: Persona, matter: Matter) -> str:
    said = [
        sentence
        for line in room.lines[-matter.lines_back :]
        if line.author == persona.card.id and matter.seq < line.seq < matter.pressed_from
        for sentence in split_sentences(line.text)
        if not sentence.endswith(("?", "？"))
    ]
    return as_view(" ".join(said))


async def _ask(
    prompter: Prompter,
    room: RoomState,
    persona: Persona,
    model: Model,
    caller: Caller,
    matter: Matter,
) -> str:
    neutral, leaned_on = without_lean(matter.question)
    slot, notes = Slot(persona.card.id, "M", "add", 1, _SENTENCES), []

    async def compose(traits: Traits, again: bool) -> Cue:
        task = render(
            "stance",
            edition_for(room, traits),
            question=neutral,
            leaned_on=leaned_on,
            earlier=related_views(room, persona.card.id, matter.question),
        )
        text = await prompter.seat(room, persona, task, traits, caller)
        # Colleagues' answers are left out too, so that a chorus cannot form.
        return Cue(text, (task,), _REPLY_TOKENS, f"{persona.card.name}:", before=matter.seq)

    async def perform(prompt: Prompt, traits: Traits) -> None:
        stream = ReplyStream.private(room, slot, caller, prompt.instructions, traits)
        request = replace(prompt.request, purpose="stance")
        await caller.call(model, request, stream, persona.card.id)
        notes.append(stream.close().text)

    await prompter.work(room, model, caller, compose, perform, persona=persona)
    return as_view(notes[-1])
