from itertools import pairwise

import pytest

from tertulia.material.documents.reading import text_document
from tertulia.room.events import ArtifactWritten
from tertulia.text.length import estimate_tokens
from tests.scripted import ScriptedModel


def extends(before, after):
    return after.system == before.system and after.shared[: len(before.shared)] == before.shared


async def test_a_thousand_turns_fit_a_4k_window_and_rarely_move_the_prefix(home):
    home.models.add(model := ScriptedModel("openai:small", window=4096))
    room = await home.enter(model=model.spec, brief="I run a bakery.")
    for number in range(1000):
        turn = await room.send(f"@Otis question {number}: 该涨价吗？")
        assert (turn.status, turn.spending.calls) == ("answered", 1)
        assert f"question {number}:" in model.requests[-1].shared[-1]
    assert len(model.requests) == 1000
    assert "I run a bakery." in model.requests[-1].system
    assert 0 < sum(not extends(a, b) for a, b in pairwise(model.requests)) < 60

    await (await home.open(room.name)).send("@Otis and from another process?")
    await room.send("@Otis and back?")
    assert model.requests[-2].shared[:3] == model.requests[-1].shared[:3]


async def test_a_small_model_has_little_to_read_again_after_a_fold(home):
    home.models.add(model := ScriptedModel("openai:small", window=8192, small=True))
    room = await home.enter(model=model.spec, producer="rules")
    for number in range(60):
        await room.send(f"@Otis question {number}: " + "word " * 100)
    folds = [after for before, after in pairwise(model.requests) if not extends(before, after)]
    assert max(request.prompt_tokens for request in model.requests) > 3500
    assert min(request.prompt_tokens for request in folds) < 1800


async def test_a_document_does_not_make_a_small_model_read_the_talk_again(home):
    home.models.add(model := ScriptedModel("openai:small", window=8192, small=True))
    room = await home.enter(model=model.spec, producer="rules")
    for version, text in enumerate(["Rent is 900.", "Rent is 950."], 1):
        await room.send("@Otis what now?")
        await room.log(ArtifactWritten(1, version, "otis", "Letter", text, "a letter"))
        await room.send("@Otis what next?")
        before, after = model.requests[-2:]
        assert extends(before, after) or version == 2
        assert after.shared[:2] == model.requests[1].shared[:2]
        assert (after.user.count("Rent is"), text in after.user) == (1, True)


async def test_every_seat_shares_one_prefix(room, model):
    for _ in range(6):
        await room.send("And then?")
    assert all(extends(a, b) for a, b in pairwise(model.requests))


@pytest.mark.parametrize(("setting", "budget"), [(6000, 6000), (500, 500)])
async def test_history_keeps_to_its_budget_and_says_what_it_left_out(home, model, setting, budget):
    room = await home.enter(model=model.spec, history_tokens=setting)
    turns = [await room.send("@Otis " + "word " * 100) for _ in range(70)]
    past = [estimate_tokens("".join(request.shared[:-1])) for request in model.requests]
    assert budget * 0.7 < max(past) <= budget
    assert any("no longer see" in notice for turn in turns for notice in turn.notices)


async def test_a_paste_that_fits_the_window_is_sent_whole(room, model):
    paste = "Minutes of the meeting. " * 2000 + "deadline Friday"
    assert (await room.send(paste)).notices == []
    assert all(paste in request.user for request in model.requests)
    (clipped, *_) = (await room.send("@Anna recap")).notices
    assert "48,015 characters" in clipped
    assert "larger window" in clipped


async def test_a_large_window_holds_a_contract_and_a_paste_whole_under_one_ceiling(home):
    home.models.add(model := ScriptedModel("openai:vast", window=1_000_000))
    room = await home.enter(model=model.spec, producer="rules")
    clauses = [f"Clause {n}. The tenant pays for item {n} on the first day." for n in range(1000)]
    await room.attachments.attach([(text_document("lease.txt", "\n".join(clauses)), None)])
    paste = "Minutes of the meeting. " * 1000 + "deadline Friday"
    await room.send(f"@Otis {paste}")
    assert (await room.send("@Otis and so?")).notices == []
    first, second = model.requests[0], model.requests[-1]
    assert paste in second.user and all(clause in second.shared[0] for clause in clauses)
    assert first.shared[0] == second.shared[0]

    await room.attachments.attach([(text_document("more.txt", "\n".join(clauses * 5)), None)])
    (notice,) = (await room.send("@Otis what of item 7?")).notices
    assert "all of more.txt" in notice
    assert "You see only parts of: more.txt" in model.requests[-1].user
    assert model.requests[-1].prompt_tokens < 55_000


async def test_earlier_facts_and_a_paste_both_reach_a_small_model(home):
    home.models.add(model := ScriptedModel("openai:small", window=4096))
    room = await home.enter(model=model.spec)
    await room.send("budget is 900", "Mara")
    await room.send("Some notes here. " * 300 + "deadline Friday", "Tom")
    await room.send("@Otis recap", "Tom")
    assert "Mara: budget is 900" in model.requests[-1].user
    assert "deadline Friday" in model.requests[-1].user


async def test_an_overflow_shrinks_the_prompt_once_and_is_remembered(home, room, model):
    model.true_window = 4096
    turn = await room.send("开头。" + "很长的会议记录。" * 6000 + "周五截止。")
    assert (len(turn.replies), len(model.requests)) == (3, 4)
    assert "开头。" in model.requests[-1].user
    assert "周五截止。" in model.requests[-1].user
    assert len(turn.notices) == 1
    assert "its middle was left out" in turn.notices[0]
    await (await home.open("test")).send("还有呢？")
    assert len(model.requests) == 7
    assert model.requests[-1].prompt_tokens < 4096


async def test_the_last_question_stays_however_often_personas_are_called_on(home, model):
    room = await home.enter(model=model.spec, history_tokens=200)
    await room.send("Should I sell the van?")
    for _ in range(40):
        await room.call_on(["Otis"])
    assert "Should I sell the van?" in model.requests[-1].user
    assert "reply number 1." not in model.requests[-1].user


async def test_a_brief_too_long_for_the_window_is_named(home):
    home.models.add(model := ScriptedModel("openai:small", window=4096))
    room = await home.enter(model=model.spec, brief="word " * 3900)
    assert "brief" in (await room.send("Hello")).failures[0].message


async def test_a_small_model_writes_a_first_document_and_then_its_next_version(home):
    home.models.add(model := ScriptedModel("openai:small", window=8192, small=True))
    room = await home.enter(model=model.spec, producer="rules")
    model.script("Memo\n\nRent is 900.", "Memo\n\nRent is 950.")
    first = await room.send("Make it a doc.")
    second = await room.send("Change the rent in the doc to 950.")
    written = [(e.number, e.version, e.text[-4:]) for e in (*first.artifacts, *second.artifacts)]
    assert written == [(1, 1, "900."), (1, 2, "950.")]
