"""Puts attached pictures and scanned pages into a request, or says why they are not there."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tertulia.models.base import Traits
from tertulia.models.request import IMAGE_TOKENS, Image, Request
from tertulia.prompts import render
from tertulia.room.documents import Document, Picture

_MOST = 20
_SHARE_OF_A_WINDOW = 0.5
_LABEL_TOKENS = 30
_NAMES_LISTED = 5


@dataclass(frozen=True)
class Pictures:
    # Each with its file and place.
    shown: Sequence[tuple[str, Picture]]
    unseen: Sequence[str]
    can_be_seen: bool

    @classmethod
    def of(cls, documents: Sequence[Document], traits: Traits) -> "Pictures":
        """The latest files' pictures come first, if there is not space for all."""
        most = min(_MOST, int(traits.window * _SHARE_OF_A_WINDOW) // IMAGE_TOKENS)
        every = [
            (", ".join(filter(None, (document.name, picture.place))), picture)
            for document in reversed(documents)
            for picture in document.pictures
        ]
        most *= traits.sees_pictures
        return cls(every[:most], [label for label, _ in every[most:]], traits.sees_pictures)

    @property
    def tokens(self) -> int:
        return len(self.shown) * IMAGE_TOKENS + len(self._parts()) * _LABEL_TOKENS

    def added_to(self, request: Request) -> Request:
        return replace(request, shared=(*self._parts(), *request.shared))

    def notice(self, model: str) -> str:
        if not self.unseen:
            return ""
        if self.can_be_seen:
            return f"There are too many pictures for one prompt, so {self._names} went unseen."
        return f"{model} cannot see pictures, so {self._names} went unseen. Choose one that can."

    @property
    def _names(self) -> str:
        more = len(self.unseen[_NAMES_LISTED:])
        return "; ".join(self.unseen[:_NAMES_LISTED]) + f" and {more} more" * bool(more)

    def _parts(self) -> list[str | Image]:
        parts: list[str | Image] = []
        for label, picture in self.shown:
            parts.append(render("picture", "en", label=label, is_shown=True) + "\n")
            parts.append(Image(base64.b64decode(picture.base64), picture.media_type))
        if self.unseen:
            parts.append(render("picture", "en", label=self._names, is_shown=False) + "\n\n")
        return parts
