"""The `model` reader: one call to a utility model.

Only names from the roster, labels, numbers and the person's own words are taken from its answer, so
none of its words reach a persona or the user.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, Field

from tertulia.errors import TertuliaError
from tertulia.models.ask import Answer, Malformed, ask, read_json
from tertulia.models.base import Model
from tertulia.models.caller import Caller
from tertulia.models.deadlines import seconds_in
from tertulia.models.request import Form, Request
from tertulia.producer.readers.base import Reader
from tertulia.producer.readers.labels import LABELS, Judged, Label
from tertulia.producer.readers.wording.cues import named_person, read_cues, with_follow_up
from tertulia.producer.readers.wording.instructions import INSTRUCTION_CHARACTERS, standing_before
from tertulia.producer.readers.wording.signs import completed
from tertulia.producer.standing import Standing
from tertulia.prompts import render
from tertulia.room.instructions import Instruction, InstructionChanges
from tertulia.room.mode import MODES, Mode
from tertulia.room.reading import Impression, Reading
from tertulia.room.staging import Pressure
from tertulia.room.view import Line, PublicView
from tertulia.text.fitting import clipped, fit_all
from tertulia.text.length import estimate_tokens
from tertulia.text.names import fold
from tertulia.text.prose import abridged
from tertulia.text.thoughts import without_thoughts

DEADLINE = 6.0
DEADLINE_VARIABLE = "TERTULIA_PRODUCER_TIMEOUT"
# An embedded model needs this long just to read the prompt.
_DEADLINE_OF_A_SMALL_MODEL = 60.0
_LINES = 8
_REPLY_TOKENS = 400
_MOST_PAST_TOKENS, _MOST_NEW_TOKENS = 1200, 8000

_Mode = Annotated[Mode, BeforeValidator(lambda label: str(label).strip().lower())]
_Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v or [])]
_Orders = Annotated[list[Label], BeforeValidator(lambda v: [e for e in v or () if e in LABELS])]


class _Labels(Form):
    mode: _Mode
    second_mode: Annotated[_Mode | None, BeforeValidator(lambda v: v if v in MODES else None)] = (
        None
    )
    speakers: _Names = Field([])
    addressed: _Names = Field([])
    split: bool = False
    tender: bool = False
    distress: bool = False
    emergency: bool = False
    review: bool = False
    orders: _Orders = Field([])
    sentences: int = 0
    is_bare: bool = False
    pressure: Pressure = "none"
    changes_document: bool = False
    standing: _Names = Field([])
    withdrawn: _Names = Field([])
    role_play: bool = False


def deadline(usual: float = DEADLINE) -> float:
    return seconds_in(DEADLINE_VARIABLE, usual)


class ModelReader:
    name = "model"

    def __init__(self, get_model: Callable[[str], Model], simpler: Reader) -> None:
        self._get_model, self._simpler = get_model, simpler

    async def prepare(self, view: PublicView, caller: Caller) -> float:
        traits = await caller.prepare(self._model(view))
        return deadline(_DEADLINE_OF_A_SMALL_MODEL if traits.small else DEADLINE)

    async def read(self, view: PublicView, caller: Caller) -> Reading:
        if not view.messages:
            return completed(view, read_cues(view))
        model = self._model(view)
        request = _request(view, window := (await caller.prepare(model)).window)
        # When it is only a second opinion, it is not worth a second wait.
        tries = 2 if view.settings.producer == "model" else 1
        try:
            found = await ask(caller, model, request, _Labels, partial(_read, view), tries=tries)
        except Malformed:
            raise TertuliaError(f"{model.spec} gave no usable reading") from None
        if not isinstance(found, Reading):
            return await self._led_by(found, view, caller)
        if estimate_tokens(view.text) > _space(window) and not found.distress:
            # The model saw only the ends of the message, and danger may be anywhere in it.
            simpler = await self._led_by([], view, caller)
            return simpler if simpler.distress else found
        return found

    async def _led_by(self, ranked: list[str], view: PublicView, caller: Caller) -> Reading:
        """Names say nothing of mode or distress, so the simpler reader judges those."""
        try:
            await self._simpler.prepare(view, caller)
        except TertuliaError:
            seen = Impression({mode: float(mode == "other") for mode in MODES}, _shares(ranked))
            return completed(view, replace(read_cues(view), impression=seen))
        reading = await self._simpler.read(view, caller)
        if reading.distress or not (reading.impression and ranked):
            return reading
        return replace(reading, impression=replace(reading.impression, relevance=_shares(ranked)))

    def _model(self, view: PublicView) -> Model:
        return self._get_model(view.settings.producer_model or view.settings.model)


def _space(window: int) -> int:
    """For the new messages."""
    return min(_MOST_NEW_TOKENS, window // 4)


def _request(view: PublicView, window: int) -> Request:
    cards = [seat.card for seat in view.seats]
    brief = clipped(view.settings.brief, 200)[0]
    system = render("reader", "en", cards=cards, brief=brief, examples=view.learning.examples)
    past = _fitted(view.before[-_LINES:], min(_MOST_PAST_TOKENS, window // 8))
    new = _fitted(view.messages[-_LINES:], _space(window))
    people, standing = list(view.humans.values()), [each.text for each in _standing(view)]
    cue = render(
        "reader_turn",
        "en",
        people=people,
        past=past,
        new=new,
        standing=standing,
        documents=[abridged(each.subject) for each in view.written[-3:]],
    )
    return Request(system, (), cue, _REPLY_TOKENS, purpose="producer")


def _standing(view: PublicView) -> tuple[Instruction, ...]:
    return Standing.among(standing_before(view), view.messages[-1].author).instructions


def _fitted(lines: Sequence[Line], tokens: int) -> list[tuple[str, str]]:
    texts = fit_all([line.text for line in lines], tokens)
    return [(line.name, text) for line, text in zip(lines, texts, strict=True)]


def _read(view: PublicView, answer: Answer) -> Reading | list[str]:
    """A whole reading, or the personas in an answer that only names some."""
    return _only_names(view, answer.text) or _reading(view, read_json(answer.text, _Labels))


def _id_of(view: PublicView, name: str) -> str | None:
    bare = name.replace("\\", "").strip(" -*_`'\".。[]")
    return next(filter(None, map(view.roster.find, (name, bare, bare.replace("_", " ")))), None)


def _only_names(view: PublicView, answer: str) -> list[str]:
    """The personas in an answer that holds nothing else. A name in prose is no choice."""
    names = re.split(r"[,，、\n]", without_thoughts(answer).strip())
    found = [_id_of(view, name) for name in names if name.strip()]
    personas = [key for key in found if key and key not in view.humans]
    return list(dict.fromkeys(personas)) if personas == found else []


def _shares(ranked: list[str]) -> dict[str, float]:
    weights = {key: 0.5**place for place, key in enumerate(ranked)}
    return {key: weight / sum(weights.values()) for key, weight in weights.items()}


def _reading(view: PublicView, answer: _Labels) -> Reading:
    def ids(names: list[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, (_id_of(view, name) for name in names))))

    ranked = [key for key in ids(answer.speakers) if key not in view.humans]
    if answer.speakers and not ranked:
        raise Malformed("“speakers” must hold advisers' names, exactly as listed")
    author, said = view.messages[-1].author, answer.model_fields_set
    addressed = [key for key in ids(answer.addressed) if key != author]
    personas = tuple(key for key in addressed if key not in view.humans)
    person = None if personas else next(iter(addressed), None)

    def gate(view: PublicView, line: Line) -> str | None:
        return named_person(view, line) or (person if line.author == author else None)

    reading = read_cues(view, gate)
    reading = with_follow_up(view, reading)
    # An @ decides. A bare name may be only talk about that persona, which the model can tell.
    is_open = "@" not in fold(view.text) and not (view.messages[1:] or reading.go_on)
    if personas and (is_open or reading == Reading()):
        reading = Reading(addressed=personas)
    elif is_open and "addressed" in said and not (reading.aside or reading.follows_up):
        reading = replace(reading, addressed=())
    modes = dict.fromkeys(MODES, 0.0)
    modes[answer.mode] += 0.6
    modes[answer.second_mode or answer.mode] += 0.4
    in_danger = answer.distress or answer.emergency
    flags = answer.split, answer.tender, in_danger, answer.review, answer.emergency
    seen = Impression(modes, _shares(ranked), *flags)
    given = (each.strip() for each in answer.standing if len(each) <= INSTRUCTION_CHARACTERS)
    withdrawn = (each for each in _standing(view) if each.text in answer.withdrawn)
    # A field that the model left out is read from the wording.
    judged = Judged(
        tuple(answer.orders),
        is_complete="orders" in said,
        is_bare=answer.is_bare,
        sentences=answer.sentences if answer.sentences > 0 else None,
        pressure=answer.pressure if "pressure" in said else None,
        changes_document=answer.changes_document if "changes_document" in said else None,
        instructions=InstructionChanges(
            tuple(filter(None, given)), tuple(withdrawn), answer.role_play
        ),
    )
    reading = replace(reading, impression=seen, distress_age=0 if in_danger else None)
    return completed(view, reading, judged)
