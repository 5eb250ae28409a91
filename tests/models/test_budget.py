"""A budget, shared by work that runs side by side."""

import pytest

from tertulia.models.base import Collector
from tertulia.models.budget import Budget
from tertulia.models.caller import OverBudget
from tertulia.models.request import Request
from tertulia.room.signals import unwatched
from tests.scripted import ScriptedModel


@pytest.mark.parametrize("ways", [1, 4, 64])
async def test_it_is_nearly_spent_and_never_overdrawn(ways):
    model, budget = ScriptedModel(price=0.001), Budget(1.0, unwatched, ways)

    async def work(_, caller):
        await caller.call(model, Request("Be brief.", ("Hello.",), "Answer.", 20), Collector())

    with pytest.raises(OverBudget):
        await budget.each(range(500), work)
    assert 0.8 < budget.spending.known_cost <= 1
