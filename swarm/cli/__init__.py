"""The `swarm` command. Each module here holds one command and imports what is heavy only when it runs."""

import atexit
import gc
import io
import sys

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
    help="Fill the sorrys of Lean 4 files.", no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
app.command()(prove)
app.command("bench", help="Like prove, but edit nothing, and start each file with an empty library.")(prove)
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
