"""The tools, and a persona's use of them."""

from dataclasses import replace

import pytest

from tertulia.errors import InputError
from tertulia.exchange.casts.reader import read_cast
from tertulia.models.base import Finish
from tertulia.room.signals import Draft
from tertulia.room.toolset import TOOL_NAMES
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Toolbox
from tests.scripted import CAST, calling


@pytest.mark.parametrize(
    ("tool", "given", "result"),
    [
        ("calculator", "2^10 + 1,000", "2024"),
        ("calculator", "0.1 + 0.2", "0.3"),
        ("calculator", "pow(7, 123456789, 1000) mod 10", "7"),
        ("calculator", "1/0", "Error: division by zero"),
        ("calculator", "3999999**3999999", "Error: it ran out of time or memory."),
        ("date_calc", "2024-01-31 + 1 month", "2024-02-29, a Thursday"),
        ("date_calc", "2024-03-01 - 2 weeks", "2024-02-16, a Friday"),
        ("date_calc", "2024-03-01 + 30 days to 2024-04-30", "Error"),
        ("date_calc", "2024-03-01 to 2024-12-25", "299 days"),
        ("date_calc", "45 days after 2024-03-01", "Error: write"),
        ("date_calc", "2024-03-01 + 2 yrs", "Error: write"),
        ("date_calc", "2024-03-01 + 10 weekdays", "Error: write"),
        ("date_calc", "two weeks after 2024-03-01", "Error: write"),
        ("date_calc", "What day of the week is 2024-03-01?", "2024-03-01, a Friday"),
        ("date_calc", "2023-02-29", "Error: day"),
        ("text_inspect", '"Anna"', "4 characters, 1 words. Counts: a: 2, n: 2. Reversed: annA"),
        ("run_javascript", "console.log([2n ** 70n]); 6 * 7", '["1180591620717411303424"]\n42'),
        ("run_javascript", "return 'a'.repeat(2)", "aa"),
        ("run_javascript", "while (true) {}", "Error: it ran out"),
        ("run_javascript", "const a = []; for (;;) a.push('x'.repeat(1e6) + a.length)", "Error"),
        ("run_javascript", "(function f() { f() })()", "Error"),
        ("run_javascript", "[typeof require, typeof fetch, typeof std].join()", "undefined," * 2),
        ("memory_search", "where is Omar", "Omar sits in F12."),
    ],
)
async def test_each_tool(tool, given, result):
    toolbox = Toolbox(TOOL_NAMES, Memory(["Omar sits in F12.", "It rained."]))
    assert (await toolbox.use(tool, given)).startswith(result)


def test_hybrid_retrieval_gives_the_match_and_the_newest_in_order():
    memory = Memory(["Omar sits in F12.", *(f"Note {n}." for n in range(9))])
    assert memory.hybrid("Where is Omar?", 3) == ["Omar sits in F12.", "Note 7.", "Note 8."]
    assert memory.hybrid("Omar", 0) == memory.newest(0) == []


def cast_with(tools):
    return read_cast(CAST.replace('"Anna"', f'"Anna"\ntools = {tools}'), "cast", str)


async def test_a_persona_shares_its_sums_and_keeps_its_notes_private(home, model):
    cast = cast_with('["calculator", "memory_write", "memory_search"]')
    room = await home.enter("r", cast, model=model.spec, producer="rules")
    model.script(
        ["Let me work it out. One moment", calling("calculator", expression="1234 * 12")],
        [calling("memory_write", note="The ferret costs extra.")],
        "It comes to about fifteen thousand.",
    )
    turn = await room.send("@Anna what is a year's rent?")
    assert [line.text for line in turn.replies] == ["It comes to about fifteen thousand."]
    assert model.requests[-1].later[1].parts[0].text == "14808"
    assert room.backstage()["turn"]["tools"][0]["result"] == "14808"

    await room.send("@Will and you?")
    assert "14808" in model.requests[-1].user
    assert "ferret" not in repr(model.requests[-1])
    assert [tool.name for tool in model.requests[-1].tools.tools] == ["calculator"]
    model.script([calling("memory_search", query="ferret")], "Pets are charged for.")
    await room.send("@Anna anything else?")
    assert "Your note: The ferret costs extra." in model.requests[-1].later[1].parts[0].text


@pytest.mark.parametrize(("style", "calls"), [("native", 1), ("tag", 1), ("separate_call", 2)])
async def test_only_a_small_model_pays_for_tools_that_it_does_not_use(home, model, style, calls):
    model.traits = replace(model.traits, tool_style=style)
    model.respond = lambda request: "Rent it, as 2 < 3."
    room = await home.enter("r", cast_with('["calculator"]'), model=model.spec, producer="rules")
    turn = await room.send("@Anna rent or buy?")
    assert ([line.text for line in turn.replies], len(model.requests)) == (
        ["Rent it, as 2 < 3."],
        calls,
    )


@pytest.mark.parametrize("style", ["tag", "separate_call"])
@pytest.mark.parametrize("size", [1, 3, 200])
async def test_a_tagged_call_is_run_and_never_shown(home, model, style, size):
    model.traits, seen = replace(model.traits, tool_style=style), []
    said = 'I will check. <tool name="calculator">1234 * 12</tool> The result is 99.'
    model.script(
        [*(said[at : at + size] for at in range(0, len(said), size)), Finish()], "It is 14808."
    )
    room = await home.enter("r", cast_with('["calculator"]'), model=model.spec, producer="rules")
    turn = await room.send("@Anna what is a year's rent?", show=seen.append)
    assert [line.text for line in turn.replies] == ["It is 14808."]
    assert "Result: 14808" in model.requests[-1].cue
    assert not [each for each in seen if isinstance(each, Draft) and "<" in each.text]


@pytest.mark.parametrize("style", ["native", "tag"])
@pytest.mark.parametrize(("sentences", "uses"), [(30, 1), (300, 0)])
async def test_a_call_after_a_full_bubble_is_run_unless_it_is_far_off(
    home, model, style, sentences, uses
):
    model.traits = replace(model.traits, tool_style=style)
    tag = ['<tool name="calculator">6 * 7</tool>', Finish()]
    call = tag if style == "tag" else [calling("calculator", expression="6 * 7")]
    preamble = [f"Step {n} of the sum needs some care. " for n in range(sentences)]
    model.script(preamble + call, "It is forty-two.")
    room = await home.enter("r", cast_with('["calculator"]'), model=model.spec, producer="rules")
    turn = await room.send("@Anna well?")
    assert len(turn.tool_uses) == uses
    assert turn.replies[0].text.startswith("It is forty-two." if uses else "Step 0")


async def test_a_model_that_keeps_calling_is_made_to_answer(home, model):
    def respond(request):
        call = calling(
            "shell" if not request.later else "calculator", expression=len(request.later)
        )
        return [call] if request.tools else "Enough sums."

    model.respond = respond
    room = await home.enter("r", cast_with('["calculator"]'), model=model.spec, producer="rules")
    turn = await room.send("@Anna well?")
    assert (turn.replies[0].text, len(turn.tool_uses), len(model.requests)) == (
        "Enough sums.",
        2,
        4,
    )
    assert "you have only these tools: calculator" in model.requests[-1].cue


def test_an_unknown_tool_is_named():
    with pytest.raises(InputError, match="“abacus” is not a tool"):
        cast_with('["abacus"]')
