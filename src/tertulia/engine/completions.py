"""Answers a chat client's request in a throwaway room, which is rebuilt from its history."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tertulia.engine.home import Home
from tertulia.engine.results import Event, Listener, viewer
from tertulia.engine.room import Room
from tertulia.errors import InputError, NotFound, TertuliaError
from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.rooms import history_of
from tertulia.models.base import Collector
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.room.cast import Cast
from tertulia.room.turn import Spending
from tertulia.text.fitting import clipped
from tertulia.text.printable import printable
from tertulia.text.thoughts import without_thoughts

PLAIN, FORMATS = "plain", ("panel", "meeting", "council")
_MEETING_TURNS = 16
_TASK_TOKENS, _TASK_REPLY_TOKENS = 1500, 200
_CLIENT_TASK = re.compile(
    r"\A\s*### Task:(?s:.*)<(?:chat_history|text)>"
    r"|\b(?:generate|create|write|provide|suggest)\b[^\n?]{0,80}"
    r"\b(?:title|tags|follow-up questions)\b[^\n?]{0,60}"
    r"\b(?:this|the|the following) (?:conversation|chat)(?: history)? *(?:[.,:\n]|\Z)",
    re.I,
)


@dataclass(frozen=True)
class Said:
    role: str
    text: str
    name: str | None = None


@dataclass(frozen=True)
class Answer:
    text: str
    spending: Spending


def model_ids(home: Home) -> list[str]:
    return [*(f"{kind}/{cast}" for cast in home.saved_casts.readable() for kind in FORMATS), PLAIN]


def labelled(author: str, text: str) -> str:
    # A code fence or a list must begin its own line.
    gap = "\n" if re.match(r"```|~~~|[#>|]|[*+-] |\d+\. ", text) else " "
    return f"**{author}:**{gap}{text}"


class ChatRequest:
    def __init__(
        self, home: Home, model: str, history: Sequence[Said], *, is_client_task: bool
    ) -> None:
        """A client's own task, such as a title, gets one small call whatever model it names."""
        kind, _, cast = model.partition("/")
        if model != PLAIN and (kind not in FORMATS or cast not in home.saved_casts.names()):
            raise NotFound(f"There is no model “{model}”. /v1/models lists them.")
        self._home, self._history = home, [each for each in history if each.text.strip()]
        self._talk = [each for each in self._history if each.role in ("user", "assistant")]
        self._is_client_task = is_client_task or any(
            _CLIENT_TASK.search(e.text[:20_000]) for e in self._history[-1:]
        )
        self.kind = PLAIN if self._is_client_task else kind
        if not self._history or (self.kind != PLAIN and self._last_role != "user"):
            raise InputError("The last message must be the user's, and hold some text.")
        self._cast = Cast() if self.kind == PLAIN else home.load_cast(home.saved_casts.load(cast))

    async def run(self, listener: Listener) -> Answer:
        if self.kind == PLAIN:
            return await self._plain(listener)
        home, (*earlier, asked) = self._home, self._talk
        settings = home.new_settings({"brief": self._brief, "seed": random.randrange(2**31)})
        past = [message for each in earlier for message in self._messages(each)]
        async with home.scratch_room(history_of(past, self._cast, settings)) as room:
            if self.kind == "panel":
                text = await _panel(room, asked, listener)
            elif self.kind == "meeting":
                report = await room.meet(asked.text, turns=_MEETING_TURNS, on_event=listener)
                text = report["document"] if report["ended"] != "failed" else ""
            else:
                report = await room.council(asked.text, on_event=listener)
                last = room.messages[-1]
                text = last.text if report["winner"] and last.role == "persona" else ""
            if not text:
                turn = room.state.turns[-1]
                councils = room.state.councils.values()
                causes = [turn.why, *(each.message for each in turn.failures)]
                causes += [each.why for council in councils for each in council.absences]
                raise TertuliaError(
                    " ".join(dict.fromkeys(filter(None, causes))) or turn.staging.why
                )
            return Answer(text, room.state.spending)

    @property
    def _last_role(self) -> str | None:
        return self._talk[-1].role if self._talk else None

    @property
    def _brief(self) -> str:
        return "\n\n".join(e.text for e in self._history if e.role in ("system", "developer"))

    def _messages(self, said: Said) -> list[Message]:
        if said.role == "user":
            return [Message.of(said.name or "", "human", said.text)]
        names = [each.card.name for each in self._cast.personas]
        label = rf"(?m)^\*\*({'|'.join(map(re.escape, names))}):\*\*"
        parts = ["Assistant", *re.split(label, without_thoughts(said.text))]
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return [Message.of(name, "persona", text) for name, text in pairs if text.strip()]

    async def _plain(self, listener: Listener) -> Answer:
        model = self._home.models.get(self._home.models.default)
        caller, spending = Caller.unlogged(viewer(listener)), Spending()
        window = (await caller.prepare(model)).window
        tokens = min(window // 3, _TASK_TOKENS if self._is_client_task else window)
        talk = [f"{e.role}: {e.text}" if self._talk[1:] else e.text for e in self._talk]
        system, asked = (clipped(printable(t), tokens)[0] for t in (self._brief, "\n\n".join(talk)))
        most = _TASK_REPLY_TOKENS if self._is_client_task else min(window // 4, 4096)
        request = Request(system if asked else "", (), asked or system, most)
        await caller.call(model, request, reply := Collector())
        for call in caller.calls:
            spending.add(call)
        return Answer(without_thoughts(reply.text).strip(), spending)


async def _panel(room: Room, asked: Said, listener: Listener) -> str:
    writer = PanelText()

    def hear(event: Event) -> None:
        writer.add(event, with_drafts=False)
        listener(event)

    turn = await room.ask(asked.text, author=asked.name or "User", on_event=hear)
    if turn.status == "held":
        return f"*{turn.report['staging']['why']}*"
    return writer.text if turn.replies or turn.report["artifacts"] else ""


class PanelText:
    """Joins a panel turn's events into one text, which only ever grows."""

    def __init__(self) -> None:
        self.text, self._open = "", ""
        # The start of a block that was sent as a draft, and then moved to an artifact.
        self._sent_ahead = ""

    def add(self, event: Event, *, with_drafts: bool = True) -> str:
        """Adds an event to the text, and returns the part that was added."""
        is_draft = event.kind == "draft"
        is_shown = with_drafts and event.text and not event.is_document
        if event.kind in ("progress", "note", "lookup") or (is_draft and not is_shown):
            return ""
        if event.kind == "notice":
            whole = f"> {' '.join(event.text.split())}"
        else:
            whole = event.text if event.kind == "artifact" else labelled(event.author, event.text)
        if is_draft and not whole.startswith(self._open):
            return ""
        ahead, self._sent_ahead = self._sent_ahead, ""
        if event.kind == "reply" and self._open.startswith(whole):
            self._sent_ahead = self._open[len(whole) :].lstrip()
        if ahead and whole.startswith(ahead):
            added = whole[len(ahead) :]
        elif self._open and whole.startswith(self._open):
            added = whole[len(self._open) :]
        else:
            # A draft can run a little past the reply, but cannot be taken back.
            added = "" if self._open.startswith(whole) else "\n\n" * bool(self.text) + whole
        self.text, self._open = self.text + added, whole if is_draft else ""
        return added
