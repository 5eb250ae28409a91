"""The casts that are known by name in one home. No name given here can become a path outside it."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from tertulia.errors import InputError, NotFound
from tertulia.exchange.casts.built_in import built_in_casts, load_cast
from tertulia.exchange.casts.reader import read_form
from tertulia.files import write_private
from tertulia.room.cast import Cast, Lore, Persona
from tertulia.text.printable import printable

# Short enough for a file name in any script.
_NAME = re.compile(r"\w([\w '’&+,!()-]{0,58}[\w'’!)])?")


class SavedCasts:
    def __init__(self, folder: Path, check_model: Callable[[str], str]) -> None:
        self._folder, self._check_model = folder, check_model

    def names(self) -> list[str]:
        """The names of all casts, the built-in ones first."""
        return [*built_in_casts(), *self._saved()]

    def locate(self, name_or_path: str) -> str:
        """The path of the saved cast with this name. Any other text is returned as it is."""
        return str(self._saved().get(name_or_path, name_or_path))

    def load(self, name: str) -> Cast:
        if name not in (names := self.names()):
            raise NotFound(f"There is no cast called “{name}”. Use one of {', '.join(names)}.")
        return load_cast(self.locate(name), self._check_model)

    def readable(self) -> dict[str, Cast]:
        casts = {}
        for name in self.names():
            with suppress(InputError):
                casts[name] = self.load(name)
        return casts

    def save(self, name: str, table: Mapping[str, Any], *, is_new: bool = False) -> None:
        """Validates and saves a cast. `table` has the fields of a cast file."""
        if not _NAME.fullmatch(name):
            raise InputError(
                "Name a cast with up to 60 letters, digits, spaces and any of - ' & + , ! ( )."
            )
        _refuse_built_in(name)
        if is_new and name.casefold() in map(str.casefold, self._saved()):
            raise InputError(f"There is already a cast called “{name}”. Choose another name.")
        if not table.get("persona"):
            raise InputError("A cast needs at least one persona. Add one.")
        text = printable(tomlkit.dumps(table))
        read_form(text, self._check_model)
        write_private(self._folder / f"{name}.toml", text)

    def delete(self, name: str) -> None:
        _refuse_built_in(name)
        if not (path := self._saved().get(name)):
            raise NotFound(f"There is no cast called “{name}”. It may be deleted already.")
        path.unlink()

    def _saved(self) -> dict[str, Path]:
        paths = sorted(self._folder.glob("*.toml"))
        return {path.stem: path for path in paths if path.stem.lower() not in built_in_casts()}


def cast_table(cast: Cast) -> dict[str, Any]:
    personas = [persona_table(each) for each in cast.personas]
    return _lean({"style": cast.style, "examples": cast.examples, "persona": personas})


def persona_table(persona: Persona) -> dict[str, Any]:
    card, lore = persona.card, [lore_table(each) for each in persona.lore]
    public = {"name": card.name, "card": card.lane, "aliases": card.aliases}
    return _lean(public | vars(persona) | public | {"lore": lore})


def lore_table(lore: Lore) -> dict[str, Any]:
    unusual = {key: v for key, v in vars(lore).items() if v != getattr(Lore, key, None)}
    return {key: list(v) if isinstance(v, tuple) else v for key, v in unusual.items()}


def _lean(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: list(v) if isinstance(v, tuple) else v for key, v in table.items() if v}


def _refuse_built_in(name: str) -> None:
    if name.lower() in built_in_casts():
        raise InputError(f"“{name}” is built in, and cannot be changed. Use another name.")
