"""Answers a chat client's request in a throwaway room, which is rebuilt from its history."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, takewhile
from pathlib import PurePosixPath

from tertulia.engine.home import Home
from tertulia.engine.results import Event, Listener, viewer
from tertulia.engine.room import Room
from tertulia.engine.sent_files import SentFile
from tertulia.errors import InputError, NotFound, TertuliaError
from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.rooms import history_of
from tertulia.models.base import Collector, Fault, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.replies.evidence import Evidence
from tertulia.replies.pictures import Pictures
from tertulia.room import events, limits
from tertulia.room.cast import Cast
from tertulia.room.documents import Document
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState
from tertulia.room.turn import Spending
from tertulia.text.fitting import clipped
from tertulia.text.printable import printable
from tertulia.text.thoughts import without_thoughts

PLAIN, FORMATS = "plain", ("panel", "meeting", "council")
_ORDERS = ("system", "developer")
_MEETING_TURNS = 16
_TASK_TOKENS, _TASK_REPLY_TOKENS = 1500, 200
_NAME_CHARACTERS = limits.NAME_CHARACTERS - 10
_ONLY_SUMMARIES = (
    "`plain` sees only a table's first rows and column summaries. A panel can query every row."
)
_GO_ON = "Go on from where the last message stops, in its voice and language. Repeat none of it."
# Open WebUI puts a real question about a file under the same heading, with a <context>.
_TASK_TEMPLATE = re.compile(
    r"\s*### Task:(?:\s*You are an autocompletion|(?:(?!<context>).)*?<chat_history>)", re.S
)
_TASK_WORDING = re.compile(
    r"[^\n]{0,200}?\b(?:generate|create|write|provide|suggest)\b[^\n?]{0,80}"
    r"\b(?:title|tags|follow-up questions) (?:for|of|summari[sz]ing|based on) "
    r"(?:this|the|the following|the above) (?:conversation|chat)(?: history)? *(?:[.,:\n]|\Z)",
    re.I,
)
_TASK_FORM = re.compile(r"\bonly\b|\bJSON\b|\d[ -]words?\b", re.I)
# SillyTavern's Summarize and Impersonate, which may follow the user's own message.
_ASIDE = re.compile(
    r"\[?(?:(?:Ignore previous instructions|Pause your roleplay)\. Summari[sz]e"
    r"|Write your next reply from the point of view of|Continue your last message)"
)


@dataclass(frozen=True)
class Said:
    role: str
    text: str
    name: str | None = None
    files: tuple[SentFile, ...] = ()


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
        """A client's own task, or a request with no new question, gets one plain call."""
        kind, _, cast = model.partition("/")
        if model != PLAIN and (kind not in FORMATS or cast not in home.saved_casts.names()):
            raise NotFound(f"There is no model “{model}”. /v1/models lists them.")
        self._home, (self._history, self._files) = home, _with_files_named(history)
        self._talk = [each for each in self._history if each.role in ("user", "assistant")]
        if not self._history:
            raise InputError("There is nothing to answer. Send a message with text or a file.")
        last = self._history[-1]
        self._is_client_task = is_client_task or _is_task(last, is_alone=len(self._talk) < 2)
        is_asked = self._last_role == "user" and not _ASIDE.match(last.text)
        self.kind = kind if is_asked and not self._is_client_task else PLAIN
        self._cast = Cast() if self.kind == PLAIN else home.load_cast(home.saved_casts.load(cast))

    async def run(self, listener: Listener) -> Answer:
        """The answer says what was not read or seen, as a chat client shows nothing else."""
        notices: list[str] = []

        def hear(event: Event) -> None:
            if event.kind == "notice":
                notices.append(event.text)
            listener(event)

        documents, unread = await self._read_files()
        if self.kind == PLAIN:
            answer = await self._plain(documents, hear)
        else:
            answer = await self._in_a_room(documents, unread, hear)
        if self.kind == "panel" or not self._files:
            return answer
        quoted = map(_as_notice, dict.fromkeys([*unread, *notices]))
        return replace(answer, text="\n\n".join([answer.text, *quoted]))

    async def _read_files(self) -> tuple[list[Document], list[str]]:
        documents: list[Document] = []
        warnings: list[str] = []
        files = [] if self._is_client_task else self._files
        if older := len(files[: -limits.FILES]):
            warnings.append(
                f"Only the latest {limits.FILES} files were read, and {older} were not."
            )
        for file in files[-limits.FILES :]:
            try:
                documents.append(await file.read(self._home.outside, warnings.append))
            except InputError as error:
                warnings.append(f"{file.name} was not read. {error}")
        return documents, warnings

    async def _in_a_room(
        self, documents: Sequence[Document], unread: Sequence[str], listener: Listener
    ) -> Answer:
        home, (*earlier, asked) = self._home, self._talk
        settings = home.new_settings({"brief": self._brief, "seed": random.randrange(2**31)})
        past = [message for each in earlier for message in self._messages(each)]
        async with home.scratch_room(history_of(past, self._cast, settings)) as room:
            await room.attachments.attach([(each, None) for each in documents], viewer(listener))
            if self.kind == "panel":
                text = await _panel(room, asked, unread, listener)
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
        return _orders(self._history)

    def _messages(self, said: Said) -> list[Message]:
        if said.role == "user":
            return [Message.of(said.name or "", "human", said.text)]
        names = [each.card.name for each in self._cast.personas]
        label = rf"(?m)^\*\*({'|'.join(map(re.escape, names))}):\*\*"
        parts = ["Assistant", *re.split(label, without_thoughts(said.text))]
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return [Message.of(name, "persona", text) for name, text in pairs if text.strip()]

    async def _plain(self, documents: Sequence[Document], listener: Listener) -> Answer:
        model = self._home.models.get(self._home.models.default)
        caller, spending = Caller.unlogged(viewer(listener)), Spending()
        traits = await caller.prepare(model)
        pictures = Pictures.of(documents, traits)
        request = await self._request(documents, traits, traits.window - pictures.tokens, listener)
        try:
            await caller.call(model, pictures.added_to(request), reply := Collector())
        except ModelError as error:
            if error.fault is not Fault.NO_PICTURES:
                raise
            pictures = Pictures.of(documents, replace(traits, sees_pictures=False))
            request = replace(request, given_up="pictures")
            await caller.call(model, pictures.added_to(request), reply := Collector())
        if unseen := pictures.notice(model.spec):
            listener(Event("notice", unseen))
        for call in caller.calls:
            spending.add(call)
        return Answer(without_thoughts(reply.text).strip(), spending)

    def _plain_prompt(self, tokens: int) -> tuple[str, str]:
        """The system text and the talk. Orders that follow the talk stay after it."""
        after = [*takewhile(lambda e: e.role in _ORDERS, reversed(self._history))][::-1]
        before = self._history[: len(self._history) - len(after)]
        closing = _orders(after) or _GO_ON * (self._last_role == "assistant")
        is_labelled = self._talk[1:] or closing
        talk = "\n\n".join(f"{e.role}: {e.text}" if is_labelled else e.text for e in self._talk)
        system, talk, closing = (
            clipped(printable(each), tokens // 2 if closing and each != talk else tokens)[0]
            for each in (_orders(before), talk, closing)
        )
        return system, "\n\n".join(filter(None, (talk, closing)))

    async def _request(
        self, documents: Sequence[Document], traits: Traits, window: int, listener: Listener
    ) -> Request:
        tokens = window // (5 if documents else 3)
        tokens = min(tokens, _TASK_TOKENS) if self._is_client_task else tokens
        system, asked = self._plain_prompt(tokens)
        most = _TASK_REPLY_TOKENS if self._is_client_task else min(window // 4, 4096)
        request = Request(system if asked else "", (), asked or system, most)
        if not documents:
            return request
        question = events.HumanSpoke("user", "User", printable(self._history[-1].text))
        room = RoomState.of([question, events.TurnOpened(1, "off", 0, Staging((), ""))])
        tokens = min(window // 3, limits.MATERIAL_TOKENS)
        without_tools = replace(traits, tool_style="separate_call")
        files = await Evidence(self._home.finder).files(
            room, documents, tokens, "en", viewer(listener), traits=without_tools
        )
        summarised = _ONLY_SUMMARIES * any(each.tables for each in documents)
        for notice in filter(None, (files.notice, summarised)):
            listener(Event("notice", notice))
        return replace(request, shared=(files.text,) if files.text else ())


def _is_task(last: Said, *, is_alone: bool) -> bool:
    """Whether a client wrote this. A person may ask for a title too, but in the midst of a talk."""
    text = last.text[:20_000]
    is_mechanical = is_alone or last.role != "user" or _TASK_FORM.search(text)
    return bool(_TASK_TEMPLATE.match(text) or (is_mechanical and _TASK_WORDING.match(text.strip())))


def _orders(history: Sequence[Said]) -> str:
    return "\n\n".join(each.text for each in history if each.role in _ORDERS)


def _with_files_named(history: Sequence[Said]) -> tuple[list[Said], list[SentFile]]:
    """The messages, each ending with the names of its files, and the files, each named apart."""
    messages: list[Said] = []
    named: dict[SentFile, str] = {}
    for said in history:
        files = () if said.role in ("assistant", "tool", "function") else said.files
        for file in (each for each in files if each not in named):
            name = " ".join(printable(file.name).split())[-_NAME_CHARACTERS:] or "file"
            suffix, taken = PurePosixPath(name).suffix, set(named.values())
            numbered = (f"{name.removesuffix(suffix)}-{n}{suffix}" for n in count(len(named) + 1))
            named[file] = next(e for e in chain([name], numbered) if e not in taken)
        text = "\n".join([said.text, *(f"[{named[each]}]" for each in files)])
        messages += [replace(said, text=text)] if text.strip() else []
    return messages, [replace(file, name=name) for file, name in named.items()]


def _as_notice(text: str) -> str:
    return f"> {' '.join(text.split())}"


async def _panel(room: Room, asked: Said, unread: Sequence[str], listener: Listener) -> str:
    writer = PanelText()

    def hear(event: Event) -> None:
        writer.add(event, with_drafts=False)
        listener(event)

    turn = await room.ask(asked.text, author=asked.name or "User", on_event=hear)
    why = turn.report["staging"]["why"] if turn.status == "held" else ""
    if not (why or turn.replies or turn.report["artifacts"]):
        return ""
    if why and not unread:
        return f"*{why}*"
    for notice in filter(None, (why, *unread)):
        hear(Event("notice", notice))
    return writer.text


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
            whole = _as_notice(event.text)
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
