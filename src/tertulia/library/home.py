"""The way in to the library."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

from tertulia.api import measuring
from tertulia.api.home import Home
from tertulia.documents.reading import read_document
from tertulia.errors import InputError
from tertulia.exchange.transcripts import message
from tertulia.exchange.transcripts.reading import read_transcript
from tertulia.files import read_text
from tertulia.library.own_model import OwnModel, Plugged
from tertulia.library.producing import OwnLadder, OwnProducer
from tertulia.library.results import Message, viewer
from tertulia.library.room import Room
from tertulia.review.report import review_report
from tertulia.room.settings import Settings

_SETTINGS = {field.name for field in fields(Settings)} - {"redirected"}


class Tertulia:
    """A home's rooms and models. `in_memory` keeps no room, but still reads the home's models."""

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        in_memory: bool = False,
        models: Iterable[OwnModel] = (),
        producer: OwnProducer | None = None,
    ) -> None:
        self._home = Home(Path(home) if home else None, in_memory=in_memory)
        for model in models:
            self._home.models.add(Plugged(model))
        if producer:
            self._home.new_ladder = lambda readers: OwnLadder(readers, producer)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._home.__aexit__()

    def casts(self) -> dict[str, dict[str, str]]:
        """Each cast that can be named, with its personas' cards."""
        return {
            name: {each.card.name: each.card.lane for each in cast.personas}
            for name, cast in self._home.casts.readable().items()
        }

    async def room(
        self,
        name: str | None = None,
        *,
        cast: str | os.PathLike[str] | None = None,
        attach: Sequence[str | os.PathLike[str]] = (),
        **settings: Any,
    ) -> Room:
        """Made if new, else continued. The settings are the command's flags, such as `model`."""
        if unknown := settings.keys() - _SETTINGS:
            known = ", ".join(sorted(_SETTINGS))
            raise InputError(f"“{min(unknown)}” is not a setting. Choose from {known}.")
        paths = [attach] if isinstance(attach, str | os.PathLike) else attach
        files = [(read_document(Path(each)), None) for each in paths]
        chosen = None if cast is None else os.fspath(cast)
        room = await self._home.enter(name, chosen, files=files, **settings)
        return Room(room, self._home.models)

    async def review(self, transcript: Sequence[Message] | Path | str) -> dict[str, Any]:
        """Of messages, a file or a transcript's text. Gives what `review --json` prints."""
        if isinstance(transcript, Path):
            messages = read_transcript(read_text(transcript), str(transcript))
        elif isinstance(transcript, str):
            messages = read_transcript(transcript, "The transcript")
        else:
            messages = [
                message.Message.of(each.author, each.role, each.text) for each in transcript
            ]
        return review_report(await measuring.review(messages, viewer(None)))
