"""A persona's private note to the lead, written alone while the others write theirs."""

from dataclasses import replace

from tertulia.errors import TertuliaError
from tertulia.formats.panel.directive import length_asked
from tertulia.formats.panel.stance_call import commit, lacks_stance
from tertulia.languages.assent import is_pass_mark
from tertulia.models.base import Fault, Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.prompts import render
from tertulia.replies.prompt import Cue, Prompt
from tertulia.replies.prompter import Prompter
from tertulia.replies.reply_stream import ReplyStream, reply_tokens
from tertulia.room.cast import Persona
from tertulia.room.events import NoteWritten, SeatFailed
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.length import sentences_in

# The lead's own note is a whole draft.
_WORDS, _WORDS_OF_A_DRAFT = 140, 340
# The rest of what is left is kept for the answer.
_SHARE_OF_THE_BUDGET = 0.5


async def write_note(prompter: Prompter, room: RoomState, seat: str, caller: Caller) -> None:
    """Logs a note, which is empty on failure: the answer will report any lasting fault."""
    persona, text = room.cast.persona(seat), ""
    is_lead = seat == room.turns[-1].staging.conferring[0]
    if caller.left is not None:
        caller.left *= _SHARE_OF_THE_BUDGET
    spec = persona.model or room.settings.model
    try:
        async with prompter.note_deadline.limit():
            if is_lead and lacks_stance(room, persona):
                await commit(prompter, room, persona, prompter.get_model(spec), caller)
            else:
                text = await _note(prompter, room, persona, prompter.get_model(spec), caller)
    except (TertuliaError, TimeoutError) as error:
        # Otherwise the lead's answer would wait just as long to time out again.
        if is_lead and isinstance(error, ModelError) and error.fault is Fault.OVERDUE:
            caller.log(SeatFailed(seat, persona.card.name, spec, error.fault, str(error)))
    caller.log(NoteWritten(seat, persona.card.name, "" if is_pass_mark(text) else text, is_lead))


async def _note(
    prompter: Prompter, room: RoomState, persona: Persona, model: Model, caller: Caller
) -> str:
    staging, written = room.turns[-1].staging, []
    is_lead = persona.card.id == staging.conferring[0]
    words = _WORDS_OF_A_DRAFT if is_lead else _WORDS
    slot = Slot(persona.card.id, "M", "add", 1, 2 * sentences_in(words), words=words)

    async def compose(traits: Traits, again: bool) -> Cue:
        task = render(
            "note",
            "en",
            lead=room.public_view().names.get(staging.conferring[0], "The lead"),
            is_lead=is_lead,
            staging=staging,
            length=length_asked(room, slot),
        )
        text = await prompter.seat(room, persona, task, traits, caller)
        return Cue(text, (task, persona.profile), reply_tokens(slot), f"{persona.card.name}:")

    async def perform(prompt: Prompt, traits: Traits) -> None:
        stream = ReplyStream.private(room, slot, caller, prompt.instructions, traits)
        request = replace(prompt.request, purpose="note")
        finish = await caller.call(model, request, stream, persona.card.id)
        written.append(stream.close(interrupted=finish is not None and finish.hit_cap).text)

    await prompter.work(room, model, caller, compose, perform, persona=persona)
    return written[-1]
