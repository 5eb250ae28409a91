"""Each `server.*` entry repeats something that the server can say, or no page would match it."""

import ast
import re
from collections import defaultdict
from itertools import islice, product
from pathlib import Path

import pytest

import tertulia
from tertulia.engine.live.remedies import for_a_page, outside_a_room
from tertulia.languages.catalogues import server_english

ANY = "\0"


def readings(node, named, depth=3):
    """The texts that an expression can give, with ANY for what only running it would tell."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.JoinedStr(pieces):
            choices = product(*(readings(each, named, depth) for each in pieces))
            return ["".join(choice) for choice in islice(choices, 200)]
        case ast.FormattedValue(value):
            return readings(value, named, depth)
        case ast.IfExp(_, one, other):
            return readings(one, named, depth) + readings(other, named, depth)
        case ast.Name(name) | ast.Call(ast.Name(name) | ast.Attribute(_, name)) if depth:
            found = (text for each in named[name] for text in readings(each, named, depth - 1))
            return list(dict.fromkeys([ANY, *found]))
    return [ANY]


def texts_in(source):
    nodes, named = list(ast.walk(ast.parse(source))), defaultdict(list)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value):
                named[name].append(value)
            case ast.FunctionDef(name, body=[*_, ast.Return(value)]):
                named[name].append(value)
    strings = (node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr))
    return {text for node in strings for text in readings(node, named)}


@pytest.fixture(scope="module")
def said():
    """Every string of the source, on a line of its own, as a page would get it."""
    paths = Path(tertulia.__file__).parent.rglob("*.py")
    sources = (path.read_text("utf-8") for path in paths if path.name != "remedies.py")
    text = "\n".join(each for source in sources for each in texts_in(source))
    return f"{for_a_page(text)}\n{outside_a_room(text)}"


def occurs(english, said):
    # The subject and the full stop are often added elsewhere, so a string may end without one.
    fixed = re.split(r"\{\w+\}", re.sub(r"^\{\w+\} ?", "", english).removesuffix("."))
    ending = r"(?:\.|$)" if english.endswith(".") and fixed[-1] else ""
    return re.search(".+".join(map(re.escape, fixed)) + ending, said, re.MULTILINE)


def test_the_source_still_says_every_entry(said):
    assert {key: text for key, text in server_english().items() if not occurs(text, said)} == {}


@pytest.mark.parametrize(
    "stale", ["Nobody could reply.", "Nobody could.", "{file} is over the limit of {most} GB."]
)
def test_a_reworded_sentence_would_be_caught(said, stale):
    assert not occurs(stale, said)


def test_an_entry_is_one_sentence_with_text_between_its_placeholders():
    assert [text for text in server_english().values() if re.search(r"\. |”: |\}\{", text)] == []
