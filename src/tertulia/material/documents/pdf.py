"""A PDF's text, page by page. Pages count from the file's first, whatever is printed on them."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import groupby

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.cutting import cut
from tertulia.room.documents import Passage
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
_OCR = "Run text recognition (OCR) on it, and attach the result."


def read_pdf(data: bytes, name: str, warn: Callable[[str], None]) -> Iterator[Passage]:
    texts: dict[int, str] = {}
    scanned, damaged, characters = [], [], 0
    for number, page in enumerate(_pages(data, name), 1):
        try:
            text = _text(page)
            if word_count(text) <= _WORDS_IN_A_STAMP and _is_picture(page, text):
                scanned.append(number)
        except DependencyError:
            raise _encrypted(name) from None
        except Exception:  # A damaged file can raise almost anything inside pypdf.
            damaged.append(number)
            continue
        texts[number] = text
        limits.check_length(characters := characters + len(text), name)
    if not any(has_words(text) for number, text in texts.items() if number not in scanned):
        if scanned:
            raise InputError(f"{name} is scanned: its pages are pictures, not text. {_OCR}")
        if damaged:
            raise _damaged(name)
        raise InputError(f"{name} has no text in it. If it shows some: {_OCR}")
    if scanned:
        warn(f"{name} is partly scanned, so {_listed(scanned)} could not be read. {_OCR}")
    if damaged:
        warn(f"{name} is damaged, so {_listed(damaged)} could not be read. Export it again.")
    for number, text in texts.items():
        yield from (Passage(f"page {number}", piece) for _, piece in cut(text, wrapped=True))


def _pages(data: bytes, name: str) -> list[PageObject]:
    try:
        # It tries the empty password, which opens a file that only restricts printing or editing.
        pages = PdfReader(BytesIO(data)).pages
        if len(pages) <= limits.PAGES:
            return list(pages)
    except (FileNotDecryptedError, DependencyError):
        raise _encrypted(name) from None
    except Exception:
        raise (_encrypted(name) if b"/Encrypt" in data else _damaged(name)) from None
    raise InputError(f"{name} is over the limit of {limits.PAGES:,} pages. Split it.")


def _text(page: PageObject) -> str:
    text = page.extract_text()
    if len(_UNMAPPED.findall(text)) > max(len(text) / 3, _WORDS_IN_A_STAMP):
        raise ValueError("The page's font does not say which letters it draws.")
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return printable(text)


def _is_picture(page: PageObject, text: str) -> bool:
    if not has_words(text):
        return len(page.images) > 0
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
