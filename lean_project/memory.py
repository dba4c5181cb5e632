"""How much memory a Lean process holds."""

import psutil


def private_bytes(pid: int) -> int:
    """Of the process and any beneath it, leaving out the imports, which are mapped files that processes share."""
    try:
        process = psutil.Process(pid)
        usages = [member.memory_info() for member in (process, *process.children(recursive=True))]
    except psutil.NoSuchProcess:
        return 0
    return sum(usage.rss - getattr(usage, "shared", 0) for usage in usages)
