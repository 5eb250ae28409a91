"""The `review`, `ab` and `experiment` commands."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from tertulia.errors import InputError, TertuliaError
from tertulia.files import read_text
from tertulia.interfaces.cli.flags import (
    NO_JUDGE,
    NO_TRANSCRIPT_FLAGS,
    Json,
    JudgeFlags,
    Repeated,
    TranscriptFlags,
    open_home,
)
from tertulia.interfaces.cli.streams import print_file, print_json, read_talk_if_file
from tertulia.review.transcript import measure_transcript

experiment = App(name="experiment", help="Give new rooms one of two settings at random.")


async def review(
    source: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    page_format: Annotated[Literal["text", "html"], Parameter(name="--format")] = "text",
    transcript: TranscriptFlags = NO_TRANSCRIPT_FLAGS,
    json: Json = False,
    flags: JudgeFlags = NO_JUDGE,
) -> None:
    """Measure a room, or a transcript from any tool. Without --judge it calls no model.

    Parameters
    ----------
    source
        A room, a file, or - for stdin.
    page_format
        For the terminal, or a page with plots that needs no other file.
    """
    from dataclasses import asdict

    from tertulia.evaluation import measuring
    from tertulia.exchange.transcripts.reading import speakers_note, transcript_in
    from tertulia.exchange.transcripts.rooms import messages_of
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.interfaces.cli.sheets import print_sheets
    from tertulia.review.page import review_page
    from tertulia.review.report import figure_sheets, finding_sheets, review_report

    screen, text = Screen(), read_talk_if_file(source)
    async with open_home() as home:
        room = await home.open(source) if text is None else None
        if room:
            messages = messages_of(room.state)
        else:
            found = transcript_in(text or "", source, transcript.choices)
            messages = found.messages
            for note in [speakers_note(found)] * found.is_guessed + found.notes:
                screen.note(note)
        seen, judging = await measure_transcript(messages, screen), flags.judging(screen)
        room_id = room.id if room else None
        judged = [await measuring.judge_sheet(home, messages, room_id, judging)] if judging else []
    screen.settle()
    if json:
        print_json(review_report(seen) | {"judge": asdict(judged[0]) if judged else None})
    elif page_format == "html":
        print_file(review_page(source if room else Path(source).name, seen, judged))
    else:
        print_sheets([*figure_sheets(seen), *judged, *finding_sheets(seen)])


async def ab(
    *sources: str,
    a: Repeated = (),
    b: Repeated = (),
    questions: Path | None = None,
    name: str | None = None,
    cast: str | None = None,
    model: str | None = None,
    delete: bool = False,
    json: Json = False,
    flags: JudgeFlags = NO_JUDGE,
) -> None:
    """Replay real turns under two settings. Run it again to resume; alone, it shows past results.

    Parameters
    ----------
    sources
        Rooms and transcript files.
    a
        The first arm, such as producer=off. Join settings with commas.
    b
        The second arm. Either may be assistant: one plain assistant on the same model.
    questions
        A text file with one question a line, each put to a new room.
    name
        What the comparison is kept as.
    cast
        Who answers the questions, or a transcript file in place of its own speakers.
    model
        The model of both arms.
    delete
        Erase the comparison that --name gives.
    """
    from tertulia.engine.learning.arms import read_arm
    from tertulia.evaluation.ab import comparisons
    from tertulia.interfaces.cli.screen import Screen

    has_turns = bool(sources or questions)
    if has_turns != bool(a or b) or (delete and (has_turns or not name)):
        raise InputError("Write: tertulia ab ROOM --a assistant, or --questions FILE for ROOM.")
    if not has_turns:
        await _show_kept(name, delete=delete, json=json)
        return
    screen, shared = Screen(), {"model": model} if model else {}
    arms = shared | read_arm(a), shared | read_arm(b)
    async with open_home() as home:
        given = [comparisons.Source(each, read_talk_if_file(each)) for each in sources]
        cases, budget = (
            await comparisons.cases_in(home, given, cast) if given else [],
            flags.new_budget(screen),
        )
        if questions:
            cases += comparisons.cases_of_questions(
                home, read_text(questions), str(questions), cast
            )
        study = await comparisons.begin(home, name, arms, cases)
        screen.note(f"Replaying {min(len(cases), flags.turns)} turns twice, as “{study.name}”.")
        try:
            await comparisons.Comparison(home, study, budget).run(cases, flags.turns, flags.judge)
        except InputError:
            raise
        except TertuliaError as error:
            await _show_kept(study.name, json=json)
            raise TertuliaError(
                f"{error} What is done is kept: run this again to resume."
            ) from None
    screen.settle()
    await _show_kept(study.name, json=json)
    screen.note("To judge the same pairs blind, open Measure in the web app.")


async def _show_kept(name: str | None, *, delete: bool = False, json: bool) -> None:
    from tertulia.evaluation.ab import comparisons
    from tertulia.evaluation.ab.table import study_report, study_sheet
    from tertulia.exchange.sheets import Sheet
    from tertulia.interfaces.cli.sheets import print_sheets

    async with open_home() as home:
        if delete and name:
            await comparisons.erase(home, name)
            print_json({"deleted": [name]}) if json else print("Erased.")
            return
        found = await comparisons.results(home, name)
    if json:
        reports = [study_report(*each) for each in found]
        print_json(reports[0] if name else reports)
    else:
        print_sheets([study_sheet(*each) for each in found] or [Sheet("No comparisons yet.")])


@experiment.default
async def results(*, json: Json = False, flags: JudgeFlags = NO_JUDGE) -> None:
    """Show what each experiment has found."""
    from tertulia.evaluation import measuring
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.interfaces.cli.sheets import print_sheets

    async with open_home() as home:
        sheets = await measuring.experiment_results(home, flags.judging(Screen()))
    print_sheets(sheets, json=json)
    if not sheets and not json:
        print("There has been no experiment. See `tertulia experiment start --help`.")


@experiment.command
async def start(
    name: str, /, *, a: Repeated = (), b: Repeated, per: Literal["person", "room"] = "person"
) -> None:
    """Begin an experiment. A room for which you choose one of its settings takes no part.

    Parameters
    ----------
    a
        The first arm, such as producer=rules; by default, the usual settings.
    b
        The second arm.
    per
        What is drawn. A person stays in one arm, so choose room if you are alone here.
    """
    from tertulia.engine.learning.arms import read_arm

    async with open_home() as home:
        await home.start_experiment(name, (read_arm(a), read_arm(b)), per)
    print("New rooms now take part. `tertulia experiment` shows the results.")


@experiment.command
async def stop() -> None:
    """Draw no more rooms. Those that were drawn keep their settings."""
    async with open_home() as home:
        await home.experiments.stop()
    print("Stopped.")
