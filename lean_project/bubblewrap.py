"""Confinement by namespaces, for a Linux that has no Landlock."""

import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from lean_project import seccomp

# Not --die-with-parent: the parent is a thread that ends at once. The child's watcher does that job.
_ISOLATION = ("--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL")


def wrapper(program: str, readable: Iterable[Path], scratch: Path) -> list[str]:
    """What goes before a command so that it sees no file but these."""
    # A new network has to be set up through a socket, which our filter refuses along with all others.
    network = () if seccomp.is_available() else ("--unshare-net",)
    mounts = [word for path in sorted(set(readable)) for word in ("--ro-bind-try", str(path), str(path))]
    writable = ("--dev", "/dev", "--bind", str(scratch), str(scratch))
    return [program, *_ISOLATION, *network, *mounts, *writable, "--remount-ro", "/", "--"]


@cache
def working_program() -> str | None:
    """Many containers have `bwrap` and forbid the namespaces that it needs."""
    if (program := shutil.which("bwrap")) is None:
        return None
    trial = subprocess.run([program, *_ISOLATION, "--ro-bind", "/", "/", "--", "true"], capture_output=True)
    return None if trial.returncode else program
