"""How far a council has come, as folded from the log."""

from dataclasses import replace
from string import ascii_uppercase
from typing import TypeVar

from tertulia.room import council_events
from tertulia.room.council_events import CouncilCalled, Proposal, Round, Stage, Submitted, Work
from tertulia.room.turn import Spending, Turn

W = TypeVar("W", bound=Work)


class Council:
    def __init__(self, call: CouncilCalled, began: int = 0) -> None:
        self.call, self.number = call, call.council
        self.names = {founder.id: founder.name for founder in call.founders}
        # Sequence numbers: of the call, and of the latest request for a sitting.
        self.began = self.requested = began
        self.submissions: list[Submitted] = []
        self.times: list[float] = []
        # Label -> founder, once the proposals are closed.
        self.authors: dict[str, str] = {}
        self.closed: set[Stage] = set()
        # Who has failed at what in this sitting. The next sitting asks them again.
        self.missed: set[tuple[str, Round]] = set()
        # The room turn of its latest sitting.
        self.turn: Turn | None = None
        self.spending = Spending()
        # The files, the brief or the talk have changed since it was called.
        self.is_outdated = False
        self.is_announced = False

    @property
    def is_finished(self) -> bool:
        return "council" in self.closed

    @property
    def proposals(self) -> dict[str, Proposal]:
        """By label."""
        made = dict(self.works(Proposal))
        return {label: made[author] for label, author in self.authors.items() if author in made}

    @property
    def absences(self) -> list[Submitted]:
        """The failures that their founder has not made good."""
        latest = {(each.founder, each.round): each for each in self.submissions}
        return [each for each in latest.values() if each.work is None]

    def works(self, kind: type[W]) -> list[tuple[str, W]]:
        """Each with its founder, oldest first."""
        return [(s.founder, s.work) for s in self.submissions if isinstance(s.work, kind)]

    def critiques_of(self, label: str) -> list[tuple[str, str]]:
        """Each with its critic. An author's word on its own proposal is left out."""
        return [
            (critic, each.critique)
            for critic, ballot in sorted(self.works(council_events.Ballot), key=lambda e: e[0])
            for each in ballot.assessments
            if each.proposal == label and critic != self.authors.get(label)
        ]

    def apply(self, event: council_events.Deliberation, seq: int, time: float) -> None:
        match event:
            case council_events.CouncilResumed():
                self.requested, self.missed, self.turn = seq, set(), None
                self.closed.discard("check")
                if event.returns is not None:
                    self.call = replace(self.call, implement=True, returns=event.returns)
                    self.closed.discard("council")
            case council_events.Submitted():
                self.submissions.append(event)
                self.times.append(time)
                if event.work is None:
                    self.missed.add((event.founder, event.round))
            case council_events.StageClosed():
                self.closed.add(event.stage)
                self.is_announced |= event.stage == "council"
                self.authors |= dict(zip(ascii_uppercase, event.authors, strict=False))
