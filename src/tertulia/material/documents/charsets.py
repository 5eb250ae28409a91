"""Text that comes with the name of its encoding, as web pages and emails do."""

import codecs
from contextlib import suppress

from tertulia.files import decode
from tertulia.text.printable import printable

# Browsers and mail programs read each of these as the larger encoding that grew out of it.
_MEANT = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode_declared(data: bytes, charset: str | None, name: str) -> str:
    """A byte order mark outranks the name, and so does UTF-8, which is never valid by chance."""
    if charset and not data.startswith(_MARKS):
        with suppress(LookupError, ValueError):
            encoding = codecs.lookup(charset).name
            if not data.isascii():
                with suppress(UnicodeDecodeError):
                    return printable(data.decode())
            if encoding.startswith("utf-16") and b"\0" not in data:
                encoding = "utf-8"
            text = data.decode(_MEANT.get(encoding, encoding), "replace")
            # A stray byte is shown as one. More than that means that the name is wrong.
            if text.count("\ufffd") <= len(text) // 1000:
                return printable(text)
    return decode(data, name)
