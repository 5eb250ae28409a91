import pytest

from tertulia.errors import InputError
from tertulia.exchange.casts.built_in import built_in_casts, load_cast

GOOD = '''[[persona]]
name = " Zoë  Ray "
card = "Painter’s eye."
profile = """
ceiling = 0
[[persona]]
"""

[[persona]]
name = "Will"
card = "Banker."
'''


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", newline="\n"):
        path = tmp_path / "my cast.toml"
        path.write_text(text, encoding=encoding, newline=newline)
        return load_cast(str(path))

    return load


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_cast_saved_on_windows_is_the_same_cast(load, encoding):
    cast = load(GOOD, encoding, "\r\n")
    assert cast == load(GOOD)
    assert [persona.card.name for persona in cast.personas] == ["Zoë Ray", "Will"]


@pytest.mark.parametrize(
    ("text", "line", "field", "cause"),
    [
        (GOOD + 'ceiling = "4"\n', 12, "ceiling", "whole number"),
        (GOOD + "ceiling = 0\n", 12, "ceiling", "1 or more"),
        (GOOD + 'redlines = ["x"]\n', 12, "redlines", "Did you mean “red_lines”"),
        (GOOD + 'positions = "one"\n', 12, "positions", "list"),
        (GOOD + "positions = [1]\n", 12, "positions", "text"),
        (GOOD + 'aliases = ["zoë ray"]\n', 12, "aliases", "duplicate"),
        (GOOD + '[[persona]]\ncard = "x"\nname = "WILL"\n', 14, "name", "duplicate"),
        (GOOD + '\n[[persona]]\nname = "Ann"\n', 13, "card", "missing"),
        (GOOD + '[[persona]]\nname = " "\ncard = "x"\n', 13, "name", "empty"),
        (GOOD + "profile = Tall\n", 12, "profile", "quotes"),
        (GOOD + 'profile = """Never\nclosed\n', 12, "profile", "Unterminated"),
        ('\nstyle = "epic"\n' + GOOD, 2, "style", "fiction"),
        ('\n[persona]\nname = "A"\ncard = "b"\n', 2, "persona", "[[persona]]"),
        ('\n[[personas]]\nname = "A"\n', 2, "personas", "Did you mean “persona”"),
        ("", 1, "persona", "[[persona]]"),
    ],
)
def test_a_broken_cast_names_its_file_line_and_field(load, text, line, field, cause):
    with pytest.raises(InputError) as error:
        load(text)
    assert f"my cast.toml, line {line}, field “{field}”" in str(error.value)
    assert cause in str(error.value)


def test_thirty_two_personas_and_no_more(load):
    def cast_of(size):
        return "".join(f'[[persona]]\nname = "P{i}"\ncard = "c"\n' for i in range(size))

    assert len(load(cast_of(32)).personas) == 32
    with pytest.raises(InputError, match="33 personas, and the limit is 32"):
        load(cast_of(33))


def test_an_unknown_cast_lists_the_known_ones():
    with pytest.raises(InputError, match=r"no cast called “fonders”.*founders"):
        load_cast("fonders")


@pytest.mark.parametrize("name", built_in_casts())
def test_each_built_in_persona_has_a_voice_and_ground(name):
    personas = load_cast(name).personas
    assert len(personas) >= 4
    assert all(p.profile and p.positions and p.red_lines for p in personas)
