"""The HTML that the server itself fills in."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from tertulia.languages.catalogues import translator

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
)


def html_page(request: Request, template: str, status: int = 200, **context: str) -> HTMLResponse:
    """Renders a page in the browser's first language."""
    say = translator(request.headers.get("accept-language", "").split(",")[0].split(";")[0])
    return HTMLResponse(_TEMPLATES.get_template(template).render(context, say=say), status)
