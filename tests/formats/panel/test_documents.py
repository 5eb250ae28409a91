"""The lead decides what is a document, and code comes out as a file that works."""

import subprocess

import pytest

from tertulia.engine.home import Home
from tertulia.models.base import Finish
from tertulia.producer.readers.local_reader import LocalReader
from tertulia.replies.documents import DraftDocument, WrittenAnswer, read_written_answer
from tertulia.room.signals import Draft
from tertulia.text.code import recounted
from tests.scripted import ScriptedClassifiers, impression

ASK = "Draft my plan."
PLAN = '<document title="Plan">\nWeek 1: sell.\nWeek 2: build.\n</document>\nHere is the plan.'
CHANGES = {
    "Looks good, but add a budget section.": "build",
    "Swap weeks 1 and 2.": "banter",
    "Week 2 should be about hiring instead.": "decide",
    "Mejor sin la segunda semana.": "other",
}


@pytest.fixture
async def room(model, cast_file):
    known = {text: impression(mode) for text, mode in {ASK: "build", **CHANGES}.items()}
    async with Home(readers=[LocalReader(ScriptedClassifiers(known))]) as home:
        home.models.add(model)
        yield await home.enter(None, cast_file, model=model.spec)


@pytest.mark.parametrize("change", CHANGES)
async def test_a_change_makes_the_next_version_however_it_is_worded(room, model, change):
    seen, new = [], 'Done.\n<document number="1" title="Plan B">\nWill: hire.\n</document>'
    model.script(PLAN, [*new, Finish()])
    first = await room.send(ASK)
    turn = await room.send(change, show=seen.append)
    assert [(a.number, a.version, a.text) for a in turn.artifacts] == [(1, 2, "Will: hire.")]
    assert [(line.author, line.text) for line in turn.replies] == [
        (first.replies[0].author, "Done.")
    ]
    assert "Week 2: build." in "".join(model.requests[-1].shared)
    assert not any("<" in each.text for each in seen if isinstance(each, Draft))


async def test_a_question_about_a_document_or_a_misread_request_is_only_answered(room, model):
    model.script(PLAN, "Because cash comes first.", "<chat>" + "You need no plan. " * 9 + "</chat>")
    await room.send(ASK)
    for message, words in (("Why sell first?", 4), (ASK, 36)):
        turn = await room.send(message)
        assert (turn.artifacts, len(turn.replies[0].text.split())) == ([], words)


async def test_a_document_that_was_not_shown_whole_is_never_replaced(room, model):
    model.script(PLAN, '<document number="7" title="Other">\nNew.\n</document>')
    await room.send(ASK)
    assert [(a.number, a.version) for a in (await room.send(ASK)).artifacts] == [(2, 1)]


async def test_code_is_saved_under_its_own_name_and_keeps_it(room, model, tmp_path):
    code = "  <document>x</document>\n\tend"
    model.script(
        f'<document title="Feed" file="../../.my_feed.xml">\n{code}\n</document>',
        '<document number="1">\n```xml\n<a/>\n```\n</document>',
    )
    await room.send(ASK)
    (path,) = room.save_artifacts(tmp_path / "first")
    assert (path, path.read_text()) == (tmp_path / "first" / "my_feed.xml", code + "\n")
    await room.send("Swap weeks 1 and 2.")
    (path,) = room.save_artifacts(tmp_path / "second")
    assert (path.name, path.read_text()) == ("my_feed.xml", "<a/>\n")
    assert "> ```xml\n> <a/>" in room.export("md")


def test_an_email_has_no_title_and_one_reply_may_hold_two_files():
    email = "Subject: Rent\n\nDear Sam,\n\nLet me know if Friday suits."
    answer = (
        f'<document title="To Sam">\n{email}\n</document>\n'
        "<document file=run.sh>\nls\n</document>\nCheck the date."
    )
    drafts = DraftDocument(email, "To Sam"), DraftDocument("ls", "run.sh", "run.sh")
    assert read_written_answer(answer) == WrittenAnswer(
        "Check the date.", drafts, opens_with_a_document=True
    )


def test_a_patch_applies_though_its_counts_are_wrong(tmp_path):
    (tmp_path / "a.py").write_text("one\n\ntwo\nthree\n")
    (tmp_path / "b.py").write_text("x\ny\n")
    patch = (
        "--- a/a.py\n+++ b/a.py\n@@ -1,9 +1,2 @@ def f\n one\n\n-two\n+2\n+2.5\n three\n"
        "--- a/b.py\n+++ b/b.py\n@@ -1 +1 @@\n-x\n y"
    )
    (draft,) = read_written_answer(f'<document file="fix.patch">\n{patch}\n</document>').drafts
    assert recounted(draft.text) == draft.text
    subprocess.run(["git", "apply"], input=f"{draft.text}\n".encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "a.py").read_text() == "one\n\n2\n2.5\nthree\n"
    assert (tmp_path / "b.py").read_text() == "y\n"


async def test_a_few_untagged_words_do_not_replace_a_document(room, model):
    model.script(PLAN.replace("Week 2", "Week 2: rest.\n" * 20), "I need your budget first.")
    await room.send(ASK)
    turn = await room.send("Add a budget section.")
    assert (turn.artifacts, turn.replies[0].text) == ([], "I need your budget first.")


async def test_an_instruction_beside_a_document_stands_and_an_order_about_it_does_not(room, model):
    model.script(PLAN, '<document title="New name">\nShort.\n</document>', "Très bien.")
    await room.send(ASK)
    turn = await room.send("No jokes. Make it shorter.")
    assert [(each.number, each.version) for each in turn.artifacts] == [(1, 2)]
    assert (await room.send("Use French from now on.")).artifacts == []
    assert [each.text for each in room.state.standing] == ["No jokes.", "Use French from now on."]


@pytest.mark.parametrize(
    "opening",
    ["Here it is.\n<document>", 'Here it is. <document type="email" title="Note">'],
)
def test_a_tag_that_is_nearly_right_stays_out_of_the_document(opening):
    found = read_written_answer(f"{opening}\nDear Sam,\n</document>")
    assert (found.remark, found.drafts[0].text) == ("Here it is.", "Dear Sam,")


def test_untagged_code_gets_its_extension():
    found = read_written_answer("```python\nx = 1\n```\nRun it twice.")
    assert (found.remark, found.drafts[0].filename) == ("Run it twice.", "code.py")
