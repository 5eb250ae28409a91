"""Which remembered facts bear on a question. The others are sent to no model."""

import re
from collections.abc import Sequence

from tertulia.languages.statements import without_dates
from tertulia.material.recall.meaning import Meaning, shared_encoder
from tertulia.models.base import ProgressSink
from tertulia.text.terms import topics

# A fact and a question that it matters to often share no word and little meaning, as "I am
# allergic to peanuts" and "a recipe for satay". So: a kind of fact -> what such facts matter to.
_MATTERS_TO = {
    "a diagnosis, disorder or illness": (
        "symptoms, medication, doctors and sleep",
        "hard exercise, running, swimming and diving",
        "working as a driver",
    ),
    "a food allergy or diet": ("a recipe to cook", "meals, snacks and restaurants"),
    "living in a country or city": ("taxes", "visas and travel", "my legal rights"),
    "children and their ages": ("a family holiday", "things to do at the weekend", "schools"),
    "income, savings or budget": ("can I afford to buy it", "quitting my job"),
    "a software framework or database": ("a programming or database question",),
}
_NEAR, _OF_A_KIND, _ABOUT = 0.28, 0.3, 0.3
_ASKS_FOR_ALL = re.compile(
    r"\b(?:(?:remember|know) about me|what do you remember)\W*$|记得(?:关于)?我的?(?:什么|哪些)",
    re.I,
)
_QUESTION_CHARACTERS = 2000


async def bearing_on(
    question: str, facts: Sequence[str], meaning: Meaning, progress: ProgressSink
) -> list[str]:
    """The facts that bear on a question. With no encoder, those that share a word with it."""
    question = question[:_QUESTION_CHARACTERS]
    if not facts or _ASKS_FOR_ALL.search(question):
        return list(facts)
    repo, question = shared_encoder(question, facts), without_dates(question)
    if not (asked := topics(question)):
        return []
    if not (direct := await meaning.nearness(repo, question, facts, progress)):
        return [fact for fact in facts if topics(fact) & asked]

    async def matters(fact: str) -> bool:
        kinds = await meaning.nearness(repo, fact, list(_MATTERS_TO), progress)
        cosine, occasions = max(zip(kinds, _MATTERS_TO.values(), strict=True))
        about = await meaning.nearness(repo, question, occasions, progress)
        return cosine >= _OF_A_KIND and max(about) >= _ABOUT

    pairs = zip(facts, direct, strict=True)
    return [fact for fact, cosine in pairs if cosine >= _NEAR or await matters(fact)]
