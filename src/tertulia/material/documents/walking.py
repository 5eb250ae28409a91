"""Finds the files in a folder or a glob that are worth reading, and notes the rest."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.ignoring import Rule, is_ignored, rules_above, rules_in
from tertulia.material.documents.reading import PICTURE
from tertulia.material.documents.secrets import is_secret_path

_HISTORY = {".git", ".hg", ".svn", ".jj"}
_DEPENDENCIES = {"node_modules", "bower_components", "site-packages", "__pycache__", "Pods"}
_DEPENDENCIES |= {".venv", ".tox", ".nox", ".gradle", ".terraform", ".next", ".yarn"}
# Files that mark the folder they are in as an environment, a cache or vendored packages.
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_VENDORED = ("modules.txt", "autoload.php", "bundle")
_GENERATED = re.compile(r".*(?:\.lock|-lock\.(?:json|yaml)|\.min\.(?:js|css)|\.(?:js|css)\.map)")
_DOCUMENTS = {".pdf", ".docx", ".pptx", ".eml", ".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv"}
_DEPTH = 200

# The parts of a pattern that the path below a folder has yet to match.
_Rest = tuple[str, ...]


class Walk:
    """`leave` is told each path that is left out, and why."""

    def __init__(self, argument: str, leave: Callable[[Path, str], None]) -> None:
        self._argument, self._leave, self._entries = argument, leave, 0

    def files(self, folder: Path, pattern: _Rest) -> Iterator[Path]:
        # As in a shell, a folder that the pattern matches is taken whole.
        return self._below(folder, {(*pattern, "**")}, rules_above(folder))

    def _below(self, folder: Path, rests: set[_Rest], rules: list[Rule]) -> Iterator[Path]:
        rules = rules + rules_in(folder)
        for entry in self._listed(folder):
            path, is_folder = folder / entry.name, os.path.isdir(entry)  # noqa: PTH112
            after = {each for rest in rests for each in _after(rest, entry.name)}
            if not after or not (is_folder or any(set(rest) <= {"**"} for rest in after)):
                continue
            try:
                reason = _reason(path, is_folder, rules)
            except OSError:
                reason = "unreadable"
            if reason:
                self._leave(path, reason)
            elif is_folder:
                yield from self._below(path, after, rules)
            else:
                yield path

    def _listed(self, folder: Path) -> list[os.DirEntry[str]]:
        try:
            if len(folder.parts) > _DEPTH:
                raise OSError
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            self._leave(folder, "unreadable")
            return []
        self._entries += len(entries)
        if self._entries > limits.FOLDER_ENTRIES:
            raise InputError(
                f"{self._argument} has over {limits.FOLDER_ENTRIES:,} files to look through. "
                "Name a smaller folder."
            )
        return entries


def _after(rest: _Rest, name: str) -> list[_Rest]:
    if rest[:1] == ("**",):
        return [rest, *_after(rest[1:], name)]
    return [rest[1:]] if rest and (name == rest[0] or fnmatch(name, rest[0])) else []


def _reason(path: Path, is_folder: bool, rules: list[Rule]) -> str | None:
    if path.name in _HISTORY:
        return "version history"
    if is_secret_path(path, is_folder):
        return "secrets"
    if is_ignored(path, is_folder, rules):
        return "ignored by git"
    # What a link leads to inside the folder is read under its own name, and by its own rules.
    if path.is_symlink() or path.resolve() != path:
        return "links"
    if not is_folder:
        return _reason_for_file(path)
    markers = _MARKERS + (_VENDORED if path.name == "vendor" else ())
    is_dependency = path.name in _DEPENDENCIES or any((path / each).exists() for each in markers)
    return "dependencies" if is_dependency else None


def _reason_for_file(path: Path) -> str | None:
    if _GENERATED.fullmatch(path.name) or path.name == "go.sum":
        return "generated"
    if not path.is_file():
        return "not text"
    with path.open("rb") as file:
        start = file.read(4096)
    if not start:
        return "empty"
    if PICTURE.match(start):
        return "pictures"
    is_document = path.suffix.lower() in _DOCUMENTS
    if not is_document and b"\0" in start and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "not text"
    most = limits.FOLDER_DOCUMENT_BYTES if is_document else limits.FOLDER_TEXT_BYTES
    return "too large" if path.stat().st_size > most else None
