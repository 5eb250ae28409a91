"""Reads the files, folders and globs that a person names, under names that `git apply` finds."""

# `Path` raises on a name that is too long or an unknown ~user, where these functions do not.
# ruff: noqa: PTH111, PTH112, PTH113

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os.path import expanduser, isdir, isfile, lexists
from pathlib import Path

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.ignoring import repository_of
from tertulia.material.documents.reading import Warn, contents, document_named
from tertulia.material.documents.secrets import holds_secret, is_secret_path
from tertulia.material.documents.walking import Walk
from tertulia.room.documents import Document

_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|s?css|vue|svelte|go|rs|rb|php|java|kt|cs|c|cpp|swift)")
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff\ufeff]")
_PATHS_LISTED = 3
_WARNINGS_SHOWN = 5
_REMEDY = "Name a smaller folder, or a pattern such as src/**/*.py."


@dataclass(frozen=True)
class _File:
    path: Path
    # The folder that its name starts from.
    base: Path
    # Empty if the file was named outright.
    group: str


def gather(arguments: Sequence[str], warn: Warn) -> list[Document]:
    """A file that is named outright is always read. `warn` is told what else was left out."""
    gathering = _Gathering(warn)
    for argument in arguments:
        gathering.add(argument)
    return gathering.read()


class _Gathering:
    def __init__(self, warn: Warn) -> None:
        self._warn, self._here = warn, Path.cwd().resolve()
        self._repository_of = cache(repository_of)
        # By real path, so that a file is read once however it was named.
        self._files: dict[Path, _File] = {}
        self._left: dict[Path, tuple[str, str]] = {}
        self._groups: dict[str, list[Path]] = {}

    def add(self, argument: str) -> None:
        path = Path(argument if lexists(argument) else expanduser(argument))
        if not argument:
            raise InputError("A path is empty. Name a file, a folder or a pattern.")
        folder = next((each for each in (path, *path.parents) if isdir(each)), path)
        is_pattern = not lexists(path) and re.search(r"[*?[]", argument)
        if folder == path or is_pattern:
            self._add_folder(argument, folder.resolve(), path.relative_to(folder).parts)
            return
        if not isfile(path):
            contents(path)
        real = path.resolve()
        # A patch has to name a link's target. Elsewhere, the link's name is the one that is known.
        shown = real if self._repository_of(real.parent) else path.parent.resolve() / path.name
        self._keep(real, _File(shown, self._base(shown, shown.parent), ""), argument)

    def _add_folder(self, argument: str, folder: Path, pattern: tuple[str, ...]) -> None:
        def leave(path: Path, reason: str) -> None:
            self._left[path] = (reason, _name(path, self._base(path, folder)))

        found = self._groups[argument] = []
        for path in Walk(argument, leave).files(folder, pattern):
            found.append(path)
            self._keep(path, _File(path, self._base(path, folder), argument), argument)

    def _keep(self, real: Path, file: _File, argument: str) -> None:
        known = self._files.setdefault(real, file)
        if not file.group:
            self._files[real] = replace(known, group="")
        if len(self._files) > limits.GATHERED_FILES:
            raise InputError(
                f"With {argument}, there are over {limits.GATHERED_FILES:,} files. {_REMEDY}"
            )

    def _base(self, path: Path, given: Path) -> Path:
        root = self._repository_of(path.parent)
        return root or (self._here if path.is_relative_to(self._here) else given)

    def read(self) -> list[Document]:
        files = list(self._files.values())
        if sum(file.path.stat().st_size for file in files if file.group) > limits.FILE_BYTES:
            raise InputError(f"These files come to over {limits.FILE_BYTES // 10**6} MB. {_REMEDY}")
        has_code = any(_CODE.fullmatch(file.path.suffix) for file in files)
        documents, characters, pictures = {}, 0, 0
        warnings: list[str] = []
        for (real, file), name in zip(self._files.items(), self._names(files), strict=True):
            is_code = has_code or bool(file.group and self._repository_of(file.path.parent))
            if document := self._document(file, name, is_code, warnings):
                documents[real] = document
                characters += sum(len(passage.text) for passage in document.passages)
                pictures += len(document.pictures)
                _check_sums(characters, pictures)
        left = _summary([why for path, why in self._left.items() if path not in documents])
        for argument, found in self._groups.items():
            if not any(path in documents for path in found):
                raise InputError(f"{argument} has no file to read. {left or 'Check the path.'}")
        if more := warnings[_WARNINGS_SHOWN:]:
            warnings[_WARNINGS_SHOWN:] = [f"{len(more)} more. Attach a file alone to see its own."]
        for warning in filter(None, [left, *warnings]):
            self._warn(warning)
        return list(documents.values())

    def _document(
        self, file: _File, name: str, is_code: bool, warnings: list[str]
    ) -> Document | None:
        noted: list[str] = []
        try:
            if len(name) > limits.PATH_CHARACTERS:
                most = limits.PATH_CHARACTERS
                raise InputError(f"The path {name} is over {most} characters. Move the file.")
            data = contents(file.path)
            document = document_named(data, name, noted.append, is_code=is_code)
        except InputError as error:
            if not file.group:
                raise
            reason = "empty" if "has no text" in str(error) else "unreadable"
            is_long = len(name) > limits.PATH_CHARACTERS
            self._left[file.path] = ("path too long" if is_long else reason, name)
            return None
        text = "".join(passage.text for passage in document.passages)
        # A table's rows are not among its passages.
        text += data[: limits.FOLDER_TEXT_BYTES].decode("latin-1") if document.tables else ""
        is_secret = is_secret_path(file.path, False) or holds_secret(text)
        if file.group and is_secret:
            self._left[file.path] = ("secrets", name)
            return None
        if is_secret:
            noted.append(f"{name} seems to hold a secret. It is attached because you named it.")
        for warning in noted:
            (warnings.append if file.group else self._warn)(warning)
        return replace(document, group=file.group)

    def _names(self, files: list[_File]) -> Iterator[str]:
        """Files that would share a name get more of their path, unless a patch here needs it."""
        home = self._repository_of(self._here) or self._here
        bases = [file.base for file in files]
        while True:
            names = [_name(file.path, base) for file, base in zip(files, bases, strict=True)]
            counts = Counter(names)
            clashing = {base for base, name in zip(bases, names, strict=True) if counts[name] > 1}
            wider = [
                base.parent if base in clashing and file.base != home else base
                for file, base in zip(files, bases, strict=True)
            ]
            if wider == bases:
                break
            bases = wider
        taken: set[str] = set()
        for name in names:
            while name in taken:
                name = f"_{name}"
            taken.add(name)
            yield name


def _name(path: Path, base: Path) -> str:
    return _UNSAFE.sub("\ufffd", path.relative_to(base).as_posix())


def _check_sums(characters: int, pictures: int) -> None:
    if characters > limits.CHARACTERS:
        raise InputError(f"These files come to over {limits.CHARACTERS:,} characters. {_REMEDY}")
    if pictures > limits.GATHERED_PICTURES:
        raise InputError(
            f"These files come to over {limits.GATHERED_PICTURES} pictures and scanned pages. "
            "Attach fewer."
        )


def _summary(left: list[tuple[str, str]]) -> str:
    names = defaultdict(list)
    for reason, name in left:
        names[reason].append(name if len(name) <= 60 else f"…{name[-59:]}")
    kinds = [
        f"{', '.join(each[:_PATHS_LISTED])}{f' and {more:,} more' * (more > 0)} ({reason})"
        for reason, each in names.items()
        for more in [len(each) - _PATHS_LISTED]
    ]
    return f"Left out: {'; '.join(kinds)}. Name a file itself to attach it." if kinds else ""
