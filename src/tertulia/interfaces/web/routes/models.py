"""Chooses the model for new rooms, and saves API keys, which are never sent back."""

from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter

from tertulia.interfaces.web.access import OwnedHome
from tertulia.interfaces.web.bodies import Body
from tertulia.interfaces.web.routes.jobs import JobView
from tertulia.models.discovery import Offer, discover
from tertulia.models.registry import EMBEDDED, embedded_default, is_on_disk

router = APIRouter(prefix="/api/models", tags=["models"])


class Choice(Body):
    """A model to use. With a `url`, its PROVIDER is a new name for that server."""

    model: str
    key: str | None = None
    url: str | None = None


class NewKey(Body):
    """A key to save. `name` is a model to try it on."""

    name: str
    key: str


@dataclass(frozen=True)
class EmbeddedView:
    model: str
    downloaded: bool


@dataclass(frozen=True)
class ProviderView:
    name: str
    title: str
    url: str
    needs_key: bool
    key: Literal["saved", "environment"] | None


@dataclass(frozen=True)
class Models:
    default: str
    # True if TERTULIA_MODEL decides the default, whatever is chosen here.
    fixed: bool
    embedded: list[EmbeddedView]
    providers: list[ProviderView]
    job: JobView | None


@router.get("")
async def list_models(live_home: OwnedHome) -> Models:
    models = live_home.home.models
    best_first = dict.fromkeys((embedded_default(), *EMBEDDED))
    embedded = [EmbeddedView(spec, is_on_disk(spec)) for spec in best_first]
    providers = [
        ProviderView(name, each.title, each.url, bool(each.key_variables), models.key_source(name))
        for name, each in models.providers.items()
    ]
    job = JobView.of(live_home.model_check) if live_home.model_check else None
    return Models(models.default, bool(models.fixed), embedded, providers, job)


@router.get("/found")
async def find_models(live_home: OwnedHome) -> list[Offer]:
    """List what local servers and keys in the environment offer, best first. No key is used."""
    return await discover(live_home.home.models)


@router.put("/default", status_code=202)
async def choose_model(live_home: OwnedHome, choice: Choice) -> JobView:
    """Fetch or check a model. Nothing is saved unless it answers."""
    return JobView.of(await live_home.choose_model(choice.model, choice.key, choice.url))


@router.put("/keys/{provider}", status_code=202)
async def save_key(live_home: OwnedHome, provider: str, new: NewKey) -> JobView:
    """Save a key, if the named model answers with it. The default model is unchanged."""
    spec = f"{provider}:{new.name}"
    return JobView.of(await live_home.choose_model(spec, new.key, None, as_default=False))


@router.delete("/keys/{provider}", status_code=204)
async def forget_key(live_home: OwnedHome, provider: str) -> None:
    live_home.home.models.forget_key(provider)
