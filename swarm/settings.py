"""What a user can set for a run."""

import os
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Struct

from lean_project.errors import BadInput

MOST_WORKERS = 256

Dollars = Annotated[float, msgspec.Meta(ge=0, le=1e6)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    theorems: tuple[str, ...] = ()  # only the holes of these declarations
    seed: int = 0
    timeout: float | None = None  # seconds for each file; by default it grows with the number of holes
    heartbeats: int | None = None  # for each file; with one worker, such a run repeats exactly
    workers: int | None = None  # by default, one for each core
    ray: str | None = None  # `local`, `auto` or the address of a cluster's head
    output: str | None = None  # write here, not in place
    write: bool = True
    library: str | None = None  # by default, the one under SWARM_HOME
    use_library: bool = True
    adapter: str = "default"
    symbolic: bool = True
    polish: bool = True
    repair: bool = False  # proofs that do not compile are holes too
    allowed_axioms: tuple[str, ...] = ()
    checkout: str | None = None  # for `bench`: the paths are splits of a LeanDojo dataset about this folder
    search_services: tuple[str, ...] = ()  # loogle or leansearch, with =URL for a server of the user's own
    model: str | None = None
    policy: str | None = None  # its name at `base_url`, or `off`; by default the adapter's runs in process
    base_url: str | None = None
    api: Literal["responses", "chat"] | None = None
    tools: bool = True  # whether the model calls them
    price: tuple[Dollars, Dollars] | None = None  # for a million tokens in, and out
    role_models: dict[str, str] = {}
    codex: bool = False
    agents: int | None = None  # at most
    max_cost: Dollars | None = None
    max_tokens: int | None = None
    hints: tuple[str, ...] = ()
    read_project_settings: bool = True  # a project's swarm.toml sets what is left at its default here

    @classmethod
    def given(cls, values: Mapping[str, object]) -> "Settings":
        try:
            return msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            raise BadInput(f"bad setting: {error}") from error

    @property
    def has_agents(self) -> bool:
        return bool(self.model) or self.codex

    @property
    def worker_count(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.workers or cores or 1
