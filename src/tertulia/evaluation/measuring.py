"""Reviews, trends and experiments' results. Only a judge that is asked for makes a model call."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tertulia.engine.home import Home
from tertulia.engine.learning.outcomes import every_outcome, every_room
from tertulia.errors import InputError
from tertulia.evaluation.experiment_results import participants, result_sheet
from tertulia.evaluation.judging.exam import examine
from tertulia.evaluation.judging.scoring import Exchange, Scores, axis_sheet, exchanges_in, scored
from tertulia.evaluation.trends import exchange_of, lesson_sheets, trend_sheets
from tertulia.exchange.sheets import Sheet
from tertulia.exchange.transcripts.message import Message
from tertulia.models.budget import Budget

JUDGED_TURNS = 40


@dataclass(frozen=True)
class Judging:
    model: str
    budget: Budget
    # The most turns to score. They are sampled evenly.
    turns: int = JUDGED_TURNS


async def judge_sheet(
    home: Home, messages: Sequence[Message], room: str | None, judging: Judging
) -> Sheet:
    return axis_sheet(*await _scores(home, exchanges_in(messages, room), judging))


async def trends(home: Home, judging: Judging | None = None) -> list[Sheet]:
    outcomes = await every_outcome(home.store)
    scores, notes = await _scores(home, map(exchange_of, outcomes), judging)
    sheets = [
        *trend_sheets(outcomes, scores),
        *lesson_sheets(outcomes, await home.lessons.learned()),
    ]
    return [*sheets, Sheet("The judge", notes=notes)] if notes else sheets


async def experiment_results(home: Home, judging: Judging | None = None) -> list[Sheet]:
    experiments = await home.experiments.all()
    rooms = [each async for each in every_room(home.store)] if experiments else []
    sheets = []
    for experiment in reversed(experiments):
        people = participants(experiment, rooms)
        turns = [exchange_of(turn) for one in people for room in one.rooms for turn in room]
        scores, notes = await _scores(home, turns, judging)
        sheets.append(result_sheet(experiment, people, scores, time.time()))
        sheets[-1].notes.extend(notes)
    return sheets


async def _scores(
    home: Home, exchanges: Iterable[Exchange], judging: Judging | None
) -> tuple[dict[Exchange, Scores], list[str]]:
    if judging is None:
        return {}, []
    if judging.turns < 1:
        raise InputError("The judge needs at least one turn. Raise --turns.")
    model = home.models.get(judging.model)
    exam = await examine(model, home.store, judging.budget)
    every = list(exchanges) if exam.can_score else []
    count = min(len(every), judging.turns)
    sample = [every[at * len(every) // count] for at in range(count)]
    return await scored(sample, model, home.store, judging.budget), [exam.summary]
