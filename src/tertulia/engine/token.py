"""The secret that proves ownership of a home to its server."""

import os
import re
import secrets
from pathlib import Path

from tertulia.errors import InputError
from tertulia.files import read_text, write_private

_VARIABLE = "TERTULIA_TOKEN"


def owner_token(home: Path) -> str:
    """Reads or makes the token. It is kept in the home, so a restart signs no browser out."""
    path = home / "token"
    if not (token := os.environ.get(_VARIABLE)) and not path.exists():
        write_private(path, f"{secrets.token_urlsafe(24)}\n")
    source = _VARIABLE if token else path
    if not re.fullmatch(r"[!-~]+", token := (token or read_text(path)).strip()):
        raise InputError(f"{source} must hold a token: ASCII with no spaces. Change or remove it.")
    return token
