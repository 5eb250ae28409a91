"""Takes one bubble through the fence, to the viewers and the log."""

from collections.abc import Iterable
from functools import partial

from tertulia.fence.fence import Fence
from tertulia.models.base import Fault, Model, ModelError
from tertulia.models.caller import Caller
from tertulia.room.events import PersonaSpoke
from tertulia.room.signals import Draft
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.writers.evidence import misquotations


class Mouth:
    def __init__(
        self,
        room: RoomState,
        slot: Slot,
        caller: Caller,
        instructions: Iterable[str],
        *,
        leaks_thoughts: bool = False,
    ) -> None:
        self._room, self._caller = room, caller
        self._card = room.cast.persona(slot.persona).card
        former = [name for names in room.former_names.values() for name in names]
        self._new_fence = partial(
            Fence,
            self._card.name,
            sorted(room.persona_names - {self._card.name}),
            slot.ceiling,
            people=[*room.humans.values(), *former],
            instructions=tuple(instructions),
            leaks_thoughts=leaks_thoughts,
            is_dialogue=room.cast.style == "fiction",
            contests=slot.contests,
        )
        self._fence = self._new_fence()
        self._shown = ""
        self.has_heard = False

    def begin(self) -> None:
        self._fence = self._new_fence()
        self._show("")

    def hear(self, text: str) -> bool:
        self.has_heard |= bool(text.strip())
        self._fence.feed(text)
        if (draft := self._fence.draft) != self._shown:
            self._show(draft)
        return not self._fence.done

    def finish(self, *, interrupted: bool = False) -> bool:
        """Log the bubble, and say whether there was one."""
        bubble, card = self._fence.close(interrupted=interrupted), self._card
        if bubble.text:
            self._caller.log(PersonaSpoke(card.id, card.name, bubble.text, bubble.trimmed))
            for notice in misquotations(self._room, card, bubble.text):
                self._caller.log(notice)
        return bool(bubble.text)

    def keep_what_was_shown(self) -> None:
        if self._shown:
            self.finish(interrupted=True)

    def _show(self, text: str) -> None:
        self._shown = text
        self._caller.show(Draft(self._card.id, self._card.name, text))


def empty_reply(model: Model, *, hit_cap: bool, has_heard: bool) -> ModelError:
    if hit_cap:
        cause = ": it used up its output on thinking. Choose a model that thinks less."
    elif has_heard:
        cause = ": it wrote no words of the persona's own. Try again, or another model."
    else:
        cause = (
            ", as some servers do when a prompt is too long. Try again, or give the window with "
            f"`tertulia models set {model.spec} --window N`."
        )
    return ModelError(Fault.EMPTY, f"{model.spec} gave an empty reply{cause}")
