"""Tools for a coding agent. One that runs too long returns an id to fetch its result with."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from tertulia.engine.attachments import read_attachments
from tertulia.engine.home import Home
from tertulia.engine.jobs import Job, Jobs
from tertulia.engine.results import Event, Listener, viewer
from tertulia.engine.room import Room
from tertulia.engine.sent_files import SentFile, as_data_url
from tertulia.errors import NotFound, TertuliaError
from tertulia.room.reports import lookup_report
from tertulia.text.fitting import clipped

# Clients commonly give up at 60.
PATIENCE_SECONDS = 20.0
_USUAL_TURNS = 12
_RESULT_TOKENS = 1000

Report = dict[str, Any]
Call = Context[Any, Any]


@dataclass(frozen=True)
class File:
    """A file's name, with its content as `text` or as `base64`."""

    name: str
    text: str | None = None
    base64: str = ""


Files = list[File | str] | None


class Tools:
    def __init__(self) -> None:
        self._home = Home()
        # Its messages come from another model, which is not the owner.
        self._home.outside = replace(self._home.outside, is_in_person=False)
        self._jobs = Jobs[Event, Report]()

    async def ask_panel(
        self,
        question: str,
        context: Call,
        cast: str | None = None,
        room: str | None = None,
        files: Files = None,
    ) -> Report:
        """Get short, differing opinions from a few advisers. They cannot see your workspace, so
        give `files` (paths, folders, globs, public links or contents) or put what matters in the
        question. To follow up, give the `room` of the last answer."""

        async def work(listener: Listener) -> Report:
            entered = await self._enter(room, cast, files, listener)
            before = len(entered.state.turns)
            turn = await entered.ask(question, on_event=listener)
            if turn.status == "failed":
                raise TertuliaError(turn.why)
            shown = _only(turn.report, "room", "status", "replies", "artifacts", "usage")
            why = turn.why or turn.report["staging"]["why"]
            return shown | {"why": why} | _lookups(entered, before)

        return await self._start(work, context)

    async def hold_meeting(
        self,
        topic: str,
        context: Call,
        cast: str | None = None,
        turns: int | None = None,
        files: Files = None,
        room: str | None = None,
    ) -> Report:
        """Have experts work a topic, or review `files` (paths, links or contents),
        into a document of decisions, dissent and next actions. It costs one or two calls a turn,
        and takes 12 by default."""

        async def work(listener: Listener) -> Report:
            entered = await self._enter(room, cast, files, listener)
            # Given again, a number of turns would extend a meeting that is only to be resumed.
            most = _USUAL_TURNS if turns is None and not entered.is_meeting else turns
            before = len(entered.state.turns)
            report = await entered.meet(topic, turns=most, on_event=listener)
            return report | _lookups(entered, before)

        return await self._start(
            work, context, ("meet", topic, cast, turns, tuple(files or ())), room
        )

    async def convene_council(
        self,
        question: str,
        context: Call,
        cast: str | None = None,
        founders: int = 3,
        files: Files = None,
        room: str | None = None,
    ) -> Report:
        """Decide one question by blind proposals, blind critique and a fixed rule. It costs two
        model calls a founder, and one more. `files` are paths, links or contents."""

        async def work(listener: Listener) -> Report:
            entered = await self._enter(room, cast, files, listener)
            before = len(entered.state.turns)
            report = await entered.council(question, founders=founders, on_event=listener)
            shown = _only(report, *(key for key in report if key != "record"))
            return shown | _lookups(entered, before)

        asked = ("council", question, cast, founders, tuple(files or ()))
        return await self._start(work, context, asked, room)

    async def review_transcript(
        self, context: Call, transcript: str | None = None, path: str | None = None
    ) -> Report:
        """Find walls of text, echo, caving and loops in a conversation, with no model call.
        Give its text or its file's path. JSON, JSON Lines, CSV and `Name: text` are read."""
        if (transcript is None) == (path is None):
            raise ToolError("Give either `transcript` or `path`.")
        return await self._start(
            lambda _: self._home.review(transcript or Path(path or "")), context
        )

    async def get_result(self, id: str, context: Call) -> Report:
        """Wait a little for a run whose status was "running". Call it until that is "done"."""
        run, deadline, news = self._run(id), time.monotonic() + PATIENCE_SECONDS, ""
        async with aclosing(run.follow(pulse=PATIENCE_SECONDS / 20)) as events:
            steps = 0
            async for event in events:
                if event and event.kind in ("progress", "reply"):
                    news = f"{event.author} spoke." if event.kind == "reply" else event.text
                    await context.report_progress(steps := steps + 1, message=news)
                if time.monotonic() > deadline and not run.task.done():
                    return {"status": "running", "id": id, "progress": news, "next": "get_result"}
        if run.task.cancelled():
            return {"status": "stopped", "id": id}
        try:
            notices = [each.text for each in run.news if each.kind == "notice"]
            return {"status": "done", "id": id, "result": run.task.result(), "notices": notices}
        except TertuliaError as error:
            raise ToolError(str(error)) from None

    async def stop_run(self, id: str) -> Report:
        """Stop a run. What it has done stays in its room."""
        await (run := self._run(id)).stop()
        return {"status": "stopped" if run.task.cancelled() else "done", "id": id}

    def list_casts(self) -> dict[str, dict[str, str]]:
        """The casts that can be named, with what each adviser covers."""
        return self._home.casts()

    async def close(self) -> None:
        await self._jobs.close()
        await self._home.close()

    async def _enter(
        self, room: str | None, cast: str | None, files: Files, listener: Listener
    ) -> Room:
        warnings: list[str] = []
        outside, named = self._home.outside, [each for each in files or () if isinstance(each, str)]
        given = await read_attachments(named, outside, viewer(listener))
        for each in (each for each in files or () if isinstance(each, File)):
            sent = SentFile(each.name, as_data_url(each.base64), each.text)
            given.append((await sent.read(outside, warnings.append), None))
        for warning in warnings:
            listener(Event("notice", warning))
        return await self._home.enter(room, cast, files=given, show=viewer(listener))

    def _run(self, key: str) -> Job[Event, Report]:
        try:
            return self._jobs.get(key)
        except NotFound as error:
            raise ToolError(str(error)) from None

    async def _start(
        self,
        work: Callable[[Listener], Coroutine[Any, Any, Report]],
        context: Call,
        asked: tuple[object, ...] = (),
        room: str | None = None,
    ) -> Report:
        """Starts work, or joins the run that was `asked` the same, so it is not paid for twice."""
        known = self._jobs.latest((asked, room)) if asked else None
        # A named room may have moved on, and knows by itself what it has decided.
        if known and (not known.ended or (not room and _is_complete(known))):
            return await self.get_result(known.id, context)
        run = self._jobs.start(work, (asked, room))
        try:
            return await self.get_result(run.id, context)
        except asyncio.CancelledError:
            # Nobody has its id, so nobody could stop it.
            run.task.cancel()
            raise


def _is_complete(run: Job[Event, Report]) -> bool:
    if run.error:
        return False
    report = run.task.result()
    return bool(report.get("winner") or report.get("ended") not in (None, "failed", "stopped"))


def _lookups(room: Room, first_turn: int) -> Report:
    """The shared ones, with long results cut, as they fill the caller's window."""
    names = room.state.public_view().names
    uses = [use for turn in room.state.turns[first_turn:] for use in turn.tool_uses]
    cut = (replace(e, result=clipped(e.result, _RESULT_TOKENS)[0]) for e in uses if e.is_shared)
    return {"lookups": [lookup_report(each, names) for each in cut]}


def _only(report: Report, *keys: str) -> Report:
    return {key: report[key] for key in keys}


def create_server() -> MCPServer[None]:
    tools = Tools()

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await tools.close()

    server = MCPServer(
        "tertulia", version=version("tertulia"), lifespan=lifespan, log_level="ERROR"
    )
    for tool in (tools.ask_panel, tools.hold_meeting, tools.convene_council, tools.stop_run):
        server.tool(annotations=ToolAnnotations(destructive_hint=False))(tool)
    for reader in (tools.review_transcript, tools.get_result, tools.list_casts):
        server.tool(annotations=ToolAnnotations(read_only_hint=True))(reader)
    return server
