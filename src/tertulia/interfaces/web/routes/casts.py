"""The casts that a room can be made with."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from fastapi import APIRouter

from tertulia.errors import InputError
from tertulia.exchange.casts.built_in import built_in_casts
from tertulia.interfaces.web.access import OwnedHome
from tertulia.interfaces.web.bodies import Body
from tertulia.room.cast import Cast, Lore, Style

router = APIRouter(prefix="/api/casts", tags=["casts"])


class PersonaForm(Body):
    """A persona. Only the name, the card, the aliases and the greeting are public."""

    name: str
    card: str
    aliases: tuple[str, ...] = ()
    profile: str = ""
    positions: tuple[str, ...] = ()
    red_lines: tuple[str, ...] = ()
    model: str | None = None
    ceiling: int | None = None
    tools: tuple[str, ...] = ()
    greeting: str = ""
    lore: tuple[Lore, ...] = ()
    original: str | None = None


class CastForm(Body):
    style: Style = "advice"
    examples: tuple[str, ...] = ()
    personas: list[PersonaForm]

    @classmethod
    def of(cls, cast: Cast) -> Self:
        personas = [
            PersonaForm.model_validate(
                vars(p) | {"name": p.card.name, "card": p.card.lane, "aliases": p.card.aliases}
            )
            for p in cast.personas
        ]
        return cls(style=cast.style, examples=cast.examples, personas=personas)

    def as_file(self) -> dict[str, Any]:
        table = self.model_dump(mode="json", exclude_defaults=True)
        table["persona"] = table.pop("personas")
        return table


@dataclass(frozen=True)
class CardView:
    name: str
    card: str


@dataclass(frozen=True)
class CastSummary:
    name: str
    built_in: bool
    style: Style = "advice"
    examples: tuple[str, ...] = ()
    personas: tuple[CardView, ...] = ()


# These read and parse files, so they are plain functions, which run in a thread.
@router.get("")
def list_casts(live_home: OwnedHome) -> list[CastSummary]:
    """List the casts. One that cannot be read has no personas, and says why when it is opened."""
    summaries = []
    for name in live_home.home.saved_casts.names():
        cast = Cast()
        with suppress(InputError):
            cast = live_home.home.saved_casts.load(name)
        cards = tuple(CardView(each.card.name, each.card.lane) for each in cast.personas)
        is_built_in = name in built_in_casts()
        summaries.append(CastSummary(name, is_built_in, cast.style, cast.examples, cards))
    return summaries


@router.get("/{name}")
def show_cast(live_home: OwnedHome, name: str) -> CastForm:
    return CastForm.of(live_home.home.saved_casts.load(name))


@router.put("/{name}", status_code=204)
def save_cast(live_home: OwnedHome, name: str, cast: CastForm, new: bool = False) -> None:
    """Save a cast. With `new`, a name that is taken is refused."""
    live_home.home.saved_casts.save(name, cast.as_file(), is_new=new)


@router.delete("/{name}", status_code=204)
async def delete_cast(live_home: OwnedHome, name: str) -> None:
    live_home.home.saved_casts.delete(name)
