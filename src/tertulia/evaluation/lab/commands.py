"""Making, scoring and talking to a lab's agent."""

import json
import shlex
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tertulia.engine.home import Home
from tertulia.errors import InputError, TertuliaError
from tertulia.evaluation.lab.agent import Agent, reply_as_it_is
from tertulia.evaluation.lab.folder import Folder, read_history
from tertulia.evaluation.lab.program import Program
from tertulia.evaluation.lab.report import experiment_sheet, history_report, versions_sheet
from tertulia.evaluation.lab.scoring import Result, Scores
from tertulia.evaluation.lab.suites import Size
from tertulia.evaluation.lab.tasks import Side, Task
from tertulia.evaluation.lab.trials import Trials
from tertulia.models.base import Model
from tertulia.models.budget import Budget
from tertulia.models.caller import Caller
from tertulia.models.registry import is_embedded
from tertulia.room import limits
from tertulia.store.notes import Notes
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Use


async def register(home: Home, path: Path) -> None:
    """Records the lab's folder in the home, so that the web app lists it."""
    await Notes(home.store, "lab", str).put(place := str(Path.cwd() / path), place)


async def allow(home: Home, folder: Folder) -> None:
    """Lets a lab run its present commands. The home keeps this, so no copy of a lab carries it."""
    commands = json.dumps(folder.options.commands)
    await Notes(home.store, "lab_commands", str).put(str(folder.path.resolve()), commands)


def commands_listed(folder: Folder) -> str:
    return "; ".join(f"{n}: {shlex.join(each)}" for n, each in folder.options.commands.items())


async def trials_for(
    home: Home, folder: Folder, model: str, judge: str | None, budget: Budget
) -> Trials:
    await _require_allowed(home, folder)
    judge = judge or folder.options.judge or model
    return Trials(folder, home.models.get(model), home.models.get(judge), budget)


async def _require_allowed(home: Home, folder: Folder) -> None:
    allowed = await Notes(home.store, "lab_commands", str).get(str(folder.path.resolve()))
    if folder.options.commands and allowed != json.dumps(folder.options.commands):
        raise InputError(
            f"This lab has commands that you have not allowed here ({commands_listed(folder)}). "
            "If you trust them and the files that they run: "
            f"tertulia lab allow {shlex.quote(str(folder.path))}"
        )


async def overview(home: Home) -> list[dict[str, Any]]:
    """Reports on each registered lab. One that was moved is left out until it is used again."""
    labs, rooms = [], {room.id for room in await home.rooms()}
    for path in map(Path, await Notes(home.store, "lab", str).all()):
        with suppress(TertuliaError):
            history = read_history(path)
            report = history_report(history)
            report["sheet"] = asdict(versions_sheet(path.name, history))
            for each, experiment in zip(report["experiments"], history.experiments, strict=True):
                each["sheet"] = asdict(experiment_sheet(history, experiment))
                each["room"] = experiment.room if experiment.room in rooms else None
            labs.append(report)
    return labs


async def labs_linked_to(home: Home, rooms: Container[str]) -> list[str]:
    """The names of the labs that held a council in any of these rooms."""
    labs = await overview(home)
    return [e["sheet"]["title"] for e in labs if any(x["room"] in rooms for x in e["experiments"])]


def size_for(folder: Folder, model: str, chosen: Size | None) -> Size:
    return chosen or ("quick" if is_embedded(model) and not folder.options.program else "standard")


async def evaluate(
    folder: Folder, trials: Trials, side: Side, size: Size
) -> tuple[Scores, list[Result]]:
    history, tasks = folder.history, folder.suite(side, size)
    results = await trials.run(history.entity, tasks, f"Version {history.current}, {side}")
    scores = trials.scores(results, len(tasks))
    if side == "hidden":
        history.versions[history.current].hidden = scores
        folder.save()
    return scores, results


async def chat(
    home: Home,
    folder: Folder,
    message: str,
    model: Model,
    caller: Caller,
    watch: Callable[[Use], None],
) -> str:
    """Answers one message. The agent sees no earlier messages, only what it remembers."""
    message = limits.checked_text(message, "The message", limits.MESSAGE_CHARACTERS)
    entity, options = folder.history.entity, folder.options
    if options.program:
        await _require_allowed(home, folder)
        with Program(folder.path, options).given(entity.files) as run:
            return await run(message)
    if folder.runs_as_it_is:
        task = Task("chat", message, ())
        return await reply_as_it_is(entity, task, model, caller, 0, options.reply_tokens, watch)
    memory = Memory(folder.notes)
    agent = Agent(entity, memory, model, caller, len(memory.notes))
    reply = await agent.reply(message, watch)
    folder.remember([*memory.notes, *filter(None, [await agent.notes_on(message)])])
    return reply


def check_version(versions: int, number: int) -> None:
    if not 0 <= number < versions:
        raise InputError(f"There is no version {number}. `tertulia lab history` lists them.")


def abandon(path: Path) -> None:
    with Folder.opened(path) as folder:
        if not folder.history.open_experiment:
            raise InputError(f"{path} has no unfinished cycle to give up.")
        folder.history.abandon("It was given up.")
        folder.save()


def roll_back(path: Path, version: int) -> list[Path]:
    """Restores a version. Returns where any unreadable files of the agent are kept."""
    check_version(len(read_history(path).versions), version)
    with Folder.opened(path, repairing=True) as folder:
        folder.history.abandon("Another version was restored meanwhile.")
        folder.switch_to(version)
    return folder.set_aside
