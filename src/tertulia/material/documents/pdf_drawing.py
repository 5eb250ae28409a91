"""A PDF as it is drawn: pages as pictures, and the words printed beside a place on a page."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from tertulia.material.documents import limits
from tertulia.material.documents.pictures import LONG_SIDE, encoded
from tertulia.room.documents import Picture

# PDFium must never run in two threads at once, even on different files.
_LOCK = threading.Lock()
# In points.
_LABEL_WIDTH, _LABEL_HEIGHT = 250, 14

# Left, bottom, right and top.
Box = tuple[float, float, float, float]


@contextmanager
def _page(data: bytes, number: int) -> Iterator[pdfium.PdfPage]:
    with _LOCK, closing(pdfium.PdfDocument(data)) as document:
        document.init_forms()
        yield document[number - 1]


def page_picture(data: bytes, number: int) -> Picture:
    with _page(data, number) as page:
        for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
            width, height = picture.get_px_size()
            # A scan at 1,200 dots an inch is larger than any other picture.
            if width * height > 2 * limits.PIXELS:
                raise ValueError("Drawing the page would take too much memory.")
        with closing(page.render(LONG_SIDE / max(page.get_size()))) as bitmap:
            image = bitmap.to_pil().convert("RGB")
    return encoded(image, f"page {number}")


def printed_labels(data: bytes, number: int, boxes: Sequence[tuple[Box, bool]]) -> list[str]:
    """The words next to each box. With its flag set, those after it come before those ahead."""
    labels = []
    with _page(data, number) as page:
        text = page.get_textpage()
        for (left, bottom, right, top), is_tick in boxes:
            middle = max((top + bottom) / 2, top - _LABEL_HEIGHT / 2)
            row = [box for box, _ in boxes if box[1] < middle < box[3]]
            start = max([left - _LABEL_WIDTH, *(box[2] for box in row if box[2] <= left)])
            end = min([right + _LABEL_WIDTH, *(box[0] for box in row if box[0] >= right)])
            sides = [(start, middle - 3, left, middle + 3), (left, top, right, top + _LABEL_HEIGHT)]
            sides.insert(0 if is_tick else 2, (right, middle - 3, end, middle + 3))
            found = (" ".join(text.get_text_bounded(*side).split()).strip(" :._") for side in sides)
            labels.append(next(filter(None, found), ""))
    return labels
