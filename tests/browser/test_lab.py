"""The lab's page."""

from playwright.sync_api import expect

from tertulia.api import labs
from tertulia.api.cycles import Cycles, Staff
from tertulia.lab.folder import Folder
from tertulia.room.signals import unwatched
from tertulia.runtime.purse import Purse
from tests.browser.test_look import audit
from tests.lab.actors import Actors


def test_a_point_of_the_plot_opens_its_council(page, served, model, tmp_path):
    async def improve(home):
        Folder.create(tmp_path / "helper", None, None, 1)
        await labs.register(home, tmp_path / "helper")
        with Folder.opened(tmp_path / "helper") as folder:
            staff, purse = Staff([model.spec]), Purse(None, unwatched)
            await Cycles(home, folder, model.spec, staff, "quick", purse).run_one()

    model.respond = Actors()
    served.run(improve(served.home))
    page.get_by_role("link", name="Lab", exact=True).click()
    expect(page.locator(".capability circle.kept")).to_have_count(2)
    expect(page.locator(".diff")).to_contain_text('"topK": 12')
    audit(page)
    page.get_by_label("Version 1:").click()
    expect(page.locator(".verdict")).to_be_visible()
