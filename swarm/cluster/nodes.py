"""The cluster's nodes as the coordinator sees them. Only this module calls a node's actor."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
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
from lean_project.server import Lost
from lean_project.tasks import background
from swarm.cluster.host import Host
from swarm.cluster.likeness import Likeness

MOST_CALLS = 100_000  # in progress on one node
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
        self._report = report
        self._numbers = itertools.count()

    async def check(self, setup: FileSetup, wanted: Likeness) -> None:
        with suppress(Lost):
            if fault := await self.answer(self.host.fault.remote(setup, wanted)):
                self.dismiss(f"is refused: {fault}")

    def dismiss(self, why: str) -> None:
        if self.fault is None:
            self.fault = f"Node {self.name} {why}"
            self._report(self.fault)

    def lose(self, error: BaseException) -> str:
        cause = error.cause if isinstance(error, RayTaskError) else error
        self.dismiss(f"is lost: {str(cause).strip().partition(chr(10))[0]}")
        return f"node {self.name} is lost"

    async def answer(self, call: Any) -> Any:
        try:
            return await call
        except RayError as error:
            raise Lost(self.lose(error)) from error

    @asynccontextmanager
    async def _connect(self, setup: FileSetup) -> AsyncIterator["_Line"]:
        if self.fault:
            raise Lost(self.fault)
        number = next(self._numbers)
        try:
            yield _Line(self, number, await self.answer(self.host.start.remote(number, setup)))
        finally:
            self.host.stop.remote(number)


class _Line:
    """One call to the node for each message, and a reply comes back as the result of a call."""

    def __init__(self, node: Node, number: int, pid: int) -> None:
        self.pid = pid
        self._node = node
        self._number = number
        self._loop = asyncio.get_running_loop()
        self._results: asyncio.Queue[Future[bytes | ChannelClosed | None]] = asyncio.Queue()

    async def send(self, message: bytes) -> None:
        self._node.host.exchange.remote(self._number, message).future().add_done_callback(self._arrived)

    async def receive(self) -> bytes:
        while True:
            try:
                reply = (await self._results.get()).result()
            except RayError as error:
                raise ChannelClosed(0, "", self._node.lose(error)) from error
            if isinstance(reply, ChannelClosed):
                raise reply
            if reply is not None:
                return reply

    def kill(self) -> None:
        stopped: Future[bytes | ChannelClosed | None] = Future()
        stopped.set_result(ChannelClosed(0, "", "it was told to"))
        self._results.put_nowait(stopped)

    def _arrived(self, result: Future[bytes | ChannelClosed | None]) -> None:
        with suppress(RuntimeError):  # on Ray's thread, which may outlive the run's loop
            self._loop.call_soon_threadsafe(self._results.put_nowait, result)


@asynccontextmanager
async def open_nodes(report: Report) -> AsyncIterator[list[Node]]:
    """Reserves the cores that are free now, until the block ends."""
    names = {node["NodeID"]: f"{node['NodeName']} ({node['NodeID'][:8]})" for node in ray.nodes()}
    actor: Any = ray.remote(Host)
    free = await _free_cores()
    async with background() as tasks:
        nodes = []
        for identity, cores in free.items():
            there = NodeAffinitySchedulingStrategy(identity, soft=False)
            host = actor.options(
                num_cpus=cores, max_concurrency=MOST_CALLS, scheduling_strategy=there, enable_task_events=False
            ).remote()
            nodes.append(Node(names.get(identity, identity[:8]), cores, host, tasks, report))
        try:
            async with anyio.create_task_group() as starting:
                for node in nodes:
                    starting.start_soon(_wait_for, node)
            report(f"Ray: {len(nodes)} node{'s' * (len(nodes) > 1)}, for {sum(free.values())} at once")
            yield nodes
            report("Ray: " + ", ".join(f"{node.served:,} requests on {node.name}" for node in nodes))
        finally:
            with anyio.move_on_after(CLOSE_SECONDS, shield=True):  # so that their scratch folders are removed
                await asyncio.gather(*(node.host.close.remote() for node in nodes), return_exceptions=True)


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
