"""The HTML that the server itself fills in."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
)


def html_page(template: str, status: int = 200, **context: str) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(template).render(context), status)
