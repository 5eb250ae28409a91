import re

import pytest

from tertulia.prompts import render
from tertulia.text.sentences import dotted_endings

_TOKEN = re.compile(r'"(?P<literal>[^"]*)"|\[(?:\\.|[^\]\\])*\]|\S')
_INPUTS = {
    "expert": {"task": {"is_owed": True}, "ceiling": 3},
    "council": {"round": "proposal"},
    "check_in": {"due": [], "occasion": "check_in"},
}


def sentence_of(form, topic=""):
    """The grammar's last rule, which names no other, as a pattern."""
    grammar = render(f"{form}_form", "small", endings=dotted_endings(topic), **_INPUTS[form])
    tokens = _TOKEN.finditer(grammar.rpartition("::=")[2])
    return re.compile("".join(re.escape(t["literal"]) if t["literal"] else t[0] for t in tokens))


@pytest.mark.parametrize(("form", "stop"), [("expert", "."), ("council", "."), ("check_in", "")])
def test_a_small_models_sentence_runs_past_an_abbreviation_and_no_further(form, stop):
    sentence = sentence_of(form)
    assert sentence.fullmatch(f"Ask Dr. Lee to wait (e.g. 20 seconds), i.e. not for long{stop}")
    assert sentence.fullmatch(f"Raise the loaf to $4.50 from May{stop}")
    assert not sentence.fullmatch(f"Ask her to wait a while. Then go{stop}")


@pytest.mark.parametrize(("form", "stop"), [("expert", "."), ("council", "."), ("check_in", "")])
def test_a_small_model_can_write_the_dotted_names_of_its_topic(form, stop):
    sentence = sentence_of(form, 'Node.js, or raise "memory.topK"? Say why. Then stop.')
    assert sentence.fullmatch(f"Keep Node.js and raise memory.topK{stop}")
    assert not sentence.fullmatch(f"Keep it as it is.Then go{stop}")


@pytest.mark.parametrize("start", [", ", "} ", "] ", ": "])
def test_a_councils_field_cannot_open_with_the_json_that_would_close_it(start):
    assert sentence_of("council").fullmatch("$40 is the price.")
    assert not sentence_of("council").fullmatch(f"{start}$40 is the price.")
