import random
import shutil
import subprocess
from pathlib import Path

import pytest

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.gathering import gather

KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{'Ab1+' * 16}\n"
PAGE = "<html><body><p class=a>Hello</p></body></html>\n"


@pytest.fixture
def names(tmp_path, monkeypatch):
    def names(*arguments):
        return [each.name for each in gather(list(map(str, arguments)), names.warnings.append)]

    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    names.warnings = []
    return names


def write(files, folder="."):
    for name, text in (files if isinstance(files, dict) else dict.fromkeys(files, "text")).items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)


def test_a_folder_leaves_out_what_should_not_be_sent(names):
    write([".git/config", ".env", "id_rsa", "node_modules/a.js", "env/pyvenv.cfg", "a.log"])
    write(["../outside.txt", "src/secrets.py", "uv.lock", "config/credentials.json"])
    write(
        {".gitignore": "*.log", "note.txt": KEY, "a.bin": b"a\0", "a.png": b"\x89PNG", "e.py": ""}
    )
    write({"vast.txt": "a" * 1_000_001, "bad.pdf": "%PDF-1.7", "pem.py": f"{KEY[:31]!r}"})
    Path("out.txt").symlink_to("../outside.txt")
    Path("settings").symlink_to(".env")
    Path("up").symlink_to("..")
    assert names(".") == [".gitignore", "pem.py", "src/secrets.py"]
    assert names.warnings == [
        "Left out: .env, config/credentials.json, id_rsa and 1 more (secrets); "
        ".git (version history); a.bin (not text); a.log (ignored by git); a.png (pictures); "
        "e.py (empty); env, node_modules (dependencies); out.txt, settings, up (links); "
        "uv.lock (generated); vast.txt (too large); bad.pdf (unreadable). "
        "Name a file itself to attach it."
    ]


def test_what_is_named_outright_is_read(names):
    write({".git/HEAD": "x", ".gitignore": "*.log\nbuild/", ".env": "A=1"})
    write(["a.log", "build/a.txt", "build/b.log"])
    assert names("a.log", ".env", "build") == ["a.log", ".env", "build/a.txt"]
    assert ".env seems to hold a secret" in names.warnings[0]


def test_globs(names):
    write(["a.py", "b.md", "src/c.py", "src/deep/d.py", "app/[id]/e.ts", "app/i/f.ts", ".env"])
    assert names("*.py") == ["a.py"]
    assert names("**/*.py") == ["a.py", "src/c.py", "src/deep/d.py"]
    assert names("src/*") == names("src/**") == ["src/c.py", "src/deep/d.py"]
    assert names("app/[id]") == names("app/[id]/*.ts") == ["app/[id]/e.ts"]
    assert not names.warnings
    for wrong in ("*.rs", "missing", "", "a" * 5000, "~nobody-here/a", "a\0b"):
        with pytest.raises(InputError):
            names(wrong)
    with pytest.raises(InputError, match=r"no file to read. Left out: \.env \(secrets\)"):
        names(".e*")


def test_a_file_is_read_once_and_knows_its_group(names):
    write(["src/a.py", "src/b.py"])
    found = gather(["src", "./src/../src/b.py", "src/*.py"], print)
    assert [(each.name, each.group) for each in found] == [("src/a.py", "src"), ("src/b.py", "")]


def test_names_start_where_a_patch_would(names, monkeypatch):
    long = f"{'folder/' * 30}two  spaces.py"
    write(["../repo/.git", "../repo/pkg/a.py", f"../plain/{long}", "sub/a.py", "a.py"])
    write(["../one/a.py", "../two/a.py"])
    assert names("../repo/pkg", "sub", "../plain") == ["pkg/a.py", "sub/a.py", long]
    assert names(f"../plain/{long}") == ["two  spaces.py"]
    assert names("../one", "../two/a.py", "a.py") == ["one/a.py", "two/a.py", "a.py"]
    monkeypatch.chdir("../repo/pkg")
    assert names("a.py") == names(".") == ["pkg/a.py"]


def test_html_among_code_is_source(names):
    write({"site/index.html": PAGE, "site/app.py": "run()", "saved/page.html": PAGE})
    assert gather(["site"], print)[1].passages[0].text == PAGE
    assert gather(["saved"], print)[0].passages[0].text == "Hello"


@pytest.mark.parametrize("limit", ["GATHERED_FILES", "CHARACTERS", "FOLDER_ENTRIES"])
def test_too_much_is_refused_with_the_remedy(names, monkeypatch, limit):
    write([f"{number}.txt" for number in range(9)])
    monkeypatch.setattr(limits, limit, 8)
    with pytest.raises(InputError, match=r"over 8 .*smaller folder"):
        names(".")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("seed", range(25))
def test_the_files_are_those_that_git_does_not_ignore(names, seed):
    chance, folders = random.Random(seed), ["", "a/", "b/", "a/a/", "a/b/", "b/a/"]
    patterns = ["*.x", "a", "a/", "/a", "b/", "a/*", "a/**", "**/b", "a/**/f.y", "f.?", "*/", "/*"]
    write([f"{folder}f.{suffix}" for folder in folders for suffix in "xy"])
    for folder in ("", "a/", "b/"):
        lines = [chance.choice(["", "!"]) + each for each in chance.sample(patterns, 3)]
        write({f"{folder}.gitignore": "\r\n".join([*lines, "!.gitignore"])})
    subprocess.run(["git", "init", "-q"], check=True)
    listing = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    kept = subprocess.check_output(listing, text=True).split()
    assert sorted(names(".")) == sorted(kept)
    if inside := sorted(each for each in kept if each.startswith("a/")):
        assert sorted(names("a")) == inside
