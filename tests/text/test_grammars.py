import re

import pytest

from tertulia.prompts.templates import BUILT_IN

_TOKEN = re.compile(r'"(?P<literal>[^"]*)"|\[(?:\\.|[^\]\\])*\]|\S')


def as_pattern(rule):
    """A grammar's rule that names no other rule."""
    return "".join(
        re.escape(token["literal"]) if token["literal"] else token[0]
        for token in _TOKEN.finditer(rule.partition("::=")[2])
    )


@pytest.mark.parametrize(("form", "stop"), [("expert", "."), ("council", "."), ("check_in", "")])
def test_a_small_models_sentence_runs_past_an_abbreviation_and_no_further(form, stop):
    source = (BUILT_IN / "small" / f"{form}_form.j2").read_text("utf-8")
    sentence = re.compile(as_pattern(source.splitlines()[-1]))
    assert sentence.fullmatch(f"Ask Dr. Lee to wait (e.g. 20 seconds), i.e. not for long{stop}")
    assert not sentence.fullmatch(f"Ask her to wait a while. Then go{stop}")
