"""Attachments that a chat client or a coding agent sends."""

import base64
import io
from dataclasses import replace

import openai
import pytest
from mcp import Client
from PIL import Image as Drawing

from tertulia.interfaces.mcp import server
from tertulia.models.base import Fault, ModelError
from tertulia.models.request import Image
from tests.founders import honest
from tests.interfaces.web.serving import TOKEN, Served
from tests.scripted import CAST, calling
from tests.web_site import Site

KINDS = ["panel/test", "meeting/test", "council/test", "plain"]
SALES = "Region,Amount\n" + "North,10.10\nSouth,20.20\n" * 450


def png(colour="red"):
    Drawing.new("RGB", (40, 30), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def picture(data=None, url=None):
    url = url or f"data:image/png;base64,{base64.b64encode(data or png()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def file(name, data):
    content = base64.b64encode(data).decode()
    return {"type": "file", "file": {"filename": name, "file_data": content}}


def pictures_in(request):
    return [part for part in request.shared if isinstance(part, Image)]


@pytest.fixture
def served(model):
    with Served(model) as served:
        served.save_cast("test", CAST)
        yield served


@pytest.fixture
def ask(served, model):
    def ask(kind, *contents, stream=False):
        if kind.startswith("council"):
            model.respond = lambda request: honest(request.user)
        roles = ["user", "assistant"] * len(contents)
        messages = [{"role": r, "content": c} for r, c in zip(roles, contents, strict=False)]
        answer = client.chat.completions.create(model=kind, messages=messages, stream=stream)
        if stream:
            return "".join(chunk.choices[0].delta.content or "" for chunk in answer)
        return answer.choices[0].message.content

    with openai.OpenAI(base_url=f"{served.url}/v1", api_key=TOKEN) as client:
        yield ask


@pytest.mark.parametrize("kind", KINDS)
def test_every_messages_files_reach_the_model(ask, model, kind):
    first = [file("lease.txt", b"The rent is 917."), picture(), picture()]
    ask(
        kind,
        first,
        "Noted.",
        [file("lease.txt", b"The rent is 1043.")],
        "Yes.",
        [picture(png("tan"))],
    )
    request = next(each for each in model.requests if each.has_images)
    assert len(pictures_in(request)) == 2
    assert "917" in request.user and "1043" in request.user


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_answer_says_what_was_not_read_or_seen(ask, model, kind, stream):
    model.traits = replace(model.traits, sees_pictures=False)
    parts = [
        {"type": "text", "text": "@Anna what now?"},
        picture(),
        picture(url="data:image/png;base64,@@"),
        file("broken.pdf", b"%PDF-1.4 and nothing more"),
        {"type": "file", "file": {"file_id": "file-1"}},
        {"type": "input_audio", "input_audio": {"data": "", "format": "wav"}},
    ]
    said = ask(kind, parts, stream=stream)
    causes = ["cannot see pictures", "not valid base64", "broken.pdf was not", "“file”", "_audio”"]
    assert [said.count(each) for each in causes] == [1] * 5


def test_plain_goes_on_when_its_server_refuses_a_picture(ask, model):
    model.script(ModelError(Fault.NO_PICTURES, "No."), "About 13,635.")
    said = ask("plain", [picture(), file("sales.csv", SALES.encode())])
    assert said.startswith("About 13,635.") and "cannot see" in said and "summaries" in said
    assert "13635" in model.requests[-1].user.replace(",", "")


def test_a_remote_picture_must_be_public(ask, served, model):
    with Site({"/a.png": (200, {"Content-Type": "image/png"}, png())}) as site:
        part = picture(url=f"{site.url}/a.png")
        assert "not a public address" in ask("plain", [part]) and site.asked == []
        served.home.tool_config.trust("127.0.0.1")
        ask("plain", [part])
    assert model.requests[-1].has_images


def test_only_the_owner_may_send_a_large_request(ask, served, model):
    part = picture(png() + bytes(5_000_000))
    ask("plain", [part])
    assert model.requests[-1].has_images
    body = {"model": "plain", "messages": [{"role": "user", "content": [part]}]}
    assert served.client("wrong").post("/v1/chat/completions", json=body).status_code == 401


async def test_an_agent_sends_content_and_gets_the_lookups(model, cast_file, monkeypatch):
    made = server.Home

    def with_the_model():
        (home := made()).models.add(model)
        home.models.set_default(model.spec)
        return home

    monkeypatch.setattr(server, "Home", with_the_model)
    async with Client(server.create_server()) as client:

        async def call(*files):
            given = {"question": "@Anna the total?", "cast": cast_file, "files": files}
            return await client.call_tool("ask_panel", given)

        with Site() as site:
            for refused, why in (
                (f"{cast_file}.gone", "Cannot read"),
                (site.url, "not a public address"),
            ):
                assert why in (await call(refused)).content[0].text
        assert site.asked == [] == model.requests
        model.script([calling("query", sql="SELECT sum(amount) FROM sales")])
        shot = {"name": "shot.png", "base64": base64.b64encode(png()).decode()}
        answer = (await call({"name": "sales.csv", "text": SALES}, shot)).structured_content
        while answer["status"] == "running":
            answer = (await client.call_tool("get_result", {"id": answer["id"]})).structured_content
    (lookup,) = answer["result"]["lookups"]
    assert lookup["author"] == "Anna" and "13635" in lookup["result"]
    assert model.requests[0].has_images
