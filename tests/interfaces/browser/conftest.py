import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tertulia.engine.live.live_room import Pace
from tests.interfaces.browser.visits import PATIENCE_MS, Visitors, enter, new_room
from tests.interfaces.web.serving import GatedModel, Served
from tests.scripted import CAST

# The headless shell is first, as it opens a profile much faster.
_PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
_NO_BROWSER = (
    "The browser tests need Chromium. Install it (apt-get install chromium, or "
    "playwright install chromium), or set TERTULIA_TEST_BROWSER to its path."
)


# Playwright keeps an event loop running on this thread, which would break the async tests.
@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
        program = (
            os.environ.get("TERTULIA_TEST_BROWSER")
            or next(filter(None, map(shutil.which, _PROGRAMS)), None)
            or (Path(own).exists() and own)
        )
        if not program:
            pytest.skip(_NO_BROWSER)
        browser = playwright.chromium.launch(
            executable_path=program,
            args=["--disable-gpu", "--disable-software-rasterizer"],
            timeout=3 * PATIENCE_MS,
        )
        yield browser
        browser.close()


@pytest.fixture
def model():
    return GatedModel()


@pytest.fixture
def pace():
    return Pace(quiet=0.2, longest=2)


@pytest.fixture
def served(browser, model, pace):
    # The usual readers, with the real gate. Their encoder is scripted, as in every test.
    with Served(model, readers=None, pace=pace) as served:
        served.save_cast("test", CAST)
        yield served


@pytest.fixture
def visitors(browser, served):
    visitors = Visitors(browser, served)
    yield visitors
    visitors.leave()
    assert visitors.faults == []


@pytest.fixture
def room(served):
    """The path of an empty room."""
    return new_room(served)


@pytest.fixture
def page(visitors, room):
    """The owner, in that room."""
    return enter(visitors.owner(), room)
