"""The flags that several commands share."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter, Token

from tertulia.room.limits import checked_budget
from tertulia.room.settings import Attendance, ProducerName, WriterName
from tertulia.room.signals import Viewer

if TYPE_CHECKING:
    from tertulia.engine.home import Home
    from tertulia.engine.room import Room
    from tertulia.evaluation.measuring import Judging
    from tertulia.exchange.transcripts.reading import Choices
    from tertulia.models.budget import Budget

Json = Annotated[bool, Parameter(name="--json", help="Print only JSON on stdout.")]
Dial = Literal["0", "1", "2", "3", "4", "auto"] | None
Switch = Annotated[bool | None, Parameter(negative_bool="no-", negative=None)]
Repeated = Annotated[tuple[str, ...], Parameter(show_default=False)]


def open_home() -> "Home":
    from tertulia.engine.home import Home

    return Home()


@Parameter(name="*")
@dataclass(kw_only=True, frozen=True)
class JudgeFlags:
    judge: str | None = None
    """A model to judge the turns. It is tested first, and is not used if it fails."""
    turns: int = 40
    """The most turns to take."""
    budget: float | None = None
    """The most to spend, in US dollars."""
    parallel: int = 4
    """How many turns to work on at once."""

    def new_budget(self, show: "Viewer") -> "Budget":
        from tertulia.models.budget import Budget

        return Budget(checked_budget(self.budget), show, self.parallel)

    def judging(self, show: "Viewer") -> "Judging | None":
        from tertulia.evaluation.measuring import Judging

        return Judging(self.judge, self.new_budget(show), self.turns) if self.judge else None


NO_JUDGE = JudgeFlags()


@Parameter(name="*")
@dataclass(kw_only=True, frozen=True)
class TranscriptFlags:
    conversation: str | None = None
    """Which one of an export's conversations: its number, or words of its title."""
    speakers: str | None = None
    """The speakers of a text transcript, joined by commas, if they were misread."""
    people: str | None = None
    """The speakers who are human, joined by commas."""

    @property
    def choices(self) -> "Choices":
        from tertulia.exchange.transcripts.reading import Choices

        return Choices(self.conversation, self.speakers, self.people)


NO_TRANSCRIPT_FLAGS = TranscriptFlags()


@Parameter(name="*")
@dataclass(kw_only=True, frozen=True)
class StagingFlags:
    producer: ProducerName | None = None
    """What reads the room: auto by default. With off, everyone answers at any length."""
    producer_model: str | None = None
    """A quick hosted model to read the room; it implies --producer model."""
    debate: Dial = None
    """How much the personas argue with each other."""
    personality: Dial = None
    """How strongly each plays its character."""
    challenge: Dial = None
    """How hard they push you."""
    attendance: Attendance | None = None
    """Leave some voices out of each turn (staged, the default), or hear everyone."""
    ground: Switch = None
    """Keep personas from caving when you push; on by default."""
    seed: int | None = None
    """Makes the staging repeatable."""

    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(StagingFlags)}


def _budget(_: object, tokens: Sequence[Token]) -> float | str:
    return "none" if (given := tokens[-1].value).lower() == "none" else float(given)


@Parameter(name="*")
@dataclass(kw_only=True, frozen=True)
class RoomFlags(StagingFlags):
    room: str | None = None
    """Made if new, else continued with its settings."""
    cast: str | None = None
    """A built-in cast (see `tertulia cast`) or a TOML file."""
    author: Annotated[str | None, Parameter(name="--as")] = None
    """Your name in the room."""
    brief: str | None = None
    """Your situation, which every persona always sees."""
    model: str | None = None
    """PROVIDER:NAME (see `tertulia models`)."""
    attach: Repeated = ()
    """A file, folder, glob or link; @NAME=FILE is for that persona alone. May be repeated."""
    web: Switch = None
    """Let personas search the web, which sends their queries out (see `tertulia tools`)."""
    mcp: Repeated = ()
    """One of your MCP servers, @NAME=SERVER for one persona, or none. May be repeated."""
    writer: WriterName | None = None
    """A call for each bubble (seats, the default), or one for the whole turn."""
    echo_check: Switch = None
    """Hold back a bubble that adds nothing; on by default."""
    best_of: int | None = None
    """Write each punch line this many times, and say the best. For cheap models."""
    budget: Annotated[float | str | None, Parameter(converter=_budget)] = None
    """The most that this room may spend, in US dollars; none lifts it."""
    history: int | None = None
    """Tokens of earlier messages to send; up to 50000 by default."""
    mute: Repeated = ()
    """Silence a persona. May be repeated."""
    quiet: Repeated = ()
    """Have a persona answer only when asked by name."""
    unmute: Repeated = ()
    """Undo --mute or --quiet."""

    @asynccontextmanager
    async def entered(self, home: "Home", *, on_trial: bool = False) -> AsyncIterator["Room"]:
        """Enters the room, and erases it afterwards if it has no name and nothing was said."""
        async with home.rehearsal(self.room) if on_trial else nullcontext(home) as place:
            room = await self.enter(place)
            try:
                yield room
            finally:
                if self.room is None and not (room.state.last_message or room.state.turns):
                    await place.erase(room.name)

    async def enter(self, home: "Home") -> "Room":
        from tertulia.engine.attachments import read_attachments
        from tertulia.interfaces.cli.screen import Screen
        from tertulia.room.card import Presence

        presence = {
            **dict.fromkeys(self.unmute, Presence.ACTIVE),
            **dict.fromkeys(self.quiet, Presence.QUIET),
            **dict.fromkeys(self.mute, Presence.MUTED),
        }
        screen = Screen()
        files = await read_attachments(self.attach, home.outside, screen)
        room = await home.enter(
            self.room,
            self.cast,
            presence,
            files,
            screen,
            self.author,
            brief=self.brief,
            model=self.model,
            budget=self.budget,
            history_tokens=self.history,
            web=self.web,
            mcp=self.mcp or None,
            writer=self.writer,
            echo_check=self.echo_check,
            best_of=self.best_of,
            **self.settings(),
        )
        screen.settle()
        return room


NO_ROOM_FLAGS = RoomFlags()
