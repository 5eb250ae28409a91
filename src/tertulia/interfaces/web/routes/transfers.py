"""Imports and exports character cards, transcripts and archives."""

import asyncio

from fastapi import APIRouter, Request, Response

from tertulia.engine import transfers
from tertulia.errors import NotFound
from tertulia.exchange.casts.cards.containers import CardFormat, media_type
from tertulia.exchange.casts.cards.originals import Imported
from tertulia.exchange.transcripts.reading import Choices
from tertulia.exchange.transcripts.unpacking import transcript_text
from tertulia.interfaces.web.access import Looking, OwnedHome, TheSite
from tertulia.interfaces.web.bodies import RAW_BODY, Text, download

router = APIRouter(prefix="/api", tags=["transfers"])


@router.post("/imports", status_code=201, openapi_extra=RAW_BODY)
async def import_room(
    live_home: OwnedHome,
    request: Request,
    name: Text = "import",
    conversation: Text | None = None,
    speakers: Text | None = None,
    people: Text | None = None,
) -> transfers.Arrival:
    """Make a room from the transcript or archive in the body. `name` is its file's name."""
    text = await asyncio.to_thread(transcript_text, await request.body(), name)
    choices = Choices(conversation, speakers, people)
    return await transfers.import_room(live_home.home, text, name, choices=choices)


@router.post("/cards", status_code=201, openapi_extra=RAW_BODY)
async def import_card(
    live_home: OwnedHome, request: Request, name: Text = "card", cast: Text | None = None
) -> Imported:
    """Import the character card in the body into `cast`, or into a new cast."""
    return await asyncio.to_thread(
        live_home.home.original_cards.import_files, [(name, await request.body())], cast
    )


@router.get("/casts/{name}/cards/{index}", response_class=Response)
def export_card(
    live_home: OwnedHome, name: str, index: int, format: CardFormat = "png"
) -> Response:
    """Download a persona as a character card. `index` counts from 0."""
    for each in live_home.home.saved_casts.load(name).personas[index:][:1]:
        return download(
            live_home.home.original_cards.card_file(each, format), each.card.name, format
        )
    raise NotFound("This cast has no such persona.")


@router.get("/rooms/{room}/avatars/{persona}", response_class=Response)
async def show_avatar(member: Looking, site: TheSite, persona: str) -> Response:
    """Send a persona's picture, without the private card that it carried."""
    for each in member.live.state.cast.personas:
        original_cards = site.live_home.home.original_cards
        if each.card.id == persona and (
            picture := await asyncio.to_thread(original_cards.picture, each)
        ):
            return Response(picture, media_type=media_type(picture))
    raise NotFound("This persona has no picture.")
