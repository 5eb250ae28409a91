"""Carries out a meeting's steps. The moderator's prompt does not grow with the meeting."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from tertulia.formats.meeting.expert import contribute
from tertulia.formats.meeting.review_parts import next_part
from tertulia.formats.meeting.rules import Duty, Moderate, ending, stuck_on
from tertulia.formats.meeting.rulings import Edits, allowed, read_rulings, ripe
from tertulia.formats.meeting.writing import numbered, write_report
from tertulia.formats.steps import Speak, Step
from tertulia.languages.catalogues import translator
from tertulia.models.ask import Malformed, ask
from tertulia.models.base import Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.prompts import render
from tertulia.replies.prompt import edition_for
from tertulia.replies.prompter import Prompter
from tertulia.room.events import Noticed, PersonaSpoke
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import (
    CHECK_IN_FAILED,
    MODERATOR,
    Adjourned,
    Occasion,
    PhaseDeclared,
    Ruled,
    Ruling,
)
from tertulia.room.minutes import Item
from tertulia.room.signals import Progress
from tertulia.room.state import RoomState
from tertulia.text.fitting import clipped, fit_all, fit_first
from tertulia.text.sentences import dotted_endings

# The most tokens for the topic, the minutes and the new talk together.
_MOST_TOKENS = 3000
_REPLY_TOKENS, _SMALL_REPLY_TOKENS = 2500, 900
_MESSAGES_READ = 24
_ITEMS_FOR_A_SMALL_MODEL = 6


async def carry_out(step: Step, room: RoomState, prompter: Prompter, caller: Caller) -> None:
    meeting = room.meeting
    assert meeting
    match step:
        case Speak(slot):
            write = partial(contribute, prompter, room, meeting, slot, caller=caller)
            await prompter.speak(room, slot, caller, write)
        case Moderate("report"):
            await write_report(prompter, room, meeting, caller)
        case Moderate(duty):
            await _moderate(room, meeting, duty, prompter.get_model, caller)


async def _moderate(
    room: RoomState, meeting: Meeting, duty: Duty, get_model: Callable[[str], Model], caller: Caller
) -> None:
    say = translator(room.language)
    if duty == "diverge" or duty == "converge":
        caller.log(PhaseDeclared(duty))
        if room.settings.producer != "off":
            ideas = len(meeting.minutes.undecided)
            key = "chair.converge.ideas" if duty == "converge" and ideas else f"chair.{duty}"
            _announce(room, caller, say(key, count=ideas, rules=say("chair.rules")))
    elif duty == "adjourn":
        why = ending(room, meeting) or "quiet"
        if not meeting.called_to_end:
            _announce(room, caller, say(f"chair.closed.{why}"))
        caller.log(Adjourned(why))
    else:
        caller.show(Progress(say("chair.working")))
        await _rule(room, meeting, duty, get_model(room.settings.model), caller)


async def _rule(
    room: RoomState, meeting: Meeting, occasion: Occasion, model: Model, caller: Caller
) -> None:
    stuck = (
        meeting.minutes.items.get(stuck_on(meeting) or 0) if occasion == "move_forward" else None
    )
    read = room.lines[-1].seq
    proposed = await _ask(room, meeting, occasion, stuck, model, caller)
    rulings = allowed(meeting, occasion, proposed or [])
    if occasion == "check_in" and next_part(room, meeting):
        # The material is gone through first.
        rulings = tuple(each for each in rulings if each.verb != "next")
    if stuck:
        rulings = _moving_forward(room, meeting, stuck, rulings)
    caller.log(Ruled(occasion, rulings, failed=proposed is None, read=read))
    say, items = translator(room.language), meeting.minutes.items
    decided = "\n".join(
        "- " + say(f"chair.ruling.{r.verb}", label=i.label, item=_shortened(i.text), reason=r.text)
        for r in rulings
        if r.item and r.decides and (i := items[r.item])
    )
    if decided or stuck:
        following = next((r.text for r in reversed(rulings) if r.verb == "next"), "")
        parts = [
            say("chair.move_forward") if occasion == "move_forward" else "",
            decided,
            following and say("chair.next", question=following),
        ]
        _announce(room, caller, "\n\n".join(filter(None, parts)))


async def _ask(
    room: RoomState,
    meeting: Meeting,
    occasion: Occasion,
    stuck: Item | None,
    model: Model,
    caller: Caller,
) -> list[Ruling] | None:
    """Asks the moderator for rulings. On failure it tells the room, and returns None."""
    try:
        traits = await caller.prepare(model)
        due = [stuck] if stuck else ripe(meeting, occasion)
        if traits.small and (not due or occasion == "steer"):
            return []
        request = _request(room, meeting, occasion, due, traits)
        return await ask(caller, model, request, Edits, read_rulings, persona=MODERATOR)
    except Malformed:
        cause = f"{model.spec} wrote no edit in the form asked for."
    except ModelError as error:
        cause = str(error)
    outcome = "The minutes stand as the experts' turns left them."
    if occasion == "check_in":
        outcome = "The next check-in will catch up."
    caller.log(Noticed(f"{CHECK_IN_FAILED} {cause} {outcome}", urgent=True))
    return None


def _request(
    room: RoomState,
    meeting: Meeting,
    occasion: Occasion,
    due: Sequence[Item],
    traits: Traits,
) -> Request:
    window = min(traits.window, room.windows.get(room.settings.model, traits.window))
    tokens = min(_MOST_TOKENS, window // 2)
    edition = edition_for(room, traits)
    if traits.small:
        due = sorted(due, key=lambda item: (item.kind != "option", -len(item.remarks)))[
            :_ITEMS_FOR_A_SMALL_MODEL
        ]
    # What can be decided comes first, then the rest, newest first.
    others = [] if traits.small else reversed(meeting.minutes.items.values())
    entries = (
        render("item", "en", item=item) for item in (*due, *(i for i in others if i not in due))
    )
    unread = [
        line
        for line in room.lines[-_MESSAGES_READ:]
        if line.seq > meeting.read_through and line.author != MODERATOR
    ]
    talk = fit_all([numbered(meeting, line) for line in unread], tokens * 2 // 5)
    new = (line for line in room.lines[-_MESSAGES_READ:] if line.seq > meeting.steers_heard)
    steers = [f"{e.name}: {e.text}" for e in new if e.role == "human" and e.seq > meeting.began]
    topic = clipped(meeting.topic, tokens // 8)[0]
    cue = render(
        "check_in",
        edition,
        entries=fit_first(entries, tokens // 2),
        talk=[" ".join(each.split()) for each in talk],
        due=[item.label for item in due][:40],
        occasion=occasion,
        steers=fit_all(steers, tokens // 5),
    )
    grammar = render(
        "check_in_form", "small", due=due, occasion=occasion, endings=dotted_endings(topic)
    )
    system = render("moderator", edition, topic=topic)
    seed = room.turns[-1].seed
    most = _SMALL_REPLY_TOKENS if traits.small else min(_REPLY_TOKENS, window // 4)
    return Request(system, (), cue, most, seed, grammar=grammar, purpose="moderator")


def _moving_forward(
    room: RoomState, meeting: Meeting, stuck: Item, rulings: Sequence[Ruling]
) -> tuple[Ruling, ...]:
    """Rulings that close the stuck point and name a next question, whatever the model said."""
    say = translator(room.language)
    kept = [each for each in rulings if each.item == stuck.number or not each.decides]
    if not any(each.decides for each in kept):
        reason = say("chair.disputed" if stuck.dissent else "chair.unopposed")
        kept.append(Ruling("park" if stuck.dissent else "settle", reason, stuck.number))
    if not any(each.verb == "next" for each in kept):
        other = next((item for item in meeting.minutes.undecided if item is not stuck), None)
        question = say("chair.ask.item", label=other.label) if other else say("chair.ask.topic")
        kept.append(Ruling("next", question))
    return tuple(kept)


def _shortened(text: str) -> str:
    """Cuts a long text, at a space if there is one near the end."""
    return text if len(text) <= 85 else re.sub(r" \S{0,20}$", "", text[:77]) + "..."


def _announce(room: RoomState, caller: Caller, text: str) -> None:
    caller.log(PersonaSpoke(MODERATOR, translator(room.language)("chair.name"), text.strip()))
