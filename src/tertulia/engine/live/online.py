"""Who is in a room just now, and who is typing. None of it is logged."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

# Long enough to bridge a reload, or the gap between two polls.
_PRESENT_SECONDS = 5.0
_TYPING_SECONDS = 4.0
# Other processes report every second.
_ELSEWHERE_SECONDS = 2.5


class OnlinePeople:
    def __init__(self) -> None:
        self.streams: Counter[str] = Counter()
        self._seen: dict[str, float] = {}
        self._typed: dict[str, float] = {}
        # The same times, for people who are connected to another process.
        self._seen_elsewhere: dict[str, float] = {}
        self._typed_elsewhere: dict[str, float] = {}

    @property
    def present_here(self) -> set[str]:
        return {*+self.streams, *_within(self._seen, _PRESENT_SECONDS)}

    @property
    def present(self) -> set[str]:
        return self.present_here | _within(self._seen_elsewhere, _ELSEWHERE_SECONDS)

    @property
    def typing_here(self) -> set[str]:
        return _within(self._typed, _TYPING_SECONDS)

    @property
    def typing(self) -> set[str]:
        return self.typing_here | _within(self._typed_elsewhere, _ELSEWHERE_SECONDS)

    def heard_of(self, present: list[str], typing: list[str]) -> None:
        self._seen_elsewhere |= dict.fromkeys(present, monotonic())
        self._typed_elsewhere |= dict.fromkeys(typing, monotonic())

    def saw(self, human: str) -> None:
        self._seen[human] = monotonic()

    def typed(self, human: str) -> None:
        self._typed[human] = self._seen[human] = monotonic()

    def spoke(self, human: str) -> None:
        self.saw(human)
        self._typed.pop(human, None)

    @contextmanager
    def watched_by(self, human: str) -> Iterator[None]:
        self.streams[human] += 1
        try:
            yield
        finally:
            self.streams[human] -= 1
            self.saw(human)


def _within(times: dict[str, float], seconds: float) -> set[str]:
    return {human for human, time in times.items() if monotonic() - time < seconds}
