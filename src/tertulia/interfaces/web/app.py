"""Puts the routes, the pages' files and the guard together."""

import mimetypes
from collections.abc import Collection
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.staticfiles import StaticFiles

from tertulia.errors import TertuliaError
from tertulia.formats.council.page import ASSETS
from tertulia.interfaces.web.access import Site, owned
from tertulia.interfaces.web.errors import Refusal, refuse
from tertulia.interfaces.web.guard import Guard
from tertulia.interfaces.web.routes import (
    casts,
    completions,
    councils,
    jobs,
    labs,
    material,
    measures,
    meetings,
    memory,
    models,
    pages,
    people,
    rooms,
    talk,
    tools,
    transfers,
    watching,
)
from tertulia.review.page import REPORT_ASSETS

_ERRORS = (HTTPException, RequestValidationError, ClientDisconnect, TertuliaError, Exception)


def create_app(site: Site, allowed_hosts: Collection[str] = ()) -> FastAPI:
    app = FastAPI(
        title="Tertulia",
        version=people.VERSION,
        openapi_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={"default": {"model": Refusal, "description": "The cause and the remedy"}},
        exception_handlers=dict.fromkeys(_ERRORS, refuse),
    )
    app.state.site = site
    app.add_middleware(Guard, allowed_hosts=allowed_hosts)
    formats = (talk, meetings, councils)
    for module in (
        rooms,
        watching,
        *formats,
        material,
        measures,
        memory,
        labs,
        people,
        casts,
        models,
        tools,
        jobs,
        transfers,
        completions,
        pages,
    ):
        app.include_router(module.router)
    app.get("/health")(health)
    app.head("/health", include_in_schema=False)(health)
    app.get("/openapi.json", dependencies=[Depends(owned)], include_in_schema=False)(description)
    # Windows may have scripts registered as plain text, which no browser will run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static/record", StaticFiles(directory=ASSETS))
    app.mount("/static/report", StaticFiles(directory=REPORT_ASSETS))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


async def health() -> dict[str, str]:
    """Report that the server is up. It needs no token."""
    return {"status": "ok"}


async def description(request: Request) -> JSONResponse:
    return JSONResponse(request.app.openapi())
