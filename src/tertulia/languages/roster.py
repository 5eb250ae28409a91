"""Finds who is spoken to by name, in eight languages. Talk about someone is no call to them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

from tertulia.text.names import any_name, fold, short_forms, without_accents

_NOT_SPEECH = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|^>[^\n]*"
    r"|(?:https?://|www\.)[!-~]+|(?<=[a-z0-9._+-])@[a-z0-9-]+\.[a-z][a-z.]+",
    re.S | re.M,
)
_AT = r"(?<![a-z0-9_])@"
# Each name is swapped for one of these, so that the patterns are compiled once for all rooms.
_OWN, _ALIAS = "\ue000", "\ue001"
_NAME = f"[{_OWN}{_ALIAS}]"
_MENTION = re.compile(rf"{_AT}{_NAME}(?:@{_NAME}|(?:,| and| &) {_NAME}(?=[,?:]|$))*")
_GREETING = (
    r"[¿¡]?(?:(?:hey|hi|hello|ok|okay|so|and|but|now|well|thanks|thank you|sorry|那"
    r"|hola|oye|bueno|vale|y|a ver|dime|salut|bonjour|alors|et|dis|dis-moi|bon"
    r"|hallo|also|und|sag mal|oi|olá|então|e|ei"
    r"|ねえ|では|じゃあ|あの|すみません|저기|그럼|근데)[,、 ]*){0,2}"
)
# "Just Gus", "y tú, Gus", "eine Frage an Gus".
_SINGLING_OUT = (
    r"(?:just|only|s[oó]lo|solamente|juste|seulement|uniquement|nur|só|somente|apenas|只[要有让请问]?"
    r"|(?:this (?:one )?is |(?:an? |una? |une |eine |uma )?(?:\w+ )?"
    r"(?:question|pregunta|frage|pergunta) )(?:for|to|para|pour|à|an|für|pra|pro)(?: [oa])?"
    r"|(?=(?:you|tú|tu|toi|vous|du|você|usted|vos)\b))"
    r" ?(?:(?:you|tú|tu|toi|vous|du|você|usted|vos|dich|ti|para ti|[oa])\b,? ?)?"
)
_HONORIFIC = r" ?(?:さん|先生|くん|君|ちゃん|様|さま|씨|선생님|님)"
_CLAUSE = rf"(?:^|(?<=[.!?。\n])) ?{_GREETING}"
_ASKING = r"(?:what|how|why|who|when|where|which|do|did|are|can|could|would|any)\b"
_SPEECH = (
    rf"(?:{_ASKING}|(?:you|your|i|we|is|should|will|yes|no|thoughts|please|tell)\b"
    rf"|[你您我]|{_OWN} [a-z])"
)
# As in "Ann, my landlord, wants out".
_APPOSITION = (
    r" (?:my|our|the|who) [\w -]{1,30}, (?:is|has|was|[a-z]+s|[a-z]+ed|said)\b"
    r"| (?:mi|nuestr[oa]|mon|ma|notre|meine?|unsere?|(?:[oa] )?(?:meu|minha|noss[oa])) "
    r"(?:[\w-]+ ?){1,2}, (?![¿¡])"
)
_A_NEW_CLAUSE = (
    r"(?:(?:what|how|why|where|which|your|please|pls|help|explain|tell|give|be)\b"
    # Not any "you" or "I", as "Will you" and "May I" call on nobody.
    r"|(?:i|you|u)(?:'| (?:said|tried|there)\b)"
    r"|go (?:on|deeper)|any (?!\w+ (?:is|was))|(?:is|are|does|do|did|can|could|should|would|will)"
    r" (?:i|you|u|we|it|this|that|there)\b)"
)
_CALLING_OUT = r"(?:yo|oi|wait|hmm|dear|morning|come on|alright|right then|be honest|good point)"
_TO_THE_ROOM = re.compile(
    r"\b(?:rest of you|others|you all|all of you|(?:any|every)(?:one|body))\b|大家|其他人|你们"
    r"|los demás|les autres|die anderen|os outros|みなさん|皆さん|他の|다른 분|여러분"
)

# Each form holds one or more names at NAMES. These are safe even for an alias such as "sales".
_CLEAR_CALLS = (
    rf"{_CLAUSE}NAMES ?[,:] ?{_SPEECH}",
    rf"^{_GREETING}NAMES ?[?!]*$",
    r"\b(?:do you think|your (?:view|take|call)|about you|and you|thoughts), NAMES ?(?:[?!.]|$)",
    rf"{_CLAUSE}(?:我想)?(?:请问|请教|问问|问一下|有请)NAMES",
    rf"(?:{_CLAUSE}|,)NAMES ?(?:你|您|怎么看|觉得呢|有什么看法|来说)",
)
# These need a persona's own name.
_CALLS = (
    # "Money, time and focus are short" is a list.
    rf"{_CLAUSE}NAMES ?,(?! [a-z]+,? (?:and|or) [a-z]+ (?:are|were|all|have)\b|{_APPOSITION})",
    r"^NAMES(?: ?:| [-–—] )(?![^\n]*\n[^\n:]{1,30}:)",
    rf"{_CLAUSE}(?!who |[^,]{{0,200}}\b(?:my|our) \w+,)[^.!?。\n,:]{{1,200}}, ?NAMES ?"
    r"(?:[?!.。]|$)",
    r"\b(?:about you|and you|do you think) NAMES ?(?:\?|$)",
    r"\bwhat (?:does|do|would) NAMES (?:think|say|make of)\b",
    rf"(?:{_CLAUSE}|,)NAMES呢",
    rf"{_CLAUSE}{_SINGLING_OUT}NAMES ?(?:[,:?!.]|[-–—] |$|回答|来|说|qu[eé] |o que |was |, )",
    rf"{_CLAUSE}NAMES(?: only| seulement| allein| solo)[,:.]",
    # With no comma, a name is a call where it can be neither a subject nor an object.
    rf"{_CLAUSE}(?:{_CALLING_OUT} )?NAMES,? {_A_NEW_CLAUSE}",
    r"\b(?:your (?:take|view|answer|opinion)|yours|thoughts|any ideas|go ahead|reckon|u there"
    r"|you there) NAMES ?[?!.]*$",
    rf"{_CLAUSE}(?![^,]{{0,200}}\b(?:my|our) \w+,)[^.!?。\n,:]{{1,200}}, (?:but )?NAMES, "
    rf"{_A_NEW_CLAUSE}",
    # The turn is handed to them.
    r"\b(?:(?:over|back|this|the mic) to(?: you)?|(?:i'm|i was|i am) asking|let|start with"
    r"|(?:one|question)(?:'s| is) for|(?:opinion|word|hear) from) NAMES(?!')",
    rf"{_CLAUSE}(?:can|could|would) NAMES (?!be |have |really )",
    rf"{_CLAUSE}(?:maybe|perhaps|hoping) NAMES (?:can|could) (?!be |have )",
    r"\b(?:i'd (?:like|love)|want|need|get|hear|what's|what is|what about) (?:to hear )?"
    r"NAMES(?: to |'s (?:view|take|opinion|thoughts|answer|advice|recommendation))",
    r"NAMES's turn",
    r"\b(?:hear|curious|see|know) what NAMES (?:thinks|makes|would|has to)",
    r"(?:想听听?|想问问?下?|请教一?下?|问的是|有请|轮到|交给|麻烦|劳驾|[让请])NAMES"
    r"(?!的(?![看想意建])|说[的得过])",
    rf"{_CLAUSE}NAMES ?(?:(?:老师|医生|[哥姐总啊])[, ]|在吗|帮我|给我|说[说一])",
    # Spanish, French, German and Portuguese.
    r"\bqu[eé] (?:opina|piensa|dice|diría|haría|cree|recomienda|le parece a) NAMES",
    r"\b(?:qu'en (?:pense|dit|dirait)|que (?:pense|dit|dirait|ferait|conseille)) NAMES",
    r"\b(?:was (?:meint|sagt|denkt|hält|rät|würde)|wie sieht(?: das)?) NAMES",
    r"\bo que (?:é que )?(?:[oa] )?NAMES (?:acha|pensa|diz|diria|faria|recomenda)",
    r"\bo que (?:acha|pensa|diz) (?:[oa] )?NAMES",
    r"\b(?:oír a|escuchar a|la opinión de|entendre|l'avis d(?:e |')|ouvir(?: [oa])?"
    r"|a opinião d[aeo]) ?NAMES",
    rf"{_CLAUSE}(?:ich )?(?:möchte|will|würde gerne?) (?:\w+ ){{0,2}}NAMES(?:s? meinung)?"
    r" (?:\w+ ){0,2}(?:hören|fragen)",
    rf"{_CLAUSE}que (?:me )?(?:responda|conteste|hable|lo diga)(?: solo)? NAMES",
    rf"{_CLAUSE}NAMES (?:[¿¡]|(?:qu[eé]|tú|tu|t'en|peux-tu|was|wie|kannst du|o que|você|vc)\b)",
    r"[^\s,] ?, NAMES, ?[¿¡]",
    r"\b(?:tú|toi|du|você|opinas|piensas|dices|harías|penses-tu|dis-moi|dime|sag mal|acha|you)"
    r", NAMES ?[,:]",
    # Japanese and Korean, where a title or a particle follows the name.
    rf"(?:{_CLAUSE}|[、,] ?)NAMES(?:{_HONORIFIC})?(?:だけ|のみ|、|[아야][, ]|만 )",
    rf"NAMES{_HONORIFIC}(?:[,、:?!]|だけ|만 |$)",
    rf"NAMES(?:{_HONORIFIC})?(?:(?:は|なら|的には)[^。、]{{0,12}}(?:どう|いかが)|は ?\?"
    r"|に(?:だけ)?(?:質問|聞きたい|お聞き|伺|お願い|相談)|の(?:ご?意見|お?考え)[をはが]"
    r"|[은는이가]?(?:라면)? [^.?]{0,14}(?:어떻게 (?:생각|보|봐|하)|어때)|[은는]요?\?"
    r"|(?:에게|한테|께)만? ?(?:묻|질문|여쭤|여쭙|물어보고)|의? (?:생각|의견)[은을이])",
)


class Roster:
    """Maps what people type to ids. Each id's first name is its own; the rest are aliases."""

    def __init__(self, names: Mapping[str, Iterable[str]]) -> None:
        known = {key: [fold(name) for name in handles] for key, handles in names.items()}
        exact = {name: key for key, handles in known.items() for name in handles}
        guesses: dict[str, set[str]] = {}
        for name, key in exact.items():
            for form in (*_spellings(name), *short_forms(name)):
                guesses.setdefault(form, set()).add(key)
        self._ids = {form: keys.pop() for form, keys in guesses.items() if len(keys) == 1} | exact
        self._own = {form for own, *_ in known.values() for form in _spellings(own)}

    def find(self, name: str) -> str | None:
        return self._ids.get(fold(name).strip().removeprefix("@"))

    def addressed(self, text: str) -> list[str]:
        """Ids in the order spoken to. An @ beats a call by name. Talk about someone is no call."""
        speech = _speech(text)
        present = {form for form in self._ids if form in speech}
        if not present:
            return []
        ids: dict[int, str] = {}
        shift = 0

        def mark(found: re.Match[str]) -> str:
            nonlocal shift
            ids[found.start() - shift] = self._ids[found[0]]
            shift += len(found[0]) - 1
            return _OWN if found[0] in self._own else _ALIAS

        marked = re.sub(any_name(present), mark, speech)
        spans = [found.span() for found in _MENTION.finditer(marked)] or _calls(marked)
        return list(dict.fromkeys(ids[at] for span in spans for at in range(*span) if at in ids))

    def named_after(self, lead_in: str, text: str) -> list[str]:
        if not re.search(lead_in, fold(text[:400])):
            return []
        found = re.findall(rf"(?:{lead_in}),? ?@?({any_name(self._ids)})(?!')", _speech(text[:400]))
        return [self._ids[form] for form in found if form in self._own]

    def strangers(self, text: str) -> list[str]:
        """The @ mentions that match nobody."""
        if "@" not in (speech := _speech(text)):
            return []
        pattern = rf"(?<!\S)@(?!{any_name(self._ids)})([^\W\d][\w'-]{{0,30}})(?!\w|[/.(]\w)"
        return list(dict.fromkeys(re.findall(pattern, speech)))


def _calls(marked: str) -> list[tuple[int, int]]:
    found = [call for pattern in _call_patterns() for call in pattern.finditer(marked)]
    found.sort(key=lambda call: call.start("names"))
    # "Thanks, Ann. What do the others think?" has moved on from Ann.
    return [
        call.span("names")
        for call in found
        if not (
            call[0].startswith(("thank", "谢")) and call.start("names") < found[-1].start("names")
        )
        and not _TO_THE_ROOM.search(re.sub(r"^[^.!?。]*", "", marked[call.end("names") :][:400]))
    ]


@cache
def _call_patterns() -> list[re.Pattern[str]]:
    joint = (
        rf"(?:{_HONORIFIC})?(?:, and |, ?| (?:and|&|y|et|und|e) |、|和|と|(?:와|과|하고|이?랑) )"
    )
    return [
        re.compile(form.replace("NAMES", f"(?P<names>{name}(?:{joint}{name}){{0,31}})"))
        for forms, name in ((_CLEAR_CALLS, _NAME), (_CALLS, _OWN))
        for form in forms
    ]


def _spellings(name: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFC", without_accents(name))
    return name, plain, name.replace(".", "") or name, name.replace(" ", ""), name.replace(" ", "_")


def _speech(text: str) -> str:
    return _NOT_SPEECH.sub(" ", fold(text)).strip()
