"""The pages in each catalogue's language, and messages that run from right to left."""

from playwright.sync_api import expect

from tertulia.languages.catalogues import languages
from tests.interfaces.browser.visits import ask, composer, replies, said

ARABIC = "هل أستأجر شقة أم أشتري بيتًا؟"


def test_the_chooser_lists_every_catalogue_by_its_own_name(visitors):
    page = visitors.owner()
    page.goto("/settings")
    chooser = page.get_by_label("Language")
    expect(chooser.locator("option")).to_have_count(len(languages()))
    chooser.select_option(label="Français")
    expect(page.get_by_role("heading", name="Réglages")).to_be_visible()
    counted = page.evaluate(
        """import("/static/kit/words.js").then(({ t }) =>
            [0, 1, 2, 201].map((count) => t("rooms.messages", { count })))"""
    )
    assert counted == ["0 message", "1 message", "2 messages", "201 messages"]


def test_a_language_with_no_catalogue_gets_english(visitors):
    page = visitors.owner(locale="fil-PH")
    page.goto("/settings")
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("lang", "en")


def test_a_stranger_signs_in_or_joins_in_their_own_language(visitors, served, room):
    page = visitors.stranger(locale="es-MX")
    page.goto("/")
    expect(page.get_by_role("button", name="Entrar")).to_be_visible()
    page.goto(served.owner.post(f"/api{room}/invites").json()["path"])
    page.get_by_label("Tu nombre").fill("Mara")
    page.get_by_role("button", name="Unirse a la sala").click()
    expect(page.get_by_role("textbox", name="Mensaje", exact=True)).to_be_visible()


def test_arabic_runs_from_right_to_left_in_the_room_and_its_export(page, model, served, room):
    composer(page).fill(ARABIC)
    expect(composer(page)).to_have_css("direction", "rtl")
    model.respond = lambda _: "استأجر سنة أولًا."
    ask(page, f"{ARABIC} @Anna ؟")
    expect(said(page)).to_have_css("direction", "rtl")
    expect(replies(page).first).to_have_css("direction", "rtl")

    exported = page.context.new_page()
    exported.set_content(served.owner.get(f"/api{room}/export?format=html").text)
    expect(exported.locator("article p").first).to_have_css("direction", "rtl")
