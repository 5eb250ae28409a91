"""Puts people's and models' text into a Markdown file, where it stays text."""

import re

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark")
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>#&!|~]")
_ACTIVE = re.compile(r"(\\*)(<|(?<=!)\[)")


def as_literal(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def as_quotation(text: str) -> str:
    """A block quote, which no open code fence can leave, with HTML and images made text."""
    return "\n".join(f"> {line}".rstrip() for line in _inert(text).split("\n"))


def as_part(text: str) -> str:
    """A part of a longer file, with HTML and images made text and any open code fence closed."""
    text = _inert(text)
    last = _MARKDOWN.parse(f"{text}\n\nend")[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text


def _inert(text: str) -> str:
    if not _has_html_or_image(text):
        return text
    tokens = MarkdownIt("commonmark", {"html": False}).parse(text)
    code = {i for t in tokens if t.type == "fence" and t.map for i in range(*t.map)}
    lines = enumerate(text.split("\n"))
    return "\n".join(line if i in code else _defused(line) for i, line in lines)


def _has_html_or_image(text: str) -> bool:
    tokens = [
        child for token in _MARKDOWN.parse(text) for child in (token, *(token.children or ()))
    ]
    # An image's address may be defined in another message.
    return any(t.type.startswith(("html", "image")) or "![" in t.content for t in tokens)


def _defused(line: str) -> str:
    return _ACTIVE.sub(lambda found: f"{found[1] * 2}\\{found[2]}", line)
