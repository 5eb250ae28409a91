"""What a council does next. A sitting is one room turn, and asks only for what is missing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

from tertulia.formats.council.counting import critic_score
from tertulia.formats.council.verdict import count_of
from tertulia.formats.steps import Close, Open, Step, Together
from tertulia.producer.levers import is_emergency
from tertulia.producer.readers.wording.cues import with_care
from tertulia.room.council import Council
from tertulia.room.council_events import (
    Ballot,
    Implementation,
    Proposal,
    Review,
    Revision,
    Round,
    Stage,
)
from tertulia.room.reading import Reading
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState
from tertulia.room.view import Line, PublicView

FEWEST_FOUNDERS, MOST_FOUNDERS = 3, 9


@dataclass(frozen=True)
class Chair(Step):
    """Close one of a council's stages."""

    duty: Stage


@dataclass(frozen=True)
class Ask(Step):
    """Have a founder hand in a structured answer."""

    founder: str
    round: Round


def quorum(founders: int) -> int:
    """A majority of the founders, and at least three, so none is judged by its only rival."""
    return max(FEWEST_FOUNDERS, founders // 2 + 1)


def next_step(room: RoomState) -> Step:
    council = room.sitting
    assert council
    if room.open_turn is None:
        return _opening(room, council)
    if room.open_turn.staging.distress:
        return Close("held", "This sounds serious, so the council has not taken it up.")
    if "check" not in council.closed:
        return Chair("check")
    if council.is_finished:
        return Close("answered")
    if "proposal" not in council.closed:
        done = dict(council.works(Proposal))
        return _round(council, "proposal", council.names, done) or Chair("proposal")
    if "ballot" not in council.closed:
        voted = dict(council.works(Ballot))
        return _round(council, "ballot", council.authors.values(), voted) or Chair("ballot")
    if not (task := _follow_up(council)):
        return Chair("council")
    wanted, candidates = task
    for founder in candidates:
        if (founder, wanted) not in council.missed:
            return Ask(founder, wanted)
    return Close("failed", f"The verdict stands, but nobody could give the {wanted}. Try again.")


def labelled_authors(council: Council) -> tuple[str, ...]:
    """Shuffles the authors, so that neither a seat nor a model's speed decides a label."""
    authors = sorted(dict(council.works(Proposal)))
    Random(f"{council.call.rule.seed} {council.number}").shuffle(authors)
    return tuple(authors)


def order_for(labels: Sequence[str], own: str) -> list[str]:
    """A rotation that ends on the critic's own, which is not counted.

    So among the scores that count, each proposal stands exactly once in each place.
    """
    after = labels.index(own) + 1
    return [*labels[after:], *labels[:after]]


def order_shown(council: Council, critic: str) -> list[str]:
    own = next(label for label, author in council.authors.items() if author == critic)
    return [label for label in order_for([*council.authors], own) if label in council.proposals]


def _opening(room: RoomState, council: Council) -> Open:
    """Opens a sitting. The question is checked for distress once: asking again overrides that."""
    view, call = room.public_view(), council.call
    is_first = council.requested == council.began
    question = Line(council.began, call.author, call.name, "human", call.text)
    producer = "local" if view.settings.producer == "model" else view.settings.producer
    view = replace(
        view,
        settings=replace(view.settings, producer=producer),
        lines=(),
        messages=(question,) * is_first,
        round=len(room.turns),
        distress_age=None,
    )

    def stage(_: PublicView, reading: Reading, seed: int) -> Staging:
        distress = is_first and with_care(view, reading).distress
        age = 0 if distress else None
        return Staging(
            (),
            "The council sits.",
            mode="decide",
            distress=distress,
            distress_age=age,
            emergency=distress and is_emergency(view, reading),
        )

    return Open(view, stage, council.requested)


def _round(
    council: Council, wanted: Round, founders: Iterable[str], done: Iterable[str]
) -> Step | None:
    given = set(done)
    due = [key for key in founders if key not in given and (key, wanted) not in council.missed]
    if len(given) + len(due) < council.call.quorum:
        return Close(
            "failed",
            f"There is no verdict: only {len(given) + len(due)} of {len(council.names)} founders "
            f"could give a {wanted}, and the quorum is {council.call.quorum}. "
            "A retry pays only for what is missing.",
        )
    return Together(tuple(Ask(key, wanted) for key in due)) if due else None


def _follow_up(council: Council) -> tuple[Round, list[str]] | None:
    """What is due after the count, and who is to give it: the first, or else a stand-in."""
    count = count_of(council)
    assert count
    author = council.authors[count.winner.proposal]
    others = _by_score_given(council, count.winner.proposal)
    if not council.works(Revision):
        return "revision", [author, *others]
    drafts, reviews = council.works(Implementation), council.works(Review)
    if len(drafts) > len(reviews):
        return "review", [key for key in reversed(others) if key != drafts[-1][0]]
    is_over = reviews and (reviews[-1][1].approved or len(reviews) > council.call.returns)
    if is_over or not council.call.implement:
        return None
    return "implementation", [*(founder for founder, _ in drafts[-1:]), *others]


def _by_score_given(council: Council, label: str) -> list[str]:
    """The other founders, from the warmest critic of this proposal to the harshest."""
    given = {
        critic: critic_score(council.call.rule, each.scores)
        for critic, ballot in council.works(Ballot)
        for each in ballot.assessments
        if each.proposal == label
    }
    others = [author for key, author in council.authors.items() if key != label]
    neutral = sum(given.values(), Fraction()) / max(1, len(given))
    return sorted(others, key=lambda key: -given.get(key, neutral))
