"""The standing instructions of whoever just spoke, as the staging rules use them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tertulia.room.instructions import Instruction, Subject
from tertulia.room.reading import Orders, Signs


@dataclass(frozen=True)
class Standing:
    """What holds for whoever just spoke."""

    instructions: tuple[Instruction, ...]

    @classmethod
    def among(cls, everyones: Iterable[Instruction], author: str | None) -> "Standing":
        return cls(tuple(each for each in everyones if author in (each.author, None)))

    def on(self, subject: Subject) -> Instruction | None:
        return next((each for each in self.instructions if each.subject == subject), None)

    @property
    def passed_on(self) -> list[str]:
        return [each.text for each in self.instructions if not each.is_order]


def in_force(signs: Signs, *, tender: bool) -> Orders:
    """This turn's orders, over those that stand."""
    standing = signs.standing_orders
    # "Be brutal" was said of a pitch, not of the bad news that came later.
    if tender and standing.comfort is not False:
        standing = replace(standing, challenge=None)
    return signs.orders.over(standing)


def with_player(
    everyones: Sequence[Instruction], part: Instruction, persona: str
) -> tuple[Instruction, ...]:
    return tuple(replace(each, persona=persona) if each == part else each for each in everyones)
