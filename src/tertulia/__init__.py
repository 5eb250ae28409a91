"""Tertulia: a room where several AI voices and several people talk well."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tertulia.engine.home import Home as Tertulia
    from tertulia.engine.own_model import OwnModel
    from tertulia.engine.own_producer import Producer, Scene, Slot, fenced
    from tertulia.engine.results import Event, Turn
    from tertulia.engine.room import Room
    from tertulia.engine.waiting import wait
    from tertulia.errors import InputError, TertuliaError
    from tertulia.exchange.transcripts.message import Message

__all__ = [
    "Event",
    "InputError",
    "Message",
    "OwnModel",
    "Producer",
    "Room",
    "Scene",
    "Slot",
    "Tertulia",
    "TertuliaError",
    "Turn",
    "fenced",
    "wait",
]

# Each is imported on first use, so that the command starts quickly.
_MODULES = {
    "errors": ("InputError", "TertuliaError"),
    "engine.home": ("Tertulia",),
    "engine.own_model": ("OwnModel",),
    "engine.own_producer": ("Producer", "Scene", "Slot", "fenced"),
    "engine.results": ("Event", "Turn"),
    "engine.room": ("Room",),
    "engine.waiting": ("wait",),
    "exchange.transcripts.message": ("Message",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                found = import_module(f"tertulia.{module}")
                return found.Home if name == "Tertulia" else getattr(found, name)
        raise AttributeError(f"module 'tertulia' has no attribute {name!r}")
