"""`swarm mcp`."""

import sys
from typing import Annotated

from typer import Argument, Option

from lemma_store.text import printable


def mcp(
    path: Annotated[str, Argument(metavar="PATH", help="A file, File.lean:LINE or a folder.")],
    http: Annotated[
        bool, Option("--http", help="Serve several agents on 127.0.0.1, not one on standard input.")
    ] = False,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="For --http. Default: any free one.")
    ] = None,
    hint: Annotated[list[str] | None, Option(metavar="TEXT", help="Tell the agents this. Repeatable.")] = None,
    workers: Annotated[int | None, Option(metavar="N", min=1, max=256, help="Attempts at once, for each file.")] = None,
    library: Annotated[str | None, Option(metavar="FILE", help="The library of lemmas to use.")] = None,
    no_library: Annotated[bool, Option("--no-library", help="Neither read nor write a library.")] = False,
    adapter: Annotated[str | None, Option(metavar="NAME_OR_DIR", help="The skills and budgets to use.")] = None,
    no_symbolic: Annotated[bool, Option("--no-symbolic", help="Leave the proving to agents.")] = False,
    search: Annotated[
        list[str] | None, Option(metavar="SERVICE[=URL]", help="Let agents query loogle or leansearch. Repeatable.")
    ] = None,
) -> None:
    """Offer the proving tools to any agent over MCP. Finished proofs are written in place."""
    import anyio

    from swarm.api import Observer
    from swarm.cli.project_settings import with_project_settings
    from swarm.cli.signals import with_stop
    from swarm.tools.serving import serve_files

    given = {
        "hints": hint,
        "workers": workers,
        "library": library,
        "use_library": False if no_library else None,
        "adapter": adapter,
        "symbolic": False if no_symbolic else None,
        "search_services": search,
    }
    settings = with_project_settings([path], {name: value for name, value in given.items() if value is not None})
    observer = Observer(lambda message: print(printable(message), file=sys.stderr))
    if http or port is not None:
        anyio.run(with_stop, lambda stop: serve_files(path, settings, port or 0, observer, stop))
    else:  # a read of standard input cannot be cancelled, so here a signal just ends us
        anyio.run(lambda: serve_files(path, settings, None, observer, anyio.Event()))
