"""What a turn in a discussion does, by its wording."""

import re
from typing import Literal

from tertulia.languages.assent import is_dissent, is_pleasing
from tertulia.text.names import fold
from tertulia.text.sentences import split_sentences

Label = Literal["proposal", "challenge", "question"]

_LABELS: dict[Label, str] = {
    "proposal": "proposal|提议|提議|提案",
    "challenge": "challenge|质疑|質疑",
    "question": "question|提问|提問|问题",
}
_LABEL = re.compile(
    r"[\s*_#\[(【]*(?:"
    + "|".join(f"(?P<{label}>{spellings})" for label, spellings in _LABELS.items())
    + r"|answer|reply|回答)(?: (?:to|on|for) [^:：\n]{1,40}| ?[OCQ]\d{1,4})?"
    r"[*_]*[:：\])】][:：*_]*\s*",
    re.I,
)
_PASS = re.compile(
    r"\W*(?:(?:i(?:'ll| will)? )?pass|(?:i have |i've got )?(?:nothing|no) "
    r"(?:\w+ ){0,2}(?:to add|to say|new|further|comments?)"
    r"|过|跳过|弃权|我?没有(?:什么|要|新的|其他)*(?:补充|意见|看法)的?)"
    r"(?: (?:on )?this (?:turn|time|round|one)| for now| from me| here| at this \w+| right now)?"
    r"(?:,? thanks| *(?:[.!。！:：\])】*_—–\n-].*)?)\W*",
    re.S,
)
_ADD_ON = re.compile(
    r"\b(?:also add|(?:i'd|i would|let's|let me|just to|^to) (?:also )?add|building (?:on|upon)"
    r"|to build on|in addition to (?:that|this)|on top of (?:that|this)|amend\w*|append(?!-)"
    r"|extend (?:it|that)"
    r"|(?:small|minor|one|slight) (?:more )?(?:tweak|addition|refinement|clause|caveat|change)"
    r"|(?:it|that|this) should also|add (?:a|one|another) (?:\w+ )?(?:clause|line)|and also)\b"
    r"|补充一[点句条]|在此基础上|再加[上一]|小[改调]"
)
_SUGGESTS = re.compile(
    r"\b(?:propose|suggest|recommend|let's|instead|what if|how about|why not)\b|建议|提议|不如"
)
_ADVISES = re.compile(
    r"\b(?:we|you) (?:should|could|must|need to|might|ought to)\b|\bi'd \w+|应该|可以考虑", re.I
)
_OBJECTS = re.compile(
    r"\b(?:flaw\w*|(?:won't|will not|cannot|can't|doesn't|does not) (?:work|scale|hold)|i object"
    r"|(?:the|my|one|a) (?:\w+ )?(?:problem|concern|worry|trouble|danger|risk|weakness) (?:is|with)"
    r"|i(?:'m| am) (?:\w+ )?(?:worried|concerned|sceptical|skeptical)|too risky|bad idea"
    r"|(?:is|are) (?:\w+ )?(?:unsafe|insecure|dangerous|vulnerable))\b"
    r"|行不通|问题在于|我担心|漏洞|风险[是在]"
)
_EVIDENCE = re.compile(
    r"\b(?:new (?:evidence|data|information|facts?)\b(?:[:,]| (?:is|shows?|from))"
    r"|evidence:|according to"
    r"|(?:benchmark|test|log|data|study|report|measurement|survey|incident|audit)s? (?:\w+ ){0,3}"
    r"(?:show(?:s|ed)?|found|says?|reveal(?:s|ed)?)\b|(?:i|we)(?: just)? (?:measured"
    r"|tested|checked)"
    r"|(?:page|lines?) \d)|新的?(?:证据|数据)|数据显示|实测|第 ?\d+ ?[页行]"
)
_PREAMBLE = re.compile(
    r"(?:i(?:'d| would)? (?:propose|suggest|recommend|think)(?: that)?(?= (?:we|you|the|an?)\b)"
    r"|the (?:\w+ )?problem is(?: that\b|,|:)) +(?=\w)",
    re.I,
)
_REVIEW = re.compile(
    r"\b(?:review|critique|audit|assess|evaluate|check|proofread|feedback|flaws?|weakness\w*|risks"
    r"|problems|holes|wrong with)\b|评审|評審|审阅|审查|点评|缺陷|漏洞|有什么问题"
)


def move_of(written: str) -> Label | Literal["agreement", "statement"]:
    """For meetings and reviews alike: by the turn's label, then its wording."""
    label, text = named_move(written)
    if label == "challenge" or (label is None and _objects(text)):
        return "challenge"
    if label != "proposal" and (_asks(text) or (label and re.search("[?？]", text))):
        return "question"
    if label == "proposal" or suggests(text) or _ADVISES.search(text):
        return "proposal"
    return "agreement" if is_pleasing(text) else "statement"


def named_move(text: str) -> tuple[Label | None, str]:
    """The move that a turn's label names, and the turn without it."""
    if not (found := _LABEL.match(text)):
        return None, text
    return next((label for label in _LABELS if found[label]), None), text[found.end() :]


def bare_point(text: str) -> str:
    """Without an "I propose that", which in a document has no speaker."""
    if not (found := _PREAMBLE.match(text)):
        return text
    return text[found.end()].upper() + text[found.end() + 1 :]


def is_pass(text: str) -> bool:
    """A pass stands alone, or before a stop. "Pass the cost on" and "Pass-through" are not."""
    said = fold(text).strip()
    return _PASS.fullmatch(said) is not None and not re.match(r"\W*pass-\w", said)


def adds_on(text: str) -> bool:
    return _ADD_ON.search(fold(text)) is not None


def suggests(text: str) -> bool:
    return _SUGGESTS.search(fold(text)) is not None


def _objects(text: str) -> bool:
    opening = " ".join(split_sentences(text)[:2])
    return is_dissent(opening) or _OBJECTS.search(fold(opening)) is not None


def _asks(text: str) -> bool:
    """It ends on a question, and is not a proposal or a speech with one tacked on."""
    sentences = split_sentences(text)
    questions = sum(each.rstrip("*_ ").endswith(("?", "？")) for each in sentences)
    return questions * 2 >= len(sentences) > 0 and not suggests(text)


def asks_for_review(topic: str) -> bool:
    return _REVIEW.search(fold(topic[:400])) is not None


def names_evidence(text: str) -> bool:
    return _EVIDENCE.search(fold(text)) is not None
