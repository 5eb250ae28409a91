"""The line editor of `tertulia chat`. Its history stays in memory, so erasing a room is enough."""

import re
from collections.abc import Callable, Iterable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from tertulia.interfaces.cli.commands import COMMANDS, QUIT
from tertulia.room.card import Card
from tertulia.text.names import fold, without_accents

_NAME_SO_FAR = re.compile(
    r"(?:(?<![A-Za-z0-9_])[@＠]|^/(?:call|mute|quiet|unmute|sent|leave) +)([^@＠\n]{0,80})\Z"
)


class RoomCompleter(Completer):
    def __init__(self, cards: Callable[[], Iterable[Card]]) -> None:
        self._cards = cards

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor
        if re.fullmatch(r"/\w*", before):
            for name in (*COMMANDS, QUIT):
                if name.startswith(before):
                    yield Completion(name, -len(before))
        elif found := _NAME_SO_FAR.search(before):
            typed = _plain(found[1])
            for card in self._cards():
                if any(_plain(name).startswith(typed) for name in (card.name, *card.aliases)):
                    yield Completion(card.name, -len(found[1]), display_meta=card.lane)


def line_editor(cards: Callable[[], Iterable[Card]]) -> PromptSession[str]:
    keys = KeyBindings()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return PromptSession(
        [("bold", "> ")],
        completer=RoomCompleter(cards),
        complete_while_typing=True,
        key_bindings=keys,
        reserve_space_for_menu=5,
    )


def _plain(name: str) -> str:
    return without_accents(fold(name))
