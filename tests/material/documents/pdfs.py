"""Small real PDFs, made at run time."""

from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    StreamObject,
    TextStringObject,
)


def pdf_of(pages, scanned=(), **encryption):
    """Each page is its text. Those numbered in `scanned` also get a page-sized picture."""
    writer = PdfWriter()
    font = _entries(
        Type="/Font", Subtype="/Type1", BaseFont="/Courier", Encoding="/WinAnsiEncoding"
    )
    for number, text in enumerate(pages, 1):
        lines = (line.encode("cp1252", "replace").hex() for line in text.split("\n"))
        drawing = f"BT /Font 7 Tf 8 TL 40 810 Td {' T* '.join(f'<{x}> Tj' for x in lines)} ET"
        resources = _entries(Font=_entries(Font=font))
        if number in scanned:
            picture = _stream(bytes(100_000))
            picture.update(_entries(Subtype="/Image", ColorSpace="/DeviceGray", BitsPerComponent=1))
            picture.update(_entries(Width=800, Height=1000))
            resources.update(_entries(XObject=_entries(Scan=writer._add_object(picture))))
            drawing += " q 595 0 0 842 0 0 cm /Scan Do Q"
        contents = writer._add_object(_stream(drawing.encode()))
        writer.add_blank_page(595, 842).update(_entries(Resources=resources, Contents=contents))
    if encryption:
        writer.encrypt(**encryption)
    writer.write(file := BytesIO())
    return file.getvalue()


def _entries(**values):
    kinds = {str: NameObject, int: NumberObject}
    return DictionaryObject(
        {NameObject(f"/{k}"): kinds.get(type(v), lambda v: v)(v) for k, v in values.items()}
    )


def _stream(data):
    stream = StreamObject()
    stream.set_data(data)
    return stream


def form_of(text, fields):
    """Each field is its entries. A string that starts with a slash is a name."""

    def converted(value):
        if isinstance(value, dict):
            entries = {NameObject(f"/{key}"): converted(each) for key, each in value.items()}
            return writer._add_object(DictionaryObject(entries))
        if isinstance(value, list):
            return ArrayObject(map(converted, value))
        if isinstance(value, int):
            return NumberObject(value)
        return NameObject(value) if value.startswith("/") else TextStringObject(value)

    writer = PdfWriter(clone_from=BytesIO(pdf_of([text])))
    widgets = [{"Subtype": "/Widget", "Rect": [400, 9, 420, 19]} | each for each in fields]
    writer.pages[0][NameObject("/Annots")] = converted(widgets)
    writer.write(file := BytesIO())
    return file.getvalue()
