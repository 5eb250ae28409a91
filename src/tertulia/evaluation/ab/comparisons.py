"""Replays real turns under two settings. Each side is kept as it ends, so a run can be resumed."""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tertulia.engine.home import Home
from tertulia.engine.learning.arms import Arm
from tertulia.engine.room import Room, checked_message
from tertulia.engine.settings import changed
from tertulia.errors import InputError, TertuliaError
from tertulia.evaluation.ab.assistant import as_read, ask_assistant
from tertulia.evaluation.ab.blinding import blinded
from tertulia.evaluation.ab.cases import Case, room_cases, transcript_cases
from tertulia.evaluation.ab.study import Pair, Side, Studies, Study
from tertulia.evaluation.judging.exam import examine
from tertulia.evaluation.judging.judge import Judge, NoVerdict, as_context, as_text
from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.reading import read_transcript
from tertulia.exchange.transcripts.rooms import cast_of, messages_of
from tertulia.files import read_bytes
from tertulia.models.base import LASTING_FAULTS, ModelError
from tertulia.models.budget import Budget
from tertulia.models.caller import Caller, OverBudget
from tertulia.prompts import check_own, own_prompts
from tertulia.review.measures import redundancy
from tertulia.review.repetition import RecentSentences
from tertulia.room import events, limits
from tertulia.room.signals import Notice, Progress, Signal
from tertulia.room.state import RoomState

_MESSAGES_OF_CONTEXT = 6
_READERS = {"auto": ["local", "model"]}


class _Unanswerable(Exception):
    """A model refused the turn, could not hold it, or said nothing."""


@dataclass(frozen=True)
class Source:
    name: str
    # None for a room.
    text: str | None = None


async def cases_in(home: Home, sources: Sequence[Source], cast: str | None = None) -> list[Case]:
    cases: list[Case] = []
    for source in sources:
        if source.text is None:
            room = (await home.open(source.name)).id
            cases += room_cases(room, await home.store.append(room, (), after=0))
            continue
        messages = read_transcript(source.text, source.name)
        seated = home.load_cast(cast or cast_of(messages))
        cases += transcript_cases(messages, seated, home.new_settings({}))
    if not cases:
        raise InputError('There is no turn to replay: it takes a message whose role is "human".')
    return list({case.key: case for case in cases}.values())


def cases_of_questions(home: Home, text: str, source: str, cast: str | None) -> list[Case]:
    """Makes a case of each line, as the first message of a new room."""
    seated, settings = home.load_cast(cast), home.new_settings({})
    questions = dict.fromkeys(checked_message(line) for line in text.split("\n") if line.strip())
    if not questions:
        raise InputError(f"{source} is empty. Write one question a line.")
    asked = ([Message.of("", "human", question)] for question in questions)
    return [case for messages in asked for case in transcript_cases(messages, seated, settings)]


async def begin(
    home: Home, name: str | None, arms: tuple[Arm, Arm], cases: Sequence[Case]
) -> Study:
    """Starts a study, or finds the one that has the same arms and turns."""
    for arm in arms:
        if folder := arm.get("prompts"):
            check_own(Path(folder))
        await home.check_producer(arm.get("producer"))
        changed(_state_at(cases[0]).settings, _settings_of(arm), home.models)
    folders = [Path(arm["prompts"]) for arm in arms if "prompts" in arm]
    prompts = [read_bytes(path) for folder in folders for path in sorted(folder.rglob("*.j2"))]
    basis = _digest(prompts, [case.log[:2] for case in cases if case.room is None][:1])
    digest = _digest(arms, cases[0].key, basis)
    name = limits.checked_name(name or f"ab-{digest}", "The comparison's name")
    new = Study(name, arms, secrets.token_hex(8), basis=basis)
    study = await Studies(home.store).studies.change(name, lambda known: known or new) or new
    if (study.arms, study.basis) != (arms, basis):
        raise InputError(f"“{name}” compares other settings. Choose another --name.")
    return study


async def results(home: Home, name: str | None = None) -> list[tuple[Study, list[Pair]]]:
    """The named comparison, or else every one, with its pairs."""
    kept = Studies(home.store)
    studies = [await kept.named(name)] if name else (await kept.studies.all()).values()
    return [(study, list((await kept.pairs(study)).values())) for study in studies]


async def erase(home: Home, name: str) -> None:
    kept = Studies(home.store)
    await kept.erase(await kept.named(name))


class Comparison:
    def __init__(self, home: Home, study: Study, budget: Budget) -> None:
        self._home, self._budget, self._kept = home, budget, Studies(home.store)
        self.study, self.pairs = study, dict[str, Pair]()
        self._done = self._wanted = 0

    async def run(self, cases: Sequence[Case], turns: int, judge: str | None) -> None:
        """Replays and judges the cases. Earlier spending on the study counts in the budget."""
        if turns < 1:
            raise InputError("A comparison needs at least one turn. Raise --turns.")
        model = self._home.models.get(judge) if judge else None
        if model and self.study.exam and self.study.exam.judge != model.spec:
            raise InputError(f"{self.study.exam.judge} judges this one. Choose another --name.")
        self._budget.spending, self.pairs = self.study.spending, await self._kept.pairs(self.study)
        # Keys are hashes, so this is a fair sample that a resumed run draws again.
        chosen = sorted(cases, key=lambda case: (case.key not in self.pairs, case.key))[:turns]
        self._wanted = len(chosen)
        try:
            if model:
                exam = await examine(model, self._home.store, self._budget)
                self.study = replace(self.study, exam=exam)
            await self._budget.each(chosen, self._try)
        finally:
            await self._kept.studies.put(self.study.name, self.study)

    async def _try(self, case: Case, caller: Caller) -> None:
        if case.key in self.pairs and self.pairs[case.key].is_skipped:
            return
        try:
            await self._complete(case, caller)
        except _Unanswerable:
            await self._keep(case, Pair([], case.room, is_skipped=True))

    async def _complete(self, case: Case, caller: Caller) -> None:
        earlier = self.pairs.get(case.key)
        pair = earlier or Pair(messages_of(_state_at(case))[-_MESSAGES_OF_CONTEXT:], case.room)
        a, b = pair.sides
        if a is None:
            a = await self._replay(case, self.study.arms[0], pair.context, caller)
            pair = await self._keep(case, replace(pair, sides=(a, b)))
        if b is None:
            b = await self._replay(case, self.study.arms[1], pair.context, caller)
            pair = await self._keep(case, replace(pair, sides=(a, b)))
        if (exam := self.study.exam) and not pair.was_judged:
            judge = Judge(self._home.models.get(exam.judge), caller)
            context = as_context(pair.context)
            texts = [as_text(blinded(self.study.arms, each.replies)) for each in (a, b)]
            with suppress(NoVerdict):
                if exam.can_compare:
                    pair = replace(pair, judged=await judge.compare(context, *texts))
                if exam.can_score:
                    scores = [await judge.scores(context, t, ["concision", "voice"]) for t in texts]
                    sides = replace(a, scores=scores[0]), replace(b, scores=scores[1])
                    pair = replace(pair, sides=sides)
            await self._keep(case, replace(pair, was_judged=True))
        self._done += 1
        caller.show(Progress(f"Compared {self._done} of {self._wanted} turns"))

    async def _keep(self, case: Case, pair: Pair) -> Pair:
        self.pairs[case.key] = pair
        await self._kept.keep(self.study, case.key, pair)
        await self._kept.studies.put(self.study.name, self.study)
        return pair

    async def _replay(self, case: Case, arm: Arm, context: list[Message], caller: Caller) -> Side:
        def show(signal: Signal) -> None:
            if isinstance(signal, Progress) or (isinstance(signal, Notice) and signal.urgent):
                caller.show(signal)

        async with self._home.scratch_room(case.log[: case.length]) as room:
            if room.state.open_turn:
                await room.log(events.TurnClosed("answered"))
            await room.change(**_settings_of(arm))
            with own_prompts(Path(arm["prompts"]) if "prompts" in arm else None):
                if "assistant" in arm:
                    return await self._as_assistant(room, context, caller)
                turn = await room.carry_on_for(caller, show)
            producer = room.state.settings.producer
        if turn.over_budget:
            raise OverBudget(turn.why)
        if turn.failures and all(each.fault in LASTING_FAULTS for each in turn.failures):
            raise _Unanswerable
        if turn.status not in ("answered", "held") or turn.failures:
            # A provider's failure is no fault of the setting.
            raise TertuliaError(turn.failures[0].message if turn.failures else turn.why)
        return _side(
            context, as_read(turn), turn.producer not in _READERS.get(producer, [producer])
        )

    async def _as_assistant(self, room: Room, context: list[Message], caller: Caller) -> Side:
        await room.ready()
        model = self._home.models.get(room.state.settings.model)
        try:
            reply = await ask_assistant(room.state, model, caller)
        except ModelError as error:
            raise _Unanswerable if error.fault in LASTING_FAULTS else error from None
        if not reply.text:
            raise _Unanswerable
        return _side(context, [reply], fell_back=False)


def _side(context: list[Message], replies: list[Message], fell_back: bool) -> Side:
    recent = RecentSentences()
    heard = [recent.hear(each.text) for each in (*context, *replies)]
    return Side(replies, redundancy(heard[len(context) :]), fell_back)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:6]


def _state_at(case: Case) -> RoomState:
    return RoomState.of(case.log[: case.length])


def _settings_of(arm: Arm) -> Arm:
    return {name: value for name, value in arm.items() if name not in ("prompts", "assistant")}
