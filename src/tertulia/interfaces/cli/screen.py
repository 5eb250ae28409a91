"""Shows a room in a terminal, or as plain lines in a pipe."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from rich import progress
from rich.box import HORIZONTALS
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.panel import Panel
from rich.spinner import Spinner
from rich.text import Text

from tertulia.interfaces.cli.markup import drawn
from tertulia.room.signals import (
    Approval,
    Decision,
    Delivered,
    Draft,
    HandedIn,
    LookedUp,
    Noted,
    Notice,
    Passed,
    Progress,
    Signal,
    Spoken,
    Staged,
)
from tertulia.text.printable import printable

_COLOURS = (
    *("cyan", "magenta", "green", "yellow", "blue", "dark_orange", "medium_purple", "deep_pink3"),
    *("dark_cyan", "chartreuse4", "light_salmon3", "steel_blue", "orchid", "gold3"),
)
_DECISIONS: dict[str, Decision] = {"y": "once", "yes": "once", "a": "always", "always": "always"}
_WIDEST = 100
# /confer shows a note whole.
_NOTE_CHARACTERS = 160
# Without a terminal, a download reports at each of this many steps.
_PROGRESS_STEPS = 10


class Screen:
    """Prints replies to stdout, unless JSON goes there, and everything else to stderr."""

    def __init__(
        self, personas: Sequence[str] = (), *, bubbles: bool = True, aside: bool = False
    ) -> None:
        """With `aside`, bubbles are only progress, and go to stderr too."""
        self._out = Console(markup=False, emoji=False, highlight=False, stderr=aside)
        self._err = Console(markup=False, emoji=False, highlight=False, stderr=True)
        self._colours: dict[str, str] = {}
        self.seat(personas)
        self._bubbles = bubbles
        self._live: Live | None = None
        self._bar: progress.Progress | None = None
        self._reported: tuple[str, int] | None = None
        self._notes_due = 0

    def __call__(self, signal: Signal) -> None:
        match signal:
            case Draft() if self._bubbles and self._out.is_terminal:
                self._show_draft(signal)
            case Spoken() if self._bubbles:
                self.bubble(signal.author, signal.name, signal.text, trimmed=signal.trimmed)
            case Staged() | Noted() if self._bubbles:
                self._show_conferring(signal)
            case Passed() if self._bubbles:
                self.note(f"{signal.name} had nothing to add.")
            case Delivered() if self._bubbles and not self._out.stderr:
                self._show_artifact(signal)
            case LookedUp():
                self._show_lookup(signal)
            case Approval() if sys.stdin.isatty() and self._err.is_terminal:
                signal.ask = partial(self._approve, signal)
            case HandedIn():
                outcome = "gave no" if signal.has_failed else "handed in the"
                title = f": {signal.title}" if signal.title else "."
                self.note(f"{signal.name} {outcome} {signal.round}{title}")
            case Notice():
                self.note(signal.text, "red" if signal.urgent else "yellow")
            case Progress(total=None) if self._reported != (signal.label, 0):
                self._reported = (signal.label, 0)
                self.note(signal.label)
            case Progress(total=int()):
                self._show_progress(signal)

    def seat(self, personas: Sequence[str]) -> None:
        for key in personas:
            self._colours.setdefault(key, _COLOURS[len(self._colours) % len(_COLOURS)])

    def bubble(self, author: str, name: str, text: str, *, trimmed: bool = False) -> None:
        self._reported = None
        self.settle()
        if self._out.is_terminal:
            self._out.print(self._render(author, name, text, trimmed), width=self._width)
        else:
            print(f"{name}: {text}\n", file=self._out.file, flush=True)

    def note(self, text: str | Text, style: str = "dim") -> None:
        self.settle()
        note = text if isinstance(text, Text) else Text(printable(text), style)
        self._err.print(note, soft_wrap=not self._err.is_terminal)

    def name(self, author: str, name: str) -> Text:
        return Text(name, f"bold {self._colours.get(author, '')}")

    def settle(self) -> None:
        """Clears any live draft or progress bar."""
        for moving in (self._live, self._bar):
            if moving:
                moving.stop()
        self._live = self._bar = None

    @property
    def _width(self) -> int:
        return min(self._out.width, _WIDEST)

    def _render(self, author: str, name: str, text: str, trimmed: bool = False) -> RenderableType:
        heading = self.name(author, name)
        if trimmed:
            heading.append("  (trimmed)", "not bold dim default")
        return Group(heading, Padding(drawn(text), (0, 0, 1, 2), expand=False))

    def _show_conferring(self, signal: Staged | Noted) -> None:
        if isinstance(signal, Staged):
            self._notes_due = len(signal.staging.conferring)
        else:
            self._notes_due -= 1
            if signal.text:
                start = Text(" ".join(signal.text.replace("**", "").split()))
                start.truncate(_NOTE_CHARACTERS, overflow="ellipsis")
                name = self.name(signal.author, signal.name)
                self.note(name.append(f" notes: {start}", "not bold dim default"))
            if not self._notes_due:
                self.note("")
        if self._notes_due and self._out.is_terminal:
            self._show_draft(Draft("", "The room is conferring", ""))

    def _show_lookup(self, lookup: LookedUp) -> None:
        line = Text(" ".join(f"{lookup.tool}: {lookup.input}".split()))
        line.truncate(_NOTE_CHARACTERS, overflow="ellipsis")
        self.note(
            self.name(lookup.author, lookup.name).append(f" used {line}", "not bold dim default")
        )

    async def _approve(self, wanted: Approval) -> Decision:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output

        self.note(f"{wanted.name} wants to call {wanted.tool} on {wanted.server} with", "yellow")
        self.note(wanted.arguments, "default")
        question = "Allow it? [y]es, [a]lways for this tool, [N]o: "
        with suppress(EOFError, KeyboardInterrupt):
            said = await PromptSession[str](output=create_output(sys.stderr)).prompt_async(question)
            return _DECISIONS.get(said.strip().lower(), "no")
        return "no"

    def _show_artifact(self, artifact: Delivered) -> None:
        self.settle()
        heading = f"{artifact.title} (version {artifact.version})"
        if self._out.is_terminal:
            pane = Panel(drawn(artifact.text), HORIZONTALS, title=Text(heading), padding=(1, 0))
            self._out.print(pane, width=self._width)
        else:
            print(f"--- {heading} ---\n{artifact.text}\n---\n", flush=True)

    def _show_draft(self, draft: Draft) -> None:
        if draft.text:
            # Only what fits the screen can be redrawn, so a tall draft shows its end.
            lines = Text(draft.text).wrap(self._out, self._width - 2)
            rows = max(1, self._out.height - 4)
            text = draft.text if len(lines) <= rows else "\n".join(map(str, lines[-rows:]))
            body = self._render(draft.author, draft.name, text)
        else:
            body = Spinner("dots" if self._out.encoding.startswith("utf") else "line")
            body.update(text=self.name(draft.author, draft.name))
        if not self._live:
            self.settle()
            self._live = Live(console=self._out, transient=True, refresh_per_second=10)
            self._live.start()
        self._live.update(Padding(body, (0, self._out.width - self._width, 0, 0), expand=False))

    def _show_progress(self, news: Progress) -> None:
        label = printable(news.label)
        if not self._err.is_terminal:
            step = news.done * _PROGRESS_STEPS // (news.total or 1)
            if self._reported != (news.label, step):
                self._reported = (news.label, step)
                print(f"{label}: {step * 100 // _PROGRESS_STEPS}%", file=sys.stderr)
            return
        if not self._bar or self._bar.tasks[0].description != label:
            self.settle()
            self._bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.DownloadColumn(),
                progress.TimeRemainingColumn(),
                console=self._err,
                transient=True,
            )
            self._bar.add_task(label, completed=news.done)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=news.done, total=news.total)


def worded_cost(cost: float | None) -> str:
    if cost is None:
        return "an unknown price"
    return f"about ${cost:.{4 if 0 < cost < 0.1 else 2}f}"
