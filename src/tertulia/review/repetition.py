"""How much of each message was said before, and where a conversation began to circle."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from tertulia.languages.assent import is_bare_assent
from tertulia.languages.repetition import new_wording
from tertulia.text.sentences import split_sentences
from tertulia.text.terms import terms

_SENTENCES_REMEMBERED = 400
_SENTENCES_READ = 60
_CHARACTERS_READ = 8000
_TERMS_OF_A_POINT = 3
_STALE_FROM = 0.5
_RUN, _STALE_IN_A_RUN = 6, 5


@dataclass(frozen=True)
class Repetition:
    # The share of its words in sentences that repeat or merely assent. None if it is too short.
    share: float | None
    # The position of the message that it repeats most.
    source: int | None


class RecentSentences:
    """Indexes the latest sentences by their terms, so that a long transcript takes linear time."""

    def __init__(self) -> None:
        self._heard: dict[int, tuple[int, str, set[str]]] = {}
        self._holders: defaultdict[str, deque[int]] = defaultdict(deque)
        self._sentences = self._messages = 0

    def hear(self, text: str) -> Repetition:
        """Measures how much of a message repeats, by the echo check's rule for wording."""
        said = split_sentences(text[:_CHARACTERS_READ])[:_SENTENCES_READ]
        sentences = [(each, set(terms(each))) for each in said]
        sources: Counter[int] = Counter()
        weight = empty = 0
        for sentence, own in sentences:
            if is_bare_assent(sentence):
                weight, empty = weight + _TERMS_OF_A_POINT, empty + _TERMS_OF_A_POINT
            elif len(own) >= _TERMS_OF_A_POINT:
                weight += len(own)
                if (source := self._source(sentence, own)) is not None:
                    sources[source] += len(own)
        for sentence, own in sentences:
            self._remember(sentence, own)
        self._messages += 1
        share = (sources.total() + empty) / weight if weight else None
        return Repetition(share, max(sources, key=sources.__getitem__, default=None))

    def _source(self, sentence: str, own: set[str]) -> int | None:
        shared = Counter(chain.from_iterable(self._holders.get(term, ()) for term in own))
        for nearest, _ in shared.most_common(1):
            message, earlier, _terms = self._heard[nearest]
            if new_wording(sentence, [earlier]) <= 0:
                return message
        return None

    def _remember(self, sentence: str, own: set[str]) -> None:
        self._heard[self._sentences] = self._messages, sentence, own
        for term in own:
            self._holders[term].append(self._sentences)
        self._sentences += 1
        if oldest := self._heard.pop(self._sentences - _SENTENCES_REMEMBERED - 1, None):
            for term in oldest[2]:
                self._holders[term].popleft()
                if not self._holders[term]:
                    del self._holders[term]


def is_stale(repetition: Repetition) -> bool:
    """Whether a message mostly repeats another. Bare assent alone is not circling."""
    return repetition.source is not None and (repetition.share or 0) >= _STALE_FROM


def circling_from(stale: Sequence[tuple[int, bool]]) -> int | None:
    """The position at which a run of turns that repeat or amend begins."""
    for at, (position, is_so) in enumerate(stale):
        if is_so and sum(each for _, each in stale[at : at + _RUN]) >= _STALE_IN_A_RUN:
            return position
    return None
