"""The `council` commands."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from tertulia.errors import InputError
from tertulia.formats.council.criteria import DEFAULT_CRITERIA
from tertulia.interfaces.cli.flags import NO_ROOM_FLAGS, Json, RoomFlags, open_home
from tertulia.interfaces.cli.streams import (
    given_text,
    print_file,
    print_json,
    read_all,
    read_if_file,
)

if TYPE_CHECKING:
    from tertulia.engine.room import Room

app = App(name="council", help="Decide a question by blind proposals and blind critique.")

Criteria = Annotated[
    str,
    Parameter(help="What is scored, as in 'impact=2, risk, cost=-1' (minus: less is best)."),
]
Source = Annotated[str, Parameter(allow_leading_hyphen=True)]


@app.command
async def run(
    question: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    founders: str | None = None,
    models: str = "",
    criteria: Criteria = DEFAULT_CRITERIA,
    implement: bool = False,
    returns: int = 2,
    reopen: str | None = None,
    estimate: bool = False,
    json: Json = False,
    flags: RoomFlags = NO_ROOM_FLAGS,
) -> int:
    """Put a question to the council. Ctrl-C stops it, and keeps what is finished.

    Parameters
    ----------
    question
        Or - for stdin. Leave it out to finish the last council of a --room.
    founders
        How many of the cast (3 to 9; five by default), or their names with commas between.
    models
        Models with commas between, dealt out to the founders in turn.
    implement
        Have another founder carry out the decision as a document, and a third review it.
        With only --room, its last verdict is carried out.
    returns
        How often the review may send that document back.
    reopen
        New facts, on which the last council of a --room decides its question again.
    estimate
        Only say what it could cost.
    """
    from dataclasses import asdict, replace

    from tertulia.engine.people import checked_author
    from tertulia.formats.council import convening as councils
    from tertulia.interfaces.cli.screen import Screen, worded_cost

    if question is None and flags.room is None:
        raise InputError("Give a question in quotes, or the --room of a council to finish.")
    if question is not None:
        question = councils.checked_question(given_text(question))
    chosen = int(founders) if founders and founders.isdecimal() else _listed(founders or "") or None
    terms = councils.Terms(question or "", chosen, _listed(models), criteria, implement, returns)
    if question and reopen is not None:
        raise InputError("--reopen takes up a room's last question. Give only --room with it.")
    if not question and (chosen or criteria != DEFAULT_CRITERIA):
        raise InputError(
            "A council's terms are fixed when it is called. Give a question with them."
        )
    checked_author(flags.author)
    async with open_home() as home:
        if flags.room and not question:
            last = councils.council_of(await home.open(flags.room))
            if reopen is not None:
                again = councils.reopened(last, reopen)
                terms = replace(again, models=terms.models, implement=implement, returns=returns)
        async with flags.entered(home, on_trial=estimate) as room:
            held = councils.to_finish(room, terms, home.models)
            outlook = councils.estimate(room, terms, home.models, held)
            if held and held.is_finished and not outlook.calls:
                Screen().note("This room's council has decided that already. Its verdict follows.")
            else:
                Screen().note(f"About {outlook.calls} calls, for {worded_cost(outlook.cost)}.")
            if estimate:
                if json:
                    print_json(asdict(outlook))
                return 0
            council = await councils.take_up(room, terms, home.models, flags.author)
            return await _run_and_print(room, council.number, json=json)


async def _run_and_print(room: "Room", number: int, *, json: bool) -> int:
    from tertulia.formats.council import convening as councils
    from tertulia.formats.council.terminal import council_text
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.interfaces.cli.session import stopped_by_ctrl_c

    screen = Screen(bubbles=False)
    with stopped_by_ctrl_c(room):
        await councils.sit(room, screen)
    screen.settle()
    council = councils.council_of(room, number)
    report, name = councils.report(room, council), shlex.quote(room.name)
    if json:
        print_json(report)
        for message in dict.fromkeys(each["message"] for each in report["absent"]):
            screen.note(message, "red")
    else:
        print(council_text(council, room.state.language), flush=True)
    if council.is_finished:
        screen.note(f"To read every proposal: tertulia council show {name}")
        screen.note(f"To question the verdict: tertulia chat --room {name}")
    else:
        screen.note(f"{report['why']} To finish it: tertulia council run --room {name}", "yellow")
    return int(not council.is_finished)


@app.command
async def show(room: str, /, *, number: int | None = None) -> None:
    """Print a verdict, with every proposal and critique.

    Parameters
    ----------
    number
        Which of the room's councils; the last by default.
    """
    from tertulia.formats.council.convening import council_of
    from tertulia.formats.council.terminal import council_text

    async with open_home() as home:
        opened = await home.open(room)
    print(council_text(council_of(opened, number), opened.state.language, is_whole=True))


@app.command
def score(
    ballots: Source, /, *, criteria: Criteria = DEFAULT_CRITERIA, seed: int = 0, json: Json = False
) -> None:
    """Apply the rule to a spreadsheet of ballots, with no model.

    Parameters
    ----------
    ballots
        A CSV file, or - for stdin: critic, proposal, author, each criterion, and backs if known.
    seed
        For a tie that nothing else breaks.
    """
    from tertulia.files import read_text
    from tertulia.formats.council.ballots import read_ballots
    from tertulia.formats.council.counting import count
    from tertulia.formats.council.criteria import read_criteria
    from tertulia.formats.council.report import count_report
    from tertulia.formats.council.terminal import count_text
    from tertulia.room.council_events import Rule

    rule = Rule(read_criteria(criteria), seed)
    text = read_all() if ballots == "-" else read_text(Path(ballots))
    poll = read_ballots(text, "Standard input" if ballots == "-" else ballots, rule)
    result = count(rule, poll)
    print_json(count_report(rule, poll, result)) if json else print(count_text(rule, poll, result))


@app.command
async def verify(record: Source, /, *, number: int | None = None, json: Json = False) -> int:
    """Recount a council from its models' own words. It exits with 1 if anything differs.

    Parameters
    ----------
    record
        A room, a file with what `council run --json` printed, or - for stdin.
    number
        Which of a room's councils; the last by default.
    """
    from tertulia.formats.council.audit import audit
    from tertulia.formats.council.report import verdict_report
    from tertulia.formats.council.terminal import council_text
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.text.language import Language

    text = read_if_file(record)
    if text is None:
        text = await _exported(record, number, "json")
    found = audit(text, "Standard input" if record == "-" else record)
    if json:
        verdict = verdict_report(found.council)
        print_json({**verdict, "verified": not found.problems, "problems": found.problems})
    else:
        print(council_text(found.council, Language.ENGLISH), flush=True)
    for line in found.problems or ["The recount agrees with the record."]:
        Screen().note(line, "red" if found.problems else "green")
    return int(bool(found.problems))


@app.command
async def export(
    room: str,
    /,
    *,
    record_format: Annotated[Literal["html", "json"], Parameter(name="--format")] = "html",
    number: int | None = None,
    json: Annotated[bool, Parameter(show=False)] = False,
) -> None:
    """Print a council's whole record.

    Parameters
    ----------
    record_format
        A page that needs no other file, or the JSON that `council verify` reads.
    number
        Which of the room's councils; the last by default.
    """
    print_file(await _exported(room, number, "json" if json else record_format))


async def _exported(name: str, number: int | None, record_format: Literal["html", "json"]) -> str:
    from tertulia.formats.council import convening as councils

    async with open_home() as home:
        room = await home.open(name)
    return councils.export(room, councils.council_of(room, number), record_format)


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
