"""Reads a cast from TOML. Every error names the file, the line and the field."""

import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, get_args

from tertulia.errors import InputError
from tertulia.room import limits
from tertulia.room.card import Card
from tertulia.room.cast import Cast, Logic, Lore, Persona, Style, persona_id
from tertulia.room.toolset import checked_tools
from tertulia.text.names import fold

_CAST_FIELDS = ("style", "examples", "persona")
_PERSONA_FIELDS = (
    *("name", "aliases", "card"),
    *("profile", "positions", "red_lines", "model", "ceiling", "tools"),
    *("greeting", "lore", "original"),
)
_STYLES: tuple[Style, ...] = ("advice", "fiction")
_FIELD = re.compile(r"\s*[\"']?([\w-]+)[\"']?\s*=")


def read_cast(text: str, source: str, check_model: Callable[[str], str]) -> Cast:
    return _Reader(text, source, check_model).read()


def read_form(text: str, check_model: Callable[[str], str]) -> Cast:
    """Reads TOML that was made from a web form, so errors name personas instead of lines."""
    return _FormReader(text, "", check_model).read()


class _Reader:
    def __init__(self, text: str, source: str, check_model: Callable[[str], str]) -> None:
        self._text, self._source, self._check_model = text, source, check_model
        self._taken: dict[str, str] = {}

    def read(self) -> Cast:
        table = self._parse()
        self._refuse_unknown(table, _CAST_FIELDS, 0)
        with self._at(0, "style"):
            if (style := table.get("style", "advice")) not in _STYLES:
                raise InputError('It must be "advice" or "fiction".')
        with self._at(0, "examples"):
            examples = tuple(_text(e, limits.CARD_CHARACTERS) for e in _list(table.get("examples")))
            if len(examples) > limits.EXAMPLES:
                raise InputError(f"Give at most {limits.EXAMPLES}.")
        with self._at(0, "persona"):
            tables = table.get("persona")
            if not (tables and isinstance(tables, list) and all(type(t) is dict for t in tables)):
                raise InputError("Start each persona with a line that reads [[persona]].")
        with self._at(limits.PERSONAS + 1, "persona"):
            if len(tables) > limits.PERSONAS:
                raise InputError(
                    f"There are {len(tables)} personas, and the limit is {limits.PERSONAS}."
                )
        personas = tuple(self._persona(table, number) for number, table in enumerate(tables, 1))
        return Cast(personas, style, examples)

    def _persona(self, table: dict[str, Any], number: int) -> Persona:
        self._refuse_unknown(table, _PERSONA_FIELDS, number)
        with self._at(number, "name"):
            name = _name(table.get("name"))
            self._claim(name, name, may_repeat=False)
        with self._at(number, "aliases"):
            aliases = tuple(map(_name, _list(table.get("aliases"))))
            for alias in aliases:
                self._claim(alias, name, may_repeat=True)
        with self._at(number, "card"):
            lane = " ".join(_text(table.get("card"), limits.CARD_CHARACTERS).split())
        with self._at(number, "profile"):
            profile = _prose(table.get("profile", ""))
        with self._at(number, "positions"):
            positions = tuple(filter(None, map(_prose, _list(table.get("positions")))))
        with self._at(number, "red_lines"):
            red_lines = tuple(filter(None, map(_prose, _list(table.get("red_lines")))))
        with self._at(number, "model"):
            model = self._check_model(_prose(table["model"])) if "model" in table else None
        with self._at(number, "ceiling"):
            ceiling = table.get("ceiling")
            if ceiling is not None and (type(ceiling) is not int or ceiling < 1):
                raise InputError("It must be a whole number of sentences, 1 or more, unquoted.")
        with self._at(number, "tools"):
            tools = checked_tools(_list(table.get("tools")))
        with self._at(number, "greeting"):
            greeting = _prose(table.get("greeting", ""))
        with self._at(number, "lore"):
            lore = tuple(map(_lore, _list(table.get("lore"))))
        with self._at(number, "original"):
            original = table.get("original")
            if original is not None and not re.fullmatch("[0-9a-f]{32}", str(original)):
                raise InputError("It is set by `tertulia cast import`. Remove it.")
        card = Card(persona_id(name), name, lane, aliases)
        return Persona(
            card, profile, positions, red_lines, model, ceiling, tools, greeting, lore, original
        )

    def _claim(self, handle: str, name: str, *, may_repeat: bool) -> None:
        owner = self._taken.get(fold(handle))
        if owner and not (may_repeat and owner == name):
            raise InputError(
                f"“{handle}” is a duplicate: it already names {owner}. Choose a different one."
            )
        self._taken[fold(handle)] = name

    def _refuse_unknown(self, table: dict[str, Any], known: tuple[str, ...], number: int) -> None:
        for field in table:
            if field not in known:
                with self._at(number, field):
                    guess = get_close_matches(field.lower(), known, 1)
                    hint = f"Did you mean “{guess[0]}”?" if guess else f"Use {', '.join(known)}."
                    raise InputError(f"There is no such field here. {hint}")

    def _parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text)
        except RecursionError:
            raise InputError(f"{self._source} is nested too deeply to be a cast.") from None
        except tomllib.TOMLDecodeError as error:
            reason, _, place = str(error).rpartition(" (at ")
            lines = self._text.rstrip().split("\n")
            found = re.match(r"line (\d+)", place)
            line = min(int(found[1]), len(lines)) if found else len(lines)
            # An unclosed string or list is noticed below the line on which it starts.
            start, field = [(line, ""), *_starts(lines[:line])][-1]
            where = f"line {line if found else start}" + (f", field “{field}”" if field else "")
            hint = "Put text in straight quotes, and close each quote and bracket."
            raise InputError(f"{self._source}, {where}: {reason}. {hint}") from None

    @contextmanager
    def _at(self, number: int, field: str) -> Iterator[None]:
        """Places an error at a field of the persona with this number; 0 is the top of the file."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self._place(number, field)}, field “{field}”: {error}") from None

    def _place(self, number: int, field: str) -> str:
        return f"{self._source}, line {self._line_of(number, field)}"

    def _line_of(self, number: int, field: str) -> int:
        lines = self._text.split("\n")
        personas, fallback = 0, 1
        for line, name in _starts(lines):
            header = "" if name else lines[line - 1].partition("#")[0].strip().strip("[] ")
            if header == "persona":
                personas += 1
                fallback = line if personas == number else fallback
            if (name == field and personas == number) or (header == field and not number):
                return line
            if personas > number > 0:
                break
        return fallback


class _FormReader(_Reader):
    def _place(self, number: int, field: str) -> str:
        return f"Persona {number}" if number else "The cast"


def _starts(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The lines that start a field (with its name) or a table, and are not inside a value."""
    whole_until = 0
    for index, line in enumerate(lines):
        field = _FIELD.match(line)
        if field or line.lstrip().startswith("["):
            try:
                tomllib.loads("\n".join(lines[whole_until:index]))
            except tomllib.TOMLDecodeError:
                continue
            yield index + 1, field[1] if field else ""
            whole_until = index


def _text(value: object, limit: int) -> str:
    if value is None:
        raise InputError("It is missing. Every persona needs a name and a card.")
    if not isinstance(value, str):
        raise InputError("It must be text in quotes.")
    return limits.checked_text(value, "It", limit)


def _name(value: object) -> str:
    return " ".join(_text(value, limits.NAME_CHARACTERS).split())


def _prose(value: object) -> str:
    is_blank = isinstance(value, str) and not value.strip()
    return "" if is_blank else _text(value, limits.PROFILE_CHARACTERS)


def _lore(entry: object) -> Lore:
    known = {"text", "keys", "also", "case_sensitive", "logic", "probability"}
    if not isinstance(entry, dict) or not {"text"} <= entry.keys() <= known:
        raise InputError(
            "Each entry has a text, and may have keys, also, case_sensitive, logic and probability."
        )
    if (logic := entry.get("logic", "any")) not in get_args(Logic):
        raise InputError('An entry\'s logic is "any", "all", "not_any" or "not_all".')
    if type(chance := entry.get("probability", 100)) is not int or not 0 <= chance <= 100:
        raise InputError("An entry's probability is a whole number from 0 to 100.")
    keys, also = (tuple(map(_prose, _list(entry.get(name)))) for name in ("keys", "also"))
    text = _text(entry.get("text"), limits.PROFILE_CHARACTERS)
    return Lore(text, keys, also, entry.get("case_sensitive") is True, logic, chance)


def _list(value: object) -> list[object]:
    if value is not None and not isinstance(value, list):
        raise InputError('It must be a list, such as ["one", "two"].')
    return value or []
