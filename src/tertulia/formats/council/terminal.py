"""A verdict as plain text, for a terminal."""

import textwrap

from tertulia.formats.council.counting import Count, Poll, shown
from tertulia.formats.council.criteria import formula
from tertulia.formats.council.findings import absences, answer_text, findings
from tertulia.formats.council.verdict import count_of, decision, dissent, poll_of
from tertulia.languages.catalogues import ENGLISH, Translator, translator
from tertulia.room.council import Council
from tertulia.room.council_events import Implementation, Proposal, Review, Revision, Rule


def count_text(
    rule: Rule,
    poll: Poll,
    count: Count,
    language: str = ENGLISH,
    council: Council | None = None,
) -> str:
    say = translator(language)
    titles = {label: each.title for label, each in council.proposals.items()} if council else {}
    ranking = [
        f"{'–' if each.score is None else shown(each.score):>5}  {each.proposal}  "
        + f"{titles.get(each.proposal, '')} ".lstrip()
        + f"({each.author}; {say('record.critics', count=each.critics)})"
        for each in count.ranking
    ]
    dissenters = [
        say(
            "record.backs_own" if each.own else "record.backs",
            critic=each.critic,
            proposal=each.backs,
        )
        + f" {each.case}"
        for each in dissent(poll, count, council)
    ]
    return "\n\n".join(
        [
            "\n".join(findings(count, language, council)),
            _part(f"{say('record.ranking')}: {formula(rule.criteria)}", *ranking),
            *([_part(say("record.dissent"), *dissenters)] if dissenters else []),
        ]
    )


def council_text(council: Council, language: str, *, is_whole: bool = False) -> str:
    """The answer and the count. With `is_whole`, every proposal and critique follows."""
    say, names = translator(language), council.names
    absent = "\n".join(absences(council, language, with_causes=True))
    count, decided = count_of(council), decision(council)
    if not count or not decided:
        proposals = _proposals(council, say) if is_whole else []
        return "\n\n".join(filter(None, [absent, say("record.no_verdict"), *proposals]))
    answer = answer_text(council, language)
    parts = [
        _part(decided.title, *([answer] if answer else _fields(decided, say))),
        absent,
        count_text(council.call.rule, poll_of(council), count, language, council),
        *(_proposals(council, say) if is_whole else ()),
    ]
    for founder, revision in council.works(Revision) if is_whole or not answer else ():
        role = "record.revised" if names[founder] == count.winner.author else "record.stood_in"
        answers = {"accepted": revision.accepted, "rejected": revision.rejected}
        lines = (f"{say(f'record.{key}')}: {text}" for key, text in answers.items() if text)
        revised = _fields(decided, say) if answer else ()
        parts.append(_part(say(role, name=names[founder]), *lines, *revised))
    for founder, draft in council.works(Implementation)[-1:]:
        parts.append(_part(say("record.implemented", name=names[founder]), draft.text))
    for founder, review in council.works(Review)[-1:]:
        outcome = "record.approved" if review.approved else "record.not_approved"
        parts.append(_part(say(outcome, name=names[founder]), review.findings))
    return "\n\n".join(filter(None, parts))


def _fields(proposal: Proposal, say: Translator) -> list[str]:
    keys = ("change", "hypothesis", "effect", "risk")
    return [f"{say(f'record.{key}')}: {getattr(proposal, key)}" for key in keys]


def _proposals(council: Council, say: Translator) -> list[str]:
    labels = {author: label for label, author in council.authors.items()}
    return [
        _part(
            f"{labels.get(author, '')} {proposal.title} ({council.names[author]})".lstrip(),
            *_fields(proposal, say),
            *(
                f"- {council.names[critic]}: {critique}"
                for critic, critique in council.critiques_of(labels.get(author, ""))
            ),
        )
        for author, proposal in sorted(council.works(Proposal), key=lambda e: labels.get(e[0], ""))
    ]


def _part(heading: str, *lines: str) -> str:
    """A heading with its lines indented, so that a model's text cannot pass for a finding."""
    return "\n".join([heading, *(textwrap.indent(line.rstrip(), "  ") for line in lines)])
