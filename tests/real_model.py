"""The real model that tests run."""

from functools import cache

from tertulia.models.base import Fault, ModelError
from tertulia.models.embedded.hub import remote_listing
from tertulia.models.embedded.sources import BUILT_IN, is_downloaded


@cache
def smallest_model():
    """The smallest built-in model that can be had, as a mirror of the hub may lack some."""
    *smaller, largest = reversed(BUILT_IN)
    return next(filter(_is_available, smaller), largest)


def _is_available(name):
    try:
        return is_downloaded(name) or bool(remote_listing(BUILT_IN[name]))
    except ModelError as error:
        if error.fault != Fault.UNKNOWN_MODEL:
            raise
        return False
