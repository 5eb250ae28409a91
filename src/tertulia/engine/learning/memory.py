"""What is remembered of each person. A guest has no name outside a room, and so no memory."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from tertulia.errors import InputError
from tertulia.producer.readers.wording.orders import given_in
from tertulia.room import events, limits
from tertulia.room.cast import human_id
from tertulia.room.learning import Learning, Nudge, Step
from tertulia.room.mode import Mode
from tertulia.room.state import RoomState
from tertulia.store.notes import Notes
from tertulia.store.store import Store
from tertulia.text.sentences import split_sentences

# Lever -> the words for a step down, none, and a step up.
WORDS = {
    "length": ("short", "usual", "long"),
    "voices": ("few", "usual", "many"),
    "challenge": ("gentle", "usual", "tough"),
}
FACTS, FACT_CHARACTERS = 20, 300

_ROOMS_FOR_A_PREFERENCE = 2
_EXAMPLES, _EXAMPLE_CHARACTERS = 5, 200
_REMEMBER = re.compile(
    r"(?:please,? )?remember(?:(?: this)?: *|,? that (?=(?:i|my|we|our)\b)| (?=(?:i|my)\b))"
    r"([^?？]+)"
    r"|请?记住[:：，, ]*(我[^?？]+)",
    re.I,
)
_FOR_GOOD = re.compile(
    r"(?:^|(?<=[.!,] )|(?<=please ))always\b|\b(?:from now on|in future|i prefer)\b|以后|今后", re.I
)


@dataclass(frozen=True)
class Memory:
    name: str
    preferences: Nudge = field(default_factory=Nudge)
    facts: tuple[str, ...] = ()
    # Lever -> the step that was last asked for, and the rooms in which it was.
    asked: dict[str, tuple[Step, tuple[str, ...]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Example:
    text: str
    mode: Mode


@dataclass(frozen=True)
class MemoryView:
    name: str
    preferences: dict[str, str]
    facts: list[str]
    examples: list[str]


def fact_in(room: RoomState, human: str, message: str) -> str | None:
    if human in room.guests or room.cast.style == "fiction":
        return None
    return _fact_in(message)


def _fact_in(message: str) -> str | None:
    # A long message is a paste, whose sentences are not the person's own.
    sentences = split_sentences(message) if len(message) <= 3 * FACT_CHARACTERS else ()
    found = next(filter(None, (_REMEMBER.fullmatch(each.strip()) for each in sentences)), None)
    return found and " ".join((found[1] or found[2]).split())[:FACT_CHARACTERS]


def worded_nudge(nudge: Nudge) -> dict[str, str]:
    return {lever: WORDS[lever][step + 1] for lever, step in vars(nudge).items()}


def with_words(nudge: Nudge, words: dict[str, str | None]) -> Nudge:
    for lever, word in words.items():
        if word is not None:
            if word not in WORDS.get(lever, ()):
                raise InputError(f"{lever} is one of {', '.join(WORDS.get(lever, WORDS))}.")
            nudge = replace(nudge, **{lever: WORDS[lever].index(word) - 1})  # type: ignore[arg-type]
    return nudge


class Memories:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._memories = Notes(store, "memory", Memory)
        self._examples = Notes(store, "example", Example)

    async def of(self, name: str) -> Memory:
        return await self._memories.get(human_id(name)) or Memory(name)

    async def examples_of(self, name: str) -> list[Example]:
        return list((await self._examples.all(human_id(name))).values())[-_EXAMPLES:]

    async def view(self, name: str) -> MemoryView:
        memory, examples = await self.of(name), await self._examples.all(human_id(name))
        texts = [each.text for each in examples.values()]
        return MemoryView(name, worded_nudge(memory.preferences), list(memory.facts), texts)

    async def learning_for(self, room: RoomState) -> Learning:
        """The memory of a room's only person. With others there it would affect them or leak."""
        if len(room.people) != 1 or room.guests - room.absent or room.cast.style == "fiction":
            return Learning()
        (name,) = room.people.values()
        memory = await self.of(name)
        examples = await self.examples_of(name) if room.settings.producer == "model" else []
        return Learning(memory.preferences, memory.facts, tuple((e.text, e.mode) for e in examples))

    async def edit(
        self, name: str, facts: list[str] | None = None, **preferences: str | None
    ) -> Memory:
        if facts is not None and len(facts) > FACTS:
            raise InputError(f"At most {FACTS} facts are remembered. Forget one first.")
        checked = [limits.checked_text(each, "A fact", FACT_CHARACTERS) for each in facts or ()]

        def edited(memory: Memory) -> Memory:
            asked = {
                lever: each for lever, each in memory.asked.items() if not preferences.get(lever)
            }
            kept = memory.facts if facts is None else tuple(dict.fromkeys(checked))
            return Memory(name, with_words(memory.preferences, preferences), kept, asked)

        memory = await self._change(name, edited)
        await self._store.scrub()
        return memory

    async def erase(self, name: str) -> None:
        await self._memories.erase(human_id(name))
        await self._examples.erase(human_id(name))

    async def observe(self, room_id: str, room: RoomState, message: events.HumanSpoke) -> None:
        """Remembers facts, and instructions that are given in two rooms or "from now on"."""
        if message.author in room.guests or room.cast.style == "fiction":
            return
        fact, text = fact_in(room, message.author, message.text), message.text[:FACT_CHARACTERS]
        orders = given_in(room.public_view(), _FOR_GOOD.sub(",", text))
        lengths: dict[object, Step] = {"shorter": -1, "longer": 1, "deeper": 1}
        challenges: dict[object, Step] = {0: -1, 4: 1}
        steps = {
            "length": lengths.get(orders.length),
            "challenge": challenges.get(orders.challenge),
        }

        def taught(memory: Memory) -> Memory:
            for lever, step in steps.items():
                if step:
                    memory = _asked(memory, lever, step, room_id, bool(_FOR_GOOD.search(text)))
            facts = dict.fromkeys([*memory.facts, *([fact] if fact else [])])
            return replace(memory, facts=tuple(facts)[-FACTS:])

        if fact or any(steps.values()):
            await self._change(message.name, taught)

    async def forget_room(self, room_id: str, said: Sequence[events.HumanSpoke]) -> None:
        """Forgets what a room taught, before it is erased. Its examples go with the room."""
        await self._forget_facts(said, still_stored=True)
        for memory in (await self._memories.all()).values():
            if any(room_id in rooms for _, rooms in memory.asked.values()):
                await self._change(memory.name, lambda old: _without_room(old, room_id))

    async def forget_message(self, room_id: str, message: events.HumanSpoke) -> None:
        """Forgets what a message taught, after it has been erased."""
        await self._forget_facts([message], still_stored=False)
        for key, example in (await self._examples.all()).items():
            if room_id in key and example.text == message.text[:_EXAMPLE_CHARACTERS]:
                await self._examples.change(key, lambda _: None)
        await self._store.flush()

    async def _forget_facts(self, said: Sequence[events.HumanSpoke], *, still_stored: bool) -> None:
        """Forgets the facts in these messages, unless another message also asked for them."""
        found = await asyncio.to_thread(lambda: [(e.name, _fact_in(e.text)) for e in said])
        for (name, fact), times in Counter(found).items():
            if fact and fact in (await self.of(name)).facts:
                others = await self._store.said(max(fact.split(), key=len))
                asked = sum((e.name, _fact_in(e.text)) == (name, fact) for e in others)
                if asked <= times * still_stored:
                    await self._change(name, partial(_without_fact, fact))

    async def note_rating(self, room_id: str, room: RoomState, human: str, item: int) -> None:
        """Keeps a person's own turn as an example for the `model` reader, if they liked it."""
        held = (t for t in reversed(room.turns) if any(line.seq == item for line in t.replies))
        turn = room.closed.get(item) or next(held, None)
        own = [line for line in turn.messages if line.author == human] if turn else []
        if turn and own and human not in room.guests and turn.staging.distress_age is None:
            is_liked = (
                room.ratings[human][item] in ("up", "helped") and turn.staging.mode != "other"
            )
            example = Example(own[-1].text[:_EXAMPLE_CHARACTERS], turn.staging.mode)
            began = room.timeline[0].time
            key = f"{human_id(room.humans[human])} {began:.0f} {room_id} {turn.answers:09}"
            await self._examples.change(key, lambda _: example if is_liked else None, room_id)

    async def _change(self, name: str, change: Callable[[Memory], Memory]) -> Memory:
        memory = await self._memories.change(
            human_id(name), lambda old: change(old or Memory(name))
        )
        return memory or Memory(name)


def _without_fact(fact: str, memory: Memory) -> Memory:
    return replace(memory, facts=tuple(each for each in memory.facts if each != fact))


def _without_room(memory: Memory, room: str) -> Memory:
    """The memory without the preferences that only this room taught."""
    asked = {
        lever: (step, left)
        for lever, (step, rooms) in memory.asked.items()
        if (left := tuple(each for each in rooms if each != room))
    }
    untaught: dict[str, Step] = dict.fromkeys(memory.asked.keys() - asked.keys(), 0)
    return replace(memory, preferences=replace(memory.preferences, **untaught), asked=asked)


def _asked(memory: Memory, lever: str, step: Step, room: str, is_for_good: bool) -> Memory:
    """Records a request. Asking for the opposite of a preference cancels it."""
    earlier, rooms = memory.asked.get(lever, (step, ()))
    rooms = tuple(dict.fromkeys([*(rooms if earlier == step else ()), room]))
    is_settled = is_for_good or len(rooms) >= _ROOMS_FOR_A_PREFERENCE
    now: Step = step if is_settled or getattr(memory.preferences, lever) == step else 0
    asked = memory.asked | {lever: (step, rooms[-_ROOMS_FOR_A_PREFERENCE:])}
    return replace(memory, preferences=replace(memory.preferences, **{lever: now}), asked=asked)
