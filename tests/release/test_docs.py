"""The manual's examples run, and its links and paths lead somewhere."""

import importlib.util
import re
from pathlib import Path

import pytest

from tests.founders import honest

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src/tertulia"
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [ROOT / "README.md", *MANUAL]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
]


def links_in(page):
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8").lower())
    return {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("code", EXAMPLES)
def test_example(code, provider, capsys):
    if "autogen" in code and not importlib.util.find_spec("autogen_agentchat"):
        pytest.skip(".ci/installed.py runs it, beside AutoGen")
    provider.respond = lambda seen: honest(seen.user)
    exec(code, {"__name__": "example"})
    assert "assert " in code or "Hello." in capsys.readouterr().out


def test_every_link_leads_to_a_page_and_a_heading():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links_in(page)
        if not target.exists() or (anchor and anchor not in anchors_in(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links_in(ROOT / "README.md")}
    assert [page.name for page in MANUAL if page.resolve() not in listed] == []


@pytest.mark.parametrize("name", ["design.md", "contributing.md", "reference/reading.md"])
def test_every_source_file_that_is_named_exists(name):
    text = (ROOT / "docs" / name).read_text("utf-8")
    paths = set(re.findall(r"[\w/-]+\.(?:py|js|j2)\b", text))
    folders = (ROOT, SOURCE, SOURCE / "interfaces/web/static")
    assert paths
    assert [path for path in paths if not any((each / path).exists() for each in folders)] == []
