"""What was filled in on a PDF's page, which its text does not hold."""

from collections.abc import Iterator
from typing import Any

from pypdf import PageObject
from pypdf.generic import DictionaryObject, StreamObject

from tertulia.material.documents.pdf_drawing import Box, printed_labels

_HIDDEN = 1 << 1 | 1 << 5
_PASSWORD, _RADIO, _PUSH_BUTTON = 1 << 13, 1 << 15, 1 << 16
_DEPTH = 20


def filled_in(page: PageObject, data: bytes, number: int) -> Iterator[str]:
    """Yields a line for each field, with its label, and for each text typed on the page."""
    notes = [each.get_object() for each in page.annotations or ()]
    shown: list[dict[str, Any]] = [
        {key: each[key] for key in each}
        for each in notes
        if isinstance(each, DictionaryObject) and not _entry(each, "/F", 0) & _HIDDEN
    ]
    for note in shown:
        if note.get("/Subtype") == "/FreeText" and (typed := _text(note.get("/Contents"))):
            yield f"Typed on the page: {typed}"
    fields = [_inherited(each) for each in shown if each.get("/Subtype") == "/Widget"]
    if not any(map(_answer, fields)):
        return
    boxes = [(_box(field), field.get("/FT") == "/Btn") for field in fields]
    for field, printed in zip(fields, printed_labels(data, number, boxes), strict=True):
        if answer := _answer(field):
            # A field's own name may be as bare as "Text1", so the page's words go with it.
            label = _text(field.get("/TU")) or _text(field.get("/T"))
            is_new = printed.casefold() not in label.casefold()
            yield f"Form field “{label}”{f' (beside “{printed}”)' * is_new}: {answer}"


def _entry(owner: DictionaryObject, key: str, default: Any) -> Any:
    return owner[key] if key in owner else default  # noqa: SIM401 - `get` leaves a reference.


def _inherited(widget: dict[str, Any]) -> dict[str, Any]:
    field, parent = widget, widget.get("/Parent")
    for _ in range(_DEPTH):
        if isinstance(parent, DictionaryObject):
            field = {key: parent[key] for key in parent} | field
            parent = _entry(parent, "/Parent", None)
    return field


def _answer(field: dict[str, Any]) -> str:
    flags, value = field.get("/Ff", 0), field.get("/V")
    if flags & (_PASSWORD | _PUSH_BUTTON):
        return ""
    options = [each.get_object() for each in field.get("/Opt", ())]
    match field.get("/FT"):
        case "/Btn":
            state = _text(field.get("/AS", value)).removeprefix("/")
            if state in ("", "Off"):
                return "" if flags & _RADIO else "not ticked"
            if state.isdecimal() and int(state) < len(options):
                state = _text(options[int(state)])
            is_plain = state in ("Yes", "On", "1") and not flags & _RADIO
            return "ticked" if is_plain else f"ticked ({state})"
        case "/Ch":
            shown = {_text(each[0]): _text(each[-1]) for each in options if isinstance(each, list)}
            chosen = map(_text, value if isinstance(value, list) else [value])
            return ", ".join(shown.get(each, each) for each in chosen)
        case "/Sig":
            return "signed" if isinstance(value, dict) else ""
    return _text(value)


def _text(value: Any) -> str:
    value = value.get_object() if hasattr(value, "get_object") else value
    if isinstance(value, StreamObject):
        value = value.get_data()
    if isinstance(value, bytes):
        value = value.decode("utf-16" if value.startswith(b"\xfe\xff") else "utf-8", "replace")
    return " ".join(str(value).split()) if isinstance(value, str | int | float) else ""


def _box(field: dict[str, Any]) -> Box:
    x, y, other_x, other_y = (float(each.get_object()) for each in field["/Rect"])
    return min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y)
