"""Errors whose message is written for the user: the cause, then the remedy."""

from tertulia.text.printable import printable


class TertuliaError(Exception):
    """The work could not be done."""

    def __init__(self, message: str = "") -> None:
        # The message may quote a server, a path or a file.
        super().__init__(printable(message))


class InputError(TertuliaError):
    """What the user gave is wrong, so trying again unchanged cannot help."""


class NotFound(InputError):
    """What the user named does not exist."""


class LockLost(TertuliaError):
    """This process lost the database or a room's lock. The turn stays open for the new holder."""


def explain(error: Exception) -> str:
    """The message to show for any exception."""
    if isinstance(error, TertuliaError):
        return str(error)
    return printable(f"Something unexpected went wrong ({type(error).__name__}: {error}).")
