"""Fonts that draw another sign in a letter's place, so that "mg" shows as μg."""

_UNKNOWN = "[symbol]"
# Office may store a sign's place in the font as this much more.
_PRIVATE = 0xF000
_SIGNS = {
    "symbol": {ord(same): same for same in "!#%&()+,./0123456789:;<=>?[]_{|}"}
    | dict(enumerate("≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", 0x40))
    | dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ", 0x61))
    | dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA1))
    | dict(enumerate("⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xC4))
    | dict(zip(b"\"$'*-\\^~\xf1\xf2", "∀∃∋∗−∴⊥∼⟩∫", strict=True)),
    "wingdings": dict(zip(b"JL\x6f\x78\xa7\xa8\xe0\xfb\xfc\xfd\xfe", "☺☹☐☒▪☐→✗✓☒☑", strict=True)),
    "wingdings 2": dict(zip(b"OPRT\xa3", "✗✓☑☒☐", strict=True)),
    "wingdings 3": {},
    "webdings": {},
}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _SIGNS


def sign_at(code: int, font: str) -> str:
    return " " if code & 0xFF == 0x20 else _SIGNS.get(font.lower(), {}).get(code & 0xFF, _UNKNOWN)


def as_drawn(text: str, font: str, private_font: str = "") -> str:
    """`private_font` draws only the characters that Office keeps for signs."""

    def drawn(character: str) -> str:
        if (code := ord(character)) & ~0xFF == _PRIVATE:
            return sign_at(code, private_font if is_symbol_font(private_font) else font)
        is_sign = code <= 0xFF and not character.isspace() and is_symbol_font(font)
        return sign_at(code, font) if is_sign else character

    is_plain = not (is_symbol_font(font) or is_symbol_font(private_font))
    return text if is_plain else "".join(map(drawn, text))
