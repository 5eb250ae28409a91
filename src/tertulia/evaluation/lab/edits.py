"""Applies an engineer's edit, or says what is wrong with it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ConfigDict, Field, SkipValidation

from tertulia.errors import InputError
from tertulia.evaluation.lab.entity import (
    PROMPT_CHARACTERS,
    PROMPT_FILE,
    AgentSettings,
    Entity,
    checked_settings,
)
from tertulia.evaluation.lab.tasks import Task
from tertulia.models.ask import Malformed, read_json
from tertulia.models.request import Form

MOST_SETTINGS, MOST_CHARACTERS = 3, 1500
_WORDS_OF_A_COPY = 10


class _Rewording(Form):
    model_config = ConfigDict(extra="forbid")

    remove: str | None = ""
    add: str | None = ""


class Edit(Form):
    model_config = ConfigDict(extra="forbid")

    # `checked_settings` validates these, as it accepts more spellings.
    settings: SkipValidation[AgentSettings | None] = Field(None, alias="config.json")
    prompt: _Rewording | None = Field(None, alias="system.md")


def edited(entity: Entity, answer: str, seen: Sequence[Task]) -> Entity:
    """Applies an edit to the agent. `seen` is the tasks that its author may have been shown."""
    edit = read_json(answer, Edit)
    try:
        settings = entity.settings | checked_settings(edit.settings or {})
    except InputError as error:
        raise Malformed(str(error).rstrip(".")) from None
    if sum(value != entity.settings[name] for name, value in settings.items()) > MOST_SETTINGS:
        raise Malformed(f"it changes more than {MOST_SETTINGS} settings")
    new = Entity(_reworded(entity.prompt, edit.prompt or _Rewording()), settings)
    if new == entity:
        raise Malformed("it changes nothing")
    # An answer that several cases share is a label, which a prompt may list.
    uses = Counter(answer for task in seen for answer in task.answers)
    own = [replace(task, answers=tuple(a for a in task.answers if uses[a] == 1)) for task in seen]
    if any(_holds(new.prompt, task) and not _holds(entity.prompt, task) for task in own):
        raise Malformed("it copies a test's question or answer into the prompt")
    return new


def _reworded(prompt: str, change: _Rewording) -> str:
    remove, add = change.remove or "", change.add or ""
    if len(remove + add) > MOST_CHARACTERS or len(prompt + add) - len(remove) > PROMPT_CHARACTERS:
        raise Malformed(f"it is too large: the bound is {MOST_CHARACTERS} characters")
    if remove and prompt.count(remove) != 1:
        raise Malformed(f'"remove" must be text that stands exactly once in {PROMPT_FILE}')
    if remove:
        return prompt.replace(remove, add)
    return f"{prompt.rstrip()}\n{add.strip()}\n" if add.strip() else prompt


def _holds(prompt: str, task: Task) -> bool:
    """Whether a prompt copies a task. Plain words and small numbers may match by chance."""
    said, asked = f" {' '.join(_words(prompt))} ", _words(task.question)
    starts = range(max(1, len(asked) - _WORDS_OF_A_COPY + 1)) if len(asked) > 3 else ()
    runs = [asked[at : at + _WORDS_OF_A_COPY] for at in starts]
    runs += [_words(each) for each in task.answers if len(each) > 3 and re.search(r"\d", each)]
    return any(f" {' '.join(run)} " in said for run in runs)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
