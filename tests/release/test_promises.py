"""What a release promises: its names stay, and what it stored opens.

`stored/` holds a home and a lab as each format version wrote them. Add to it, and change nothing.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tertulia.exchange.archive import read_archive
from tertulia.store import codec, schema
from tests.release.surface import PINNED, surface

STORED = Path(__file__).with_name("stored")


def test_nothing_public_disappears_or_goes_unpinned():
    now, pinned = surface(), set(PINNED.read_text("utf-8").splitlines())
    assert not pinned - now
    assert not now - pinned, "If these are meant to stay: python -m tests.release.surface"


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "home" / "rooms.sqlite")) as connection:
        connection.executescript((tmp_path / "rooms.sql").read_text("utf-8"))
    return tmp_path


def test_a_stored_home_opens_whole_and_goes_on(stored, tertulia, provider):
    for name, expected in json.loads((stored / "expected.json").read_text("utf-8")).items():
        exported = tertulia("export", name)
        assert (exported.lines, exported.err) == (expected, "")
    assert tertulia("council", "verify", "panel").status == 0
    assert tertulia("ask", "@Anna and now?", "--room", "panel", "--json").json["replies"]
    assert tertulia("memory", "--json").json["facts"] == ["I keep bees."]
    assert tertulia("ab", "--name", "fence", "--json").json["pairs"] == 1
    assert "running" in tertulia("experiment").out
    assert tertulia("import", stored / "archive.json").status == 0
    assert tertulia("lab", "history", stored / "lab", "--json").json["version"] == 1
    assert tertulia("lab", "rollback", stored / "lab", 0).status == 0


def test_what_was_removed_from_a_stored_home_is_erased_on_opening(stored, tertulia):
    for room in tertulia("rooms", "--json").json:
        archive = read_archive(tertulia("export", room["name"], "--format", "archive").out, "")
        said = [each for each in archive.records if each.kind in ("human_spoke", "council_called")]
        assert len(said) == sum(line.role == "human" for line in archive.state.lines)


def test_todays_format_is_stored_with_every_kind_of_event():
    dump = (STORED / f"format-{schema.FORMAT_VERSION}" / "rooms.sql").read_text("utf-8")
    assert [kind for kind in codec.KINDS if f",'{kind}'," not in dump] == []
