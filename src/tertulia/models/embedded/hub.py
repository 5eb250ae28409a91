"""Files from Hugging Face. The download is our own, as the hub client's restarts from zero."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub as hf
from huggingface_hub import constants, errors
from huggingface_hub.utils._headers import build_hf_headers

from tertulia.models.base import Fault, ModelError
from tertulia.models.embedded.cache import sha256_of

_TRIES_WITHOUT_PROGRESS = 3


@dataclass(frozen=True)
class HubFile:
    size: int
    url: str = ""
    sha256: str | None = None
    # The copy in the user's Hugging Face cache, which we read and never change.
    borrowed: Path | None = None


Listing = dict[str, HubFile]


def cached_listing(repo: str) -> Listing:
    """What the user's Hugging Face cache holds of a repository."""
    root = Path(constants.HF_HUB_CACHE, "models--" + repo.replace("/", "--"))
    try:
        snapshot = root / "snapshots" / (root / "refs" / "main").read_text().strip()
    except OSError:
        return {}
    return {
        path.relative_to(snapshot).as_posix(): HubFile(path.stat().st_size, borrowed=path)
        for path in snapshot.rglob("*")
        if path.is_file()
    }


def remote_listing(repo: str, patience: float | None = None) -> Listing:
    hf.get_session().timeout = httpx2.Timeout(max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT))
    listing = {}
    with _explaining_failures(repo):
        commit = hf.model_info(repo, timeout=patience).sha
        for entry in hf.list_repo_tree(repo, recursive=True, revision=commit):
            if isinstance(entry, hf.RepoFile):
                copy = hf.try_to_load_from_cache(repo, entry.path, revision=commit)
                whole = isinstance(copy, str) and Path(copy).stat().st_size == entry.size
                listing[entry.path] = HubFile(
                    entry.size,
                    hf.hf_hub_url(repo, entry.path, revision=commit),
                    entry.lfs.sha256 if entry.lfs else None,
                    Path(str(copy)) if whole else None,
                )
    return listing


def download(repo: str, file: HubFile, target: Path, show: Callable[[int], None]) -> None:
    """Complete `target`, whatever part of it is there. `show` is told its size as it grows."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.touch()
    failures = 0
    with _explaining_failures(repo):
        while (before := target.stat().st_size) < file.size:
            try:
                _append(file, target, show)
            except (httpx2.TransportError, errors.HfHubHTTPError) as error:
                failures = 0 if target.stat().st_size > before else failures + 1
                if failures == _TRIES_WITHOUT_PROGRESS or not _may_pass(error):
                    raise
                time.sleep(failures / 2)
            else:
                break
    show(file.size)
    if target.stat().st_size != file.size or (file.sha256 and sha256_of(target) != file.sha256):
        target.unlink()
        raise ModelError(
            Fault.SETUP, f"The download of {repo} was damaged and has been removed. Try again."
        )


def _append(file: HubFile, target: Path, show: Callable[[int], None]) -> None:
    headers = build_hf_headers() | {
        "Range": f"bytes={target.stat().st_size}-",
        "Accept-Encoding": "identity",
    }
    with hf.get_session().stream("GET", file.url, headers=headers) as response:
        hf.hf_raise_for_status(response)
        resumed = response.status_code == httpx2.codes.PARTIAL_CONTENT
        with target.open("ab" if resumed else "wb") as output:
            for piece in response.iter_bytes():
                output.write(piece)
                output.flush()
                show(output.tell())
            os.fsync(output.fileno())


def _may_pass(error: Exception) -> bool:
    return not isinstance(error, errors.HfHubHTTPError) or error.response.is_server_error


@contextmanager
def _explaining_failures(repo: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError:
        raise ModelError(
            Fault.SETUP,
            f"{repo} is gated. Accept its terms at huggingface.co/{repo}, and set HF_TOKEN.",
        ) from None
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else 404
        if status in (401, 403, 404):
            raise ModelError(
                Fault.UNKNOWN_MODEL,
                f"Hugging Face has no model {repo} that you can read (HTTP {status}). "
                "Check the name; for a private repository, set HF_TOKEN.",
            ) from None
        raise ModelError(
            Fault.SETUP, f"Hugging Face did not send {repo} (HTTP {status}). Try again later."
        ) from None
    except errors.OfflineModeIsEnabled:
        raise ModelError(
            Fault.SETUP, f"{repo} is not downloaded yet. Unset HF_HUB_OFFLINE and try again."
        ) from None
    except httpx2.HTTPError as error:
        raise ModelError(
            Fault.SETUP,
            f"Could not download {repo}: the connection to Hugging Face failed ({error}). "
            "Check the network and try again; the download goes on from where it stopped.",
        ) from None
