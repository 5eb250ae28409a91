"""Who is asking, and how a guest comes in."""

from dataclasses import dataclass
from importlib.metadata import version

from fastapi import APIRouter, Request, Response

from tertulia.engine.live.views import Role
from tertulia.engine.people import DEFAULT_AUTHOR
from tertulia.interfaces.web.access import (
    Acting,
    Anyone,
    Known,
    OwnedHome,
    OwnedRoom,
    TheSite,
    require_owner,
)
from tertulia.interfaces.web.bodies import Body
from tertulia.interfaces.web.rate_limit import ACT
from tertulia.store.invites import Invite

router = APIRouter(prefix="/api", tags=["people"])

VERSION = version("tertulia")


class Arrival(Body):
    """The name under which a guest joins. A guest's own link needs none."""

    name: str = ""


class Terms(Body):
    """Whether guests are shown the room's brief. If not, it is left out while there are any."""

    shares_brief: bool | None = None


@dataclass(frozen=True)
class OwnLink:
    path: str


@dataclass(frozen=True)
class Me:
    role: Role
    # The rooms that a guest may enter.
    rooms: list[str]
    first_run: bool
    version: str


@dataclass(frozen=True)
class InviteView:
    id: str
    path: str
    created: float
    guests: list[str]

    @classmethod
    def of(cls, invite: Invite, guests: list[str]) -> "InviteView":
        return cls(invite.id, f"/invite/{invite.secret}", invite.created, guests)


@dataclass(frozen=True)
class Invitation:
    room: str
    name: str
    personas: list[str]
    joined: bool
    # The owner's name, unless they have given none.
    host: str | None
    # The guest whose own link this is, if it is one.
    guest: str | None


@dataclass(frozen=True)
class Admission:
    room: str
    token: str


@router.get("/me")
async def show_me(visitor: Known, site: TheSite) -> Me:
    if visitor.is_owner:
        return Me("owner", [], await site.live_home.home.is_new(), VERSION)
    return Me("guest", list(visitor.seats), first_run=False, version=VERSION)


@router.get("/rooms/{room}/invites")
async def list_invites(live_home: OwnedHome, live: OwnedRoom) -> list[InviteView]:
    guests, names = await live_home.invites.guests_of(live.id), live.state.humans
    return [
        InviteView.of(
            invite, [*dict.fromkeys(names[g.human] for g in guests if g.invite == invite.id)]
        )
        for invite in await live_home.invites.of(live.id)
    ]


@router.post("/rooms/{room}/invites", status_code=201)
async def create_invite(
    live_home: OwnedHome, live: OwnedRoom, terms: Terms | None = None
) -> InviteView:
    return InviteView.of(
        await live_home.invite(live, shares_brief=terms.shares_brief if terms else None), []
    )


@router.post("/rooms/{room}/people/{person}/link", status_code=201)
async def create_own_link(member: Acting, site: TheSite, person: str) -> OwnLink:
    """Make a link that lets a guest in once more. They or the owner may ask for it."""
    require_owner(member.guest in (None, person))
    return OwnLink(f"/invite/{await site.live_home.invites.link_for(member.live.id, person)}")


@router.delete("/rooms/{room}/invites/{invite}", status_code=204)
async def revoke_invite(live_home: OwnedHome, live: OwnedRoom, invite: str) -> None:
    """Revoke an invite. Everyone who came by it loses access at once."""
    await live_home.revoke(live, invite)


@router.get("/invites/{secret}")
async def show_invitation(visitor: Anyone, site: TheSite, secret: str) -> Invitation:
    guest = next(iter(await site.live_home.invites.bearers([secret])), None)
    live = await site.live_home.enter((guest or await site.live_home.invites.find(secret)).room)
    personas = [persona.card.name for persona in live.state.cast.personas]
    seat, host = visitor.seats.get(live.id), live.room.people.owner[1]
    return Invitation(
        *(live.id, live.room.name, personas),
        joined=visitor.is_owner or (seat == guest.human if guest else seat is not None),
        host=None if host == DEFAULT_AUTHOR else host,
        guest=live.state.humans[guest.human] if guest else None,
    )


@router.post("/invites/{secret}", status_code=201)
async def accept_invite(
    request: Request, response: Response, site: TheSite, secret: str, arrival: Arrival
) -> Admission:
    """Accept an invite. The guest's token is returned, and also set as a cookie."""
    if guests := await site.live_home.invites.bearers([secret]):
        room, token = guests[0].room, await site.live_home.invites.redeem(secret)
    else:
        invite = await site.live_home.invites.find(secret)
        site.allowances.spend(invite.id, ACT)
        room, token = invite.room, await site.live_home.admit(invite, arrival.name)
    site.credentials.remember_guest(request, response, room, token)
    return Admission(room, token)
