"""Tertulia: a room where several AI voices and several people talk well."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tertulia.errors import InputError, TertuliaError
    from tertulia.library.home import Tertulia
    from tertulia.library.own_model import OwnModel
    from tertulia.library.producing import Producer, Scene, Slot, fenced
    from tertulia.library.results import Event, Message, Turn
    from tertulia.library.room import Room
    from tertulia.library.waiting import wait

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
    "library.home": ("Tertulia",),
    "library.own_model": ("OwnModel",),
    "library.producing": ("Producer", "Scene", "Slot", "fenced"),
    "library.results": ("Event", "Message", "Turn"),
    "library.room": ("Room",),
    "library.waiting": ("wait",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"tertulia.{module}"), name)
        raise AttributeError(f"module 'tertulia' has no attribute {name!r}")
