"""What a person sees in an XLSX file and calamine leaves out: formats, errors and hidden rows."""

import re
from functools import cache
from xml.etree import ElementTree
from zipfile import ZipFile

from tertulia.material.spreadsheets.notes import some
from tertulia.material.spreadsheets.numbers import CURRENCY
from tertulia.material.spreadsheets.sheet import NOT_CALCULATED, Amount, Cell

# The currency formats that are built in show the reader's own currency.
_BUILT_IN = {"9": "0%", "10": "0.00%"} | dict.fromkeys(("5", "6", "7", "8", "42", "44"), "$")
# A sheet is searched rather than parsed, which would take several times as long as reading it.
_CELL = rb'<c (?=[^>]*?\br="([A-Z]{1,3})(\d+)")'
_ERROR = re.compile(_CELL + rb'[^>]*?\bt="e"[^>]*>(?:<f\b[^>]*>(?:[^<]*</f>)?)?<v>([^<]*)')
_FORMULA = re.compile(_CELL + rb"([^>]*)>\s*<f\b[^>]*>(?:[^<]*</f>)?\s*(?:<v>([^<]*))?")
_HIDDEN = re.compile(rb'<(row|col) (?=[^>]*?hidden="(?:1|true)")[^>]*?\b(?:r|min)="(\d+)"')


class Appearance:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        book = self._part("xl/workbook.xml")
        links = self._part("xl/_rels/workbook.xml.rels")
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        self._paths = {
            sheet.get("name"): "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        self._is_uncalculated = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
        styles = self._part("xl/styles.xml")
        codes = _BUILT_IN | {
            each.get("numFmtId", ""): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        self._formats = {
            b"%d" % at: effect
            for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if (effect := _effect(codes.get(style.get("numFmtId", ""), "")))
        }

    def apply(self, sheet: str, rows: list[list[Cell]]) -> str:
        """Changes the cells to what is shown. Returns a sentence on what is hidden, if any is."""
        xml = self._archive.read(self._paths[sheet])
        if prefix := re.search(rb"<(\w+:)worksheet\b", xml[:1000]):
            xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
        if self._formats:
            self._format(xml, rows)
        for letters, number, error in _ERROR.findall(xml) if b't="e"' in xml else ():
            _put(rows, letters, number, error.decode())
        formulas = _FORMULA.findall(xml) if b"</f>" in xml else []
        # Programs that cannot calculate store nothing or 0, and ask for a calculation on opening.
        are_zeros = self._is_uncalculated and all(each[3] in (b"", b"0") for each in formulas)
        for letters, number, attributes, value in formulas:
            if (are_zeros and value) or not (value or b't="str"' in attributes):
                _put(rows, letters, number, NOT_CALCULATED)
        hidden = _HIDDEN.findall(xml) if b"hidden=" in xml else []
        parts = [
            f"{word} {some(numbers)}"
            for kind, word in ((b"row", "rows"), (b"col", "columns"))
            if (numbers := [int(number) for each, number in hidden if each == kind])
        ]
        return f"What is hidden or filtered out is included: {'; '.join(parts)}." if parts else ""

    def _format(self, xml: bytes, rows: list[list[Cell]]) -> None:
        styled = _CELL + rb'[^>]*?\bs="(%b)"' % b"|".join(self._formats)
        for found in re.finditer(styled, xml):
            row, column, effect = int(found[2]) - 1, _column(found[1]), self._formats[found[3]]
            if row < len(rows) and column < len(rows[row]):
                value = rows[row][column]
                if isinstance(value, float | int) and isinstance(effect, str):
                    rows[row][column] = Amount(value, effect)
                elif isinstance(value, float | int) and value % 1 == 0:
                    rows[row][column] = f"{value:0{effect}.0f}"

    def _part(self, path: str) -> ElementTree.Element:
        is_there = path in self._archive.namelist()
        return ElementTree.fromstring(self._archive.read(path) if is_there else "<none/>")


def _effect(code: str) -> str | int | None:
    """The unit that a number format shows, or the width to which it pads with zeros."""
    code = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", code.partition(";")[0])
    if re.fullmatch(r"00[0\\ -]*", code):
        return code.count("0")
    if "%" in re.sub(r'"[^"]*"|\\.', "", code):
        return "%"
    return found[0] if (found := re.search(CURRENCY, code.replace("\\", ""))) else None


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def _put(rows: list[list[Cell]], letters: bytes, number: bytes, text: str) -> None:
    row, column = int(number) - 1, _column(letters)
    rows.extend([] for _ in range(row + 1 - len(rows)))
    rows[row].extend([""] * (column + 1 - len(rows[row])))
    rows[row][column] = text
