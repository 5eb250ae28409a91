"""The lab's page."""

from playwright.sync_api import expect

from tertulia.evaluation.lab import commands as labs
from tertulia.evaluation.lab.cycles import Cycles, Staff
from tertulia.evaluation.lab.folder import Folder
from tertulia.models.budget import Budget
from tertulia.room.signals import unwatched
from tests.evaluation.lab.actors import Actors
from tests.interfaces.browser.test_look import audit


def test_a_point_of_the_plot_opens_its_council(page, served, model, tmp_path):
    async def improve(home):
        Folder.create(tmp_path / "helper", None, None, 1)
        await labs.register(home, tmp_path / "helper")
        with Folder.opened(tmp_path / "helper") as folder:
            staff, budget = Staff([model.spec]), Budget(None, unwatched)
            await Cycles(home, folder, model.spec, staff, "quick", budget).run_one()

    model.respond = Actors()
    served.run(improve(served.home))
    page.get_by_role("link", name="Lab", exact=True).click()
    expect(page.locator(".capability circle.kept")).to_have_count(2)
    expect(page.locator(".diff")).to_contain_text('"topK": 12')
    audit(page)
    page.get_by_label("Version 1:").click()
    expect(page.locator(".verdict")).to_be_visible()
    page.locator(".rooms li").first.get_by_role("button").click()
    page.get_by_role("menuitem", name="Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("which will lose its link to it")
