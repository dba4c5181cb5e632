from typing import Literal

from msgspec import Struct


class Hit(Struct, frozen=True):
    name: str
    statement: str
    source: Literal["file", "import", "library", "loogle", "leansearch"]
