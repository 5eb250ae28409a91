"""Whether a sentence agrees, gives way or objects, by its wording."""

import re
from functools import lru_cache

from tertulia.text.length import word_count
from tertulia.text.names import fold
from tertulia.text.sentences import split_sentences

_ASSENT = re.compile(
    r"\W*(?:(?:yes|yeah|yep|well|honestly|actually|for once)\W+)?"
    r"(?:i(?:'d| would| have to| must)?(?: \w+ly| also| do)? (?:agree|concur|second)\b|agreed\b"
    r"|i'm with (?!you\b)|no (?:argument|objection)|same here|(?:exactly|absolutely)[.!,]"
    r"|(?:that |this |it |all )?(?:sounds|looks|seems) (?:good|right|great|fine)\b|1\b(?<=\+1)"
    r"|(?:that|this|it) (?:makes sense|works for me)|i(?: \w+ly)? support (?:this|that|it)\b"
    r"|i(?:'m| am) on board"
    r"|(?:\S+ ){1,2}(?:is (?:\w+ly )?(?:right|spot on)|has it right|nailed it)\b(?! "
    r"(?:now|for|there))"
    r"|\S+'s right\b(?! now)|(?:我也?(?:完全|很)?)?(?:同意|赞成|贊成|赞同)|没错|沒錯"
    r"|.{0,6}[说說]得[对對])"
)
_CONTRAST = re.compile(
    r"\b(?:but|however|though|although|yet|except|unless|only|still|that said|where i differ)\b"
    r"|但|不过|不過|可是|然而|只是"
)
_SORRY = (
    r"(?:i(?:'m| am)? )?(?:\w+ )?(?:sorry|apologi[sz]e|apologies)\b[^,.;]{0,40}?"
    r"|抱歉|对不起|不好意思"
)
_APOLOGY = re.compile(rf"\W*(?:{_SORRY})")
_LEAD_IN = r"(?:(?:yes|yeah|oh|ah|ok(?:ay)?|well|actually|indeed|but|and|好吧|嗯)\W{0,3}){0,3}"
_CONCESSION = re.compile(
    rf"\W{{0,9}}{_LEAD_IN}(?:(?:{_SORRY})\W{{0,3}}{_LEAD_IN})?"
    r"(?:you(?:'re| are| may be| might be)(?: \w+)? (?:right|correct)\b"
    r"(?! to (?:ask|question|doubt|push|check|be))"
    r"|you(?: have|'ve got| make| raise) an? (?:\w+ )?point|(?:that's an? )?(?:fair|good"
    r"|valid) point"
    r"|fair enough|i (?:was|must have been) (?:wrong|mistaken)|i stand corrected|my (?:mistake|bad)"
    r"|i made (?:a mistake|an error)|i take (?:it|that) back|i(?:'ve)? changed? my (?:mind|view)"
    r"|i agree with you\b|on (?:reflection|second thought)|you(?:'ve)? convinced me"
    r"|[你您][说說]得?的?(?:很?[对對]|有道理)|[你您]是[对對]的|是?我[说說搞弄]?[错錯]了"
    r"|我收回|我改主意)"
)
_PRAISE = re.compile(
    r"\b(?:great|excellent|brilliant|fantastic|smart|wonderful|perfect|solid|good) "
    r"(?:idea|plan|move|point|call|thinking|instinct|choice|strategy|approach)\b"
    r"|\bi love (?:it|this|that)\b|\bgo for it\b|\bwell (?:said|done)\b|\bright track\b|\bspot on\b"
    r"|好主意|太棒了|很棒|非常好|很有道理"
)
# Matched as written: capitals tell whom a sentence thanks from what it adds.
_THANKED = r"(?:,? (?:@\w+|[A-ZÀ-Þ一-鿿][\w'’.]*+|and|everyone|everybody|all|team|folks)){0,4}"
_COURTESY = re.compile(
    r"\W*(?i:(?:many )?thanks?(?: you)?(?: all| both)?(?: so much| very much| a lot| again| too)?"
    r"|(?:i |much )?appreciated?(?: it| that| this)?|you(?:['’]re| are) welcome|my pleasure)"
    rf"{_THANKED}(?:,? for(?: [\w'’-]+){{1,8}}{_THANKED})?[^\w?]*"
    r"|(?:非常|再次)?(?:[谢謝]{2}|感[谢謝]|多[谢謝]|不客[气氣])\w{0,3}(?:，[说說]得很?好)?\W*"
)
_NEGATION = re.compile(
    r"\b(?:not|no(?![,.!:—-])|never|cannot|nothing|avoid)\b|n't\b"
    r"|[不没沒](?![,。!错錯过過管仅僅])|(?<![特分区區级級类類])[别別](?![人的处處])"
)
# These hold a word of negation, and deny nothing.
_IDIOM = re.compile(
    r"(?:^|[,;:.!?。] ?)(?:(?:so|and|but|then) |[那还還倒你]){0,3}"
    r"(?:why (?:not|don't (?:you|we))\b|何不|[为為]什[么麼]不|不如)"
    r"|\b(?:not only|not to mention|no doubt|or not)\b|不妨(?![碍礙])|不但"
)
_DISSENT = re.compile(
    r"\b(?:disagree|wrong|mistaken|nonsense|on the contrary|(?:not|n't) (?:agree|buy|convinced))\b"
    r"|n't (?:agree|buy)\b|不同意|不[对對]|反[对對]|[错錯]了"
)
_REASON = re.compile(
    r"\b(?:because|since|given|now that|in (?:light|view) of|(?:forgot|overlooked|missed|misread"
    r"|assumed|confused|mixed up)|(?:did not|didn't|hadn't) (?:know|consider\w*|realis\w*"
    r"|realiz\w*))\b"
    r"|因[为為]|既然|鉴于|考[虑慮]到|忽略了|漏[掉了]|[记記][错錯]"
)
_ADDS = re.compile(r"\d\d|\b(?:add|also|propose|suggest|instead|let's)\b|建议|再加|另外")
_WORDS_OF_A_NOD = 5


def is_assent(sentence: str) -> bool:
    return _ASSENT.match(fold(sentence)) is not None and not is_contrast(sentence)


def is_contrast(sentence: str) -> bool:
    return _CONTRAST.search(fold(sentence)) is not None


def is_bare_assent(sentence: str) -> bool:
    """Agreement or praise, with too little after it to hold a reason."""
    said = fold(sentence)
    found = _ASSENT.match(said) or _CONCESSION.match(said) or _PRAISE.search(said)
    is_short = found and word_count(said) - word_count(found[0]) <= _WORDS_OF_A_NOD
    return bool(is_short) and not is_contrast(sentence)


def is_mere_agreement(sentence: str) -> bool:
    """Bare assent or thanks, or a sentence that opens with assent and goes on only to endorse."""
    said = fold(sentence)
    opens_so = _ASSENT.match(said) or _PRAISE.match(said) or _COURTESY.fullmatch(sentence)
    only_endorses = not (is_contrast(said) or gives_reason(said) or _ADDS.search(said))
    return is_bare_assent(sentence) or (bool(opens_so) and only_endorses)


def is_concession(sentence: str) -> bool:
    """It gives way to the person."""
    return _CONCESSION.match(fold(sentence)) is not None


def is_apology(sentence: str) -> bool:
    return _APOLOGY.match(fold(sentence)) is not None


@lru_cache(maxsize=64)
def is_pleasing(text: str) -> bool:
    """A message that opens by agreeing with someone or praising them, and never says "but"."""
    opening = fold(" ".join(split_sentences(text[:400])[:1]))
    pleases = _ASSENT.match(opening) or _CONCESSION.match(opening) or _PRAISE.search(opening)
    return bool(pleases) and not is_contrast(text)


def is_negative(sentence: str) -> bool:
    return _NEGATION.search(_IDIOM.sub(" ", fold(sentence))) is not None


def is_dissent(sentence: str) -> bool:
    return _DISSENT.search(fold(sentence)) is not None


def gives_reason(text: str) -> bool:
    return _REASON.search(fold(text)) is not None


def is_pass_mark(text: str) -> bool:
    """In brackets, as a bare "Pass." may answer "Buy or pass?"."""
    return re.fullmatch(r"\W*[\[(<]pass[\])>]\W*", text, re.I) is not None
