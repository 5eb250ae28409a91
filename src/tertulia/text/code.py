"""Source files and patches, as text."""

import re

_FILENAME_CHARACTERS = 60
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@(.*)")
_NEXT_FILE = re.compile(r"diff |Index: |--- .*\n\+\+\+ ")


def safe_filename(name: str) -> str:
    """A model's name for a file, with no folder, and never that of a hidden file."""
    last = re.split(r"[/\\]", name)[-1]
    return re.sub(r"[^\w.+-]", "_", last)[-_FILENAME_CHARACTERS:].lstrip(".-")


def extension_for(language: str) -> str:
    """Of a code block's language; empty if it is unknown or plain text."""
    from pygments.lexers import get_all_lexers

    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        if language.lower() in aliases and patterns and patterns[0] != "*.txt":
            return str(patterns[0]).rpartition(".")[2]
    return ""


def as_markdown(text: str, filename: str) -> str:
    """With no file name, the text is Markdown already."""
    if not filename or filename.endswith(".md"):
        return text
    mark = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    language = filename.rpartition(".")[2] if "." in filename else ""
    return f"{mark}{language}\n{text}\n{mark}"


def recounted(patch: str) -> str:
    """With true line counts. Models miscount them, and `git apply` then refuses the patch."""
    lines = patch.split("\n")
    hunks: dict[int, list[int]] = {}
    body: list[int] | None = None
    for at, line in enumerate(lines):
        if _HUNK.fullmatch(line):
            body = hunks[at] = []
        elif _NEXT_FILE.match("\n".join(lines[at : at + 2])):
            body = None
        elif body is not None:
            body.append(at)
    for at, body in hunks.items():
        while body and not lines[body[-1]]:
            body.pop()
        for blank in (each for each in body if not lines[each]):
            lines[blank] = " "
        old, new = (sum(lines[each][0] in f" {sign}" for each in body) for sign in "-+")
        lines[at] = _HUNK.sub(rf"@@ -\1,{old} +\2,{new} @@\3", lines[at])
    return "\n".join(lines)
