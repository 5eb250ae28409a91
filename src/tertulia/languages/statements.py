"""What a person's message states, as far as its wording shows."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from tertulia.text.names import fold
from tertulia.text.terms import topics

_MOST_SENTENCES = 4
# Around a long paste, the writer's own words come first or last.
_END = 10_000

# The fence's splitter is more exact, and too slow for a whole room's past.
_BREAK = re.compile(r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\b[A-Za-z]\.)\s+|(?<=[。！？])|\n+")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
_ASKS = re.compile(
    r"[?？]\W*$|[吗嗎呢]\W*$|^\W*(?:(?:and|so|but|ok|okay|now|please)\W+)*"
    r"(?:what(?! i | we )|how|why|who|which|should|can you|could you|tell|remind|give|explain|show"
    r"|write|list|suggest|help)\b|^(?:请|請|帮我|幫我)"
)
_OWN = re.compile(r"\b(?:i|we|my|our|me|us)\b|我|咱")
_SMALL_TALK = re.compile(
    r"^\W*(?:thank|i see\b|i agree|i like (?:that|it)|i wonder|let me think|good point|谢谢|好的)"
    r"|^\W*(?:hi|hello|hey|good \w+|你好|大家好)(?: \w+)?\W*$"
)
_SETTLES = re.compile(
    r"\b(?:decided?|decision|chose|going with|go with|settled?|agreed|signed|must|never|always"
    r"|can't|cannot|won't|deadline|due|budget|goal|allergic|remember|important|named?|called)\b"
    r"|决定|決定|必须|必須|不能|截止|预算|預算|目标|目標|过敏|记住"
)
_DATE = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august"
    r"|september|october|november|december|(?:in|to|of|by|until|it's|is) may)\b"
    r"|[周週][一二三四五六日]"
)
_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve"
_SPELLED = {word: value for value, word in enumerate(_NUMBER_WORDS.split(), 2)}
_SPELLED |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_SPELLED |= {digit: value for value, digit in enumerate("二三四五六七八九十", 2)} | {"两": 2}
_SCALES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_SCALES |= {"百": 1e2, "千": 1e3, "万": 1e4, "萬": 1e4, "亿": 1e8}
_FIGURE = re.compile(
    r"(?<![a-z])(?:(\d{1,15}(?:,\d{3})*(?:\.\d+)?)|"
    rf"({'|'.join(_SPELLED)})(?![a-z]))(?: ?({'|'.join(_SCALES)})(?![a-z]))?"
)
_RETRACTS = re.compile(
    r"\b(?:(?:scratch|strike|forget|ignore|disregard) (?:that|this|what|the|my)|scrap that"
    r"|correction|to correct|(?:let me|i should|i must) correct|misspoke|mis-?typed|misread|typo"
    r"|misremembered|my (?:mistake|bad|error)|i made a mistake|i meant|i mean,|make (?:that|it \d)"
    r"|(?:i|that|it|figure|number|date) (?:was|is) (?:wrong|mistaken|off|incorrect|out of date)"
    r"|that's (?:wrong|not right|incorrect)|got (?:that|it|the \w+) wrong|take (?:that|it) back"
    r"|changed? (?:my mind|our minds?|of plans?)|on second thoughts?|no,? wait|wait,? no|oops"
    r"|(?:it's|it is|it was|that's) (?:really|actually|now)"
    r"|(?:sorry|no|actually|wait),? it(?:'s| is| was)"
    r"|turns out|should (?:have been|have said)|switched to|after all)\b"
    r"|^\W*(?:update|edit):|^\*\S+$|\d,? not \W?\d|\bnot \W?\d[\d,.]*\w?,? (?:but|it's)"
    r"|更正|纠正|糾正|[说說记記写寫搞弄算看][错錯]|口误|不对|不對|改成|改为|改為|改主意|其实是|其實是|应该是|作废"
)
_UPDATES = re.compile(
    r"\b(?:actually|in fact|now|no longer|any ?more|instead|changed?|moved|raised|lowered|dropped"
    r"|(?:went|gone|is|are) (?:up|down)|rose|fell|cut|revised|updated?|postponed|cancell?ed|pushed"
    r"|sorry|quit|left|not|relocated|renamed|replaced|switched|became|closed|resigned|sold"
    r"|these days|nowadays|lately|currently|from now on|as of|since (?:last|this))\b"
    r"|搬|换|換|其实|其實|现在|現在|不再|不是|涨|漲|降|改|推迟|取消"
)
_POINTS_BACK = re.compile(
    r"\b(?:that|the|my|those) (?:earlier |last |first )?(?:figure|number|amount|date|sum|name)s?\b"
    r"|\b(?:it's|it is|it was|make that|make it|i meant)\b|[那这這][个個]?(?:数|數|日期)"
)
# Beside a figure or a date, any of these may mean that it replaces another.
_HINTS = re.compile(
    r"\b(?:it|that|those|they|no|figure|number|earlier|before|said|told|gave|true|real|right"
    r"|correct|closer|more like|only|sorry|apolog\w+|re-?(?:checked|counted))\b"
    r"|那|刚才|剛才|之前|抱歉|不好意思|才对|才對"
)
_REFERS = re.compile(
    r"(?:^|[.!,:;] )\W*(?:(?:and|but|so|oh|well|now|also|btw|fyi|apparently|actually)\W+)*"
    r"(?:they|their|he|his|she|her|it|its|(?:the|that) \w+ (?:has|have|is|are|was|were|just))\b"
    r"|[他她它][们們]?|[那这這该該]家"
)
_APOLOGISES = re.compile(r"^\W*(?:sorry|apologies|whoops)[,:!.]")
_OF_CORRECTING = (
    "figure number amount sum earlier last first said say told gave before sorry actually wait "
    "checked wrong 那个数字 刚才 之前 其实 抱歉"
)


@dataclass(frozen=True)
class Statement:
    # The sentences that state something.
    gist: str
    topics: frozenset[str]
    figures: frozenset[float]
    is_dated: bool
    # How much it deserves a place in a summary.
    weight: float
    # It says that something earlier was wrong; it may say that something has changed.
    retracts: bool
    updates: bool
    # It says "that figure" or the like, and so may never name what it corrects.
    points_back: bool
    # Its figure or date could be meant to replace a like one, though it does not say so.
    hints: bool
    # Its subject is "they", "she" or the like, and so is named only in an earlier message.
    refers: bool


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _BREAK.split(text) if sentence.strip()]


def without_dates(text: str) -> str:
    """Two texts that name the same month need have nothing else in common."""
    return re.sub(_DATE.pattern, "", text, flags=re.I)


def figures(text: str) -> frozenset[float]:
    return frozenset(
        (float(digits.replace(",", "")) if digits else _SPELLED[word]) * _SCALES.get(scale, 1)
        for digits, word, scale in _FIGURE.findall(fold(text))
    )


@lru_cache(maxsize=32_768)
def statement_in(text: str) -> Statement | None:
    """None for a message that only asks or chats."""
    own = text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}"
    said = sentences(_CODE.sub("\n", own))
    weights = [_weight(fold(sentence)) for sentence in said]
    for index, sentence in enumerate(said[:-1]):
        # In "Scratch that. Porto." the second is the news.
        if _RETRACTS.search(fold(sentence)):
            weights[index + 1] = max(weights[index + 1], weights[index] * bool(weights[index + 1]))
    stated = sorted((i for i, weight in enumerate(weights) if weight), key=lambda i: -weights[i])
    if not stated:
        return None
    gist = " ".join(said[index] for index in sorted(stated[:_MOST_SENTENCES]))
    # Whatever was stated can be corrected, even if the gist has no room for it.
    folded = fold(" ".join(said[index] for index in sorted(stated)))
    subject = topics(_FIGURE.sub(" ", _UPDATES.sub(" ", _RETRACTS.sub(" ", folded)))) - _fillers()
    updates, is_dated = bool(_UPDATES.search(folded)), bool(_DATE.search(folded))
    is_exact = bool(figures(folded)) or is_dated
    # "Actually, 1,200" has nothing to be about but something earlier.
    is_bare = is_exact and len(subject) <= is_dated
    retracts = bool(_RETRACTS.search(folded) or _APOLOGISES.match(folded)) or (updates and is_bare)
    return Statement(
        gist,
        subject,
        figures(folded),
        is_dated=is_dated,
        weight=max(weights),
        retracts=retracts,
        updates=retracts or updates,
        points_back=retracts and (is_bare or bool(_POINTS_BACK.search(folded))),
        hints=is_exact and (updates or is_bare or bool(_HINTS.search(folded))),
        refers=bool(_REFERS.search(folded)) or (updates and bool(_UPDATES.match(folded))),
    )


def _weight(sentence: str) -> float:
    is_exact = bool(_FIGURE.search(sentence) or _DATE.search(sentence))
    is_own = bool(_OWN.search(sentence))
    if _RETRACTS.search(sentence) and (is_exact or not _ASKS.search(sentence)):
        return 5.0
    if _ASKS.search(sentence):
        # "Can I afford it on my 900 a month?" states something too.
        return 1.0 if is_exact and is_own else 0.0
    if not is_exact and (_SMALL_TALK.search(sentence) or not topics(sentence)):
        return 0.0
    is_settled = bool(_SETTLES.search(sentence) or (is_exact and _UPDATES.search(sentence)))
    return 0.5 + 1.5 * is_exact + is_own + 1.5 * is_settled


@cache
def _fillers() -> frozenset[str]:
    return topics(_OF_CORRECTING)
