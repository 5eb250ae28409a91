import pytest

from tertulia.errors import InputError
from tertulia.material.recall.finder import Finder
from tertulia.material.recall.novelty import Novelty
from tertulia.models.base import Finish
from tertulia.room.signals import Draft, Passed
from tertulia.room.staging import Slot, Staging

POINT = "Renew the lease for one year. Rents nearby are climbing fast."
ECHO = "You should renew the lease for one year."
NEW = "Ask for a break clause in month six."


@pytest.fixture
def staged(room, monkeypatch):
    """Stages every turn as Anna leading and Will following in the slot described."""

    def stage(size="S", role="add", ceiling=2, **flags):
        anna, will = (room.state.cast.card(name).id for name in ("Anna", "Will"))
        slots = (Slot(anna, "M", "lead", 2, 4), Slot(will, size, role, 1, ceiling, **flags))
        monkeypatch.setattr("tertulia.producer.turn_producer.stage", lambda *_: Staging(slots, ""))

    stage()
    return stage


async def ask(room, model, *replies):
    model.script(*([*reply, Finish()] for reply in replies))
    shown = []
    turn = await room.send("What about my flat?", show=shown.append)
    drafts = " ".join(
        each.text for each in shown if isinstance(each, Draft) and each.name == "Will"
    )
    return turn, [line.text for line in turn.replies], drafts, shown


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        (ECHO, "repeat"),
        ("Renew the lease for one year, and don't wait.", "repeat"),
        ("No, renew the lease.", "repeat"),
        ("Why not renew the lease?", "repeat"),
        ("I agree with Anna.", "assent"),
        ("Exactly! Well said.", "assent"),
    ],
)
async def test_an_echo_is_never_shown_and_is_tried_again(room, model, staged, first, cause):
    turn, said, drafts, _ = await ask(room, model, POINT, first, NEW)
    assert said == [POINT, NEW]
    assert [(each.text, each.cause, each.dropped) for each in turn.withheld] == [
        (first, cause, False)
    ]
    assert first[:6] not in drafts
    assert "added nothing" in model.requests[-1].cue
    assert model.requests[-1].seed != model.requests[-2].seed


async def test_a_second_echo_is_dropped_and_the_viewer_is_told(room, model, staged):
    turn, said, drafts, shown = await ask(room, model, POINT, ECHO, "Agreed.")
    assert (turn.status, said, drafts.strip()) == ("answered", [POINT], "")
    assert room.report(turn)["passed"] == ["Will"]
    assert [each.name for each in shown if isinstance(each, Passed)] == ["Will"]


async def test_under_full_attendance_it_is_cut_to_one_line_instead(room, model, staged):
    await room.change(attendance="everyone")
    _, said, *_ = await ask(room, model, POINT, ECHO, f"I agree. {ECHO}")
    assert said == [POINT, "I agree."]


async def test_a_long_bubble_is_judged_by_its_opening_and_the_call_ends_there(room, model, staged):
    staged("L", ceiling=9)
    long = f"{ECHO} Rents nearby are climbing. " + "There is more to come after this. " * 5
    _, said, *_ = await ask(room, model, POINT, long, f"Anna is right. {NEW} Then sign it.")
    assert said[1] == f"Anna is right. {NEW} Then sign it."
    assert model.cancelled == 1


@pytest.mark.parametrize(
    "reply",
    [
        "Do not renew the lease for one year.",
        "I wouldn't renew it.",
        "Renew the lease for 3 years.",
        "I disagree with Anna.",
        f"{ECHO} {NEW}",
    ],
)
async def test_the_same_words_can_make_another_point(room, model, staged, reply):
    assert (await ask(room, model, POINT, reply))[1] == [POINT, reply]


@pytest.mark.parametrize(
    ("plan", "denial"),
    [
        ("I'll email the ten heaviest users today.", "I wouldn't email them."),
        ("We will take a bank loan to open a second office.", "No loan."),
        ("我打算下个月向银行贷款，再开一家分店。", "别贷款。"),
    ],
)
async def test_a_short_denial_of_a_longer_sentence_is_new_only_once(plan, denial):
    novelty = Novelty(None, lambda news: None)
    assert await novelty.of(denial, [], [plan]) > 0
    assert await novelty.of(denial, [plan]) > 0
    assert await novelty.of(denial, [denial], [plan]) <= 0


async def test_a_concur_slot_may_simply_agree(room, model, staged):
    staged(role="concur", ceiling=1)
    assert (await ask(room, model, POINT, "I agree."))[1] == [POINT, "I agree."]


async def test_a_lead_that_copies_itself_is_tried_again_and_never_dropped(room, model, staged):
    await ask(room, model, POINT, NEW)
    turn, said, *_ = await ask(room, model, POINT, POINT, "Photograph every wall.")
    assert said == [POINT, "Photograph every wall."]
    assert [each.name for each in turn.withheld] == ["Anna"]


async def test_someone_asked_by_name_is_never_dropped(room, model):
    model.script(POINT, ECHO, ECHO)
    turn = await room.send("@Anna @Will What about my flat?")
    assert [line.text for line in turn.replies] == [POINT, ECHO]


async def test_chinese_is_checked_too(room, model, staged):
    point, new = "先续租一年，附近的房租涨得很快。", "合同里加上提前解约的条款。"
    assert (await ask(room, model, point, "附近房租涨得很快，先续租一年。", new))[1] == [point, new]


async def test_the_check_can_be_switched_off(room, model, staged):
    await room.change(echo_check=False)
    assert (await ask(room, model, POINT, ECHO))[1] == [POINT, ECHO]


async def test_an_ensembles_echo_is_written_again_by_its_seat(room, model, staged):
    await room.change(writer="ensemble")
    script = f'<confer>x</confer><say name="Anna">{POINT}</say><say name="Will">{ECHO}</say>'
    turn, said, drafts, _ = await ask(room, model, script, NEW)
    assert (said, turn.notices) == ([POINT, NEW], [])
    assert "renew" not in drafts


async def test_of_several_punch_lines_only_the_best_is_shown(room, model, staged):
    staged(ceiling=1, punch=True)
    await room.change(best_of=4)
    punch = "A landlord smiles only at renewals."
    rambling = "What I would want to add, if anyone asked me, is that " + "very " * 20 + "few do."
    turn, said, drafts, _ = await ask(room, model, POINT, ECHO, rambling, punch, "")
    assert (said, drafts.strip()) == ([POINT, punch], "")
    assert [each.cause for each in turn.withheld] == ["outdone", "outdone"]
    assert len({request.seed for request in model.requests}) == 5


async def test_best_of_has_a_limit(room):
    with pytest.raises(InputError, match="1 to 8"):
        await room.change(best_of=0)


@pytest.mark.real_model
async def test_an_encoder_finds_a_repeat_in_other_words():
    said, reworded = (
        ["Stay calm and improve the product."],
        "Don't panic; make your product better.",
    )
    by_meaning, by_wording = (Novelty(each, lambda news: None) for each in (Finder().meaning, None))
    assert await by_meaning.of(reworded, said) < 0 < await by_wording.of(reworded, said)
    assert await by_meaning.of(NEW, said) > 0


@pytest.mark.parametrize(
    ("said", "reply", "is_new"),
    [
        ("You could ask the clinic for more pay.", "Why not ask the clinic for more pay?", False),
        ("You could ask the clinic for more pay.", "Why don't you ask the clinic for pay?", False),
        ("The clinic will pay more.", "No doubt the clinic will pay more.", False),
        ("可以先跟诊所谈加薪。", "不妨先跟诊所谈加薪。", False),
        ("买房比租房划算。", "买房不如租房划算。", True),
        ("Signing the lease is wise.", "That is why not signing the lease is wise.", True),
        ("Don't ask the clinic for more pay.", "Why not ask the clinic for more pay?", True),
    ],
)
async def test_a_not_that_denies_nothing_is_no_news(said, reply, is_new):
    assert (await Novelty(None, lambda news: None).of(reply, [said]) > 0) == is_new


async def test_a_summary_may_repeat_what_was_said(room, model, monkeypatch):
    slots = (Slot(room.state.cast.card("Anna").id, "M", "lead", 2, 4),)
    for closure, tries in (("hold", 1), ("recap", 1), ("hold", 2)):
        staging = Staging(slots, "", closure=closure)
        monkeypatch.setattr(
            "tertulia.producer.turn_producer.stage", lambda *_, staging=staging: staging
        )
        turn, *_ = await ask(room, model, *[POINT] * tries)
        assert len(turn.withheld) == tries - 1
