"""The `lab` commands."""

from dataclasses import asdict, dataclass
from pathlib import Path
from shlex import quote
from typing import Literal

from cyclopts import App, Parameter

from tertulia.errors import InputError, TertuliaError
from tertulia.interfaces.cli.flags import Json, Repeated, open_home
from tertulia.interfaces.cli.streams import print_file, print_json, read_lines
from tertulia.room.limits import checked_budget

app = App(name="lab", help="Have the council improve an agent, and keep only real gains.")


@Parameter(name="*")
@dataclass(kw_only=True, frozen=True)
class TrialFlags:
    model: str | None = None
    """The model that the agent runs on."""
    size: Literal["quick", "standard", "thorough"] | None = None
    """30, 120 or 480 tasks. It is quick on the embedded model, else standard."""
    budget: float | None = None
    """The most to spend, in US dollars."""
    parallel: int = 4
    """How many tasks to work on at once."""


USUAL = TrialFlags()


@app.command
async def init(
    folder: Path,
    /,
    *,
    prompt: Path | None = None,
    cases: Path | None = None,
    seed: int | None = None,
    json: Json = False,
) -> None:
    """Make an agent: a folder with system.md and config.json.

    Parameters
    ----------
    prompt
        A file with your own system prompt.
    cases
        Your own test cases, as JSON Lines or CSV with input and expected.
    seed
        Makes the suites repeatable.
    """
    from tertulia.evaluation.lab import commands as labs
    from tertulia.evaluation.lab.folder import Folder, read_history
    from tertulia.evaluation.lab.report import history_report
    from tertulia.files import read_text
    from tertulia.interfaces.cli.screen import Screen

    async with open_home() as home:
        Folder.create(folder, read_text(prompt) if prompt else None, cases, seed)
        await labs.register(home, folder)
    if json:
        print_json(history_report(read_history(folder)))
    Screen().note(f"The agent is in {folder}. To score it: tertulia lab eval {quote(str(folder))}")


@app.command(name="eval")
async def evaluate(
    folder: Path,
    /,
    *,
    suite: Literal["hidden", "development"] = "hidden",
    json: Json = False,
    flags: TrialFlags = USUAL,
) -> None:
    """Score the agent.

    Parameters
    ----------
    suite
        With development, the failures are shown too.
    """
    from tertulia.evaluation.lab import commands as labs
    from tertulia.evaluation.lab.folder import Folder
    from tertulia.evaluation.lab.report import score_sheet
    from tertulia.evaluation.lab.trials import Trials
    from tertulia.exchange.sheets import Sheet, quoted
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.interfaces.cli.sheets import print_sheets
    from tertulia.models.budget import Budget
    from tertulia.room.reports import usage_report

    budget = Budget(checked_budget(flags.budget), screen := Screen(), flags.parallel)
    async with open_home() as home:
        with Folder.opened(folder) as lab:
            await labs.register(home, folder)
            model = home.models.get(flags.model or home.models.default)
            trials, size = Trials(lab, model, budget), labs.size_for(model.spec, flags.size)
            scores, results = await labs.evaluate(lab, trials, suite, size)
    screen.settle()
    failed = [each for each in results if not each.score and suite == "development"]
    rows = [[each.task.question, each.task.answers[0], each.reply] for each in failed]
    if json:
        failures = [dict(zip(("input", "expected", "reply"), row, strict=True)) for row in rows]
        more = {"version": lab.history.current, "suite": suite, "failures": failures}
        print_json(asdict(scores) | more | {"usage": usage_report(budget.spending)})
        return
    title = f"Version {lab.history.current} on {scores.tasks} {suite} tasks"
    quotes = [[quoted(cell, 160) for cell in row] for row in rows]
    shown = [Sheet("Failures", ["Asked", "Expected", "Replied"], quotes)] if rows else []
    print_sheets([*shown, score_sheet(title, {"Score": scores})])


@app.command
async def cycle(
    folder: Path,
    /,
    *,
    cycles: int = 1,
    council_model: Repeated = (),
    cast: str | None = None,
    abandon: bool = False,
    json: Json = False,
    flags: TrialFlags = USUAL,
) -> None:
    """Propose a change, test it, and keep it if it is a gain. Run it again to resume.

    Parameters
    ----------
    cycles
        How many to run.
    council_model
        A model for the founders, the engineer and the reviewer. May be repeated.
    cast
        Your own founders.
    abandon
        Only give up the cycle that was left unfinished.
    """
    from tertulia.evaluation.lab import commands as labs
    from tertulia.evaluation.lab.cycles import Cycles, Staff
    from tertulia.evaluation.lab.folder import Folder, read_history
    from tertulia.evaluation.lab.report import experiment_sheet, history_report, version_report
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.interfaces.cli.sheets import print_sheets
    from tertulia.models.budget import Budget
    from tertulia.room.reports import usage_report

    if abandon:
        labs.abandon(folder)
        if json:
            print_json(history_report(read_history(folder)))
        Screen().note("That cycle is given up. The next will start afresh.")
        return
    if cycles < 1:
        raise InputError("Run at least one cycle. Raise --cycles.")
    budget = Budget(checked_budget(flags.budget), screen := Screen(), flags.parallel)
    async with open_home() as home:
        with Folder.opened(folder) as lab:
            await labs.register(home, folder)
            spec = home.models.check(flags.model or home.models.default)
            staff = Staff(council_model or [spec], cast)
            runner = Cycles(home, lab, spec, staff, labs.size_for(spec, flags.size), budget)
            try:
                for _ in range(cycles):
                    done = await runner.run_one()
                    screen.settle()
                    if not done:
                        screen.note("Every development score is 100. Add harder cases.")
                        break
                    if not json:
                        print_sheets([experiment_sheet(lab.history, done)])
                    if not json and done.candidate:
                        print_file(version_report(lab.history, done.candidate)["diff"] + "\n\n")
            except InputError:
                raise
            except TertuliaError as error:
                raise TertuliaError(f"{error} What is done is kept: run this again.") from None
            finally:
                if json:
                    usage = usage_report(budget.spending)
                    print_json(history_report(lab.history) | {"usage": usage})


@app.command
def history(folder: Path, version: int | None = None, /, *, json: Json = False) -> None:
    """List the versions and cycles, or show one version's diff."""
    from tertulia.evaluation.lab import commands as labs
    from tertulia.evaluation.lab import report
    from tertulia.evaluation.lab.folder import read_history
    from tertulia.interfaces.cli.sheets import print_sheets

    kept = read_history(folder)
    if version is not None:
        labs.check_version(len(kept.versions), version)
        one = report.version_report(kept, version)
        print_json(one) if json else print_file(one["diff"] + "\n")
    elif json:
        print_json(report.history_report(kept))
    else:
        cycles = [report.experiment_sheet(kept, each) for each in kept.experiments]
        print_sheets([*cycles, report.versions_sheet("Versions", kept)])


@app.command
def rollback(folder: Path, version: int, /) -> None:
    """Make any version the current one. None is lost."""
    from tertulia.evaluation.lab import commands as labs
    from tertulia.interfaces.cli.screen import Screen

    if aside := labs.roll_back(folder, version):
        places = " and ".join(map(str, aside))
        Screen().note(f"The agent's files could not be read, and are kept as {places}.", "yellow")
    Screen().note(f"Version {version} is now the current one.")


@app.command
async def chat(
    folder: Path, /, *, model: str | None = None, erase: bool = False, json: Json = False
) -> None:
    """Talk to the agent, a message a line. It knows only what it remembers.

    Parameters
    ----------
    model
        The model that the agent runs on.
    erase
        First erase what it remembers of earlier chats.
    """
    import sys

    from tertulia.evaluation.lab import commands as labs
    from tertulia.evaluation.lab.folder import Folder
    from tertulia.evaluation.lab.tasks import answer_in
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.models.caller import Caller
    from tertulia.tools.toolbox import Use

    def watch(use: Use) -> None:
        screen.note(f"{use.tool}: {use.input} → {use.result}")

    screen = Screen()
    async with open_home() as home:
        chosen = home.models.get(model or home.models.default)
        with Folder.opened(folder) as lab:
            if erase:
                lab.remember([])
            if sys.stdin.isatty():
                screen.note("Write a message and press Enter. Ctrl-D ends the chat.")
            for line in filter(str.strip, read_lines()):
                lab.notice_edits()
                reply = await labs.chat(lab, line, chosen, Caller.unlogged(screen), watch)
                screen.settle()
                if json:
                    print_json({"reply": reply, "answer": answer_in(reply)})
                else:
                    screen.bubble("agent", "Agent", reply)
