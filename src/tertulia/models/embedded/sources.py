"""What a `local:NAME` refers to. Nothing here uses the network."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path

from tertulia.errors import InputError
from tertulia.models.embedded.cache import CachedModel

BUILT_IN = {
    "smollm3-3b": "HuggingFaceTB/SmolLM3-3B",
    "smollm2-1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "smollm2-360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
}
# Ready builds by llama.cpp's makers, which are a third of the size of the weights that they spare.
READY_BUILDS = {BUILT_IN["smollm3-3b"]: "ggml-org/SmolLM3-3B-GGUF"}

_WORD = r"\w[\w.-]*"
_HUB_NAME = re.compile(
    rf"(?P<repo>{_WORD}/{_WORD})(?<!\.gguf)(?:[:/](?P<file>({_WORD}/)*{_WORD}\.gguf)|:(?P<quant>{_WORD}))?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class HubSource:
    repo: str
    # A quantisation, the path of a file in the repository, or empty to let us choose.
    choice: str = ""

    @property
    def shelf(self) -> CachedModel:
        return CachedModel.named(f"{self.repo}:{self.choice}")


def check_name(name: str) -> str:
    """The name to store for this model, valid from any directory."""
    if built_in := _built_in(name):
        return built_in
    source = locate(name)
    return str(source) if isinstance(source, Path) else name


def is_downloaded(name: str) -> bool:
    """Whether the model can start with no download and no conversion."""
    try:
        source = locate(name)
    except InputError:
        return False
    return isinstance(source, Path) or source.shelf.is_complete()


def locate(name: str) -> Path | HubSource:
    if built_in := _built_in(name):
        return HubSource(BUILT_IN[built_in])
    if path := _gguf_file(name):
        return path
    if match := _HUB_NAME.fullmatch(name):
        return HubSource(match["repo"], match["file"] or match["quant"] or "")
    if name.lower().endswith(".gguf") or "/" in name or "\\" in name:
        raise InputError(
            f"There is no model file at {name}. "
            "Give the path of a GGUF file, or a Hugging Face repository as OWNER/REPO."
        )
    near = difflib.get_close_matches(_short(name), BUILT_IN, n=1)
    hint = f" Did you mean {near[0]}?" if near else ""
    raise InputError(
        f"There is no local model called {name!r}.{hint} Use one of {', '.join(BUILT_IN)}, "
        "a Hugging Face repository as OWNER/REPO, or the path of a GGUF file."
    )


def _short(name: str) -> str:
    return name.strip().lower().removesuffix("-instruct")


def _built_in(name: str) -> str | None:
    return _short(name) if _short(name) in BUILT_IN else None


def _gguf_file(name: str) -> Path | None:
    try:
        path = Path(name).expanduser()
        if not path.is_file():
            return None
        with path.open("rb") as file:
            magic = file.read(4)
    except PermissionError:
        raise InputError(f"{name} cannot be read. Check its permissions.") from None
    except (OSError, RuntimeError):  # Too long for a path, or `~nobody`.
        return None
    if magic != b"GGUF":
        raise InputError(f"{name} is not a GGUF file. Use a GGUF build of the model.")
    # Links stay unresolved: the parts of a split model are found by the first one's name.
    return path.absolute()
