"""`swarm bench --compare` in a terminal."""

import anyio
import msgspec

from lemma_store.text import printable
from swarm.agents.compare import compare, table
from swarm.api import Observer
from swarm.cli.ink import say
from swarm.cli.signals import with_stop
from swarm.settings import Settings


def run_comparison(paths: list[str], settings: Settings, *, as_json: bool) -> int:
    observer = Observer(say)
    result = anyio.run(with_stop, lambda stop: compare(paths, settings, observer, stop))
    print(msgspec.json.encode(result).decode() if as_json else printable("\n".join(table(result))))
    return 1 if result.stopped_by else 0
