"""A lab's versions and experiments. These are stored, so a change needs an upgrade."""

from dataclasses import dataclass, field
from typing import Literal

from tertulia.evaluation.lab.entity import Entity, in_brief
from tertulia.evaluation.lab.scoring import Scores
from tertulia.evaluation.lab.tasks import Side
from tertulia.room.turn import Spending
from tertulia.stats import Interval

FORMAT = 2


@dataclass
class Version:
    entity: Entity
    origin: Literal["first", "edited", "council"]
    parent: int | None = None
    # Its latest scores on a hidden suite.
    hidden: Scores | None = None


@dataclass
class Attempt:
    """An edit as the engineer wrote it, and what was found against it."""

    edit: str
    problem: str = ""
    review: str | None = None
    is_approved: bool = False


@dataclass
class Candidate:
    """One of the council's proposals, and how it did in development."""

    title: str
    decision: str
    attempts: list[Attempt] = field(default_factory=list)
    entity: Entity | None = None
    development: Scores | None = None
    # What ruled it out, if anything did.
    why: str = ""


@dataclass
class Experiment:
    base: int
    objective: str = ""
    development: Scores | None = None
    question: str = ""
    # The id of the room in which its council sat.
    room: str = ""
    # The council's decision first, and then the other proposals by rank.
    candidates: list[Candidate] = field(default_factory=list)
    # Those of the best candidate.
    title: str = ""
    decision: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    # The version that it became.
    candidate: int | None = None
    before: Scores | None = None
    after: Scores | None = None
    gain: Interval | None = None
    outcome: Literal["open", "kept", "rejected", "abandoned"] = "open"
    why: str = ""
    spending: Spending = field(default_factory=Spending)


@dataclass
class History:
    # No model is ever shown the seed, as it would reveal the hidden tasks.
    seed: str
    versions: list[Version]
    current: int = 0
    # True while the agent's files are being rewritten to match the current version.
    is_switching: bool = False
    experiments: list[Experiment] = field(default_factory=list)
    sides: dict[str, Side] = field(default_factory=dict)
    # It began with no tools and no memory, so a setting that config.json omits is off.
    is_bare: bool = False
    format: int = FORMAT

    @property
    def entity(self) -> Entity:
        return self.versions[self.current].entity

    @property
    def own_entity(self) -> Entity:
        """The agent when the person last wrote its prompts, before any council changed them."""
        version = self.versions[self.current]
        for _ in self.versions:
            parent = version if version.parent is None else self.versions[version.parent]
            if version.origin != "council" and version.entity.prompts != parent.entity.prompts:
                break
            version = parent
        return version.entity

    @property
    def open_experiment(self) -> Experiment | None:
        return next((each for each in self.experiments if each.outcome == "open"), None)

    def add(self, version: Version) -> int:
        self.versions.append(version)
        return len(self.versions) - 1

    def change_in(self, number: int | None) -> str:
        """How a version differs from its parent, which may not be what the council proposed."""
        if number is None or (parent := self.versions[number].parent) is None:
            return ""
        return in_brief(self.versions[parent].entity, self.versions[number].entity)

    def abandon(self, why: str) -> None:
        if experiment := self.open_experiment:
            experiment.outcome, experiment.why = "abandoned", why
