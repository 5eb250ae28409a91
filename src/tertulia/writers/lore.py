"""A persona as it is to be briefed now: facing the person who spoke, with the lore that applies."""

import re
from dataclasses import replace

from tertulia.room.cast import Lore, Persona
from tertulia.room.state import RoomState
from tertulia.text.length import estimate_tokens

_LINES_SCANNED, _CHARACTERS_SCANNED = 4, 8000


def in_scene(persona: Persona, room: RoomState, tokens: int) -> Persona:
    talk = "\n".join(line.text[:_CHARACTERS_SCANNED] for line in room.lines[-_LINES_SCANNED:])
    parts = [persona.profile]
    for lore in persona.lore:
        if _applies(lore, talk) and (size := estimate_tokens(lore.text)) <= tokens:
            parts.append(lore.text)
            tokens -= size
    person = room.last_message.name if room.last_message else "the user"
    return replace(persona, profile="\n".join(parts)).facing(person)


def _applies(lore: Lore, talk: str) -> bool:
    def is_said(key: str) -> bool:
        # Only Latin letters mark a word's edge: Chinese has no spaces.
        word = rf"(?<![A-Za-z]){re.escape(key)}(?:e?s)?(?![A-Za-z])"
        return bool(key and re.search(word, talk, 0 if lore.case_sensitive else re.I))

    return all(any(map(is_said, keys)) for keys in (lore.keys, lore.also) if keys)
