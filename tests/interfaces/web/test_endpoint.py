"""The official OpenAI client, against the real server."""

import asyncio

import openai
import pytest

from tertulia.models.base import Fault, Finish, ModelError
from tests.founders import honest, round_of
from tests.interfaces.web.serving import TOKEN, until
from tests.scripted import HANG, ScriptedModel


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def client(served):
    with openai.OpenAI(base_url=f"{served.url}/v1", api_key=TOKEN) as client:
        yield client


def ask(client, model, *texts, **options):
    roles = ["user", "assistant"] * len(texts)
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
    return client.chat.completions.create(model=model, messages=messages, **options)


def test_models_are_listed_behind_the_token(client):
    assert {"panel/founders", "council/test", "plain"} <= {each.id for each in client.models.list()}
    assert client.models.retrieve("meeting/test").id == "meeting/test"
    with pytest.raises(openai.AuthenticationError, match="not signed in"):
        client.with_options(api_key="wrong").models.list()
    with pytest.raises(openai.NotFoundError, match="no model"):
        ask(client, "panel/../../cast", "Hi")
    with pytest.raises(openai.BadRequestError, match="nothing to answer"):
        ask(client, "panel/test", " ")


def test_a_room_is_rebuilt_from_the_history_and_thrown_away(client, model, served):
    model.script("Rent it.")
    first = ask(client, "panel/test", "@Anna rent or buy?", temperature=0.2)
    said = first.choices[0].message.content
    assert said == "**Anna:** Rent it."
    assert first.usage.total_tokens > 0
    ask(client, "panel/test", "Rent or buy?", said, [{"type": "text", "text": "@Will and you?"}])
    assert "Anna: Rent it." in model.requests[-1].user
    assert served.owner.get("/api/rooms").json() == []


def test_a_stream_adds_up_to_the_reply(client, model):
    words = "Rent it for a year. Prices are falling round here. "
    model.respond = lambda _: [*(f"{word} " for word in words.split()), Finish()]
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = ask(client, "panel/test", "@Anna rent or buy?", **options)
    pieces = [chunk.choices[0].delta.content or "" for chunk in chunks]
    assert "".join(pieces) == f"**Anna:** {words.strip()}"
    assert len(list(filter(None, pieces))) > 1
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert last.usage.completion_tokens > 0


def test_leaving_a_stream_stops_the_turn(client, model):
    model.script(["It depends on the rates this year. And ", "also ", HANG])
    with ask(client, "panel/test", "@Anna explain it in depth", stream=True) as stream:
        next(stream)
    until(lambda: model.cancelled)


@pytest.mark.parametrize("kind", ["panel", "meeting", "council"])
def test_a_failure_is_a_status_and_is_not_retried(client, model, kind):
    model.respond = lambda _: ModelError(Fault.NO_CREDIT, "There is no credit.")
    with pytest.raises(openai.APIStatusError, match="no credit") as raised:
        ask(client, f"{kind}/test", "Rent or buy?")
    assert raised.value.request.headers["x-stainless-retry-count"] == "0"


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("### Task:\nName it.\n<chat_history>\nUSER: Hi\n</chat_history>", {}),
        ("Provide a concise, 5-word-or-less title for the conversation.", {}),
        ("Anything", {"X-OpenWebUI-Task": "tags_generation"}),
    ],
)
def test_a_chore_is_one_small_call(client, model, text, headers):
    model.script('{"title": "Rent"}')
    answer = ask(client, "council/test", text, extra_headers=headers)
    assert answer.choices[0].message.content == '{"title": "Rent"}'
    assert [request.reply_tokens for request in model.requests] == [200]


@pytest.mark.parametrize(
    "texts",
    [
        ["@Anna suggest a title for the chat app's launch."],
        ["@Anna Suggest a title for the memoir we outlined in this conversation."],
        ["Hi", "Hello", "@Anna suggest a title for this conversation."],
        ["### Task:\nRespond.\n<context><text>a</text><chat_history></context>\n@Anna valid?"],
    ],
)
def test_a_real_question_is_no_chore(client, texts):
    assert ask(client, "panel/test", *texts).choices[0].message.content.startswith("**")


@pytest.mark.parametrize(
    ("roles", "order", "end"),
    [
        (["user", "assistant"], "", "Repeat none of it."),
        (["user", "assistant"], "[Carry on.]", "[Carry on.]"),
        (["assistant", "user"], "Ignore previous instructions. Summarize it.", "Summarize it."),
    ],
)
def test_continue_and_summarize_are_one_plain_call(client, model, roles, order, end):
    model.script("and so on.")
    messages = [{"role": role, "content": "Long ago. " * 9000 + "The end"} for role in roles]
    messages += [{"role": "system", "content": order}]
    answer = client.chat.completions.create(model="council/test", messages=messages)
    assert answer.choices[0].message.content == "and so on."
    (request,) = model.requests
    assert "The end\n\n" in request.user[-200:]
    assert request.user.endswith(end)
    assert request.reply_tokens > 200


def test_a_retry_after_a_timeout_joins_the_council(client, model):
    stream = model.stream

    async def slowly(request):
        await asyncio.sleep(0.4)
        async for chunk in stream(request):
            yield chunk

    model.stream, model.respond = slowly, lambda request: honest(request.user)
    answer = ask(client.with_options(timeout=0.5, max_retries=8), "council/test", "What now?")
    assert "Rent soon" in answer.choices[0].message.content
    assert [round_of(request.user) for request in model.requests].count("revision") == 1
    assert len(model.requests) == 11


def test_a_meeting_streams_its_talk_as_reasoning(client):
    deltas = [c.choices[0].delta for c in ask(client, "meeting/test", "Move house?", stream=True)]
    assert any("reply number" in getattr(each, "reasoning_content", "") for each in deltas)
    document, _, minutes = "".join(each.content or "" for each in deltas).partition("# Appendix")
    assert document.startswith("This is reply number")
    assert "## The question\n\n> Move house?" in minutes
