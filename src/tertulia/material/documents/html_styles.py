"""What a page's own style sheets and attributes say of its text. Nothing is fetched."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import cssselect2
import tinycss2
from lxml.html import HtmlElement

from tertulia.errors import InputError
from tertulia.material.documents import limits

Style = dict[str, str]

_READ = {each: each for each in ("display", "visibility", "vertical-align", "text-decoration")}
_READ |= {"text-decoration-line": "text-decoration", "font-family": "font", "font": "font"}
_HIDING = {"display": ("none",), "visibility": ("hidden", "collapse")}
_INTERACTIVE = re.compile(r":(?:hover|active|focus|target|visited)", re.I)
_EMBEDDED_FILE = re.compile(r";base64,[\w+/=]*")
# The library would take these from the whole list of siblings, for each sibling.
_COUNTING = re.compile(r"-of-type|:nth-last|:has\(|\sof\s", re.I)


class _Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


def hides(style: Style, name: str) -> bool:
    return style.get(name) in _HIDING[name]


def styles_of(page: HtmlElement, name: str) -> dict[HtmlElement, Style]:
    """The winning value of each property that changes what text says, without inheritance."""
    too_much = InputError(f"{name} has too many styles to read. Print it to a PDF.")
    steps = limits.STYLE_STEPS

    def spend(more: int) -> None:
        nonlocal steps
        if (steps := steps - more) < 0:
            raise too_much

    sheets = {each: _EMBEDDED_FILE.sub("", each.text or "") for each in page.iter("style")}
    if sum(map(len, sheets.values())) > limits.STYLE_CHARACTERS:
        raise too_much
    try:
        matched = _matched(page, sheets, spend)
    except RecursionError:
        raise too_much from None
    styles: dict[HtmlElement, Style] = {}
    parsed = lru_cache(None)(_declarations)
    for element in page.iter():
        face = f"font-family:{element.get('face')}" if element.get("face") else ""
        inline = _EMBEDDED_FILE.sub("", element.get("style", ""))
        if found := [*parsed(face), *matched.get(element, ()), *parsed(inline)]:
            found.sort(key=lambda each: each.is_important)
            styles[element] = {each.name: each.value for each in found}
    return styles


def _matched(
    page: HtmlElement, sheets: dict[HtmlElement, str], spend: Callable[[int], None]
) -> dict[HtmlElement, list[_Declaration]]:
    """Each element's declarations from the sheets, the weakest first."""
    matcher = cssselect2.Matcher()
    classes = {word for each in page.iter() for word in each.get("class", "").split()}
    for sheet, css in sheets.items():
        within = {each.tag for each in sheet.iterancestors("template", "noscript")}
        media = sheet.get("media", "").strip().lower()
        if "template" in within or media == "print":
            continue
        is_certain = not within and media in ("", "all", "screen")
        for prelude, *payload in _rules(tinycss2.parse_stylesheet(css, True, True), is_certain):
            for selector in _selectors(prelude, classes, spend):
                matcher.add_selector(selector, payload)
    matched: dict[HtmlElement, list[_Declaration]] = {}
    for element in _metered(spend).from_html_root(page).iter_subtree() if matcher.order else ():
        # Rules outside any layer win, whatever their selectors.
        for *_, (declarations, _) in sorted(matcher.match(element), key=lambda m: not m[3][1]):
            matched.setdefault(element.etree_element, []).extend(declarations)
    return matched


def _rules(nodes: list[Any], is_certain: bool, is_layered: bool = False) -> Iterator[Any]:
    """A rule that holds only on some screens may show text, but never hides or marks it."""
    for node in nodes:
        if node.type == "qualified-rule":
            found = _declarations(node.content)
            if not is_certain:
                found = [e for e in found if e.name in _HIDING and e.value not in _HIDING[e.name]]
            if found:
                yield node.prelude, found, is_layered
        elif node.type == "at-rule" and node.content:
            kind, condition = node.lower_at_keyword, tinycss2.serialize(node.prelude).strip()
            if kind in ("layer", "media", "supports", "container") and condition != "print":
                inner, is_layer = (
                    tinycss2.parse_rule_list(node.content, True, True),
                    kind == "layer",
                )
                yield from _rules(inner, is_certain and is_layer, is_layered or is_layer)


def _declarations(source: str | list[Any]) -> list[_Declaration]:
    found: dict[tuple[str, bool], _Declaration] = {}
    for each in tinycss2.parse_blocks_contents(source, True, True):
        if each.type == "declaration" and (name := _READ.get(each.lower_name)):
            parts = ("," if e == "," else e.value for e in each.value if _is_word(e) or e == ",")
            value = " ".join(parts).lower().partition(" ,")[0]
            found[name, each.important] = _Declaration(name, value, each.important)
    return [*found.values()]


def _is_word(token: Any) -> bool:
    return token.type in ("ident", "string")


def _selectors(
    prelude: list[Any], classes: set[str], spend: Callable[[int], None]
) -> Iterator[Any]:
    """Those that can match the page as it first shows. One that is not understood is left out."""
    for is_comma, group in groupby(prelude, lambda token: token == ","):
        text = tinycss2.serialize(tokens := list(group))
        needed = {b.value for a, b in pairwise(tokens) if a == "." and _is_word(b)}
        if is_comma or needed - classes or _INTERACTIVE.search(text):
            continue
        spend(limits.STYLE_STEPS_A_SELECTOR)
        with suppress(cssselect2.SelectorError, NotImplementedError, SyntaxError, MemoryError):
            (selector,) = cssselect2.compile_selector_list(tokens)
            if not selector.pseudo_element:
                selector.test = _paid(selector.test, text, spend)
                yield selector


def _paid(test: Any, text: str, spend: Callable[[int], None]) -> Callable[[Any], object]:
    counts = len(_COUNTING.findall(text))

    def paid(element: Any) -> object:
        spend(4 + len(text) // 50 + counts * len(element.etree_siblings) // 5)
        return test(element)

    return paid


def _metered(spend: Callable[[int], None]) -> Any:
    """The library's view of an element, paying for each other element that a selector visits."""

    def along(link: str) -> property:
        def visited(element: Any) -> Iterator[Any]:
            while (element := getattr(element, link)) is not None:
                spend(1)
                yield element

        return property(visited)

    def children(element: Any) -> Iterator[Any]:
        for child in cssselect2.ElementWrapper.iter_children(element):
            spend(4)
            yield child

    ways = {"ancestors": along("parent"), "previous_siblings": along("previous")}
    return type("Metered", (cssselect2.ElementWrapper,), ways | {"iter_children": children})
