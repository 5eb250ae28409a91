"""Applies an engineer's edit, or says what is wrong with it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import ConfigDict, Field, SkipValidation, ValidationError

from tertulia.errors import InputError
from tertulia.evaluation.lab.contract import Contract
from tertulia.evaluation.lab.entity import (
    PROMPT_CHARACTERS,
    PROMPT_FILE,
    AgentSettings,
    Entity,
    checked_settings,
)
from tertulia.evaluation.lab.folder import Folder
from tertulia.evaluation.lab.tasks import Task
from tertulia.models.ask import Malformed, read_json, read_object
from tertulia.models.request import Form

MOST_SETTINGS = 3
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


@dataclass(frozen=True)
class Editable:
    """An agent, with the bounds on an edit to it."""

    entity: Entity
    # The tasks that an edit's author may have been shown.
    seen: Sequence[Task]
    # By file, for the person's own prompts. Then nothing but those may change.
    contracts: Mapping[str, Contract]

    @classmethod
    def of(cls, folder: Folder, seen: Sequence[Task]) -> "Editable":
        entity, own = folder.history.entity, folder.history.own_entity.prompts
        contracts = {
            name: Contract.of(text, own[name], folder.cases, folder.options.keep)
            for name, text in entity.prompts.items()
            if folder.runs_as_it_is
        }
        return cls(entity, seen, contracts)

    @property
    def most_characters(self) -> int:
        return 6000 if self.contracts else 1500

    def edited(self, answer: str) -> Entity:
        new = self._with_prompts(answer) if self.contracts else self._with_settings(answer)
        if new == self.entity:
            raise Malformed("it changes nothing")
        # An answer that several cases share is a label, which a prompt may list.
        uses = Counter(answer for task in self.seen for answer in task.answers)
        before, after = ("\n".join(each.prompts.values()) for each in (self.entity, new))
        for task in self.seen:
            own = replace(task, answers=tuple(each for each in task.answers if uses[each] == 1))
            if _holds(after, own) and not _holds(before, own):
                raise Malformed("it copies a test's question or answer into the prompt")
        return new

    def _with_settings(self, answer: str) -> Entity:
        edit, old = read_json(answer, Edit), self.entity.settings
        try:
            settings = old | checked_settings(edit.settings or {})
        except InputError as error:
            raise Malformed(str(error).rstrip(".")) from None
        if sum(value != old[name] for name, value in settings.items()) > MOST_SETTINGS:
            raise Malformed(f"it changes more than {MOST_SETTINGS} settings")
        return Entity(self._reworded(PROMPT_FILE, edit.prompt or _Rewording()), settings)

    def _with_prompts(self, answer: str) -> Entity:
        prompts = dict(self.entity.prompts)
        names = {name.casefold(): name for name in prompts}
        for key, change in read_object(answer).items():
            if not change:
                continue
            if not (name := names.get(key)):
                raise Malformed(f"only {', '.join(prompts)} may change, and not {key[:60]!a}")
            try:
                prompts[name] = self._reworded(name, _Rewording.model_validate(change))
            except ValidationError:
                raise Malformed(f'{name} takes only the texts "remove" and "add"') from None
            if breach := self.contracts[name].breach_in(prompts[name]):
                raise Malformed(breach)
        return self.entity.with_prompts(prompts)

    def _reworded(self, name: str, change: _Rewording) -> str:
        prompt, remove, add = self.entity.prompts[name], change.remove or "", change.add or ""
        is_too_long = len(prompt + add) - len(remove) > PROMPT_CHARACTERS
        if len(remove + add) > self.most_characters or is_too_long:
            raise Malformed(f"it is too large: the bound is {self.most_characters} characters")
        if remove and prompt.count(remove) != 1:
            raise Malformed(f'"remove" must be text that stands exactly once in {name}')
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
