"""What a message's own words say about whom it is for, in English and Chinese."""

import re

from tertulia.text.length import word_count

_NOT_SPEECH = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|(?:https?://|www\.)[!-~]+|\w@\w+\.\w+", re.S)
_START = r"(?:^|[.!?,;:。\n] ?)"
_FILLER = (
    r"(?:(?:ok|okay|so|and|but|well|now|also|anyway|btw|hey|hi|um|hmm|oh|right|please)\W+){0,2}"
)
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have)(?:n'?t)?"
_ANYONE = r"(?:any|some) ?(?:one|body|1)"

TO_THE_ROOM = re.compile(
    r"\b(?:(?:you|u) (?:all|guys|lot|folks|two|three|both)|y'?all"
    r"|(?:all|any|each|both|rest|which|who|one|none|either|neither|some|most|many) of you\b"
    r"|(?<!solar )(?<!control )panel(?:ists)?|the (?:experts|ais?|bots))\b"
    rf"|{_START}{_FILLER}(?:{_AUXILIARY} {_ANYONE}|any ?(?:one|body|1)(?! can| could| who))\b"
    r"|\b(?:hi|hello|hey|ok|okay|so|thanks),? (?:all|every(?:one|body)|guys|folks|people|team)\b"
    rf"|(?:{_START}(?:every(?:one|body)|guys|folks|team|experts)[,:])"
    r"|\bevery(?:one|body)(?: else)?(?: think| agree|\?)|@(?:all|every(?:one|body))\b"
    r"|大家(?!都)|你们|各位|诸位|专家|老师们|所有人|有没有人|有人.{0,20}[吗么?]|谁能|谁来|哪位"
)
QUESTION = re.compile(
    rf"\?|(?:^|[.!] ){_FILLER}(?:(?:what|how|why|where|which|who)(?:'?s)?\b(?! a )"
    rf"|{_AUXILIARY} (?:i|we|you|u|there|it|this|that)\b)"
    r"|[吗呢]\W*$|怎么[办样看选做算]|如何|为什么|什么是|有什么|多少"
    r"|是不是|要不要|该不该|能不能|哪[个种些]"
)
_REQUEST = re.compile(
    rf"{_START}{_FILLER}(?:(?:can|could|would) (?:you|u) (?:please )?)?"
    r"(?:explain|summari[sz]e|sum up|recap|compare|draft|write|list (?:the|some|all)|outline"
    r"|suggest|recommend|translate|analy[sz]e|estimate|review|rank|brainstorm|define|describe"
    r"|poke holes|pick (?:this|it) apart|critique|challenge (?:me|us|this)|argue (?:for|against)"
    r"|play devil's|(?:stress|pressure|sanity)[- ](?:test|check)|assess|evaluate|weigh up"
    r"|(?:convince|persuade|advise|roast) (?:me|us)|talk (?:me|us) (?:out of|through)"
    r"|(?:give|tell|show|walk|help|teach) (?:me|us)|go deeper|go on|continue|make (?:it|a|us))\b"
    r"|\b(?:(?:i|we)(?: need|'d like| would like| want)(?: some| a)? (?:help|advice|second opinion)"
    r"|(?:another|new|next|different|quick) (?:question|topic)|back to (?:the|our|my)"
    r"|any (?:ideas?|thoughts|suggestions?|advice|tips)|(?:i|we) (?:wonder|can't decide)"
    r"|wondering|pros and cons)\b"
    r"|帮我|帮忙|请问|请教|解释|总结|分析|比较一下|介绍一下|讲讲|列一|列出|写一|给个|给点"
    r"|求助|建议|换个话题|另一个问题|回到|言归正传|想知道|继续|挑挑?毛病|反驳|评估"
)
_SEEKS_A_VIEW = re.compile(
    r"\b(?:should (?:i|we)|(?:i|we) should|what (?:is|are) (?!you|it|that)|what (?:would|do) you do"
    r"|you (?:recommend|suggest|advise|think (?:of|about))|your (?:advice|take|view|opinion))"
    r"|\b(?:our|thoughts|what (?:now|next)|what do you think)\b"
    r"|什么是|是什么|有什么|你觉得|怎么[办看]|该不该"
)
_SECOND_PERSON = re.compile(r"\b(?:you|your|yours|u|ur)\b|你|您")
_POINTS_BACK = re.compile(
    r"\b(?:it|that|these|those|them|they|he|she|him|her|then|one|again)\b|那个|那样|这样|那次|后来"
)

# Each is a feature of the same name.
MARKS = {
    "second_person": _SECOND_PERSON,
    "opens_as_reply": re.compile(
        r"^\W*(?:y(?:es|eah?|ep|up|a)|no(?:pe)?|nah|o+k(?:ay)?|kk?|sure|right|true|exactly|a+h+|o+h+"
        r"|hm+|well|cool|nice|good|great|fine|np|sorry|same|me too|not|maybe|i (?:know|see))\b"
        r"|^(?:[对是嗯好行哦啊没不]|可以|当然|确实|还没|算了)"
    ),
    "opens_mid_thought": re.compile(
        r"^\W*(?:and|but|or|so|then|because|cause|it'?s?|that'?s?|they|just|you)\b"
        r"|^(?:那|但|因为|所以|就|而且|然后)"
    ),
    "greets": re.compile(r"^\W*(?:hi+|hey+|hel+o+|howdy|greetings|good morning)\b|^(?:你好|嗨)"),
    "first_person": re.compile(r"\b(?:i|im|my|we|our)\b|我"),
    "tells_our_situation": re.compile(r"^(?=.{50}).*\b(?:we|our)\b|^(?=.{16}).*我们"),
    "seeks_help": re.compile(
        rf"\b(?:{_ANYONE}|help|how (?:do|can|to|should)|is there|problem|question|trying to|best"
        r"|should (?:i|we)|(?:i|we) (?:need|want|have|can'?t))\b|怎么|如何|应该|问题"
    ),
}


def speech(text: str, edge: int) -> str:
    """A message's two ends, where people say whom they mean, without code and links."""
    if len(text) > 2 * edge:
        text = f"{text[:edge]} … {text[-edge:]}"
    return _NOT_SPEECH.sub(" _ ", text).strip()


def stands_alone(text: str, just_called: bool) -> bool:
    """Whether folded `text` is a question or request that the panel could take as it is."""
    if _REQUEST.search(text):
        return True
    if not QUESTION.search(text):
        return False
    if just_called and (_POINTS_BACK.search(text) or MARKS["opens_mid_thought"].search(text)):
        return False
    if _SEEKS_A_VIEW.search(text):
        return True
    # "Was it any good?" leans on the line before; a longer question brings its own subject.
    least = 7 if _POINTS_BACK.search(text) else 3.5
    return not _SECOND_PERSON.search(text) and word_count(text) >= least
