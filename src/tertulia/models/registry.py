"""Finds a model by its name. Only a name that the user gave ever becomes a call."""

import os
import re
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from tertulia.errors import InputError
from tertulia.models.base import Model
from tertulia.models.call_limiter import CallLimiter, limit_for
from tertulia.models.caller import Caller
from tertulia.models.config import ModelConfig, ModelOptions, Server, read_config, update_config
from tertulia.models.embedded.sources import BUILT_IN, check_name, is_downloaded
from tertulia.models.hosted.endpoint import address, find_provider, first_set
from tertulia.models.hosted.providers import PROVIDERS, Provider
from tertulia.models.keys import SavedKey, read_keys, update_keys
from tertulia.models.probe import probe
from tertulia.room.settings import DEFAULT_MODEL
from tertulia.room.signals import Viewer

LOCAL = "local"
EMBEDDED = tuple(f"{LOCAL}:{name}" for name in BUILT_IN)
_LEAST_GIGABYTES = {DEFAULT_MODEL: 5, f"{LOCAL}:smollm2-1.7b": 3.8, f"{LOCAL}:smollm2-360m": 0}


def is_embedded(spec: str) -> bool:
    return spec.startswith(f"{LOCAL}:")


def embedded_default() -> str:
    """The best built-in model that leaves this computer memory for other programs."""
    import psutil

    gigabytes = psutil.virtual_memory().total / 1e9
    return next(spec for spec, least in _LEAST_GIGABYTES.items() if gigabytes >= least)


def is_on_disk(spec: str) -> bool:
    """Whether it is an embedded model that can start without a download."""
    return is_embedded(spec) and is_downloaded(spec.partition(":")[2])


def redirected_providers() -> tuple[str, ...]:
    return tuple(
        name for name, known in PROVIDERS.items() if any(map(os.environ.get, known.url_variables))
    )


class Registry:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._keys = path.with_name("keys.json")
        self._limiters: dict[str, CallLimiter] = {}
        self._models: dict[str, Model] = {}
        # The options that each hosted model was built with.
        self._options: dict[str, ModelOptions] = {}
        self._added: set[str] = set()
        # Models whose key, server or options have changed. A turn may still be using one.
        self._retired: list[Model] = []

    @property
    def config(self) -> ModelConfig:
        """The config, read anew each time, as a command may change it while a server runs."""
        return read_config(self.path)

    @property
    def providers(self) -> dict[str, Provider]:
        servers = self.config.servers
        return {name: find_provider(name, servers.get(name)) for name in (*PROVIDERS, *servers)}

    @property
    def fixed(self) -> str | None:
        return os.environ.get("TERTULIA_MODEL") or None

    @property
    def default(self) -> str:
        """The model for a new room. A key in the environment does not choose one."""
        return self.fixed or self.config.default or embedded_default()

    def choices(self) -> dict[str, str]:
        """Each kind of model that can be named, and whether it is ready."""
        local = {
            spec: "downloaded" if is_on_disk(spec) else "downloads on first use"
            for spec in EMBEDDED
        }
        local[f"{LOCAL}:PATH.gguf"] = "any GGUF file"
        local[f"{LOCAL}:OWNER/REPO"] = "a Hugging Face repository"
        hosted = {f"{name}:NAME": self._readiness(name) for name in PROVIDERS}
        servers = {f"{name}:NAME": server.url for name, server in self.config.servers.items()}
        return local | hosted | servers

    def key_source(self, name: str) -> Literal["environment", "saved"] | None:
        """Where the key that this provider would be sent comes from."""
        provider, saved = self.providers[name], read_keys(self._keys).get(name)
        if first_set(provider.key_variables)[0]:
            return "environment"
        return "saved" if saved and saved.url == address(provider) else None

    def check(self, spec: str) -> str:
        """Validates a model's name without the network, and returns the form to store."""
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

    def is_chosen(self, spec: str, beside: str | None = None) -> bool:
        """Whether the user has chosen this model's provider, counting the model `beside` it."""
        provider, config = _provider_of(spec), self.config
        if is_embedded(spec):
            # Any other name would download a stranger's model.
            return spec in (*EMBEDDED, self.default, beside, *config.models) or is_on_disk(spec)
        stays_here = provider == "ollama" and not spec.endswith("cloud")
        in_use = map(_provider_of, [self.default, beside or "", *self._added, *config.models])
        set_up = (*config.allowed, *config.servers, *read_keys(self._keys))
        return stays_here or provider in (*in_use, *set_up)

    def allow(self, provider: str) -> None:
        if provider not in self.providers:
            raise InputError(f"“{provider}” is not one of {', '.join(self.providers)}.")
        update_config(self.path, (), {"allowed": sorted({*self.config.allowed, provider})})

    def get(self, spec: str) -> Model:
        if spec in self._models and spec in self._options and spec not in self._added:
            now = self.config.models.get(spec, ModelOptions())
            if now != self._options[spec]:
                self._retired.append(self._models.pop(spec))
        if spec not in self._models:
            provider, _, name = self.check(spec).partition(":")
            self._models[spec] = self._build(provider, name)
        return self._models[spec]

    def add(self, model: Model) -> None:
        """Registers a model object under its own name."""
        self._models[model.spec] = model
        self._added.add(model.spec)

    async def choose(
        self, spec: str, key: str | None, url: str | None, show: Viewer, *, as_default: bool = True
    ) -> None:
        """Tries a model, and once it has answered saves its key, its URL and the choice."""
        if key or url:
            await self._connect(spec, key, url, show)
        else:
            await probe(self.get(self.check(spec)), Caller.unlogged(show))
        if as_default:
            self.set_default(spec)
        if (provider := _provider_of(self.check(spec))) in PROVIDERS:
            self.allow(provider)

    def forget_key(self, provider: str) -> None:
        update_keys(self._keys, provider, None)
        self._retire(provider)

    def set_default(self, spec: str) -> None:
        update_config(self.path, (), {"default": self.check(spec)})

    def set_options(self, spec: str, **options: float | None) -> None:
        update_config(self.path, ("models", self.check(spec)), dict(options))

    def add_server(self, name: str, server: Server) -> None:
        _check_server(name, server)
        update_config(self.path, ("servers", name), asdict(server))

    async def close(self) -> None:
        for model in (*self._models.values(), *self._retired):
            await model.close()

    async def _connect(self, spec: str, key: str | None, url: str | None, show: Viewer) -> None:
        from tertulia.models.hosted.model import HostedModel

        provider, _, name = (spec if url else self.check(spec)).partition(":")
        server = self.config.servers.get(provider)
        if url:
            _check_server(provider, server := Server(url, server.key_variable if server else None))
        if provider == LOCAL or not name:
            raise InputError("A key or a URL goes with a hosted model. Write PROVIDER:NAME.")
        saved = _checked_key(key, find_provider(provider, server)) if key else None
        options = self.config.models.get(f"{provider}:{name}", ModelOptions())
        trial = HostedModel(
            provider, name, options, server, saved or read_keys(self._keys).get(provider)
        )
        try:
            await probe(trial, Caller.unlogged(show))
        finally:
            await trial.close()
        if url and server:
            self.add_server(provider, server)
        if saved:
            update_keys(self._keys, provider, saved)
        self._retire(provider)

    def _retire(self, provider: str) -> None:
        stale = [spec for spec in self._models if spec.startswith(f"{provider}:")]
        self._retired += map(self._models.pop, stale)

    def _build(self, provider: str, name: str) -> Model:
        options = self.config.models.get(f"{provider}:{name}", ModelOptions())
        # Each kind has heavy imports that the other does not need.
        if provider == LOCAL:
            from tertulia.models.embedded.model import EmbeddedModel

            return EmbeddedModel(name, options)
        from tertulia.models.hosted.model import HostedModel

        server, saved = self.config.servers.get(provider), read_keys(self._keys).get(provider)
        self._options[f"{provider}:{name}"] = options
        limiter = self._limiters.setdefault(provider, CallLimiter(limit_for(provider)))
        return HostedModel(provider, name, options, server, saved, limiter)

    def _readiness(self, name: str) -> str:
        provider = PROVIDERS[name]
        variables = (*provider.url_variables, *provider.key_variables)
        found = [variable for variable in variables if os.environ.get(variable)]
        if self.key_source(name) == "saved":
            found.append("a saved key")
        if found:
            return f"uses {' and '.join(found)}"
        return f"needs {provider.key_variables[0]}" if provider.key_variables else provider.url


def _provider_of(spec: str) -> str:
    return spec.partition(":")[0]


def _check_server(name: str, server: Server) -> None:
    if name in (LOCAL, *PROVIDERS) or not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        raise InputError(
            f"“{name}” cannot name a server. Use lower-case letters, digits and hyphens, "
            "and not a built-in provider's name."
        )
    if not re.fullmatch(r"https?://[^\s/@?]+(/[^\s?]*)?", server.url):
        raise InputError("The URL must look like http://HOST:PORT/v1, with no key in it.")
    if server.key_variable and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", server.key_variable):
        raise InputError("Give the name of the variable that holds the key, never the key.")


def _checked_key(key: str, provider: Provider) -> SavedKey:
    if variable := first_set(provider.key_variables)[0]:
        raise InputError(
            f"{variable} is set, and comes before a saved key. "
            "Leave the key empty to use it, or unset it and start Tertulia again."
        )
    if not re.fullmatch(r"[!-~]+", key := key.strip()):
        raise InputError("The key holds a space or another character that no key has.")
    return SavedKey(key, address(provider))
