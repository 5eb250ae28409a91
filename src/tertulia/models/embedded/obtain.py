"""Downloads and converts a model from the hub. It may be killed at any line and run again."""

import hashlib
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Protocol

import filelock

from tertulia.models.base import Fault, ModelError, ProgressSink
from tertulia.models.embedded import hub
from tertulia.models.embedded.convert import (
    DESCRIPTION_FILES,
    TEMPLATE_FILE,
    Converter,
    UnsupportedError,
)
from tertulia.models.embedded.selection import select_files
from tertulia.models.embedded.sources import READY_BUILDS, HubSource
from tertulia.room.signals import Progress

_SPARE_BYTES = 50_000_000


class Writer(Protocol):
    @property
    def share(self) -> float:
        """About how large its file is, beside the weights that it is made from."""

    def write(
        self, shards: list[Path], target: Path, name: str, advance: Callable[[int], None]
    ) -> None: ...


@dataclass(frozen=True)
class Recipe:
    """Which files to fetch, and what to make of them if they are safetensors."""

    select: Callable[[HubSource, Collection[str]], list[str]]
    description_files: tuple[str, ...]
    converter: Callable[[Mapping[str, Path]], Writer]
    converted_name: str
    # What else to try when the files cannot be converted.
    remedy: str
    # Seconds to wait for the hub's first answer, if less than usual.
    patience: float | None = None
    # What it is for, where nobody has asked for it by name.
    purpose: str = ""


CHAT_MODEL = Recipe(
    select_files,
    DESCRIPTION_FILES,
    Converter,
    "model.gguf",
    remedy="Use a GGUF build of the model",
)


def obtain(source: HubSource, progress: ProgressSink, recipe: Recipe = CHAT_MODEL) -> Path:
    cached = source.shelf
    try:
        cached.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(f"{cached.folder}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            progress(Progress(f"Waiting for another Tertulia that is preparing {source.repo}."))
            lock.acquire()
        try:
            return cached.model_file() or _Installer(source, progress, recipe).run()
        finally:
            lock.release()
    except OSError as error:
        raise ModelError(
            Fault.SETUP,
            f"Could not store {source.repo} in {cached.folder}: {error.strerror or error}. "
            "Fix that, or set TERTULIA_CACHE to another folder.",
        ) from None


def choose_files(source: HubSource, recipe: Recipe) -> tuple[str, hub.Listing, list[str]]:
    """A repository, its files and those wanted: a copy on this disk, a ready build, or the rest."""
    ready = None if source.choice else READY_BUILDS.get(source.repo)
    for repo in filter(None, (ready, source.repo)):
        with suppress(ModelError):
            return repo, (listing := hub.cached_listing(repo)), recipe.select(source, listing)
    if ready:
        try:
            return ready, (listing := hub.remote_listing(ready)), recipe.select(source, listing)
        except ModelError as error:
            # A mirror may lack it. After any other failure, a far larger download is no remedy.
            if error.fault is not Fault.UNKNOWN_MODEL:
                raise
    listing = hub.remote_listing(source.repo, recipe.patience)
    return source.repo, listing, recipe.select(source, listing)


class _Bar:
    """Byte progress, reported in at most a thousand steps."""

    def __init__(self, label: str, total: int, progress: ProgressSink) -> None:
        self._label, self._total, self._progress = label, total, progress
        self._finished = 0
        self._step = -1

    def show(self, part: int) -> None:
        done = min(self._finished + part, self._total)
        if (step := done * 1000 // max(self._total, 1)) != self._step:
            self._step = step
            self._progress(Progress(self._label, done, self._total))

    def advance(self, count: int) -> None:
        self._finished += count
        self.show(0)


class _Installer:
    def __init__(self, source: HubSource, progress: ProgressSink, recipe: Recipe) -> None:
        self._recipe = recipe
        self._cached, self._progress = source.shelf, progress
        self._title = source.repo.partition("/")[2]
        self._downloads = self._cached.folder / "downloads"
        self._repo, self._listing, self._names = choose_files(source, recipe)

    def run(self) -> Path:
        if self._cached.manifest.exists():
            self._progress(Progress(f"The cached {self._title} is damaged, so it is made again."))
            shutil.rmtree(self._cached.folder)
        self._cached.folder.mkdir(exist_ok=True)
        converting = self._names[0].endswith(".safetensors")
        files = [self._convert()] if converting else self._fetch_weights(extra_bytes=0)
        self._cached.write_manifest(files)
        for leftover in list(self._downloads.glob("*/*")):
            if leftover not in files:
                leftover.unlink()
                with suppress(OSError):
                    leftover.parent.rmdir()
        return files[0]

    def _convert(self) -> Path:
        recipe = self._recipe
        target = self._cached.folder / recipe.converted_name
        draft = target.with_suffix(".part")
        draft.unlink(missing_ok=True)
        size = sum(self._listing[name].size for name in self._names)
        try:
            described = (*recipe.description_files, *{TEMPLATE_FILE} & self._listing.keys())
            converter = recipe.converter({name: self._fetch(name) for name in described})
            shards = self._fetch_weights(extra_bytes=int(size * converter.share))
            bar = _Bar(f"Converting {self._title}", size, self._progress)
            converter.write(shards, draft, self._title, bar.advance)
            bar.show(size)
            return draft.replace(target)
        except UnsupportedError as error:
            shutil.rmtree(self._downloads, ignore_errors=True)
            raise ModelError(
                Fault.UNKNOWN_MODEL,
                f"Tertulia cannot convert {self._repo}: {error}. {recipe.remedy}.",
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            shutil.rmtree(self._downloads, ignore_errors=True)
            raise ModelError(
                Fault.SETUP,
                f"The files of {self._repo} could not be read ({error}). If your Hugging Face "
                f"cache has a damaged copy, delete it. If not: {recipe.remedy}.",
            ) from None
        finally:
            with suppress(OSError):
                draft.unlink()

    def _fetch_weights(self, extra_bytes: int) -> list[Path]:
        wanted = [name for name in self._names if not self._listing[name].borrowed]
        total = sum(self._listing[name].size for name in wanted)
        present = sum(path.stat().st_size for path in map(self._place, wanted) if path.exists())
        self._check_disk_space(total - present + extra_bytes)
        if not total:
            news = f"Preparing {self._title} from your Hugging Face cache"
        elif present:
            news = f"Resuming {self._title}: {_size(total - present)} of {_size(total)} to download"
        else:
            news = f"Downloading {self._title} ({_size(total)}) from Hugging Face"
        if kept := extra_bytes or total:
            news += f". This happens once, and keeps {_size(kept)} in {self._cached.folder.parent}"
        self._progress(Progress(f"{news}. {self._recipe.purpose}".strip()))
        bar = _Bar(f"Downloading {self._title}", total, self._progress)
        return [self._fetch(name, bar) for name in self._names]

    def _fetch(self, name: str, bar: _Bar | None = None) -> Path:
        file = self._listing[name]
        if file.borrowed:
            return file.borrowed
        hub.download(self._repo, file, self._place(name), bar.show if bar else lambda _: None)
        if bar:
            bar.advance(file.size)
        return self._place(name)

    def _place(self, name: str) -> Path:
        """Where a download goes. The path depends on its content, so versions are never mixed."""
        files = [self._listing[part] for part in (self._names if name in self._names else [name])]
        version = hashlib.sha256(" ".join(file.sha256 or file.url for file in files).encode())
        return self._downloads / version.hexdigest()[:12] / PurePosixPath(name).name

    def _check_disk_space(self, size: int) -> None:
        free = shutil.disk_usage(self._cached.folder).free
        if size and free < size + _SPARE_BYTES:
            raise ModelError(
                Fault.SETUP,
                f"{self._title} needs {_size(size + _SPARE_BYTES)} of disk in "
                f"{self._cached.folder.parent}, and {_size(free)} is free. "
                "Make room, or set TERTULIA_CACHE to a folder on another disk.",
            )


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
