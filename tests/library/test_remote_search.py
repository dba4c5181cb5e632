import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from lean_project.errors import BadInput
from swarm.retrieval.hit import Hit
from swarm.retrieval.remote import MAX_REPLY_BYTES, Unanswered, service

LOOGLE_REPLY = {"hits": [{"name": "Nat.add_comm", "type": " (n m : ℕ) : n + m = m + n", "module": "Init"}] * 2}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
        reply = self.server.reply
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.status, server.reply = [], 200, LOOGLE_REPLY
    server.url = f"http://127.0.0.1:{server.server_port}/json"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    service.cache_clear()
    server.shutdown()
    server.server_close()


async def test_loogle_gets_the_query_as_one_parameter(mock):
    hits = await service(f"loogle={mock.url}").search("_ + _ ≤ _&x=#", 1)
    assert hits == [Hit("Nat.add_comm", "(n m : ℕ) : n + m = m + n", "loogle")]
    assert parse_qs(urlsplit(mock.asked[0][0]).query) == {"q": ["_ + _ ≤ _&x=#"]}


async def test_leansearch_names_are_joined(mock):
    mock.reply = [[{"result": {"name": ["Nat", "le_refl"], "module_name": ["Init"], "type": "n ≤ n"}}]]
    assert await service(f"leansearch={mock.url}").search("reflexive", 5) == [Hit("Nat.le_refl", "n ≤ n", "leansearch")]
    assert json.loads(mock.asked[0][1]) == {"query": ["reflexive"], "num_results": "5"}


async def test_a_fourth_query_is_not_sent_but_a_repeated_one_is_answered(mock):
    loogle = service(f"loogle={mock.url}")
    for query in "abca":
        assert await loogle.search(query, 5)
    with pytest.raises(Unanswered, match="rate limit"):
        await loogle.search("d", 5)
    assert len(mock.asked) == 3


async def test_a_service_that_says_too_many_is_left_in_peace(mock):
    mock.status = 429
    loogle = service(f"loogle={mock.url}")
    for message in ("status 429", "rate limit"):
        with pytest.raises(Unanswered, match=message):
            await loogle.search("a", 5)
    assert len(mock.asked) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [({"error": "unknown identifier"}, "unknown identifier"), (b"<html>", "no usable"), (MAX_REPLY_BYTES, "more than")],
)
async def test_a_bad_reply_is_explained(mock, reply, message):
    mock.reply = b" " * (reply + 1) if isinstance(reply, int) else reply
    with pytest.raises(Unanswered, match=message):
        await service(f"loogle={mock.url}").search("a", 5)


@pytest.mark.parametrize("choice", ["google", "loogle=localhost", ""])
def test_an_unknown_service_is_refused(choice):
    with pytest.raises(BadInput, match="loogle or leansearch"):
        service(choice)
