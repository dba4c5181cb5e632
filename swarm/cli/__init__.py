"""The `swarm` command. Each module here holds one command and imports what is heavy only when it runs."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from swarm.cli import adapter
from swarm.cli.dataset import dataset
from swarm.cli.doctor import doctor
from swarm.cli.failures import exit_status
from swarm.cli.library import library_app
from swarm.cli.mcp import mcp
from swarm.cli.prove import prove
from swarm.cli.resume import resume
from swarm.cli.runs import report, runs, watch
from swarm.cli.train import train
from swarm.cli.verify import verify

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"swarm {version('swarm-prover')}")
        raise typer.Exit


@app.callback()
def _swarm(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Fill the sorrys of Lean 4 files. To begin: swarm prove File.lean --diff"""


app.command()(prove)
app.command("bench", help="Score the prover on problems. Each starts with an empty library, and none is edited.")(prove)
app.command()(resume)
app.command()(watch)
app.command()(runs)
app.command()(report)
app.command()(verify)
app.command()(train)
app.command()(dataset)
app.add_typer(adapter.app, name="adapter")
app.command()(mcp)
app.command()(doctor)
app.add_typer(library_app, name="library")


def main() -> None:
    # Collecting while modules load, and again at exit, is a tenth of an easy proof.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Lean's signs are in few locales but UTF-8
    try:
        app(prog_name="swarm")
    except Exception as error:
        status = exit_status(error)
        if status is None:
            raise
        sys.exit(status)
