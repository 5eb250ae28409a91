"""Renders a template strictly, with only the inputs that it is handed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

BUILT_IN = Path(__file__).parent

_own: ContextVar[Path | None] = ContextVar("own_prompts", default=None)


def render(template: str, edition: str, /, **inputs: object) -> str:
    """An edition holds only the templates in which it differs from `en`."""
    names = [f"{edition}/{template}.j2", f"en/{template}.j2"]
    text = _templates(_own.get()).select_template(names).render(inputs)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


@contextmanager
def own_prompts(folder: Path | None) -> Iterator[None]:
    """In this task, a folder's templates stand in for the built-in ones of the same path."""
    token = _own.set(folder)
    try:
        yield
    finally:
        _own.reset(token)


@lru_cache(maxsize=8)
def _templates(own: Path | None) -> Environment:
    return Environment(
        loader=FileSystemLoader([own, BUILT_IN] if own else BUILT_IN),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=own is not None,
    )
