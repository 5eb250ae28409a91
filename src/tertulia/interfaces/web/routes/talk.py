"""What people do in a room. A request returns once it is logged; its turn runs on without it."""

from dataclasses import dataclass
from typing import Annotated, Literal

import fastapi
from pydantic import Field

from tertulia.interfaces.web.access import Acting, Looking, TheSite, require_owner
from tertulia.interfaces.web.bodies import Body
from tertulia.room.events import Rating

router = fastapi.APIRouter(prefix="/api/rooms/{room}", tags=["talk"])


class Text(Body):
    text: str


class NewMessage(Text):
    nonce: Annotated[str, Field(pattern=r"^[!-~]{0,64}$")] = ""


class Again(Body):
    """A retry adds a turn, and answers an aside too. To regenerate replaces the last turn."""

    kind: Literal["retry", "regenerate"]


class Call(Body):
    kind: Literal["call"]
    personas: Annotated[list[str], Field(min_length=1)]


class Continue(Body):
    kind: Literal["continue"]
    turns: int = 2


class Name(Body):
    name: str


class Verdict(Body):
    rating: Rating | None


@dataclass(frozen=True)
class Sent:
    id: int
    notices: list[str]


@router.post("/messages", status_code=201)
async def send_message(member: Acting, site: TheSite, message: NewMessage) -> Sent:
    """Send a message. Sent again with the same nonce, it is not doubled."""
    sent = await member.say(message.text, message.nonce)
    if not member.guest:
        await site.live_home.name_after(member.live, sent)
    return Sent(sent, member.live.room.notices_for(message.text, member.you.id))


@router.put("/messages/{item}")
async def edit_message(member: Acting, item: int, message: Text) -> Sent:
    """Replace the last message, if it is yours, and take back its replies."""
    return Sent(
        await member.edit(item, message.text),
        member.live.room.notices_for(message.text, member.you.id),
    )


@router.post("/turns", status_code=204)
async def request_turn(
    member: Acting, turn: Annotated[Again | Call | Continue, fastapi.Body(discriminator="kind")]
) -> None:
    match turn:
        case Call():
            await member.call_on(turn.personas)
        case Continue():
            await member.let_continue(turn.turns)
        case Again(kind="retry"):
            await member.retry()
        case Again():
            require_owner(not member.guest)
            await member.regenerate()


@router.post("/stop", status_code=204)
async def stop_turn(member: Looking) -> None:
    await member.stop()


@router.post("/typing", status_code=204)
async def report_typing(member: Looking) -> None:
    """Report typing, which shows for four seconds and has the embedded model read ahead."""
    member.live.typed(member.you.id)


@router.put("/me", status_code=204)
async def change_name(member: Acting, new: Name) -> None:
    async with member.live.acting:
        await member.live.room.people.name_human(member.you.id, new.name)


@router.delete("/instructions/{instruction}", status_code=204)
async def remove_instruction(member: Acting, instruction: str) -> None:
    """End a standing instruction. A guest may end only their own."""
    await member.live.room.remove_instruction(instruction, member.guest)


@router.put("/ratings/{item}", status_code=204)
async def rate(member: Looking, item: int, verdict: Verdict) -> None:
    await member.live.room.rate(member.you.id, item, verdict.rating)
