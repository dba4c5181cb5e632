"""The tables of coordination.toml, and whether an adapter is one that the prover can run."""

import msgspec

from adapters.adapter import Adapter
from adapters.errors import AdapterError
from swarm.agents.policy import AgentPolicy
from swarm.lab.policy import LabPolicy
from swarm.schedule import SearchPolicy
from swarm.workers.explorer import ExplorerPolicy
from swarm.workers.generaliser import GeneraliserPolicy
from swarm.workers.indexer import PremisePolicy
from swarm.workers.instantiator import InstantiatorPolicy
from swarm.workers.invariants import InvariantPolicy
from swarm.workers.librarian import LibraryPolicy
from swarm.workers.modeller import ModellerPolicy
from swarm.workers.prover import ProverPolicy
from swarm.workers.refuter import RefuterPolicy
from swarm.workers.steps import steps_of

POLICIES: dict[str, type[msgspec.Struct]] = {
    "search": SearchPolicy,
    "prover": ProverPolicy,
    "lab": LabPolicy,
    "explorer": ExplorerPolicy,
    "generaliser": GeneraliserPolicy,
    "invariants": InvariantPolicy,
    "instantiator": InstantiatorPolicy,
    "modeller": ModellerPolicy,
    "refuter": RefuterPolicy,
    "premises": PremisePolicy,
    "library": LibraryPolicy,
    "agents": AgentPolicy,
}


def check_adapter(adapter: Adapter) -> None:
    for entry in steps_of(adapter):
        if entry.step.heartbeats < 1:
            raise AdapterError(f"the step {entry.name} must have at least one heartbeat")
    for name, policy in POLICIES.items():
        adapter.section(name, policy)
