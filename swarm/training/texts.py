"""What models are told in training, from texts.toml."""

from pathlib import Path

import msgspec


class Texts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    answering: str
    proving_guide: str


TEXTS = msgspec.toml.decode(Path(__file__).with_name("texts.toml").read_bytes(), type=Texts)
