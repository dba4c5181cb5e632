"""`swarm doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from lemma_store.text import printable
from swarm.cli.failures import ENVIRONMENT_FAILED
from swarm.cli.ink import say


def doctor(
    install: Annotated[bool, typer.Option("--install", help="Install Lean if needed, and compile for it.")] = False,
) -> None:
    """Say what was found on this machine, and how to mend what was not."""
    import anyio

    from swarm.checkup import State, checkup

    async def show() -> bool:
        broken = False
        async for finding in checkup(Path.cwd(), install, say):
            print(printable(f"{finding.state:<7} {finding.subject:<12} {finding.detail}"), flush=True)
            broken |= finding.state is State.BROKEN
        return broken

    if anyio.run(show):
        raise typer.Exit(ENVIRONMENT_FAILED)
