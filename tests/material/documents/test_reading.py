import os
import re

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, seed
from hypothesis import strategies as st

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.cutting import MOST_TOKENS, cut
from tertulia.material.documents.places import exact_texts
from tertulia.material.documents.reading import read_document, text_document
from tertulia.room.documents import Document, Passage
from tertulia.text.length import estimate_tokens
from tests.material.documents.offices import docx_of, paragraph, run, saved, zipped
from tests.material.documents.pdfs import pdf_of

PROSE = "The ferry leaves the north pier at dawn, and it comes back well before the market opens. "
NOTES = "\n\n".join(f"## Part {n}\n\n{PROSE * 2}\n{PROSE * 3}" for n in range(8))


def package(main):
    link = '<Relationship Type="x/officeDocument" Target="/word/document2.xml"/>'
    return zipped({"_rels/.rels": f"<r>{link}</r>", "word/document2.xml": main})


def test_a_place_names_exactly_the_lines_of_its_passage(read):
    passages = read(NOTES).passages
    assert [passage.text[:9] for passage in passages] == [f"## Part {n}" for n in range(8)]
    for passage in passages:
        first, last = map(int, re.fullmatch(r"lines (\d+)-(\d+)", passage.place).groups())
        assert passage.text.rstrip() == "\n".join(NOTES.split("\n")[first - 1 : last]).rstrip()


def test_code_is_cut_between_functions(read):
    body = "    total = price * count\n\n    return total + shipping(order)\n" * 2
    passages = read("\n\n".join(f"def cost_{n}(order):\n{body}" for n in range(12))).passages
    assert len(passages) > 2
    assert all(passage.text.startswith("def ") for passage in passages)


@pytest.mark.parametrize("sentence", [PROSE, "渡船天亮从北码头出发，开市之前回来。"])
def test_one_long_line_is_cut_between_sentences(read, sentence):
    for passage in read(sentence * 40).passages:
        assert passage.place == "line 1"
        assert passage.text.endswith(sentence)


@given(
    st.lists(st.sampled_from([PROSE, "\n", "\n\n", "# ", " " * 900, "x" * 900, "渡船" * 90, "🙂"]))
)
def test_cutting_loses_nothing_and_bounds_every_passage(parts):
    text = "".join(parts)
    pieces = list(cut(text))
    assert "".join("".join(piece.split()) for _, piece in pieces) == "".join(text.split())
    for start, piece in pieces:
        assert text.startswith(piece, start)
        assert 0 < estimate_tokens(piece) <= MOST_TOKENS


PARTS = [PROSE, "\n", "\n\n", " \t\n", "  ", "# ", " " * 900, "\n" * 900, "x" * 900, "渡船。" * 90]


@seed(1)
@given(st.lists(st.sampled_from(PARTS)).map("".join).filter(str.strip))
def test_passages_give_back_the_exact_text_from_the_lines_that_they_name(text):
    document, line = text_document("a.py", text), 1
    texts = exact_texts(document)
    assert "".join(texts) == text
    for passage, exact in zip(document.passages, texts, strict=True):
        assert int(re.search(r"\d+", passage.place)[0]) == line
        assert 0 < len(passage.text) < 2000
        line += exact.count("\n")


def test_stripped_passages_get_their_line_ends_and_spaces_back():
    texts = {"lines 1-2": "a\nb", "line 5": "One more, and so on.", "lines 5-6": "Three.\nc"}
    document = Document("a.md", tuple(Passage(*each) for each in texts.items()))
    assert "".join(exact_texts(document)) == "a\nb\n\n\nOne more, and so on. Three.\nc"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_as_windows_saves_it(read, encoding):
    passages = read("\r\nCafé\r\nmenu\r\n".encode(encoding)).passages
    assert passages == (Passage("lines 1-3", "\nCafé\nmenu\n"),)


def test_a_coloured_log_is_read_without_its_colours(read):
    assert read("Café\n\x1b[31mmenu\x07".encode()).passages == (Passage("lines 1-2", "Café\nmenu"),)


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_the_name_is_one_safe_line(read):
    assert read("text", "a\nb\x1b[2J\u202e.md").name == "a b.md"
    name = read("text", "n" * 200 + ".md").name
    assert len(name) == 80
    assert name.endswith(".md")


def test_content_decides_the_format(read):
    passages = read(pdf_of(["First page.", "", PROSE * 12]), "notes.txt").passages
    assert [passage.place for passage in passages] == ["page 1", "page 3", "page 3"]
    assert read("A PDF starts with %PDF-1.7", "notes.pdf").passages[0].place == "line 1"
    assert not read.warnings


def test_a_pdf_that_only_restricts_editing_is_read(read):
    assert read(pdf_of([PROSE], user_password="", owner_password="owner")).passages


def test_a_docx_is_cited_by_heading_and_paragraph(read):
    document = docx.Document()
    document.add_paragraph("For the board.")
    document.add_paragraph("")
    document.add_heading("Costs")
    table = document.add_table(2, 2)
    for index, text in enumerate(["Item", "Price", "Rent", "900"]):
        table.cell(*divmod(index, 2)).text = text
    changes = "<w:del><w:r><w:delText>May</w:delText></w:r></w:del><w:ins><w:r><w:t>June</w:t>"
    due = f"<w:p {nsdecls('w')}><w:r><w:t>Due:</w:t><w:tab/></w:r>{changes}</w:r></w:ins></w:p>"
    document.element.body.append(parse_xml(due))
    assert read(saved(document)).passages == (
        Passage("paragraph 1", "For the board."),
        Passage("Costs, paragraphs 2-5", "Costs\nItem | Price\nRent | 900\nDue: June"),
    )


REFUSED = {
    "empty": (b"", "no text"),
    "blank": (" \n\u200b\n", "no text"),
    "program": (b"\x7fELF\0\0", "not text"),
    "picture": (b"\x89PNG\r\n", "damaged picture"),
    "heic": (b"\0\0\0\x18ftypheic\0\0", "HEIC.*JPEG"),
    "doc": (b"\xd0\xcf\x11\xe0\0", "old Office"),
    "locked docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "blank pdf": (pdf_of([""]), "no text"),
    "locked pdf": (pdf_of([PROSE], user_password="secret"), "encrypted"),
    "cut pdf": (pdf_of([PROSE])[:300], "damaged"),
    "blank docx": (saved(docx.Document()), "no text"),
    "cut docx": (saved(docx.Document())[:5000], "damaged"),
    "archive": (zipped({"a.txt": "text"}), "archive"),
    "spreadsheet": (package("<workbook/>"), "spreadsheet"),
    "dtd": (
        package('<!DOCTYPE d [<!ENTITY a "b">]><d><body><p><t>&a;</t></p></body></d>'),
        "damaged",
    ),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(read, kind):
    data, cause = REFUSED[kind]
    with pytest.raises(InputError, match=rf"^file\.txt .*{cause}"):
        read(data)


@pytest.mark.parametrize(
    ("limit", "data"),
    [
        ("FILE_BYTES", PROSE),
        ("CHARACTERS", PROSE),
        ("CHARACTERS", pdf_of([PROSE])),
        ("CHARACTERS", docx_of(paragraph(run(PROSE)))),
        ("PAGES", pdf_of(["a", "b", "c"])),
        ("INFLATED_BYTES", package("<d/>")),
    ],
    ids=range(6),
)
def test_limits(read, monkeypatch, limit, data):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        read(data)


def test_a_wrong_path(tmp_path):
    with pytest.raises(InputError, match="Check the path"):
        read_document(tmp_path / "missing")
    with pytest.raises(InputError, match="folder"):
        read_document(tmp_path)
