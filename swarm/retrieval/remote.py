"""Loogle and LeanSearch. Both send the query to another machine, so neither is used unless the user names it."""

import time
from abc import ABC, abstractmethod
from collections import deque
from functools import cache
from typing import ClassVar

import anyio
import httpx2
import msgspec
from msgspec import Struct

from lean_project.errors import BadInput
from swarm.retrieval.hit import Hit

TIMEOUT_SECONDS = 15
MAX_QUERY_CHARACTERS = 1000
MAX_REPLY_BYTES = 2**22
MAX_HIT_CHARACTERS = 2000


class Unanswered(Exception):
    """A service gave no results. The message says why."""


class Service(ABC):
    """One object serves all of a run's workers, so that they share its limit and its answers."""

    name: ClassVar[str]
    public_url: ClassVar[str]
    requests: ClassVar[int]  # allowed in any stretch of `window` seconds
    window: ClassVar[float]

    def __init__(self, url: str) -> None:
        self.url = url
        self._sent: deque[float] = deque(maxlen=self.requests)
        self._quiet_until = 0.0
        self._answers: dict[tuple[str, int], list[Hit]] = {}

    @abstractmethod
    def request(self, query: str, limit: int) -> httpx2.Request: ...

    @abstractmethod
    def hits(self, reply: bytes) -> list[Hit]: ...

    async def search(self, query: str, limit: int) -> list[Hit]:
        if len(query) > MAX_QUERY_CHARACTERS:
            raise Unanswered(f"{self.name} takes queries of up to {MAX_QUERY_CHARACTERS} characters")
        if (query, limit) not in self._answers:
            self._take_turn()
            try:
                with anyio.fail_after(TIMEOUT_SECONDS):
                    hits = self.hits(await self._fetch(self.request(query, limit)))
            except (httpx2.HTTPError, TimeoutError, msgspec.DecodeError) as error:
                raise Unanswered(f"{self.name} gave no usable answer: {str(error) or 'it timed out'}") from error
            self._answers[query, limit] = [
                Hit(hit.name[:MAX_HIT_CHARACTERS], hit.statement.strip()[:MAX_HIT_CHARACTERS], hit.source)
                for hit in hits[:limit]
            ]
        return self._answers[query, limit]

    def _take_turn(self) -> None:
        """Refuses rather than waits: the caller has local results to go on with."""
        now = time.monotonic()
        free_at = max(self._quiet_until, self._sent[0] + self.window if len(self._sent) == self.requests else 0)
        if now < free_at:
            raise Unanswered(f"{self.name} was not asked: its rate limit allows a query in {free_at - now:.0f} s")
        self._sent.append(now)

    async def _fetch(self, request: httpx2.Request) -> bytes:
        async with (
            httpx2.AsyncClient() as client,
            client.stream(
                request.method, request.url, content=request.content, headers=request.headers, timeout=TIMEOUT_SECONDS
            ) as response,
        ):
            if response.status_code == httpx2.codes.TOO_MANY_REQUESTS:
                self._quiet_until = time.monotonic() + self.window
            if not response.is_success:
                raise Unanswered(f"{self.name} answered with status {response.status_code}")
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise Unanswered(f"{self.name} sent more than {MAX_REPLY_BYTES} bytes")
            return bytes(body)


class _LoogleHit(Struct):
    name: str
    type: str


class _LoogleReply(Struct):
    hits: list[_LoogleHit] = []
    error: str | None = None


class Loogle(Service):
    name, public_url, requests, window = "loogle", "https://loogle.lean-lang.org/json", 3, 30

    def request(self, query: str, limit: int) -> httpx2.Request:
        return httpx2.Request("GET", self.url, params={"q": query})

    def hits(self, reply: bytes) -> list[Hit]:
        answer = msgspec.json.decode(reply, type=_LoogleReply)
        if answer.error is not None:
            raise Unanswered(f"loogle: {answer.error[:MAX_HIT_CHARACTERS]}")
        return [Hit(hit.name, hit.type, "loogle") for hit in answer.hits]


class _Declaration(Struct):
    name: list[str | int]
    type: str | None = None


class _LeanSearchHit(Struct):
    result: _Declaration


class LeanSearch(Service):
    name, public_url, requests, window = "leansearch", "https://leansearch.net/search", 30, 30

    def request(self, query: str, limit: int) -> httpx2.Request:
        return httpx2.Request("POST", self.url, json={"query": [query], "num_results": str(limit)})

    def hits(self, reply: bytes) -> list[Hit]:
        found = (hit.result for hits in msgspec.json.decode(reply, type=list[list[_LeanSearchHit]]) for hit in hits)
        return [Hit(".".join(map(str, hit.name)), hit.type or "", "leansearch") for hit in found]


@cache
def service(choice: str) -> Service:
    """From `loogle` or `leansearch`, with `=URL` after it for a server of the user's own."""
    name, _, url = choice.partition("=")
    for kind in (Loogle, LeanSearch):
        if name == kind.name and (not url or url.startswith(("http://", "https://"))):
            return kind(url or kind.public_url)
    raise BadInput(f"unknown search service {choice!r}: use loogle or leansearch, with =URL for your own server")
