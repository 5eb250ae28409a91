"""A room as one file: its whole log, private parts too, and the cards of its characters."""

import base64
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

from pydantic import TypeAdapter

from tertulia.errors import InputError
from tertulia.room import events
from tertulia.room.state import RoomState
from tertulia.store import codec
from tertulia.store.store import Record

_KEY, _VERSION = "tertulia_archive", 1
_LATEST_TIME = 2**33


@dataclass(frozen=True)
class Archive:
    name: str
    records: Sequence[Record]
    cards: Sequence[bytes] = ()

    def as_text(self) -> str:
        cards = [base64.b64encode(each).decode() for each in self.cards]
        records = [asdict(each) for each in self.records]
        return (
            json.dumps({_KEY: _VERSION, "name": self.name, "records": records, "cards": cards})
            + "\n"
        )

    def with_events(self, change: Callable[[events.Event], events.Event]) -> "Archive":
        """A copy with each event changed. Other records stay as they are, even damaged ones."""

        def changed(record: Record) -> Record:
            new = change(old := codec.decode(record.kind, record.version, record.body))
            return record if new == old else Record(record.time, *codec.encode(new))

        return replace(self, records=list(map(changed, self.records)))

    @property
    def state(self) -> RoomState:
        return RoomState(
            events.Entry(seq, each.time, codec.decode(each.kind, each.version, each.body))
            for seq, each in enumerate(self.records, 1)
        )


def read_archive(text: str, source: str) -> Archive | None:
    """Parses an archive, or returns None if the text is some other kind of file."""
    if not re.search(rf'(?<!\\)"{_KEY}"\s*:', text):
        return None
    try:
        given = json.loads(text)
        if given[_KEY] > _VERSION:
            raise InputError(f"{source} is from a later Tertulia. Upgrade to open it.")
        records = TypeAdapter(list[Record]).validate_json(json.dumps(given["records"]))
        cards = [base64.b64decode(each, validate=True) for each in given["cards"]]
        archive = Archive(str(given["name"]), records, cards)
        is_sound = all(0 <= r.time < _LATEST_TIME and r.version > 0 for r in records)
        if is_sound and archive.state.cast.personas:
            return archive
    except (ValueError, LookupError, TypeError, AssertionError, StopIteration, RecursionError):
        pass
    raise InputError(f"{source} is a damaged archive. Export the room again.")
