"""Limits on an attachment, set well above real use."""

from tertulia.errors import InputError

FILE_BYTES = 100_000_000
# About 1,300 full pages.
CHARACTERS = 4_000_000
PAGES = 3_000
# For the XML of a DOCX or PPTX. Its pictures are never unpacked.
INFLATED_BYTES = 64_000_000
# In one such file, or in one web page.
XML_TAGS = 2_000_000
# For a web page's style sheets. A step is about one look at one element.
STYLE_CHARACTERS = 4_000_000
STYLE_STEPS = 25_000_000
STYLE_STEPS_A_SELECTOR = 1_000
PIXELS = 80_000_000
# Scanned pages, or parts of a tall screenshot, from one file.
PICTURES = 20
# In one email, with the emails inside it.
ATTACHMENTS = 50

# For all that is named at once. `CHARACTERS` holds for the sum too.
GATHERED_FILES = 2_000
GATHERED_PICTURES = 100
PATH_CHARACTERS = 300
# In a folder, a larger file is left out.
FOLDER_TEXT_BYTES = 1_000_000
FOLDER_DOCUMENT_BYTES = 20_000_000
# Files and folders that are looked at, whether or not they are read.
FOLDER_ENTRIES = 100_000


def check_length(characters: int, name: str) -> None:
    if characters > CHARACTERS:
        raise InputError(
            f"{name} is over the limit of {CHARACTERS:,} characters. Attach the part that matters."
        )


def check_bytes(size: int, name: str) -> None:
    if size > FILE_BYTES:
        raise InputError(f"{name} is over the limit of {FILE_BYTES // 10**6} MB. Split it.")
