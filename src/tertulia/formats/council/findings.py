"""A count in plain sentences, the same in the terminal, on the page and in the room."""

from dataclasses import asdict

from tertulia.formats.council.counting import Count, shown
from tertulia.formats.council.verdict import count_of, decision, shared_model, synthesis_of
from tertulia.languages.catalogues import Translator, translator
from tertulia.room.council import Council
from tertulia.room.council_events import MALFORMED, Review


def findings(count: Count, language: str, council: Council | None = None) -> list[str]:
    say = translator(language)
    lines = [_win(count, say)]
    if count.tied:
        lines.append(say(f"findings.tie.{count.tie_break}", proposals=say.listed(count.tied)))
    lines.append(_robustness(count, say))
    if count.electorate is not None:
        key = "findings.split" if count.is_split else "findings.majority"
        lines.append(say(key, count=len(count.winner.backers), total=count.electorate))
    if len({each.critics for each in count.ranking}) > 1:
        lines.append(say("findings.uneven"))
    if council and shared_model(council):
        lines.append(say("findings.one_model"))
    if reviews := [review for _, review in council.works(Review)] if council else []:
        key = "findings.passed" if reviews[-1].approved else "findings.failed"
        lines.append(say(f"{key}.version", version=len(reviews)) if reviews[1:] else say(key))
    return lines


def _win(count: Count, say: Translator) -> str:
    winner = count.winner
    assert winner.score is not None
    score = shown(winner.score)
    if winner.score.denominator > 1:
        score = say("findings.exact", score=score, fraction=winner.score)
    facts = {"proposal": winner.proposal, "author": winner.author, "score": score}
    if not count.margin:
        return say("findings.wins", **facts)
    margin = count.margin if shown(count.margin) == "0.00" else shown(count.margin)
    return say("findings.wins_by", margin=margin, **facts)


def _robustness(count: Count, say: Translator) -> str:
    if count.is_robust:
        return say("findings.robust")
    if not count.pivotal:
        return say("findings.drawn")
    cases = [
        say("findings.without" if label else "findings.without.level", critic=name, proposal=label)
        for name, label in count.pivotal.items()
    ]
    return say("findings.not_robust", cases=say("list.semicolon").join(cases))


def absences(council: Council, language: str, *, with_causes: bool) -> list[str]:
    """A line for each group of founders who failed alike. A cause can name the owner's servers."""
    say = translator(language)
    alike: dict[tuple[str, str], list[str]] = {}
    for each in council.absences:
        what = "abstained" if (each.round, each.fault) == ("ballot", MALFORMED) else each.round
        key = what, each.why if with_causes else ""
        alike.setdefault(key, []).append(council.names[each.founder])
    return [
        f"{say(f'absence.{what}', names=say('list.comma').join(names))} {why}".strip()
        for (what, why), names in alike.items()
    ]


def announcement(council: Council, language: str) -> str:
    count, decided = count_of(council), decision(council)
    assert count and decided
    counted = findings(count, language, council)
    if council.is_announced:
        return counted[-1]
    parts = [answer_text(council, language) or f"{decided.title}\n\n{decided.change}"]
    return "\n\n".join([*parts, " ".join(counted), *absences(council, language, with_causes=False)])


def answer_text(council: Council, language: str) -> str:
    """In Markdown: the recommendation, where all agreed, where they split, and what one saw."""
    if not (synthesis := synthesis_of(council)):
        return ""
    say, parts = translator(language), asdict(synthesis)
    opening = parts.pop("recommendation")
    rest = (f"**{say(f'record.{key}')}**\n\n{text}" for key, text in parts.items() if text)
    return "\n\n".join([opening, *rest])
