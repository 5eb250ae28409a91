"""The person's own program as the agent. It runs in a copy of its folder, never on their files."""

import hashlib
import os
import shutil
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tertulia.errors import InputError
from tertulia.evaluation.lab.encoding import encoded_like
from tertulia.evaluation.lab.options import LAB_FILES, Options
from tertulia.evaluation.lab.processes import output_of
from tertulia.evaluation.lab.tasks import digest
from tertulia.files import read_bytes, read_text

_MOST_BYTES, _MOST_FILES = 200_000_000, 10_000
_LEFT_OUT = (".git", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache")


class Program:
    def __init__(self, folder: Path, options: Options) -> None:
        self._folder, self._options = folder.resolve(), options
        self._copied, self._linked = list[Path](), list[Path]()
        self._find_files()
        prompts = [*map(Path, options.prompt_files)]
        if stray := next((each for each in prompts if each not in self._copied), None):
            raise InputError(f"{stray} is among installed packages or caches. Move it out.")
        # A change to its code makes its earlier answers stale.
        code = [(str(each), self._hash(each)) for each in self._copied if each not in prompts]
        self.key = digest(options.program, sorted(code))

    @contextmanager
    def given(self, prompts: Mapping[str, str]) -> Iterator[Callable[[str], Awaitable[str]]]:
        """Yields what runs it on one input. A prompt file that is not given is missing."""
        with TemporaryDirectory(prefix="tertulia-lab-", ignore_cleanup_errors=True) as place:
            self._copy_to(copy := Path(place, self._folder.name))
            for name in self._options.prompt_files:
                if name not in prompts:
                    (copy / name).unlink(missing_ok=True)
                elif read_text(copy / name) != prompts[name]:
                    changed = encoded_like(read_bytes(copy / name), prompts[name])
                    (copy / name).unlink()
                    (copy / name).write_bytes(changed)
            command = [str(self._moved(each, copy) or each) for each in self._options.program]
            yield lambda text: output_of(command, text, copy, self._options.seconds)

    def _find_files(self) -> None:
        size = 0
        for top, folders, files in os.walk(self._folder):
            for name in [*folders, *files]:
                path = Path(top, name)
                place = path.relative_to(self._folder)
                is_installed = name == "node_modules" or (path / "pyvenv.cfg").exists()
                if name in _LEFT_OUT or str(place) in LAB_FILES:
                    pass
                elif is_installed or path.is_symlink():
                    self._linked.append(place)
                elif path.is_file():
                    self._copied.append(place)
                    size += path.stat().st_size
                else:
                    continue
                if name in folders:
                    folders.remove(name)
            if size > _MOST_BYTES or len(self._copied) > _MOST_FILES:
                raise InputError(
                    f"{self._folder} is too large to copy for each trial: over {_MOST_FILES:,} "
                    f"files or {_MOST_BYTES // 10**6} MB. Move its data out, and link to it."
                )

    def _hash(self, place: Path) -> str:
        try:
            with (self._folder / place).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"Cannot copy {place}: {error.strerror}. Move it out.") from None

    def _copy_to(self, copy: Path) -> None:
        for place in (*self._copied, *self._linked):
            (copy / place).parent.mkdir(parents=True, exist_ok=True)
        for place in self._copied:
            shutil.copy2(self._folder / place, copy / place)
        for place in self._linked:
            real = (own := self._folder / place).resolve()
            (copy / place).symlink_to((own.is_symlink() and self._moved(real, copy)) or real)

    def _moved(self, path: str | Path, copy: Path) -> Path | None:
        """Where a full path into the folder leads in the copy."""
        is_inside = Path(path).is_relative_to(self._folder)
        return copy / Path(path).relative_to(self._folder) if is_inside else None
