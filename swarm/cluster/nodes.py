"""The cluster's nodes as the coordinator sees them. Only this module calls a node's actor."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any

import anyio
import ray
from anyio.abc import TaskGroup
from ray._private.state import available_resources_per_node
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from lean_project.cache import Report
from lean_project.document import Document
from lean_project.errors import EnvironmentFailure
from lean_project.lake import FileSetup
from lean_project.pool import ServerPool
from lean_project.process import ChannelClosed
from lean_project.tasks import background
from swarm.cluster.host import Host
from swarm.cluster.likeness import Likeness
from swarm.cluster.line import Invitation, RemoteLine, open_line

FREE_CORE_SECONDS = 10
START_SECONDS = 120
CLOSE_SECONDS = 5


class Node:
    def __init__(self, name: str, cores: int, host: Any, tasks: TaskGroup, report: Report) -> None:
        self.name = name
        self.cores = cores
        self.host = host  # a handle to its `Host`
        self.pool = ServerPool(tasks, self._connect)
        self.fault: str | None = None  # why it has left the run
        self.documents: set[Document] = set()  # that it has open
        self.busy = 0  # requests in progress
        self.served = 0
        self.calls: list[Any] = []  # one for each server that it has run
        self._report = report

    async def check(self, setup: FileSetup, wanted: Likeness) -> None:
        try:
            if fault := await self.host.fault.remote(setup, wanted):
                self.dismiss(f"is refused: {fault}")
        except RayError as error:
            self._lose(error)

    def dismiss(self, why: str) -> None:
        if self.fault is None:
            self.fault = f"Node {self.name} {why}"
            self._report(self.fault)

    def _lose(self, error: RayError) -> None:
        cause = error.cause if isinstance(error, RayTaskError) else error
        self.dismiss("is lost: " + str(cause).strip().partition("\n")[0])

    def _connect(self, setup: FileSetup) -> AbstractAsyncContextManager[RemoteLine]:
        return open_line(ray.util.get_node_ip_address(), partial(self._serve, setup))

    async def _serve(self, setup: FileSetup, invitation: Invitation) -> ChannelClosed:
        try:
            if not self.fault:
                self.calls.append(self.host.serve.remote(setup, invitation))
                closed: ChannelClosed = await self.calls[-1]
                return closed
        except RayError as error:
            self._lose(error)
        return ChannelClosed(0, "", f"node {self.name} is lost")


@asynccontextmanager
async def open_nodes(report: Report) -> AsyncIterator[list[Node]]:
    """Reserves the cores that are free now, until the block ends."""
    names = {node["NodeID"]: f"{node['NodeName']} ({node['NodeID'][:8]})" for node in ray.nodes()}
    actor: Any = ray.remote(Host)
    free = await _free_cores()
    nodes = []
    try:
        async with background() as tasks:
            for identity, cores in free.items():
                there = NodeAffinitySchedulingStrategy(identity, soft=False)
                host = actor.options(num_cpus=cores, scheduling_strategy=there).remote()
                nodes.append(Node(names.get(identity, identity[:8]), cores, host, tasks, report))
            async with anyio.create_task_group() as starting:
                for node in nodes:
                    starting.start_soon(_wait_for, node)
            total = sum(free.values())
            report(f"Ray: {total} attempt{'s' * (total > 1)} at once, on {len(nodes)} node{'s' * (len(nodes) > 1)}")
            yield nodes
            report("Ray: " + ", ".join(f"{node.served:,} requests on {node.name}" for node in nodes))
    finally:
        with anyio.move_on_after(CLOSE_SECONDS, shield=True):  # for the servers' scratch folders to be removed
            await asyncio.gather(*(call for node in nodes for call in node.calls), return_exceptions=True)


async def _wait_for(node: Node) -> None:
    with anyio.move_on_after(START_SECONDS) as patience:
        try:
            await node.host.__ray_ready__.remote()
        except RayError as error:
            node.dismiss(f"is refused: swarm does not start there: {str(error).strip().splitlines()[-1]}")
    if patience.cancelled_caught:
        node.dismiss(f"is refused: Ray did not start swarm there in {START_SECONDS} s")


async def _free_cores() -> dict[str, int]:
    with anyio.move_on_after(FREE_CORE_SECONDS):  # those of a run that has just ended take a moment to come back
        while True:
            cores = {node: int(free.get("CPU", 0)) for node, free in available_resources_per_node().items()}
            if any(cores.values()):
                return {node: count for node, count in sorted(cores.items()) if count}
            await anyio.sleep(0.2)
    raise EnvironmentFailure("no node of the Ray cluster has a free core; `ray status` shows what holds them")
