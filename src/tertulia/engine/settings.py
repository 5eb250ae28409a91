"""Checks a change to a room's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from tertulia.errors import InputError
from tertulia.models.registry import Registry, is_embedded, redirected_providers
from tertulia.room import limits
from tertulia.room.cast import Cast
from tertulia.room.settings import Settings
from tertulia.room.staging import DIALS
from tertulia.room.toolset import for_whom
from tertulia.tools.config import ToolConfig


def changed(settings: Settings, changes: Mapping[str, Any], models: Registry) -> Settings:
    """Applies changes. None leaves a setting, "auto" frees a dial, "none" lifts the budget."""
    given = {key: value for key, value in changes.items() if value is not None}
    for key in given.keys() & {"model", "producer_model"}:
        given[key] = models.check(given[key])
    if "model" in given:
        given["redirected"] = redirected_providers()
    if brief := given.get("brief"):
        given["brief"] = limits.checked_text(brief, "The brief", limits.BRIEF_CHARACTERS)
    for dial in given.keys() & set(DIALS):
        level = str(given[dial])
        given[dial] = None if level == "auto" else int(level) if level.isdecimal() else -1
    if given.get("budget") == "none":
        given["budget"] = None
    if isinstance(servers := given.get("mcp"), str | list | tuple):
        listed = [servers] if isinstance(servers, str) else servers
        given["mcp"] = tuple(each for each in listed if each != "none")
    if "producer_model" in given:
        given.setdefault("producer", "model")
    settings = replace(settings, **_typed(given))
    if settings.producer == "model" and not settings.producer_model and settings.is_embedded:
        raise InputError(
            "The model producer needs a hosted model. Name one with --producer-model, "
            "or use --producer local."
        )
    return settings


def _typed(given: Mapping[str, Any]) -> dict[str, Any]:
    """Checks each value's type, as a stored value of the wrong type could not be read back."""
    for name, value in given.items():
        try:
            _adapter(name).validate_python(value, strict=True)
        except ValidationError as error:
            raise InputError(f"The setting {name}: {error.errors()[0]['msg']}.") from None
    return dict(given)


@cache
def _adapter(name: str) -> TypeAdapter[object]:
    return TypeAdapter(get_type_hints(Settings)[name])


def check_providers(cast: Cast, room_model: str | None, models: Registry) -> None:
    """Refuses a cast that names a provider the user has not chosen. A key is not consent."""
    for persona in cast.personas:
        if persona.model and not models.is_chosen(persona.model, room_model):
            provider = persona.model.partition(":")[0]
            if is_embedded(persona.model):
                raise InputError(
                    f"The cast would download {persona.model}, for {persona.card.name}. Take that "
                    "model out of the cast, or fetch it first with `tertulia models check`."
                )
            raise InputError(
                f"The cast would send this talk to {persona.model}, for {persona.card.name}, and "
                f"you have not chosen {provider}. Take that model out of the cast, or allow it "
                f"with `tertulia models allow {provider}`."
            )


def checked_grants(grants: Sequence[str], cast: Cast, config: ToolConfig) -> tuple[str, ...]:
    """The grants of MCP servers, with each persona's name as the cast spells it."""
    checked = []
    for whom, server in map(for_whom, grants):
        if server not in config.servers():
            raise InputError(
                f"No MCP server is called “{server}”. Add its file with `tertulia tools add FILE`, "
                "and then give the server's name."
            )
        checked.append(f"@{cast.card(whom).name}={server}" if whom else server)
    return tuple(dict.fromkeys(checked))


def check_servers(settings: Settings, cast: Cast) -> None:
    """Refuses to send a room to the vendor if it was begun on the user's own server."""
    specs = [settings.model, settings.producer_model, *(persona.model for persona in cast.personas)]
    in_use = {spec.partition(":")[0] for spec in specs if spec}
    for provider in in_use & set(settings.redirected) - set(redirected_providers()):
        raise InputError(
            f"This room was begun with {provider.upper()}_BASE_URL set, and now it is not. "
            "Set it again, or give --model to send the room elsewhere."
        )
