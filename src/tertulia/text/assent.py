"""Whether a sentence agrees with the speaker before, by its wording."""

import re

from tertulia.text.names import fold

_ASSENT = re.compile(
    r"\W*(?:(?:yes|yeah|yep|well|honestly|actually|for once)\W+)?"
    r"(?:i(?:'d| would| have to| must)?(?: \w+ly| also| do)? (?:agree|concur|second)\b|agreed\b"
    r"|i'm with (?!you\b)|no argument|same here|(?:exactly|absolutely)[.!,]"
    r"|(?:\S+ ){1,2}(?:is (?:\w+ly )?(?:right|spot on)|has it right|nailed it)\b(?! "
    r"(?:now|for|there))"
    r"|\S+'s right\b(?! now)|(?:我也?(?:完全|很)?)?(?:同意|赞成|贊成|赞同)|没错|沒錯"
    r"|.{0,6}[说說]得[对對])"
)
_CONTRAST = re.compile(
    r"\b(?:but|however|though|although|yet|except|unless|only|still|that said|where i differ)\b"
    r"|但|不过|不過|可是|然而|只是"
)


def is_assent(sentence: str) -> bool:
    return _ASSENT.match(fold(sentence)) is not None and not is_contrast(sentence)


def is_contrast(sentence: str) -> bool:
    return _CONTRAST.search(fold(sentence)) is not None
