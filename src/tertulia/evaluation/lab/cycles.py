"""One cycle of the lab. Each step is saved as it ends, and is not done again on resuming."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from tertulia.engine.home import Home
from tertulia.engine.room import Room
from tertulia.errors import InputError, TertuliaError
from tertulia.evaluation.lab import commands as labs
from tertulia.evaluation.lab.contract import change_of_form
from tertulia.evaluation.lab.council_question import question_for
from tertulia.evaluation.lab.edits import Editable
from tertulia.evaluation.lab.engineering import EditWriter
from tertulia.evaluation.lab.entity import Entity
from tertulia.evaluation.lab.folder import Folder
from tertulia.evaluation.lab.history import Candidate, Experiment, Version
from tertulia.evaluation.lab.scoring import LEAST_GAIN, Result, Ruling, needs, rule_on
from tertulia.evaluation.lab.suites import Size
from tertulia.evaluation.lab.tasks import digest
from tertulia.evaluation.lab.trials import Trials, Unscorable
from tertulia.exchange.casts.reader import read_cast
from tertulia.formats.council import convening as councils
from tertulia.formats.council.verdict import count_of, decision
from tertulia.models.budget import Budget
from tertulia.models.caller import Caller, OverBudget
from tertulia.room.signals import Notice, Progress, Signal
from tertulia.stats import FEWEST

_NO_ANSWERS = "The agent gave no answer to too many tasks with it."


class NoGainPossible(Exception):
    """No council was called. The message says why, and what would leave room for a gain."""


@dataclass(frozen=True)
class Staff:
    # These are shared among the founders. The first is also the engineer, the last the reviewer.
    models: Sequence[str]
    cast: str | None = None
    judge: str | None = None
    # How many of the council's proposals are tried.
    candidates: int = 3


class Cycles:
    def __init__(
        self, home: Home, folder: Folder, model: str, staff: Staff, size: Size, budget: Budget
    ) -> None:
        self._home, self._folder, self._history = home, folder, folder.history
        self._model, self._staff, self._size, self._budget = model, staff, size, budget
        self._models = [home.models.get(spec) for spec in staff.models]
        name = "prompt_founders.toml" if folder.runs_as_it_is else "founders.toml"
        own = (files("tertulia.evaluation.lab") / name).read_text("utf-8")
        self._cast = home.load_cast(staff.cast or read_cast(own, "the lab", home.models.check))

    async def run_one(self) -> Experiment:
        """Finishes the open cycle, or else runs a new one."""
        history, folder = self._history, self._folder
        folder.suite("development", self._size)
        if (hidden := len(folder.suite("hidden", self._size))) < FEWEST:
            raise InputError(
                f"Only {hidden} cases are hidden, and it takes {FEWEST} to tell a gain. Add cases."
            )
        trials = await labs.trials_for(
            self._home, folder, self._model, self._staff.judge, self._budget
        )
        if not (experiment := history.open_experiment):
            history.experiments.append(experiment := Experiment(history.current))
        self._budget.on_call = experiment.spending.add
        try:
            if not experiment.question:
                await self._choose_objective(experiment, trials)
            if experiment.candidate is None and not experiment.candidates:
                await self._deliberate(experiment)
            if experiment.candidate is None:
                await self._engineer(experiment)
                await self._select(experiment, trials)
            if experiment.candidate is not None:
                await self._try(experiment, experiment.candidate, trials)
        except (NoGainPossible, InputError):
            if not experiment.question:
                history.experiments.pop()
            raise
        finally:
            folder.save()
        return experiment

    @property
    def _number(self) -> int:
        return len(self._history.experiments)

    @property
    def _has_fresh_hidden(self) -> bool:
        first, next_ = (self._folder.suite("hidden", self._size, n) for n in (0, self._number))
        return set(first) != set(next_)

    async def _choose_objective(self, experiment: Experiment, trials: Trials) -> None:
        history, folder = self._history, self._folder
        hidden = history.versions[history.current].hidden
        was_scored = hidden is not None and hidden.model == trials.agent
        # Answers that are known cost nothing, so they are looked at first.
        if was_scored and not self._has_fresh_hidden:
            await self._score_hidden(trials)
        scores, results = await labs.evaluate(folder, trials, "development", self._size)
        if scores.capability > 100 - LEAST_GAIN:
            raise NoGainPossible(
                f"The agent scores {scores.capability:g} on its {scores.tasks} development tasks, "
                "so no change could do clearly better. Add cases that it gets wrong."
            )
        if await trials.ignores_its_prompts(results):
            raise NoGainPossible(
                "The program replies the same without its prompt files, so no edit would reach it. "
                "Have it read them from the folder that it is run in."
            )
        # Totals from the tasks that are to judge the change would steer it towards their noise.
        if not was_scored:
            await self._score_hidden(trials)
        tried = [each.objective for each in history.experiments if each.decision]
        experiment.development = scores
        experiment.objective = next(iter(needs(scores.scores, tried)))
        traits = await self._models[0].prepare(self._budget.show)
        experiment.question = question_for(self._editable, history, experiment, results, traits)
        folder.save()

    async def _score_hidden(self, trials: Trials) -> None:
        scores, results = await labs.evaluate(self._folder, trials, "hidden", self._size)
        at_best = rule_on(results, [each.perfected for each in results])
        if not (at_best.keeps or self._has_fresh_hidden):
            short = sum(each.score < 100 for each in results)
            raise NoGainPossible(
                f"The agent scores {scores.capability:g} on its {scores.tasks} hidden cases and "
                f"falls short on {short or 'none'}, so even a perfect version would show no clear "
                "gain. Add cases that it gets wrong."
            )

    @property
    def _editable(self) -> Editable:
        return Editable.of(self._folder, self._folder.suite("development", self._size))

    async def _deliberate(self, experiment: Experiment) -> None:
        def show(signal: Signal) -> None:
            if isinstance(signal, Progress | Notice):
                self._budget.show(signal)

        self._budget.show(
            Progress(f"Cycle {self._number}: the council sits on {experiment.objective}")
        )
        room, models = await self._room(experiment), self._home.models
        specs = [model.spec for model in self._models]
        if room.state.councils:
            council = councils.council_of(room, 1)
            await councils.assign_models(room, council.call.founders, specs, models)
            await councils.resume(room, council)
        else:
            terms = councils.Terms(experiment.question, models=specs)
            await councils.convene(room, terms, models)
        with self._budget.caller() as caller:
            turn = await room.carry_on_for(caller, show) if room.state.sitting else None
        council = councils.council_of(room, 1)
        for record_format in ("json", "html"):
            record = councils.export(room, council, record_format)
            self._folder.keep(f"council-{self._number}.{record_format}", record)
        count, decided = count_of(council), decision(council)
        if not (council.is_finished and count and decided):
            causes = dict.fromkeys([turn.why if turn else "", *(e.why for e in council.absences)])
            failure = OverBudget if turn and turn.over_budget else TertuliaError
            raise failure(" ".join(["The council did not finish.", *filter(None, causes)]))
        titles: dict[str, str] = {}
        for each in (decided, *(council.proposals[e.proposal] for e in count.ranking[1:])):
            titles.setdefault(each.change, each.title)
        tried = [*titles.items()][: self._staff.candidates]
        experiment.candidates = [Candidate(title, change) for change, title in tried]
        experiment.candidates[0].attempts = experiment.attempts
        experiment.title, experiment.decision = decided.title, decided.change
        self._folder.save()

    async def _room(self, experiment: Experiment) -> Room:
        for each in await self._home.rooms():
            if each.id == experiment.room:
                return await self._home.open(each.name)
        mark = digest(self._folder.path.absolute(), self._history.seed, experiment.question)
        label = self._folder.path.absolute().name[:24]
        room = await self._home.enter(
            f"lab {label} {self._number} {mark[:4]}",
            self._cast,
            model=self._models[0].spec,
            producer="rules",
            seed=int(digest(self._history.seed, self._number), 16) % 2**31,
        )
        experiment.room = room.id
        self._folder.save()
        return room

    async def _engineer(self, experiment: Experiment) -> None:
        editable, save = self._editable, self._folder.save

        async def build(candidate: Candidate, caller: Caller) -> None:
            writer = EditWriter(experiment.question, candidate, editable, caller, save)
            candidate.entity = await writer.build(self._models[0], self._models[-1])
            candidate.why = candidate.attempts[-1].problem
            save()

        await self._budget.each(
            [e for e in experiment.candidates if not (e.entity or e.why)], build
        )

    async def _select(self, experiment: Experiment, trials: Trials) -> None:
        """Tries each candidate on the development tasks, and makes the best a version."""
        history, gains = self._history, list[tuple[float, Candidate]]()
        _, before = await labs.evaluate(self._folder, trials, "development", self._size)
        for number, each in enumerate(experiment.candidates, 1):
            if not each.entity or each.why:
                continue
            pair = await self._paired(before, each.entity, trials, f"Candidate {number}", 0)
            if not pair:
                each.why = _NO_ANSWERS
                continue
            old, each.development = (trials.scores(results, len(before)) for results in pair)
            each.why = self._broken_form(*pair)
            if (gain := each.development.capability - old.capability) <= 0:
                moved = f"It moved the development score by {gain:+.1f}, which is no clear gain."
                each.why = each.why or moved
            if not each.why:
                gains.append((gain, each))
        # Of equals, the council's preference decides.
        _, best = max(gains, key=lambda each: each[0], default=(0, experiment.candidates[0]))
        experiment.title, experiment.decision = best.title, best.decision
        experiment.attempts = best.attempts
        if gains and best.entity:
            experiment.candidate = history.add(Version(best.entity, "council", experiment.base))
        else:
            experiment.outcome = "rejected"
            experiment.why = f"No candidate went on to the hidden tasks. The first: {best.why}"
        self._folder.save()

    async def _try(self, experiment: Experiment, candidate: int, trials: Trials) -> None:
        history = self._history
        ruling = await self._compare(experiment, history.versions[candidate].entity, trials)
        history.versions[candidate].hidden, experiment.gain = experiment.after, ruling.gain
        # An edit that was made by hand meanwhile must not be overwritten.
        self._folder.notice_edits()
        if experiment.outcome == "open":
            experiment.outcome = "kept" if ruling.keeps else "rejected"
            experiment.why = ruling.why
            if ruling.keeps:
                self._folder.switch_to(candidate)

    async def _compare(self, experiment: Experiment, new: Entity, trials: Trials) -> Ruling:
        if not (draw := self._number if self._has_fresh_hidden else 0):
            self._budget.show(Notice("There are no fresh hidden cases, so the same ones are used."))
        tasks = self._folder.suite("hidden", self._size, draw)
        before = await trials.run(self._history.entity, tasks, "The old version", draw)
        if not (pair := await self._paired(before, new, trials, "The new version", draw)):
            return Ruling(False, _NO_ANSWERS)
        experiment.before, experiment.after = (trials.scores(each, len(tasks)) for each in pair)
        ruling = rule_on(*pair)
        return Ruling(False, why, ruling.gain) if (why := self._broken_form(*pair)) else ruling

    async def _paired(
        self, before: Sequence[Result], new: Entity, trials: Trials, label: str, draw: int
    ) -> tuple[list[Result], list[Result]] | None:
        """The old and new results on the tasks that both answered. None if too few were."""
        try:
            after = await trials.run(new, [each.task for each in before], label, draw)
        except Unscorable as error:
            # The provider's words may quote a hidden task, and founders read the record.
            self._budget.show(Notice(str(error)))
            return None
        answered = {each.task for each in after}
        return [each for each in before if each.task in answered], after

    def _broken_form(self, before: Sequence[Result], after: Sequence[Result]) -> str:
        prompt = "\n".join(self._history.own_entity.prompts.values())
        return change_of_form(prompt, before, after) if self._folder.runs_as_it_is else ""
