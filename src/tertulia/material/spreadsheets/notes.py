"""What was set aside or interpreted in a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Notes:
    # For the model.
    lines: list[str] = field(default_factory=list)
    # Those that could make an answer wrong. The person is told of them too.
    doubts: list[str] = field(default_factory=list)

    def add(self, line: str) -> None:
        self.lines.append(line)

    def doubt(self, line: str) -> None:
        self.add(line)
        self.doubts.append(line)


def some(items: Sequence[object], most: int = 5, joint: str = ", ", characters: int = 300) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return joint.join(brief(str(item), characters) for item in items[:most]) + more


def brief(text: str, most: int = 60) -> str:
    text = " ".join(text[: most * 4].split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
