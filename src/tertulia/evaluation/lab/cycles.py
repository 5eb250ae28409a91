"""One cycle of the lab. Each step is saved as it ends, and is not done again on resuming."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from tertulia.engine.home import Home
from tertulia.engine.room import Room
from tertulia.errors import InputError, TertuliaError
from tertulia.evaluation.lab import commands as labs
from tertulia.evaluation.lab.council_question import question_for
from tertulia.evaluation.lab.engineering import EditWriter
from tertulia.evaluation.lab.entity import Entity
from tertulia.evaluation.lab.folder import Folder
from tertulia.evaluation.lab.history import Experiment, Version
from tertulia.evaluation.lab.scoring import Ruling, needs, rule_on, scores_of
from tertulia.evaluation.lab.suites import Size
from tertulia.evaluation.lab.tasks import digest
from tertulia.evaluation.lab.trials import Trials, Unscorable
from tertulia.exchange.casts.reader import read_cast
from tertulia.formats.council import convening as councils
from tertulia.formats.council.verdict import decision
from tertulia.models.budget import Budget
from tertulia.models.caller import OverBudget
from tertulia.room.signals import Notice, Progress, Signal
from tertulia.stats import FEWEST


@dataclass(frozen=True)
class Staff:
    # These are shared among the founders. The first is also the engineer, the last the reviewer.
    models: Sequence[str]
    cast: str | None = None


class Cycles:
    def __init__(
        self, home: Home, folder: Folder, model: str, staff: Staff, size: Size, budget: Budget
    ) -> None:
        self._home, self._folder, self._history = home, folder, folder.history
        self._size, self._budget = size, budget
        self._trials = Trials(folder, home.models.get(model), budget)
        self._models = [home.models.get(spec) for spec in staff.models]
        own = (files("tertulia.evaluation.lab") / "founders.toml").read_text("utf-8")
        self._cast = home.load_cast(staff.cast or read_cast(own, "the lab", home.models.check))

    async def run_one(self) -> Experiment | None:
        """Finishes the open cycle, or else runs a new one. None if nothing is left to gain."""
        history = self._history
        self._folder.suite("development", self._size)
        if (hidden := len(self._folder.suite("hidden", self._size))) < FEWEST:
            raise InputError(
                f"Only {hidden} cases are hidden, and it takes {FEWEST} to tell a gain. Add cases."
            )
        if not (experiment := history.open_experiment):
            history.experiments.append(experiment := Experiment(history.current))
        self._budget.on_call = experiment.spending.add
        try:
            if not experiment.question and not await self._choose_objective(experiment):
                history.experiments.remove(experiment)
                return None
            if not experiment.decision:
                await self._deliberate(experiment)
            if experiment.candidate is None:
                await self._engineer(experiment)
            if experiment.candidate is not None:
                await self._try(experiment, experiment.candidate)
        finally:
            self._folder.save()
        return experiment

    @property
    def _number(self) -> int:
        return len(self._history.experiments)

    async def _choose_objective(self, experiment: Experiment) -> bool:
        history, folder, trials = self._history, self._folder, self._trials
        traits = await self._models[0].prepare(self._budget.show)
        scores, results = await labs.evaluate(folder, trials, "development", self._size)
        # Totals from the tasks that are to judge the change would steer it towards their noise.
        hidden = history.versions[history.current].hidden
        if not hidden or hidden.model != scores.model:
            await labs.evaluate(folder, trials, "hidden", self._size)
        tried = [each.objective for each in history.experiments if each.decision]
        experiment.development = scores
        experiment.objective, need = next(iter(needs(scores.scores, tried).items()))
        experiment.question = question_for(history, experiment, results, traits)
        folder.save()
        return need > 0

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
        if not council.is_finished or not (decided := decision(council)):
            causes = dict.fromkeys([turn.why if turn else "", *(e.why for e in council.absences)])
            failure = OverBudget if turn and turn.over_budget else TertuliaError
            raise failure(" ".join(["The council did not finish.", *filter(None, causes)]))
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
        history, seen = self._history, self._folder.suite("development", self._size)
        with self._budget.caller() as caller:
            writer = EditWriter(experiment, history.entity, seen, caller, self._folder.save)
            entity = await writer.build(self._models[0], self._models[-1])
        if entity:
            experiment.candidate = history.add(Version(entity, "council", experiment.base))
        else:
            experiment.outcome, experiment.why = "rejected", experiment.attempts[-1].problem
        self._folder.save()

    async def _try(self, experiment: Experiment, candidate: int) -> None:
        history = self._history
        ruling = await self._compare(experiment, history.versions[candidate].entity)
        history.versions[candidate].hidden, experiment.gain = experiment.after, ruling.gain
        # An edit that was made by hand meanwhile must not be overwritten.
        self._folder.notice_edits()
        if experiment.outcome == "open":
            experiment.outcome = "kept" if ruling.keeps else "rejected"
            experiment.why = ruling.why
            if ruling.keeps:
                self._folder.switch_to(candidate)

    async def _compare(self, experiment: Experiment, new: Entity) -> Ruling:
        draw, spec = self._number, self._trials.model.spec
        tasks = self._folder.suite("hidden", self._size, draw)
        if set(tasks) == set(self._folder.suite("hidden", self._size)):
            self._budget.show(Notice("There are no fresh hidden cases, so the same ones are used."))
            draw = 0
        before = await self._trials.run(self._history.entity, tasks, "The old version", draw)
        try:
            after = await self._trials.run(new, [r.task for r in before], "The new version", draw)
        except Unscorable as error:
            # The provider's words may quote a hidden task, and founders read this.
            self._budget.show(Notice(str(error)))
            return Ruling(False, "The model would not answer too many tasks with the new version.")
        answered = {each.task for each in after}
        before, unscored = [r for r in before if r.task in answered], len(tasks) - len(after)
        experiment.before = scores_of(spec, before, unscored)
        experiment.after = scores_of(spec, after, unscored)
        return rule_on(before, after)
