"""Transcripts as plain `Name: text`. A label that is no speaker's stays in its message."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import regex

from tertulia.errors import InputError
from tertulia.exchange.transcripts.message import Message, Transcript, is_machinery, role_called
from tertulia.text.names import fold

Label: TypeAlias = "regex.Match[str]"

_TIME = r"(?P<time>[\[(][\d:./, -]{4,25}(?: ?[APap][Mm])?[\])] ?)?"
# This library counts combining marks as part of a word.
_NAME = r"[^\W\d_][\w.'’\p{Zs}-]{0,39}?"
_LABEL = (
    rf"(?:#{{1,6}} (?=.* said:))?{_TIME}(?P<bold>\*\*)?(?P<name>NAME)(?P<said> said)? ?"
    rf"(?:\([^\W\d][^()]{{0,30}}\))? ?{_TIME}(?:\*\*)?(?::(?:\*\*)?(?:\s+|$)|：(?:\*\*)?)"
    r"(?P<text>.*)"
)
_WORDS_OF_A_NAME, _LABELS_SHOWN = 4, 8
_ASSISTANTS = re.compile("assistant|ai|bot|chatgpt|gpt|claude|gemini|copilot|grok|助手")
# Headings inside a message, which only look like speakers.
_HEADINGS = re.compile(
    r"(?:\w+ )?(?:note|example|warning|summary|conclusion|pros?|title|date|p\.?s\.?|update|edit"
    r"|source|risk|cost|price|total|budget|error|step|reason|result|goal|problem|solution|tip"
    r"|recommendation|verdict|subject|status|version|deadline|output|input|caveat|benefit)s?"
    r"|(?:step|option|phase|part|plan|day|week) \w+|cons?|first|second|third|finally|however"
    r"|os|url|name|bottom line|important"
)
_NOT_IN_A_NAME = re.compile(
    r"\b(?:the|a|my|our|your|this|that|is|are|was|i|we|it|to|of|for|in|on|and|but|one|here|as)\b"
)
_TALK = re.compile(r"\b(?:i|we|yes|yeah|ok|okay|hi|hello|hey|thanks|agreed?|sure)\b|[?？!]", re.I)


def labelled_transcript(text: str, source: str, named: Sequence[str] = ()) -> Transcript:
    """Splits text at its speakers' labels. They are worked out, unless they are `named`."""
    lines = text.split("\n")
    names = "|".join(map(regex.escape, named)) or _NAME
    labels = dict(_labels(lines, regex.compile(_LABEL.replace("NAME", names), regex.I)))
    uses: defaultdict[str, list[Label]] = defaultdict(list)
    for label in labels.values():
        uses[fold(label["name"])].append(label)
    if missing := [each for each in named if fold(each) not in uses]:
        raise InputError(f"No line of {source} starts with “{missing[0]}:”. Check the name.")
    speakers = set(uses) if named else _speakers(uses)
    before: list[str] = []
    said: list[tuple[str, list[str]]] = []
    for number, line in enumerate(lines):
        if (found := labels.get(number)) and (key := fold(found["name"])) in speakers:
            said.append((uses[key][0]["name"], [found["text"]]))
        else:
            (said[-1][1] if said else before).append(line)
    notes = []
    said = [(name, body) for name, body in said if "".join(body).strip()]
    if said and "".join(before).strip():
        said[0][1][:0] = before
        notes.append("The lines before the first speaker are kept in the first message.")
    if others := [each[0]["name"] for key, each in uses.items() if key not in speakers]:
        notes.append(f"Read as text, and not as speakers: {', '.join(others[:_LABELS_SHOWN])}.")
    messages = [Message.of(name, role_called(name), "\n".join(body)) for name, body in said]
    return Transcript(messages, notes=notes, is_guessed=not named)


def _labels(lines: Sequence[str], pattern: "regex.Pattern[str]") -> Iterator[tuple[int, Label]]:
    fences = [n for n, line in enumerate(lines) if line[:3] == "```" and line.count("```") == 1]
    # A fence that is never closed hides nobody.
    code = {n for pair in zip(fences[::2], fences[1::2], strict=False) for n in range(*pair)}
    for number, line in enumerate(lines):
        if number not in code and (found := pattern.match(line)):
            yield number, found


def _speakers(uses: Mapping[str, Sequence[Label]]) -> set[str]:
    names = {key: each for key, each in uses.items() if _may_be_a_name(key, each)}
    # A page copied from a chat app has "You said:", whatever stands above it.
    starts = [each[0] for key, each in names.items() if key == "you" and each[0]["said"]]
    for first in (starts or [each[0] for each in names.values()])[:1]:
        # Speakers are written alike, so a label in another form is a heading.
        alike = {k: each for k, each in names.items() if _form(first) in map(_form, each)}
        if len(alike) > 1:
            names = {k: each for k, each in names.items() if k in alike or _is_a_role(k)}
    roles = {key for key in names if _is_a_role(key)}
    is_a_chat = len(set(map(role_called, roles))) > 1
    sure = roles | {k for k, each in names.items() if len(each) > 1 and not _are_fields(each)}
    if len(sure) < 2:
        sure |= set([*names][:2])
    is_capitalised = not any(_are_fields(names[key]) for key in sure)
    return sure | {
        key
        for key, each in names.items()
        if any(_TALK.search(label["text"]) for label in each)
        or not (is_a_chat or (is_capitalised and _are_fields(each)))
    }


def _may_be_a_name(key: str, labels: Sequence[Label]) -> bool:
    words = labels[0]["name"].split()
    if len(words) > _WORDS_OF_A_NAME or _HEADINGS.fullmatch(key) or is_machinery(key):
        return False
    if len(words) == 1 or not words[-1][0].islower():
        return True
    # "bob smith" is a name, and "Gross margin" or "here is the plan" is not.
    is_plain = (
        words[0][0].islower() and labels[0]["text"][:1].isalpha() and len(words) < _WORDS_OF_A_NAME
    )
    return not _NOT_IN_A_NAME.search(key) and (is_plain or (len(labels) > 2 and len(words) == 2))


def _form(label: Label) -> tuple[bool, ...]:
    return tuple(bool(label[part]) for part in ("time", "bold", "said", "text"))


def _is_a_role(key: str) -> bool:
    return role_called(key) == "human" or bool(_ASSISTANTS.fullmatch(key))


def _are_fields(labels: Sequence[Label]) -> bool:
    """Whether each is like "Cash: six months", where a sentence runs on past the colon."""
    return all(
        e["name"][0].isupper() and regex.match(r"[\p{Ll}\d\p{Sc}]", e["text"]) for e in labels
    )
