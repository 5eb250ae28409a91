"""From an empty home to a first answer."""

import asyncio
import re
from threading import Event

import pytest
from playwright.sync_api import expect

from tertulia.room.settings import DEFAULT_MODEL
from tertulia.room.signals import Progress
from tests.interfaces.browser.visits import ask, button, press, replies, said, speakers
from tests.interfaces.web.serving import TOKEN, GatedModel, Served
from tests.provider_server import ProviderServer, error
from tests.real_model import smallest_model

# A first run of the real model downloads it.
REAL_PATIENCE_MS = 900_000


class DownloadingModel(GatedModel):
    """Stands in for the embedded model. Its download stalls until `arrived` is set."""

    def __init__(self):
        super().__init__(DEFAULT_MODEL)
        self.arrived = Event()

    async def prepare(self, progress):
        while not self.arrived.is_set():
            progress(Progress("Downloading the model", 900_000_000, 3_600_000_000))
            await asyncio.sleep(0.02)
        return self.traits


@pytest.fixture
def model():
    return DownloadingModel()


@pytest.fixture
def served(browser, model):
    with Served(readers=None) as served:
        served.home.models.add(model)
        yield served


@pytest.fixture
def page(visitors):
    page = visitors.stranger()
    page.goto(f"/?token={TOKEN}")
    expect(page.get_by_role("heading", name="Welcome to Tertulia")).to_be_visible()
    return page


def use_embedded(page):
    page.locator("form", has=page.get_by_label("Embedded model")).get_by_role("button").click()


def test_a_download_shows_its_progress_and_leads_to_a_first_answer(page, model):
    assert TOKEN not in page.url
    expect(page.get_by_text("This model is small.")).to_be_visible()
    use_embedded(page)
    expect(page.get_by_text("900 MB of 3.6 GB")).to_be_visible()
    page.reload()
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "900000000")
    model.arrived.set()

    page.get_by_role("radio", name="Design review").check()
    page.get_by_label("Your situation").fill("We are three engineers.")
    press(page, "Open the room")
    expect(button(page, "Call on Halvard")).to_be_visible()
    expect(page.get_by_role("link", name="Get a better one")).to_be_visible()
    example = page.locator(".examples button").first
    question = example.inner_text()
    example.click()
    expect(said(page)).to_have_text([question])
    expect(replies(page).first).to_be_visible()
    assert "We are three engineers." in model.requests[-1].system + model.requests[-1].user


def test_a_download_can_be_cancelled(page, served):
    use_embedded(page)
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        press(page, "Cancel")
    expect(page.get_by_label("Provider", exact=True)).to_be_enabled()
    assert served.owner.get("/api/models").json()["job"]["state"] != "running"


def test_a_key_is_checked_and_is_never_shown_again(page):
    with ProviderServer() as provider:
        provider.script(error(401, "Incorrect API key provided."))
        page.get_by_label("Provider", exact=True).select_option(label="Another server…")
        page.get_by_label("A short name for it").fill("studio")
        page.get_by_label("Its Chat Completions address").fill(provider.url)
        page.get_by_label("Model name").fill("large")
        page.get_by_label("API key").fill("wrong-key-1234")
        press(page, "Check and use")
        expect(page.get_by_role("alert")).to_contain_text("key")
        expect(page.get_by_label("Model name")).to_have_value("large")
        page.get_by_label("API key").fill("right-key-5678")
        press(page, "Check and use")
        expect(button(page, "Open the room")).to_be_visible()
        assert provider.requests[-1].headers["authorization"] == "Bearer right-key-5678"

    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_text("New rooms use")).to_contain_text("studio:large")
    expect(page.get_by_label("API key")).to_have_value("")
    assert "right-key" not in page.content()
    press(page, "Forget it")
    expect(button(page, "Forget it")).to_have_count(0)


def test_a_stranger_is_turned_away_until_they_give_the_token(visitors):
    page = visitors.stranger()
    assert page.goto("/").status == 401
    page.get_by_label("enter its token").fill(TOKEN)
    press(page, "Come in")
    expect(page.get_by_role("heading", name="Welcome to Tertulia")).to_be_visible()


@pytest.mark.real_model
def test_the_real_small_model_answers(page, served):
    smallest = f"local:{smallest_model()}"
    page.get_by_label("Embedded model").select_option(smallest)
    use_embedded(page)
    failure = page.get_by_role("alert").filter(has_text=re.compile(r"\S"))
    expect(button(page, "Open the room").or_(failure)).to_be_visible(timeout=REAL_PATIENCE_MS)
    assert failure.all_inner_texts() == []
    press(page, "Open the room")
    ask(page, "@Otis should I raise my prices?", timeout=REAL_PATIENCE_MS)
    expect(page.locator(".room-bar")).to_contain_text(smallest)
    # The words are sampled, and so small a model may write none that the fence lets through.
    expect(speakers(page).or_(page.locator(".failure strong"))).to_contain_text(["Otis"])
    room = served.owner.get(page.url.replace("/rooms/", "/api/rooms/")).json()
    assert {item["fault"] for item in room["items"] if item["kind"] == "failure"} <= {"empty"}
    assert room["room"]["spending"]["output_tokens"] > 0


def test_what_the_person_has_is_offered_first_and_takes_one_click(page, served, monkeypatch):
    with ProviderServer() as ollama, ProviderServer() as paid:
        ollama.pages["/api/tags"] = {"models": [{"name": "qwen3:14b"}]}
        monkeypatch.setenv("OLLAMA_HOST", ollama.origin)
        monkeypatch.setenv("TERTULIA_LOCAL_PORTS", f"ollama={ollama.origin.rpartition(':')[2]}")
        monkeypatch.setenv("OPENAI_BASE_URL", paid.url)
        monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-test")
        page.reload()
        offers = page.locator(".choices .card").first.get_by_role("button")
        expect(offers).to_have_text(["Use qwen3:14b", "Use gpt-5.5"])
        offers.first.click()
        expect(button(page, "Open the room")).to_be_visible()
        assert served.home.models.default == "ollama:qwen3:14b"

        served.home.models.set_default(DEFAULT_MODEL)
        press(page, "Open the room")
        expect(page.locator(".room-bar")).to_contain_text(DEFAULT_MODEL)
        press(page, "Get a better one")
        expect(button(page, "Use qwen3:14b")).to_be_visible()
        press(page, "Use qwen3:14b")
        expect(page.locator(".room-bar")).to_contain_text("ollama:qwen3:14b")
        expect(button(page, "Get a better one")).to_be_hidden()
        assert paid.requests + paid.lookups == []
