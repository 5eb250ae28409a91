"""The agent under study: a system prompt and its settings."""

import difflib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationError

from tertulia.errors import InputError
from tertulia.models.request import Form
from tertulia.room.toolset import ToolName, checked_tools
from tertulia.text.sentences import split_sentences

PROMPT_FILE, CONFIG_FILE = "system.md", "config.json"
PROMPT_CHARACTERS = 50_000
_QUOTED = 120


class AgentSettings(Form):
    """Every setting, by its dotted name, with its first value."""

    model_config = ConfigDict(strict=True, extra="forbid")

    temperature: float = Field(0.2, ge=0, le=1)
    write: Literal["raw", "extract"] = Field("raw", alias="memory.write")
    retrieval: Literal["recency", "hybrid"] = Field("recency", alias="memory.retrieval")
    top_k: int = Field(3, ge=0, le=50, alias="memory.topK")
    tools: list[ToolName] = Field(["calculator"])
    most_tool_calls: int = Field(3, ge=0, le=10, alias="maxToolCalls")
    format_repair: bool = Field(False, alias="formatRepair")


# Each setting's JSON schema.
SETTINGS: dict[str, dict[str, Any]] = AgentSettings.for_a_model()["properties"]


@dataclass(frozen=True)
class Entity:
    prompt: str
    # By dotted name, with every setting present.
    settings: dict[str, Any]
    # If the agent is a program, its prompt files by path. It then has neither of the above.
    program_files: dict[str, str] = field(default_factory=dict)

    @classmethod
    def first(cls, *, is_bare: bool = False) -> "Entity":
        """With `is_bare`, it has no tools and no memory."""
        prompt = "You are a helpful assistant. Answer the question correctly and briefly.\n"
        given = {"tools": [], "memory.topK": 0} if is_bare else {}
        return cls(prompt, AgentSettings.model_validate(given).model_dump(by_alias=True))

    @classmethod
    def of_program(cls, files: dict[str, str]) -> "Entity":
        for name, text in files.items():
            _check_length(name, text)
        return cls("", {}, files)

    @classmethod
    def read(cls, prompt: str, config: str, *, is_bare: bool = False) -> "Entity":
        _check_length(PROMPT_FILE, prompt)
        try:
            given = json.loads(config)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{CONFIG_FILE} is not valid JSON: {error}. Mend it.") from None
        return cls(prompt, cls.first(is_bare=is_bare).settings | checked_settings(given))

    @property
    def prompts(self) -> dict[str, str]:
        return self.program_files or {PROMPT_FILE: self.prompt}

    def with_prompts(self, prompts: dict[str, str]) -> "Entity":
        if self.program_files:
            return replace(self, program_files=prompts)
        return replace(self, prompt=prompts[PROMPT_FILE])

    @property
    def tools(self) -> tuple[ToolName, ...]:
        return checked_tools(self.settings["tools"])

    @property
    def files(self) -> dict[str, str]:
        if self.program_files:
            return self.program_files
        nested: dict[str, Any] = {}
        for name, value in self.settings.items():
            group, _, key = name.rpartition(".")
            (nested.setdefault(group, {}) if group else nested)[key] = value
        return {PROMPT_FILE: self.prompt, CONFIG_FILE: json.dumps(nested, indent=2) + "\n"}


def values_of(name: str) -> list[Any]:
    """The values that a setting may take: tenths for the temperature, each tool for `tools`."""
    schema = SETTINGS[name].get("items", SETTINGS[name])
    if schema["type"] == "number":
        return [tenths / 10 for tenths in range(int(schema["maximum"] * 10) + 1)]
    if schema["type"] == "integer":
        return [*range(schema["maximum"] + 1)]
    return list(schema.get("enum", (True, False)))


def allowed(name: str) -> str:
    if "maximum" in (schema := SETTINGS[name]):
        return f"a {'whole ' * (schema['type'] == 'integer')}number from 0 to {schema['maximum']:g}"
    listed = ", ".join(map(json.dumps, values_of(name)))
    return f"a list from {listed}" if name == "tools" else f"one of {listed}"


def checked_settings(given: object) -> dict[str, Any]:
    """Validates the settings that are given, which may be nested or dotted, in any case."""
    if not isinstance(given, dict):
        raise InputError(f"{CONFIG_FILE} must hold one JSON object.")
    names = {name.lower(): name for name in SETTINGS}
    settings = {names.get(key.lower(), key): value for key, value in _flattened(given)}
    if isinstance(settings.get("tools"), list):
        settings["tools"] = list(checked_tools(settings["tools"]))
    try:
        AgentSettings.model_validate(settings)
    except ValidationError as error:
        if (name := str(error.errors()[0]["loc"][0])) in SETTINGS:
            raise InputError(f"In {CONFIG_FILE}, {name} must be {allowed(name)}.") from None
        known = ", ".join(SETTINGS)
        raise InputError(f"{CONFIG_FILE} has no setting “{name}”. Use {known}.") from None
    return settings


def diff(old: Entity, new: Entity) -> str:
    return "\n".join(
        line
        for name in old.files | new.files
        for line in difflib.unified_diff(
            old.files.get(name, "").splitlines(),
            new.files.get(name, "").splitlines(),
            name,
            name,
            lineterm="",
            n=1,
        )
    )


def in_brief(old: Entity, new: Entity) -> str:
    """Describes the change between two versions on one line."""
    parts = [
        f"{name} = {json.dumps(value)}"
        for name, value in new.settings.items()
        if value != old.settings.get(name)
    ]
    before, after = (_sentences("\n\n".join(each.prompts.values())) for each in (old, new))
    for verb, has, lacks in (("gains", after, before), ("loses", before, after)):
        if text := " ".join(each for each in has if each not in lacks):
            cut = f"{text[:_QUOTED]}…" if len(text) > _QUOTED else text
            parts.append(f"the prompt {verb} “{cut}”")
    return "; ".join(parts) or "the prompt is rearranged"


def _check_length(name: str, prompt: str) -> None:
    if len(prompt) > PROMPT_CHARACTERS:
        raise InputError(f"{name} is over {PROMPT_CHARACTERS:,} characters. Shorten it.")


def _sentences(prompt: str) -> dict[str, None]:
    """The prompt's sentences as dictionary keys, which keep their order and are quick to find."""
    return dict.fromkeys(" ".join(each.split()) for each in split_sentences(prompt))


def _flattened(given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in given.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", each) for inner, each in value.items())
        else:
            yield key, value
