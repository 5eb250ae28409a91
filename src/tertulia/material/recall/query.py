"""What a message asks to have looked up."""

import re
from dataclasses import dataclass
from typing import Self

from tertulia.text.terms import terms

# Around a long paste, the question comes first or last.
_END = 600
_EARLIER_WEIGHT = 0.4
_TERMS_IN_A_FOLLOW_UP = 2

# Words for the task or for the file as a whole, which are no topic when they stand alone.
_OF_THE_WHOLE = re.compile(
    r"\b(?:review|summari[sz]e|summary|overview|critique|assess|evaluate|feedback|proofread|tl;?dr"
    r"|gist|takeaways?|design|doc|documents?|files?|attach\w+|pdf|draft|paper|report|proposal|plan"
    r"|spec|code|essay|manuscript|contract|deck|thoughts)\b"
    r"|总结|總結|概括|摘要|评审|評審|评价|評價|审阅|点评|文件|文档|文檔|附件|设计|設計|方案|报告|報告",
    re.I,
)
_OF_ASKING = re.compile(
    r"\b(?:tell|say|says|said|think|explain|elaborate|remind|remember|mention(?:ed)?|told|look|read"
    r"|give|take|make|go|more|main|key|points?|overall|whole|honest|quick|brief(?:ly)?|short|mean"
    r"|opinion|view|every(?:one|body)|any(?:one|thing)|else|sure|continue|hi|hello|hey|thank|good"
    r"|great|earlier|now|through|over|folks|team|guys)\b|@\S+"
    r"|觉得|覺得|看看|看法|说说|說說|帮|幫|份|大家|详细|詳細|继续|繼續|一点|主要|内容|內容|来着|谢谢|讲|说|看",
    re.I,
)
_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|so|what about|how about)\b|\b(?:it|that|those|them)\W*$|^那|呢\W*$", re.I
)


@dataclass(frozen=True)
class Query:
    # For the encoder.
    text: str
    # Empty when the message has no topic.
    weights: dict[str, float]

    @classmethod
    def of(cls, question: str, earlier: str = "") -> Self:
        question, earlier = _ends(question), _ends(earlier)
        bare = _OF_ASKING.sub(" ", question)
        own = set(terms(_OF_THE_WHOLE.sub(" ", bare)))
        weights = dict.fromkeys(terms(question if own else bare), 1.0)
        is_bare = not weights or (
            len(own) <= _TERMS_IN_A_FOLLOW_UP and _POINTS_BACK.search(question)
        )
        if is_bare and (past := cls.of(earlier) if earlier else None) and not past.is_general:
            lent = dict.fromkeys(past.weights, _EARLIER_WEIGHT)
            return cls(f"{question} {earlier}", lent | weights)
        return cls(question, weights)

    @property
    def is_general(self) -> bool:
        """Whether the message is about a whole file, as "review this design" is."""
        return not terms(_OF_THE_WHOLE.sub(" ", _OF_ASKING.sub(" ", self.text)))


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _END else f"{text[-_END:]}\n{text[:_END]}"
