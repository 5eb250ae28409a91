"""Formatting that changes what text means, carried through a converter and then spelled out."""

import re

# Each is a pair of Unicode noncharacters, which no text uses and converters leave alone.
RAISED, LOWERED, STRUCK = "\ufdd0\ufdd1", "\ufdd2\ufdd3", "\ufdd4\ufdd5"

MERGED = "(merged with the cell above)"

_PLAIN = "0123456789+-−–=()"
_RAISED = str.maketrans(f"{_PLAIN}n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# The end of an ordinal, a sign such as ®, or a reference in brackets.
_SAME_ON_THE_LINE = re.compile(r"st|nd|rd|th|er|re|ème|\W*|\[.*", re.S)
_NUMERALS = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_NUMERALS |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_ANY = re.compile("[\ufdd0-\ufdd5]")


def marked(text: str, mark: str) -> str:
    return f"{mark[0]}{text}{mark[1]}"


def spelled(text: str) -> str:
    """Writes marks as 10⁶, x^(a+b), H₂O and [struck out: 900]."""
    if not _ANY.search(text):
        return text
    for mark in (STRUCK, RAISED, LOWERED):
        text = text.replace(mark[::-1], "")
    for mark in (RAISED, LOWERED, STRUCK):
        text = re.sub(marked(f"[^{mark}]*", mark), _spelling, text)
    return _ANY.sub("", text)


def _spelling(match: re.Match[str]) -> str:
    opening, inside = match[0][0], match[0][1:-1]
    if not (words := inside.strip()):
        return inside
    if opening == STRUCK[0]:
        return inside.replace(words, f"[struck out: {words}]")
    sign, small = ("^", _RAISED) if opening == RAISED[0] else ("_", _LOWERED)
    if all(ord(character) in small for character in words):
        return inside.translate(small)
    if _SAME_ON_THE_LINE.fullmatch(words):
        return inside
    return inside.replace(words, f"{sign}({words})")


def list_marker(kind: str, number: int) -> str:
    if kind == "bullet":
        return "-"
    text = str(number)
    if kind.endswith("alpha") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif kind.endswith("roman") and 0 < number < 4000:
        text = ""
        for numeral, value in _NUMERALS.items():
            times, number = divmod(number, value)
            text += numeral * times
    return f"{text.upper() if kind.startswith('upper') else text}."


def link_after(text: str, address: str) -> str:
    """What follows a link's text, unless that is the address itself."""
    is_address = "." in text and text.strip() in address
    return f" ({address})" if text.strip() and not is_address else ""
