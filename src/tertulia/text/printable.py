"""Text that is safe to store and to print.

Control characters are removed where text comes in: from a file, a person or a model.
"""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
# Terminal controls, and the overrides that make text read in another order than it is stored.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_UNFINISHED = re.compile(r"(?:\r|\x1b(?:\[[0-?]{0,30}[ -/]{0,4})?)\Z")


def printable(text: str) -> str:
    """Text with Unix line ends, and nothing that a terminal would obey or a database refuse."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _SURROGATE.sub("\ufffd", _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text)))


class PrintableStream:
    """`printable` for text that comes in pieces, which may split a line end or an escape."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, piece: str) -> str:
        text = self._held + piece
        self._held = found[0] if (found := _UNFINISHED.search(text, len(text) - 40)) else ""
        return printable(text.removesuffix(self._held))
