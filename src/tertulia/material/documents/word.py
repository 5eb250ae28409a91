"""Rewrites a DOCX so that the converter reads what Word shows."""

from lxml import etree
from lxml.etree import _Element as Element

from tertulia.material.documents.marks import LOWERED, RAISED
from tertulia.material.documents.office_xml import OFF, mark_run, remove, tag_of, value_of
from tertulia.material.documents.symbol_fonts import as_drawn, sign_at

_POSITIONS = {"superscript": RAISED, "subscript": LOWERED}


def rewrite_word(parts: list[Element]) -> None:
    styles = _Styles([root for root in parts if tag_of(root) == "styles"])
    lists = [x for root in parts if tag_of(root) == "numbering" for x in root.iterfind("{*}num")]
    for root in parts:
        if tag_of(root) in ("document", "footnotes", "endnotes"):
            _accept_changes(root)
            _rewrite_runs(root, styles)
            _join_lists(root, styles, {value_of(each, "numId"): each for each in lists})


class _Styles:
    """What a run's own formatting, its style and its paragraph's style say of a property."""

    def __init__(self, roots: list[Element]) -> None:
        styles = {value_of(each, "styleId"): each for root in roots for each in root}
        self._settings: dict[str | None, dict[str, str]] = {}
        for key in styles.keys() - {None}:
            chain: list[str | None] = [key]
            while (base := value_of(styles[chain[-1]].find("{*}basedOn"))) and base in styles:
                if base in chain or len(chain) > 50:
                    break
                chain.append(base)
            self._settings[key] = {}
            for each in reversed(chain):
                self._settings[key] |= _settings(styles[each])
                if number := value_of(styles[each].find("{*}pPr/{*}numPr/{*}numId")):
                    self._settings[key]["numId"] = number

    def of(self, paragraph: Element | None) -> dict[str, str]:
        style = None if paragraph is None else paragraph.find("{*}pPr/{*}pStyle")
        return self._settings.get(value_of(style), {})

    def of_run(self, run: Element) -> dict[str, str]:
        own, paragraph = _settings(run), next(run.iterancestors("{*}p"), None)
        return self.of(paragraph) | self._settings.get(own.get("rStyle"), {}) | own


def _settings(owner: Element) -> dict[str, str]:
    settings = {tag_of(each): value_of(each) or "1" for each in owner.iterfind("{*}rPr/*")}
    for fonts in owner.iterfind("{*}rPr/{*}rFonts"):
        for letters in ("ascii", "hAnsi"):
            if font := value_of(fonts, f"{letters}Theme") or value_of(fonts, letters):
                settings[letters] = font
    return settings


def _accept_changes(root: Element) -> None:
    for change in list(root.iter("{*}del", "{*}moveFrom", "{*}cellDel")):
        if (parent := change.getparent()) is None:
            continue
        if tag_of(parent) in ("trPr", "tcPr"):
            remove(parent.getparent())
        elif tag_of(parent) != "rPr":
            remove(change)
    # The converter passes over rows and cells that are inside a content control.
    for control in list(root.iter("{*}sdt")):
        for child in control.findall("{*}sdtContent/*"):
            if tag_of(child) in ("tr", "tc"):
                control.addprevious(child)


def _rewrite_runs(root: Element, styles: _Styles) -> None:
    for run in list(root.iter("{*}r")):
        settings = styles.of_run(run)
        if settings.get("vanish", "0") not in OFF:
            # The marks of a field stay, or the text after it would be taken for part of it.
            run[:] = run.findall("{*}fldChar")
        for written in run.iterchildren("{*}t"):
            written.text = _in_fonts(written.text or "", settings)
        for sign in list(run.iterchildren("{*}noBreakHyphen", "{*}sym")):
            sign.text = _symbol(sign) if tag_of(sign) == "sym" else "-"
            sign.tag = etree.QName(etree.QName(run).namespace, "t").text
        for box in run.findall("{*}fldChar/{*}ffData/{*}checkBox"):
            states = [*box.findall("{*}checked"), *box.findall("{*}default")]
            run.insert(0, text := etree.Element(etree.QName(etree.QName(run).namespace, "t")))
            text.text = "☒" if states and value_of(states[0]) not in OFF else "☐"
        if mark := _POSITIONS.get(settings.get("vertAlign", "")):
            mark_run(run, mark)
    for paragraph in list(root.iter("{*}p")):
        _join_if_unended(paragraph, styles)


def _join_if_unended(paragraph: Element, styles: _Styles) -> None:
    """A paragraph whose end is deleted or hidden runs into the next, and takes no number."""
    properties = paragraph.find("{*}pPr")
    if properties is None:
        return
    end = styles.of(paragraph) | _settings(properties)
    is_deleted = "del" in end or "moveFrom" in end
    if not is_deleted and end.get("vanish", "0") in OFF:
        return
    following = paragraph.getnext()
    if paragraph.find("{*}r/*") is None and not "".join(paragraph.itertext()).strip():
        remove(paragraph)
    elif is_deleted and following is not None and tag_of(following) == "p":
        at = len(following.findall("{*}pPr"))
        following[at:at] = [child for child in paragraph if child is not properties]
        remove(paragraph)


def _in_fonts(text: str, settings: dict[str, str]) -> str:
    """A run has one font for ASCII, and one for other Western letters."""
    low, high = settings.get("ascii", ""), settings.get("hAnsi", "")
    if low == high:
        return as_drawn(text, low)
    return "".join(as_drawn(each, low if each.isascii() else high, low) for each in text)


def _symbol(sign: Element) -> str:
    return sign_at(int(value_of(sign, "char") or "0", 16), value_of(sign, "font") or "")


def _join_lists(root: Element, styles: _Styles, lists: dict[str | None, Element]) -> None:
    """Word counts on through lists that share a definition, until one says to start again."""
    counting: dict[str | None, str] = {}
    seen: set[str] = set()
    for properties in root.findall(".//{*}p/{*}pPr"):
        own = value_of(properties.find("{*}numPr/{*}numId"))
        number = own or styles.of(properties.getparent()).get("numId")
        if not number or number not in lists:
            continue
        definition = value_of(lists[number].find("{*}abstractNumId"))
        level = value_of(properties.find("{*}numPr/{*}ilvl")) or "0"
        changes = [x for x in lists[number] if value_of(x, "ilvl") == level and len(x)]
        if changes and level != "0":
            continue
        if definition not in counting or (changes and number not in seen):
            counting[definition] = number
        seen.add(number)
        if counting[definition] != number:
            space = etree.QName(properties).namespace
            element = properties
            for tag in ("numPr", "numId"):
                found = element.find(f"{{*}}{tag}")
                element = etree.SubElement(element, f"{{{space}}}{tag}") if found is None else found
            element.set(f"{{{space}}}val", counting[definition])
