"""The producer and the fence on their own, and a user's producer in a room."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tertulia.engine.results import viewer
from tertulia.errors import InputError
from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.rooms import history_of
from tertulia.models.caller import Caller
from tertulia.producer.readers.base import Reader, RulesReader
from tertulia.producer.readers.local.classifiers import Classifiers
from tertulia.producer.readers.local_reader import LocalReader
from tertulia.producer.turn_producer import Produced, TurnProducer
from tertulia.replies.fence.fence import Fence
from tertulia.room import limits, staging
from tertulia.room.card import Card, Presence
from tertulia.room.cast import Cast, Persona, persona_id
from tertulia.room.reading import Stager
from tertulia.room.settings import Settings
from tertulia.room.state import RoomState
from tertulia.room.view import PublicView


@dataclass(frozen=True)
class Slot:
    persona: str
    # The most sentences, which the fence enforces. None is no limit.
    sentences: int | None = None


@dataclass(frozen=True)
class Scene:
    """All that a producer is shown. It holds no profile."""

    # Name -> card, for each persona who is not muted.
    cards: dict[str, str]
    messages: list[Message]
    # What the built-in producer would do.
    suggested: list[Slot]


OwnProducer = Callable[[Scene], Sequence[Slot] | Awaitable[Sequence[Slot]]]


class Producer:
    """Chooses who speaks next, and for how long, with no model call."""

    def __init__(
        self,
        cards: Mapping[str, str],
        *,
        reader: Literal["local", "rules"] = "local",
        seed: int = 0,
    ) -> None:
        names = [limits.checked_name(name, "A name") for name in cards]
        if not 0 < len(names) == len(set(map(persona_id, names))) <= limits.PERSONAS:
            raise InputError(f"Give 1 to {limits.PERSONAS} cards, each under a different name.")
        seated = (Card(persona_id(name), name, card) for name, card in cards.items())
        self._cast = Cast(tuple(map(Persona, seated)))
        self._settings = Settings(producer=reader, seed=seed)
        self._turn_producer = TurnProducer([LocalReader(Classifiers()), RulesReader()])

    async def stage(self, messages: Sequence[Message]) -> list[Slot]:
        """Chooses who answers a person's last message, or who goes on after a persona's."""
        said = [Message.of(each.author, each.role, each.text) for each in messages]
        if not said:
            raise InputError("There is nothing to answer. Give at least one message.")
        log = history_of(said, self._cast, self._settings, is_owed=True)
        room = RoomState.of(log)
        view = room.public_view()
        produced = await self._turn_producer.produce(view, Caller.unlogged(viewer(None)))
        return _slots(produced.staging, view)


def fenced(
    text: str, speaker: str, others: Sequence[str] = (), sentences: int | None = None
) -> str:
    """Cuts a text to the speaker's own words, ending at a whole sentence within the limit."""
    if sentences is not None and sentences < 1:
        raise InputError("Allow at least one sentence.")
    fence = Fence(speaker, others, sentences)
    fence.feed(text)
    return fence.close().text


class OwnTurnProducer(TurnProducer):
    """Lets a user's producer decide a panel's turn, unless someone is in distress."""

    def __init__(self, readers: Sequence[Reader], own: OwnProducer) -> None:
        super().__init__(readers)
        self._own = own

    async def produce(
        self, view: PublicView, caller: Caller, rules: Stager | None = None
    ) -> Produced:
        usual = await super().produce(view, caller, rules)
        if rules or usual.staging.distress_age is not None:
            return usual
        cards = {s.card.name: s.card for s in view.seats if s.presence is not Presence.MUTED}
        messages = [Message(line.name, line.text, line.role) for line in view.lines]
        suggested = _slots(usual.staging, view)
        given = self._own(Scene({n: card.lane for n, card in cards.items()}, messages, suggested))
        chosen = list(await given if inspect.isawaitable(given) else given)
        if chosen == suggested:
            return usual
        names = [each.persona for each in chosen]
        if len(set(names) & cards.keys()) < len(names):
            raise InputError(f"Your producer chose {names}. It may seat each of {[*cards]} once.")
        if any(each.sentences is not None and each.sentences < 1 for each in chosen):
            raise InputError("Your producer must allow each slot at least one sentence.")
        slots = tuple(
            staging.Slot(cards[each.persona].id, "M", "add" if at else "lead", 1, each.sentences)
            for at, each in enumerate(chosen)
        )
        staged = replace(usual.staging, slots=slots, aside=False, why="Your own producer chose.")
        return replace(usual, staging=staged)


def _slots(staged: staging.Staging, view: PublicView) -> list[Slot]:
    return [Slot(view.names[slot.persona], slot.ceiling) for slot in staged.slots]
