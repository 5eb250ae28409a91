"""The agent under study: a system prompt and its settings."""

import difflib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tertulia.errors import InputError
from tertulia.room.toolset import TOOL_NAMES, ToolName, checked_tools
from tertulia.text.sentences import split_sentences

PROMPT_FILE, CONFIG_FILE = "system.md", "config.json"
PROMPT_CHARACTERS = 50_000
_QUOTED = 120


@dataclass(frozen=True)
class Range:
    low: int
    high: int
    is_whole: bool = True

    def __contains__(self, value: Any) -> bool:
        kinds = (int,) if self.is_whole else (int, float)
        return type(value) in kinds and self.low <= value <= self.high

    def __str__(self) -> str:
        return f"a {'whole ' * self.is_whole}number from {self.low} to {self.high}"


# Setting -> its first value, and those that it may take.
SETTINGS: dict[str, tuple[object, Range | tuple[object, ...]]] = {
    "temperature": (0.2, Range(0, 1, is_whole=False)),
    "memory.write": ("raw", ("raw", "extract")),
    "memory.retrieval": ("recency", ("recency", "hybrid")),
    "memory.topK": (3, Range(0, 50)),
    "tools": (["calculator"], TOOL_NAMES),
    "maxToolCalls": (3, Range(0, 10)),
    "formatRepair": (False, (True, False)),
}


@dataclass(frozen=True)
class Entity:
    prompt: str
    # By dotted name, with every setting present.
    settings: dict[str, Any]

    @classmethod
    def first(cls) -> "Entity":
        prompt = "You are a helpful assistant. Answer the question correctly and briefly.\n"
        return cls(prompt, {name: first for name, (first, _) in SETTINGS.items()})

    @classmethod
    def read(cls, prompt: str, config: str) -> "Entity":
        if len(prompt) > PROMPT_CHARACTERS:
            raise InputError(f"{PROMPT_FILE} is over {PROMPT_CHARACTERS:,} characters. Shorten it.")
        try:
            given = json.loads(config)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{CONFIG_FILE} is not valid JSON: {error}. Mend it.") from None
        return cls(prompt, cls.first().settings | checked_settings(given))

    @property
    def tools(self) -> tuple[ToolName, ...]:
        return checked_tools(self.settings["tools"])

    @property
    def files(self) -> dict[str, str]:
        nested: dict[str, Any] = {}
        for name, value in self.settings.items():
            group, _, key = name.rpartition(".")
            (nested.setdefault(group, {}) if group else nested)[key] = value
        return {PROMPT_FILE: self.prompt, CONFIG_FILE: json.dumps(nested, indent=2) + "\n"}


def allowed(name: str) -> str:
    choices = SETTINGS[name][1]
    if isinstance(choices, Range):
        return str(choices)
    listed = ", ".join(map(json.dumps, choices))
    return f"a list from {listed}" if name == "tools" else f"one of {listed}"


def checked_settings(given: object) -> dict[str, Any]:
    """Nested or dotted, in any case."""
    if not isinstance(given, dict):
        raise InputError(f"{CONFIG_FILE} must hold one JSON object.")
    names, settings = {name.lower(): name for name in SETTINGS}, {}
    for key, value in _flattened(given):
        if (name := names.get(key.lower())) is None:
            raise InputError(f"{CONFIG_FILE} has no setting “{key}”. Use {', '.join(SETTINGS)}.")
        first, choices = SETTINGS[name]
        if name == "tools" and isinstance(value, list):
            value = list(checked_tools(value))
        elif value not in choices or not (isinstance(choices, Range) or type(value) is type(first)):
            raise InputError(f"In {CONFIG_FILE}, {name} must be {allowed(name)}.")
        settings[name] = value
    return settings


def diff(old: Entity, new: Entity) -> str:
    return "\n".join(
        line
        for name, text in old.files.items()
        for line in difflib.unified_diff(
            text.splitlines(), new.files[name].splitlines(), name, name, lineterm="", n=1
        )
    )


def in_brief(old: Entity, new: Entity) -> str:
    """The diff, on one line."""
    parts = [
        f"{name} = {json.dumps(value)}"
        for name, value in new.settings.items()
        if value != old.settings[name]
    ]
    before, after = _sentences(old.prompt), _sentences(new.prompt)
    for verb, has, lacks in (("gains", after, before), ("loses", before, after)):
        if text := " ".join(each for each in has if each not in lacks):
            cut = f"{text[:_QUOTED]}…" if len(text) > _QUOTED else text
            parts.append(f"the prompt {verb} “{cut}”")
    return "; ".join(parts) or "the prompt is rearranged"


def _sentences(prompt: str) -> dict[str, None]:
    """In order, and quick to look up."""
    return dict.fromkeys(" ".join(each.split()) for each in split_sentences(prompt))


def _flattened(given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in given.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", each) for inner, each in value.items())
        else:
            yield key, value
