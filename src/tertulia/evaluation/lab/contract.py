"""What a prompt's caller relies on, which no edit may break: placeholders, labels and form."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from tertulia.evaluation.lab.checks import json_in
from tertulia.evaluation.lab.scoring import Result
from tertulia.evaluation.lab.tasks import Task, contains, plain, unmarked
from tertulia.exchange.sheets import quoted
from tertulia.text.names import fold
from tertulia.text.sentences import split_sentences

_PLACEHOLDER = re.compile(
    r"\{\{[^{}\"]{1,200}\}\}|\{%[^%]{1,200}%\}|\$?\{(?:[^\W\d][\w.\[\]]*|\d*)(?:[!:][^{}\s]{1,20})?\}"
    r"|\$[A-Za-z_]\w*|%\(\w+\)[sdr]|(?<![\d%])%[sd]\b|<<\w+>>|\[\[\w+\]\]|<[A-Z][A-Z_]+>"
    r"|\[[A-Z]+_[A-Z_]+\]"
)
# For a way of filling placeholders: how one starts, and the sign that it could not then read.
_SIGNS = {r"\{(?![{%])": "{}", r"\{[{%]": (r"{{", r"{%", r"{#"), "%": "%", r"\$": "$"}
_STATES_THE_FORM = re.compile(
    r"\b(?:repl(?:y|ies)|answer|respond|output|return|print)\b[^\n]{0,40}\b(?:only|exactly|just)\b"
    r"|\bonly (?:reply|answer|respond|output|return)\b|\bnothing else\b"
    r"|\b(?:one|single)[ -](?:word|line|letter|number|label)\b|\b(?:JSON|YAML|XML|CSV)\b|ANSWER:"
    r"|只(?:回复|回答|输出|返回)",
    re.I,
)
_ANSWER_LINE = re.compile(r"\bANSWER\b[:：]|\bANSWER line\b")
# The share of replies that must have a form, for the caller to be taken to rely on it.
_USUAL = 0.8


@dataclass(frozen=True)
class Contract:
    """That of one prompt file."""

    prompt: str
    # The labels and fields that it names.
    names: tuple[str, ...]
    # What must stay word for word.
    texts: tuple[str, ...]

    @classmethod
    def of(cls, prompt: str, own: str, cases: Sequence[Task], keep: Iterable[str]) -> "Contract":
        """`own` is the prompt as the person last wrote it. What a council added may be undone."""
        said, spaced = fold(own), _spaced(prompt)
        names = [each for each in _names(cases) if contains(said, each)]
        texts = [
            each
            for line in own.splitlines()
            for each in map(_spaced, split_sentences(line))
            # A sentence that names all the labels, or all but one, is their list.
            if _STATES_THE_FORM.search(each)
            or sum(contains(fold(each), name) for name in names) >= max(2, len(names) - 1)
        ]
        kept = dict.fromkeys(each for each in (*texts, *map(_spaced, keep)) if each in spaced)
        return cls(prompt, tuple(names), tuple(kept))

    @property
    def placeholders(self) -> list[str]:
        return _PLACEHOLDER.findall(self.prompt)

    def breach_in(self, new: str) -> str:
        """What is wrong with a new text of the file, if anything."""
        old, found = Counter(self.placeholders), Counter(_PLACEHOLDER.findall(new))
        for verb, odd in (("drops", old - found), ("adds", found - old)):
            if odd:
                return f"it {verb} the placeholder {next(iter(odd))}, and the caller fills those"
        for start, signs in _SIGNS.items():
            added = [each for each in signs if _lone(each, new) > _lone(each, self.prompt)]
            if added and any(re.match(start, each) for each in old):
                return f"it adds {added[0]}, which the caller would take for a placeholder"
        if lost := [each for each in self.texts if each not in _spaced(new)]:
            return f"it changes {quoted(lost[0])}, which the caller relies on"
        said = fold(new)
        if lost := [e for e in self.names if contains(fold(self.prompt), e) > contains(said, e)]:
            return f"it drops {quoted(lost[0])}, which the caller relies on"
        if _ANSWER_LINE.search(new) and not _ANSWER_LINE.search(self.prompt):
            return "it asks for an ANSWER line, which the caller does not expect"
        return ""


def change_of_form(prompt: str, before: Sequence[Result], after: Sequence[Result]) -> str:
    """Says so, if more of the new replies than of the old stray from the old ones' usual form."""
    objects = [found for each in before if isinstance(found := json_in(each.reply), dict)]
    answers = [answer for each in before for answer in each.task.answers]
    wanted = [found for each in answers if isinstance(found := json_in(each), dict)]
    labels = _labels([each.task for each in before])
    known = {plain(unmarked(text)) for text in (*answers, *(each.reply for each in before))}
    fields = {name for each in (*objects, *wanted) for name in each}
    # A field that the old replies made up, and that no case expects, may go.
    meant = {name for each in wanted or objects for name in each}
    needed = {n for n in fields if all(n in e for e in objects) and (n in meant or n in prompt)}

    def is_object(result: Result) -> bool:
        found = json_in(result.reply)
        return isinstance(found, dict) and needed <= found.keys() <= fields

    def is_word(result: Result) -> bool:
        word = unmarked(result.reply)
        if plain(word) in map(plain, answers):
            return True
        is_known = not labels or plain(word) in known or contains(fold(prompt), word.strip("."))
        return bool(re.fullmatch(r"\S{1,30}", word)) and (is_known or not word[0].isalpha())

    def is_text(result: Result) -> bool:
        return bool(wanted) or "JSON" in prompt or json_in(result.reply) is None

    forms = {"JSON with the same fields": is_object, "a bare answer": is_word, "text": is_text}
    for form, has_it in forms.items():
        old, new = (fmean(map(has_it, results)) for results in (before, after))
        if _USUAL <= old > new:
            return f"Some of its replies are no longer {form}, which the caller relies on."
    return ""


def _labels(cases: Sequence[Task]) -> list[str]:
    """The answers that several cases share."""
    uses = Counter(each for case in cases if case.is_short for each in case.answers)
    return [each for each, count in uses.items() if count > 1]


def _names(cases: Sequence[Task]) -> list[str]:
    names = _labels(cases)
    objects = [found for c in cases for e in c.answers if isinstance(found := json_in(e), dict)]
    uses = Counter(v for each in objects for v in (*each, *each.values()) if isinstance(v, str))
    return [e for e in (*names, *(e for e, count in uses.items() if count > 1)) if len(e) > 1]


def _lone(sign: str, text: str) -> int:
    """How often a sign stands there, without those that are doubled to escape them."""
    return text.replace(sign * 2, "").count(sign)


def _spaced(text: str) -> str:
    return " ".join(text.split())
