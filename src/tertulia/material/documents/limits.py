"""Limits on an attachment, set well above real use."""

from tertulia.errors import InputError

FILE_BYTES = 100_000_000
# About 1,300 full pages.
CHARACTERS = 4_000_000
PAGES = 3_000
# For each part of a DOCX that is read. Pictures are never unpacked.
INFLATED_BYTES = 64_000_000


def check_length(characters: int, name: str) -> None:
    if characters > CHARACTERS:
        raise InputError(
            f"{name} is over the limit of {CHARACTERS:,} characters. Attach the part that matters."
        )
