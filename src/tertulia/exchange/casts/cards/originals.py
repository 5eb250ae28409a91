"""The cards that a home has imported, each kept as it came, so that nothing is lost."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from tertulia.errors import InputError
from tertulia.exchange.casts.built_in import built_in_casts
from tertulia.exchange.casts.cards import containers, fields
from tertulia.exchange.casts.cards.containers import CardFormat, Package
from tertulia.exchange.casts.saved import SavedCasts, cast_table, persona_table
from tertulia.files import read_bytes, write_private
from tertulia.room import limits
from tertulia.room.cast import Cast, Persona
from tertulia.text.names import fold


@dataclass(frozen=True)
class Imported:
    cast: str
    # Each with its name and its public card.
    personas: list[dict[str, str]]
    notes: list[str]


class OriginalCards:
    def __init__(self, folder: Path, casts: SavedCasts) -> None:
        self._folder, self._casts = folder, casts

    def import_files(self, files: Sequence[tuple[str, bytes]], cast: str | None = None) -> Imported:
        """Imports cards into a new or existing cast. Nothing is saved unless all can be read."""
        cards = [
            (source, file, fields.normalised(containers.unpack(file, source).card, source)["data"])
            for source, file in files
        ]
        if cast is None:
            stem = _cast_name([_name(source, data) for source, _, data in cards])
            free = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
            cast = next(each for each in free if each not in self._casts.names())
        is_known = cast in self._casts.names()
        table = cast_table(self._casts.load(cast) if is_known else Cast(style="fiction"))
        seated: list[dict[str, Any]] = table.setdefault("persona", [])
        added, notes = [], []
        for source, file, data in cards:
            persona = next((each for each in seated if each.get("original") == _key(file)), None)
            if persona is None:
                taken = {
                    fold(n) for each in seated for n in (each["name"], *each.get("aliases", ()))
                }
                wanted = _name(source, data)
                names = (f"{wanted} {n}" if n > 1 else wanted for n in count(1))
                persona = fields.table_from_card(
                    data, next(n for n in names if fold(n) not in taken)
                )
                if isinstance(aliases := persona.get("aliases"), list):
                    persona["aliases"] = [each for each in aliases if fold(str(each)) not in taken]
                if len(persona.get("profile", "")) > limits.PROFILE_CHARACTERS:
                    raise InputError(
                        f"{source} has over {limits.PROFILE_CHARACTERS:,} characters of "
                        "description. Shorten it, or move some into its lorebook."
                    )
                seated.append(persona := persona | {"original": _key(file)})
            added.append({"name": persona["name"], "card": persona.get("card", "")})
            if not fields.name_in(data):
                notes.append(f"{persona['name']}: the card has no name, so it has its file's.")
            if not persona.get("profile"):
                notes.append(f"{persona['name']}: the card describes nobody. Give it a profile.")
            notes += [f"{persona['name']}: {each}" for each in fields.departures(data)]
        if unlaned := [each["name"] for each in added if each["card"] == each["name"]]:
            notes.append(
                f"A card's description stays private, so give {', '.join(unlaned)} a public line "
                "(the lane) for the others to know them by."
            )
        self._casts.save(cast, table)
        for _, file, _ in cards:
            self.keep(file)
        return Imported(cast, added, notes)

    def keep(self, file: bytes) -> None:
        write_private(self._folder / _key(file), file)

    def original(self, persona: Persona) -> bytes | None:
        is_key = re.fullmatch("[0-9a-f]{32}", key := persona.original or "")
        return read_bytes(path) if is_key and (path := self._folder / key).is_file() else None

    def picture(self, persona: Persona) -> bytes | None:
        return self._package(persona).picture

    def card_file(self, persona: Persona, card_format: CardFormat) -> bytes:
        package = self._package(persona)
        card = fields.normalised(package.card, persona.card.name)
        card["data"] = fields.card_data(card["data"], persona_table(persona))
        # Some writers repeat the main fields outside `data`, for older readers.
        card |= {key: card["data"][key] for key in card.keys() & fields.V1}
        return containers.pack(replace(package, card=card), card_format)

    def _package(self, persona: Persona) -> Package:
        file = self.original(persona)
        return containers.unpack(file, persona.card.name) if file else Package({"name": ""})


def _key(file: bytes) -> str:
    return hashlib.sha256(file).hexdigest()[:32]


def _name(source: str, data: dict[str, Any]) -> str:
    name = fields.name_in(data) or fields.name_in({"name": PurePath(source).stem})
    return name[: limits.NAME_CHARACTERS - 3].strip()


def _cast_name(names: Sequence[str]) -> str:
    name = "-".join(re.findall(r"\w+", " ".join(names[:3]).lower()))[:50].strip("-")
    return f"{name}-cards".strip("-") if not name or name in built_in_casts() else name
