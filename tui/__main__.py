"""The app as a running command starts it: `python -m tui JOURNAL`, in a process of its own."""

import sys
from pathlib import Path

from lemma_store.journal import Journal
from tui.app import SwarmApp

INTERRUPTED = 130

if __name__ == "__main__":
    with Journal(Path(sys.argv[1])) as journal:
        app = SwarmApp(journal, attached=True)
        app.run()
    sys.exit(INTERRUPTED if app.interrupted else app.return_code)
