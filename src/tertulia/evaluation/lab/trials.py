"""Runs an entity on a suite. Each answer is kept as it comes, so none is paid for twice."""

import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from tertulia.errors import TertuliaError
from tertulia.evaluation.lab.agent import Agent
from tertulia.evaluation.lab.entity import Entity
from tertulia.evaluation.lab.folder import Folder
from tertulia.evaluation.lab.scoring import MOST_UNSCORED, Result
from tertulia.evaluation.lab.tasks import Task, digest
from tertulia.models.base import LASTING_FAULTS, Model, ModelError
from tertulia.models.budget import Budget
from tertulia.models.caller import Caller
from tertulia.room.signals import Progress
from tertulia.tools.memory import Memory


class Unscorable(TertuliaError):
    """The model gave no answer to too many of the tasks."""


@dataclass(frozen=True)
class _Said:
    text: str
    tokens: int
    calls: int


class Trials:
    def __init__(self, folder: Folder, model: Model, budget: Budget) -> None:
        self.model, self._budget = model, budget
        self._file = folder.path / "history" / "answers.jsonl"
        self._known: dict[str, _Said] = {}
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            # A crash may have cut a line short.
            with suppress(ValueError, TypeError):
                key, said = json.loads(line)
                self._known[key] = _Said(**said)

    async def run(
        self, entity: Entity, tasks: Sequence[Task], label: str, draw: int = 0
    ) -> list[Result]:
        """Returns results in the order of the tasks, without those that could not be scored."""
        results: dict[Task, Result] = {}
        failures: list[ModelError] = []

        async def attempt(task: Task, caller: Caller) -> None:
            try:
                results[task] = await self._result(entity, task, caller, draw)
            except ModelError as error:
                if error.fault not in LASTING_FAULTS:
                    raise
                failures.append(error)
                if len(failures) > MOST_UNSCORED * len(tasks):
                    raise Unscorable(f"Too many tasks got no answer to score. {error}") from None
            if caller.last_call:
                caller.show(Progress(f"{label}: {len(results)} of {len(tasks)} tasks"))

        await self._budget.each(tasks, attempt)
        return [results[task] for task in tasks if task in results]

    async def _result(self, entity: Entity, task: Task, caller: Caller, draw: int) -> Result:
        key = digest(self.model.spec, entity.files, task.key, draw)
        # Every version gets the same seed, so that luck differs as little as it can.
        seed = int(digest(task.key, draw), 16) % 2**31
        agent = Agent(entity, memory := Memory(), self.model, caller, seed)
        written = []
        for at, message in enumerate(task.setup):
            written.append(await self._once(f"{key} {at}", caller, agent.notes_on, message))
            memory.notes += filter(None, [written[-1].text])
        said = await self._once(key, caller, agent.reply, task.question)
        # Notes serve every later question, so one task bears the cost of only one note.
        tokens = said.tokens + sum(each.tokens / len(written) for each in written)
        calls = said.calls + sum(each.calls / len(written) for each in written)
        return Result(task, said.text, tokens, calls)

    async def _once(
        self, key: str, caller: Caller, work: Callable[[str], Awaitable[str]], message: str
    ) -> _Said:
        if key not in self._known:
            before = len(caller.calls)
            text, calls = await work(message), caller.calls[before:]
            tokens = sum(call.input_tokens + call.output_tokens for call in calls)
            self._known[key] = said = _Said(text, tokens, len(calls))
            if calls:
                with self._file.open("a", encoding="utf-8") as file:
                    file.write("\n" + json.dumps([key, asdict(said)]))
        return self._known[key]
