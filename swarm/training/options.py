"""What the user asked of `swarm train` and `swarm adapter eval`."""

from typing import Literal

import msgspec

from adapters.report import Settings


class SubjectOptions(msgspec.Struct, frozen=True):
    """How each task is attempted and judged."""

    heartbeats: int
    timeout: float | None = None
    model: str | None = None
    base_url: str | None = None
    codex: bool = False
    agents: int = 0
    teacher: str | None = None
    runs: tuple[str, ...] = ()
    documents: str | None = None
    scoring: Literal["official", "exact"] = "official"
    tolerance: float = 0.0
    ray: str | None = None

    @property
    def is_repeatable(self) -> bool:
        return self.timeout is None and not self.agents

    def described(self) -> dict[str, str]:
        """For comparing two trainings. Addresses may change, and may hold a password."""
        values = msgspec.structs.asdict(self)
        return {name: str(value) for name, value in values.items() if name not in ("base_url", "ray")}


class TrainOptions(msgspec.Struct, frozen=True):
    paths: tuple[str, ...]
    out: str
    adapter: str | None
    settings: Settings
    subject: SubjectOptions
    workers: int | None  # by default, one for each core
    validation: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    splits: str | None = None
    stream: bool = False
    command: str = ""
