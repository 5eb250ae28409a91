"""The manual's examples run."""

import importlib.util
import re
from pathlib import Path

import pytest

from tests.founders import honest

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_example(code, provider, capsys):
    if "autogen" in code and not importlib.util.find_spec("autogen_agentchat"):
        pytest.skip(".ci/installed.py runs it, beside AutoGen")
    provider.respond = lambda seen: honest(seen.user)
    exec(code, {"__name__": "example"})
    assert "assert " in code or "Hello." in capsys.readouterr().out


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_link_leads_to_a_page_and_a_heading():
    root, broken = Path(__file__).parents[2], []
    for page in (root / "README.md", *root.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            text = target.read_text("utf-8") if anchor and target.exists() else ""
            headings = re.findall(r"(?m)^#+ (.+)", text.lower())
            anchors = ["", *(re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings)]
            if not target.exists() or anchor not in anchors:
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
