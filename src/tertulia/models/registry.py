"""From a model's name to the model. Only a name that the user gave ever becomes a call."""

import os
import re
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path

from tertulia.errors import InputError
from tertulia.models.base import Model
from tertulia.models.config import read_config, update_config
from tertulia.models.embedded.sources import BUILT_IN, check_name, is_downloaded
from tertulia.models.hosted.providers import PROVIDERS, Provider
from tertulia.models.options import ModelOptions, Server
from tertulia.room.settings import DEFAULT_MODEL

LOCAL = "local"


def is_embedded(spec: str) -> bool:
    return spec.startswith(f"{LOCAL}:")


def redirected_providers() -> tuple[str, ...]:
    return tuple(
        name for name, known in PROVIDERS.items() if any(map(os.environ.get, known.url_variables))
    )


class Registry:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = read_config(path)
        self._models: dict[str, Model] = {}

    @property
    def default(self) -> str:
        """For a new room. A key in the environment chooses nothing."""
        return os.environ.get("TERTULIA_MODEL") or self.config.default or DEFAULT_MODEL

    def choices(self) -> dict[str, str]:
        """Each kind of model that can be named, and whether it is ready."""
        local = {
            f"{LOCAL}:{name}": "downloaded" if is_downloaded(name) else "downloads on first use"
            for name in BUILT_IN
        }
        local[f"{LOCAL}:PATH.gguf"] = "any GGUF file"
        local[f"{LOCAL}:OWNER/REPO"] = "a Hugging Face repository"
        hosted = {f"{name}:NAME": _readiness(provider) for name, provider in PROVIDERS.items()}
        servers = {f"{name}:NAME": server.url for name, server in self.config.servers.items()}
        return local | hosted | servers

    def check(self, spec: str) -> str:
        """The name to store. It uses no network."""
        if spec in self._models:
            return spec
        provider, _, name = (part.strip() for part in spec.partition(":"))
        provider = provider.lower()
        known = [LOCAL, *PROVIDERS, *self.config.servers]
        if provider not in known or not name:
            guess = get_close_matches(provider, known, 1) if name else []
            raise InputError(
                f"Unknown model “{spec}”. "
                + (f"Did you mean “{guess[0]}:{name}”? " if guess else "")
                + f"Write PROVIDER:NAME, where PROVIDER is one of {', '.join(known)}."
            )
        return f"{provider}:{check_name(name) if provider == LOCAL else name}"

    def get(self, spec: str) -> Model:
        if spec not in self._models:
            provider, _, name = self.check(spec).partition(":")
            self._models[spec] = self._build(provider, name)
        return self._models[spec]

    def add(self, model: Model) -> None:
        """Answer to this model's name with this very object."""
        self._models[model.spec] = model

    def set_default(self, spec: str) -> None:
        self._update((), {"default": self.check(spec)})

    def set_options(self, spec: str, **options: float | None) -> None:
        self._update(("models", self.check(spec)), dict(options))

    def add_server(self, name: str, server: Server) -> None:
        if name in (LOCAL, *PROVIDERS) or not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
            raise InputError(
                f"“{name}” cannot name a server. Use lower-case letters, digits and hyphens, "
                "and not a built-in provider's name."
            )
        if not re.fullmatch(r"https?://[^\s/@?]+(/[^\s?]*)?", server.url):
            raise InputError("The URL must look like http://HOST:PORT/v1, with no key in it.")
        if server.key_variable and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", server.key_variable):
            raise InputError("Give the name of the variable that holds the key, never the key.")
        self._update(("servers", name), asdict(server))

    async def close(self) -> None:
        for model in self._models.values():
            await model.close()

    def _update(self, table: tuple[str, ...], values: dict[str, object]) -> None:
        update_config(self.path, table, values)
        self.config = read_config(self.path)

    def _build(self, provider: str, name: str) -> Model:
        options = self.config.models.get(f"{provider}:{name}", ModelOptions())
        # Each kind has heavy imports that the other does not need.
        if provider == LOCAL:
            from tertulia.models.embedded.model import EmbeddedModel

            return EmbeddedModel(name, options)
        from tertulia.models.hosted.model import HostedModel

        return HostedModel(provider, name, options, self.config.servers.get(provider))


def _readiness(provider: Provider) -> str:
    variables = (*provider.url_variables, *provider.key_variables)
    if found := [variable for variable in variables if os.environ.get(variable)]:
        return f"uses {' and '.join(found)}"
    return f"needs {provider.key_variables[0]}" if provider.key_variables else provider.url
