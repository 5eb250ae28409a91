"""Renders a template strictly, with only the inputs that it is handed."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render(template: str, edition: str, /, **inputs: object) -> str:
    """An edition holds only the templates in which it differs from `en`."""
    chosen = _TEMPLATES.select_template([f"{edition}/{template}.j2", f"en/{template}.j2"])
    return re.sub(r"\n{3,}", "\n\n", chosen.render(inputs)).strip()
