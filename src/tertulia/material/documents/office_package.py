"""Checks a DOCX or PPTX, and rewrites what the converter would misread or pass over."""

import re
from dataclasses import dataclass
from io import BytesIO
from typing import Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.marks import LOWERED, RAISED
from tertulia.material.documents.office_xml import OFF, mark_run, remove, tag_of
from tertulia.material.documents.symbol_fonts import as_drawn
from tertulia.material.documents.word import rewrite_word

# The converter runs slides together, so each is made to start with one of these noncharacters.
SLIDE, HIDDEN_SLIDE = "\ufde0", "\ufde1"
_SLIDE_START = (
    '<sp xmlns="{}"><txBody><p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main">'
    "<pPr><buNone/></pPr><r><t>{}</t></r></p></txBody></sp>"
)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf|svg|webp)$", re.I)
# A smaller picture is a logo or an icon.
_BYTES_IN_A_LOGO = 20_000


@dataclass(frozen=True)
class Package:
    data: bytes
    kind: Literal["docx", "pptx"]
    slides: int
    has_pictures: bool


def damaged(name: str) -> InputError:
    return InputError(f"{name} is a damaged Office file. Download or save it again.")


def prepared(data: bytes, name: str) -> Package:
    try:
        with ZipFile(BytesIO(data)) as archive:
            return _prepared(archive, name)
    except InputError:
        raise
    except Exception:  # zipfile, zlib and the XML parser have no common error.
        raise damaged(name) from None


def _prepared(archive: ZipFile, name: str) -> Package:
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{name} is encrypted. Save a copy without the password, and attach that.")
    parts = _parts(archive, name) if "_rels/.rels" in archive.namelist() else {}
    links = parts.get("_rels/.rels", ())
    paths = (x.get("Target", "") for x in links if x.get("Type", "").endswith("/officeDocument"))
    main = next((parts[path.lstrip("/")] for path in paths), None)
    if main is None or tag_of(main) not in ("document", "presentation"):
        raise InputError(
            f"{name} is an archive, a spreadsheet or another format that cannot be read. "
            "Unpack it, or export it as PDF, DOCX or text."
        )
    rewrite_word(list(parts.values()))
    with ZipFile(file := BytesIO(), "w") as copy:
        for path, root in parts.items():
            if tag_of(root) in ("sld", "notes"):
                _rewrite_slide(root)
            copy.writestr(path, etree.tostring(root, encoding="utf-8"))
    return Package(
        file.getvalue(),
        "docx" if tag_of(main) == "document" else "pptx",
        len(main.findall("{*}sldIdLst/{*}sldId")),
        any(
            "media/" in each.filename
            and _PICTURE.search(each.filename)
            and each.file_size > _BYTES_IN_A_LOGO
            for each in members
        ),
    )


def _parts(archive: ZipFile, name: str) -> dict[str, Element]:
    """Parses strictly, since the converter would read half of a broken part without a word."""
    members = [
        each
        for each in archive.infolist()
        if each.filename.endswith((".xml", ".rels")) and not each.filename.startswith("customXml/")
    ]
    if sum(member.file_size for member in members) > limits.INFLATED_BYTES:
        most = limits.INFLATED_BYTES // 10**6
        raise InputError(f"{name} unpacks to over the limit of {most} MB. Split it.")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    parts, tags = {}, 0
    for member in members:
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError("zipfile cannot bound the other methods, and Office never uses them.")
        with archive.open(member) as file:
            xml = file.read(member.file_size)
        if (tags := tags + xml.count(b"<")) > limits.XML_TAGS:
            raise InputError(f"{name} is too large or too deeply nested to read. Split it.")
        root = parts[member.filename] = etree.fromstring(xml, parser)
        if root.getroottree().docinfo.doctype:
            raise ValueError("Office writes no DTD, and one could inflate the text without bound.")
    return parts


def _rewrite_slide(root: Element) -> None:
    for label in root.findall(".//{*}cNvPr[@hidden]"):
        if label.get("hidden") not in OFF:
            remove(list(label.iterancestors())[1])
    for run in root.iterfind(".//{*}r"):
        fonts = {tag_of(each): each.get("typeface", "") for each in run.iterfind("{*}rPr/*")}
        for text in run.iterchildren("{*}t"):
            text.text = as_drawn(text.text or "", fonts.get("latin", ""), fonts.get("sym", ""))
    for run in root.iterfind(".//{*}r/{*}rPr[@baseline]/.."):
        if height := float(run[0].get("baseline", "0").rstrip("%")):
            mark_run(run, RAISED if height > 0 else LOWERED)
    if tag_of(root) == "sld":
        start = HIDDEN_SLIDE if root.get("show") in OFF else SLIDE
        shape = etree.fromstring(_SLIDE_START.format(etree.QName(root).namespace, start))
        root.findall("{*}cSld/{*}spTree")[0].insert(0, shape)
