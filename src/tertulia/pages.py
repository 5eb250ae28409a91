"""Renders an HTML template, in which every value is escaped unless it says otherwise."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tertulia.text.html import to_html

_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters["markdown"] = lambda text: Markup(to_html(text))


def render_page(template: str, /, **inputs: object) -> str:
    """Renders a template, whose path is given from the top of the package."""
    return _PAGES.get_template(template).render(inputs)
