import gc
import os

import pytest

from tertulia.models.config import ModelOptions
from tertulia.models.hosted.model import HostedModel
from tertulia.models.hosted.providers import PROVIDERS
from tests.provider_server import KEY, ProviderServer


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Every provider points here, so no test can reach a real one."""
    prefixes = (*(name.upper() for name in PROVIDERS), "GOOGLE", "TERTULIA")
    for variable in list(os.environ):
        if variable.startswith(prefixes) or variable.lower().endswith("_proxy"):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("TERTULIA_HOME", str(tmp_path / "home"))
    with ProviderServer() as server:
        for name, provider in PROVIDERS.items():
            url = server.origin if name == "anthropic" else server.url
            monkeypatch.setenv(provider.url_variables[0], url)
            if provider.key_variables:
                monkeypatch.setenv(provider.key_variables[0], KEY + name[:5].upper())
        yield server


@pytest.fixture
async def hosted():
    made = []

    def make(spec="openai:m", server=None, **options):
        made.append(HostedModel(*spec.split(":", 1), ModelOptions(**options), server))
        return made[-1]

    yield make
    for model in made:
        await model.close()
    gc.collect(1)
