"""Runs an entity on a suite, and marks each reply."""

import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial

from tertulia.errors import InputError, TertuliaError
from tertulia.evaluation.lab import checks
from tertulia.evaluation.lab.agent import Agent, reply_as_it_is
from tertulia.evaluation.lab.answers import Answers
from tertulia.evaluation.lab.entity import Entity
from tertulia.evaluation.lab.folder import Folder
from tertulia.evaluation.lab.judge import Judge
from tertulia.evaluation.lab.options import HISTORY
from tertulia.evaluation.lab.processes import CommandFailed, output_of
from tertulia.evaluation.lab.program import Program
from tertulia.evaluation.lab.scoring import MOST_UNSCORED, Judging, Result, Scores, scores_of
from tertulia.evaluation.lab.tasks import Task, digest
from tertulia.models.base import LASTING_FAULTS, Model, ModelError
from tertulia.models.budget import Budget
from tertulia.models.caller import Caller
from tertulia.room.signals import Progress
from tertulia.tools.memory import Memory

_Run = Callable[[str], Awaitable[str]]


class Unscorable(TertuliaError):
    """The agent gave no answer to too many of the tasks."""


class Trials:
    """`commands.trials_for` makes one, once the person has allowed the lab's commands."""

    def __init__(self, folder: Folder, model: Model, judge: Model, budget: Budget) -> None:
        self._folder, self._model, self._budget = folder, model, budget
        self._answers = Answers(folder.path / HISTORY / "answers.jsonl")
        self._judge = Judge(judge, self._answers)
        self._judging: Judging | None = None
        self._program = Program(folder.path, folder.options) if folder.options.program else None
        self.agent = "program" if self._program else model.spec

    async def run(
        self, entity: Entity, tasks: Sequence[Task], label: str, draw: int = 0
    ) -> list[Result]:
        """Returns results in the order of the tasks, without those that could not be scored."""
        if not self._judging and any(task.match == "rubric" for task in tasks):
            self._judging = await self._judge.checked(self._folder.marks, self._budget)
        results: dict[Task, Result] = {}
        failures: list[Exception] = []

        async def attempt(task: Task, caller: Caller) -> None:
            try:
                results[task] = await self._result(entity, run, task, caller, draw)
            except (ModelError, CommandFailed) as error:
                if isinstance(error, ModelError) and error.fault not in LASTING_FAULTS:
                    raise
                failures.append(error)
                if len(failures) > MOST_UNSCORED * len(tasks):
                    raise Unscorable(f"Too many tasks got no answer to score. {error}") from None
            if caller.last_call or run:
                caller.show(Progress(f"{label}: {len(results)} of {len(tasks)} tasks"))

        with self._program.given(entity.files) if self._program else nullcontext() as run:
            await self._budget.each(tasks, attempt)
        return [results[task] for task in tasks if task in results]

    def scores(self, results: Sequence[Result], asked: int) -> Scores:
        return scores_of(self.agent, results, asked - len(results), self._judging)

    async def ignores_its_prompts(self, results: Sequence[Result]) -> bool:
        """Whether a program replies just the same when its prompt files are missing."""
        if not self._program:
            return False
        with suppress(CommandFailed), self._program.given({}) as run:
            for each in results[:3]:
                if await run(each.task.question) != each.reply:
                    return False
            return True
        return False

    async def _result(
        self, entity: Entity, run: _Run | None, task: Task, caller: Caller, draw: int
    ) -> Result:
        # Every version gets the same seed, so that luck differs as little as it can.
        seed = int(digest(task.key, draw), 16) % 2**31
        if not self._folder.runs_as_it_is:
            return await self._with_memory(entity, task, caller, draw, seed)
        most = self._folder.options.reply_tokens
        who = self._program.key if self._program else (self._model.spec, most, task.columns)
        said = await self._answers.once(
            digest("as it is", who, entity.files, task.key, draw),
            caller,
            partial(run, task.question)
            if run
            else partial(reply_as_it_is, entity, task, self._model, caller, seed, most),
        )
        mark = await self._mark(entity, task, said.text, caller)
        return Result(task, said.text, mark.score, mark.why)

    async def _mark(self, entity: Entity, task: Task, reply: str, caller: Caller) -> checks.Mark:
        if task.match == "rubric":
            return await self._judge.mark(task, reply, caller)
        if task.match != "command":
            asks = any("answer:" in text.lower() for text in entity.prompts.values())
            return checks.mark_reply(task, reply, may_have_line=asks)
        expected = task.answers if task.answers[1:] else "".join(task.answers)
        case = dict(task.columns, input=task.question, expected=expected, reply=reply)
        options, path = self._folder.options, self._folder.path
        try:
            output = await output_of(options.scorer, json.dumps(case), path, options.seconds)
        except CommandFailed as error:
            raise InputError(f"The scorer failed, so nothing was scored. {error}") from None
        return checks.read_score(output)

    async def _with_memory(
        self, entity: Entity, task: Task, caller: Caller, draw: int, seed: int
    ) -> Result:
        key, once = digest(self._model.spec, entity.files, task.key, draw), self._answers.once
        agent = Agent(entity, memory := Memory(), self._model, caller, seed)
        written = []
        for at, message in enumerate(task.setup):
            written.append(await once(f"{key} {at}", caller, partial(agent.notes_on, message)))
            memory.notes += filter(None, [written[-1].text])
        said = await once(key, caller, partial(agent.reply, task.question))
        # Notes serve every later question, so one task bears the cost of only one note.
        tokens = said.tokens + sum(each.tokens / len(written) for each in written)
        calls = said.calls + sum(each.calls / len(written) for each in written)
        if self._folder.cases:
            mark = checks.mark_reply(task, said.text, may_have_line=True)
        else:
            mark = checks.mark_answer_line(task, said.text)
        return Result(task, said.text, mark.score, mark.why, (tokens, calls))
