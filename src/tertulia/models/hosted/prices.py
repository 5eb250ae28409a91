"""Prices, and windows from the list bundled with genai-prices, which is never updated online."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tertulia.models.base import Usage
from tertulia.models.config import ModelOptions


class Rates(NamedTuple):
    """A server's own prices, in dollars a token, for prompts of `least_input` tokens or more."""

    least_input: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    a_call: float

    def cost(self, usage: Usage) -> float:
        plain = max(0, usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens)
        return (
            plain * self.input
            + usage.output_tokens * self.output
            + usage.cached_tokens * (self.cache_read or self.input)
            + usage.cache_write_tokens * max(self.cache_write, self.input)
            + self.a_call
        )


def cost(
    price_list: str | None, name: str, options: ModelOptions, rates: Sequence[Rates], usage: Usage
) -> float | None:
    """A call's cost at the user's prices where given, or else the server's, or else the list's."""
    dollars, unpriced = 0.0, usage
    if options.input_price is not None:
        dollars += usage.input_tokens * options.input_price / 1e6
        unpriced = Usage(output_tokens=usage.output_tokens)
    if options.output_price is not None:
        dollars += usage.output_tokens * options.output_price / 1e6
        unpriced = replace(unpriced, output_tokens=0)
    if options.input_price is not None and options.output_price is not None:
        return dollars
    if costs := [each.cost(unpriced) for each in rates if each.least_input <= usage.input_tokens]:
        return dollars + max(costs)
    listed = _look_up(price_list, name, unpriced)
    return dollars + listed[0] if listed else None


def listed_window(price_list: str | None, name: str) -> int | None:
    listed = _look_up(price_list, name, Usage())
    return listed[1] if listed else None


def _look_up(price_list: str | None, name: str, usage: Usage) -> tuple[float, int | None] | None:
    if price_list is None:
        return None
    import genai_prices  # Takes most of a second.

    counts = genai_prices.Usage(
        # The library raises if a server reports more cached tokens than input.
        input_tokens=max(usage.input_tokens, usage.cached_tokens + usage.cache_write_tokens),
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    try:
        price = genai_prices.calc_price(
            counts, name.removeprefix("models/"), provider_id=price_list
        )
    except LookupError:
        is_route = price_list == "openrouter" and ":" in name
        return _look_up(price_list, name.rpartition(":")[0], usage) if is_route else None
    return float(price.total_price), price.model.context_window
