"""A room's state: a fold of its log.

It changes in place, because copying it for each event is too slow for a long room. It cannot
go backwards: after a `TakenBack`, the whole log must be folded anew.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from tertulia.room import events
from tertulia.room.card import Presence
from tertulia.room.cast import Cast
from tertulia.room.corrections import standing
from tertulia.room.council import Council
from tertulia.room.council_events import CouncilCalled, CouncilResumed, Deliberation
from tertulia.room.documents import Document
from tertulia.room.instructions import Instruction
from tertulia.room.learning import Learning
from tertulia.room.limits import PERSONAS
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import MODERATOR, RESUMABLE, Contributed, Convened, Proceeding
from tertulia.room.settings import Settings
from tertulia.room.turn import Spending, Turn
from tertulia.room.view import Line, PublicView, Seat, Written
from tertulia.text.language import Language, language_of

# In turns.
_LATELY = 5
_SHOWN = (
    events.HumanSpoke,
    events.PersonaSpoke,
    events.ArtifactWritten,
    events.ToolUsed,
    events.Noticed,
    events.SeatFailed,
    events.SetAside,
    CouncilCalled,
)


def _only_failed(turn: Turn) -> bool:
    """Its expert could not answer, and the meeting went on."""
    return turn.status == "answered" and bool(turn.failures)


class RoomState:
    def __init__(self, entries: Iterable[events.Entry] = ()) -> None:
        self.seq = 0
        self.cast = Cast()
        self.settings = Settings()
        # The one thing that is not from the log: the loop sets it before each turn.
        self.learning = Learning()
        self.enrolment: events.Enrolled | None = None
        self.presence: dict[str, Presence] = {}
        self.humans: dict[str, str] = {}
        self.former_names: dict[str, list[str]] = {}
        self.guests: set[str] = set()
        self.absent: set[str] = set()
        self.lines: list[Line] = []
        # The entries that people are shown, and the turn that each closing one ends.
        self.timeline: list[events.Entry] = []
        self.closed: dict[int, Turn] = {}
        # The sequence number of the last `TakenBack` or `PutBack`.
        self.corrected = 0
        # That of the `TakenBack` whose answer has yet to be replaced, if there is one.
        self.replacing: int | None = None
        self.nonces: dict[tuple[str, str], int] = {}
        # Person -> entry -> their rating of it.
        self.ratings: dict[str, dict[int, events.Rating | None]] = {}
        # Those who have left too, as a model may still write lines for them.
        self.persona_names: set[str] = set()
        self.files: dict[str, events.Attached] = {}
        # Detached ones too.
        self.private_file_names: set[str] = set()
        # Number -> every version.
        self.artifacts: dict[int, list[events.ArtifactWritten]] = {}
        # Persona -> matter -> its latest view; the most recent matter comes last.
        self.commitments: dict[str, dict[int, events.Committed]] = {}
        self.standing: tuple[Instruction, ...] | None = None
        self._removed: dict[str, int] = {}
        self.turns: list[Turn] = []
        self.meeting: Meeting | None = None
        self.councils: dict[int, Council] = {}
        # The one that was last asked to sit.
        self._council: Council | None = None
        self.spending = Spending()
        self.windows: dict[str, int] = {}
        self.window_bases: dict[str, str] = {}
        self.damaged: list[int] = []
        self.lost_settings = False
        self.noticed: set[str] = set()
        # The sequence number of the last message or request; a turn that answers it is owed.
        self.asked = 0
        self._messages: list[Line] = []
        self._called: tuple[str, ...] = ()
        self._insisted = False
        # Calls made to stage the turn that is about to open.
        self._staging_calls = Spending()
        self._round = 0
        self._last_slot: dict[str, int] = {}
        self._last_lead: dict[str, int] = {}
        for entry in standing(entries):
            self.apply(entry)

    @classmethod
    def of(cls, log: Iterable[events.Event]) -> "RoomState":
        """From events that were never stored."""
        return cls(events.Entry(seq, 0, event) for seq, event in enumerate(log, 1))

    @property
    def open_turn(self) -> Turn | None:
        return self.turns[-1] if self.turns and self.turns[-1].status is None else None

    @property
    def owes_turn(self) -> bool:
        return self.asked > (self.turns[-1].answers if self.turns else 0)

    @property
    def unanswered(self) -> int | None:
        """The entry that the open turn answers, or else the one that a turn is owed to."""
        return self.open_turn.answers if self.open_turn else self.asked if self.owes_turn else None

    @property
    def sitting(self) -> Council | None:
        """The council that has the open turn, or else is owed the next."""
        if not (council := self._council) or self.open_turn:
            return council if council and council.turn is self.open_turn else None
        return (
            council if council.requested > (self.turns[-1].answers if self.turns else 0) else None
        )

    @property
    def last_council(self) -> Council | None:
        """The council that has or had the latest turn."""
        had_it = self._council and self.turns and self._council.turn is self.turns[-1]
        return self.sitting or (self._council if had_it else None)

    @property
    def has_new_messages(self) -> bool:
        """Whether the last thing asked was a message that no turn has taken up."""
        return bool(self._messages) and self._messages[-1].seq == self.asked

    @property
    def last_message(self) -> Line | None:
        """By a person."""
        return next((line for line in reversed(self.lines) if line.role == "human"), None)

    @property
    def people(self) -> dict[str, str]:
        """The humans who have not left."""
        return {key: name for key, name in self.humans.items() if key not in self.absent}

    @property
    def active_personas(self) -> list[str]:
        """The ids of those who are neither muted nor quiet."""
        ids = (persona.card.id for persona in self.cast.personas)
        return [key for key in ids if self.presence.get(key, Presence.ACTIVE) == Presence.ACTIVE]

    @property
    def brief(self) -> str:
        """As much of it as a model may be told: replies are read by everyone in the room."""
        is_private = self.guests - self.absent and not self.settings.shares_brief
        return "" if is_private else self.settings.brief

    @property
    def last_asked(self) -> int:
        """The entry that the latest turn answers, or that it failed to answer anew."""
        return next(turn.answers for turn in reversed(self.turns) if not turn.is_void)

    @property
    def recent_failures(self) -> list[events.SeatFailed]:
        """Those of the latest turn, and of a meeting's turns since an expert last spoke."""
        *earlier, turn = self.turns[-PERSONAS:]
        run = takewhile(_only_failed, reversed(earlier if self.meeting else ()))
        return [failure for each in (turn, *run) for failure in each.failures]

    @property
    def language(self) -> Language:
        """That of the latest human message that shows one, else that of the cast."""
        recent = [line.text for line in reversed(self.lines[-40:]) if line.role == "human"]
        lanes = [persona.card.lane for persona in self.cast.personas]
        return next(filter(None, map(language_of, recent + lanes)), Language.ENGLISH)

    def removes(self, event: events.Event) -> bool:
        """Whether this would take away something that a person gave the room."""
        match event:
            case events.TakenBack():
                return event.with_message
            case events.Attached():
                return event.document.name in self.files
            case events.SettingsSet():
                return self.settings.brief not in event.settings.brief
        return isinstance(event, events.Detached)

    def files_of(self, owner: str | None) -> list[Document]:
        """A persona's own files; for None, the room's."""
        return [file.document for file in self.files.values() if file.owner == owner]

    def name_of(self, persona: str) -> str:
        """A persona's name, even if it has left since it spoke."""
        seated = (each.card.name for each in self.cast.personas if each.card.id == persona)
        spoken = (line.name for line in reversed(self.lines) if line.author == persona)
        return next(seated, None) or next(spoken, "A persona")

    def public_view(self) -> PublicView:
        seats = tuple(
            Seat(
                persona.card,
                self._presence_in_talk(persona.card.id),
                persona.ceiling,
                rested=self._round - self._last_slot.get(persona.card.id, -1),
                since_lead=self._round - self._last_lead.get(persona.card.id, -1),
            )
            for persona in self.cast.personas
        )
        return PublicView(
            seats=seats,
            humans=self.people,
            settings=replace(self.settings, brief=self.brief),
            lines=self.lines,
            messages=tuple(self._messages),
            called=self._called,
            previous=self.turns[-1].staging if self.turns else None,
            round=self._round,
            language=self.language,
            insisted=self._insisted,
            distress_age=self._distress_age(),
            has_conferred=any(t.staging.conferring and t.replies for t in self.turns[-_LATELY:]),
            is_fiction=self.cast.style == "fiction",
            written=tuple(map(self._written, self.artifacts.values())),
            learning=self.learning,
            standing=self.standing,
            removed=self._removed,
        )

    def _presence_in_talk(self, persona: str) -> Presence:
        """Just after a verdict, those who did not sit answer only when they are asked by name."""
        presence, council = self.presence.get(persona, Presence.ACTIVE), self._council
        if not council or self.meeting or presence != Presence.ACTIVE or persona in council.names:
            return presence
        is_fresh = council.is_finished and any(council.turn is t for t in self.turns[-_LATELY:])
        has_founders = any(key in council.names for key in self.active_personas)
        return Presence.QUIET if is_fresh and has_founders else presence

    def _written(self, versions: list[events.ArtifactWritten]) -> Written:
        last = versions[-1]
        latest = next((turn for turn in reversed(self.turns) if not turn.is_void), None)
        is_fresh = latest is not None and last in latest.artifacts
        return Written(last.number, last.author, f"{last.title} {versions[0].wish}", is_fresh)

    def _distress_age(self) -> int | None:
        """Only messages age it: a retry or a call on someone does not."""
        age = self.turns[-1].staging.distress_age if self.turns else None
        if age is None:
            return None
        return age + sum(line.seq > self.turns[-1].answers for line in self._messages)

    def apply(self, entry: events.Entry) -> None:
        if entry.seq <= self.seq:
            return
        self.seq = entry.seq
        if self._is_shown(entry.event):
            self.timeline.append(entry)
        self._apply_to_meeting(entry.event)
        self._apply_to_council(entry)
        # The commonest come first, as a long room has thousands of them.
        match event := entry.event:
            case events.PersonaSpoke() | events.ArtifactWritten():
                self._apply_persona(event)
            case events.CastSet() | events.SettingsSet() | events.PresenceSet() | events.Enrolled():
                self._apply_setup(event)
            case events.Attached() | events.Detached():
                self._apply_file(event)
            case events.Rated() | events.InstructionRemoved():
                self._apply_verdict(event)
            case events.TakenBack() | events.PutBack():
                self._apply_correction(event)
            case events.WindowLearned() | events.Damaged():
                self._apply_trouble(event)
            case events.HumanNamed() | events.HumanLeft():
                self._apply_person(event)
            case events.HumanSpoke() | events.TurnRequested():
                self._apply_human(event)
            case events.NoteWritten() | events.DissentInvited() | events.Conferred():
                self._apply_conferring(event)
            case _:
                self._apply_to_turn(event)

    def _apply_trouble(self, event: events.WindowLearned | events.Damaged) -> None:
        if isinstance(event, events.WindowLearned):
            self.windows[event.model] = event.tokens
            self.window_bases[event.model] = event.basis
        else:
            self.damaged.append(self.seq)
            self.lost_settings |= event.held_settings

    def _is_shown(self, event: events.Event) -> bool:
        if isinstance(event, events.TurnClosed):
            runs_on = self.meeting and event.status == "answered" and not self.meeting.ending
            return self.open_turn is not None and not runs_on
        if isinstance(event, events.NoteWritten):
            return bool(event.text)
        if isinstance(event, events.SeatFailed) and self.open_turn:
            return all(event.message != earlier.message for earlier in self.recent_failures)
        return isinstance(event, _SHOWN) or (isinstance(event, events.Withheld) and event.dropped)

    def _apply_to_meeting(self, event: events.Event) -> None:
        if isinstance(event, Convened):
            self.meeting = self.meeting or Meeting(self.seq)
        if not (meeting := self.meeting):
            return
        if isinstance(event, events.SeatFailed):
            event = Contributed(event.persona, event.name, "pass", refusal="failed")
        is_retry = isinstance(event, events.TurnRequested) and meeting.ending in RESUMABLE
        if isinstance(event, Proceeding):
            last_line = self.lines[-1].seq if self.lines else 0
            meeting.apply(event, last_line, self.turns[-1].answers if self.turns else 0)
        elif is_retry or isinstance(event, events.HumanSpoke):
            meeting.stir()
        if isinstance(event, events.HumanSpoke):
            meeting.last_steer = self.seq
        elif isinstance(event, events.ArtifactWritten) and event.author == MODERATOR:
            meeting.report = event

    def _apply_to_council(self, entry: events.Entry) -> None:
        event = entry.event
        if not (self.councils or isinstance(event, CouncilCalled)):
            return
        if isinstance(event, CouncilCalled):
            self.councils[event.council] = Council(event, self.seq)
            self.humans.setdefault(event.author, event.name)
            self.lines.append(Line(self.seq, event.author, event.name, "human", event.text))
        if isinstance(event, Deliberation) and (council := self.councils.get(event.council)):
            council.apply(event, self.seq, entry.time)
            if isinstance(event, CouncilCalled | CouncilResumed):
                self._council, self.asked = council, self.seq
        elif isinstance(event, events.CallMade) and (council := self.sitting):
            council.spending.add(event)
        is_rebriefed = isinstance(event, events.SettingsSet) and (
            event.settings.brief != self.settings.brief
        )
        if is_rebriefed or isinstance(event, events.Attached | events.Detached | events.HumanSpoke):
            is_page = isinstance(event, events.Attached) and bool(event.document.url)
            for council in self.councils.values():
                # The pages that its own question links to are read before anyone proposes.
                council.is_outdated |= bool(council.submissions) or not is_page

    def _apply_file(self, event: events.Attached | events.Detached) -> None:
        if isinstance(event, events.Detached):
            self.files.pop(event.name, None)
            return
        # An empty one has been removed since.
        if not event.document.is_empty:
            self.files[event.document.name] = event
        if event.owner:
            self.private_file_names.add(event.document.name)

    def _apply_verdict(self, event: events.Rated | events.InstructionRemoved) -> None:
        if isinstance(event, events.Rated):
            self.ratings.setdefault(event.human, {})[event.item] = event.rating
        else:
            self.standing = tuple(e for e in self.standing or () if e.id != event.instruction)
            self._removed[event.instruction] = self.seq

    def _apply_correction(self, event: events.TakenBack | events.PutBack) -> None:
        self.corrected = self.seq
        if isinstance(event, events.PutBack):
            if len(self.turns) > 1:
                self.turns[-1].is_void = True
            return
        # `standing` has left the answer in its place.
        later = takewhile(lambda entry: entry.seq > event.asked, reversed(self.timeline))
        has_answer = any(isinstance(entry.event, events.SetAside) for entry in later)
        self.replacing = self.seq if has_answer and not event.with_message else None
        answered = self.turns[-1].answers if self.turns else 0
        waiting = self._messages[-1].seq if self._messages else answered
        self.asked = self.seq if event.owes_turn else waiting
        # A new round has a new seed, so the same question gets another answer.
        self._round += 1
        self._staging_calls = Spending()

    def _apply_setup(
        self, event: events.CastSet | events.SettingsSet | events.PresenceSet | events.Enrolled
    ) -> None:
        if isinstance(event, events.CastSet):
            self.cast = event.cast
            seated = {persona.card.id for persona in event.cast.personas}
            self.presence = {key: value for key, value in self.presence.items() if key in seated}
            self.persona_names |= {persona.card.name for persona in event.cast.personas}
        elif isinstance(event, events.SettingsSet):
            self.settings, self.lost_settings = event.settings, False
        elif isinstance(event, events.Enrolled):
            self.enrolment = event
        else:
            self.presence[event.persona] = event.presence

    def _apply_person(self, event: events.HumanNamed | events.HumanLeft) -> None:
        if isinstance(event, events.HumanLeft):
            self.absent.add(event.human)
            return
        if self.humans.get(event.human, event.name) != event.name:
            self.former_names.setdefault(event.human, []).append(self.humans[event.human])
        self.humans[event.human] = event.name
        self.absent.discard(event.human)
        if event.guest:
            self.guests.add(event.human)

    def _apply_human(self, event: events.HumanSpoke | events.TurnRequested) -> None:
        self.asked = self.seq
        self._round += 1
        self._insisted = isinstance(event, events.TurnRequested)
        if isinstance(event, events.HumanSpoke):
            line = Line(self.seq, event.author, event.name, "human", event.text)
            self.humans.setdefault(event.author, event.name)
            self.absent.discard(event.author)
            self.lines.append(line)
            self._messages.append(line)
            if event.nonce:
                self.nonces[event.author, event.nonce] = self.seq
            self._called = ()
        elif event.personas or event.onward:
            self._called = event.personas
        elif self.turns and not self._messages:
            self._messages, self._called = list(self.turns[-1].messages), self.turns[-1].called

    def _open(self, event: events.TurnOpened) -> None:
        # Another process may have added a message while this turn was being staged.
        messages = tuple(line for line in self._messages if line.seq <= event.answers)
        self._messages = self._messages[len(messages) :]
        called = self._called
        if self.asked <= event.answers:
            self._called = ()
        turn = Turn(event.answers, event.producer, event.seed, event.staging, messages, called)
        turn.spending, self._staging_calls = self._staging_calls, Spending()
        if council := self.sitting:
            council.turn = turn
        self.turns.append(turn)
        if event.staging.standing is not None:
            self.standing = event.staging.standing
        for slot in event.staging.slots:
            self._last_slot[slot.persona] = self._round
            if slot.role == "lead":
                self._last_lead[slot.persona] = self._round

    def _apply_persona(self, event: events.PersonaSpoke | events.ArtifactWritten) -> None:
        # There is no open turn in an imported transcript, or after a damaged record.
        turn = self.open_turn
        if isinstance(event, events.ArtifactWritten):
            self.artifacts[event.number] = [*self.artifacts.pop(event.number, []), event]
            if turn:
                turn.artifacts.append(event)
                turn.given.append(event)
            return
        line = Line(self.seq, event.author, event.name, "persona", event.text, event.trimmed)
        self.lines.append(line)
        if turn:
            turn.replies.append(line)
            turn.given.append(line)
        else:
            self._last_slot[event.author] = self._round
            self._messages, self.asked = [], 0

    def _apply_conferring(
        self, event: events.NoteWritten | events.DissentInvited | events.Conferred
    ) -> None:
        if not (turn := self.open_turn):
            return
        if isinstance(event, events.NoteWritten):
            turn.notes.append(event)
        elif isinstance(event, events.DissentInvited):
            turn.staging = replace(turn.staging, slots=(*turn.staging.slots, event.slot))
        else:
            turn.confer = event.text

    def _apply_to_turn(self, event: events.Event) -> None:
        turn = self.open_turn
        if isinstance(event, events.TurnOpened):
            self._open(event)
        elif isinstance(event, events.CallMade):
            self.spending.add(event)
            (turn.spending if turn else self._staging_calls).add(event)
        elif isinstance(event, events.Committed):
            views = self.commitments.setdefault(event.persona, {})
            views.pop(event.matter, None)
            views[event.matter] = event
        elif turn and isinstance(event, events.ToolUsed):
            turn.tool_uses.append(event)
        elif turn and isinstance(event, events.Withheld):
            turn.withheld.append(event)
        elif turn and isinstance(event, events.SeatFailed):
            turn.failures.append(event)
        elif turn and isinstance(event, events.Noticed):
            turn.notices.append(event.text)
            self.noticed.add(event.text)
        elif turn and isinstance(event, events.TurnClosed):
            turn.status, turn.why, turn.over_budget = event.status, event.why, event.over_budget
            self.closed[self.seq] = turn
            if self.replacing and turn.answers >= self.replacing:
                self.replacing = None
