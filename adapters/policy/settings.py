"""The settings that both policy methods have. defaults.toml explains each."""

from typing import Annotated

import msgspec

from adapters.methods.registry import Count, Method

Amount = Annotated[int, msgspec.Meta(ge=0)]
Rate = Annotated[float, msgspec.Meta(gt=0, le=1)]


class PolicySettings(Method, frozen=True):
    model: str
    rank: int
    layers: int
    actions: int
    characters: int
    sft_epochs: Amount
    sft_rate: Rate
    tasks: Count
    group: Annotated[int, msgspec.Meta(ge=2)]
    rate: Rate
    epochs: Count
    batch: Count
    kl: Annotated[float, msgspec.Meta(ge=0)]
    horizon: Amount
