"""Standard input and output, whatever their encoding claims to be."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tertulia.errors import InputError
from tertulia.files import FILE_BYTES, decode, read_bounded, read_text
from tertulia.room.limits import MESSAGE_CHARACTERS

_SOURCE = "Standard input"
# Enough for the longest message in any encoding.
_MESSAGE_BYTES = 4 * MESSAGE_CHARACTERS + 8
_TOO_LONG = f"The message is over the limit of {MESSAGE_CHARACTERS:,} characters. Shorten it."


def read_message() -> str:
    data = sys.stdin.buffer.read(_MESSAGE_BYTES + 1)
    if len(data) > _MESSAGE_BYTES:
        raise InputError(_TOO_LONG)
    return decode(data, _SOURCE).removesuffix("\n")


def given_text(argument: str) -> str:
    """Returns a message argument, or stdin for "-". A mistyped flag is refused."""
    if re.fullmatch(r"--[a-z]\S*", argument):
        raise InputError(f"There is no option {argument}. See the command's --help.")
    return read_message() if argument == "-" else argument


def read_all() -> str:
    return decode(read_bounded(sys.stdin.buffer, _SOURCE), _SOURCE)


def read_if_file(argument: str) -> str | None:
    """Reads the file that an argument names, or stdin for "-". None means it names a room."""
    if argument == "-":
        return read_all()
    return read_text(Path(argument)) if _names_a_file(argument) else None


def read_talk(argument: str) -> str:
    """Reads a transcript's file, or stdin for "-". It may be a ZIP."""
    from tertulia.exchange.transcripts.unpacking import transcript_text

    if argument == "-":
        return transcript_text(read_bounded(sys.stdin.buffer, _SOURCE), _SOURCE)
    return transcript_text(Path(argument), argument)


def read_talk_if_file(argument: str) -> str | None:
    return read_talk(argument) if argument == "-" or _names_a_file(argument) else None


def _names_a_file(argument: str) -> bool:
    path = Path(argument)
    # Unlike pathlib's, these say no to a name that is too long.
    is_there = os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112
    is_meant = re.fullmatch(r"\.(?:jsonl?|csv|tsv|txt|md|log|html|zip)", path.suffix, re.I)
    # A room is named after its first message, which may end in a file's name.
    return is_there or bool(is_meant and " " not in argument)


def read_lines() -> Iterator[str]:
    """Yields the lines of stdin as they come. Only a line feed ends one."""
    held = bytearray()
    while piece := sys.stdin.buffer.readline(_MESSAGE_BYTES + 1):
        if len(piece) > _MESSAGE_BYTES or len(held) > FILE_BYTES:
            raise InputError(_TOO_LONG)
        held += piece
        # UTF-16 cannot be split at a byte, so it is read to its end.
        if not held.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            yield decode(bytes(held), _SOURCE).removesuffix("\n")
            held.clear()
    yield from decode(bytes(held), _SOURCE).split("\n") if held else ()


def is_confirmed(question: str) -> bool:
    """Asks for a yes or no. With no terminal there is nobody to ask, so the answer is yes."""
    if not sys.stdin.isatty():
        return True
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def print_json(value: object) -> None:
    from tertulia.room.reports import json_line

    is_unicode = sys.stdout.encoding.lower().replace("-", "") == "utf8"
    print(json_line(value, ascii_only=not is_unicode), end="", flush=True)


def print_file(text: str) -> None:
    """Prints a file's content as UTF-8, or in the terminal's encoding if there is one."""
    if sys.stdout.isatty():
        print(text, end="")
    else:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
