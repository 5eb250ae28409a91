"""A lab on disk: the entity's two files, any cases, and `history/`."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from tertulia.errors import InputError, TertuliaError
from tertulia.evaluation.lab import suites
from tertulia.evaluation.lab.cases import read_cases
from tertulia.evaluation.lab.entity import CONFIG_FILE, PROMPT_FILE, Entity
from tertulia.evaluation.lab.history import FORMAT, History, Version
from tertulia.evaluation.lab.tasks import Side, Task
from tertulia.files import read_text, write_private

_HISTORY, _NOTES = TypeAdapter(History), TypeAdapter(list[str])
_CASE_FILES = ("cases.jsonl", "cases.json", "cases.csv", "cases.tsv")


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
    def __init__(self, path: Path, history: History) -> None:
        self.path, self.history = path, history
        self.set_aside: list[Path] = []

    @classmethod
    def create(cls, path: Path, prompt: str | None, cases: Path | None, seed: int | None) -> None:
        """Makes a lab in a folder, adopting any of its files that are already there."""
        if (path / "history" / "lab.json").exists():
            raise InputError(f"{path} is a lab already. Choose another folder.")
        given = {} if prompt is None else {PROMPT_FILE: prompt}
        if cases:
            read_cases(text := read_text(cases), str(cases))
            given[
                f"cases{cases.suffix}" if f"cases{cases.suffix}" in _CASE_FILES else "cases.csv"
            ] = text
        found = {
            n: read_text(path / n)
            for n in (*given, PROMPT_FILE, CONFIG_FILE)
            if (path / n).exists()
        }
        if clash := next(
            (name for name in given if found.get(name, given[name]) != given[name]), ""
        ):
            raise InputError(f"{path / clash} exists, and would be lost. Move it away first.")
        files = Entity.first().files | given | found
        entity = Entity.read(files[PROMPT_FILE], files[CONFIG_FILE])
        for name in files.keys() - found:
            write_private(path / name, files[name])
        secret = secrets.token_hex(8) if seed is None else str(seed)
        cls(path, History(secret, [Version(entity, "first")])).save()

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
                for name in (PROMPT_FILE, CONFIG_FILE):
                    with suppress(FileNotFoundError):
                        aside = path / "history" / f"{secrets.token_hex(3)}-{name}"
                        folder.set_aside.append((path / name).replace(aside))
            yield folder

    def save(self) -> None:
        self.keep("lab.json", _HISTORY.dump_json(self.history, indent=1).decode())

    def keep(self, name: str, text: str) -> None:
        write_private(self.path / "history" / name, text)

    def notice_edits(self) -> None:
        """Records a person's edits to the agent's files as a new version."""
        prompt, config = (read_text(self.path / name) for name in (PROMPT_FILE, CONFIG_FILE))
        if (entity := Entity.read(prompt, config)) != self.history.entity:
            self.history.abandon("The files were edited meanwhile.")
            self.history.current = self.history.add(Version(entity, "edited", self.history.current))
            self.save()

    def switch_to(self, version: int) -> None:
        """Writes a version's two files. After a crash, the next opening finishes the job."""
        self.history.current, self.history.is_switching = version, True
        self.save()
        for name, text in self.history.entity.files.items():
            write_private(self.path / name, text)
        self.history.is_switching = False
        self.save()

    def suite(self, side: Side, size: suites.Size, draw: int = 0) -> list[Task]:
        """The user's cases, or else built-in tasks. Each `draw` gives a fresh sample."""
        seed = f"{self.history.seed} {draw}"
        files = [file for name in _CASE_FILES if (file := self.path / name).exists()]
        if not files:
            return suites.generated(side, seed, size)
        if len(files) > 1:
            raise InputError(f"{self.path} has {files[0].name} and {files[1].name}. Keep one.")
        cases = read_cases(read_text(files[0]), str(files[0]))
        self.history.sides = sides = suites.dealt(cases, self.history.sides)
        self.save()
        if own := [case for case in cases if sides[case.key] == side]:
            return suites.sampled(own, seed, size)
        raise InputError(f"{files[0]} has no {side} case. Add more to each family.")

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
