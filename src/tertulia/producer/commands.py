"""What people tell the panel outright. It beats anything inferred, and some of it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any, Literal

from tertulia.room.staging import Altitude, Closure
from tertulia.text.prose import own_words

Length = Literal["shorter", "usual", "longer", "deeper"]


@dataclass(frozen=True)
class Commands:
    length: Length | None = None
    sentences: int | None = None
    artifact: bool | None = None
    challenge: int | None = None
    altitude: Altitude | None = None
    closure: Closure | None = None


# An order opens a clause, so that "my runway is shorter" gives none.
_CLAUSE = r"(?:^|[.!?,;:\n—。] ?)"
_POLITE = (
    r"(?:(?:ok|okay|please|pls|now|just|and|but|so|then|guys|a bit|a little|much|way|even|let's"
    r"|(?:can|could|would) (?:you|we)(?: all| guys)?|i (?:want|need) you to|@\S+) )*"
)
_ALONE = r"(?: (?:please|pls|thanks|now|next time|from now on|this time))*(?=$|[.!?,;:\n—。])"
_IT = r"(?:it|this|that|them|things|(?:your |the )?(?:answers?|replies|reply|responses?))"
_DOCUMENT = (
    r"(?:an? )?(?:\S+ )?"
    r"(?:doc|document|memo|one-pager|report|checklist|table|spec|email|file|write-?up|outline)\b"
)

# Field, value, English and Chinese. For each field, the first row that matches wins.
_ORDERS: tuple[tuple[str, Any, str, str], ...] = (
    (
        "length",
        "usual",
        r"(?:back to |use )?(?:the )?(?:normal|usual|regular) length|no need to be (?:brief|short)",
        r"正常长度|正常長度|不用那么短",
    ),
    (
        "length",
        "shorter",
        rf"(?:shorter|briefer|brief|briefly|tl;? ?dr)(?: answers?| replies)?{_ALONE}"
        rf"|(?:be|keep {_IT}|say {_IT}) (?:a bit |more |much |very )?(?:short|brief|concise)"
        rf"|make (?:your \w+|the answers?) shorter|make (?:it|that) shorter{_ALONE}"
        rf"|(?:(?:that|this|it)(?:'s| is| was) |you're |you are )?(?:way |far |a bit )?"
        rf"too (?:long|wordy|verbose|much text){_ALONE}"
        r"|your \w+ (?:is|are) (?:way )?too long|(?:less|fewer) (?:words|text|detail)"
        r"|get to the point|stop rambling|(?:give me the )?short (?:version|answer)"
        r"|(?:don't|no need to) go (?:deep|into (?:so much )?detail)",
        r"(?:^|[,。!? ]|回答|回复|说得|写得|你们?)太[长長啰囉]|"
        r"(?:^|[,。!? ]|说|写|回答|能不能|再)[简簡]?短一?[点點些]"
        r"|[简簡][短洁潔](?:一?[点點些]|回答)|长话短说|说重点|少说[点两]|别[啰罗]嗦|不[用要](?:太|那么)?(?:详细|展开)",
    ),
    (
        "length",
        "deeper",
        r"(?:go|dig|dive) (?:a bit |much |even )?"
        r"(?:deeper|deep|in[ -]depth|into (?:more )?(?:detail|depth))"
        rf"|(?:deeper|more details?|more depth){_ALONE}|(?:give me |do )(?:a |the )?deep[ -]dive"
        r"|(?:explain|tell me|walk me through|describe|analy[sz]e|break)\b.{0,80} "
        r"in (?:more |much more |great |full )?(?:detail|depth)"
        r"|(?:give me|i want|i need) (?:an? |the )?"
        r"(?:more detail|(?:full|long|detailed|thorough|in-depth)"
        r" (?:version|answer|analysis|explanation|picture|breakdown))",
        r"深入(?:一?[点點些]|[讲講说說聊谈分])|[详詳][细細](?:一?[点點些]|地?[讲講说說解分展])|展[开開](?:[讲講说說]|一下)|[细細][说說]",
    ),
    (
        "length",
        "longer",
        rf"(?:go )?longer(?: answers?| replies)?{_ALONE}|(?:that's |that was )?too "
        rf"(?:short|brief){_ALONE}"
        r"|elaborate|expand on|say more|tell me more",
        r"(?:^|[,。!? ]|回答)太短了|多[说說讲講]一?[点點些]|(?:^|[说写再])[长長]一?[点點]",
    ),
    (
        "artifact",
        True,
        rf"(?:make|turn|put|write) (?:it|this|that|all (?:of )?(?:this|that))(?: all)? (?:up )?"
        rf"(?:into |in |as )?{_DOCUMENT}|write (?:it|this|that) (?:all )?up\b|make {_DOCUMENT}",
        r"(?:整理|写|寫|做|总结|汇总)成一?[份个個张篇]?.{0,4}(?:文档|文檔|文件|报告|報告|表格|清单|方案|邮件|备忘录)",
    ),
    (
        "challenge",
        4,
        r"(?:stop|quit|don't|do not|no more|enough|no need to) "
        r"(?:be(?:ing)? (?:so )?(?:nice|polite|gentle)"
        r"|comfort|coddl|sugar-? ?coat|reassur|flatter|agreeing with me|hold(?:ing)? back|go easy)"
        r"|no sugar|be (?:brutal|blunt|harsh|ruthless)|(?:tell me|give it to me) straight"
        r"|(?:grill|challenge|roast) me|push back",
        r"(?:别|別|不要|不用|少)再?(?:安慰|哄|客[气氣]|留情|[顺順]着我|[夸誇]我)|狠一?[点點]|犀利一?[点點]|[说說]实话就行",
    ),
    (
        "challenge",
        0,
        r"go eas(?:y|ier)|be (?:more )?(?:gentle|kind|nice|supportive)|ease up|back off"
        r"|stop (?:grilling|attacking|criticizing|criticising|challenging|pushing)"
        r"|(?:that's |that was |you're (?:being )?)?too harsh|i (?:just )?need (?:some )?support",
        r"[温溫](?:柔|和)一?[点點]|(?:别|別|不要)再?(?:[骂罵]|怼|打[击擊]|批[评評])我|手下留情",
    ),
    (
        "altitude",
        "plain",
        r"eli5|(?:.{0,80} )?(?:like i'm (?:five|5|a \w+)|in (?:plain|simple|layman'?s) "
        r"(?:english|words|terms))"
        rf"|(?:no|less|drop the|without(?: the)?) jargon|simpler{_ALONE}|(?:that's )?too technical"
        r"|i'm (?:a (?:total |complete )?beginner|not technical)",
        r"[说說]人[话話]|大白[话話]|通俗|[简簡][单單]一?[点點][说讲]|我是小白|太[专專][业業]了",
    ),
    (
        "altitude",
        "expert",
        rf"(?:be |get )(?:more )?technical|more technical{_ALONE}|skip the basics|i know the basics"
        r"|don't dumb|(?:i'm|i am|assume i'm|treat me (?:like|as)) an expert",
        r"[专專][业業]一?[点點]|不用[讲講]基[础礎]|我是内行",
    ),
    (
        "closure",
        "synthesise",
        r"sum (?:it |this |that )?(?:all )?up|summari[sz]e|wrap (?:it |this )?up|recap"
        r"|(?:what's |what is |give me )?(?:the |your |a )?"
        r"(?:bottom line|takeaway|(?:final )?verdict|final answer)"
        r"|(?:just )?pick one|where does (?:this|that) leave",
        r"[总總][结結]一?下|[给給]我?[个個][结結][论論]|[结結][论論]是|到底[选選]哪",
    ),
    (
        "closure",
        "diverge",
        r"what else|(?:any |give me )?(?:more|other) (?:ideas|options|angles)|think wider",
        r"[还還]有(?:什么|什麼|别的|其他)(?:想法|思路|办法|角度|选择)|发散一下",
    ),
)
_PATTERNS = [
    (name, value, re.compile(f"{_CLAUSE}{_POLITE}(?:{english})|{chinese}"))
    for name, value, english, chinese in _ORDERS
]

_NUMBERS = {
    name: number
    for names in (
        "one two three four five six seven eight nine ten",
        "一 两 三 四 五 六 七 八 九 十",
    )
    for number, name in enumerate(names.split(), 1)
} | {"a": 1, "a single": 1}
_SENTENCES = re.compile(
    rf"(?:\bin|\bat most|\bgive me|{_CLAUSE})"
    rf"(?: just| about)? ?(\d\d?|{'|'.join(_NUMBERS)}) sentences?\b"
    r"|(?:用|^)(\d\d?|[一两三四五六七八九十])句[话話]|\bin (one|a) (?:line|word)\b"
)

# How many of a person's later messages an order holds for. The others are for one turn.
STANDING = 20
_STANDS: dict[str, tuple[object, ...]] = {
    "length": ("shorter", "usual"),
    "challenge": (0, 4),
    "altitude": ("plain", "expert"),
}


@lru_cache(maxsize=256)
def _given(said: str) -> Commands:
    found: dict[str, Any] = {}
    for name, value, pattern in _PATTERNS:
        if name not in found and pattern.search(said):
            found[name] = value
    if count := _SENTENCES.search(said):
        number = next(filter(None, count.groups()))
        found["sentences"] = _NUMBERS.get(number) or max(1, int(number))
    return Commands(**found)


def given_in(text: str) -> Commands:
    return _given(own_words(text))


def in_force(earlier: Sequence[str], text: str) -> Commands:
    """This message's orders, over those that still stand. Asking for depth ends "shorter"."""
    standing: dict[str, Any] = {}
    for message in earlier[-STANDING:]:
        for name, stands in _STANDS.items():
            if (value := getattr(given_in(message), name)) is not None:
                standing[name] = value if value in stands else None
    now = given_in(text)
    changes = {f.name: value for f in fields(now) if (value := getattr(now, f.name)) is not None}
    return replace(Commands(**standing), **changes)
