"""The `[policy]` table of an adapter. It names the weights, so one digest stands for harness and policy together."""

from typing import Annotated, Literal

import msgspec

from adapters import edits
from adapters.adapter import COORDINATION, Adapter
from adapters.edits import Change, Edit

TABLE = "policy"
Player = Literal["greedy", "sampled", "random", "expert"]


class Card(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    model: str = ""  # a name on the Hugging Face Hub, or a folder
    weights: Annotated[str, msgspec.Meta(pattern=r"\A(lora/[0-9a-f]{12})?\Z")] = ""  # within the adapter's folder
    rank: Annotated[int, msgspec.Meta(ge=1, le=512)] = 64
    layers: Annotated[int, msgspec.Meta(ge=0)] = 0  # how many learn, from the top; 0 is all
    actions: Annotated[int, msgspec.Meta(ge=1, le=500)] = 24  # in one episode
    characters: Annotated[int, msgspec.Meta(ge=0, le=8000)] = 600  # of each part of an observation
    player: Player = "greedy"


def card_of(adapter: Adapter) -> Card:
    return adapter.section(TABLE, Card)


def card_edit(title: str, card: Card) -> Edit:
    fields = msgspec.structs.asdict(card).items()
    texts = {key: msgspec.json.encode(value).decode() for key, value in fields}
    return Edit(title, tuple(Change("set", COORDINATION, text, f"{TABLE}.{key}") for key, text in texts.items()))


def played_by(adapter: Adapter, card: Card, player: Player) -> Adapter:
    return edits.apply(adapter, [card_edit("", msgspec.structs.replace(card, player=player))])
