"""A page or an Office file reads as it is shown."""

import pptx
import pytest
from lxml import etree

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tests.material.documents.offices import docx_of, paragraph, run, saved
from tests.material.documents.test_pages import PROSE, fetched, text_of

RENT = (
    "<style>.old{text-decoration:line-through}.h{display:none}</style>"
    '<p>Rent <span class="old">900</span><span>1200</span> <span class="h">HIDDEN</span></p>'
)
FORM = (
    '<form><p><label>Name<input value="Ann"></label><input type=PASSWORD value=s3>'
    "<input type=hidden value=s3><input autocomplete=current-password value=s3></p>"
    "<p><input type=checkbox checked value=s3>Pets<input type=radio>Smoking</p>"
    "<div><select><option>Weekly<option selected>Monthly</select></div></form>"
)
SPANS = (
    "<table><tr><td rowspan=2>Rent<td>May<td rowspan=0>EUR<tr><td>June"
    "<tr><td hidden>x<td>Gas<td>July</table>"
)
MERGED = "(merged with the cell above)"


@pytest.mark.parametrize(
    ("css", "shown"),
    [
        ("p > .b, q::nonsense(1) {DISPLAY: None}", "a"),
        ("#i{display:inline} .b{display:none}", "a2"),
        ("#i{display:inline} .b{display:none!important}", "a"),
        ("@layer x{#i{display:inline}} .b{display:none}", "a"),
        ("@layer x{.b{display:none}}", "a"),
        ("@media (max-width:9px){.b{display:none}} @media print{p{display:none}}", "a2"),
        (".b{display:none} @media (min-width:9px){.b{display:inline}}", "a2"),
        (".b:hover, p:not(:hover) .b, .b::after, .c {display:none}", "a2"),
        ("/* .b{display:none} */ @import 'x.css'; html, body{display:none}", "a2"),
        ("p{visibility:hidden} .b{visibility:visible}", "2"),
        ("p:last-child .b{vertical-align:super}", "a²"),
        (".b{text-decoration:line-through} #i{text-decoration-line:none}", "a2"),
        ("p{font-family:'Symbol', serif}", "α2"),
        ("p{font-family:Arial, Symbol} }{ ,, ..b{display:none}", "a2"),
    ],
)
def test_a_pages_style_sheet_is_applied(read, css, shown):
    page = f"<style>{css}</style><p>a<span id=i class=b>2</span></p>"
    assert text_of(read(page, "a.html")) == shown


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        (RENT, "Rent [struck out: 900]1200"),
        ("<style>b{display:none}</style><b style='display:inline'>a</b><b>x</b>", "a"),
        ("<style media='(width:1px)'>b{display:none}</style><b>a</b>", "a"),
        ("<input value='a&#1;b'><textarea>c\x02\ufffe</textarea>", "ab c"),
        ("<p>5 <font face=Symbol>m</font>g", "5 μg"),
        (FORM, "Name Ann\n☒ Pets ☐ Smoking\n☐ Weekly ☒ Monthly"),
        ("<label><input type=checkbox checked style='display:none'>Pets</label>", "☒ Pets"),
        (SPANS, f"Rent | May | EUR\n{MERGED} | June | {MERGED}\nGas | July | {MERGED}"),
    ],
)
def test_styles_fields_and_merged_cells(read, page, shown):
    assert text_of(read(page, "a.html")) == shown


def test_a_linked_article_keeps_the_same():
    text = text_of(fetched(f"<article>{PROSE}{RENT}{FORM}{SPANS}</article>"))
    for kept in ("[struck out: 900]1200", "Ann", "☒ Pets", "☒ Monthly", f"{MERGED} | June"):
        assert kept in text
    assert ("HIDDEN" in text, "s3" in text) == (False, False)


@pytest.mark.parametrize("selector", ["q ~ p", "p:nth-last-of-type(2)", "p:has(~ q)"])
def test_styles_that_cost_too_much_are_refused(read, monkeypatch, selector):
    monkeypatch.setattr(limits, "STYLE_STEPS", 20_000)
    assert "x" in text_of(read("<style>b p{display:none}</style>" + "<p>x" * 900, "a.html"))
    with pytest.raises(InputError, match="too many styles"):
        read(f"<style>{selector}{{display:none}}</style>" + "<p>x" * 900, "a.html")


@pytest.mark.parametrize(
    ("text", "font", "shown"),
    [
        ("m", "Symbol", "μ"),
        ("\uf06d", "Symbol", "μ"),
        ("£ 2.5 μ»Ö\xe5", "Symbol", "≤ 2.5 μ≈√∑"),
        ("þ!", "Wingdings", "☑[symbol]"),
        ("m", "Segoe UI Symbol", "m"),
    ],
)
def test_a_run_in_a_font_of_signs(read, text, font, shown):
    fonts = f'<w:rFonts w:ascii="{font}" w:hAnsi="{font}"/>'
    assert text_of(read(docx_of(paragraph(run(text, fonts) + run("g"))))) == f"{shown}g"
    deck = pptx.Presentation()
    line = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    first, second = line.add_run(), line.add_run()
    first.text, first.font.name, second.text = text, font, "g\uf0b1"
    properties = second._r.get_or_add_rPr()
    etree.SubElement(properties, properties.tag.replace("rPr", "sym"), typeface="Symbol")
    assert text_of(read(saved(deck))) == f"{shown}g±"
