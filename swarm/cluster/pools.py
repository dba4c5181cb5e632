"""Chooses between this machine's Lean servers and a cluster's, and loads Ray only for the latter."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from lean_project.cache import Report
from lean_project.errors import EnvironmentFailure
from lean_project.pool import Pool, open_pool
from lean_project.tasks import background


@asynccontextmanager
async def open_servers(ray: str | None, cores: int, report: Report) -> AsyncIterator[tuple[Pool, int]]:
    """The pool, and how many attempts it can run at once. `cores` are those to use on this machine."""
    if ray is None:
        async with open_pool(report) as pool:
            yield pool, cores
        return
    if not find_spec("ray"):
        raise EnvironmentFailure("--ray needs Ray: install swarm again with the `[ray]` extra")
    from swarm.cluster.joining import joined

    async with joined(ray, cores):
        from swarm.cluster.nodes import open_nodes
        from swarm.cluster.spreading import ClusterPool

        async with open_nodes(report) as nodes, background() as tasks:
            yield ClusterPool(nodes, tasks), sum(node.cores for node in nodes)
