"""The providers that need no setup but a key. Cheap to import."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Provider:
    title: str
    url: str
    # In each of these, the first variable that is set wins.
    key_variables: tuple[str, ...] = ()
    url_variables: tuple[str, ...] = ()
    # Its name in genai-prices.
    price_list: str | None = None
    # Assumed for a model that the price list does not know.
    window: int = 32_768
    open_models: bool = False
    protocol: Literal["completions", "messages"] = "completions"


PROVIDERS: dict[str, Provider] = {
    "openai": Provider(
        "OpenAI",
        "https://api.openai.com/v1",
        key_variables=("OPENAI_API_KEY",),
        url_variables=("OPENAI_BASE_URL",),
        price_list="openai",
        window=128_000,
    ),
    "anthropic": Provider(
        "Anthropic",
        "https://api.anthropic.com",
        key_variables=("ANTHROPIC_API_KEY",),
        url_variables=("ANTHROPIC_BASE_URL",),
        price_list="anthropic",
        window=200_000,
        protocol="messages",
    ),
    "gemini": Provider(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        url_variables=("GEMINI_BASE_URL",),
        price_list="google",
        window=128_000,
    ),
    "deepseek": Provider(
        "DeepSeek",
        "https://api.deepseek.com",
        key_variables=("DEEPSEEK_API_KEY",),
        url_variables=("DEEPSEEK_BASE_URL",),
        price_list="deepseek",
        window=64_000,
    ),
    "openrouter": Provider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        key_variables=("OPENROUTER_API_KEY",),
        url_variables=("OPENROUTER_BASE_URL",),
        price_list="openrouter",
        open_models=True,
    ),
    "ollama": Provider(
        "Ollama",
        "http://127.0.0.1:11434/v1",
        url_variables=("OLLAMA_BASE_URL", "OLLAMA_HOST"),
        # Its smallest default. Past its window it drops text and reports nothing.
        window=4_096,
        open_models=True,
    ),
}
