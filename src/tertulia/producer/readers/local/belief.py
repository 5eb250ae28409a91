"""The mode as a running belief: a message that says little leaves it much as it was."""

import re
from dataclasses import replace

from tertulia.languages.leaning import pushes_back
from tertulia.producer.readers.wording.cues import topic_words
from tertulia.producer.readers.wording.orders import given_in
from tertulia.room.mode import MODES, Mode
from tertulia.room.reading import Impression
from tertulia.room.view import PublicView
from tertulia.text.language import Language, language_of
from tertulia.text.prose import own_words

# How much of a message's "other" share goes to what was believed before, and the least that does.
_INHERITED = 0.8
_INERTIA = 0.1
_WORDS_OF_AN_ORDER = 4
_REQUESTS = re.compile(
    # Anything but a statement about oneself: an imperative, a question, a need.
    r"(?:^|[.!?\n] ?)(?!(?:we|im?|ive|our|my|the|its?|he|she|they|theres?|this|so)\b)[a-z]|[?:]"
    r"|, (?:write|draft|make|turn|give)|[写寫帮幫请請给給做拟擬列改出弄]|生成|起草|整理|翻[译譯]"
    r"|需要|来[一个份]"
    r"|\b(?:you|please|need|help|could use|(?:want|'d like|would like|'d love) "
    r"(?:an?|some|this|it))\b"
)
_ASKS_FOR_A_VIEW = re.compile(r"\bwhat do you (?:all )?(?:think|make of \w+)\W*\Z")
_ASKS_FOR_A_REVIEW = re.compile(
    r"(?:^|[.!?,:\n] ?|\b(?:please|you|to) )(?:critique|review|sanity.check|poke holes in) "
    r"(?:this|these|my|our|it|the following)\b|\b(?:feedback|notes) on (?:this|these|my|our|it)\b"
    r"|[帮幫]我(?:点评|挑挑?毛病|把把关)"
)
# In the middle of a talk, most messages only add to it, so it takes one of these to ask for a text.
_COMMISSIONS = re.compile(
    r"\b(?:(?:re)?write|draft|compose|create|generate|prepare|produce|make|put|turn|convert|word"
    r"|translate|outline|implement|fix|(?:give|show|send|get) (?:me|us)"
    r"|(?:need|want|like) (?:an?|some)|can (?:you|i)|could (?:you|i))\b"
)
_INVITES_A_FIGHT = re.compile(
    r"\b(?:grill|challeng|argu|debat|devil|convinc|fight|test|poke|tear|rip|roast|brutal|harsh|push"
    r"|wrong|attack|defend|disagree|change my|interview|examin|play|destroy|weak|hole|against|flaw)"
)
# Talk about the talk is casual in tone, and no joke.
_IN_EARNEST: tuple[tuple[re.Pattern[str], Mode], ...] = (
    (re.compile(r"\bremind (?:me|us)\b|\bwhat did (?:i|we|you) (?:say|tell|decide)|来着"), "learn"),
    (
        re.compile(r"(?:\b(?:scratch|strike) that|\bcorrection|\bi meant|说错了)\D{0,80}\d"),
        "decide",
    ),
)


def has_no_topic(view: PublicView, text: str) -> bool:
    """As with "what do you all think?" and "make it shorter", whatever they sound like."""
    if len(text) > 100:
        return False
    orders, topical = given_in(view, text), topic_words(view, text)
    is_about_form = orders.length or orders.sentences or orders.altitude
    return not topical or bool(is_about_form and len(topical) <= _WORDS_OF_AN_ORDER)


def without_mode(impression: Impression) -> Impression:
    return replace(impression, modes={mode: float(mode == "other") for mode in MODES}, split=False)


def as_asked(impression: Impression, text: str, *, is_first: bool = True) -> Impression:
    """Takes away the modes that the wording rules out.

    A plan to build something is no request to write it, and a wrong artifact costs a turn.
    Nobody is set upon for asking a question.
    An objection carries on the talk that it objects to, however sore or combative it sounds.
    """
    said = own_words(text)
    is_english = language_of(text) is Language.ENGLISH
    may_commission = is_first or not is_english or _COMMISSIONS.search(said)
    is_a_request = may_commission and _REQUESTS.search(said) and not _ASKS_FOR_A_VIEW.search(said)
    unmeant: list[Mode] = [] if is_a_request else ["build"]
    if language_of(text) is Language.OTHER:
        # To the heads, a language that they were not fitted on sounds like chatter.
        unmeant += ["banter"]
    if _ASKS_FOR_A_REVIEW.search(said):
        critique = {mode: float(mode == "spar") for mode in MODES}
        return replace(impression, modes=critique, review=True)
    if pushes_back(text) and not (impression.tender or impression.distress):
        unmeant += ["vent", "spar"]
    elif is_english and "?" in said and not (impression.review or _INVITES_A_FIGHT.search(said)):
        unmeant += ["spar"]
    modes: dict[Mode, float] = {**impression.modes, **dict.fromkeys(unmeant, 0.0)}
    modes["other"] += sum(impression.modes[mode] for mode in unmeant)
    for wording, meant in _IN_EARNEST:
        if wording.search(said):
            modes[meant], modes["banter"] = modes[meant] + modes["banter"], 0.0
    return replace(impression, modes=modes)


def carried(before: Impression | None, now: Impression) -> Impression:
    if before is None:
        return now
    own = {mode: (1 - _INERTIA) * share for mode, share in now.modes.items()}
    inherited = _INERTIA + own["other"] * _INHERITED
    own["other"] *= 1 - _INHERITED
    for mode, share in before.modes.items():
        # A deliverable is asked for once: "thanks" after it asks for no other.
        own["other" if mode == "build" else mode] += inherited * share
    stays_on_it = max(now.modes, key=now.modes.__getitem__) in ("other", "vent", "banter")
    return replace(now, modes=own, tender=now.tender or (before.tender and stays_on_it))
