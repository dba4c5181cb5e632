"""An HTTP server on 127.0.0.1 that answers only those who hold one of its tokens."""

import secrets
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Generic, TypeVar

import anyio
import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

Holder = TypeVar("Holder")


class Tokens(Generic[Holder]):
    def __init__(self) -> None:
        self._holders: dict[bytes, Holder] = {}

    @contextmanager
    def issued(self, holder: Holder, token: str | None = None) -> Iterator[str]:
        token = token or secrets.token_urlsafe(32)
        header = f"Bearer {token}".encode()
        self._holders[header] = holder
        try:
            yield token
        finally:
            del self._holders[header]

    def holder(self, headers: Mapping[str, str]) -> Holder | None:
        shown = headers.get("authorization", "").encode()
        return next((holder for header, holder in self._holders.items() if secrets.compare_digest(header, shown)), None)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl-C belongs to the run


@asynccontextmanager
async def serve(app: ASGIApp, tokens: Tokens[Holder], port: int = 0) -> AsyncIterator[str]:
    """Gives the server's address."""
    running: set[anyio.CancelScope] = set()

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await app(scope, receive, send)
        elif tokens.holder(Headers(scope=scope)) is None:
            await PlainTextResponse("A valid bearer token is needed.", 401)(scope, receive, send)
        else:
            with anyio.CancelScope() as request:
                running.add(request)
                try:
                    await app(scope, receive, send)
                finally:
                    running.discard(request)

    async def run() -> None:
        with anyio.CancelScope(shield=True):  # uvicorn must shut down in order, even when the run is cancelled
            await server.serve([listener])

    # Codex keeps a connection for as long as its model thinks, and does not retry on one that we have just closed.
    config = uvicorn.Config(
        guarded, log_config=None, log_level="critical", ws="none", timeout_keep_alive=3600, timeout_graceful_shutdown=1
    )
    server = _Server(config)
    with socket.create_server(("127.0.0.1", port), backlog=256) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
        async with anyio.create_task_group() as group:
            group.start_soon(run)
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                for request in running:
                    request.cancel()
