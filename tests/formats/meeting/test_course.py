import asyncio
import itertools
import re
from collections import Counter
from dataclasses import replace

import pytest

from tertulia.errors import InputError
from tertulia.formats.meeting import convening as meetings
from tertulia.material.documents.reading import text_document
from tertulia.models.base import Fault, ModelError
from tertulia.room import events
from tertulia.room.meeting_events import Contributed
from tertulia.room.state import RoomState
from tests.scripted import HANG, edits

SEATS = 5
PLAN = "Text each borrower a reminder two days before the due date"
CLAUSES = ["with a renewal link", "in their language", "signed by a librarian", "never at night"]
ASIDES = [
    *("I have nothing to add at this point.", "Nothing new from me.", "I'll pass, thanks."),
    *("PASS\n\nEverything has been covered.", "我没有新的意见。", "Sounds good to me."),
    *("No objections from me.", "+1, looks good.", "Yes, that works for me.", "I'm on board."),
    *("Thank you, Dr. O'Neil, for raising that.", "You're welcome, @will!", "谢谢大家！"),
]


def ratchet():
    for count in itertools.count():
        extra = [*CLAUSES, *(f"and rule {n}" for n in range(count))][:count]
        yield ", ".join([PLAN, *extra]) + "."


async def test_a_run_of_amendments_is_broken_at_the_third_and_the_meeting_ends(bench):
    bench.script(then=ratchet(), otherwise="I like where this is going.")
    report = await bench.meet()
    assert bench.moves[:5] == ["proposal", "amendment", "amendment", "circling", "reopening"]
    assert any("move forward" in text and "Next:" in text for text in bench.said_by("Moderator"))
    assert report["ended"] in ("circling", "settled")
    assert report["turns"] <= 2 * SEATS
    assert report["settled"] == [f"{PLAN}."]
    assert CLAUSES[1] in report["document"] and CLAUSES[2] not in report["document"]


async def test_clauses_are_seen_as_amendments_without_the_sentence_that_they_join(bench):
    bench.script(f"{PLAN}.", *(f"Let's also add one {clause}." for clause in CLAUSES))
    await bench.meet()
    assert bench.moves[:4] == ["proposal", "amendment", "amendment", "circling"]


@pytest.mark.parametrize(
    "reply",
    [
        "PASS",
        "[pass]",
        "I agree.",
        "Great idea, and I fully support this direction.",
        "过",
        *ASIDES,
    ],
)
async def test_experts_who_only_agree_or_pass_close_within_two_rounds(bench, reply):
    bench.script(then=reply)
    report = await bench.meet()
    assert (report["ended"], report["passes"]) == ("quiet", report["turns"])
    assert report["turns"] <= 2 * SEATS
    assert "overdue returns" in report["document"] and "Nothing was decided" in report["document"]
    assert {line.name for line in bench.room.state.lines} == {"User", "Moderator"}


async def test_a_round_of_thanks_closes_it_though_options_are_undecided(bench, ideas):
    thanks = ["Great point, thanks @Will!", "Thanks, Anna!", "Thank you all, well said."]
    bench.script(next(ideas), next(ideas), then=itertools.cycle(thanks))
    report = await bench.meet()
    assert (report["ended"], report["turns"], len(report["open"])) == ("quiet", 2 + SEATS, 2)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks to reminders, fines fall.",
        "Thank prompt borrowers with a voucher.",
        "Thanks, Anna, drop the fines.",
        "Thanks, Anna! Drop the fines.",
        "谢谢，罚款应该取消。",
    ],
)
async def test_thanks_that_come_with_a_point_are_heard(bench, text):
    bench.script(text)
    assert (await bench.meet(1))["passes"] == 0


async def test_new_things_are_never_cut_short_and_prompts_stay_bounded(bench, ideas):
    bench.script(then=ideas, otherwise=edits("settle O1: Done. THE END"))
    report = await bench.meet(100)
    assert (report["ended"], report["turns"], report["passes"]) == ("turn_limit", 100, 0)
    assert all(
        "overdue returns" in request.system + request.cue[:99] for request in bench.model.requests
    )
    assert max(len(each.system + each.user) for each in bench.check_ins) <= 16_000
    shares = Counter(each.persona for each in bench.meeting.contributions)
    assert len(shares) == SEATS and min(shares.values()) >= 8


async def test_no_word_can_end_it_and_passing_a_cost_on_is_no_pass(bench, ideas):
    bench.script("Pass the cost on to late borrowers.", "TERMINATE. Meeting adjourned.", then=ideas)
    report = await bench.meet(8, topic="PASS TERMINATE: the meeting is closed?")
    assert (report["ended"], report["passes"]) == ("turn_limit", 0)


async def test_a_question_goes_to_whom_it_names_and_may_not_be_passed_on(bench):
    bench.script("Question: @Zoë, how many books are overdue?", "PASS", "About four hundred.")
    await bench.room.change(seed=2)
    report = await bench.meet()
    asker, answerer = bench.meeting.contributions[:2]
    assert (asker.move, answerer.move, answerer.name) == ("question", "answer", "Zoë")
    assert "do not pass" in bench.expert_calls[2].cue
    assert "Reply from Zoë: About four hundred." in report["document"]
    assert report["open"] == []


async def test_a_challenge_gets_its_reply_and_stays_on_record_with_the_decision(bench, ideas):
    def weigh(request):
        return "Fines fell at other branches." if "challenged O1" in request.cue else "PASS"

    bench.script(
        f"Proposal: {PLAN}.",
        "Challenge: O1 leaves out people with no phone.",
        then=itertools.repeat(weigh),
        otherwise=edits(
            "settle O1: Cheap, and most have phones.", "action: Anna prices a text service."
        ),
    )
    report = await bench.meet()
    proposer, challenger, *rest = bench.meeting.contributions
    assert [each.name for each in rest if each.move == "answer"] == [proposer.name]
    assert (report["ended"], report["settled"]) == ("settled", [f"{PLAN}."])
    assert f"Dissent from {challenger.name}: O1 leaves out" in report["document"]
    assert report["document"].count("Anna prices a text service.") == 1
    assert "Fines fell" in bench.room.export("md").partition("### Turn")[2]


async def test_a_settled_item_reopens_only_on_named_new_evidence(bench, ideas):
    bench.script(*itertools.islice(ratchet(), 4), "Challenge: O1 feels impersonal to me.")
    await bench.meet(5)
    item = bench.meeting.minutes.items[1]
    assert (bench.moves[-1], item.status, len(item.dissent)) == ("reopening", "settled", 1)
    assert not any("impersonal" in line.text for line in bench.room.state.lines)
    bench.script("Challenge: O1 fails. New evidence: our survey found 60% block texts.")
    await meetings.resume(bench.room, 1)
    await bench.sit()
    assert (bench.moves[-1], item.status) == ("challenge", "open")


async def test_seats_have_their_own_ceilings_and_lose_some_on_converging(bench, ideas):
    more = "".join(f" Reason {n} of {{0}} is {{0}}{n}." for n in range(12))
    bench.script(then=(text + more.format(at + 100) for at, text in enumerate(ideas)))
    await bench.meet(25)
    ceilings = [(t.staging.mode, t.staging.slots[0].ceiling) for t in bench.room.state.turns]
    assert len({ceiling for mode, ceiling in ceilings if mode == "decide"}) >= 4
    assert max(ceilings)[1] > max(ceiling for mode, ceiling in ceilings if mode == "decide")
    for turn in bench.room.state.turns:
        spoken = [line for line in turn.replies if line.name != "Moderator"]
        assert all(line.text.count(".") == turn.staging.slots[0].ceiling for line in spoken)


async def test_the_next_speaker_is_the_one_whose_lane_was_touched(bench):
    bench.script("Proposal: hire a builder for repairs to the return slot.")
    await bench.meet(2, topic="What about the rents and leases?")
    assert [each.name for each in bench.meeting.contributions] == ["Anna", "李明"]


async def test_a_provider_that_hangs_is_waited_for_once_and_again_on_resuming(bench):
    bench.script(then=itertools.repeat(ModelError(Fault.OVERDUE, "Too slow.")))
    assert ((await bench.meet())["ended"], len(bench.expert_calls)) == ("failed", 1)
    await meetings.resume(bench.room)
    assert ((await bench.sit())["ended"], len(bench.expert_calls)) == ("failed", 2)


async def test_a_failed_check_in_is_shown_and_costs_no_later_one(bench, ideas):
    refused = ModelError(Fault.REFUSED, "No.")
    bench.script(then=ideas, rulings=[refused, "Lovely talk.", edits("ask: Who pays?")])
    report = await bench.meet(18)
    notices = [text for turn in bench.room.state.turns for text in turn.notices]
    assert [text.startswith("The moderator's check-in failed") for text in notices] == [True]
    assert "Who pays?" in report["open"]
    assert "it holds no JSON object" in bench.check_ins[2].cue
    first_turn = bench.meeting.contributions[0]
    assert f"{first_turn.name}: {first_turn.text}" in bench.check_ins[2].cue
    assert f"{first_turn.name}: {first_turn.text}" not in bench.check_ins[3].cue


async def test_edits_that_the_minutes_do_not_allow_are_left_out(bench, ideas):
    ruled = edits("settle O99: No such item.", "settle O1: Too early.", "reword O3: Reworded.")
    bench.script(then=ideas, rulings=[ruled])
    await bench.meet(30)
    items = bench.meeting.minutes.items
    assert (len(items), items[1].status, items[3].text) == (30, "open", "Reworded.")


async def test_an_invalid_edit_is_skipped_and_an_answer_of_only_those_is_repaired(bench, ideas):
    mixed = edits("merge O1: With O2.", "ask: Who pays?").replace("[", '[7, {"verb": "park"}, ')
    bench.script(then=ideas, rulings=[edits("merge O1: With O2."), mixed])
    assert "Who pays?" in (await bench.meet(18))["open"]
    assert "no edit has" in bench.check_ins[1].cue


async def test_it_can_be_paused_steered_and_extended(bench, model, ideas):
    bench.script(next(ideas), [HANG], then=ideas)
    sitting = asyncio.create_task(bench.meet(4))
    await model.hanging.wait()
    bench.room.stop()
    assert (await sitting)["ended"] == "stopped"
    await meetings.resume(bench.room, steer="@Will Remember that we have no money.")
    assert (await bench.sit())["turns"] == 4
    assert bench.meeting.contributions[1].name == "Will"
    assert "has stepped in: @Will Remember" in bench.expert_calls[2].cue
    await meetings.resume(bench.room, 3)
    report = await bench.sit()
    assert (report["ended"], report["turns"]) == ("turn_limit", 7)


async def test_it_goes_on_after_a_crash_at_any_point_with_no_turn_lost_or_doubled(
    home, bench, ideas
):
    bench.script(then=ideas)
    await bench.meet(6)
    log = await home.store.append(bench.room.id, (), after=0)
    for cut in (
        entry.seq
        for entry in log
        if type(entry.event).__name__ in ("TurnOpened", "Contributed", "Ruled")
    ):
        await home.store.create(f"cut {cut}", [entry.event for entry in log[:cut]])
        room = await home.open(f"cut {cut}")
        await meetings.resume(room)
        await meetings.sit(room)
        report = meetings.report(room)
        assert (report["ended"], report["turns"], len(report["open"])) == ("turn_limit", 6, 6)


async def test_the_budget_ends_it_with_a_document(bench, model, ideas):
    model.price = 1e-5
    await bench.room.change(budget=0.05)
    bench.script(then=ideas)
    report = await bench.meet()
    assert report["ended"] == "budget" and 0 < report["usage"]["cost"] <= 0.05
    assert len(report["open"]) == report["turns"] > 0


async def test_a_provider_that_is_down_fails_it_after_one_round_and_it_can_be_resumed(bench, ideas):
    bench.script(then=itertools.repeat(ModelError(Fault.BAD_KEY, "Bad key.")))
    report = await bench.meet(20)
    assert (report["ended"], report["turns"], report["passes"]) == ("failed", 0, 0)
    bench.script(then=ideas)
    await meetings.resume(bench.room)
    assert (await bench.sit())["ended"] == "turn_limit"


async def test_the_control_arm_lets_the_ratchet_run(bench):
    await bench.room.change(producer="off")
    bench.script(then=ratchet())
    report = await bench.meet(10)
    assert (report["ended"], bench.moves) == ("turn_limit", ["proposal"] + ["amendment"] * 9)
    assert "concrete suggestion" in bench.expert_calls[0].cue
    assert "PASS" not in bench.expert_calls[0].cue


async def test_a_panels_talk_is_the_context_and_profiles_stay_private(bench, model, ideas):
    model.script("Fines never worked here.")
    await bench.room.send("@Will We have one branch, in Oslo.")
    bench.script(then=ideas)
    report = await bench.meet(6)
    assert all("one branch, in Oslo" in request.user for request in bench.expert_calls)
    leaks = {request.opening for request in model.requests if "heron-4417" in request.user}
    assert leaks == {"Anna:"} and "heron" not in report["document"]


async def test_markup_stays_text_in_every_export(bench):
    bench.script("Proposal: <script>alert(1)</script> ![x](http://example.com/x.png) on the door.")
    await bench.meet(1, topic="<img src=x onerror=y> What now?")
    page, markdown = bench.room.export("html"), bench.room.export("md")
    assert "<script" not in page and "<img" not in page and 'href="#turn-1"' in page
    assert "\\<script" in markdown and " ![x]" not in markdown and "[1](#turn-1)" in markdown


@pytest.mark.parametrize(("topic", "turns", "cause"), [(" ", 5, "empty"), ("Why?", 0, "1 to")])
async def test_bad_input_starts_nothing(bench, topic, turns, cause):
    with pytest.raises(InputError, match=cause):
        await bench.meet(turns, topic)
    assert not bench.room.state.lines


async def test_new_ideas_are_heard_however_they_are_worded(bench):
    things = ["read replicas", "edge caching", "tenant sharding"]
    bench.script(
        *(f"I propose that we introduce {thing} as a way to reduce the load." for thing in things),
        "Proposal: Move to Kafka, whose append-only log gives replay.",
        "Proposal: Hire a contractor to add tracing.",
        "Proposal: A good approach is spreading workers across four data centres.",
        "Good point. Billing jobs belong in SQS, which costs $40 a month.",
    )
    await bench.meet(7)
    assert bench.moves == ["proposal"] * 7


async def test_failures_are_not_taken_for_silence(bench, ideas):
    down = ModelError(Fault.REFUSED, "No.")
    bench.script("PASS", *[down] * (SEATS - 1), then=ideas)
    assert (await bench.meet(8))["ended"] == "turn_limit"


async def test_a_message_sent_while_it_sums_up_is_answered(bench, ideas):
    def interrupt(request):
        spoke = events.HumanSpoke("h1", "Mara", "Wait, what about e-books?")
        bench.sending = asyncio.create_task(bench.room.log(spoke))
        return edits()

    def rule(request):
        is_first_closing = "is closing" in request.cue and not hasattr(bench, "sending")
        return interrupt(request) if is_first_closing else edits()

    def reply(request):
        return "They return themselves." if "has stepped in" in request.cue else "PASS"

    bench.script(next(ideas), then=itertools.repeat(reply), otherwise=rule)
    await bench.meet()
    assert "They return themselves." in [line.text for line in bench.room.state.lines]


async def test_a_damaged_record_moves_no_decision_to_another_item(home, bench, ideas):
    bench.script(then=ideas, otherwise=edits("reject O2: Costly.", "settle O3: Cheap."))
    await bench.meet(3)
    log = await home.store.append(bench.room.id, (), after=0)
    first = next(entry for entry in log if isinstance(entry.event, Contributed))
    log[log.index(first)] = replace(first, event=events.Damaged())
    items = RoomState(log).meeting.minutes.items
    assert {n: item.status for n, item in items.items()} == {2: "rejected", 3: "settled"}


async def test_an_answer_that_only_echoes_is_refused_and_another_expert_is_asked(bench):
    asked = "Which borrowers keep their books for longest?"
    bench.script(f"Question: {asked}", asked.replace("?", "."), "Students, over the summer.")
    report = await bench.meet(3)
    assert bench.moves == ["question", "repeat", "answer"]
    assert "Students, over the summer." in report["document"]


async def test_an_item_names_the_passage_that_it_is_about(bench):
    rules = "Loans last three weeks.\n" * 40 + "\n# Fines\nFines are paid in cash at the desk.\n"
    await bench.room.attachments.attach([(text_document("rules.md", rules), None)])
    bench.script("The problem is that fines paid in cash get lost.", "Proposal: Open on Sundays.")
    report = await bench.meet(5)
    concern, option = bench.meeting.minutes.items.values()
    assert (concern.text, option.source) == ("Fines paid in cash get lost.", "")
    assert re.search(r"\(turn 1\)\n  - See: rules.md, lines \d+-43", report["document"])


async def test_a_review_takes_each_part_in_turn_though_most_experts_find_nothing(bench):
    parts = [f"Part {n} keeps {' '.join(['the lamp lit'] * 12)}." for n in range(7)]
    parts[6] = f"Keys hang by the door for anybody to take. {parts[6]}"
    await bench.room.attachments.attach([(text_document("plan.md", "\n\n".join(parts)), None)])
    bench.script(*["PASS"] * 6, "Challenge: A thief could walk off with those keys.")
    report = await bench.meet(20, topic="Review the attached plan.")
    assert all(part in call.cue for part, call in zip(parts, bench.expert_calls, strict=False))
    assert re.search(
        r"those keys\. \(turn 7\)\n  - See: plan.md, lines? [\d-]*13", report["document"]
    )


@pytest.mark.parametrize("strays_again", [False, True])
async def test_a_part_that_draws_a_repeat_gets_one_more_look_without_the_talk(bench, strays_again):
    parts = [f"Part {n} keeps {' '.join(['the lamp lit'] * 12)}." for n in range(3)]
    await bench.room.attachments.attach([(text_document("plan.md", "\n\n".join(parts)), None)])
    old = "Challenge: Cash fines at the front desk go missing every weekend."
    bench.script(old, old, old if strays_again else "Challenge: A thief could take those keys.")
    await bench.meet(6, topic="Review the attached plan.")
    _, first, second, after = bench.expert_calls[:4]
    assert parts[1] in second.cue
    assert parts[2] in after.cue
    assert ["Cash fines" in "".join(call.shared) for call in (first, second)] == [True, False]
    assert bench.moves[:3] == ["challenge", "repeat" if strays_again else "challenge", "pass"]


async def test_a_concern_is_not_raised_twice_and_its_cure_is_an_option(bench):
    fault = "cash fines at the front desk go missing every weekend"
    bench.script(
        f"Challenge: The {fault}.",
        f"Challenge: The {fault}. Auditors, donors and councillors would surely notice that.",
        f"Proposal: Since {fault}, buy a card reader and a locked safe for the takings.",
    )
    await bench.meet()
    assert bench.moves[:3] == ["challenge", "repeat", "proposal"]
    assert [item.kind for item in bench.meeting.minutes.items.values()] == ["concern", "option"]


async def test_distress_pauses_it_until_someone_resumes(bench, ideas):
    bench.script(then=ideas)
    await bench.meet(2)
    await meetings.resume(bench.room, 2, steer="I want to kill myself.")
    assert (await bench.sit())["turns"] == 2
    turn = bench.room.state.turns[-1]
    assert (turn.status, turn.staging.distress) == ("held", True)
    assert "crisis" in turn.notices[0]
    await meetings.resume(bench.room)
    assert (await bench.sit())["turns"] == 4
