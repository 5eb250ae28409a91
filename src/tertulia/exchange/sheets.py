"""A report as every interface shows it: a title, a table and notes."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sheet:
    title: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def quoted(text: str, most: int = 110) -> str:
    line = " ".join(text[: most * 3].split())
    return f"“{line}”" if len(line) <= most else f"“{line[: most - 1].rstrip()}…”"
