"""`lab.toml`: what only the person sets. No edit of the lab's can reach this file."""

import re
import shlex
import tomllib
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tertulia.errors import InputError
from tertulia.evaluation.lab.tasks import Match

OPTIONS_FILE, RUBRIC_FILE, HISTORY = "lab.toml", "rubric.md", "history"
CASE_FILES, MARK_FILES = (
    tuple(f"{name}.{kind}" for kind in ("jsonl", "json", "csv", "tsv"))
    for name in ("cases", "marks")
)
# The agent is neither shown these nor allowed to change them.
LAB_FILES = (OPTIONS_FILE, RUBRIC_FILE, HISTORY, *CASE_FILES, *MARK_FILES)
# Code and settings are left out, as a model's edit to either could make a program run anything.
_PROMPT_KINDS = (".md", ".txt", ".prompt", ".j2", ".jinja", ".jinja2", ".mustache", ".hbs")
_INTERPRETER = re.compile(r"(?:(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|php)(?:\.exe)?")
_Command = list[Annotated[str, Field(pattern=r"^[^\x00]*$")]]


class Options(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    program: _Command = []
    prompt_files: list[str] = []
    scorer: _Command = []
    seconds: float = Field(default=60, gt=0, le=3600)
    # For the cases that name none.
    match: Match | None = None
    judge: str | None = None
    reply_tokens: int | None = Field(default=None, ge=1, le=100_000)
    # Texts that every edit must leave in the prompt.
    keep: list[str] = []

    @property
    def commands(self) -> dict[str, list[str]]:
        both = {"program": self.program, "scorer": self.scorer}
        return {name: command for name, command in both.items() if command}


def read_options(text: str, folder: Path) -> Options:
    file = folder / OPTIONS_FILE
    try:
        options = Options.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}. Mend it.") from None
    except ValidationError as error:
        name, fault = error.errors()[0]["loc"][0], error.errors()[0]["msg"]
        if name not in Options.model_fields:
            known = ", ".join(Options.model_fields)
            raise InputError(f"{file} has no setting “{name}”. Use {known}.") from None
        raise InputError(f"In {file}, {name} is wrong: {fault}. Mend it.") from None
    if bool(options.program) != bool(options.prompt_files):
        raise InputError(
            "A program needs its prompt files, and they need it. Give both --program and "
            f"--prompt-file, or both program and prompt_files in {OPTIONS_FILE}."
        )
    for name in options.prompt_files:
        _check_prompt_file(name, folder, options)
    return options


def arguments_of(line: str | None) -> list[str]:
    """Splits a command as a shell would, but expands nothing."""
    try:
        arguments = shlex.split(line or "")
    except ValueError:
        raise InputError("A quotation mark in the command is not closed. Close it.") from None
    if sign := next((each for each in arguments if re.fullmatch(r"[|&;<>]{1,2}", each)), ""):
        raise InputError(f"A command runs with no shell, so {sign} cannot work. Use a script.")
    return arguments


def _check_prompt_file(name: str, folder: Path, options: Options) -> None:
    place, file = PurePosixPath(name), folder.resolve() / name
    if place.suffix.lower() not in _PROMPT_KINDS or "\0" in name:
        raise InputError(
            f"{name} cannot be a prompt file, as the lab never edits code or settings. Move the "
            f"prompt to a file that ends in {', '.join(_PROMPT_KINDS)}."
        )
    if place.is_absolute() or file.resolve() != file or not file.is_relative_to(folder.resolve()):
        raise InputError(f"{name} must be inside {folder}, and no link. Give its path from there.")
    if place.parts[0].lower() in LAB_FILES:
        raise InputError(f"{name} belongs to the lab, so it cannot be a prompt file. Rename it.")
    for first, *rest in options.commands.values():
        run = [first, *(rest[:1] if _INTERPRETER.fullmatch(Path(first).name) else ())]
        if file in [(folder / each).resolve() for each in run]:
            raise InputError(f"{name} is run as a command. Move the prompt to a file of its own.")
