"""Asks the room's model whether a turn repeats an earlier one, when an encoder cannot tell."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from tertulia.formats.meeting.contributions import Measured
from tertulia.material.recall.novelty import Novelty
from tertulia.models.ask import Malformed, ask, read_json
from tertulia.models.base import Model, ModelError
from tertulia.models.caller import Caller
from tertulia.models.request import Form, Request
from tertulia.prompts import render
from tertulia.room.meeting import Meeting
from tertulia.text.fitting import clipped, fit_all

_TURNS_SEARCHED, _TURNS_SHOWN = 40, 4
# In the `tuning` rows of benchmarks/rows/repeats.jsonl, every repeat is nearer than this.
_NEAR = 0.5
_TOKENS_OF_A_TURN, _REPLY_TOKENS = 250, 60
# Below any likeness at which a turn is taken to be about an item.
_UNLIKE = 0.5


class _Opinion(Form):
    relation: Literal["repeats", "amends", "new"]
    earlier: int = 0


async def checked(
    seen: Measured, text: str, meeting: Meeting, novelty: Novelty, model: Model, caller: Caller
) -> Measured:
    """`seen`, with the model's opinion in place of the measures. With no opinion it stands."""
    heard = [each for each in meeting.contributions[-_TURNS_SEARCHED:] if each.was_heard]
    cosines = await novelty.nearness(text, [each.text for each in heard])
    order = sorted(range(len(cosines)), key=lambda at: -cosines[at])[:_TURNS_SHOWN]
    if not order or (cosines[order[0]] < _NEAR and seen.is_new):
        return seen
    earlier = [heard[at] for at in order]
    *shown, turn = fit_all([*(e.text for e in earlier), text], _TOKENS_OF_A_TURN * (len(order) + 1))
    topic = clipped(meeting.topic, _TOKENS_OF_A_TURN)[0]
    cue = render("repeat_check", "en", topic=topic, earlier=shown, turn=turn)
    request = Request("", (), cue, _REPLY_TOKENS, purpose="repeat_check")
    with suppress(Malformed, ModelError):
        said = await ask(
            caller, model, request, _Opinion, lambda it: read_json(it.text, _Opinion), tries=1
        )
        if said.relation == "repeats":
            return replace(seen, is_new=False, has_new_words=False)
        likeness = {number: min(each, _UNLIKE) for number, each in seen.likeness.items()}
        if said.relation == "amends":
            amended = [each.item or each.opens for each in earlier[said.earlier - 1 : said.earlier]]
            likeness |= {number: 1.0 for number in likeness if number in amended}
        return replace(seen, is_new=True, likeness=likeness, rewords=frozenset())
    return seen
