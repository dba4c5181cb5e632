"""A search of a file before its turn has come, and what that leaves for the turn."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from adapters.adapter import Adapter

if TYPE_CHECKING:
    from swarm.resume.past import PastFile

SHARE_BEFORE_IMPORTS = 3 / 4  # the rest is for what the imports' new proofs make possible


@dataclass(frozen=True)
class Preview:
    seconds: Callable[[float, int], float]  # of search, given the file's whole time and its number of holes
    may_finish: bool  # its imports are as they will stay, so with no goal left open it is judged and written at once

    @classmethod
    def before_imports(cls) -> "Preview":
        return cls(lambda whole, holes: whole * SHARE_BEFORE_IMPORTS, may_finish=False)

    @classmethod
    def before_agents(cls, adapter: Adapter, has_timeout: bool, may_finish: bool) -> "Preview":
        from swarm.agents.policy import AgentPolicy

        policy = adapter.section("agents", AgentPolicy)
        return cls(lambda whole, holes: policy.first_pass(holes, whole if has_timeout else math.inf), may_finish)


@dataclass
class Postponed(Exception):
    """Ends a preview. Nothing has been written."""

    seconds: float = 0  # of search
    has_results: bool = False  # some goal is proved or refuted


@dataclass(frozen=True)
class HeadStart:
    past: "PastFile"
    seconds: float  # taken off the file's time
    has_results: bool
    is_all: bool = False  # the run is ending, so the file gets no more search
