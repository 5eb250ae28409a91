"""How far a meeting has come, as folded from the log."""

from dataclasses import dataclass, field
from typing import Literal

from tertulia.room import meeting_events
from tertulia.room.events import ArtifactWritten
from tertulia.room.meeting_events import Contributed, Ending, Phase
from tertulia.room.minutes import Item, Minutes, gist

# After this many experts have passed on it, it stays open in the minutes.
_TRIES_AT_A_DEBT = 2


@dataclass
class Debt:
    """A question that is owed an answer, or a challenge that is owed a reply."""

    move: Literal["question", "challenge"]
    item: Item
    by: Contributed
    text: str
    owed_by: str | None
    declined: list[str] = field(default_factory=list)


class Meeting:
    def __init__(self, began: int) -> None:
        # The sequence number at which it was convened; what people say later steers it.
        self.began = began
        self.topic, self.turn_limit = "", 0
        self.phase: Phase | None = None
        self.ending: Ending | None = None
        self.minutes = Minutes()
        # Turn N is at N - 1, and a message's sequence number gives its N.
        self.contributions: list[Contributed] = []
        self.turn_of: dict[int, int] = {}
        self.debts: list[Debt] = []
        # The turns since anything was heard, from an expert or a person.
        self.idle: list[Contributed] = []
        # Counts of turns: at the last new item, and at the moderator's last try at the minutes.
        self.last_news = self.last_check = 0
        # The last message that the moderator has dealt with.
        self.read_through = began
        self.circling: Item | None = None
        # Times that the moderator has had to move it on since the last new item.
        self.nudges = 0
        self.is_summed_up = False
        # A person has spoken or extended it, and no expert has had a go since.
        self._is_stirred = False
        self.last_item: Item | None = None
        self.parts_examined = 0
        # The entry answered by the latest room turn in which an expert had its go.
        self.served = 0
        # Sequence numbers: of a person's latest message, and of the last put to the moderator.
        self.last_steer = self.steers_heard = 0
        # The moderator's next question has yet to be put to an expert.
        self.owes_next = False
        # The latest version of its written document, and whether anything has happened since.
        self.report: ArtifactWritten | None = None
        self.is_unreported = False
        # The entry answered by the room turn in which the latest try at the document failed.
        self.failed_report = 0
        # Set when a person has asked for the document, so that it ends with no more talk.
        self.called_to_end: Ending | None = None
        self._last_ending: Ending | None = None

    @property
    def turns(self) -> int:
        return len(self.contributions)

    @property
    def turns_used(self) -> int:
        """A call that failed uses none."""
        return sum(each.refusal != "failed" for each in self.contributions)

    @property
    def debt(self) -> Debt | None:
        """The one to pay now. Challenges wait while the meeting is still opening up."""
        due = (d for d in self.debts if d.move == "question" or self.phase == "converge")
        return max(due, key=lambda debt: debt.item.gravity, default=None)

    def apply(self, event: meeting_events.Proceeding, last_line: int, answers: int) -> None:
        match event:
            case meeting_events.Convened():
                self.topic, self.turn_limit = event.topic, event.turn_limit
                self.stir()
            case meeting_events.Contributed():
                self.served = answers
                self._contribute(event, last_line)
            case meeting_events.Ruled():
                self._rule(event, event.read or last_line, answers)
            case meeting_events.PhaseDeclared():
                self.phase = event.phase
            case meeting_events.Adjourned() if not self._is_stirred:
                self.ending = self._last_ending = event.ending

    def stir(self) -> None:
        """A person has spoken or extended it, so the room gets a fresh chance."""
        if self.turns_used < self.turn_limit:
            self.called_to_end = None
            self.ending, self.idle, self.nudges, self.is_summed_up = None, [], 0, False
            self.last_news, self._is_stirred = self.turns, True

    def _contribute(self, said: Contributed, line: int) -> None:
        self.contributions.append(said)
        self.is_summed_up = self._is_stirred = False
        self.owes_next &= said.refusal == "failed"
        self.is_unreported |= said.was_heard
        self._last_ending = None
        debt, item = self.debt, self.minutes.note(said, self.turns)
        if debt and said.in_hand == debt.item.number:
            debt.declined.append(said.persona)
            if said.was_heard or len(debt.declined) >= _TRIES_AT_A_DEBT:
                self.debts.remove(debt)
        if said.refusal == "circling":
            self.circling = item
        if said.part:
            # To find nothing wrong with one part says nothing of the next.
            self.parts_examined, self.last_news = said.part, self.turns
        if not said.was_heard:
            self.idle += [] if said.part else [said]
            return
        self.idle, self.turn_of[line] = [], self.turns
        if item is None:
            return
        self.last_item = item
        if said.item is None:
            self.last_news, self.nudges = self.turns, 0
        # A new concern challenges nobody here, and is answered when it is weighed.
        if said.move == "question" or (said.move == "challenge" and said.item):
            owed_by = said.to or (item.author if item.author != said.persona else None)
            self.debts.append(Debt(said.move, item, said, gist(said.text), owed_by))

    def _rule(self, ruled: meeting_events.Ruled, line: int, answers: int) -> None:
        for ruling in ruled.rulings:
            self.minutes.edit(ruling)
        verbs = {ruling.verb for ruling in ruled.rulings}
        self.owes_next |= "next" in verbs
        self.debts = [debt for debt in self.debts if debt.item.status == "open"]
        if ruled.occasion == "report":
            self.is_unreported, self.failed_report = ruled.failed, answers * ruled.failed
            return
        if ruled.occasion == "steer":
            self.steers_heard, self.is_unreported = line, True
            if "write" in verbs and self.last_steer <= line:
                self.is_summed_up, self._is_stirred = self._last_ending is not None, False
                self.called_to_end, self.served = self._last_ending or "settled", answers
            return
        if ruled.occasion == "move_forward":
            self.circling, self.nudges = None, self.nudges + 1
            # The question that it names is owed a round.
            self.idle, self.last_news = [], self.turns
            return
        self.last_check, self.is_summed_up = self.turns, ruled.occasion == "closing"
        if not ruled.failed:
            self.read_through = line
