"""Keeps code that runs during elaboration away from the user's files, keys and network."""

import os
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from lean_project import bubblewrap, seccomp
from lean_project.child import Launcher, Start
from lean_project.lake import FileSetup

# Programs and shared libraries. Not /etc, /proc or /home, where secrets live.
SYSTEM_READABLE = (
    *("/usr", "/bin", "/lib", "/lib64", "/nix/store", "/etc/ld.so.cache", "/etc/localtime"),
    *("/dev/urandom", "/sys/devices/system/cpu"),
)
THREAD_STACK_KB = 1024 * 1024  # address space only, until it is used


@dataclass(frozen=True)
class Confinement:
    setup: FileSetup
    scratch: Path
    programs: tuple[Path, ...] = ()

    def environment(self) -> dict[str, str]:
        """Built from nothing, so that no key is passed on."""
        toolchain = self.setup.toolchain
        kept = ("LEAN_NUM_THREADS", "LD_LIBRARY_PATH", "NIX_LD", "NIX_LD_LIBRARY_PATH")
        return {
            **{name: os.environ[name] for name in kept if name in os.environ},
            "PATH": os.pathsep.join([str(toolchain.prefix / "bin"), os.defpath]),
            "HOME": str(self.scratch),
            "TMPDIR": str(self.scratch),
            "LEAN_SYSROOT": str(toolchain.prefix),
            "LEAN_PATH": os.pathsep.join(map(str, (*self.setup.search_path, toolchain.library))),
            "LEAN_STACK_SIZE_KB": str(THREAD_STACK_KB),
            # conda-forge's Lean allocates with glibc, whose default of 7 cached blocks a size is far too few for it.
            "GLIBC_TUNABLES": "glibc.malloc.tcache_count=4096",
        }

    def launch(self, start: Start) -> subprocess.Popen[bytes]:
        # Not the whole prefix, which may be something like ~/.local.
        toolchain = (self.setup.toolchain.prefix / part for part in ("bin", "lib", "src/lean"))
        return confined((*toolchain, *self.programs, *self.setup.readable), self.scratch)(start)


def confined(readable: Iterable[Path], scratch: Path) -> Launcher:
    """Starts a process that has no network, writes only in `scratch`, and reads only that, `readable` and /usr."""
    paths = (*map(Path, SYSTEM_READABLE), *readable)

    def restrict_and_start(start: Start) -> subprocess.Popen[bytes]:
        wrapper: list[str] = []
        if landlock_version():
            _restrict_files(paths, scratch)
        elif program := bubblewrap.working_program():
            wrapper = bubblewrap.wrapper(program, paths, scratch)
        if seccomp.is_available():
            seccomp.restrict_this_thread()
        return start(wrapper)

    def launch(start: Start) -> subprocess.Popen[bytes]:
        # The kernel's restrictions bind one thread and its children, so a throwaway thread starts the process.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(restrict_and_start, start).result()

    return launch


def _restrict_files(readable: Iterable[Path], scratch: Path) -> None:
    from landlockpy import AccessFS, Ruleset, Scope

    read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
    with Ruleset(scoped=Scope.ABSTRACT_UNIX_SOCKET | Scope.SIGNAL) as rules:
        for path in readable:
            if path.exists():
                rules.allow_path(path, read_file | AccessFS.READ_DIR if path.is_dir() else read_file)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        rules.allow_path(scratch, rules.handled_fs & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
        rules.restrict()


def landlock_version() -> int:
    """0 where the kernel has no Landlock."""
    if sys.platform != "linux":
        return 0
    import landlockpy

    try:
        return landlockpy.abi_version()
    except landlockpy.LandlockError:  # older container runtimes refuse the calls that they do not know
        return 0


def means() -> list[str]:
    """What confines a process on this system."""
    files = (
        f"Landlock (ABI {version})"
        if (version := landlock_version())
        else bubblewrap.working_program() and "bubblewrap"
    )
    return [each for each in (files, seccomp.is_available() and "seccomp") if each]


def gaps() -> list[str]:
    """What elaborated code can still do on this system."""
    if not landlock_version() and bubblewrap.working_program():
        return []
    files = [] if landlock_version() else ["read and write your files"]
    return files + ([] if seccomp.is_available() else ["reach the network"])
