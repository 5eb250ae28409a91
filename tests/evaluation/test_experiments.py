"""Live experiments."""

import time

import pytest

from tertulia.engine.learning.experiments import Experiment
from tertulia.engine.learning.outcomes import Outcome
from tertulia.errors import InputError
from tertulia.evaluation import measuring
from tertulia.evaluation.experiment_results import Participant, result_sheet

ARMS = {"producer": "off"}, {"producer": "rules"}


async def test_a_person_stays_in_one_arm_and_is_counted_once(home, model):
    await home.start_experiment("fence", ARMS, "person")
    drawn = {}
    for name in [f"Person {n}" for n in range(30)] * 2:
        room = await home.enter(author=name, model=model.spec)
        arm = room.state.settings.producer
        assert drawn.setdefault(name, arm) == arm
        turn = await room.send("Rent or buy?", name)
        if arm == "rules":
            await room.rate(room.people.human(name)[0], turn.replies[0].seq, "helped")
    (sheet,) = await measuring.experiment_results(home)
    people, helped = sheet.rows[:2]
    assert people[1:3] == [str([*drawn.values()].count(arm)) for arm in ("off", "rules")]
    assert helped[1:3] == ["0%", "100%"]


async def test_ones_own_choice_wins_and_one_runs_at_a_time(home, model):
    await home.start_experiment("fence", ARMS, "room")
    assert (await home.enter(model=model.spec, producer="local")).state.enrolment is None
    with pytest.raises(InputError, match="still running"):
        await home.start_experiment("other", ARMS, "room")
    await home.experiments.stop()
    assert (await home.enter(model=model.spec)).state.enrolment is None


@pytest.mark.parametrize("helped", [True, False])
def test_coming_back_unhelped_is_flagged(helped):
    rooms = [[Outcome("r", 0, None, None, helped)]]
    people = [Participant(n % 2, 0, [0, 86_400 * (n % 2)], rooms) for n in range(20)]
    sheet = result_sheet(Experiment("e", ARMS, "person", ""), people, {}, time.time())
    assert sheet.rows[2][1:3] == ["0%", "100%"]
    assert any("Warning: in B" in note for note in sheet.notes) != helped
