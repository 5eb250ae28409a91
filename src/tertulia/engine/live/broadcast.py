"""Tells other processes what is not in a room's log, such as drafts. Any of it may be lost."""

import asyncio
from dataclasses import asdict
from os.path import commonprefix

from tertulia.engine.live.online import OnlinePeople
from tertulia.room.events import TurnClosed
from tertulia.room.signals import Decision, Draft
from tertulia.store.database import Database, News

_PAUSE_SECONDS = 0.1
# A notification holds 8,000 bytes, and a character can take twelve.
_PIECE_CHARACTERS = 500
# Every this many flushes a draft is sent whole, for a process that missed its start.
_WHOLE_EVERY = 20


class Broadcaster:
    def __init__(self, database: Database, room: str) -> None:
        self._database, self._room = database, room
        self._due: dict[str, Draft | None] = {}
        self._sent: dict[str, str] = {}
        self._flushes = 0

    def online(self, online: OnlinePeople) -> None:
        if self._database.is_shared and (present := online.present_here):
            self._tell("company", present=sorted(present), typing=sorted(online.typing_here))

    def stop(self, asked: int | None, closing: TurnClosed) -> None:
        self._tell("stop", asked=asked, closing=asdict(closing))

    def approval(self, text: str) -> None:
        for at in range(0, len(text) * self._database.is_shared, _PIECE_CHARACTERS):
            self._tell("approval", at=at, text=text[at : at + _PIECE_CHARACTERS], length=len(text))

    def decision(self, approval: str, decision: Decision) -> None:
        self._tell("decision", id=approval, decision=decision)

    def draft(self, author: str, draft: Draft | None) -> None:
        if self._database.is_shared:
            if not self._due:
                asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._flush)
            if not (draft and draft.text):
                self._sent.pop(author, None)
            self._due[author] = draft

    def _flush(self) -> None:
        due, self._due, self._flushes = self._due, {}, self._flushes + 1
        for author, draft in due.items():
            if draft is None:
                self._tell("draft", author=author, text=None)
                continue
            known = self._sent.get(author, "") if self._flushes % _WHOLE_EVERY else ""
            self._sent[author] = draft.text
            same = len(commonprefix([known, draft.text]))  # noqa: RUF071
            for at in range(same, len(draft.text) + 1, _PIECE_CHARACTERS):
                piece = draft.text[at : at + _PIECE_CHARACTERS]
                self._tell("draft", author=author, name=draft.name, at=at, text=piece)

    def _tell(self, kind: str, **fields: object) -> None:
        self._database.tell({"room": self._room, "kind": kind, **fields})


def with_draft(drafts: dict[str, Draft], news: News) -> dict[str, Draft]:
    author = news["author"]
    if news["text"] is None:
        return {key: draft for key, draft in drafts.items() if key != author}
    known = drafts[author].text if author in drafts else ""
    if len(known) < news["at"]:
        return drafts
    return drafts | {author: Draft(author, news["name"], known[: news["at"]] + news["text"])}
