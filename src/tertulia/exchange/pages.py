"""Renders an HTML template, in which every value is escaped unless it says otherwise."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tertulia.exchange.markup import to_html

ASSETS = Path(__file__).with_name("assets")

_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters["markdown"] = lambda text: Markup(to_html(text))


def render_page(template: str, /, **inputs: object) -> str:
    return _PAGES.get_template(template).render(inputs)
