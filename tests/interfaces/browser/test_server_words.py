"""The server's errors and notices, which it sends in English, read in the page's language."""

import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tertulia.engine.live.remedies import for_a_page, outside_a_room
from tertulia.languages.catalogues import ENGLISH, languages, server_english, translator
from tertulia.models.hosted import diagnosis
from tertulia.models.hosted.endpoint import find_provider, locate
from tertulia.models.hosted.rejection import Rejection
from tertulia.models.keys import SavedKey
from tests.interfaces.browser.visits import button

MARKUP = "Bad key. Try again. <img src=x> $& {model}"


@pytest.fixture
def endpoint(monkeypatch):
    provider = find_provider("openai", None)
    for variable in (*provider.key_variables, *provider.url_variables):
        monkeypatch.delenv(variable, raising=False)
    return locate("openai:gpt-4.1", "openai", provider, SavedKey(key="secret", url=provider.url))


def translated(visitors, language, messages):
    page = visitors.owner(locale=language)
    page.goto("/settings")
    script = """(messages) => import("/static/kit/server-words.js").then(
        ({ translated }) => messages.map(translated))"""
    return page.evaluate(script, messages)


def test_a_failed_turn_is_in_spanish_and_the_api_stays_english(
    visitors, served, room, model, endpoint
):
    model.script(diagnosis.diagnose(endpoint, Rejection(401, "Bad key. Sorry.")))
    page = visitors.owner(locale="es")
    page.goto(room)
    box = page.get_by_role("textbox", name="Mensaje", exact=True)
    box.fill("@Will can I borrow?")
    box.press("Control+Enter")
    expect(page.locator(".failure p")).to_have_text(
        [
            "Will no pudo responder. openai:gpt-4.1: OpenAI rechazó la clave de API "
            "(«Bad key. Sorry.»). Introduce una válida en Ajustes.",
            "Este turno falló. Nadie pudo responder. Tu mensaje se ha guardado.",
        ]
    )
    expect(button(page, "Introducir una clave de API")).to_be_visible()
    assert "OpenAI rejected the API key" in served.owner.get(f"/api{room}").text


def test_an_upload_is_refused_in_german_and_its_name_is_not_markup(visitors, room):
    page = visitors.owner(locale="de")
    page.goto(room)
    with page.expect_file_chooser() as chooser:
        button(page, translator("de")("attach")).click()
        page.get_by_role("menuitem").first.click()
    name = "<img src=x>$&{file}.txt"
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": b" "})
    expect(page.locator(".problem")).to_contain_text(f"{name} enthält keinen Text. Prüfe, ob")
    expect(page.locator(".problem img")).to_have_count(0)


def test_the_sign_in_and_invite_pages_refuse_in_the_browsers_language(visitors):
    page = visitors.stranger(locale="ja")
    page.goto("/?token=wrong")
    message = page.locator(".lede")
    expect(message).to_have_text(
        "トークンが違います。`tertulia` が表示したリンクを開いてください。"
    )
    expect(message).not_to_have_attribute("lang", "en")
    page.evaluate("""import("/static/kit/memory.js").then((m) => m.remember("language", "fr"))""")
    page.goto("/invite/wrong")
    expect(message).to_contain_text("新しい招待をもらってください。")


def test_no_common_failure_of_a_hosted_model_keeps_an_english_sentence(visitors, endpoint):
    own = replace(endpoint, vendor=None, url="http://models.test/v1", has_saved_key=False)
    ollama = replace(own, vendor="ollama", has_saved_key=True)
    rejections = [Rejection(status, "") for status in (200, 400, 401, 402, 403, 404, 429, 503)]
    rejections += [Rejection(429, "daily"), Rejection(429, "", {"retry-after": "7"})]
    rejections += [Rejection(400, "flagged")]
    errors = []
    for each in (endpoint, replace(own, key_variable="KEY"), ollama):
        errors += [diagnosis.diagnose(each, rejection) for rejection in rejections]
        errors += [diagnosis.unreachable(each, MARKUP), diagnosis.garbled(each, "")]
        errors += [diagnosis.overdue(each), diagnosis.cut(each)]
    messages = [reword(str(error)) for error in errors for reword in (for_a_page, outside_a_room)]
    messages.append(for_a_page(str(diagnosis.diagnose(endpoint, Rejection(413, "")))))
    said = translated(visitors, "zh", messages)
    assert [each for each in said if each.count("。") != 2 or "server" in each] == []


@pytest.mark.parametrize("language", sorted({*languages()} - {ENGLISH}))
def test_every_sentence_finds_its_own_entry(visitors, language):
    say, english = translator(language), translator(ENGLISH)
    parts = {"cause": "cut", "other": "another", "what": "message", "address": "address"}

    def filled(words, key):
        values = {name: words(f"server.part.{part}") for name, part in parts.items()}
        return words.entries[key].forms[0].format_map(Filling(values))

    keys = [key for key in server_english() if not key.startswith("server.part.")]
    said = translated(visitors, language, [filled(english, key) for key in keys])
    assert said == [filled(say, key) for key in keys]


class Filling(dict):
    def __missing__(self, name):
        return name.upper()


def test_what_matches_no_entry_stays_as_it_is(visitors):
    unknown = [
        "",
        "Note: odd.  Twice. ",
        "Try again, or sing.",
        "A list is empty.",
        "“Try again. ”",
    ]
    said = translated(visitors, "zh", [*unknown, "Quite new. Try again. Also new."])
    assert said == [*unknown, "Quite new. 请重试。Also new."]


def test_long_text_is_matched_in_linear_time(visitors):
    messages = [piece * 100_000 + "." for piece in ("a: ", '("', "“", 'a: b ("c") ', " has ")]
    started = time.monotonic()
    assert translated(visitors, "es", messages) == messages
    assert time.monotonic() - started < 30
