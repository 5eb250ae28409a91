"""Attaching evidence, seeing the work, and approving a call to a real MCP server."""

import threading
from dataclasses import replace

from playwright.sync_api import expect

from tests import mcp_shop
from tests.founders import honest
from tests.interfaces.browser.test_look import SCREENS, audit
from tests.interfaces.browser.visits import (
    END,
    ask,
    attach,
    button,
    choose,
    composer,
    enter,
    press,
    replies,
    say,
)
from tests.scripted import calling
from tests.web_site import Site

SALES = b"Region,Amount\n" + b"North,10.10\nSouth,20.20\n" * 600
TOTAL = 'SELECT region, sum(amount) AS "<b>total</b>" FROM sales GROUP BY region ORDER BY region'
PROJECT = {
    ".gitignore": "build/\n",
    ".git/info/exclude": "mine.txt\n",
    ".git/objects/ab/cdef": "history",
    ".env": "PASSWORD=heron",
    "mine.txt": "Private notes.",
    "build/out.js": "built()",
    "node_modules/left/index.js": "pad()",
    "src/__init__.py": "a = 1\n",
    "src/deep/__init__.py": "a = 2\n",
}
COPY_A_PICTURE = """async (colour) => {
    const canvas = new OffscreenCanvas(40, 30), pen = canvas.getContext("2d");
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 40, 30);
    await navigator.clipboard.write([new ClipboardItem({"image/png": canvas.convertToBlob()})]);
}"""


def chips(page):
    return page.locator(".files li")


def drop(page, *paths):
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": data})


@SCREENS
def test_lookups_show_under_their_reply(visitors, room, model, screen):
    page, gate = enter(visitors.owner(**screen), room), threading.Event()
    guest = visitors.guest(room, "Gil")
    attach(page, "sales.csv", SALES)
    expect(chips(page)).to_have_text("sales.csv1,200 rows")
    reply = "The south sells twice as much: see [this](https://example.org) ![x](https://e.org/x)."
    calls = [calling("query", sql=TOTAL)], [calling("calculator", expression="12120 / 6060")]
    model.script(*calls, [gate, reply, *END])
    say(page, "@Anna which region sells more?")
    expect(page.locator("p.lookup")).to_have_count(2)
    expect(page.locator("[data-live] .hint")).to_have_text("looking things up")
    audit(page)
    gate.set()
    expect(page.locator(".message.persona + details.lookup + details.lookup")).to_be_visible()
    expect(page.locator("p.lookup, .transcript img, .lookup b")).to_have_count(0)
    link = replies(page).get_by_role("link").first
    expect(link).to_have_attribute("rel", "noopener noreferrer")
    expect(link).to_have_attribute("target", "_blank")
    page.get_by_text("Table query").click()
    expect(page.get_by_label("Result").first).to_contain_text("12120")
    audit(page)
    expect(replies(guest)).to_have_count(1)
    expect(guest.locator(".lookup")).to_have_count(0)


def test_a_meeting_and_a_council_show_their_lookups(page, served, room, model):
    served.home.tool_config.add_servers(mcp_shop.definition(), "a file")
    served.owner.patch(f"/api{room}", json={"mcp": ["shop"]})
    model.script([calling("shop__add", a=1200, b=51)])
    model.respond = lambda request: honest(request.user)
    served.owner.post(f"/api{room}/councils", json={"question": "Rent or buy?"})
    page.locator(".council-card").click()
    expect(page.locator(".council .approval")).to_be_visible()
    audit(page)
    press(page, "Allow once")
    expect(page.get_by_text("The council has decided ·")).to_be_visible()
    page.locator(".council-lookups summary").click()
    expect(page.get_by_label("Result", exact=True)).to_have_text("1251")
    audit(page)
    enter(page, room)
    expect(page.locator(".council-card + .lookup .who")).to_be_visible()

    model.respond = lambda _: f"We could try plan {len(model.requests)}."
    model.script([calling("calculator", expression="6 * 7")])
    made = served.owner.post(f"/api{room}/meeting", json={"topic": "Move?", "turns": 2}).json()
    enter(page, f"/rooms/{made['id']}")
    expect(page.locator(".message.persona + .lookup")).to_contain_text("6 * 7")


def test_a_folder_is_picked_or_dropped_and_its_secrets_are_not_sent(page, tmp_path):
    for path, text in PROJECT.items():
        (tmp_path / "app" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "app" / path).write_text(text)
    sent = []
    page.on("request", lambda r: "/folders" in r.url and sent.extend(r.post_data_json["files"]))

    def pick():
        with page.expect_file_chooser() as chooser:
            choose(page, "Attach", "A folder")
        chooser.value.set_files(tmp_path / "app")

    for act in (pick, lambda: drop(page, tmp_path / "app")):
        act()
        expect(chips(page)).to_have_text("app/3 files")
        expect(page.locator(".underway .notice")).to_contain_text(".env (secrets)")
        audit(page)
        press(page, "Dismiss")
        press(page, "Remove app/")
        expect(chips(page)).to_have_count(0)
    wanted = {".gitignore", ".git/info/exclude", "src/__init__.py", "src/deep/__init__.py"}
    assert {each["path"] for each in sent if "content" in each} == wanted
    assert not [each for each in sent if "left" in each["path"] or "cdef" in each["path"]]

    drop(page, tmp_path / "app/mine.txt", tmp_path / "app/build/out.js")
    expect(chips(page)).to_have_text(["mine.txt", "out.js"])


def test_pictures_are_pasted_and_a_link_is_attached(page, model):
    for count, colour in enumerate(("red", "blue"), 1):
        page.evaluate(COPY_A_PICTURE, colour)
        composer(page).press("ControlOrMeta+v")
        expect(chips(page)).to_have_count(count)
    with Site({"/fees": (200, {"Content-Type": "text/plain"}, b"The fee is 412.")}) as site:
        choose(page, "Attach", "A link")
        page.get_by_label("Web address").fill(f"{site.url}/fees")
        audit(page)
        page.keyboard.press("Enter")
        expect(chips(page)).to_contain_text(["image-1.png", "image-2.png", "/fees"])
    model.traits = replace(model.traits, sees_pictures=False)
    ask(page, "@Anna what is this?")
    expect(page.locator(".transcript .notice")).to_contain_text("cannot see pictures")
    assert "The fee is 412." in model.requests[-1].user
    page.get_by_role("button", name="Attach").click()
    audit(page)


@SCREENS
def test_the_web_and_a_server_are_turned_on_and_a_call_is_approved(
    visitors, served, room, model, screen
):
    page = enter(visitors.owner(**screen), room)
    choose(page, "Room menu", "Room settings")
    expect(page.get_by_text("only in a terminal")).to_be_visible()
    expect(page.get_by_label("History, in tokens")).to_have_value("50000")
    page.get_by_label("Let the personas search the web").check()
    press(page, "Choose a service")
    with Site({"/search": (200, {}, {"results": []})}) as site:
        page.get_by_role("dialog", name="Search service").get_by_role("textbox").fill(site.url)
        audit(page)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"Searches go to SearXNG at {site.url}.")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)

    served.home.tool_config.add_servers(mcp_shop.definition(), "a file")
    choose(page, "Room menu", "Room settings")
    page.get_by_label("Who may use shop").select_option(label="Anna only")
    page.get_by_label("shop", exact=True).scroll_into_view_if_needed()
    audit(page)
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    settings = served.owner.get(f"/api{room}").json()["room"]["settings"]
    assert (settings["web"], settings["mcp"]) == (True, ["@Anna=shop"])

    card, results = page.locator(".approval"), page.get_by_label("Result", exact=True)
    model.script(*([calling("shop__add", a=a, b=40)] for a in (1, 2, 3, 4)))
    say(page, "@Anna add them up")
    expect(card).to_contain_text('Anna wants to call “add” on your server “shop”.{"a": 1, "b": 40}')
    page.reload()
    expect(card).to_be_visible()
    audit(page)
    button(card, "Allow once").dblclick(delay=150)
    expect(card).to_contain_text('"a": 2')
    press(card, "Refuse")
    expect(card).to_contain_text('"a": 3')
    press(page, "Stop")
    expect(card).to_have_count(0)
    expect(results).to_contain_text(["41", "did not approve"])
    say(page, "@Anna once more")
    press(card, "Always")
    expect(results.last).to_have_text("44")
    assert served.home.tool_config.allowed("shop") == ["add"]
