"""The replies of Swarm/Premises.lean."""

from msgspec import Struct


class Entry(Struct, frozen=True, rename="camel"):
    """A theorem or a goal, as the premise ranking sees it."""

    name: str
    features: tuple[int, ...]
    words: str = ""
    premises: tuple[str, ...] = ()  # those that its proof uses
    is_simp: bool = False


class Module(Struct, frozen=True):
    name: str
    fingerprint: str
    size: int
