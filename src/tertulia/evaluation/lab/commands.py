"""Making, scoring and talking to a lab's agent."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tertulia.engine.home import Home
from tertulia.errors import InputError, TertuliaError
from tertulia.evaluation.lab.agent import Agent
from tertulia.evaluation.lab.folder import Folder, read_history
from tertulia.evaluation.lab.report import experiment_sheet, history_report, versions_sheet
from tertulia.evaluation.lab.scoring import Result, Scores, scores_of
from tertulia.evaluation.lab.suites import Size
from tertulia.evaluation.lab.tasks import Side
from tertulia.evaluation.lab.trials import Trials
from tertulia.models.base import Model
from tertulia.models.caller import Caller
from tertulia.models.registry import is_embedded
from tertulia.room import limits
from tertulia.store.notes import Notes
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Use


async def register(home: Home, path: Path) -> None:
    """Records the lab's folder in the home, so that the web app lists it."""
    await Notes(home.store, "lab", str).put(place := str(Path.cwd() / path), place)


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


def size_for(model: str, chosen: Size | None) -> Size:
    return chosen or ("quick" if is_embedded(model) else "standard")


async def evaluate(
    folder: Folder, trials: Trials, side: Side, size: Size
) -> tuple[Scores, list[Result]]:
    history, tasks = folder.history, folder.suite(side, size)
    results = await trials.run(history.entity, tasks, f"Version {history.current}, {side}")
    scores = scores_of(trials.model.spec, results, len(tasks) - len(results))
    if side == "hidden":
        history.versions[history.current].hidden = scores
        folder.save()
    return scores, results


async def chat(
    folder: Folder, message: str, model: Model, caller: Caller, watch: Callable[[Use], None]
) -> str:
    """Answers one message. The agent sees no earlier messages, only what it remembers."""
    message = limits.checked_text(message, "The message", limits.MESSAGE_CHARACTERS)
    memory = Memory(folder.notes)
    agent = Agent(folder.history.entity, memory, model, caller, len(memory.notes))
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
    """Restores a version. Returns where any unreadable files of the agent were moved."""
    check_version(len(read_history(path).versions), version)
    with Folder.opened(path, repairing=True) as folder:
        folder.history.abandon("Another version was restored meanwhile.")
        folder.switch_to(version)
    return folder.set_aside
