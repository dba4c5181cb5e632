"""Calls to one model: metered, retried when that can help, and with the key kept out of every message."""

import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import anyio
import httpx2
import msgspec
import openai

from swarm.models.budget import Budget
from swarm.models.chat import Chat
from swarm.models.errors import BrokenReply, ContextFull, ModelRefused, ModelUnavailable
from swarm.models.prices import Usage, context_window, cost
from swarm.models.responses import Responses
from swarm.models.spec import ModelSpec
from swarm.models.wire import Json, Reply, Wire

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0
SMALLEST_CONTEXT = 2048
LONGEST_CALL = 3600.0
FASTEST_TOKENS_A_SECOND = 250
# No status or code is common to OpenAI, vLLM, llama.cpp and the hosted services.
CONTEXT_WORDS = ("context length", "context_length", "context window", "context size", "prompt is too long")
_FAILURES = (openai.APIError, httpx2.HTTPError, BrokenReply, ValueError, TimeoutError)


@dataclass
class Caller:
    """Whoever makes a series of calls, each request extending the one before."""

    on_spent: Callable[[ModelSpec, Usage, float | None], None] = lambda spec, usage, dollars: None
    on_retry: Callable[[str], None] = lambda cause: None
    calls: int = 0
    last_bytes: int = 0
    last_tokens: int = 0

    def most_tokens(self, size: int) -> int:
        """No token is shorter than a byte, and the service has already counted the start of this request."""
        return self.last_tokens + size - self.last_bytes if size >= self.last_bytes else size


class Model:
    def __init__(self, spec: ModelSpec, budget: Budget) -> None:
        self.spec = spec
        self.budget = budget
        self.wire: Wire = Responses() if spec.wire == "responses" else Chat()
        self.context = context_window(spec)
        self._key = spec.key()
        self._answered = False
        self._client = openai.AsyncOpenAI(
            api_key=self._key or "none",
            base_url=spec.url,
            max_retries=0,
            timeout=httpx2.Timeout(spec.stall_seconds, connect=10),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            await self._client.close()

    def narrow(self, error: ContextFull, fitted_tokens: int | None) -> None:
        """The window is smaller than we thought. Take the size of the last prompt that fitted, or else half."""
        if fitted_tokens is None and self.context <= SMALLEST_CONTEXT:
            raise error
        self.context = max(SMALLEST_CONTEXT, min(self.context, fitted_tokens or self.context // 2))

    async def complete(self, prompt: str, *, system: str = "", caller: Caller | None = None) -> str:
        """One question, one answer."""
        request = self.wire.request(system, [{"role": "user", "content": prompt}], [])
        return (await self.send(request, caller or Caller())).text

    async def send(self, request: Json, caller: Caller, headers: Mapping[str, str] | None = None) -> Reply:
        """Raises ModelRefused, ModelUnavailable or BudgetSpent."""
        body = {**request, **self.spec.extra, "model": self.spec.name, "stream": True}
        failures = 0
        while True:
            try:
                return await self._metered(body, headers or {}, caller)
            except _FAILURES as error:
                cause = self._cause(error)
                self._raise_if_final(error, cause, failures)
                caller.on_retry(cause)
                await anyio.sleep(_pause(error, failures))
                failures += 1

    async def _metered(self, body: Json, headers: Mapping[str, str], caller: Caller) -> Reply:
        size = len(msgspec.json.encode(body))
        wanted = Usage(caller.most_tokens(size), min(self.spec.max_output, self.context // 2))
        async with self.budget.reserve(self.spec, wanted) as granted:
            body = {**body, self.wire.output_limit(self.spec.host): granted.output}
            events: list[Json] = []
            usage = None
            started = time.monotonic()
            try:
                await self._stream(body, headers, events)
                reply = self.wire.read(events)
                if usage := reply.usage:
                    caller.last_bytes, caller.last_tokens = size, usage.input
                caller.calls += 1
                self._answered = True
                return reply
            except (openai.APIStatusError, openai.APIConnectionError) as error:
                if not events and not isinstance(error.__cause__, httpx2.ReadTimeout):
                    usage = Usage()  # turned away, so not billed
                raise
            finally:
                # A call that is cut or cancelled is billed too, for an amount that we are never told.
                written = max(len(events), int((time.monotonic() - started) * FASTEST_TOKENS_A_SECOND))
                self._charge(usage or Usage(granted.input, min(granted.output, written)), caller)

    async def _stream(self, body: Json, headers: Mapping[str, str], events: list[Json]) -> None:
        with anyio.fail_after(LONGEST_CALL):
            stream = await self._client.post(
                self.wire.path,
                body=body,
                options={"headers": headers},
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            async with stream:
                async for event in stream:
                    events.append(msgspec.convert(event, Json))

    def _charge(self, usage: Usage, caller: Caller) -> None:
        if usage.tokens:
            dollars = cost(self.spec, usage)
            self.budget.charge(usage.tokens, dollars)
            caller.on_spent(self.spec, usage, dollars)

    def _cause(self, error: Exception) -> str:
        if isinstance(error, openai.APIStatusError):
            detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            cause = f"HTTP {error.status_code}: {detail}"
        elif isinstance(error, openai.APITimeoutError | httpx2.TimeoutException | TimeoutError):
            cause = "it stalled"
        else:
            cause = str(error.__cause__ or "") or str(error) or type(error).__name__
        return (cause.replace(self._key, "[key]") if self._key else cause)[:500]

    def _raise_if_final(self, error: Exception, cause: str, failures: int) -> None:
        where = f"{self.spec.name} at {self.spec.host}"
        status = error.status_code if isinstance(error, openai.APIStatusError) else None
        if status != 429 and any(words in str(error).lower() for words in CONTEXT_WORDS):
            raise ContextFull(f"the prompt does not fit {where} ({cause})") from None
        if status in (401, 403):
            raise ModelRefused(f"{where} refused the key in {self.spec.key_env} ({cause})") from None
        if status == 404:
            raise ModelRefused(f"{where} was not found: check the model's name and the base URL ({cause})") from None
        if getattr(error, "code", None) == "insufficient_quota" or (
            status and status < 500 and status not in (408, 409, 429)
        ):
            advice = "; use --no-tools for a model that calls none" if "tool" in cause.lower() else ""
            raise ModelRefused(f"{where} refused the request ({cause}){advice}") from None
        if isinstance(error.__cause__, httpx2.ConnectError) and not self._answered:
            raise ModelUnavailable(f"{where} cannot be reached ({cause})") from None
        if failures >= self.spec.retries:
            raise ModelUnavailable(f"{where} failed {failures + 1} times running ({cause})") from None


def _pause(error: Exception, failures: int) -> float:
    asked = error.response.headers.get("retry-after", "") if isinstance(error, openai.APIStatusError) else ""
    seconds = float(asked) if asked.isdecimal() else FIRST_PAUSE * 2**failures * random.uniform(1, 1.5)
    return min(seconds, LONGEST_PAUSE)
