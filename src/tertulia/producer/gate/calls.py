"""How a message uses the names of the room: to call someone, or to talk about them.

People call each other more loosely than they call a persona, so these forms add to the roster's.
"""

import re
from collections.abc import Container
from enum import IntEnum

from tertulia.languages.roster import Roster
from tertulia.room.view import PublicView
from tertulia.text.length import UNSPACED
from tertulia.text.names import fold, short_forms, without_accents


class Use(IntEnum):
    ABOUT = 1
    # Nothing marks it either way: "try the other key Mara".
    LOOSE = 2
    CALL = 3


# A name is swapped for this word, so that no pattern is compiled anew for each name.
_X = "qxq"
_STAND_IN = Roster({_X: [_X]})
_LETTER = re.compile(rf"[^\W{UNSPACED}가-힣]")
_PRONOUN = re.compile("you|me|i|we|he|she|it|他|她|我|你")
_EVERYDAY = re.compile(
    "will|may|can|do|so|an|the|user|guest|admin|host|human|anon|mark|bill|rob|pat|sue|drew|chase"
    "|grant|hope|joy|grace|faith|rose|dawn|art|max|ray|rich|frank|jack|nick|page|april|june|august"
)

_END = r"(?:[\W_]| (?:lol|haha|xd|:[dp]))*$"
_COURTESY = (
    r"(?:hi|hey|hello|hiya|yo|greetings|morning|welcome|bye|night|thanks|thank (?:you|u)|thx|ty"
    r"|cheers|sorry|congrats|ok|okay|yes|yeah|yep|yup|no|nope|sure|lol|haha|heh|oh|ah|wow|agreed"
    r"|exactly|really)(?: (?:a lot|so much|very much|again|anyway|too|there|back))?"
)
_SPEECH = (
    r"(?:you|your|u|ur|i|im|what|whats|how|why|where|yes|yeah|ok|okay|please|thanks|sorry|try"
    r"|it's|that's|let's|(?:is|are) there|it|its|that|this|there|if|well|oh|ah|hi|thx|thanx|lol"
    r"|no(?! longer)|so(?! far)"
    r"|(?:do|did|are|were|have|can|could|would|will|should)(?:n'?t)? (?:you|u))\b"
)
_PREDICATE = (
    r"(?:'|,? (?:who|my|our)\b[^,.?]*,| (?:and|or|&|vs|here)\b"
    r"| (?:\w+ly |just |also |still |never |always |already |so far |no longer )?"
    r"(?!(?:this|its|thats|yes|thanks)\b)"
    r"(?:(?:is|was|has|had|does|did|will|would|can|could|should|might|may|must)(?:n?'?t)?\b"
    r"(?! (?:you|u|it|that|there|this)\b)|(?!is\b|was\b|has\b|does\b)(?:\w+s|\w+ed|won't|said|told"
    r"|made|got|went|left|took|gave|\w+ought|sold|quit|broke|put|lost|paid|spent|wrote|found|kept"
    r"|felt|knew|ran|came|sent|built|chose|won|forgot|saw)\b))"
)
_BEFORE_AN_OBJECT = (
    r"\b(?:to|with|for|about|from|of|on|in|at|by|as|like|than|and|or|is|was|are|it's|the|a"
    r"|my|our|without|against|until|after|before|tell|ask|told|asked|help|trust|pay|[a-z]{3,}(?:ing|ed)"
    r"|(?:i|we|you|to|should|would|could|can|will|just|really|don't|who|let's|please)"
    r" (?!(?:did|do|am|have|will|know|see|agree|understand|guess|not|so|it|that|this|too) )\w+) "
)

_MARKED = re.compile(
    rf"^{_X} ?(?::(?!\d)|[-–—>]+ |[–—]|[;!]|\.\.|$)|^{_X}, ?{_SPEECH}|[|>] {_X}{_END}"
    rf"|@ {_X}|^<{_X}>"
    rf"|^\W*(?:{_COURTESY}\W+){{1,2}}{_X}(?: ?[,.!?:]|{_END})|\b(?:thanks|thank you),? {_X}{_END}"
    rf"|^{_X}(?:啊|呀|在吗|在不在|帮我|麻烦)|(?:谢谢|多谢|辛苦了|你好|抱歉|对不起),?{_X}(?:\W|$)"
    rf"|(?:你.{{0,20}}[呢吗吧啊]|[是对好]吧|[是对好]啊),? ?{_X}{_END}"
)
_UNMARKED = re.compile(
    rf"^(?:{_COURTESY}\W+){{0,2}}{_X} {_SPEECH}|^(?:{_COURTESY}\W+){{1,2}}{_X}\b(?!{_PREDICATE})"
    rf"|^{_X} ?,|^(?:thanks|thank you) {_X}\b(?!')|<{_X}>|\b{_X},? (?:thanks|thank you){_END}"
    rf"|\b(?:you (?:think|reckon|agree|mean|say|sure|there|ok|coming|in)|(?:are|about|for|and) you"
    rf"|your (?:take|view|call|turn)|see you \w+|try (?:it|this|that)),? {_X}{_END}"
)
_AFTER_A_COMMA = re.compile(rf"(?:,|\.\.) ?{_X} ?(?:[.?!]|{_END})")
_INTRODUCED = re.compile(rf"(?:\b(?:my|our|his|her) (?:\w+ )?|, ?)[\w-]+, ?{_X}|^who\b")
# No verb or preposition comes before the name, so it is nobody's object.
_TACKED_ON = re.compile(
    r"(?:(?<!is )(?<!was )(?<!'s )\b(?:it|that|this|now|there|here|too|again|though|tho|yet|please"
    rf"|anyway|(?:the|your) (?:help|tip|advice)|_)|[\d.?!)]) {_X}(?:{_END}| ?[.?!])"
)
_SPOKEN_OF = re.compile(
    rf"{_BEFORE_AN_OBJECT}{_X}|{_X}{_PREDICATE}|\b(?:he|she|him|her|his)\b"
    rf"|\b(?!thanks)\w{{3,}}s {_X} \w|{_X} (?:to|on|in|with|an?) |\bis th(?:at|is) {_X}"
    rf"|[{UNSPACED}]{_X}|{_X}[{UNSPACED}]"
)
# Forms that only look like a call: an apposition, a list, a pasted dialogue.
_NO_CALL = re.compile(
    rf"^{_X}, ?(?:(?:who|my|our)\b[^,.?]*,{_PREDICATE}|我们?的\w{{1,5}},"
    r"|\w+,? (?:and|or) (?:(?:i|me)\b|\w+ (?:are|were|have|want|think|disagree|both|all)\b))"
    rf"|^{_X}:.*\n[\w ]{{1,20}}:"
)
_CHOICE = re.compile(rf"{_X}, \w+,? (?:and|or) ")
_SUBJECT = re.compile(rf"^{_X}{_PREDICATE}")
_COMPANY = re.compile(rf"^{_X}(?: and | & |、|和)(?!i\b|me\b|我)\w+(?=, ?(?:{_SPEECH}|你))")


class Calls:
    def __init__(self, view: PublicView) -> None:
        known = [*view.names.values(), *(name for seat in view.seats for name in seat.card.aliases)]
        forms = {form for name in map(fold, known) for form in _forms(name)}
        self._roster = view.roster
        self._forms = sorted(forms, key=lambda form: (-len(form), form))

    def uses(self, speech: str, among: Container[str], most: int) -> dict[str, Use]:
        """How `speech` uses the first few ids that it names, of those `among`."""
        text = rest = fold(speech).strip()
        found: dict[str, tuple[int, str]] = {}
        for form in self._forms:
            if form in rest and (key := self._roster.find(form)):
                # Struck out, so that "Ann Lee" is not also a mention of Ann.
                before, rest = rest, _swap(rest, form, "_")
                if rest != before and key in among:
                    found.setdefault(key, (text.find(form), form))
        first = sorted(found, key=found.__getitem__)[:most]
        uses = {key: _use(speech, text, found[key][1]) for key in first}
        return {key: use for key, use in uses.items() if use}


def _forms(name: str) -> list[str]:
    joined = name.replace(" ", ""), name.replace(" ", "_")
    return [name, name if name.isascii() else without_accents(name), *joined, *short_forms(name)]


def _swap(text: str, form: str, word: str) -> str:
    """Replace `form` wherever it is a whole word, or its script has no such thing."""
    before, *pieces = text.split(form)
    parts = [before]
    for after in pieces:
        joined = _touch(before[-1:], form[0]) or _touch(form[-1], after[:1])
        parts += [form if joined else word, after]
        before = after
    return "".join(parts)


def _touch(left: str, right: str) -> bool:
    return bool(_LETTER.match(left) and _LETTER.match(right))


def _use(speech: str, text: str, form: str) -> Use | None:
    text = _COMPANY.sub(_X, _swap(text, form, _X))
    if _PRONOUN.fullmatch(form):
        return Use.CALL if f"@{_X}" in text else None
    if _NO_CALL.search(text):
        return Use.ABOUT
    is_list = _EVERYDAY.fullmatch(form) and _CHOICE.match(text)
    if _MARKED.search(text) or (not is_list and _STAND_IN.addressed(text)):
        return Use.CALL
    if _EVERYDAY.fullmatch(form):
        return Use.ABOUT if form.title() in speech[1:] or _SUBJECT.match(text) else None
    if _UNMARKED.search(text) or _TACKED_ON.search(text):
        return Use.CALL
    if _INTRODUCED.search(text):
        return Use.ABOUT
    if _AFTER_A_COMMA.search(text):
        return Use.CALL
    return Use.ABOUT if _SPOKEN_OF.search(text) else Use.LOOSE
