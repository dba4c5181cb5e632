"""The `[agents]` table of an adapter's coordination.toml."""

import math
from typing import Annotated

import msgspec

Count = Annotated[int, msgspec.Meta(ge=1)]
Seconds = Annotated[float, msgspec.Meta(gt=0)]


class Role(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    instructions: str = ""


class AgentPolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # The first agent takes the first role, and so on. The last role is repeated.
    roles: Annotated[tuple[Role, ...], msgspec.Meta(min_length=1)] = (Role("prover"),)
    # Search has this long to itself, at most, before any token is spent.
    first_pass_seconds: Annotated[float, msgspec.Meta(ge=0)] = 15
    first_pass_hole_seconds: Annotated[float, msgspec.Meta(ge=0)] = 3
    first_routes: Count = 1  # agents that start on one hole, until one of them has a sketch accepted
    # A goal is stuck when nothing beneath it has been proved for this long, or this many checks of it have failed.
    stuck_seconds: Seconds = 180
    stuck_failures: Count = 6
    # A stuck goal takes a second agent. Stuck twice over, it is hard, and takes as many as this, each on its own route.
    routes: Count = 3
    claim_seconds: Seconds = 600  # since its holder's last call
    auto_seconds: Seconds = 20
    check_seconds: Annotated[float, msgspec.Meta(ge=0)] = (
        5  # how long `check` waits for search to close the gaps of a sketch
    )
    repairs: Annotated[int, msgspec.Meta(ge=0)] = 2  # of one whole proof, before a new one is sampled
    messages: Count = 10  # from one agent in ten minutes
    recalled: Count = 3

    def first_pass(self, holes: int, whole: float = math.inf) -> float:
        """Never more than a third of the file's `whole` time."""
        return min(self.first_pass_seconds + self.first_pass_hole_seconds * holes, whole / 3)

    def role(self, index: int) -> Role:
        return self.roles[min(index, len(self.roles) - 1)]
