"""How much memory a Lean process holds."""

import time
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

import psutil

SCAN_SECONDS = 2


def private_bytes(pid: int) -> int:
    """Of the process and any beneath it, leaving out the imports, which are mapped files that processes share."""
    children, family, total = _children(int(time.monotonic() / SCAN_SECONDS)), [pid], 0
    for member in family:
        family += (child for child in children.get(member, ()) if child not in family)
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # it ended after the scan
            usage = psutil.Process(member).memory_info()
            total += usage.rss - getattr(usage, "shared", 0)
    return total


@lru_cache(1)
def _children(moment: int) -> dict[int, list[int]]:
    """One scan serves every Lean: a scan for each would take all our time when many files are open."""
    children = defaultdict(list)
    for process in psutil.process_iter(["ppid"]):
        children[process.info["ppid"]].append(process.pid)
    return children
