"""Has the moderator write the meeting's document: the answer to its question, in prose."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tertulia.formats.meeting.report import ledger_markdown
from tertulia.languages.catalogues import translator
from tertulia.models.base import Collector, Fault, ModelError, ProgressSink, Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.prompts import render, today
from tertulia.replies.documents import TITLE_CHARACTERS
from tertulia.replies.evidence import as_evidence, misquotations, shared_lookups
from tertulia.replies.prompt import Cue, Prompt
from tertulia.replies.prompter import Prompter
from tertulia.room.card import Card
from tertulia.room.events import ArtifactWritten, Noticed
from tertulia.room.limits import MATERIAL_TOKENS
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import CHECK_IN_FAILED, MODERATOR, Ruled
from tertulia.room.signals import Progress
from tertulia.room.state import RoomState
from tertulia.room.view import Line
from tertulia.text.fitting import clipped, fit_all
from tertulia.text.thoughts import without_thoughts

_REPLY_TOKENS = 6000
_LINES_READ = 150
_CODE_OR_CITATION = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`| ?\[(T\d{1,4}(?:(?:[,;] ?|[-–])T?\d{1,4})*)\]", re.S
)
_LINK = re.compile(r"\[(\d+)\]\(#turn-\d+\)")


def numbered(meeting: Meeting, line: Line) -> str:
    """A message as the moderator reads it. An expert's is whole, and marked with its turn."""
    if turn := meeting.turn_of.get(line.seq):
        return f"[T{turn}] {line.name}: {meeting.contributions[turn - 1].text}"
    return f"{line.name}: {line.text}"


async def write_report(
    prompter: Prompter, room: RoomState, meeting: Meeting, caller: Caller
) -> None:
    """Logs the next version of the document. If that fails, the minutes and any earlier stand."""
    say, before = translator(room.language), meeting.report
    chair = Card(MODERATOR, say("chair.name"), "")

    async def build(
        room: RoomState, cue: Cue, traits: Traits, seed: int, progress: ProgressSink
    ) -> Prompt:
        tokens = min(MATERIAL_TOKENS, traits.window // 3)
        files = await prompter.evidence.files(
            room, room.files_of(None), tokens, "en", progress, meeting.topic, traits=traits
        )
        system = render("reporter", "en", brief=room.brief, today=today())
        shared = filter(None, (files.text, shared_lookups(room, traits.window // 20)))
        most = min(_REPLY_TOKENS, traits.window // 5)
        return Prompt(Request(system, tuple(shared), cue.text, most, seed), (), ())

    async def write(purpose: str, cue_for: Callable[[int], str]) -> tuple[str, bool]:
        """The text, and whether it is cut off."""
        written, is_cut = Collector(), False

        async def compose(traits: Traits, again: bool) -> Cue:
            return Cue(cue_for(traits.window), (), None)

        async def perform(prompt: Prompt, traits: Traits) -> None:
            nonlocal is_cut
            request = replace(prompt.request, purpose=purpose, copies=True)
            finish = await caller.call(model, request, written, MODERATOR)
            is_cut = bool(finish and finish.hit_cap)
            if not without_thoughts(written.text).strip() or (is_cut and before):
                raise ModelError(Fault.EMPTY, f"{model.spec} did not write the document whole.")

        await prompter.work(room, model, caller, compose, perform, build)
        return without_thoughts(written.text).strip(), is_cut

    try:
        model = prompter.get_model(room.settings.model)
        # A small model cannot hold the talk, and would make the document up.
        if not (await caller.prepare(model)).small:
            caller.show(Progress(say("chair.writing")))
            # Written from the talk alone, it lists whatever was said and explains little.
            own = "" if before else (await write("draft", partial(_draft_cue, room, meeting)))[0]
            text, is_cut = await write("report", partial(_cue, room, meeting, own))
            if is_cut:
                caller.log(Noticed("The document ran out of room, and is cut off.", urgent=True))
            text = _with_links(text, meeting)
            title = re.sub(r"^#+ *", "", text.partition("\n")[0])[:TITLE_CHARACTERS]
            number = before.number if before else max(room.artifacts, default=0) + 1
            version = before.version + 1 if before else 1
            caller.log(ArtifactWritten(number, version, MODERATOR, title, text))
            for notice in await misquotations(room, chair, text, caller, attributed_only=True):
                caller.log(notice)
    except ModelError as error:
        remedy = "The minutes stand. To try again, ask for the document or resume the meeting."
        caller.log(Noticed(f"{CHECK_IN_FAILED} {error} {remedy}", urgent=True))
        caller.log(Ruled("report", (), failed=True))
    else:
        caller.log(Ruled("report", ()))


def _draft_cue(room: RoomState, meeting: Meeting, window: int) -> str:
    said = [line.text for line in room.lines[-_LINES_READ:] if line.role == "human"]
    others = fit_all([text for text in said if text != meeting.topic], window // 10)
    return render("own_answer", "en", topic=clipped(meeting.topic, window // 10)[0], said=others)


def _cue(room: RoomState, meeting: Meeting, own: str, window: int) -> str:
    lines = [line for line in room.lines[-_LINES_READ:] if line.author != MODERATOR]
    talk = [numbered(meeting, line) for line in lines if line.text != meeting.topic]
    steers = [line.text for line in lines if line.role == "human" and line.seq > meeting.began]
    earlier = _LINK.sub(r"T\1", meeting.report.text) if meeting.report else ""
    return render(
        "report",
        "en",
        topic=clipped(meeting.topic, window // 10)[0],
        talk=map(as_evidence, fit_all(talk, min(30_000, window // 5))),
        minutes=as_evidence(clipped(ledger_markdown(room, meeting), min(6000, window // 12))[0]),
        steers=fit_all(steers[-8:], window // 30),
        earlier=as_evidence(
            clipped(earlier.replace("\\[", "[").replace("\\]", "]"), window // 8)[0]
        ),
        own=as_evidence(clipped(own, window // 8)[0]),
    )


def _with_links(text: str, meeting: Meeting) -> str:
    """Each mark becomes links to its turns. One that names no turn that was heard is dropped."""
    heard = set(meeting.turn_of.values())

    def linked(mark: re.Match[str]) -> str:
        if not mark[1]:
            return mark[0]
        spans = re.findall(r"(\d+)(?:[-–]T?(\d+))?", mark[1])
        turns = dict.fromkeys(n for a, b in spans for n in range(int(a), int(b or a) + 1))
        links = ", ".join(f"[{turn}](#turn-{turn})" for turn in turns if turn in heard)
        return f" \\[{links}\\]" if links else ""

    return _CODE_OR_CITATION.sub(linked, text)
