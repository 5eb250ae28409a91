"""The catalogues agree with English and with the source, and one file adds a language."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import tertulia
from tertulia.languages import catalogues
from tertulia.languages.catalogues import languages, server_english, translator

SOURCE = Path(tertulia.__file__).parent
FOLDER = Path(catalogues.__file__).parent
POLISH = r"""
msgid ""
msgstr ""
"Language: pl\n"
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && n%100/10!=1 ? 1 : 2);\n"

msgid "cast.voices"
msgid_plural "cast.voices"
msgstr[0] "{count} głos"
msgstr[1] "{count} głosy"
msgstr[2] "{count} głosów"

msgid "save"
msgstr ""

#, fuzzy
msgid "send"
msgstr "Wyślij"
"""


def written(language):
    """Each key's forms, with no fallback."""
    with (FOLDER / f"{language}.po").open("rb") as file:
        catalogue = read_po(file, abort_invalid=True)
    assert catalogue.locale_identifier == language.replace("-", "_")
    assert not catalogue.obsolete
    return {
        each.id[0] if each.pluralizable else each.id: (
            each.string if each.pluralizable else (each.string,)
        )
        for each in catalogue
        if each.id
    }


def placeholders(text):
    return {parts[1:] for parts in Formatter().parse(text) if parts[1] is not None}


@pytest.mark.parametrize("language", languages())
def test_a_catalogue_has_the_placeholders_of_english_and_no_stale_entry(language):
    english, entries = written("en"), written(language)
    assert entries.keys() <= english.keys()
    for key, forms in entries.items():
        assert len(forms) == 1 or len(english[key]) > 1, key
        for form in filter(None, forms):
            assert placeholders(form) == placeholders(english[key][0]), key


@pytest.mark.parametrize("language", languages())
def test_every_help_line_names_the_directory_of_crisis_lines(language):
    assert "findahelpline.com" in translator(language)("help_line")


def test_every_key_that_the_source_spells_out_is_in_english():
    methods = {"**.py": "python", "**.js": "javascript", "**.html": "jinja2", "**.j2": "jinja2"}
    found = extract_from_dir(SOURCE, methods.items(), keywords={"say": None, "t": None})
    # Of a call whose key is computed, Babel gives the literal parts run together.
    called = {(SOURCE / path, key) for path, _, key, *_ in found if isinstance(key, str)}
    keys = {key for path, key in called if f'("{key}"' in path.read_text("utf-8")}
    assert {"chair.working", "cancel", "record.verdict", "refused.title"} <= keys
    assert {key for key in keys if not key.endswith(".")} <= written("en").keys()


def test_the_source_uses_every_english_entry():
    paths = (each for each in SOURCE.rglob("*") if each.suffix in (".py", ".js", ".j2", ".html"))
    source = "".join(path.read_text("utf-8") for path in paths)
    literals = set(re.findall(r"""(?<=["'])[\w.:-]+(?=["'])""", source))
    # As in f"reason.{key}" and `seat.${state}`.
    starts = tuple(re.findall(r"""(?:f["']|`)([\w.]+[.:])\$?\{""", source))
    unused = {key for key in written("en") if key not in literals and not key.startswith(starts)}
    # These are found by their English, which has a test of its own.
    unused -= server_english().keys()
    # As in `${setting}.${choice}`.
    assert {key for key in unused if not literals >= set(key.rsplit(".", 1))} == set()


@pytest.mark.parametrize(
    ("code", "language"),
    [("zh", "zh"), ("ZH-cn", "zh"), ("pt_BR", "pt"), ("other", "en"), ("", "en"), ("../zh", "en")],
)
def test_a_code_finds_its_nearest_catalogue(code, language):
    assert translator(code).language == language


@pytest.fixture
def with_polish(tmp_path, monkeypatch):
    shutil.copy(FOLDER / "en.po", tmp_path)
    (tmp_path / "pl.po").write_text(POLISH, "utf-8")
    monkeypatch.setattr(catalogues, "_FOLDER", tmp_path)
    languages.cache_clear()
    yield
    languages.cache_clear()
    catalogues._read.cache_clear()


def test_one_file_adds_a_language_and_what_it_lacks_is_english(with_polish):
    say = translator("pl")
    assert languages() == ["en", "pl"]
    counted = [say("cast.voices", count=count) for count in (1, 3, 12, 22)]
    assert counted == ["1 głos", "3 głosy", "12 głosów", "22 głosy"]
    assert [say("cancel"), say("save"), say("send")] == ["Cancel", "Save", "Send"]
    assert say("rooms.messages", count=5) == "5 messages"
    words = say.for_pages()
    assert words["cast.voices"]["by_count"][112] == 2
    assert words["rooms.messages"]["by_count"][112] == 1


def test_help_does_not_import_babel():
    command = [sys.executable, "-X", "importtime", "-m", "tertulia", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "tertulia" in imports
    assert "babel" not in imports
