"""Who is asking, and how a guest comes in."""

from dataclasses import dataclass
from importlib.metadata import version

from fastapi import APIRouter, Request, Response

from tertulia.exchange.views import Role
from tertulia.store.invites import Invite
from tertulia.web.access import Anyone, Known, OwnedLobby, OwnedRoom, TheSite
from tertulia.web.allowance import ACT
from tertulia.web.bodies import Body

router = APIRouter(prefix="/api", tags=["people"])

VERSION = version("tertulia")


class Arrival(Body):
    name: str


@dataclass(frozen=True)
class Me:
    role: Role
    # Those that a guest may enter.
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


@dataclass(frozen=True)
class Admission:
    room: str
    token: str


@router.get("/me")
async def show_me(visitor: Known, site: TheSite) -> Me:
    if visitor.is_owner:
        return Me("owner", [], await site.lobby.home.is_new(), VERSION)
    return Me("guest", list(visitor.seats), first_run=False, version=VERSION)


@router.get("/rooms/{room}/invites")
async def list_invites(lobby: OwnedLobby, live: OwnedRoom) -> list[InviteView]:
    guests, names = await lobby.invites.guests_of(live.id), live.state.humans
    return [
        InviteView.of(invite, [names[each.human] for each in guests if each.invite == invite.id])
        for invite in await lobby.invites.of(live.id)
    ]


@router.post("/rooms/{room}/invites", status_code=201)
async def create_invite(lobby: OwnedLobby, live: OwnedRoom) -> InviteView:
    return InviteView.of(await lobby.invite(live), [])


@router.delete("/rooms/{room}/invites/{invite}", status_code=204)
async def revoke_invite(lobby: OwnedLobby, live: OwnedRoom, invite: str) -> None:
    """Everyone who came by it is out at once."""
    await lobby.revoke(live, invite)


@router.get("/invites/{secret}")
async def show_invitation(visitor: Anyone, site: TheSite, secret: str) -> Invitation:
    live = await site.lobby.enter((await site.lobby.invites.find(secret)).room)
    personas = [persona.card.name for persona in live.state.cast.personas]
    joined = visitor.is_owner or live.id in visitor.seats
    return Invitation(live.id, live.room.name, personas, joined)


@router.post("/invites/{secret}", status_code=201)
async def accept_invite(
    request: Request, response: Response, site: TheSite, secret: str, arrival: Arrival
) -> Admission:
    """The token is also set as a cookie."""
    invite = await site.lobby.invites.find(secret)
    site.allowances.spend(invite.id, ACT)
    token = await site.lobby.admit(invite, arrival.name)
    site.credentials.remember_guest(request, response, invite.room, token)
    return Admission(invite.room, token)
