"""Tools, schemas and pictures, as each protocol carries them."""

import json
from dataclasses import replace

import pytest

from tertulia.evaluation.lab.edits import Edit
from tertulia.formats.council.criteria import read_criteria
from tertulia.formats.council.forms import schema_for
from tertulia.formats.meeting.rulings import Edits
from tertulia.models.ask import Malformed, ask, read_json
from tertulia.models.base import Collector, ModelError
from tertulia.models.caller import Caller
from tertulia.models.request import Form, Image, Request
from tertulia.room.council_events import Rule
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Toolbox
from tests.provider_server import BOTH, Call, Reply, error

REQUEST = Request("Be brief.", ("Mara: Hi.\n",), "Now Zoë.", 100)
WITH_TOOLS = replace(REQUEST, tools=Toolbox(["date_calc"], Memory()).offer(3, "When?"))
WITH_A_PICTURE = replace(REQUEST, shared=("Look.", Image(b"\x89PNG", "image/png")))


class Verdict(Form):
    score: int


async def said(model, request):
    await Caller.unlogged(print).call(model, request, reply := Collector())
    return reply.text


async def score(model):
    def read(answer):
        return read_json(answer.text, Verdict).score

    return await ask(Caller.unlogged(print), model, REQUEST, Verdict, read)


@BOTH
async def test_a_tool_is_offered_run_and_answered_through_the_api(server, hosted, spec):
    server.script(Reply([Call("date_calc", {"dates": "2024-03-01"})]), "A Friday.")
    assert await said(hosted(spec), WITH_TOOLS) == "A Friday."
    first, second = (json.dumps(seen.body) for seen in server.requests)
    assert "date_calc" in json.dumps(server.requests[0].body["tools"])
    assert "<tool" not in first
    assert second.count("call_1") == 2
    assert "2024-03-01, a Friday" in json.dumps(server.requests[1].body["messages"][-1])


async def test_thinking_goes_back_with_a_tools_result_where_that_is_required(server, hosted):
    server.script(Reply([Call("date_calc", {"dates": "2024-03-01"})]))
    await said(hosted("deepseek:deepseek-reasoner"), WITH_TOOLS)
    assert server.requests[1].body["messages"][-2]["reasoning_content"] == "A sum."


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "registry.ollama.ai/library/gemma does not support tools"),
        error(404, "No endpoints found that support tool use."),
        error(500, "tools param requires --jinja flag"),
        error(400, "Unknown parameter.", param="tools"),
        error(400, "Extra inputs are not permitted"),
        error(400, "This model does not support functions"),
        error(501, "Not implemented"),
    ],
)
async def test_a_server_that_refuses_tools_gets_tags_from_then_on(server, hosted, refusal):
    server.script(refusal, '<tool name="date_calc">2024-03-01</tool>', "A Friday.", "Hello.")
    model = hosted()
    assert [await said(model, WITH_TOOLS) for _ in range(2)] == ["A Friday.", "Hello."]
    assert ["tools" in seen.body for seen in server.requests] == [True, False, False, False]
    assert "2024-03-01, a Friday" in server.requests[2].user


async def test_a_server_that_refuses_only_a_tools_result_gets_it_as_text(server, hosted):
    call = Reply([Call("date_calc", {"dates": "2024-03-01"})])
    server.script(call, error(400, "Unknown role."), "A Friday.", "Hello.")
    model = hosted()
    assert [await said(model, WITH_TOOLS) for _ in range(2)] == ["A Friday.", "Hello."]
    assert ["tools" in seen.body for seen in server.requests] == [True, True, False, False]
    assert "2024-03-01, a Friday" in server.requests[2].user


@pytest.mark.parametrize(
    ("asked", "field"),
    [(WITH_TOOLS, "tools"), (replace(REQUEST, output=Verdict), "response_format")],
)
async def test_what_was_left_out_in_vain_is_sent_again(server, hosted, asked, field):
    server.script(error(400, "No."), error(400, "Still no."))
    model = hosted()
    with pytest.raises(ModelError, match="Still no"):
        await said(model, asked)
    await said(model, asked)
    assert [field in seen.body for seen in server.requests] == [True, False, True]


@BOTH
async def test_a_schema_is_sent_and_a_faulty_answer_is_repaired_once(server, hosted, spec):
    server.script('{"score": "high"}', 'Sure: {"score": 4}')
    model = hosted(spec)
    assert await score(model) == 4
    body = server.requests[0].body
    sent = body["output_config"]["format"] if "output_config" in body else body["response_format"]
    assert '"required": ["score"]' in json.dumps(sent)
    assert "'score' is wrong" in server.requests[1].user
    with pytest.raises(Malformed, match="no JSON"):
        await score(model)
    assert len(server.requests) == 4


@pytest.mark.parametrize("status", [400, 501])
@pytest.mark.parametrize("words", ["response_format is unavailable", "No."])
async def test_a_refused_schema_is_left_out(server, hosted, status, words):
    refusal = error(status, words)
    server.respond = lambda seen: refusal if "response_format" in seen.body else '{"score": 2}'
    model = hosted()
    assert [await score(model), await score(model)] == [2, 2]
    assert sum("response_format" in seen.body for seen in server.requests) == 1


@BOTH
@pytest.mark.parametrize(
    "schema",
    [
        Edits,
        Edit,
        *(
            schema_for(each, Rule(read_criteria("legal risk, model_config")))
            for each in ("proposal", "ballot", "revision", "review")
        ),
    ],
)
async def test_every_form_suits_a_strict_server(server, hosted, spec, schema):
    def objects(node):
        inner = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        own = [node] if isinstance(node, dict) and node.get("type") == "object" else []
        return own + [found for each in inner for found in objects(each)]

    await said(hosted(spec), replace(REQUEST, output=schema))
    sent = objects(server.requests[0].body)
    assert sent
    for each in sent:
        assert (each["required"], each["additionalProperties"]) == ([*each["properties"]], False)


@BOTH
async def test_a_picture_is_sent_as_a_part(server, hosted, spec):
    await said(hosted(spec), WITH_A_PICTURE)
    parts = server.requests[0].body["messages"][-1]["content"]
    assert [part["type"].removesuffix("_url") for part in parts] == ["text", "image", "text"]
    assert "iVBORw==" in json.dumps(parts[1])


async def test_a_model_that_cannot_see_says_so(server, hosted):
    server.script(error(400, "image_url is only supported by certain models"))
    with pytest.raises(ModelError, match="cannot see pictures"):
        await said(hosted(), WITH_A_PICTURE)


@pytest.mark.parametrize("size", [1, 2, 50])
async def test_control_characters_never_leave_the_caller(server, hosted, size):
    text = "a\x1b[31mb\r\nc\x07"
    server.script(Reply([text[at : at + size] for at in range(0, len(text), size)]))
    assert await said(hosted(), REQUEST) == "ab\nc"
