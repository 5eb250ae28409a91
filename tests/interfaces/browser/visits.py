"""People with browsers, and the things that they do again and again."""

from playwright.sync_api import expect

from tertulia.models.base import Finish, Usage
from tests.interfaces.web.serving import TOKEN

PATIENCE_MS = 45_000
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}

# Closes a scripted reply that is given as a list of steps.
END = (Usage(100, 9), Finish())

# Chromium logs every refused or broken request, and tests make those on purpose.
_NETWORK_NOISE = "Failed to load resource"


class Visitors:
    """Each has a browser profile of their own. `faults` collects whatever any page did wrong."""

    def __init__(self, browser, served):
        self.faults = []
        self._browser = browser
        self._served = served
        self._contexts = []

    def stranger(self, **options):
        usual = {**DESKTOP, "locale": "en-GB", "reduced_motion": "reduce"}
        context = self._browser.new_context(
            base_url=self._served.url,
            permissions=["clipboard-read", "clipboard-write"],
            **(usual | options),
        )
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", self._read_console)
        context.on("weberror", lambda thrown: self.faults.append(thrown.error.stack))
        context.on("response", self._read_response)
        self._contexts.append(context)
        return context.new_page()

    def owner(self, **options):
        page = self.stranger(**options)
        page.request.get(f"/?token={TOKEN}")
        return page

    def guest(self, room, name, **options):
        page = self.stranger(**options)
        page.goto(self._served.owner.post(f"/api{room}/invites").json()["path"])
        page.get_by_label("Your name").fill(name)
        press(page, "Join the room")
        expect(composer(page)).to_be_visible()
        return page

    def leave(self):
        for context in self._contexts:
            context.close()

    def _read_console(self, message):
        # A breach of the content security policy is reported here.
        if message.type == "error" and not message.text.startswith(_NETWORK_NOISE):
            self.faults.append(message.text)

    def _read_response(self, response):
        is_missing_asset = "/static/" in response.url and response.status >= 400
        is_remote = not response.url.startswith(self._served.url)
        if response.status == 500 or is_missing_asset or is_remote:
            self.faults.append(f"{response.status} from {response.url}")


def new_room(served, **settings):
    made = served.owner.post("/api/rooms", json={"cast": "test", "you": "Sam", **settings})
    return f"/rooms/{made.raise_for_status().json()['id']}"


def enter(page, room):
    page.goto(room)
    expect(page.locator(".composer textarea")).to_be_visible()
    return page


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def press(scope, name):
    button(scope, name).click()


def choose(page, menu, item, within=None):
    press(within or page, menu)
    page.get_by_role("menuitem", name=item, exact=True).click()


def composer(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def say(page, text):
    composer(page).fill(text)
    # Enter alone would start a line on a phone.
    composer(page).press("Control+Enter")


def ask(page, text, timeout=PATIENCE_MS):
    """Says something, and waits until the turn has ended."""
    endings = page.locator("[data-outcome]")
    before = endings.count()
    say(page, text)
    expect(endings).to_have_count(before + 1, timeout=timeout)
    expect(button(page, "Stop")).to_be_hidden()


def replies(page):
    """The text of each finished bubble by a persona."""
    return page.locator(".message.persona:not([data-live]) .prose")


def speakers(page):
    return page.locator(".message.persona:not([data-live]) .name")


def said(page):
    """The text of each message by a person that the server has."""
    return page.locator(".message:is(.own, .other):not(.unsent) .prose")


def draft(page):
    return page.locator("[data-live=speaking] .prose")


def clipboard(page):
    expect(page.locator(".toast")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def downloaded(page, act):
    with page.expect_download() as download:
        act()
    return download.value.path().read_text(encoding="utf-8")


def attach(page, name, content):
    with page.expect_file_chooser() as chooser:
        choose(page, "Attach", "Files or pictures")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
