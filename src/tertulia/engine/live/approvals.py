"""Holds a call to one of the owner's servers until they answer, from any process."""

import asyncio
import json
import secrets
from collections.abc import Callable
from dataclasses import astuple, dataclass
from time import monotonic

from tertulia.engine.live.broadcast import Broadcaster
from tertulia.errors import NotFound
from tertulia.room.signals import Approval, Decision
from tertulia.store.database import News

SECONDS = 600.0
# The process that asks repeats itself each second, so after this long it is gone.
_STALE_SECONDS = 5.0


@dataclass(frozen=True)
class ApprovalView:
    id: str
    name: str
    server: str
    tool: str
    # As JSON.
    arguments: str


class Approvals:
    """A room asks about one call at a time."""

    def __init__(self, broadcaster: Broadcaster, wake: Callable[[], None]) -> None:
        self._broadcaster, self._wake = broadcaster, wake
        self._own: tuple[ApprovalView, asyncio.Future[Decision]] | None = None
        self._heard: ApprovalView | None = None
        self._heard_at, self._pieces = 0.0, ""

    @property
    def waiting(self) -> ApprovalView | None:
        if self._own:
            return None if self._own[1].done() else self._own[0]
        return self._heard if monotonic() - self._heard_at < _STALE_SECONDS else None

    async def ask(self, call: Approval) -> Decision:
        view = ApprovalView(secrets.token_hex(8), call.name, call.server, call.tool, call.arguments)
        self._own = view, asyncio.get_running_loop().create_future()
        self.announce()
        self._wake()
        try:
            return await asyncio.wait_for(self._own[1], SECONDS)
        except TimeoutError:
            return "no"
        finally:
            self._own = None
            self._broadcaster.approval("null")
            self._wake()

    def answer(self, approval: str, decision: Decision) -> None:
        if not (waiting := self.waiting) or waiting.id != approval:
            raise NotFound("That call is no longer waiting for an answer.")
        if self._own:
            self._own[1].set_result(decision)
        else:
            self._heard = None
            self._broadcaster.decision(approval, decision)
        self._wake()

    def announce(self) -> None:
        if self._own:
            self._broadcaster.approval(json.dumps(astuple(self._own[0])))

    def hear(self, news: News) -> None:
        if news["kind"] == "decision":
            if self._own and (waiting := self.waiting) and waiting.id == news["id"]:
                self.answer(news["id"], news["decision"])
        elif news["at"] in (0, len(self._pieces)):
            self._pieces = self._pieces[: news["at"]] + news["text"]
            if len(self._pieces) == news["length"]:
                fields = json.loads(self._pieces)
                self._heard, self._heard_at = fields and ApprovalView(*fields), monotonic()
