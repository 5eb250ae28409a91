"""Renders a prompt's template strictly, with only the inputs that it is handed.

Each package keeps its own templates in a `prompts` folder, by edition: `en`, `zh`, and `small` for
small models. A template's name is unique across the packages.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import lru_cache
from pathlib import Path

from jinja2 import (
    Environment,
    FileSystemLoader,
    StrictUndefined,
    TemplateSyntaxError,
    UndefinedError,
)

from tertulia.errors import InputError

_PACKAGE = Path(__file__).parent
_BUILT_IN = [*_PACKAGE.glob("*/prompts"), *_PACKAGE.glob("formats/*/prompts")]

_own: ContextVar[Path | None] = ContextVar("own_prompts", default=None)


def render(template: str, edition: str, /, **inputs: object) -> str:
    """Renders a template in an edition, or in `en` if that edition does not have it."""
    return re.sub(r"\n{3,}", "\n\n", render_exactly(template, edition, **inputs))


def render_exactly(template: str, edition: str, /, **inputs: object) -> str:
    """Keeps runs of blank lines, which a patch to a file must match."""
    names = [f"{edition}/{template}.j2", f"en/{template}.j2"]
    found = _templates(own := _own.get()).select_template(names)
    try:
        text = found.render(inputs)
    except UndefinedError as error:
        if own is None:
            raise
        raise InputError(f"{found.filename}, or what it includes, is faulty: {error}.") from None
    return text.strip()


def today() -> str:
    return f"{(now := date.today()):%A} {now.day} {now:%B %Y}"


def check_own(folder: Path) -> None:
    own = [path.relative_to(folder) for path in folder.rglob("*.j2")]
    if not (own and all(any((each / path).is_file() for each in _BUILT_IN) for path in own)):
        raise InputError(
            f"{folder} must hold edited copies of templates from the prompts folders in "
            f"{_PACKAGE}, under the same paths, such as en/rules.j2."
        )
    for path in own:
        try:
            _templates(folder).get_template(path.as_posix())
        except TemplateSyntaxError as error:
            raise InputError(f"{folder / path}, line {error.lineno}: {error.message}") from None
        except UnicodeDecodeError:
            raise InputError(f"{folder / path} is not UTF-8. Save it as that.") from None


@contextmanager
def own_prompts(folder: Path | None) -> Iterator[None]:
    """Makes a folder's templates replace the built-in ones of the same path, in this task."""
    token = _own.set(folder)
    try:
        yield
    finally:
        _own.reset(token)


@lru_cache(maxsize=8)
def _templates(own: Path | None) -> Environment:
    return Environment(
        loader=FileSystemLoader([own, *_BUILT_IN] if own else _BUILT_IN),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=own is not None,
    )
