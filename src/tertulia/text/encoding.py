"""From bytes as people save them to text that is safe to store and to print."""

import codecs
import re

from tertulia.errors import InputError

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
# Terminal controls, and the overrides that make text read in another order than it is stored.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Western text has its accents one or two at a time.
_MISREAD = re.compile(r"[^\x00-\x7f]{4}")


def decode(data: bytes, source: str) -> str:
    """UTF-8 or UTF-16, else Windows-1252. `source` names the input in an error."""
    try:
        text = data.decode("utf-16" if data.startswith(UTF16_MARKS) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
        if _MISREAD.search(text) or "\ufffd" in text or data.startswith(UTF16_MARKS):
            raise InputError(f"{source} is in an unknown encoding. Save it as UTF-8.") from None
    if "\x00" in text:
        raise InputError(f"{source} is not a text file. Save it as UTF-8 text.")
    return unix_lines(text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Text with nothing that a terminal would obey or a database refuse."""
    return _SURROGATE.sub("\ufffd", _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text)))
