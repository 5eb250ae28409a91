"""The pages. All are one shell, whose scripts use the API like any other program."""

from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse

from tertulia.interfaces.web.access import Known, TheSite, looking, owned
from tertulia.interfaces.web.routes.people import VERSION
from tertulia.interfaces.web.templating import html_page
from tertulia.languages.catalogues import ENGLISH, languages, server_english, translator


async def _sign_in(request: Request, site: TheSite, token: str | None = None) -> None:
    """Trade a token in the address for a cookie, and take it out of the address bar."""
    if token is None:
        return
    if not site.credentials.redeem(token) and not site.credentials.is_owner(request):
        raise HTTPException(401, "That token is wrong. Open the link that `tertulia` printed.")
    signed_in = Response()
    site.credentials.remember_owner(request, signed_in)
    onward = {
        "Location": quote(request.scope["path"]),
        "Set-Cookie": signed_in.headers["set-cookie"],
    }
    raise HTTPException(303, "You are signed in.", onward)


router = APIRouter(include_in_schema=False, dependencies=[Depends(_sign_in)])


def _shell(request: Request) -> Response:
    return html_page(request, "app.html", version=VERSION)


@router.get("/words/{language}")
def words(language: str) -> dict[str, object]:
    """The pages' words in a language. It needs no token, as an invited person has none yet."""
    say = translator(language)
    return {
        "language": say.language,
        "languages": languages(),
        "words": say.for_pages(),
        "server_english": {} if say.language == ENGLISH else server_english(),
    }


@router.get("/")
async def front_page(request: Request, visitor: Known) -> Response:
    for room in visitor.seats:
        return RedirectResponse(f"/rooms/{room}", 303)
    return _shell(request)


@router.get("/welcome", dependencies=[Depends(owned)])
@router.get("/settings", dependencies=[Depends(owned)])
@router.get("/lab", dependencies=[Depends(owned)])
@router.get("/measure", dependencies=[Depends(owned)])
@router.get("/measure/pairs", dependencies=[Depends(owned)])
@router.get("/rooms/{room}/review", dependencies=[Depends(owned)])
@router.get("/casts", dependencies=[Depends(owned)])
@router.get("/casts/{name}", dependencies=[Depends(owned)])
@router.get("/rooms/{room}", dependencies=[Depends(looking)])
@router.get("/rooms/{room}/councils/{number}", dependencies=[Depends(looking)])
async def page(request: Request) -> Response:
    return _shell(request)


@router.get("/invite/{secret}")
async def invite_page(request: Request, site: TheSite, secret: str) -> Response:
    if not await site.live_home.invites.bearers([secret]):
        await site.live_home.invites.find(secret)
    return _shell(request)
