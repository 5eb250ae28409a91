"""What a message asks for in so many words. No judgement is needed to read it."""

import re

from tertulia.room.staging import Reading
from tertulia.room.view import PublicView
from tertulia.text.length import words
from tertulia.text.names import fold

_EVERYONE = re.compile(r"(?<![a-z0-9_])@(?:(?:all|everyone|everybody)\b|所有人|大家)")
_GO_ON = re.compile(
    r"(?:ok |okay |yes |please |请 |好 )*"
    r"(?:go on|continue|carry on|keep going|more|finish that|继 续(?: 说| 讲)?|接 着 说|说 下 去)"
    r"(?: please| 吧)?"
)


def read_cues(view: PublicView) -> Reading:
    if view.called:
        return Reading(addressed=view.called)
    roster = view.roster
    named = [
        key for line in view.messages for key in roster.addressed(line.text) if key != line.author
    ]
    addressed = tuple(dict.fromkeys(named))
    everyone = not addressed and _EVERYONE.search(fold(view.text)) is not None
    return Reading(addressed, everyone, _asked_to_go_on(view, addressed))


def unknown_mentions(view: PublicView, text: str) -> list[str]:
    return [name for name in view.roster.strangers(text) if not _EVERYONE.match(f"@{name}")]


def _asked_to_go_on(view: PublicView, addressed: tuple[str, ...]) -> str | None:
    """The author of the bubble to continue: the one named, else the last turn's longest cut one."""
    if len(view.text) > 200:
        return None
    seats = {seat.card.id: seat.card for seat in view.seats}
    cards = [seats[key] for key in addressed if key in seats]
    names = {word for card in cards for word in words(" ".join([card.name, *card.aliases]))}
    if not _GO_ON.fullmatch(" ".join(word for word in words(view.text) if word not in names)):
        return None
    recent = [line for line in view.lines[-80:] if line.seq < view.messages[-1].seq]
    if cards:
        return cards[0].id if any(line.author == cards[0].id for line in recent) else None
    while recent and recent[-1].role == "human":
        recent.pop()
    cut = []
    while recent and recent[-1].role == "persona":
        if (line := recent.pop()).trimmed and line.author in seats:
            cut.append(line)
    return max(cut, key=lambda line: len(line.text)).author if cut else None
