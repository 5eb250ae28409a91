from rich.console import Console

from tertulia.interfaces.cli.markup import drawn


def test_a_table_is_drawn_and_all_else_stays_as_written():
    text = "So:\n\n| Way | **Cost** |\n|---|--:|\n| Rent [red] | a \\| b | extra |"
    text += "\n\n```\n| x |\n|---|\n```"
    console = Console(width=60, color_system=None)
    with console.capture() as captured:
        console.print(drawn(text))
    lines = [" ".join(line.split()) for line in captured.get().splitlines() if line.strip()]
    assert set(lines.pop(2)) == {"─"}
    assert lines == ["So:", "Way Cost", "Rent [red] a | b extra", "```", "| x |", "|---|", "```"]


def test_edit_undo_and_standing_instructions(tertulia, provider):
    typed = "No jokes.\nSell?\n/edit Let it?\nBuy?\n/undo\n/instructions\n/drop 1\n/instructions\n"
    result = tertulia("chat", "--room", "r", stdin=typed.encode())
    assert result.status == 0
    for note in ("now stands", "taken back", "1. No jokes.", "no longer holds", "is no standing"):
        assert note in result.err
    said = [line["text"] for line in tertulia("export", "r").lines if line["role"] == "human"]
    assert said == ["No jokes.", "Let it?"]


def test_there_is_nothing_to_edit_undo_or_drop_in_a_new_room(tertulia, provider):
    result = tertulia("chat", stdin=b"/edit\n/edit Hi\n/undo\n/drop 1\n")
    assert (result.status, len(result.err.splitlines()), provider.requests) == (2, 4, [])
