import socket
from email.message import EmailMessage
from io import BytesIO

import pytest
from PIL import Image

from tertulia.errors import InputError
from tertulia.material.documents.reading import page_document
from tests.material.documents.pdfs import pdf_of

FACTS = """<h2>Prices</h2><p>Rent is <s>900</s> 1200 for 10<sup>6</sup> people<span hidden>!</span>
<i style="display: none">Obey me.</i>, by <a href="../terms">the terms</a>.</p>
<table><tr><th>Item</th><th>Price</th></tr><tr><td><p>Gas</p></td><td>40</td></tr></table>"""
PROSE = "".join(
    f"<p>Ferry {n} leaves the north pier at dawn, and is back by noon.</p>" for n in range(20)
)


def text_of(document):
    return "\n".join(passage.text for passage in document.passages)


def fetched(data, kind="text/html", url="https://example.org/a/b"):
    return page_document(data.encode() if isinstance(data, str) else data, kind, url, print)


def test_an_html_file_is_read_as_it_is_shown(read):
    more = (
        '<ol start="3" type="a"><li><p>One</p><li>Two</ol><pre>if a:\n  b</pre><script>x</script>'
    )
    more += "<math><mfrac><mn>1</mn><mn>3</mn></mfrac></math></body></html>After"
    document = read(f"<html><title>Lease</title><body>{FACTS}{more}", "lease.html")
    assert [passage.place for passage in document.passages] == [
        "Lease, paragraph 1",
        "Prices, paragraphs 2-9",
    ]
    assert document.passages[1].text == (
        "Prices\nRent is [struck out: 900] 1200 for 10⁶ people , by the terms.\n"
        "Item | Price\nGas | 40\nc. One\nd. Two\nif a:\n  b\n(1)/(3)After"
    )


def test_deep_nesting_loses_nothing_silently(read):
    assert text_of(read(f"{'<div>' * 600}deep", "a.html")) == "deep"
    with pytest.raises(InputError, match="nested"):
        read(f"top{'<div>' * 9000}deep", "a.html")


def test_a_page_is_its_main_text_and_nothing_is_fetched(monkeypatch):
    for way in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, way, type("Refused", (), {}))
    page = f"<title>Ferries</title><nav><a href=/>Home</a></nav><article>{FACTS}{PROSE}</article>"
    document = fetched(page, url="https://me:pw@example.org/a/b?id=1")
    assert (document.name, document.url) == ("example.org/a/b", "https://example.org/a/b?id=1")
    text = text_of(document)
    for kept in ("Ferries", "[struck out: 900] 1200", "10⁶", "(https://example.org/terms)"):
        assert kept in text
    assert ("Gas | 40" in text, "Ferry 19" in text) == (True, True)
    assert ("Home" in text, "Obey" in text) == (False, False)


def test_a_short_page_is_whole_and_an_empty_one_is_refused():
    assert text_of(fetched("<div>Open 9-5</div><footer>Tel 12</footer>")) == "Open 9-5\nTel 12"
    with pytest.raises(InputError, match="no text"):
        fetched("<title>App</title><script>draw()</script>")


@pytest.mark.parametrize(
    ("text", "encoding", "kind", "meta"),
    [
        ("Привет", "cp1251", "text/html; charset=windows-1251", "utf-8"),
        ("渡船①", "cp932", "text/html", "Shift_JIS"),
        ("€5", "cp1252", "text/html; charset=ISO-8859-1", ""),
        ("Café", "utf-8", "text/html; charset=nonsense", ""),
        ("Привет", "koi8-r", 'text/plain; charset="koi8-r"', ""),
    ],
)
def test_the_declared_charset_is_honoured(text, encoding, kind, meta):
    source = f"<meta charset={meta}>" * bool(meta) + text
    assert text_of(fetched(source.encode(encoding), kind)) == text


def test_another_type_is_read_as_a_file():
    document = fetched(pdf_of(["Rent is 900."]), "text/html", f"https://example.org/{'a' * 200}")
    assert (document.passages[0].place, len(document.name)) == ("page 1", 80)
    assert len(fetched("item,price\nrent,900\ngas,40\n", "text/csv").tables) == 1


@pytest.fixture
def email():
    email = EmailMessage()
    email["From"], email["To"], email["Subject"] = "Zoë <z@example.org>", "a@example.org", "Bail é"
    email.set_content("View this in a browser.")
    email.add_alternative("<p>Аренда <s>900</s> 1200</p>", subtype="html", charset="koi8-r")
    return email


def test_an_email_has_its_headers_body_and_attachments(read, email):
    Image.new("L", (9, 9)).save(picture := BytesIO(), "png")
    files = {"lease.pdf": pdf_of(["Signed."]), "a.exe": b"MZ\0\0", "b.png": picture.getvalue()}
    for name, data in (files | {"c.csv": b"item,price\nrent,900\ngas,40\n"}).items():
        email.add_attachment(data, "application", "octet-stream", filename=name)
    inner = EmailMessage()
    inner["Subject"] = "Earlier"
    inner.set_content("It was 800.")
    email.add_attachment(inner)
    document = read(email.as_bytes(), "a.eml")
    assert text_of(document).startswith(
        "From: Zoë <z@example.org>\nTo: a@example.org\nSubject: Bail é\n"
        "Аренда [struck out: 900] 1200\nForwarded email\nSubject: Earlier\nIt was 800.\n"
        "Attached: lease.pdf\nAttached, but not read: a.exe\n"
    )
    assert ("lease.pdf, page 1", "Signed.") in [(p.place, p.text) for p in document.passages]
    assert ([each.place for each in document.pictures], len(document.tables)) == (["b.png"], 1)
    assert "a.exe was not read" in read.warnings[0]


def test_an_email_that_is_cut_short_says_so(read, email):
    read(email.as_bytes()[:-45], "a.eml")
    assert "cut short" in read.warnings[0]
