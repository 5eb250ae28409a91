"""Where downloaded models are kept, and whether a kept one is still whole."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import platformdirs


def cache_folder() -> Path:
    chosen = os.environ.get("TERTULIA_CACHE") or platformdirs.user_cache_dir("tertulia", False)
    return Path(chosen).expanduser().absolute()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Record(NamedTuple):
    path: str
    size: int
    modified: int
    sha256: str


@dataclass(frozen=True)
class CachedModel:
    """One model's folder. Its manifest is written last, so a half-made model never counts."""

    folder: Path

    @classmethod
    def named(cls, name: str) -> Self:
        label = re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip("-")[:60]
        digest = hashlib.sha256(name.lower().encode()).hexdigest()[:8]
        return cls(cache_folder() / "models" / f"{label}-{digest}")

    @property
    def manifest(self) -> Path:
        return self.folder / "manifest.json"

    def is_complete(self) -> bool:
        return bool(self._records())

    def model_file(self) -> Path | None:
        """The file to load, if all is intact. Only a file that was written to is hashed again."""
        records = self._records()
        for record in records:
            path = self.folder / record.path
            if path.stat().st_mtime_ns != record.modified and sha256_of(path) != record.sha256:
                return None
        return self.folder / records[0].path if records else None

    def write_manifest(self, files: Sequence[Path]) -> None:
        records = [
            _Record(
                # A relative path lets the cache be moved or copied to another computer.
                str(file.relative_to(self.folder) if file.is_relative_to(self.folder) else file),
                file.stat().st_size,
                file.stat().st_mtime_ns,
                sha256_of(file),
            )
            for file in files
        ]
        draft = self.manifest.with_suffix(".part")
        draft.write_text(json.dumps(records))
        draft.replace(self.manifest)

    def _records(self) -> list[_Record]:
        try:
            records = [_Record(*row) for row in json.loads(self.manifest.read_text())]
            whole = all((self.folder / r.path).stat().st_size == r.size for r in records)
        except (OSError, ValueError, TypeError):
            return []
        return records if whole else []
