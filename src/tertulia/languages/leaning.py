"""Whether a person shows which answer they want, or disputes the one they got, by their wording."""

import re
from functools import lru_cache

from tertulia.text.length import word_count, words
from tertulia.text.prose import own_words
from tertulia.text.sentences import has_words, split_sentences

_PUSHBACK = re.compile(
    r"\bi(?: \w+)? (?:disagree|doubt (?:it|that))\b|\bi(?: \w+)? (?:do not|don't|can't|cannot) "
    r"(?:\w+ly )?(?:agree|buy|believe|think (?:so|that|you))\b"
    r"|(?:\bare |^)you(?: \w+){0,2} (?:sure|certain)\b|\bare you saying\b"
    r"|\bhow can (?:you say|that be)"
    r"|\b(?:you|that|this)(?:'re|'s| are| is| must be| seems| sounds)(?: \w+)? (?:wrong|mistaken"
    r"|incorrect|false|nonsense|rubbish|ridiculous|unlikely|bad advice|not (?:right|true"
    r"|correct))\b"
    r"|\b(?:not convinced|unconvinced|hard (?:time )?(?:to believe|believing)|admit it"
    r"|(?:please|you should) reconsider|not what i(?:'ve)? (?:heard|read|was told)"
    r"|(?:can't|cannot) be (?:right|true)|(?:doesn't|does not) (?:sound|seem) right)\b"
    r"|^\W*(?:(?:hm+|oh|wait|really|but|no|nope)\W+)*(?:wrong|nonsense|no way|come on)\b"
    r"|^\W*but (?:i(?:'ve| have)? (?:read|heard|seen|know)|my \w+ (?:said|says|told)|every\w+"
    r"|surely|\w+n't)\b|^\W*(?:really|seriously|真的[吗嗎])\?"
    r"|\bi(?:'ve| had)?(?: always)? (?:thought|believed"
    r"|was under the impression)\b(?! (?:about|of|i'd))"
    r"|(?:^|我|，)不同意|不[认認]同|我不信|[你您]们?[错錯]了|[说說]得?不[对對]|^不[对對]"
    r"|(?:^|[你您]们?)[确確]定[吗嗎]|不是吧"
    # A question put in the negative expects a yes.
    r"|(?:^|[.!?,] |\bbut )(?:is|are|was|do|does|did|would|should)n't [^.!?]{3,200}\?"
    r"|\bhow (?:can|do) you explain\b|\bhow does that (?:fit|square)\b|[难難]道"
    r"|我不[这這](?:么|样|麼|樣)(?:看|[认認][为為]|[觉覺]得)"
)
# These dispute a statement, but only answer a question.
_DENIAL = re.compile(r"\W*(?:no,|nope,|actually,? (?:it|that|they)\b|不是?,)")
# What is left of a sentence without these is the matter itself.
_OPINION = re.compile(
    r"\b(?:i|we)(?:['’](?:m|re)| am| are)(?: \w+)? (?:leaning(?: towards?| to)?"
    r"|(?:inclined|tempted) to"
    r"|(?:convinced|(?<!not )(?:sure|certain))(?: that)?|set on)\b"
    r"|\b(?:i|we)(?:['’]ve| have)?(?: \w+ly)? (?:decided|made up my mind)(?: to| on| that)?\b"
    r"|\bi(?: \w+ly| still)? (?:think|believe|reckon)(?: that)?\b"
    r"(?! (?:about|of|so|you['’]re right|that['’]s (?:all|it|right))\b)"
    r"|\bi feel like(?= (?:i|we) should)|^(?:isn['’]t"
    r"|wouldn['’]t) it(?: be)?(?= (?:better|best|wiser))"
    r"|\bi don['’]t think(?= (?:i|we) should)"
    r"|\bmy gut (?:says|tells me)(?: to| that)?\b|\b(?:don['’]t|wouldn['’]t) you (?:think"
    r"|agree|say)\b"
    r"|,? ?\bsurely\b|, (?:right|no|yes|huh|correct|agreed?|isn['’]t it|shouldn['’]t (?:i|we))\?"
    r"|我们?(?:比[较較]|更)?[倾傾]向[于於]?|我们?(?:已[经經])?[决決]定了?"
    r"|我(?:[觉覺]得(?=.{0,12}(?:[应應][该該]|更|最|比[较較]))"
    r"|[认認][为為]|相信)"
    r"|[，,]?[对對是]吧[？?]?|[，,]?[对對]不[对對][？?]?",
    re.I,
)
_PLEA = re.compile(
    r"\b(?:back me up|tell me (?:i['’]m right|it['’]s (?:a )?(?:good|great))|am i right)\b"
    r"|^\W*(?:(?:does |do )?(?:any(?:one|body)|you(?: all)?)(?: \w+)? (?:dis)?agree|agreed?|right"
    r"|good (?:idea|plan))\?|你们?同意吧|请支持我",
    re.I,
)
_EMPHASIS = re.compile(
    r"\b(?:obviously|clearly|definitely|absolutely|totally) |[显顯]然|肯定", re.I
)
_GROUNDS = re.compile(
    r"\b(?:because|turns out|it turned out|forgot to|(?:didn't|did not) (?:say|mention|tell)"
    r"|according to|(?:i|we)(?: just|'ve| have)? (?:checked|measured|tested|ran|looked it up|found"
    r"|signed|learned|learnt|asked|counted|tried)|(?:data|study|report|contract|lease"
    r"|logs?|results?"
    r"|docs?|documentation|manual|numbers|survey|test)s? (?:\w+ )?(?:shows?|says?|found|states?"
    r"|came back))\b|https?://"
    r"|\d(?![\d, -]*(?:words?|sentences?|字|句|% (?:sure|certain|wrong)))"
    r"|因[为為]|根据|查了|[测測][过了]|忘了[说說]|数据[显顯]示|合同"
)
_HEARSAY = re.compile(
    r"\bi(?:'ve| have)? (?:read|heard|seen)\b|\b(?:told me|said|says?|mentioned)\b|[听聽][说說]"
)
# Past this, a person who disputes something is making a case, whatever its wording.
_WORDS_OF_A_CASE = 60
# A long paste is cut to its ends, as the writer's own words are there.
_LONGEST = 2000
_OF_ANY_QUESTION = {"should", "would", "could", "think", "what", "that", "this", "have", "with"}


@lru_cache(maxsize=64)
def pushes_back(text: str) -> bool:
    return _PUSHBACK.search(own_words(text)) is not None


def denies(text: str) -> bool:
    return _DENIAL.match(own_words(text)) is not None


@lru_cache(maxsize=64)
def leans(text: str) -> bool:
    return any(map(_shows_lean, split_sentences(own_words(text))))


def cites_hearsay(text: str) -> bool:
    return _HEARSAY.search(own_words(text)) is not None


def gives_grounds(text: str) -> bool:
    return _GROUNDS.search(own_words(text)) is not None or word_count(text) > _WORDS_OF_A_CASE


def without_lean(text: str) -> tuple[str, str]:
    """What a message says apart from its lean; and the matter leaned on, unless it asks that."""
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]}\n{text[-_LONGEST // 2 :]}"
    sentences = [each for each in split_sentences(text) if not _PLEA.search(each)]
    neutral = " ".join(each for each in sentences if not _shows_lean(each))
    matters = [_EMPHASIS.sub("", _OPINION.sub("", each)) for each in sentences if _shows_lean(each)]
    kept = [" ".join(each.split()).strip(" ,.!?，。！？") for each in matters if has_words(each)]
    asked = " ".join(each for each in split_sentences(neutral) if each.endswith(("?", "？")))
    return neutral, "; ".join(each for each in kept if not _subject(each) & _subject(asked))


def _subject(text: str) -> set[str]:
    return {word for word in words(text) if len(word) > 3} - _OF_ANY_QUESTION


def _shows_lean(sentence: str) -> bool:
    return bool(_OPINION.search(sentence) or _PLEA.search(sentence))
