"""What a classifier or a model finds in a message, in any language."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from tertulia.room.instructions import InstructionChanges
from tertulia.room.reading import Orders
from tertulia.room.staging import Pressure

Label = Literal[
    "shorter",
    "briefly",
    "longer",
    "deeper",
    "usual_length",
    "document",
    "blunt",
    "gentle",
    "plain",
    "expert",
    "recap",
    "verdict",
    "more_ideas",
    "go_on",
    "everyone",
    "goodbye",
    "pushback",
]
LABELS: tuple[Label, ...] = get_args(Label)

_AT_THE_START = ("shorter", "briefly", "deeper", "blunt", "gentle", "plain", "expert", "everyone")

_ORDERS: dict[Label, dict[str, Any]] = {
    "shorter": {"length": "shorter"},
    "briefly": {"length": "briefly"},
    "longer": {"length": "longer"},
    "deeper": {"length": "deeper"},
    "usual_length": {"length": "usual"},
    "document": {"artifact": True},
    "blunt": {"challenge": 4},
    "gentle": {"challenge": 0, "comfort": True},
    "plain": {"altitude": "plain"},
    "expert": {"altitude": "expert"},
    "recap": {"closure": "recap"},
    "verdict": {"closure": "synthesise"},
    "more_ideas": {"closure": "diverge"},
}


@dataclass(frozen=True)
class Judged:
    """Where a field is None, the wording decides."""

    labels: tuple[Label, ...] = ()
    # An order that the wording suggests and the labels lack was not given. True for a model.
    is_complete: bool = False
    # The message is no more than its labels say, and brings no subject of its own.
    is_bare: bool | None = None
    # The ids of the personas who are asked to answer.
    called: tuple[str, ...] = ()
    sentences: int | None = None
    pressure: Pressure | None = None
    changes_document: bool | None = None
    instructions: InstructionChanges | None = None

    def before_any_reply(self) -> "Judged":
        """Without the labels that need something to have been said."""
        kept = tuple(label for label in self.labels if label in _AT_THE_START)
        return replace(self, labels=kept, is_bare=bool(kept and self.is_bare))

    @property
    def orders(self) -> Orders:
        given = {k: v for label in self.labels for k, v in _ORDERS.get(label, {}).items()}
        return Orders(**given, sentences=self.sentences)
