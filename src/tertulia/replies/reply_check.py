"""Holds a bubble's opening back until it is known neither to cave nor to echo."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from tertulia.languages import assent
from tertulia.languages.repetition import gives_way
from tertulia.material.recall.novelty import Novelty
from tertulia.models.base import Model
from tertulia.models.caller import Caller
from tertulia.replies.caving_check import Outcome, outcome_of
from tertulia.replies.stances import as_view, stance_of
from tertulia.room.events import Event, Noticed, Withheld
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.length import words
from tertulia.text.sentences import split_sentences
from tertulia.text.terms import terms

Cause = Literal["repeat", "assent", "caving"]
Verdict = Literal["pass", "wait"] | Cause

_OPENING_SENTENCES = 2
_EARLIER_LINES = 12
_SENTENCES_COMPARED = 60
_WORDS_THAT_START_A_COPY = 4
_TERMS_THAT_NAME_A_REASON = 2
# Each bubble is compared with the same latest ones.
_split = lru_cache(maxsize=4096)(split_sentences)


def refused_try(room: RoomState, slot: Slot) -> Withheld | None:
    tries = (each for each in room.turns[-1].withheld if each.persona == slot.persona)
    return next((each for each in tries if each.cause != "outdone"), None)


class ReplyCheck:
    """Checks one try at one bubble for caving and for repetition."""

    def __init__(
        self,
        room: RoomState,
        slot: Slot,
        novelty: Novelty,
        unlogged: Sequence[str] = (),
        asking: tuple[Model, Caller] | None = None,
    ) -> None:
        """`unlogged` are this turn's bubbles that the room's state does not hold yet.

        `asking` is a model that can judge caving by its meaning. Without it the wording decides.
        """
        may_ask = room.settings.producer in ("auto", "model")
        self._asking = asking if may_ask and room.turns[-1].staging.pressure == "pushback" else None
        self._outcome: Outcome | None = None
        self._room, self._slot, self._novelty = room, slot, novelty
        self._turn = turn = room.turns[-1]
        self._is_last_try = refused_try(room, slot) is not None
        is_disputed = turn.staging.pressure in ("pushback", "argument")
        self._stance = stance_of(room, slot.persona) if is_disputed else None
        self._is_owed = slot.role == "lead" or _is_owed(room, slot)
        self._checks_echo = (
            room.settings.echo_check
            and slot.ceiling is not None
            and not (slot.continues or turn.staging.distress or turn.staging.condenses)
            # Neither a summary nor a goodbye has anything new to say.
            and turn.staging.closure not in ("recap", "farewell")
            and not (self._is_owed and self._is_last_try)
        )
        self._is_first = not turn.replies and not unlogged
        lines = room.lines[-_EARLIER_LINES:] if self._checks_echo else []
        earlier = [line for line in lines if line.role == "persona" and line not in turn.replies]
        self._said = _sentences([*(line.text for line in turn.replies), *unlogged])
        self._background = _sentences(line.text for line in (*earlier, *turn.messages))

    async def judge(self, sentences: Sequence[str], draft: str, *, is_whole: bool) -> Verdict:
        """Decides whether the `draft` may be shown. `sentences` are its finished ones."""
        if assent.is_pass_mark(draft):
            return "assent"
        verdict = await self._caving(sentences, is_whole)
        if verdict == "pass" and self._checks_echo:
            return await self._echo(sentences, draft, is_whole)
        return verdict

    async def novelty_of(self, text: str) -> float:
        if assent.is_bare_assent(text):
            return -1
        return await self._novelty.of(text, self._said, self._background)

    def refusal(self, text: str, cause: Cause) -> Withheld | None:
        """The event that withholds a bubble, or None if it must stand, cut to one line."""
        name = self._room.cast.persona(self._slot.persona).card.name
        if assent.is_pass_mark(text):
            is_dropped = self._is_last_try or not self._is_owed
            return Withheld(self._slot.persona, name, text, cause, is_dropped)
        has_echoed_twice = self._is_last_try and cause != "caving"
        if has_echoed_twice and self._room.settings.attendance == "everyone":
            return None
        return Withheld(self._slot.persona, name, text, cause, dropped=self._is_last_try)

    def consequences(self, text: str) -> list[Event]:
        """The events that follow from saying this text: a changed view goes on record."""
        if not self._stance:
            return []
        gave_way = self._gives_way(split_sentences(text))
        if not gave_way and self._turn.staging.pressure != "argument":
            return []
        moved: list[Event] = [replace(self._stance, view=as_view(text))]
        if gave_way and not self._names_reason(text):
            name = self._room.cast.persona(self._slot.persona).card.name
            moved.append(Noticed(f"{name} gave way without saying why.", urgent=True))
        return moved

    async def _caving(self, sentences: Sequence[str], is_whole: bool) -> Verdict:
        # A second try stands, with a notice: the persona may simply have been wrong.
        if not self._stance or self._is_last_try:
            return "pass"
        if self._asking and self._outcome in (None, "caves"):
            # An opening that caves is judged again when whole, as its reason may follow.
            if not is_whole and (self._outcome or len(sentences) < _OPENING_SENTENCES):
                return "wait"
            objection = " ".join(line.text for line in self._turn.messages)
            said = self._stance.view, objection, " ".join(sentences)
            self._outcome = await outcome_of(*self._asking, *said)
            self._asking = self._asking if self._outcome else None
        if self._outcome:
            return "pass" if self._outcome != "caves" else "caving" if is_whole else "wait"
        if not is_whole and all(map(assent.is_apology, sentences)):
            return "wait" if len(sentences) < _OPENING_SENTENCES else "pass"
        if not self._gives_way(sentences) or self._names_reason(" ".join(sentences)):
            return "pass"
        return "caving" if is_whole else "wait"

    def _gives_way(self, sentences: Sequence[str]) -> bool:
        if self._outcome:
            return self._outcome != "holds"
        return gives_way(sentences, split_sentences(self._stance.view) if self._stance else [])

    def _names_reason(self, text: str) -> bool:
        if self._outcome == "reconsiders" or assent.gives_reason(text):
            return True
        if self._turn.staging.pressure != "argument" or not self._stance:
            return False
        brought = {term for line in self._turn.messages for term in terms(line.text[:2000])}
        new = brought - set(terms(f"{self._stance.question} {self._stance.view}"))
        return len(new & set(terms(text))) >= _TERMS_THAT_NAME_A_REASON

    async def _echo(self, sentences: Sequence[str], draft: str, is_whole: bool) -> Verdict:
        if self._is_owed and self._is_first and not self._may_be_a_copy(draft):
            return "pass"
        opening = sentences[:_OPENING_SENTENCES]
        assents = [each for each in opening if assent.is_bare_assent(each)]
        may_agree = self._slot.role == "concur" or self._turn.staging.in_scene
        if may_agree and opening and assent.is_pleasing(opening[0]):
            return "pass"
        for sentence in opening:
            if await self.novelty_of(sentence) > 0:
                return "pass"
        if not is_whole and len(opening) < _OPENING_SENTENCES:
            return "wait"
        return "assent" if len(assents) == len(opening) else "repeat"

    def _may_be_a_copy(self, draft: str) -> bool:
        """Whether a draft starts like an earlier sentence. Only that delays a first answer."""
        start = words(draft)[:_WORDS_THAT_START_A_COPY]
        openings = (words(each)[: len(start)] for each in self._background)
        return not self._stance and start in openings


def _sentences(texts: Iterable[str]) -> list[str]:
    return [each for text in texts for each in _split(text[:2000])][-_SENTENCES_COMPARED:]


def _is_owed(room: RoomState, slot: Slot) -> bool:
    """Whether the persona was asked to answer, or stands in for a lead that failed."""
    turn = room.turns[-1]
    has_no_lead = any(s.role == "lead" and s.persona in turn.silent for s in turn.staging.slots)
    is_asked = turn.staging.asks_each or slot.persona in (*turn.staging.addressed, *turn.called)
    return is_asked or has_no_lead
