"""What a user may tell us about a model or a server, in the home's `models.toml`."""

from dataclasses import dataclass

LEAST_WINDOW = 1024


@dataclass(frozen=True)
class ModelOptions:
    window: int | None = None
    # US dollars for a million tokens.
    input_price: float | None = None
    output_price: float | None = None
    temperature: float | None = None
    # For chat templates that have no system role.
    fold_system: bool = False

    def __post_init__(self) -> None:
        if self.window is not None and self.window < LEAST_WINDOW:
            raise ValueError(f"the window must be at least {LEAST_WINDOW} tokens")
        if min(self.input_price or 0, self.output_price or 0, self.temperature or 0) < 0:
            raise ValueError("prices and the temperature cannot be negative")


@dataclass(frozen=True)
class Server:
    """A server that speaks Chat Completions. Its key is never in this file."""

    url: str
    key_variable: str | None = None
