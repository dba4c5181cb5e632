"""Makes the README's screenshot from a real run: `python docs/screenshot.py [FILE]`. The file is not edited."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from lemma_store import events
from lemma_store.journal import Journal
from tui.app import SwarmApp

ROOT = Path(__file__).parent.parent
SIZE = (140, 32)


async def photograph(journal):
    """The replay, just before the last goal was proved: earlier ones are done and the workers still busy."""
    app = SwarmApp(journal)
    async with app.run_test(size=SIZE) as pilot:
        app.feed.catch_up()
        last = max(hole.proved.time for hole in app.feed.state.graph.holes if hole.proved)
        app.feed.seek(last - journal.read_only(events.RunStarted)[0].time - 0.01)
        app.feed.catch_up()
        await pilot.pause(2)
        lemma = next(lemma for lemma in app.feed.state.graph.lemmas if lemma.done and lemma.used_by)
        app.screen.graph.reveal(lemma)
        await pilot.pause(1)
        return app.export_screenshot(simplify=True)


def main(path=ROOT / "examples" / "Reverse.lean"):
    path = Path(path)
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "swarm", "prove", path.name, "--diff", "--no-tui"]
        subprocess.run(command, cwd=path.parent, env=os.environ | {"SWARM_HOME": home}, check=True)
        with Journal.open(Path(home, "runs")) as journal:
            picture = asyncio.run(photograph(journal))
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)  # It would fetch a font.
    picture = picture.replace("Fira Code, monospace", "Menlo, 'DejaVu Sans Mono', monospace")
    (ROOT / "docs" / "screenshot.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
