"""Converts a card's fields to a persona's in a cast file, and back."""

import re
from collections.abc import Mapping
from random import Random
from typing import Any, get_args

from tertulia.errors import InputError
from tertulia.exchange.casts.saved import lore_table
from tertulia.exchange.json_files import as_list, as_object
from tertulia.room import limits
from tertulia.room.cast import USER, Logic, Lore
from tertulia.text.printable import printable

_OLDER = {
    "char_name": "name",
    "char_persona": "description",
    "char_greeting": "first_mes",
    "world_scenario": "scenario",
    "example_dialogue": "mes_example",
    "creatorcomment": "creator_notes",
}
V1 = frozenset(["name", "description", "personality", "scenario", "first_mes", "mes_example"])
# What goes into a profile, each with its heading. Notes, tags and credits never do.
_PROFILE = {
    "description": "",
    "personality": "Personality: ",
    "scenario": "Scenario: ",
    "system_prompt": "",
    "post_history_instructions": "",
    "depth_prompt": "",
    "mes_example": "Examples of how you talk, which did not happen in this chat:\n",
}
_TEXTS = (
    *("name", *(key for key in _PROFILE if key != "depth_prompt"), "first_mes"),
    *("creator_notes", "creator", "character_version"),
)
_LOGICS: tuple[Logic, ...] = get_args(Logic)
# Settings of a lorebook entry that have no effect here.
_IGNORED = ("group", "sticky", "cooldown", "delay", "delay_until_recursion")
# Persona fields that a card lacks. A model or a tool is never taken from a card.
_OURS = ("card", "aliases", "positions", "red_lines", "ceiling")
_EXAMPLE_CHARACTERS = 2000
_NAMES = re.compile(r"\{\{ *(char|user) *\}\}|<(bot|char|user)>", re.I)
_MACRO = re.compile(
    r"\{\{ *(//|comment:|hidden_key:|random::?|pick::?|roll:|reverse:|original|trim|newline)"
    r"((?:[^{}]|\{\{ *(?:char|user) *\}\}){0,2000})\}\}",
    re.I,
)


def normalised(card: Mapping[str, Any], source: str) -> dict[str, Any]:
    """The card in V2 form or later, keeping any other fields that it holds."""
    if isinstance(card.get("data"), dict):
        whole, data = dict(card), dict(card["data"])
    else:
        whole = {}
        data = {_OLDER.get(key, key): value for key, value in card.items()}
        data |= {new: card[old] for old, new in _OLDER.items() if card.get(old)}
    if "spec" not in whole and (not data.keys() & V1 or "entries" in data):
        raise InputError(
            f"{source} is not a character card: it has no name or description, or is a lorebook."
        )
    empty: dict[str, Any] = {"tags": [], "alternate_greetings": [], "extensions": {}}
    empty = dict.fromkeys(_TEXTS, "") | empty
    return {"spec": "chara_card_v2", "spec_version": "2.0"} | whole | {"data": empty | data}


def name_in(data: Mapping[str, Any]) -> str:
    return " ".join(_text(data["name"]).split())


def table_from_card(data: Mapping[str, Any], name: str) -> dict[str, Any]:
    nickname = " ".join(_text(data.get("nickname")).split())

    def prose(value: object) -> str:
        return _expanded(_text(value), nickname or name).strip()

    texts = _sections(data, name)
    greetings = [data["first_mes"], *as_list(data["alternate_greetings"])]
    book = as_object(data.get("character_book")).get("entries")
    entries = map(as_object, book.values() if isinstance(book, dict) else as_list(book))
    lore = [
        _lore(entry, text)
        for entry in sorted(entries, key=_order)
        if entry.get("enabled") is not False and not entry.get("disable")
        if entry.get("constant") or _keys(entry.get("keys") or entry.get("key"))
        if re.search(r"\w", text := prose(re.sub(r"(?m)^@@.*\n?", "", _text(entry.get("content")))))
    ]
    table = {
        "name": name,
        # A card does not say what in it is secret, and this is shown to everyone.
        "card": name,
        "aliases": [nickname]
        if nickname != name and 0 < len(nickname) <= limits.NAME_CHARACTERS
        else [],
        "profile": "\n\n".join(_PROFILE[key] + text for key, text in texts.items() if text),
        "greeting": next(filter(None, map(prose, greetings)), ""),
        "lore": lore,
    }
    ours = as_object(as_object(data["extensions"]).get("tertulia"))
    table |= {key: ours[key] for key in _OURS if key in ours}
    return {key: value for key, value in table.items() if value}


def card_data(data: Mapping[str, Any], table: Mapping[str, Any]) -> dict[str, Any]:
    """The card's original `data`, changed only where the persona has been edited."""
    new = dict(data) | {"name": table["name"]}
    was = table_from_card(data, table["name"])
    # A saved cast may hold nothing from the card's extensions, and that is no edit.
    bare = table_from_card(_without_extensions(data), table["name"])
    if table.get("profile") not in (was.get("profile"), bare.get("profile")):
        new |= _edited_fields(table.get("profile", ""), _sections(data, table["name"]))
    if "depth_prompt" in new.keys() - data.keys():
        note = _note(data) | {"prompt": new.pop("depth_prompt")}
        new["extensions"] = as_object(data["extensions"]) | {"depth_prompt": note}
    if table.get("greeting") != was.get("greeting"):
        new["first_mes"] = table.get("greeting", "")
    if table.get("lore") not in (was.get("lore"), bare.get("lore")):
        entries = [_entry(order, each) for order, each in enumerate(table.get("lore", ()))]
        book: dict[str, Any] = {"extensions": {}} | as_object(data.get("character_book"))
        new["character_book"] = book | {"entries": entries}
    now = table_from_card(new, table["name"])
    if ours := {key: table.get(key) for key in _OURS if table.get(key) != now.get(key)}:
        extensions = as_object(new["extensions"])
        new["extensions"] = extensions | {"tertulia": as_object(extensions.get("tertulia")) | ours}
    return new


def _without_extensions(data: Mapping[str, Any]) -> dict[str, Any]:
    entries = as_list(as_object(data.get("character_book")).get("entries"))
    book: dict[str, Any] = {"entries": [as_object(each) | {"extensions": {}} for each in entries]}
    return {**data, "extensions": {}} | ({"character_book": book} if entries else {})


def _sections(data: Mapping[str, Any], name: str) -> dict[str, str]:
    called = " ".join(_text(data.get("nickname")).split()) or name
    given = {**data, "depth_prompt": _note(data).get("prompt")}
    texts = {key: _expanded(_text(given[key]), called).strip() for key in _PROFILE}
    examples = re.sub(r"(?i)\s*<start>\s*", "\n\n", texts["mes_example"]).strip()
    return texts | {"mes_example": examples[:_EXAMPLE_CHARACTERS].strip()}


def _note(data: Mapping[str, Any]) -> dict[str, Any]:
    """SillyTavern's Character's Note."""
    return as_object(as_object(data["extensions"]).get("depth_prompt"))


def _edited_fields(profile: str, sections: Mapping[str, str]) -> dict[str, str]:
    """Splits an edited profile into card fields. Changed text goes in the description."""
    changes = {}
    for key in reversed([*_PROFILE][1:]):
        before, found, after = profile.rpartition(f"\n\n{_PROFILE[key]}{sections[key]}")
        if sections[key] and found and after[:2] in ("", "\n\n"):
            profile = before + after
        elif sections[key]:
            changes[key] = ""
    return changes if profile == sections["description"] else changes | {"description": profile}


def departures(data: Mapping[str, Any]) -> list[str]:
    """Notes on where the card will behave differently here than in other apps."""
    notes = []
    if data["system_prompt"] or data["post_history_instructions"]:
        notes.append("Its system prompt goes into its own profile. The room's rules still hold.")
    if _text(_note(data).get("prompt")).strip():
        notes.append("Its note (depth_prompt) goes into its profile, not at a depth in the chat.")
    entries = [*map(as_object, as_list(as_object(data.get("character_book")).get("entries")))]
    if used := [key for key in _IGNORED if any(_settings(each).get(key) for each in entries)]:
        notes.append(f"These settings of its lore are kept, but ignored: {', '.join(used)}.")
    if any(key.startswith("/") for each in entries for key in _keys(each.get("keys"))):
        notes.append("Its lore keys are matched as plain words, never as regular expressions.")
    if as_object(data["extensions"]).keys() & {"regex_scripts", "risuai"}:
        notes.append("Its scripts are kept, but never run.")
    return notes


def _settings(entry: Mapping[str, Any]) -> dict[str, Any]:
    """SillyTavern keeps an entry's settings in its extensions, and other apps in the entry."""
    return {**entry} | {
        k: v for k, v in as_object(entry.get("extensions")).items() if v is not None
    }


def _lore(entry: Mapping[str, Any], text: str) -> dict[str, Any]:
    given = _settings(entry)
    chance = given.get("probability") if given.get("useProbability") is not False else None
    keys = [] if entry.get("constant") else _keys(entry.get("keys") or entry.get("key"))
    second = entry.get("secondary_keys") or entry.get("keysecondary")
    also = _keys(second) if keys and entry.get("selective") else []
    logics = {str(number): logic for number, logic in enumerate(_LOGICS) if also}
    lore = Lore(
        text[: limits.PROFILE_CHARACTERS],
        tuple(keys),
        tuple(also),
        bool(keys) and given.get("case_sensitive") is True,
        logics.get(str(given.get("selectiveLogic")), "any"),
        round(max(0, min(100, chance))) if isinstance(chance, int | float) else 100,
    )
    return lore_table(lore)


def _entry(order: int, lore: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "keys": lore.get("keys", []),
        "secondary_keys": lore.get("also", []),
        "content": lore["text"],
        "enabled": True,
        "constant": not lore.get("keys"),
        "selective": bool(lore.get("also")),
        "case_sensitive": lore.get("case_sensitive", False),
        "insertion_order": order,
        "extensions": {
            "selectiveLogic": _LOGICS.index(lore.get("logic", "any")),
            "probability": lore.get("probability", 100),
            "useProbability": True,
            "case_sensitive": lore.get("case_sensitive"),
        },
    }


def _order(entry: Mapping[str, Any]) -> float:
    return order if isinstance(order := entry.get("insertion_order"), int | float) else 0


def _keys(value: object) -> list[str]:
    keys = value.split(",") if isinstance(value, str) else as_list(value)
    return [key for each in keys if (key := _text(each).strip())]


def _text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(_text(each) for each in value if not isinstance(each, list))
    return printable(str(value)) if isinstance(value, str | int | float) else ""


def _expanded(text: str, name: str) -> str:
    """Expands a card's macros. `{{user}}` stays, as it is known only in a room."""
    rng = Random(ascii(text))
    text = _MACRO.sub(lambda found: _macro_value(found[1].lower(), found[2], rng), text)
    # By a function, so that a backslash in the name is no escape.
    return _NAMES.sub(lambda found: USER if "user" in found[0].lower() else name, text)


def _macro_value(macro: str, argument: str, rng: Random) -> str:
    if macro.startswith(("random", "pick")):
        choices = re.split("::" if "::" in argument else r"(?<!\\),", argument)
        return rng.choice(choices).replace("\\,", ",").strip()
    if macro == "roll:" and (
        dice := re.fullmatch(r" *(?:(\d?\d)?d)?([1-9]\d{0,5}) *", argument, re.I)
    ):
        return str(sum(rng.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1))))
    return {"reverse:": argument[::-1], "newline": "\n"}.get(macro, "")
