"""What git would ignore, for a walk that does not enter ignored folders."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec


class Rule(NamedTuple):
    # With a closing slash.
    folder: str
    pattern: re.Pattern[str]
    ignores: bool
    only_folders: bool


def repository_of(folder: Path) -> Path | None:
    with suppress(OSError):
        return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    return None


def rules_above(folder: Path) -> list[Rule]:
    root = repository_of(folder)
    above = [each for each in reversed(folder.parents) if root and each.is_relative_to(root)]
    return [rule for each in above for rule in rules_in(each)]


def rules_in(folder: Path) -> list[Rule]:
    rules, prefix = [], f"{folder.as_posix().rstrip('/')}/"
    for file in (folder / ".git/info/exclude", folder / ".gitignore"):
        for line in _lines(file):
            only_folders = line.rstrip().endswith("/")
            # Git passes over a malformed line too.
            with suppress(ValueError, re.error):
                spec = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if only_folders else line])
                rules += [
                    Rule(prefix, each.regex, bool(each.include), only_folders)
                    for each in spec.patterns
                    if each.regex
                ]
    return rules


def is_ignored(path: Path, is_folder: bool, rules: list[Rule]) -> bool:
    whole = path.as_posix()
    for rule in reversed(rules):
        match = rule.pattern.search(whole.removeprefix(rule.folder))
        # A named group marks a match on a folder above, which the walk has already entered.
        if match and not match.lastgroup and (is_folder or not rule.only_folders):
            return rule.ignores
    return False


def _lines(file: Path) -> list[str]:
    with suppress(OSError):
        if file.is_file():
            data = file.read_bytes()
            # PowerShell writes UTF-16.
            encoding = "utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig"
            return data.decode(encoding, "surrogateescape").splitlines()
    return []
