"""The folder of toolchains and builds, which many processes share."""

import hashlib
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import platformdirs

Report = Callable[[str], None]


def cache_folder() -> Path:
    return Path(os.environ.get("SWARM_CACHE") or platformdirs.user_cache_dir("swarm")).absolute()


def digest(*parts: str | bytes) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = os.fsencode(part)
        hasher.update(b"%d:%b" % (len(data), data))
    return hasher.hexdigest()[:24]


@asynccontextmanager
async def exclusive(entry: Path, on_wait: Callable[[], None] = lambda: None) -> AsyncIterator[None]:
    """Be the only maker of a cache entry. The system drops the lock when its holder dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(entry.with_name(f"{entry.name}.lock"))
    waited = False
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if not waited:
                on_wait()
            waited = True
            await anyio.sleep(0.1)
    try:
        yield
    finally:
        lock.release()
