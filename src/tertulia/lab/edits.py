"""Applies an engineer's edit, or says what is wrong with it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tertulia.errors import InputError
from tertulia.fence.forms import Malformed, read_object
from tertulia.lab.entity import (
    CONFIG_FILE,
    PROMPT_CHARACTERS,
    PROMPT_FILE,
    Entity,
    checked_settings,
)
from tertulia.lab.tasks import Task
from tertulia.text.encoding import printable

MOST_SETTINGS, MOST_CHARACTERS = 3, 1500
_WORDS_OF_A_COPY = 10


def edited(entity: Entity, answer: str, seen: Sequence[Task]) -> Entity:
    """`seen` is the tasks that its author may have been shown."""
    edit = read_object(answer)
    if others := edit.keys() - {PROMPT_FILE, CONFIG_FILE}:
        raise Malformed(f"it touches “{min(others)}”, and only the two files may change")
    try:
        settings = entity.settings | checked_settings(edit.get(CONFIG_FILE) or {})
    except InputError as error:
        raise Malformed(str(error).rstrip(".")) from None
    if sum(value != entity.settings[name] for name, value in settings.items()) > MOST_SETTINGS:
        raise Malformed(f"it changes more than {MOST_SETTINGS} settings")
    new = Entity(_reworded(entity.prompt, edit.get(PROMPT_FILE) or {}), settings)
    if new == entity:
        raise Malformed("it changes nothing")
    # An answer that several cases share is a label, which a prompt may list.
    uses = Counter(answer for task in seen for answer in task.answers)
    own = [replace(task, answers=tuple(a for a in task.answers if uses[a] == 1)) for task in seen]
    if any(_holds(new.prompt, task) and not _holds(entity.prompt, task) for task in own):
        raise Malformed("it copies a test's question or answer into the prompt")
    return new


def _reworded(prompt: str, change: object) -> str:
    if not isinstance(change, dict) or change.keys() - {"remove", "add"}:
        raise Malformed(f'"{PROMPT_FILE}" must be an object with "remove" and "add"')
    remove, add = (change.get(key) or "" for key in ("remove", "add"))
    if not isinstance(remove, str) or not isinstance(add, str):
        raise Malformed('"remove" and "add" must be text')
    if len(remove + add) > MOST_CHARACTERS or len(prompt + add) - len(remove) > PROMPT_CHARACTERS:
        raise Malformed(f"it is too large: the bound is {MOST_CHARACTERS} characters")
    if remove and prompt.count(remove) != 1:
        raise Malformed(f'"remove" must be text that stands exactly once in {PROMPT_FILE}')
    add = printable(add)
    if remove:
        return prompt.replace(remove, add)
    return f"{prompt.rstrip()}\n{add.strip()}\n" if add.strip() else prompt


def _holds(prompt: str, task: Task) -> bool:
    """A plain word or a small number may be an answer by chance, and is left to the reviewer."""
    said, asked = f" {' '.join(_words(prompt))} ", _words(task.question)
    starts = range(max(1, len(asked) - _WORDS_OF_A_COPY + 1)) if len(asked) > 3 else ()
    runs = [asked[at : at + _WORDS_OF_A_COPY] for at in starts]
    runs += [_words(each) for each in task.answers if len(each) > 3 and re.search(r"\d", each)]
    return any(f" {' '.join(run)} " in said for run in runs)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
