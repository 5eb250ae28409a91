"""What people type differently is read alike, and what would fail later is refused now."""

import pytest


async def test_a_search_of_rooms_ignores_case_in_any_script(home, room):
    await room.send("Über die Пекарня am Markt")
    for search in ("über", "ÜBER DIE", "пекарня", "ПЕКАРНЯ AM"):
        assert [each.name for each in await home.rooms(search)] == [room.name], search
    assert await home.rooms("пекарь") == []


@pytest.mark.parametrize("typed", ["Ann.", "*Ann*", " ann ,", "A nn"])
def test_a_critic_typed_with_a_stray_mark_cannot_score_its_own_proposal(tertulia, typed):
    rows = ["Ann,B,Tom,7,7,3", "Tom,A,Ann,6,6,3", f'"{typed}",A,Ann,10,10,1']
    table = "\n".join(["critic,proposal,author,feasibility,impact,risk", *rows])
    assert tertulia("council", "score", "-", "--json", stdin=table.encode()).json["winner"] == "B"


@pytest.mark.parametrize("extra", ["ceiling = 0", 'model = "nowhere:x"', 'model = "gemini:x"'])
def test_cast_show_refuses_what_ask_would(tertulia, tmp_path, extra):
    (file := tmp_path / "c.toml").write_text(f'[[persona]]\nname = "A"\ncard = "Tax."\n{extra}\n')
    shown, asked = tertulia("cast", "show", file), tertulia("ask", "Hi", "--cast", file)
    assert (shown.status, shown.err) == (asked.status, asked.err) and shown.status == 2
