"""A PDF, page by page. Pages count from the file's first, whatever is printed on them."""

import logging
import re
import unicodedata
from collections.abc import Callable
from io import BytesIO
from itertools import groupby

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError
from pypdf.generic import BooleanObject

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.cutting import cut
from tertulia.material.documents.pdf_drawing import page_picture
from tertulia.material.documents.pdf_forms import filled_in
from tertulia.room.documents import Document, Passage, Picture
from tertulia.text.length import word_count
from tertulia.text.printable import printable
from tertulia.text.sentences import has_words

# Otherwise each flaw that pypdf works around is printed on the user's terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

# A scan often has a page number or a scanner's name stamped on it as text.
_WORDS_IN_A_STAMP = 8
_PIXELS_IN_A_SCAN = 400_000
_RANGES_LISTED = 12
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# A page with no text and more drawing than this has its letters as outlines, or is a chart.
_BYTES_IN_A_BLANK_PAGE = 2_000
_OCR = "Run text recognition (OCR) on it, and attach the result."


def read_pdf(data: bytes, name: str, warn: Callable[[str], None]) -> Document:
    passages: list[Passage] = []
    pictures: list[Picture] = []
    left, damaged, characters = [], [], 0
    pages, is_xfa = _pages(data, name)
    for number, page in enumerate(pages, 1):
        text = ""
        try:
            text, is_scan = _read(page)
            text = "\n".join([text, *filled_in(page, data, number)])
            if is_scan and len(pictures) < limits.PICTURES:
                pictures.append(page_picture(data, number))
            elif is_scan:
                left.append(number)
        except DependencyError:
            raise _encrypted(name) from None
        except Exception:  # A damaged file can raise almost anything inside pypdf.
            damaged.append(number)
        limits.check_length(characters := characters + len(text), name)
        pieces = cut(printable(text), wrapped=True)
        passages += (Passage(f"page {number}", piece) for _, piece in pieces)
    if not pictures and not any(has_words(passage.text) for passage in passages):
        if damaged:
            raise _damaged(name)
        raise InputError(f"{name} has no text in it. If it shows some: {_OCR}")
    if left:
        most = limits.PICTURES
        warn(f"{name} has over {most} scanned pages, so {_listed(left)} could not be read. {_OCR}")
    if damaged:
        warn(f"{name} is damaged, so {_listed(damaged)} could not be read. Export it again.")
    if is_xfa:
        warn(f"{name} is an XFA form, whose answers cannot be read. Print it to a PDF first.")
    return Document(name, tuple(passages), pictures=tuple(pictures))


def _pages(data: bytes, name: str) -> tuple[list[PageObject], bool]:
    """The pages, and whether they only stand in for a form that a viewer lays out."""
    try:
        # It tries the empty password, which opens a file that only restricts printing or editing.
        reader = PdfReader(BytesIO(data))
        if len(reader.pages) <= limits.PAGES:
            is_xfa = reader.root_object.get("/NeedsRendering") == BooleanObject(True)
            return list(reader.pages), is_xfa
    except (FileNotDecryptedError, DependencyError):
        raise _encrypted(name) from None
    except Exception:
        raise (_encrypted(name) if b"/Encrypt" in data else _damaged(name)) from None
    raise InputError(f"{name} is over the limit of {limits.PAGES:,} pages. Split it.")


def _read(page: PageObject) -> tuple[str, bool]:
    """A page's text, and whether it has to be seen as a picture."""
    text = page.extract_text()
    if len(_UNMAPPED.findall(text)) > max(len(text) / 3, _WORDS_IN_A_STAMP):
        # The page's font does not say which letters it draws.
        return "", True
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return text, word_count(text) <= _WORDS_IN_A_STAMP and _is_picture(page, text)


def _is_picture(page: PageObject, text: str) -> bool:
    if not has_words(text):
        drawing = page.get_contents()
        size = 0 if drawing is None else len(drawing.get_data())
        return size > _BYTES_IN_A_BLANK_PAGE or len(page.images) > 0
    # Beside a few words, a small picture is only a logo.
    objects = page.get("/Resources", {})
    objects = objects.get_object().get("/XObject") if objects else None
    return objects is not None and any(
        "/Width" in picture and picture["/Width"] * picture["/Height"] >= _PIXELS_IN_A_SCAN
        for picture in (item.get_object() for item in objects.get_object().values())
    )


def _listed(pages: list[int]) -> str:
    runs = [
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    ]
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_RANGES_LISTED]]
    more = sum(map(len, runs[_RANGES_LISTED:]))
    return f"page{'s' * (len(pages) > 1)} {', '.join(ranges)}{f' and {more} more' * bool(more)}"


def _encrypted(name: str) -> InputError:
    return InputError(f"{name} is encrypted. Save or print it to a PDF without the password.")


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is a damaged PDF. Download or export it again.")
