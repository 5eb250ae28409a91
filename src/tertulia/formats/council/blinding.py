"""Takes out of a text whatever says who wrote it: names, models and talk of one's own role."""

import re
from collections.abc import Collection, Iterable, Sequence

from tertulia.room.card import Card
from tertulia.text.names import any_name, short_forms, without_accents

MASK = "[…]"

_VERSION = r"(?:-\w+(?:\.\d+)?| \d\.\d\b| (?:opus|sonnet|haiku|pro|flash|mini)\b)*"
# Each family of models, with its maker.
_FAMILIES = {
    "gpt": ("ChatGPT", "GPT", "OpenAI"),
    "claude": ("Claude", "Anthropic"),
    "gemini": ("Gemini",),
    "gemma": ("Gemma",),
    "deepseek": ("DeepSeek",),
    "qwen": ("Qwen", "通义千问"),
    "llama": ("Llama", "Meta AI"),
    "grok": ("Grok", "xAI"),
    "mistral": ("Mistral",),
    "kimi": ("Kimi",),
    "smollm": ("SmolLM", "SmolLM2"),
}
_MAKES = {make for makes in _FAMILIES.values() for make in makes}
_ABOUT_MODELS = re.compile(
    rf"\b(?:LLMs?|AI|language models?|chatbots?|{'|'.join(_MAKES)})\b|大模型"
)
_ANY_ROLE = ("AI", "model", "assistant", "founder", "expert", "adviser", "advisor")
_START = r"(?:^|(?<=[.!?] )|(?<=[。！？\n]))[ *_]*"
_WHO = r"(?:(?:an?|the|your|our) (?:[\w'’-]+ ){0,4}?ROLE|NAME)"
_MORE = r"(?:,? \(?(?:here|an?|the|y?our|of|on|in|with|who|made|trained)\b[^,.;:\n]{0,60})?"
# Each says who is writing, and nothing else.
_INTRODUCTIONS = (
    rf"{_START}(?:(?:speaking|writing|(?:in|from) my \w+) )?as {_WHO}{_MORE}(?:, | (?=I\b))",
    rf"{_START}(?:speaking )?as someone\b[^,.;:\n]{{1,60}}, (?=(?:I|my)\b)",
    rf"{_START}from (?:my|an?|the) (?:[\w-]+ ){{0,3}}?ROLE['’]s \w+, ",
    rf"{_START}(?:hi, )?(?:I am|I['’]m) {_WHO}{_MORE}(?:[.!:]|,(?: and)?|$) ?",
    rf"{_START}(?:my name is NAME|this is NAME|NAME here|NAME speaking){_MORE}(?:[.!:,]|$) ?",
    rf"(?<=\bI)(?:, (?:as )?{_WHO},| \({_WHO}\))",
    *(rf"(?<=my {noun}) as {_WHO}" for noun in ("background", "experience", "view", "role")),
    r"^[ *_]*NAME(?:['’]s \w+(?: \(mine\))?[*_]*[:：]|[*_]*[:：])[ *_]*",
    r"(?:\s(?:[—–]|--?) ?|\n)NAME\W{0,3}$",
    rf"{_START}(?:作为|身为|我是)[^，。\n]{{0,12}}(?:NAME|ROLE)[^，。\n]{{0,6}}[，。]",
)
# A name such as Will or May that opens a question is no name there.
_ASKING = re.compile(r"(?:Will|May) (?:the|this|that|these|it|we|they|you|I|there|an?|our)\b")


class Blind:
    def __init__(
        self, cards: Sequence[Card], specs: Collection[str], subject: str = "", talk: str = ""
    ) -> None:
        """Prepares to mask founders' names and models, unless they are the topic.

        A name is the topic if it is in the `subject`, and models are if it or people's `talk` is
        about them. Those stay, unless a writer introduces itself by one.
        """
        names = {form for card in cards for form in _spellings(card.name)}
        models = {part for spec in specs for part in _parts(spec)}
        roles = {role for card in cards for role in _roles(card)} | set(_ANY_ROLE) | names
        slots = {"NAME": any_name(names | models | _MAKES) + _VERSION, "ROLE": any_name(roles)}
        self._introductions = [
            re.compile(re.sub("NAME|ROLE", lambda found: slots[found[0]], form), re.I)
            for form in _INTRODUCTIONS
        ]
        subject = re.sub(r"@\S+", "", subject)
        hidden, used = _absent(names, subject), " ".join(specs).casefold()
        makes = {make for key, own in _FAMILIES.items() if key in used for make in own}
        if _ABOUT_MODELS.search(f"{subject} {talk}"):
            makes = set()
        self._names = re.compile(
            rf"@(?i:{any_name(names | {alias for card in cards for alias in card.aliases})})"
            rf"|(?i:{any_name(_absent(models, f'{subject} {talk}', re.I))})"
            rf"|{any_name(makes)}(?i:{_VERSION})|{any_name(hidden | set(map(str.upper, hidden)))}"
        )

    def __call__(self, text: str) -> str:
        bare = text
        for introduction in self._introductions:
            bare = introduction.sub("", bare)
        if bare != text:
            # A capital gone missing would show that something was taken out.
            bare = re.sub(r"(?:^|(?<=[.!?] ))[a-z](?=[a-z]*[ ,])", lambda f: f[0].upper(), bare)
        masked = self._names.sub(lambda f: f[0] if _ASKING.match(bare, f.start()) else MASK, bare)
        return masked.strip() or MASK


def _spellings(name: str) -> set[str]:
    forms = {name, *(form for form in short_forms(name) if not form.islower())}
    return forms | set(map(without_accents, forms))


def _parts(spec: str) -> set[str]:
    name = spec.partition(":")[2]
    short = name.rpartition("/")[2]
    return {part for part in (spec, name, short, short.partition(":")[0]) if len(part) > 2}


def _roles(card: Card) -> set[str]:
    title = re.split(r"[:：,，.。;]", card.lane)[0].strip()
    return {role for role in (title, *title.split()[-1:], *card.aliases) if 0 < len(role) <= 40}


def _absent(names: Iterable[str], text: str, flags: int = 0) -> set[str]:
    return {name for name in names if not re.search(any_name([name]), text, flags)}
