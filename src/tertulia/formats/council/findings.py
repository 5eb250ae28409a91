"""A count in plain sentences, the same in the terminal, on the page and in the room."""

from tertulia.formats.council.counting import Count, shown
from tertulia.formats.council.verdict import count_of, decision, shared_model
from tertulia.prompts import render
from tertulia.room.council import Council
from tertulia.room.council_events import MALFORMED, Review
from tertulia.text.language import Language


def findings(count: Count, language: Language, council: Council | None = None) -> list[str]:
    reviews = [review for _, review in council.works(Review)] if council else []
    return render(
        "findings",
        language,
        count=count,
        winner=count.winner,
        shown=shown,
        is_uneven=len({each.critics for each in count.ranking}) > 1,
        shares_a_model=council and shared_model(council),
        reviews=reviews,
    ).splitlines()


def absences(council: Council, language: Language, *, with_causes: bool) -> list[str]:
    """Founders who failed alike share a line. A cause can name the owner's servers."""
    alike: dict[tuple[str, bool, str], list[str]] = {}
    for each in council.absences:
        key = each.round, each.fault == MALFORMED, each.why if with_causes else ""
        alike.setdefault(key, []).append(council.names[each.founder])
    return [
        render("absence", language, names=names, round=round_, abstained=abstained, why=why)
        for (round_, abstained, why), names in alike.items()
    ]


def announcement(council: Council, language: Language) -> str:
    count, decided = count_of(council), decision(council)
    assert count and decided
    parts = absences(council, language, with_causes=False)
    parts += [decided.title, decided.change, " ".join(findings(count, language, council))]
    return "\n\n".join(parts)
