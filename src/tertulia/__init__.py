"""Tertulia: a room where several AI voices and several people talk well."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tertulia.api.home import Home as Tertulia
    from tertulia.api.room import Room
    from tertulia.errors import InputError, TertuliaError
    from tertulia.exchange.transcripts.message import Message
    from tertulia.library.own_model import OwnModel
    from tertulia.library.producing import Producer, Scene, Slot, fenced
    from tertulia.library.results import Event, Turn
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
    "api.home": ("Tertulia",),
    "exchange.transcripts.message": ("Message",),
    "library.own_model": ("OwnModel",),
    "library.producing": ("Producer", "Scene", "Slot", "fenced"),
    "library.results": ("Event", "Turn"),
    "api.room": ("Room",),
    "library.waiting": ("wait",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(
                    import_module(f"tertulia.{module}"), "Home" if name == "Tertulia" else name
                )
        raise AttributeError(f"module 'tertulia' has no attribute {name!r}")
