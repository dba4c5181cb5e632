"""What a call costs, from the user's settings or else the table that the genai-prices package ships."""

import genai_prices
import msgspec

from swarm.models.spec import ModelSpec

UNKNOWN_CONTEXT = 32_768


class Usage(msgspec.Struct, frozen=True):
    input: int = 0  # counts the cached tokens too
    output: int = 0
    cached: int = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output


def cost(spec: ModelSpec, usage: Usage) -> float | None:
    """Dollars, or None when the price is unknown."""
    cached = min(usage.cached, usage.input)
    if price := spec.price:
        cached_price = price.input if price.cached is None else price.cached
        return ((usage.input - cached) * price.input + cached * cached_price + usage.output * price.output) / 1e6
    listed = _listed(
        spec, genai_prices.Usage(input_tokens=usage.input, output_tokens=usage.output, cache_read_tokens=cached)
    )
    return float(listed.total_price) if listed else None


def context_window(spec: ModelSpec) -> int:
    listed = _listed(spec, genai_prices.Usage())
    return spec.context or (listed and listed.model.context_window) or UNKNOWN_CONTEXT


def _listed(spec: ModelSpec, usage: genai_prices.Usage) -> genai_prices.types.PriceCalculation | None:
    """A name alone says nothing of the price: the same weights cost something else at each provider."""
    try:
        return genai_prices.calc_price(usage, spec.name, provider_api_url=spec.url)
    except LookupError:
        return None
