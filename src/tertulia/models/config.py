"""The home's `models.toml`: the default model, options for each model, and the user's servers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import tomlkit
from filelock import FileLock
from pydantic import ConfigDict, Field, NonNegativeFloat, TypeAdapter, ValidationError
from tomlkit.exceptions import TOMLKitError

from tertulia.errors import InputError
from tertulia.files import read_text


@dataclass(frozen=True)
class ModelOptions:
    window: Annotated[int, Field(ge=1024)] | None = None
    # US dollars for a million tokens.
    input_price: NonNegativeFloat | None = None
    output_price: NonNegativeFloat | None = None
    temperature: NonNegativeFloat | None = None
    # For chat templates that have no system role.
    fold_system: bool = False


@dataclass(frozen=True)
class Server:
    """A server that speaks Chat Completions. Its key is never in this file."""

    url: str
    key_variable: str | None = None


@dataclass(frozen=True)
class ModelConfig:
    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    default: str | None = None
    # The providers that a cast or an archive may name, besides those that are plainly in use.
    allowed: tuple[str, ...] = ()
    models: dict[str, ModelOptions] = field(default_factory=dict)
    servers: dict[str, Server] = field(default_factory=dict)


def read_config(path: Path) -> ModelConfig:
    return _validated(_document(path), path) if path.exists() else ModelConfig()


def update_config(path: Path, table: tuple[str, ...], values: Mapping[str, object]) -> None:
    """Set values in one table, and keep the user's comments and everything else."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        document = _document(path) if path.exists() else tomlkit.document()
        _validated(document, path)
        target = document
        for depth, name in enumerate(table, 1):
            target = target.setdefault(name, tomlkit.table(is_super_table=depth < len(table)))
        target.update({key: value for key, value in values.items() if value is not None})
        _validated(document, path)
        draft = path.with_suffix(".new")
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        draft.replace(path)


def _document(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(read_text(path))
    except TOMLKitError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct or delete it.") from None


def _validated(document: tomlkit.TOMLDocument, path: Path) -> ModelConfig:
    try:
        return TypeAdapter(ModelConfig).validate_python(document.unwrap())
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}, field “{place}”: {first['msg']}. Correct it.") from None
