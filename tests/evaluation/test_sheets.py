"""The tables of comparisons and trends say only what is so."""

from tertulia.engine.transfers import import_room
from tertulia.evaluation.ab.study import Pair, Side, Study
from tertulia.evaluation.ab.table import study_sheet
from tertulia.evaluation.measuring import trends


def test_a_win_rate_stays_on_its_scale_and_is_not_denied():
    sides = Side([], 0), Side([], 0)
    pairs = [Pair([], sides=sides, voted=float(at > 0)) for at in range(7)]
    sheet = study_sheet(Study("x", ({}, {"producer": "off"}), "s"), pairs)
    assert sheet.rows[-1][:3] == ["Win rate (person)", "14%", "86%"]
    assert sheet.rows[-1][3].endswith(" to +100%)")
    assert "no win rate" not in " ".join(sheet.notes)


async def test_imported_talk_is_left_out_of_trends(home, room, model):
    await room.send("Rent or buy?")
    before = await trends(home)
    talk = "User: Hello?\n" + "Ann: Rent.\nBob: Buy.\n" * 20
    await import_room(home, talk, "talk.txt", model=model.spec)
    assert before[0].rows[0][1] == "1"
    assert await trends(home) == before
