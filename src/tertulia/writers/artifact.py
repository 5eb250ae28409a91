"""Writes a document, a plan or code. It has no length fence, and its bubble only hands it over."""

import asyncio
import re

from tertulia.fence.thoughts import ThoughtFilter
from tertulia.models.base import Model, Traits
from tertulia.models.caller import Caller
from tertulia.prompts.templates import render
from tertulia.room.card import Card
from tertulia.room.events import ArtifactWritten, Noticed
from tertulia.room.signals import Draft
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.encoding import printable, unix_lines
from tertulia.text.language import Language
from tertulia.writers.briefing import Briefing, Cue, edition_for
from tertulia.writers.desk import Desk
from tertulia.writers.directive import gist
from tertulia.writers.evidence import as_evidence
from tertulia.writers.mouth import Mouth, empty_reply

_HAND_OFF = re.compile(
    r"((?:here|sure|okay|ok|alright|of course|certainly|below|i(?:'ve|’ve| have)|这是|好的|下面|已)"
    r"[^\n]{0,300})\n+(?:-{3,}\n+)?(?=\S)",
    re.I,
)
_HEADING = re.compile(r"#{1,3} +(\S.*)|\*\*(.+)\*\*$|(?:Subject|Title): *(\S.*)")
_TITLE_CHARACTERS = 60
# In characters: each draft is drawn whole, so drawing one for each token would be slow.
_DRAFT_STEP = 60


async def write_artifact(
    desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller
) -> None:
    persona, turn = room.cast.persona(slot.persona), room.turns[-1]
    before = room.artifacts[turn.staging.revises][-1] if turn.staging.revises else None
    wish = " ".join(gist(line.text) for line in turn.messages)
    pen = _Pen(persona.card, caller)

    async def compose(traits: Traits, again: bool) -> Cue:
        task = render(
            "artifact",
            edition_for(room, traits),
            before=before and as_evidence(before.text),
            wish=wish,
            foreign=room.language is Language.OTHER,
        )
        return Cue(await desk.seat(room, persona, task, traits, caller), (), reply_tokens=None)

    async def perform(briefing: Briefing, traits: Traits) -> None:
        desk.sent[slot.persona] = briefing.request
        try:
            finish = await caller.call(model, briefing.request, pen, slot.persona)
        except asyncio.CancelledError:
            if pen.text:
                deliver(is_cut=True)
            raise
        hit_cap = finish is not None and finish.hit_cap
        if not pen.text:
            raise empty_reply(model, hit_cap=hit_cap, has_heard=False)
        deliver(is_cut=hit_cap)

    def deliver(*, is_cut: bool) -> None:
        spoken = _HAND_OFF.match(pen.text)
        text = pen.text[spoken.end() :] if spoken else pen.text
        text += "\n```" * (len(re.findall(r"^ *```", text, re.M)) % 2)
        artifact = ArtifactWritten(
            number=before.number if before else max(room.artifacts, default=0) + 1,
            version=before.version + 1 if before else 1,
            author=slot.persona,
            title=_title(text) or (before.title if before else wish[:_TITLE_CHARACTERS]),
            text=text,
        )
        plain = render("hand_off", room.language, title=artifact.title, version=artifact.version)
        for words in ([spoken[1].rstrip(":： ")] if spoken else []) + [plain]:
            mouth = Mouth(room, slot, caller, [persona.profile])
            mouth.hear(words)
            if mouth.finish():
                break
        caller.log(artifact)
        if is_cut:
            cut = f"Version {artifact.version} of “{artifact.title}” was cut off before its end."
            caller.log(Noticed(f"{cut} Ask for it in parts, or use a model with a larger window."))

    await desk.work(room, model, caller, compose, perform)


class _Pen:
    """Listens to the end, and takes out only thinking and the writer's own label."""

    def __init__(self, card: Card, caller: Caller) -> None:
        self._card, self._caller = card, caller
        self._label = re.compile(rf"\A\s*\**{re.escape(card.name)}\**[:：]\**")
        self._reset()

    @property
    def text(self) -> str:
        return self._label.sub("", printable(unix_lines(self._spoken))).strip()

    def begin(self) -> None:
        self._reset()
        self._show()

    def hear(self, text: str) -> bool:
        spoken, was_thought = self._thoughts.feed(text)
        self._spoken = spoken if was_thought else self._spoken + spoken
        if abs(len(self._spoken) - self._shown) >= _DRAFT_STEP:
            self._show()
        return True

    def _reset(self) -> None:
        self._thoughts = ThoughtFilter()
        self._spoken: str = ""
        self._shown: int = 0

    def _show(self) -> None:
        self._shown = len(self._spoken)
        self._caller.show(Draft(self._card.id, self._card.name, self.text))


def _title(text: str) -> str:
    heading = _HEADING.match(text.partition("\n")[0])
    return next(filter(None, heading.groups())).strip(" *#")[:_TITLE_CHARACTERS] if heading else ""
