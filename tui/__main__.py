"""The app as a running command starts it: `python -m tui JOURNAL`, in a process of its own."""

import signal
import sys
from pathlib import Path

INTERRUPTED = 128 + signal.SIGINT


def main() -> int | None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A Ctrl-C during the slow imports should print no traceback.
    from lemma_store.journal import Journal
    from tui.app import SwarmApp

    with Journal(Path(sys.argv[1])) as journal:
        app = SwarmApp(journal, attached=True)
        app.run()
    return INTERRUPTED if app.interrupted else app.return_code


if __name__ == "__main__":
    sys.exit(main())
