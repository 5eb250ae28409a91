"""What each message does. An amendment is a clause added to a point that the room already has."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from tertulia.exchange.transcripts.message import Declared, Message
from tertulia.languages import assent, moves
from tertulia.languages.repetition import likeness_of_terms
from tertulia.text.language import Language, language_of
from tertulia.text.length import word_count
from tertulia.text.sentences import split_sentences
from tertulia.text.terms import terms

Move = Literal["proposal", "amendment", "agreement", "challenge", "question", "statement"]
# Names the move of a short English turn, given the turn before it.
ShortTurns = Callable[[str, str], Move]

_SHORT_WORDS = 45
_POINTS_REMEMBERED = 12
_CHARACTERS_READ = 3000


def moves_of(messages: Sequence[Message], short_turns: ShortTurns) -> Iterator[Move]:
    points: deque[set[str]] = deque(maxlen=_POINTS_REMEMBERED)
    previous = ""
    for message in messages:
        if isinstance(message, Declared):
            previous = message.text
            yield (
                "statement" if message.move == "answer" or message.move == "pass" else message.move
            )
            continue
        label, text = moves.named_move(message.text[:_CHARACTERS_READ])
        sentences = split_sentences(text)
        is_short = word_count(text) <= _SHORT_WORDS and len(sentences) <= 2
        is_english = language_of(text) in (Language.ENGLISH, None)
        move: Move = label or (
            short_turns(text, previous) if is_short and is_english else moves.move_of(text)
        )
        own = set(terms(text))
        is_reworded = move == "proposal" and any(
            likeness_of_terms(each, own) >= 1 for each in points
        )
        if is_reworded or (previous and not label and _amends(move, sentences)):
            move = "amendment"
        if move in ("proposal", "amendment"):
            points.append(own)
        previous = text
        yield move


def _amends(move: Move, sentences: Sequence[str]) -> bool:
    """Whether a message says that it adds on, or agrees and then goes on to suggest."""
    if move in ("question", "challenge") or not sentences:
        return False
    goes_on = len(sentences) > 1 and move == "proposal" and assent.is_pleasing(sentences[0])
    return goes_on or moves.adds_on(" ".join(sentences[:3]))
