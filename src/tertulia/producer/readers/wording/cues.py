"""Who a turn's messages are for, and whether someone still needs care, by their wording alone."""

import re
from collections.abc import Callable
from dataclasses import replace

from tertulia.producer.readers.wording.orders import given_in
from tertulia.room.reading import DISTRESS_LASTS, Orders, Reading
from tertulia.room.view import Line, PublicView
from tertulia.text.language import Language, language_of
from tertulia.text.length import words
from tertulia.text.names import fold
from tertulia.text.prose import own_text, own_words
from tertulia.text.sentences import split_sentences

# Gives the person to whom a message is an aside, if it is one.
Gate = Callable[[PublicView, Line], str | None]

_EVERYONE = re.compile(
    r"(?<![a-z0-9_])@(?:(?:all|everyone|everybody)\b|所有人|大家)"
    r"|\b(?:each|every one) of you\b|\bfrom (?:all of you|everyone)\b|你们每个?人|每个人都说"
    r"|\b(?:what|how|where) (?:do|does|would) (?:you (?:all|guys|lot|each)|y'all|all of you"
    r"|every(?:one|body)) (?:think|say|reckon|make of|feel|stand|land|advise)\b"
    r"|\bevery(?:one|body)'s (?:take|view|opinion|thoughts)|\b(?:do|would) you all agree"
    r"|\b(?:thoughts|views|opinions),? (?:everyone|everybody|all)\b"
    r"|\bwhat (?:every(?:one|body)(?: here)? thinks|you all think)\b"
    r"|(?:大家|你们都|各位)都?(?:怎么看|觉得呢)"
)
_GO_ON = re.compile(
    r"(?:ok |okay |yes |please |请 |好 )*"
    r"(?:go on|continue|carry on|keep going|more|finish that|继 续(?: 说| 讲)?|接 着 说|说 下 去)"
    r"(?: please| 吧)?"
)
# A bare follow-up asks something, in words that name no topic.
_ASKS = re.compile(
    r"why|how|what|really|sure|mean|meaning|example|examples|more|elaborate|explain|such|like|and"
    r"|seriously|source|huh|continue|on|deeper|expand|detail|details|clarify|so|which|then|instance"
    r"|[为什么怎啥真例意思具体继续然呢吗详细展]"
)
_NO_TOPIC = re.compile(
    r"a|an|the|i|me|you|your|it|its|s|t|d|ve|that|this|those|is|are|was|do|does|did|don|can|could"
    r"|would|not|by|about|as|for|of|in|into|come|say|tell|give|go|ok|okay|but|wait|please|oh|hmm"
    r"|one|bit|exactly|though|makes|there|get|follow|further|sorry|much|long"
    r"|[你我这那是的个说讲举子样么呀啊吧了有比如后点一下能再多开来解释不懂没明白假]"
)
# These name no topic either, but they ask the room or ask for a view, and follow up nothing.
_OF_THE_ROOM = re.compile(
    r"think|thoughts|view|take|call|opinion|agree|disagree|all|guys|everyone|anyone|else|others"
    r"|rest|hear|from|want|to|thanks|[们大家其他人觉得看法谢]"
)
_OF_LENGTH = re.compile(
    r"short(?:er|en)?|brief(?:ly|er)?|concise|condense|tl|dr|tldr|gist|have|too|way|far|very|little|lot|less"
    r"|fewer|words?|text|wordy|verbose|sentences?|lines?|version|answer|reply|make|cut|down|put|sum"
    r"|up|just|point|didn|read|again|now|pls|ugh|max|only|thanks|to|two|three|four|five|\d+"
    r"|[太长長短简簡单單些也啰囉罗嗦唆重點请請用两三句话話回答得]"
)
_LONGEST_FOLLOW_UP = 8
_EXCEPT = r"not you|except|other than|besides|apart from|除了"
_FOR_AN_EXPLANATION = re.compile(r"\b(?:what (?:is (?:it|that)|does)|explain|don't understand)\b")
_FOR_IDEAS = re.compile(
    r"\b(?:idea|brainstorm|option|ways|suggest|possibilit|alternativ|angle|direction|names|titles"
    r"|what (?:else|if|could|might|other|are some)|how (?:else|could|might)|where could|riff|imagin"
    r"|spitball|explor|inspir|some more|throw|give me (?:\d|some|a few))"
)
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


def named_person(view: PublicView, line: Line) -> str | None:
    """The simplest gate: a message is an aside when it has an @ for another person."""
    named = view.roster.addressed(line.text) if "@" in fold(line.text) else []
    return next((key for key in named if key in view.humans and key != line.author), None)


def read_cues(view: PublicView, gate: Gate = named_person) -> Reading:
    if view.called:
        return Reading(addressed=view.called)
    named: list[str] = []
    people: list[str] = []
    is_for_room, calling = False, None
    everyone = _EVERYONE.search(fold(view.text)) is not None
    excluded = tuple(view.roster.named_after(_EXCEPT, view.text))
    for line in view.messages:
        called = view.roster.addressed(line.text)
        personas = [key for key in called if key not in (*view.humans, *excluded)]
        may_be_aside = len(view.humans) > 1 and not (personas or everyone or view.insisted)
        person = gate(view, line) if may_be_aside else None
        named += personas
        people += [person] if person else []
        # "@Ann" and then "what do you think?" are one question.
        is_for_room |= not (personas or person or line.author == calling)
        calling = line.author if personas and len(words(line.text[:100])) <= 3 else None
    named = list(dict.fromkeys(named))
    if is_for_room or (everyone and "@" in fold(view.text)):
        go_on = _asked_to_go_on(view, None)
        return Reading(wanted=tuple(named), everyone=everyone, go_on=go_on, excluded=excluded)
    if named:
        return Reading(addressed=tuple(named), go_on=_asked_to_go_on(view, named[0]))
    return Reading(addressed=tuple(dict.fromkeys(people)), aside=bool(people))


def with_follow_up(view: PublicView, reading: Reading) -> Reading:
    """A bare "why?" is for whoever just spoke."""
    said = words(view.text[:200])
    if reading != Reading() or not 0 < len(said) <= _LONGEST_FOLLOW_UP:
        return reading
    orders, topical = given_in(view, view.text), topic_words(view, view.text)
    is_bare = not topical and not any(map(_OF_THE_ROOM.fullmatch, said))
    follows_up = (is_bare and any(map(_ASKS.fullmatch, said))) or (orders.length and not topical)
    return as_follow_up(view, reading) if follows_up else reading


def as_follow_up(view: PublicView, reading: Reading) -> Reading:
    seated = {seat.card.id for seat in view.seats if seat.presence != "muted"}
    if not (replies := [line for line in view.last_replies if line.author in seated]):
        return reading
    # A dissent is a footnote to the answer, which is what they ask about.
    was_dissent = view.previous and any(slot.role == "dissent" for slot in view.previous.slots)
    return replace(reading, addressed=(replies[0 if was_dissent else -1].author,), follows_up=True)


def asks_to_condense(view: PublicView) -> bool:
    """Whether the message only asks for less of the replies just given."""
    orders = given_in(view, view.text) if len(view.text) < 100 else Orders()
    is_for_less = orders.length in ("shorter", "briefly") or orders.sentences
    is_bare = all(map(_OF_LENGTH.fullmatch, topic_words(view, view.text[:100])))
    return bool(is_for_less and is_bare and view.last_replies)


def askers(view: PublicView) -> list[str]:
    """The personas who have just asked the person something, if the message may be the answer."""
    sentences = split_sentences(view.text[:400])
    if all(map(_is_question, sentences)) or given_in(view, view.text):
        return []
    return [
        line.author
        for line in view.last_replies
        if any(map(_is_question, split_sentences(own_text(line.text))))
    ]


def _is_question(sentence: str) -> bool:
    return sentence.rstrip("*_)").endswith(("?", "？"))


def asks_for_ideas(text: str) -> bool:
    """In a language with no such cues here, it may."""
    said = own_words(text)
    is_asked = _FOR_IDEAS.search(said) and not _FOR_AN_EXPLANATION.search(said)
    return language_of(text) is not Language.ENGLISH or bool(is_asked)


def topic_words(view: PublicView, text: str) -> list[str]:
    names = {word for name in view.names.values() for word in words(name)}
    patterns = (_ASKS, _NO_TOPIC, _OF_THE_ROOM)
    # "I can't go on" is made of small words, and says a great deal.
    said = words(fold(text).replace("can't", "cannot"))
    return [w for w in said if w not in names and not any(p.fullmatch(w) for p in patterns)]


def unknown_mentions(view: PublicView, text: str) -> list[str]:
    return [name for name in view.roster.strangers(text) if not _EVERYONE.match(f"@{name}")]


def _asked_to_go_on(view: PublicView, named: str | None) -> str | None:
    """The author of the bubble to continue: the one named, else the last turn's longest cut one."""
    if len(view.text) > 200:
        return None
    cards = {seat.card.id: seat.card for seat in view.seats}
    name = words(" ".join([cards[named].name, *cards[named].aliases])) if named else []
    if not _GO_ON.fullmatch(" ".join(word for word in words(view.text) if word not in name)):
        return None
    if named:
        return named if any(line.author == named for line in view.before) else None
    return cut_short(view)


def cut_short(view: PublicView) -> str | None:
    """The author of the longest of the last replies that were trimmed."""
    cut = [line for line in view.last_replies if line.trimmed and line.author in view.names]
    return max(cut, key=lambda line: len(line.text)).author if cut else None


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
