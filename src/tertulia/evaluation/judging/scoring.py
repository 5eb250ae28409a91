"""A judge's scores for the turns of a transcript. Each is kept, so that it is paid for once."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from tertulia.evaluation.judging.axes import axes, worded_axis
from tertulia.evaluation.judging.judge import Judge, NoVerdict, as_context, as_text
from tertulia.exchange.sheets import Sheet, quoted
from tertulia.exchange.transcripts.message import Message
from tertulia.models.base import Model
from tertulia.models.budget import Budget
from tertulia.models.caller import Caller
from tertulia.room.signals import Progress
from tertulia.store.notes import Notes
from tertulia.store.store import Store

Scores = dict[str, float]

_REPLIES_A_TURN = 8


@dataclass(frozen=True)
class Exchange:
    """One turn of the panel, and what led to it."""

    context: str
    turn: str
    room: str | None = None

    def key(self, judge: str) -> str:
        return hashlib.sha256(
            repr((judge, self.room, self.context, self.turn)).encode()
        ).hexdigest()


def exchanges_in(messages: Sequence[Message], room: str | None = None) -> Iterator[Exchange]:
    """Splits a transcript into turns. In a long run of replies, each message is a turn."""
    at = 0
    for role, group in groupby(messages, lambda each: each.role):
        run = list(group)
        for turn in [run] if len(run) <= _REPLIES_A_TURN else [[each] for each in run]:
            if role == "persona":
                yield Exchange(as_context(messages[max(0, at - 20) : at]), as_text(turn), room)
            at += len(turn)


async def scored(
    exchanges: Iterable[Exchange], model: Model, store: Store, budget: Budget
) -> dict[Exchange, Scores]:
    notes, wanted = Notes(store, "scores", Scores), list(exchanges)
    found: dict[Exchange, Scores] = {}

    async def score(exchange: Exchange, caller: Caller) -> None:
        if not (scores := await notes.get(key := exchange.key(model.spec))):
            caller.show(Progress(f"Judging turn {len(found) + 1} of {len(wanted)}"))
            with suppress(NoVerdict):
                scores = await Judge(model, caller).scores(
                    exchange.context, exchange.turn, [*axes()]
                )
                await notes.put(key, scores, exchange.room)
        if scores:
            found[exchange] = scores

    await budget.each(wanted, score)
    return {each: found[each] for each in wanted if each in found}


def axis_sheet(found: dict[Exchange, Scores], notes: list[str]) -> Sheet:
    """A table of the scores, with the weakest axis first and each axis's worst turn."""
    rows = [
        [
            worded_axis(name),
            f"{fmean(scores[name] for scores in found.values()):.1f}",
            quoted(min(found, key=lambda each: found[each][name]).turn, 70),
        ]
        for name in (axes() if found else ())
    ]
    title = f"The judge's scores for {len(found)} turns" if found else "The judge"
    return Sheet(title, ["Axis", "1 to 5", "Worst turn"], sorted(rows, key=lambda r: r[1]), notes)
