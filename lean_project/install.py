"""Installs conda-forge's Lean for a user who has none."""

import shutil
import sys
from pathlib import Path

from lean_project.cache import Report, exclusive
from lean_project.errors import EnvironmentFailure
from lean_project.toolchain import installed_marker, is_installed

DISK_NEEDED_GB = 4.5
ELAN_ADVICE = "Install Lean with elan instead: https://lean-lang.org/install"


async def install_lean(version: str, prefix: Path, report: Report) -> None:
    """Conda packages cannot be moved once installed, so a marker, written last, says that the prefix is whole."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    async with exclusive(prefix, lambda: report("Waiting for another swarm to finish installing Lean")):
        if is_installed(prefix):
            return
        if prefix.exists():
            shutil.rmtree(prefix)
        free = shutil.disk_usage(prefix.parent).free / 1e9
        if free < DISK_NEEDED_GB:
            raise EnvironmentFailure(
                f"installing Lean takes {DISK_NEEDED_GB} GB and {prefix.parent} has {free:.1f} GB free; "
                "make room, or set SWARM_CACHE to another disk"
            )
        packages = prefix.parent / "packages"
        await _install(version, prefix, packages, report)
        installed_marker(prefix).touch()
        shutil.rmtree(packages)
        report(f"Installed Lean {version}")


async def _install(version: str, prefix: Path, packages: Path, report: Report) -> None:
    from rattler import VirtualPackage, install, solve

    report(f"No Lean found: looking for Lean {version} on conda-forge")
    try:
        records = await solve(["conda-forge"], [f"lean4=={version}"], virtual_packages=VirtualPackage.detect())
        size = sum(record.size or 0 for record in records) / 2**20
        report(f"Downloading {size:.0f} MiB, about 4 GB once unpacked, into {prefix}")
        await install(records, target_prefix=prefix, cache_dir=packages, show_progress=sys.stderr.isatty())
    except Exception as error:  # rattler's errors share no base class
        raise EnvironmentFailure(f"could not install Lean {version}: {error}\n{ELAN_ADVICE}") from error
