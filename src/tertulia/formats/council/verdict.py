"""Works out a council's winner, decision and dissent from its ballots."""

from dataclasses import dataclass

from tertulia.formats.council.counting import Count, Entrant, Mark, Poll, count
from tertulia.room.council import Council
from tertulia.room.council_events import Ballot, Proposal, Revision, Synthesis


@dataclass(frozen=True)
class Dissent:
    critic: str
    backs: str
    # True if the critic backs its own proposal, which is not counted.
    own: bool
    case: str = ""


def poll_of(council: Council) -> Poll:
    """The council's ballots as a poll, with founders given by name."""
    names, ballots, proposals = council.names, dict(council.works(Ballot)), council.proposals
    return Poll(
        [
            Entrant(label, names[council.authors[label]], _content(proposal))
            for label, proposal in proposals.items()
        ],
        [
            Mark(names[critic], each.proposal, each.scores)
            for critic, ballot in ballots.items()
            for each in ballot.assessments
            if each.proposal in proposals
        ],
        {names[critic]: ballot.backs for critic, ballot in ballots.items()},
    )


def count_of(council: Council) -> Count | None:
    """The count, or None until the ballots are closed, which takes a quorum."""
    is_countable = "ballot" in council.closed and council.proposals
    return count(council.call.rule, poll_of(council)) if is_countable else None


def dissent(poll: Poll, result: Count, council: Council | None = None) -> list[Dissent]:
    authors = {each.label: each.author for each in poll.entrants}
    cases = {council.names[key]: b.case for key, b in council.works(Ballot)} if council else {}
    return [
        Dissent(critic, label, authors.get(label) == critic, cases.get(critic, ""))
        for critic, label in sorted(poll.backing.items())
        if label != result.winner.proposal
    ]


def decision(council: Council) -> Proposal | None:
    """The winner, as last revised."""
    for _, revision in council.works(Revision)[-1:]:
        return revision.proposal
    result = count_of(council)
    return council.proposals[result.winner.proposal] if result else None


def synthesis_of(council: Council) -> Synthesis | None:
    return next((revision.synthesis for _, revision in council.works(Revision)[-1:]), None)


def shared_model(council: Council) -> str | None:
    """The one model behind every proposal and ballot, if there was only one."""
    counted = (each for each in council.submissions if isinstance(each.work, Proposal | Ballot))
    models = {output.model for each in counted for output in each.outputs[-1:]}
    return models.pop() if len(models) == 1 else None


def _content(proposal: Proposal) -> str:
    parts = (proposal.title, proposal.hypothesis, proposal.change, proposal.effect, proposal.risk)
    return "\n".join(parts)
