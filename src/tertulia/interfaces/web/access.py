"""Who may use a route. The server decides who is asking: no request names its own author."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from tertulia.engine.completions import Answer
from tertulia.engine.jobs import Jobs
from tertulia.engine.live.live_home import LiveHome
from tertulia.engine.live.live_room import LiveRoom
from tertulia.engine.live.member import Member
from tertulia.engine.results import Event
from tertulia.interfaces.web.credentials import Credentials
from tertulia.interfaces.web.rate_limit import ACT, LOOK, Allowances

_NOT_SIGNED_IN = "You are not signed in. Open the link that `tertulia` printed, or an invite link."
_FOR_A_PROGRAM = " A program sends Authorization: Bearer TOKEN."
_REVOKED = "Your invite has been revoked, or its room is gone. Ask the room's owner for a new link."


@dataclass(frozen=True)
class Site:
    live_home: LiveHome
    credentials: Credentials
    allowances: Allowances = field(default_factory=Allowances)
    completions: Jobs[Event, Answer] = field(default_factory=Jobs)


@dataclass(frozen=True)
class Visitor:
    is_owner: bool
    # Room -> the visitor's id there as a guest.
    seats: dict[str, str]


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


async def identify(request: Request, site: TheSite) -> Visitor:
    request.state.is_owner = site.credentials.is_owner(request)
    tokens = [] if request.state.is_owner else site.credentials.guest_tokens(request)
    guests = await site.live_home.invites.bearers(tokens) if tokens else []
    return Visitor(request.state.is_owner, {guest.room: guest.human for guest in guests})


Anyone = Annotated[Visitor, Depends(identify)]
# It only describes the scheme in OpenAPI.
_Described = Annotated[object, Depends(HTTPBearer(auto_error=False))]


async def known(request: Request, site: TheSite, visitor: Anyone, _: _Described = None) -> Visitor:
    if not visitor.is_owner and not visitor.seats:
        why = _NOT_SIGNED_IN + _FOR_A_PROGRAM
        if "x-tertulia" in request.headers or "text/html" in request.headers.get("accept", ""):
            why = _REVOKED if site.credentials.guest_tokens(request) else _NOT_SIGNED_IN
        raise HTTPException(401, why, {"WWW-Authenticate": "Bearer"})
    return visitor


Known = Annotated[Visitor, Depends(known)]


async def owned(visitor: Known, site: TheSite) -> LiveHome:
    require_owner(visitor.is_owner)
    return site.live_home


def require_owner(is_owner: bool) -> None:
    if not is_owner:
        raise HTTPException(403, "Only the owner can do that.")


OwnedHome = Annotated[LiveHome, Depends(owned)]


async def _owned_room(room: str, live_home: OwnedHome) -> LiveRoom:
    return await live_home.enter(room)


async def _member(room: str, visitor: Visitor, site: Site, cost: int) -> Member:
    guest = visitor.seats.get(room)
    if guest:
        site.allowances.spend(guest, cost)
    elif not visitor.is_owner:
        raise HTTPException(403, "You have no invite to this room. Ask its owner for one.")
    return Member(await site.live_home.enter(room), guest)


async def looking(room: str, visitor: Known, site: TheSite) -> Member:
    return await _member(room, visitor, site, LOOK)


async def _acting(room: str, visitor: Known, site: TheSite) -> Member:
    return await _member(room, visitor, site, ACT)


OwnedRoom = Annotated[LiveRoom, Depends(_owned_room)]
# The owner, or a guest of that room. Acting uses more of a guest's rate limit than looking.
Looking = Annotated[Member, Depends(looking)]
Acting = Annotated[Member, Depends(_acting)]
