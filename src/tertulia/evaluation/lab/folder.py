"""A lab on disk: the agent's files, any cases and options, and `history/`."""

import json
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import tomlkit
from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from tertulia.errors import InputError, TertuliaError
from tertulia.evaluation.lab import suites
from tertulia.evaluation.lab.cases import Marked, read_cases, read_marks
from tertulia.evaluation.lab.encoding import encoded_like
from tertulia.evaluation.lab.entity import CONFIG_FILE, PROMPT_FILE, Entity
from tertulia.evaluation.lab.history import FORMAT, History, Version
from tertulia.evaluation.lab.options import (
    CASE_FILES,
    MARK_FILES,
    OPTIONS_FILE,
    RUBRIC_FILE,
    Options,
    read_options,
)
from tertulia.evaluation.lab.tasks import Match, Side, Task, digest
from tertulia.files import read_bytes, read_text, write_private

_HISTORY, _NOTES = TypeAdapter(History), TypeAdapter(list[str])


def read_history(path: Path) -> History:
    file = path / "history" / "lab.json"
    if not file.is_file():
        raise InputError(f"{path} is not a lab. `tertulia lab init` makes one.")
    try:
        stored = json.loads(read_text(file))
        if stored["format"] > FORMAT:
            raise TertuliaError(f"{file} is from a later Tertulia. Upgrade to open it.")
        history = _HISTORY.validate_python(stored)
        if 0 <= history.current < len(history.versions):
            return history
    except (ValueError, LookupError, TypeError):
        pass
    raise InputError(f"{file} is damaged. Restore it, or move it away and run `tertulia lab init`.")


class Folder:
    def __init__(self, path: Path, history: History, new: Mapping[str, str] = {}) -> None:
        """`new` has files that are about to be written, which are read as if they were there."""
        self.path, self.history, self._new = path, history, new
        self.options = read_options(self._text(OPTIONS_FILE) or "", path)
        self.set_aside: list[Path] = []
        self.warn: Callable[[str], None] = lambda notice: None

    @classmethod
    def create(
        cls,
        path: Path,
        prompt: str | None,
        cases: Path | None,
        seed: int | None,
        *,
        rubric: str | None = None,
        marks: Path | None = None,
        options: Options | None = None,
        warn: Callable[[str], None] = lambda notice: None,
    ) -> "Folder":
        """Makes a lab in a folder, adopting any of its files that are already there."""
        if (path / "history" / "lab.json").exists():
            raise InputError(f"{path} is a lab already. Choose another folder.")
        settings = tomlkit.dumps(options.model_dump(exclude_defaults=True)) if options else ""
        texts = {PROMPT_FILE: prompt, RUBRIC_FILE: rubric, OPTIONS_FILE: settings or None}
        for file, names in ((cases, CASE_FILES), (marks, MARK_FILES)):
            if file:
                name = next((each for each in names if Path(each).suffix == file.suffix), names[2])
                texts[name] = read_text(file)
        given = {name: text for name, text in texts.items() if text is not None}
        for name, text in given.items():
            if (path / name).exists() and read_text(path / name) != text:
                raise InputError(f"{path / name} exists, and would be lost. Move it away first.")
        history = History(secrets.token_hex(8) if seed is None else str(seed), [])
        folder = cls(path, history, given)
        folder.warn = warn
        if folder.options.program and prompt is not None:
            raise InputError("A program's prompts are its own files. Use --prompt-file for those.")
        if not folder.options.program:
            history.is_bare = folder._is_own(folder._text(PROMPT_FILE) or Entity.first().prompt)
            first = Entity.first(is_bare=history.is_bare).files
            given |= {name: text for name, text in first.items() if folder._text(name) is None}
        history.add(Version(folder._entity(), "first"))
        if not folder.marks and marks:
            raise InputError("Marks check a judge, which needs a rubric. Give --rubric too.")
        for name, text in given.items():
            if not (path / name).exists():
                write_private(path / name, text)
        folder.save()
        return cls(path, history)

    @classmethod
    @contextmanager
    def opened(cls, path: Path, *, repairing: bool = False) -> Iterator["Folder"]:
        """Locks and opens a lab. With `repairing`, files that cannot be read are set aside."""
        read_history(path)
        try:
            lock = FileLock(path / "history" / "lock").acquire(blocking=False)
        except Timeout:
            raise TertuliaError(f"Another command is at work in {path}. Wait for it.") from None
        with lock:
            folder = cls(path, read_history(path))
            if folder.history.is_switching:
                folder.switch_to(folder.history.current)
            try:
                folder.notice_edits()
            except InputError:
                if not repairing:
                    raise
                for name in folder._agent_files:
                    if (path / name).is_file():
                        aside = path / "history" / f"{secrets.token_hex(3)}-{Path(name).name}"
                        write_private(aside, (path / name).read_bytes())
                        folder.set_aside.append(aside)
            yield folder

    def save(self) -> None:
        self.history.format = FORMAT
        self.keep("lab.json", _HISTORY.dump_json(self.history, indent=1).decode())

    def keep(self, name: str, text: str) -> None:
        write_private(self.path / "history" / name, text)

    def notice_edits(self) -> None:
        """Records a person's edits to the agent's files as a new version."""
        if (entity := self._entity()) != self.history.entity:
            self.history.abandon("The files were edited meanwhile.")
            self.history.current = self.history.add(Version(entity, "edited", self.history.current))
            self.save()

    def switch_to(self, version: int) -> None:
        """Writes a version's files. After a crash, the next opening finishes the job."""
        files = self.history.versions[version].entity.files
        if stray := next((name for name in files if name not in self._agent_files), ""):
            raise InputError(
                f"Version {version} has {stray}, which is not among the agent's files now. Set "
                f"{OPTIONS_FILE} back, or choose another version."
            )
        self.history.current, self.history.is_switching = version, True
        self.save()
        for name, text in files.items():
            self._replace(self.path / name, text)
        self.history.is_switching = False
        self.save()

    def _replace(self, file: Path, text: str) -> None:
        """Keeps a copy of what it overwrites, so that a version comes back byte for byte."""

        def copy_of(content: str) -> Path:
            return self.path / "history" / "files" / f"{digest(content)}-{file.name}"

        mode = file.stat().st_mode if file.exists() else None
        before = b""
        # A file that cannot be read is missing, or was set aside on opening.
        with suppress(InputError):
            if (old := read_text(file)) == text:
                return
            write_private(copy_of(old), before := read_bytes(file))
        kept = copy_of(text)
        write_private(file, read_bytes(kept) if kept.exists() else encoded_like(before, text))
        if mode is not None:
            file.chmod(mode)

    @property
    def runs_as_it_is(self) -> bool:
        """Whether the agent is the person's own, so that nothing is added to its prompt."""
        return self._is_own(self.history.own_entity.prompt)

    def _is_own(self, prompt: str) -> bool:
        if self.options.program:
            return True
        if prompt != Entity.first().prompt:
            return self._file_among(CASE_FILES) is not None
        return self._has_long_answers

    @cached_property
    def _has_long_answers(self) -> bool:
        return not all(case.is_short for case in self.cases)

    @cached_property
    def cases(self) -> list[Task]:
        options, rubric = self.options, self._text(RUBRIC_FILE) or ""
        if not (name := self._file_among(CASE_FILES)):
            if options.commands or options.match or rubric:
                raise InputError(
                    f"{self.path} needs your own cases. Give --cases, or add cases.csv."
                )
            return []
        usual: Match | None = "command" if options.scorer else "rubric" if rubric else None
        text, source = self._text(name) or "", str(self.path / name)
        cases = read_cases(text, source, options.match or usual, rubric, self.warn)
        if not options.scorer and any(case.match == "command" for case in cases):
            raise InputError(f"{source} asks for a command. Set scorer in {OPTIONS_FILE}.")
        return cases

    @cached_property
    def marks(self) -> list[Marked]:
        cases, name = self.cases, self._file_among(MARK_FILES)
        if not (name and any(case.rubric for case in cases)):
            return []
        rubric = (self._text(RUBRIC_FILE) or "").strip()
        return read_marks(self._text(name) or "", str(self.path / name), cases, rubric)

    @property
    def _agent_files(self) -> list[str]:
        return self.options.prompt_files or [PROMPT_FILE, CONFIG_FILE]

    def _entity(self) -> Entity:
        texts = {
            n: self._new[n] if n in self._new else read_text(self.path / n)
            for n in self._agent_files
        }
        if self.options.program:
            return Entity.of_program(texts)
        return Entity.read(texts[PROMPT_FILE], texts[CONFIG_FILE], is_bare=self.history.is_bare)

    def _text(self, name: str) -> str | None:
        return read_text(self.path / name) if (self.path / name).exists() else self._new.get(name)

    def _file_among(self, names: tuple[str, ...]) -> str | None:
        found = [name for name in names if name in self._new or (self.path / name).exists()]
        if len(found) > 1:
            raise InputError(f"{self.path} has {found[0]} and {found[1]}. Keep one.")
        return found[0] if found else None

    def suite(self, side: Side, size: suites.Size, draw: int = 0) -> list[Task]:
        """The user's cases, or else built-in tasks. Each `draw` gives a fresh sample."""
        seed = f"{self.history.seed} {draw}"
        if not (cases := self.cases):
            return suites.generated(side, seed, size)
        self.history.sides = sides = suites.dealt(cases, self.history.sides)
        self.save()
        if own := [case for case in cases if sides[case.key] == side]:
            return suites.sampled(own, seed, size)
        raise InputError(f"{self.path} has no {side} case. Add more to each family.")

    @property
    def notes(self) -> list[str]:
        """What the agent remembers of chats. No task sees it."""
        file = self.path / "history" / "memory.json"
        try:
            return _NOTES.validate_json(read_text(file)) if file.exists() else []
        except ValueError:
            raise InputError(f"{file} is damaged. Mend it, or delete it to forget.") from None

    def remember(self, notes: list[str]) -> None:
        self.keep("memory.json", _NOTES.dump_json(notes, indent=1).decode())
