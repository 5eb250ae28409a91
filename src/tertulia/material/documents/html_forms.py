"""Writes what a page's fields hold as ordinary text."""

from lxml.html import HtmlElement
from lxml.html.defs import block_tags

from tertulia.text.printable import printable

_SECRET_OR_WORDLESS = ("password", "hidden", "file", "image")
# The finder of a page's main text drops these, with all that is in them.
_PLAIN = dict.fromkeys(("form", "fieldset", "legend"), "div")
_PLAIN |= dict.fromkeys(("input", "select", "option", "label", "textarea", "output"), "span")
_HOLDERS = ("p", "li", "td", "th", "div", "form", "fieldset")


def storable(text: str) -> str:
    """Without the characters that an element refuses."""
    return printable(text.replace("\ufffe", "").replace("\uffff", ""))


def is_labelled_box(element: HtmlElement) -> bool:
    """Pages hide such a box and draw their own on its label."""
    near = (element.getparent(), element.getnext())
    return _is_box(element) and any(each is not None and each.tag == "label" for each in near)


def write_fields(page: HtmlElement) -> None:
    fields = page.iter("input", "select", "textarea")
    holders = {next(each.iterancestors(*_HOLDERS), page) for each in fields}
    for element in page.iter():
        _write_field(element)
    # It also drops text that is in no paragraph.
    for holder in holders:
        if holder.tag == "div" and not any(each.tag in block_tags for each in holder):
            holder.tag = "p"


def _write_field(element: HtmlElement) -> None:
    if _is_box(element):
        element.text = _box(element, "checked")
    elif element.tag == "input":
        is_secret = "password" in element.get("autocomplete", "").lower()
        if not is_secret and _kind(element) not in _SECRET_OR_WORDLESS:
            element.text = storable(f" {element.get('value', '')} ")
    elif element.tag == "option":
        label = element.text or element.get("label", "")
        element.text = _box(element, "selected") + storable(label)
    elif element.tag == "textarea":
        element.text = storable(f" {element.text or ''} ")
    element.tag = _PLAIN.get(str(element.tag), element.tag)


def _kind(element: HtmlElement) -> str:
    return element.get("type", "").strip().lower()


def _is_box(element: HtmlElement) -> bool:
    return element.tag == "input" and _kind(element) in ("checkbox", "radio")


def _box(element: HtmlElement, attribute: str) -> str:
    return " ☐ " if element.get(attribute) is None else " ☒ "
