"""Listens to a lead, whose reply may turn out to hold a document, or to invite a dissent."""

import re

from tertulia.models.caller import Caller
from tertulia.replies.documents import (
    DISSENT,
    WrittenAnswer,
    opens_document,
    read_written_answer,
    unfinished_tag,
)
from tertulia.replies.reply_stream import ReplyStream
from tertulia.room.card import Card
from tertulia.room.signals import Draft
from tertulia.room.state import RoomState
from tertulia.text.thoughts import ThoughtFilter

# In characters: each draft is drawn whole, so drawing one for each token would be slow.
_DRAFT_STEP = 60
# A document may follow a remark that has filled its bubble.
_READ_FOR_A_DOCUMENT = 500


class LeadStream:
    is_writing: bool
    _spoken: str
    _held: str
    _shown: int
    _has_room: bool

    def __init__(
        self, room: RoomState, card: Card, caller: Caller, stream: ReplyStream, opening: str = ""
    ) -> None:
        """Text goes to `stream` until a document begins. A document's length is not limited."""
        self._card, self._caller, self._stream = card, caller, stream
        self._expects_document, self._opening = room.turns[-1].staging.artifact, opening
        revised = room.artifacts.get(room.turns[-1].staging.revises or 0, ())
        self._revised_length = len(revised[-1].text) if revised else 0
        self._filenames = {str(last.number): last.filename for *_, last in room.artifacts.values()}
        self._label = re.compile(rf"\A\s*\**{re.escape(card.name)}\**[:：]\**")
        self._broken: WrittenAnswer | None = None
        self._reset()

    @property
    def written_answer(self) -> WrittenAnswer:
        text = self._label.sub("", self._spoken)
        text = text[: unfinished_tag(text)].lstrip()
        found = read_written_answer(self._opening * text[:1].isalnum() + text, self._filenames)
        # With no tag and no title, a few words in place of a long document are an answer.
        has_no_title = not found.is_tagged and not any(draft.title for draft in found.drafts)
        is_an_answer = has_no_title and found.drafts and len(text) < self._revised_length // 2
        return WrittenAnswer(text.strip()) if is_an_answer else found

    @property
    def has_heard(self) -> bool:
        return bool(self._spoken.strip())

    @property
    def dissenter(self) -> str:
        """The name of the persona that the lead invited to dissent, if any."""
        found = DISSENT.search(self._spoken)
        return found[1].strip(" '/") if found else ""

    @property
    def unfinished(self) -> WrittenAnswer | None:
        """The partly written document that viewers have been shown, if any."""
        return self._broken or (self.written_answer if self.is_writing else None)

    def begin(self) -> None:
        """Starts a try. A document that broke off stays in view until a later try is complete."""
        if self._shown and self.written_answer.drafts:
            self._broken = self.unfinished
        self._reset()
        self._stream.begin()

    def discard(self) -> None:
        self._broken = None
        self._reset()
        self._stream.discard()

    async def hear(self, text: str) -> bool:
        spoken, was_thought = self._thoughts.feed(text)
        self._spoken = spoken if was_thought else self._spoken + spoken
        self.is_writing = self.is_writing or (">" in spoken and opens_document(self._spoken))
        if self.is_writing:
            if abs(len(self._spoken) - self._shown) >= _DRAFT_STEP and not self._broken:
                self._show()
            return True
        text = self._held + text
        end = unfinished_tag(text)
        self._held = text[end:]
        await self._pass_on(text[:end])
        return self._has_room or len(self._spoken) < _READ_FOR_A_DOCUMENT

    async def end(self) -> None:
        """Passes on any text that was held back in case it began a tag."""
        if not self.is_writing:
            await self._pass_on(self._held)

    async def _pass_on(self, text: str) -> None:
        self._has_room = self._has_room and await self._stream.hear(DISSENT.sub("", text))

    def _reset(self) -> None:
        self._thoughts, self._spoken, self._held, self._shown = ThoughtFilter(), "", "", 0
        self._has_room, self.is_writing = True, self._expects_document

    def _show(self) -> None:
        self._shown, so_far = len(self._spoken), self.written_answer
        drafts = (each.markdown for each in so_far.drafts)
        text = "\n\n".join(filter(None, [so_far.remark, *drafts]))
        self._caller.show(Draft(self._card.id, self._card.name, text, is_document=True))
