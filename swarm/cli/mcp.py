"""`swarm mcp`."""

from typing import Annotated

from typer import Argument, Context, Option

from swarm.cli import options
from swarm.cli.ink import say


def mcp(
    context: Context,
    path: Annotated[str, Argument(metavar="PATH", help="A file, File.lean:LINE or a folder.")],
    http: Annotated[
        bool, Option("--http", help="Serve several agents on 127.0.0.1, not one on standard input.")
    ] = False,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="For --http. Default: any free one.")
    ] = None,
    hints: options.Hints = None,
    workers: options.Workers = None,
    library: options.Library = None,
    no_library: options.NoLibrary = False,
    adapter: options.Adapter = None,
    no_symbolic: options.NoSymbolic = False,
    allowed_axioms: options.AllowedAxioms = None,
    search_services: options.SearchServices = None,
) -> None:
    """Offer the proving tools to any agent over MCP. Finished proofs are written in place."""
    import anyio

    from swarm.api import Observer
    from swarm.cli.signals import with_stop
    from swarm.tools.serving import serve_files

    settings = options.settings_of([path], context.params)
    observer = Observer(say)
    if http or port is not None:
        anyio.run(with_stop, lambda stop: serve_files(path, settings, port or 0, observer, stop))
    else:  # a read of standard input cannot be cancelled, so here a signal just ends us
        anyio.run(lambda: serve_files(path, settings, None, observer, anyio.Event()))
