"""Errors whose message is written for the user: the cause, then the remedy."""


class TertuliaError(Exception):
    """The work could not be done."""


class InputError(TertuliaError):
    """What the user gave is wrong, so trying again unchanged cannot help."""


class NotFound(InputError):
    """What the user named does not exist."""


class FloorLost(TertuliaError):
    """This process lost the database, or a room's floor. The turn stays open for whoever has it."""
