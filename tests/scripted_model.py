"""A loopback server that speaks both model APIs and answers from a script. It stands in for a model's replies only.

    with ScriptedModel(["an answer", call("check", code="…"), Failure(429)]) as server:
        ... server.url, server.requests

A script is a list of replies, or a function from the Request to a reply. See `plays` for one script per agent.
"""

import inspect
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count


@dataclass
class Call:
    name: str
    arguments: str


@dataclass
class Failure:
    status: int
    message: str = "scripted failure"
    code: str | None = None


CUT = object()  # the stream stops halfway
STALL = object()  # nothing arrives until the server closes


def call(tool, /, **arguments):
    return Call(tool, json.dumps(arguments))


@dataclass
class Request:
    path: str
    authorization: str
    body: dict = field(repr=False)

    @property
    def history(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def text(self):
        return "\n".join([self.body.get("instructions", ""), *map(_text, self.history)])

    @property
    def last(self):
        """Everything that was added since the model last spoke."""
        spoke = [i for i, item in enumerate(self.history) if item.get("role") == "assistant" or "arguments" in item]
        return "\n".join(map(_text, self.history[spoke[-1] + 1 if spoke else 0 :]))


def _text(item):
    content = item.get("content") or item.get("output") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def plays(**agents):
    """One generator for each agent, by name (`agent_1` plays agent-1). It yields replies and is sent what comes back.

    An agent whose generator has ended, or which has none, stalls.
    """

    def script(request):
        for name, play in agents.items():
            if f"You are {name.replace('_', '-')}," in request.text:
                try:
                    return play.send(None if inspect.getgeneratorstate(play) == "GEN_CREATED" else request.last)
                except StopIteration:
                    break
        return STALL

    return script


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script, usage=(100, 10)):
        super().__init__(("127.0.0.1", 0), _Handler)
        replies = None if callable(script) else iter(script)
        self.script = script if replies is None else lambda request: next(replies, STALL)
        self.usage = usage
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.errors = []
        self.ids = count()
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        if self.errors:
            raise self.errors[0]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(size)) < size:  # the caller was cancelled
            return
        body = json.loads(sent)
        request = Request(self.path, self.headers.get("Authorization", ""), body)
        self.server.requests.append(request)
        try:
            reply = self.server.script(request)
        except Exception as error:  # a script's assertion fails the test when the server closes
            self.server.errors.append(error)
            reply = Failure(400, f"the script failed: {error!r}")
        if reply is STALL:
            self.server.closing.wait()
        elif isinstance(reply, Failure):
            error = {"error": {"message": reply.message, "code": reply.code}}
            self._answer(reply.status, "application/json", json.dumps(error))
        else:
            limit = body.get("max_tokens") or body.get("max_output_tokens") or self.server.usage[1]
            self.usage = self.server.usage[0], min(self.server.usage[1], limit)
            parts = ["half a rep"] if reply is CUT else reply if isinstance(reply, list) else [reply]
            events = self._chat(parts) if self.path.endswith("/chat/completions") else self._responses(parts, body)
            if "prompt" in body:  # the Completions API
                events = [{"choices": [{"text": parts[0]}]}, {"choices": [{"text": "", "finish_reason": "stop"}]}]
            events = list(events)[: 1 if reply is CUT else None]
            self._answer(200, "text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in events))

    def _answer(self, status, kind, text):
        try:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(text.encode())
        except ConnectionError:  # the caller was cancelled
            self.close_connection = True

    def _chat(self, parts):
        for index, part in enumerate(parts):
            if isinstance(part, Call):
                head = {
                    "id": f"c{next(self.server.ids)}",
                    "function": {"name": part.name, "arguments": part.arguments[:3]},
                }
                for piece in head, {"function": {"arguments": part.arguments[3:]}}:
                    yield {"choices": [{"delta": {"tool_calls": [{"index": index, **piece}]}}]}
            else:
                yield {"choices": [{"delta": {"content": part}}]}
        yield {"choices": [{"delta": {}, "finish_reason": "stop"}]}
        yield {
            "choices": [],
            "usage": dict(zip(("prompt_tokens", "completion_tokens"), self.usage, strict=True)),
        }

    def _responses(self, parts, body):
        from_codex = "mcp__swarm" in json.dumps(body)
        for part in parts:
            if isinstance(part, Call):
                item = {"type": "function_call", "call_id": f"c{next(self.server.ids)}", **vars(part)}
                if from_codex and part.name != "exec_command":
                    item["namespace"] = "mcp__swarm"
            else:
                item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": part}]}
            yield {"type": "response.output_item.done", "item": item}
        usage = dict(zip(("input_tokens", "output_tokens"), self.usage, strict=True))
        usage["total_tokens"] = sum(self.usage)
        yield {"type": "response.completed", "response": {"id": "r", "usage": usage}}
