"""The moderator: declares phases, and edits the minutes from a prompt that never grows."""

from collections.abc import Callable, Iterable, Sequence

from tertulia.fence.forms import spoken_lines
from tertulia.formats.meeting.agenda import ending, stuck_on
from tertulia.formats.meeting.rulings import allowed, read_rulings, ripe
from tertulia.formats.steps import Duty
from tertulia.models.base import Model, ModelError, Progress, Request, Traits
from tertulia.models.caller import Caller, Collector
from tertulia.prompts.templates import render
from tertulia.room.events import Noticed, PersonaSpoke
from tertulia.room.meeting import Meeting
from tertulia.room.minutes import Item
from tertulia.room.proceedings import (
    CHECK_IN_FAILED,
    MODERATOR,
    Adjourned,
    Occasion,
    PhaseDeclared,
    Ruled,
    Ruling,
)
from tertulia.room.state import RoomState
from tertulia.text.encoding import printable, unix_lines
from tertulia.text.length import clipped, estimate_tokens
from tertulia.text.sentences import dotted_endings
from tertulia.writers.briefing import edition_for

# For the topic, the minutes and the new talk together; a token is at most about four characters.
_MOST_TOKENS = 3000
_MOST_CHARACTERS = 13_000
_REPLY_TOKENS = 700
_MESSAGES_READ = 24
_ITEMS_FOR_A_SMALL_MODEL = 6


async def moderate(
    room: RoomState, duty: Duty, get_model: Callable[[str], Model], caller: Caller
) -> None:
    meeting = room.meeting
    assert meeting
    if duty == "diverge" or duty == "converge":
        caller.log(PhaseDeclared(duty))
        if room.settings.producer != "off":
            _announce(room, caller, duty, items=meeting.minutes.undecided)
    elif duty == "adjourn":
        why = ending(room, meeting) or "quiet"
        _announce(room, caller, duty, ending=why)
        caller.log(Adjourned(why))
    else:
        caller.show(Progress(render("chair", room.language, duty="working")))
        await _rule(room, meeting, duty, get_model(room.settings.model), caller)


async def _rule(
    room: RoomState, meeting: Meeting, occasion: Occasion, model: Model, caller: Caller
) -> None:
    stuck = (
        meeting.minutes.items.get(stuck_on(meeting) or 0) if occasion == "move_forward" else None
    )
    proposed = await _ask(room, meeting, occasion, stuck, model, caller)
    rulings = allowed(meeting, occasion, proposed or [])
    if stuck:
        rulings = _moving_forward(room, meeting, stuck, rulings)
    caller.log(Ruled(occasion, rulings, failed=proposed is None))
    items = meeting.minutes.items
    decided = [(r, items[r.item]) for r in rulings if r.item and r.decides]
    if decided or stuck:
        following = next((r.text for r in reversed(rulings) if r.verb == "next"), "")
        _announce(room, caller, occasion, decided=decided, following=following)


async def _ask(
    room: RoomState,
    meeting: Meeting,
    occasion: Occasion,
    stuck: Item | None,
    model: Model,
    caller: Caller,
) -> list[Ruling] | None:
    """A second try starts afresh, on half as much text."""
    for share, outcome in ((1, "It is trying again."), (2, "The next check-in will catch up.")):
        try:
            traits = await caller.prepare(model)
            due = [stuck] if stuck else ripe(meeting, occasion)
            if traits.small and not due:
                return []
            request = _request(room, meeting, occasion, due, traits, share)
            await caller.call(model, request, reply := Collector(), MODERATOR)
            answer = spoken_lines(reply.text)
            if (rulings := read_rulings(printable(unix_lines(answer)))) is not None:
                return rulings
            cause = f"{model.spec} wrote no edit in the form asked for."
        except ModelError as error:
            cause = str(error)
        if share == 2 and occasion != "check_in":
            outcome = "The minutes stand as the experts' turns left them."
        caller.log(Noticed(f"{CHECK_IN_FAILED} {cause} {outcome}", urgent=True))
    return None


def _request(
    room: RoomState,
    meeting: Meeting,
    occasion: Occasion,
    due: Sequence[Item],
    traits: Traits,
    share: int,
) -> Request:
    window = min(traits.window, room.windows.get(room.settings.model, traits.window))
    tokens, characters = min(_MOST_TOKENS, window // 2) // share, _MOST_CHARACTERS // share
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
    each = tokens * 2 // 5 // max(1, len(unread))
    talk = (
        f"{line.name}: {' '.join(clipped(line.text, each)[0].split())}" for line in unread[::-1]
    )
    topic = clipped(meeting.topic[: characters // 8], tokens // 8)[0]
    cue = render(
        "check_in",
        edition,
        entries=_within(entries, tokens // 2, characters * 7 // 16),
        talk=_within(talk, tokens // 2, characters * 7 // 16)[::-1],
        due=[item.label for item in due][:40],
        occasion=occasion,
    )
    grammar = traits.small and render(
        "check_in_form", "small", due=due, occasion=occasion, endings=dotted_endings(topic)
    )
    system = render("moderator", edition, topic=topic)
    seed = room.turns[-1].seed + share
    return Request(system, (), cue, _REPLY_TOKENS, seed, grammar=grammar or "", purpose="moderator")


def _within(texts: Iterable[str], tokens: int, characters: int) -> list[str]:
    kept = []
    for text in texts:
        tokens, characters = tokens - estimate_tokens(text), characters - len(text) - 1
        if tokens < 0 or characters < 0:
            break
        kept.append(text)
    return kept


def _moving_forward(
    room: RoomState, meeting: Meeting, stuck: Item, rulings: Sequence[Ruling]
) -> tuple[Ruling, ...]:
    """Whatever the model said, the point is closed and a next question is named."""
    kept = [each for each in rulings if each.item == stuck.number or not each.decides]
    if not any(each.decides for each in kept):
        reason = render("chair", room.language, duty="reason", is_disputed=bool(stuck.dissent))
        kept.append(Ruling("park" if stuck.dissent else "settle", reason, stuck.number))
    if not any(each.verb == "next" for each in kept):
        other = next((item for item in meeting.minutes.undecided if item is not stuck), None)
        kept.append(Ruling("next", render("chair", room.language, duty="next", item=other)))
    return tuple(kept)


def _announce(room: RoomState, caller: Caller, duty: Duty, **facts: object) -> None:
    name = render("chair", room.language, duty="name")
    caller.log(PersonaSpoke(MODERATOR, name, render("chair", room.language, duty=duty, **facts)))
