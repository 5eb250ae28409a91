"""How long a room stays careful after someone sounded at risk, whichever reader heard it."""

import re
from dataclasses import replace

from tertulia.producer.commands import given_in
from tertulia.room.reading import DISTRESS_LASTS, Reading
from tertulia.room.view import PublicView
from tertulia.text.prose import own_words

# In messages. After distress itself has lapsed, the room makes no jokes for this long.
_TENDERNESS_LASTS = 6
_ONE_CLAUSE = re.compile(r"[^.!?,;。\n]{1,40}[.!?。]?")

# Only the plainest words: they count even when no reader can judge.
_AT_RISK = re.compile(
    r"\bi(?:'m| am|'ve been| have been| keep| just| really| feel)* (?:want(?:ing)? to|going to"
    r"|gonna|plan(?:ning)? to|think(?:ing)? (?:about|of)) (?:kill(?:ing)? myself(?! laughing| with)"
    r"|end(?:ing)? my (?:own )?life|hurt(?:ing)? myself|suicide)|\bi(?:'m| am| feel) suicidal"
    r"|^i (?:just )?want to die\W*$|\bi don't want to (?:live|be alive)(?: any ?more|\W*$)"
    r"|^i can't go on(?: like this| any ?more)?\W*$|我(?:真的)?不想活了|我想自[杀殺]"
)
_REASSURES = re.compile(
    r"\bi(?:'m| am) (?:safe|not suicidal|not in danger)|figure of speech|i was "
    r"(?:only |just )?joking"
    r"|didn't mean it (?:literally|like that)|我很安全|我是开玩笑|只是打?个?比方"
)


def with_care(view: PublicView, reading: Reading) -> Reading:
    heard = reading.distress_age
    is_mere_order = _ONE_CLAUSE.fullmatch(own_words(view.text)) and given_in(view, view.text)
    earlier = [(line,) for line in reversed(view.before) if line.role == "human"]
    by_age = [view.messages, *earlier[:_TENDERNESS_LASTS]]
    said = [
        (age, line.author, own_words(line.text)) for age, ls in enumerate(by_age) for line in ls
    ]
    ages = [age for age, _, text in said if _AT_RISK.search(text)]
    ages += [heard] if heard is not None and not (heard == 0 and is_mere_order) else []
    ages += [view.distress_age] if view.distress_age is not None else []
    age = min(ages, default=_TENDERNESS_LASTS + 1)
    # Nobody else can say that they are safe.
    at_risk = {author for when, author, _ in said if when == age}
    if any(when < age and who in at_risk and _REASSURES.search(text) for when, who, text in said):
        age = max(age, DISTRESS_LASTS + 1)
    return replace(reading, distress_age=age if age <= _TENDERNESS_LASTS else None)
