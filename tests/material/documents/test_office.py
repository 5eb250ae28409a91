from io import BytesIO

import pptx
import pytest
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tertulia.errors import InputError
from tests.material.documents.offices import docx_of, paragraph, run, saved, unzipped, zipped

UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
THIRD = "<m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>3</m:t></m:r></m:den>"
BOX = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/>{}'
    "</w:checkBox></w:ffData></w:fldChar></w:r><w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r>"
    '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
)
MEANINGS = {
    "10⁶": run("10") + run("6", UP),
    "10⁻¹² H₂O": run("10") + run("-1", UP) + run("2", UP) + run(" H") + run("2", DOWN) + run("O"),
    "x^(1.5) on the 1st": run("x")
    + run("1", UP)
    + run(".5", UP)
    + run(" on the 1")
    + run("st", UP),
    r"Share $\frac{1}{3}$ or ⅓": run("Share ")
    + f"<m:oMath><m:f>{THIRD}</m:f></m:oMath>"
    + run(" or ⅓"),
    "[struck out: 900]1200": run("9", "<w:strike/>") + run("00", "<w:dstrike/>") + run("1200"),
    "live": run("live", '<w:strike w:val="0"/><w:vanish w:val="false"/>'),
    "seen": run("seen") + run("a", "<w:vanish/>") + run("b", '<w:rStyle w:val="Kin"/>'),
    "June": f"<w:moveFrom>{run('May')}</w:moveFrom><w:moveTo>{run('June')}</w:moveTo>",
    "10-12": run("10") + "<w:r><w:noBreakHyphen/></w:r>" + run("12"),
    "≤5": '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>' + run("5"),
    "☒ Pets ☐ Smoking": BOX.format("<w:checked/>")
    + run(" Pets ")
    + BOX.format("")
    + run(" Smoking"),
    "a_b * <c> [d]": run("a_b * &lt;c&gt; [d]"),
}


def text_of(document):
    return "\n".join(passage.text for passage in document.passages)


def clause(text, level, numbering=90, more=""):
    number = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{numbering}"/></w:numPr>'
    return paragraph(text, number + more)


@pytest.mark.parametrize("meaning", MEANINGS)
def test_formatting_keeps_its_meaning(read, meaning):
    assert text_of(read(docx_of(paragraph(MEANINGS[meaning])))) == meaning


def test_clauses_are_numbered_as_word_shows_them(read):
    blocks = [clause(run("x"), level) for level in (0, 1, 2, 2, 3, 3, 3, 3)]
    blocks.insert(3, paragraph(run("between")))
    blocks.append(clause(f"<w:del>{run('gone')}</w:del>", 1, more="<w:rPr><w:del/></w:rPr>"))
    blocks.append(clause(run("hidden", "<w:vanish/>"), 1, more="<w:rPr><w:vanish/></w:rPr>"))
    blocks += [clause(run("x"), 1), clause(run("x"), 0, more='<w:pStyle w:val="Heading1"/>')]
    blocks += [clause(run("x"), 0, 91), clause(run("x"), 1), clause(run("x"), 0, 92)]
    blocks.append(clause(run("x"), 0))
    numbers = text_of(read(docx_of(*blocks))).replace(" x", "").replace("\n", " ")
    assert numbers == "1. 1.1 (a) between (b) I. II. III. IV. 1.2 2. 3. 3.1 1. 2."


def test_a_title_is_a_heading(read):
    document = read(docx_of(paragraph(run("Lease"), '<w:pStyle w:val="Title"/>')))
    assert document.passages[0].place == "Lease, paragraph 1"


def test_a_table_keeps_its_columns_and_loses_its_deleted_rows(read):
    def row(*cells, properties=""):
        inside = "".join(
            f"<w:tc><w:tcPr>{how}</w:tcPr>{paragraph(run(x))}</w:tc>" for x, how in cells
        )
        return f"<w:tr><w:trPr>{properties}</w:trPr>{inside}</w:tr>"

    rows = row(("Rent", '<w:vMerge w:val="restart"/>'), ("", ""), ("900", ""))
    rows += row(("", "<w:vMerge/>"), ("May", ""), ("950", ""))
    rows += row(("Gas", ""), ("May", ""), ("40", ""), properties="<w:del/>")
    total = row(("Total", '<w:gridSpan w:val="2"/>'), ("1850", ""))
    rows += f"<w:sdt><w:sdtContent>{total}</w:sdtContent></w:sdt>"
    text = text_of(read(docx_of(f"<w:tbl>{rows}</w:tbl>")))
    assert text == "Rent |  | 900\n(merged with the cell above) | May | 950\nTotal |  | 1850"


def test_a_footnote_is_tied_to_its_reference(read):
    reference = f'<w:r><w:rPr>{UP}</w:rPr><w:footnoteReference w:id="7"/></w:r>'
    parts = unzipped(docx_of(paragraph(run("Rent is 900") + reference)))
    notes = "".join(
        f'<w:footnote w:id="{number}">{paragraph(run(text))}</w:footnote>'
        for number, text in [(6, "Deleted."), (7, "Before tax.")]
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    parts["word/footnotes.xml"] = f'<w:footnotes xmlns:w="{space}">{notes}</w:footnotes>'
    assert text_of(read(zipped(parts))) == "Rent is 900[^1]\nNotes\n[^1]: Before tax."


def test_a_part_that_is_cut_short_is_not_half_read(read):
    parts = unzipped(docx_of(paragraph(run("One")), paragraph(run("Two"))))
    parts["word/document.xml"] = parts["word/document.xml"].split(b"Two")[0]
    with pytest.raises(InputError, match="damaged"):
        read(zipped(parts))


@pytest.fixture
def deck():
    deck = pptx.Presentation()
    first, _, third, fourth = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(4))
    first.shapes.title.text = "Reach 10"
    power = first.shapes.title.text_frame.paragraphs[0].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "Do not promise it."
    table = third.shapes.add_table(2, 2, 0, 0, 99, 99).table
    for index, text in enumerate(["Item", "Price", "Rent", "900"]):
        table.cell(*divmod(index, 2)).text = text
    third.shapes.title.text = "Unseen"
    third.shapes.title.element[0][0].set("hidden", "1")
    sales = CategoryChartData()
    sales.categories = ["May"]
    sales.add_series("Sales", [42])
    fourth.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 99, 99, sales)
    fourth.element.set("show", "0")
    return deck


def test_slides_are_cited_by_their_place_in_the_show(read, deck):
    order = deck.element.sldIdLst
    order.insert(0, order[2])
    texts = {passage.place: passage.text for passage in read(saved(deck)).passages}
    assert texts.pop("slide 4").split("\n")[::2] == ["(This slide is hidden.)", "May | 42"]
    assert texts == {
        "slide 1": "Item | Price\nRent | 900",
        "slide 2": "Reach 10⁶\nSpeaker notes: Do not promise it.",
    }
    assert not read.warnings


def test_a_missing_slide_does_not_shift_the_numbers(read, deck):
    parts = unzipped(saved(deck))
    del parts["ppt/slides/slide2.xml"]
    with pytest.raises(InputError, match="damaged"):
        read(zipped(parts))


def test_unread_pictures_are_mentioned(read, deck):
    Image.effect_noise((200, 200), 90).save(file := BytesIO(), "png")
    deck.slides[1].shapes.add_picture(file, 0, 0)
    read(saved(deck), "deck.pptx")
    assert "pictures in deck.pptx were not read" in read.warnings[0]
