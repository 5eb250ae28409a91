"""Finds standing instructions in a message, and keeps them until they are withdrawn."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tertulia.languages import order_phrases
from tertulia.producer.readers.labels import Judged
from tertulia.producer.readers.wording.orders import at_clause, given_in, without_names
from tertulia.producer.standing import Standing
from tertulia.room.instructions import Instruction, Subject
from tertulia.room.reading import Orders, Reading
from tertulia.room.view import Line, PublicView
from tertulia.text.length import word_count
from tertulia.text.prose import own_text, own_words
from tertulia.text.sentences import split_sentences

MOST_INSTRUCTIONS = 12
INSTRUCTION_CHARACTERS = 240
# In a transcript that no turn has read, this many of the latest messages are searched.
_MESSAGES_SEARCHED = 20
# An order inside a longer sentence is about that sentence's subject, and does not stand.
_WORDS_OF_AN_ORDER = 10
# A longer message may hold pasted text, so only its first and last sentences count.
_WORDS_WITHOUT_A_PASTE = 60
_ORDERS_THAT_STAND: dict[Subject, tuple[object, ...]] = {
    "length": ("shorter",),
    "challenge": (0, 4),
    "altitude": ("plain", "expert"),
}
_WANTS_ROOM = re.compile(r"paragraph|p[aá]rrafo|absatz|段|long|detail|\d\d+ ?(?:words|字)")
_MAY_INSTRUCT, _MAY_WITHDRAW = (
    re.compile(order_phrases.MAY_INSTRUCT),
    re.compile(order_phrases.MAY_WITHDRAW),
)


def standing_before(view: PublicView) -> tuple[Instruction, ...]:
    if view.standing is not None:
        return view.standing
    found: tuple[Instruction, ...] = ()
    for line in [line for line in view.before if line.role == "human"][-_MESSAGES_SEARCHED:]:
        found = _after(view, found, line, Judged())
    return found


def standing_after(
    view: PublicView, reading: Reading, judged: Judged, *, revises: bool = False
) -> tuple[Instruction, ...]:
    """Said of a document that it `revises`, "shorter" is no order for later answers."""
    before = found = standing_before(view)
    for line in view.messages if not reading.aside else ():
        after = _after(view, found, line, judged if line is view.messages[-1] else Judged())
        found = tuple(each for each in after if view.removed.get(each.id, 0) < line.seq)
    if revises:
        return (*(e for e in before if e.is_order), *(e for e in found if not e.is_order))
    return found


def only_instructs(view: PublicView) -> bool:
    sentences = _candidates(view.text)
    return bool(sentences) and all(_subject(view, each) for each in sentences)


def may_instruct(view: PublicView) -> bool:
    """Whether the message may change what is passed on to the personas in every later turn."""
    before, after = (
        [each for each in standing if not each.is_order]
        for standing in (standing_before(view), standing_after(view, Reading(), Judged()))
    )
    said = own_words(view.text)
    is_hinted = _MAY_INSTRUCT.search(said) or (before and _MAY_WITHDRAW.search(said))
    return before != after or bool(is_hinted and word_count(said) <= _WORDS_WITHOUT_A_PASTE)


def orders_among(view: PublicView, standing: Standing) -> Orders:
    orders: dict[str, Any] = {}
    for each in filter(lambda each: each.is_order, standing.instructions):
        given = given_in(view, each.text)
        orders[each.subject] = getattr(given, each.subject) if each.value is None else each.value
        orders |= {"comfort": given.comfort} if each.subject == "challenge" else {}
    return Orders(**orders)


def wants_room(standing: Standing) -> bool:
    return any(_WANTS_ROOM.search(own_words(text)) for text in standing.passed_on)


def _after(
    view: PublicView, before: Sequence[Instruction], line: Line, judged: Judged
) -> tuple[Instruction, ...]:
    if any(key in view.humans for key in view.roster.addressed(line.text)):
        return tuple(before)
    read = judged.instructions
    own = [each for each in before if each.author == line.author]
    kept = [each for each in own if each not in (read.withdrawn if read else ())]
    sentences = _candidates(line.text)
    for sentence in sentences:
        if not judged.is_complete:
            kept = _with_orders(kept, Instruction(line.author, sentence), given_in(view, sentence))
        kept = kept if read else _without_withdrawn(view, kept, sentence)
    if judged.is_complete or not given_in(view, line.text):
        whole = Instruction(line.author, line.text.strip())
        kept = _with_orders(kept, whole, judged.orders, is_judged=True)
    for text in (each for each in read.given if each in line.text) if read else sentences:
        subject = _subject(view, text)
        if read and not subject and not (given_in(view, text) or judged.orders):
            subject = "character" if read.is_role_play and text == read.given[0] else "other"
        if subject:
            kept = _with(kept, Instruction(line.author, text, subject))
    return (*(each for each in before if each not in own), *kept[-MOST_INSTRUCTIONS:])


def _candidates(text: str) -> list[str]:
    sentences = split_sentences(own := own_text(text))
    if word_count(own) > _WORDS_WITHOUT_A_PASTE:
        sentences = [*sentences[:1], *sentences[1:][-2:]]
    return [each for each in sentences if len(each) <= INSTRUCTION_CHARACTERS]


def _with_orders(
    kept: list[Instruction], said: Instruction, orders: Orders, *, is_judged: bool = False
) -> list[Instruction]:
    """Asking for more, or for the usual length, ends "shorter"."""
    for subject, standing in _ORDERS_THAT_STAND.items():
        if (value := getattr(orders, subject)) not in (None, "briefly"):
            kept = [each for each in kept if each.subject != subject]
            if value in standing and word_count(said.text) <= _WORDS_OF_AN_ORDER:
                kept.append(replace(said, subject=subject, value=value if is_judged else None))
    return kept


def _without_withdrawn(
    view: PublicView, kept: list[Instruction], sentence: str
) -> list[Instruction]:
    said = without_names(view, own_words(sentence))
    for subject, english, chinese in order_phrases.WITHDRAWALS if kept else ():
        if at_clause(english, chinese).search(said):
            return [each for each in kept if each.subject != subject] if subject else kept[:-1]
    return kept


def _subject(view: PublicView, sentence: str) -> Subject | None:
    said = without_names(view, own_words(sentence))
    if said.endswith("?") and not re.search(order_phrases.POLITE_QUESTION, said):
        return None
    rows = (row for row in order_phrases.INSTRUCTIONS if at_clause(*row[1:]).search(said))
    subject: Subject | None = next(rows, (None,))[0]
    return None if subject == "other" and given_in(view, sentence).length == "shorter" else subject


def _with(kept: list[Instruction], new: Instruction) -> list[Instruction]:
    def is_replaced(old: Instruction) -> bool:
        return old.subject == new.subject and (new.subject != "other" or old.text == new.text)

    player = next((old.persona for old in kept if is_replaced(old)), None)
    return [*(old for old in kept if not is_replaced(old)), replace(new, persona=player)]
