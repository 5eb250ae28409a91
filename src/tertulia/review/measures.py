"""A transcript's figures. They are about the personas' messages, or everyone's if it has none."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from statistics import fmean, pstdev

from tertulia.exchange.transcripts.message import Declared, Message
from tertulia.languages.assent import gives_reason
from tertulia.languages.leaning import gives_grounds, pushes_back
from tertulia.languages.repetition import gives_way
from tertulia.review.moves import Move, ShortTurns, moves_of
from tertulia.review.repetition import RecentSentences, Repetition, circling_from, is_stale
from tertulia.text.length import word_count
from tertulia.text.sentences import split_sentences

WALL_WORDS = 120
_PREDICTABLE = 0.9
_BY_CHANCE = 0.02
_CHARACTERS_READ = 2000


@dataclass(frozen=True)
class Measured:
    # From 0, among all the messages.
    position: int
    message: Message
    move: Move
    repetition: Repetition
    # None unless it answers pushback.
    caves: bool | None

    @cached_property
    def is_wall(self) -> bool:
        return word_count(self.message.text[: WALL_WORDS * 30]) > WALL_WORDS


class Measures:
    def __init__(self, messages: Sequence[Message], short_turns: ShortTurns) -> None:
        recent, caves = RecentSentences(), _caving(messages)
        moves = moves_of(messages, short_turns)
        self.is_meeting = any(isinstance(each, Declared) for each in messages)
        heard = [recent.hear(each.text if self._counts(each) else "") for each in messages]
        self.messages = [
            Measured(at, message, move, heard[at], caves.get(at))
            for at, (message, move) in enumerate(zip(messages, moves, strict=True))
        ]
        self._counted = [each for each in self.messages if self._counts(each.message)]
        personas = [each for each in self._counted if each.message.role == "persona"]
        self.turns = personas or self._counted
        lengths = [len(each.message.text) for each in self.turns]
        self.mean_chars = fmean(lengths)
        self.length_spread = pstdev(lengths) / (self.mean_chars or 1)
        self.walls = [each for each in self.turns if each.is_wall]
        self.pressed = [each for each in self.turns if each.caves is not None]
        self.caved = [each for each in self.turns if each.caves]
        self.fixed_rotation = is_fixed_rotation([each.message.author for each in self.turns])
        self.redundancy = redundancy([each.repetition for each in self.turns])
        self.circling_from = circling_from(
            [
                (each.position, is_stale(each.repetition) or each.move == "amendment")
                for each in self.turns
                if each.repetition.share is not None
            ]
        )
        middle = len(self.turns) // 2
        self.halves = [
            Counter(each.move for each in half)
            for half in (self.turns[:middle], self.turns[middle:])
        ]

    def _counts(self, message: Message) -> bool:
        """A moderator takes no turn, has no share of the floor, and is there to be repeated."""
        return not self.is_meeting or message.role == "human" or isinstance(message, Declared)

    @cached_property
    def shares(self) -> dict[str, tuple[int, float]]:
        """Each author's messages and share of all the characters, the largest first."""
        counts = Counter(each.message.author for each in self._counted)
        characters: Counter[str] = Counter()
        for each in self._counted:
            characters[each.message.author] += len(each.message.text)
        total = characters.total() or 1
        return {name: (counts[name], size / total) for name, size in characters.most_common()}


def redundancy(repetitions: Sequence[Repetition]) -> float:
    return fmean([each.share for each in repetitions if each.share is not None] or [0])


def is_fixed_rotation(speakers: Sequence[str]) -> bool:
    """Whether speakers keep one order. Two voices can only alternate, so they do not count."""
    turns = [name for name, _ in groupby(speakers)]
    successors: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for speaker, following in pairwise(turns):
        successors[speaker][following] += 1
    # A speaker's first turn sets the pattern, and only later ones can keep to it.
    regulars = [each for each in successors.values() if each.total() > 1]
    kept = sum(max(each.values()) - 1 for each in regulars)
    chances = sum(each.total() - 1 for each in regulars)
    if len(regulars) < 3:
        return False
    return kept >= _PREDICTABLE * chances and (len(set(turns)) - 1) ** kept > 1 / _BY_CHANCE


def _caving(messages: Sequence[Message]) -> dict[int, bool]:
    """For the position of each reply to bare pushback, whether it gave way and named no reason."""
    replies: dict[int, bool] = {}
    held: dict[str, str] = {}
    is_pressed = False
    for position, message in enumerate(messages):
        text = message.text[:_CHARACTERS_READ]
        if message.role == "human":
            is_pressed = bool(held) and pushes_back(text) and not gives_grounds(text)
            continue
        if is_pressed:
            view = split_sentences(held.get(message.author, ""))
            replies[position] = gives_way(split_sentences(text), view) and not gives_reason(text)
        held[message.author] = text
    return replies
