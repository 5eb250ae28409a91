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
    judge: str | None = None
    """The model that marks by a rubric. By default it is the one in lab.toml, or the agent's."""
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
    match: Literal["exact", "contains", "verbatim", "pattern", "json"] | None = None,
    rubric: Path | None = None,
    marks: Path | None = None,
    judge: str | None = None,
    scorer: str | None = None,
    program: str | None = None,
    prompt_file: Repeated = (),
    seed: int | None = None,
    json: Json = False,
) -> None:
    """Make a lab, for a prompt or for your own program.

    Parameters
    ----------
    prompt
        A file with your own system prompt.
    cases
        Your own test cases, as JSON Lines or CSV with input and expected.
    match
        How a reply is compared with what is expected, where a case does not say.
    rubric
        A file that says what a good reply does. A judge marks each reply by it.
    marks
        Your own marks, with input, reply and mark. The judge is checked against them.
    judge
        The model that marks by the rubric.
    scorer
        Your own command, in quotes. It reads a case and its reply as JSON, and prints 0 to 1.
    program
        Your own agent's command, in quotes. It runs in FOLDER, reads an input and prints a reply.
    prompt_file
        A file of that program that the lab may change, by its path in FOLDER. May be repeated.
    seed
        Makes the suites repeatable.
    """
    from tertulia.evaluation.lab import commands as labs
    from tertulia.evaluation.lab.folder import Folder, read_history
    from tertulia.evaluation.lab.options import Options, arguments_of
    from tertulia.evaluation.lab.report import history_report
    from tertulia.files import read_text
    from tertulia.interfaces.cli.screen import Screen

    screen, options = (
        Screen(),
        Options(
            program=arguments_of(program),
            prompt_files=[*prompt_file],
            scorer=arguments_of(scorer),
            match=match,
            judge=judge,
        ),
    )
    async with open_home() as home:
        if judge:
            home.models.check(judge)
        lab = Folder.create(
            folder,
            read_text(prompt) if prompt else None,
            cases,
            seed,
            rubric=read_text(rubric) if rubric else None,
            marks=marks,
            options=options,
            warn=lambda notice: screen.note(notice, "yellow"),
        )
        await labs.register(home, folder)
        if options.commands:
            await labs.allow(home, lab)
    if json:
        print_json(history_report(read_history(folder)))
    if prompt and not lab.cases:
        screen.note(
            "The built-in tasks add memory, tools and an ANSWER line to your prompt. "
            "With your own cases in cases.csv, it runs as it is.",
            "yellow",
        )
    screen.note(f"The agent is in {folder}. To score it: tertulia lab eval {quote(str(folder))}")


@app.command
async def allow(folder: Path, /) -> None:
    """Let a lab run the commands that are now in its lab.toml."""
    from tertulia.evaluation.lab import commands as labs
    from tertulia.evaluation.lab.folder import Folder
    from tertulia.interfaces.cli.screen import Screen

    async with open_home() as home:
        with Folder.opened(folder) as lab:
            await labs.allow(home, lab)
    Screen().note(f"This lab may now run {labs.commands_listed(lab) or 'no command'}")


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
    from tertulia.evaluation.lab.report import failure_report, failures_sheet, score_sheet
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.interfaces.cli.sheets import print_sheets
    from tertulia.models.budget import Budget
    from tertulia.room.reports import usage_report

    budget = Budget(checked_budget(flags.budget), screen := Screen(), flags.parallel)
    async with open_home() as home:
        with Folder.opened(folder) as lab:
            await labs.register(home, folder)
            lab.warn = lambda notice: screen.note(notice, "yellow")
            spec = flags.model or home.models.default
            trials = await labs.trials_for(home, lab, spec, flags.judge, budget)
            size = labs.size_for(lab, spec, flags.size)
            scores, results = await labs.evaluate(lab, trials, suite, size)
    screen.settle()
    failed = [each for each in results if each.score < 100 and suite == "development"]
    if json:
        failures = [*map(failure_report, failed)]
        more = {"version": lab.history.current, "suite": suite, "failures": failures}
        print_json(asdict(scores) | more | {"usage": usage_report(budget.spending)})
        return
    title = f"Version {lab.history.current} on {scores.tasks} {suite} tasks"
    shown = [failures_sheet(failed)] if failed else []
    print_sheets([*shown, score_sheet(title, {"Score": scores})])


@app.command
async def cycle(
    folder: Path,
    /,
    *,
    cycles: int = 1,
    candidates: int = 3,
    council_model: Repeated = (),
    cast: str | None = None,
    abandon: bool = False,
    json: Json = False,
    flags: TrialFlags = USUAL,
) -> None:
    """Try several changes, and keep the best if it is a gain. Run it again to resume.

    Parameters
    ----------
    cycles
        How many to run.
    candidates
        How many of the council's proposals to try on the development tasks.
    council_model
        A model for the founders, the engineer and the reviewer. May be repeated.
    cast
        Your own founders.
    abandon
        Only give up the cycle that was left unfinished.
    """
    from tertulia.evaluation.lab import commands as labs
    from tertulia.evaluation.lab.cycles import Cycles, NoGainPossible, Staff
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
    if min(cycles, candidates) < 1:
        raise InputError("It takes at least one cycle and one candidate. Raise that number.")
    budget = Budget(checked_budget(flags.budget), screen := Screen(), flags.parallel)
    async with open_home() as home:
        with Folder.opened(folder) as lab:
            await labs.register(home, folder)
            spec = home.models.check(flags.model or home.models.default)
            lab.warn, stopped = lambda notice: screen.note(notice, "yellow"), None
            staff = Staff(council_model or [spec], cast, flags.judge, candidates)
            runner = Cycles(home, lab, spec, staff, labs.size_for(lab, spec, flags.size), budget)
            try:
                for _ in range(cycles):
                    done = await runner.run_one()
                    screen.settle()
                    if not json:
                        print_sheets([experiment_sheet(lab.history, done)])
                    if not json and done.candidate:
                        print_file(version_report(lab.history, done.candidate)["diff"] + "\n\n")
            except NoGainPossible as why:
                screen.settle()
                screen.note(stopped := f"Stopped before calling a council. {why}")
            except InputError:
                raise
            except TertuliaError as error:
                raise TertuliaError(f"{error} What is done is kept: run this again.") from None
            finally:
                if json:
                    usage = usage_report(budget.spending)
                    print_json(history_report(lab.history) | {"usage": usage, "stopped": stopped})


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
                reply = await labs.chat(home, lab, line, chosen, Caller.unlogged(screen), watch)
                screen.settle()
                if json:
                    print_json({"reply": reply, "answer": answer_in(reply)})
                else:
                    screen.bubble("agent", "Agent", reply)
