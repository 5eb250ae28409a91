"""The events that only a council has. These are stored, so a change needs an upgrade."""

from dataclasses import dataclass
from typing import Literal

Round = Literal["proposal", "ballot", "revision", "implementation", "review"]
Stage = Literal["check", "proposal", "ballot", "council"]

# As a submission's fault: the model answered twice, and neither answer kept to the form.
MALFORMED = "malformed"


@dataclass(frozen=True)
class Criterion:
    name: str
    # An exact fraction, such as "3/2".
    weight: str = "1"
    lower_is_better: bool = False


@dataclass(frozen=True)
class Rule:
    criteria: tuple[Criterion, ...]
    # For the labels, and for a tie that nothing else breaks.
    seed: int = 0


@dataclass(frozen=True)
class Founder:
    id: str
    name: str
    role: str


@dataclass(frozen=True)
class CouncilCalled:
    """Fixes all that the verdict depends on, before anyone has proposed anything."""

    council: int
    # Who asks, and what.
    author: str
    name: str
    text: str
    founders: tuple[Founder, ...]
    rule: Rule
    quorum: int
    implement: bool = False
    # How often a review may send the implementation back.
    returns: int = 0


@dataclass(frozen=True)
class CouncilResumed:
    council: int
    # Set when its decision is to be implemented after all: how often a review may send that back.
    returns: int | None = None


@dataclass(frozen=True)
class Proposal:
    title: str
    hypothesis: str
    change: str
    effect: str
    risk: str
    kind: Literal["proposal"] = "proposal"


@dataclass(frozen=True)
class Assessment:
    proposal: str
    scores: dict[str, int]
    critique: str


@dataclass(frozen=True)
class Ballot:
    # In the order in which the critic saw the proposals.
    assessments: tuple[Assessment, ...]
    backs: str
    case: str
    kind: Literal["ballot"] = "ballot"


@dataclass(frozen=True)
class Synthesis:
    """The council's answer to the person, which draws on every proposal and critique."""

    recommendation: str
    agreed: str
    split: str
    # What only one founder saw.
    unique: str


@dataclass(frozen=True)
class Revision:
    proposal: Proposal
    accepted: str
    rejected: str
    kind: Literal["revision"] = "revision"
    # A small model writes none.
    synthesis: Synthesis | None = None


@dataclass(frozen=True)
class Implementation:
    text: str
    # The number of the room's artifact that holds it too.
    artifact: int
    kind: Literal["implementation"] = "implementation"


@dataclass(frozen=True)
class Review:
    approved: bool
    findings: str
    kind: Literal["review"] = "review"


Work = Proposal | Ballot | Revision | Implementation | Review


@dataclass(frozen=True)
class Output:
    """One answer, as the model gave it."""

    text: str
    model: str
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float
    # Why it was not accepted.
    problem: str = ""


@dataclass(frozen=True)
class Submitted:
    """What came of asking one founder for one thing. With no `work`, the fault says why."""

    council: int
    founder: str
    round: Round
    work: Work | None
    outputs: tuple[Output, ...] = ()
    fault: str = ""
    why: str = ""


@dataclass(frozen=True)
class StageClosed:
    """Nothing more is taken for this stage. Closing the proposals gives out their labels."""

    council: int
    stage: Stage
    # The authors of proposals A, B, C and so on.
    authors: tuple[str, ...] = ()


Deliberation = CouncilCalled | CouncilResumed | Submitted | StageClosed
