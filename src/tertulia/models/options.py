"""What a user may tell us about a model or a server, in the home's settings file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelOptions:
    window: int | None = None
    # US dollars for a million tokens.
    input_price: float | None = None
    output_price: float | None = None
    temperature: float | None = None
    # For chat templates that have no system role.
    fold_system: bool = False


@dataclass(frozen=True)
class Server:
    """A server that speaks Chat Completions. Its key stays in the environment."""

    url: str
    key_variable: str | None = None
