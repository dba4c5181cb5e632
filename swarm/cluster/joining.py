"""Connects this process to a Ray cluster, which for `local` it starts first."""

import logging
import os
import secrets
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from urllib.parse import urlsplit

import anyio
from anyio.abc import UNIXSocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from lean_project.child import Child, child_process
from lean_project.errors import BadInput, EnvironmentFailure

CONNECT_SECONDS = 10
# Ray reads these when it is imported.
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too: its address is 127.0.0.1, not the route to 8.8.8.8
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}
_FRUGAL = {  # a node of our own runs one actor and no tasks
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_event_stats": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_enable_metrics_collection": "0",
}


@asynccontextmanager
async def joined(address: str, cores: int) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        stack.enter_context(_environment(QUIET))
        if address == "local":
            stack.enter_context(_environment(private_token()))
            address, _ = await stack.enter_async_context(loopback_node(cores))
        elif address != "auto":
            await _knock(address)
        import ray
        from ray._private.authentication_test_utils import reset_auth_token_state

        if ray.is_initialized():
            raise BadInput("this process is already connected to Ray; call `ray.shutdown()` first")
        reset_auth_token_state()  # Ray remembers the token of an earlier run
        stack.callback(ray.shutdown)
        try:
            # Off the main thread, Ray leaves our signal handlers alone.
            await anyio.to_thread.run_sync(lambda: ray.init(address, logging_level=logging.ERROR, log_to_driver=False))
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            raise EnvironmentFailure(
                f"cannot join the Ray cluster at {address}; swarm must run on one of its machines. "
                f"Ray said: {error.__cause__ or error}"
            ) from error
        yield


def private_token() -> dict[str, str]:
    """Without one, any user of the machine could run programs through the cluster's ports."""
    return {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}


@asynccontextmanager
async def loopback_node(
    cores: int, name: str = "local", head: str = "", variables: Mapping[str, str] | None = None
) -> AsyncIterator[tuple[str, Child]]:
    """Start a node that joins `head`, or else is one. Gives the cluster's address and the node's process."""
    ours, theirs = socket.socketpair()
    # Not under TMPDIR, which may be too long for the names of Ray's sockets.
    with (
        ours,
        theirs,
        tempfile.TemporaryDirectory(prefix="swarm-", dir="/tmp") as folder,
        tempfile.TemporaryFile() as log,
    ):
        command = [sys.executable, "-P", "-m", "swarm.cluster.loopback", name, str(cores), folder, head]
        environment = {**os.environ, **QUIET, **_FRUGAL, **(variables or {})}
        async with (
            await UNIXSocketStream.from_socket(os.dup(ours.fileno())) as stream,
            child_process(command, stdout=theirs.fileno(), stderr=log.fileno(), env=environment) as child,
        ):
            theirs.close()
            try:
                address = await BufferedByteReceiveStream(stream).receive_until(b"\n", 1000)
            except anyio.IncompleteRead:
                log.seek(0)
                raise EnvironmentFailure(f"Ray did not start:\n{log.read().decode(errors='replace')[-2000:]}") from None
            yield address.decode(), child


async def _knock(address: str) -> None:
    """Ray itself would retry a wrong address for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or "/" in address:
        raise BadInput(f"--ray takes `local`, `auto` or the head's HOST:PORT, not `{address}`")
    try:
        with anyio.fail_after(CONNECT_SECONDS):
            await (await anyio.connect_tcp(host, port)).aclose()
    except (OSError, UnicodeError) as error:
        raise EnvironmentFailure(f"no Ray cluster answers at {address}") from error


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
