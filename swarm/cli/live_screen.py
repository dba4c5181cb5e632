"""Puts the live screen in front of a run that lasts.

The screen is a process of its own. A quick run never imports Textual, a long one never waits for it to draw,
and a fault in the screen cannot cost a proof.
"""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Self

from lemma_store import events
from lemma_store.journal import Journal

DELAY_SECONDS = 1.5
CLOSING_SECONDS = 5.0
INTERRUPTED = 128 + signal.SIGINT


def has_terminal() -> bool:
    """Whether a person is there: not a pipe, CI or a background job."""
    if not all(os.isatty(stream) for stream in range(3)) or os.environ.get("CI") or os.environ.get("TERM") == "dumb":
        return False
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:  # A terminal, but not the one that controls this process.
        return False


class LiveScreen:
    """Call `attach` once the journal exists, and `notice` with each event. Leaving the block closes the screen."""

    def __init__(self, wanted: bool) -> None:
        self.wanted = wanted and has_terminal()
        self.showing = False
        self._journal: Journal | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def attach(self, journal: Journal) -> None:
        self._journal = journal

    def notice(self, event: events.Event) -> None:
        """The wait begins with the first goal, so that installing Lean or building imports stays in plain sight."""
        if isinstance(event, events.RunFinished):
            self._journal = None
        elif self.wanted and self._journal and isinstance(event, events.NodeAdded):
            self.wanted = False
            threading.Thread(target=self._show, args=(self._journal.path,), daemon=True).start()

    def say(self, message: str) -> None:
        if self._journal:
            self._journal.append(events.Notice(message))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closing.set()
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(CLOSING_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()

    def _show(self, journal: Path) -> None:
        self._closing.wait(DELAY_SECONDS)
        with self._lock:
            if self._closing.is_set() or not has_terminal():
                return
            self.showing = True
            # -P keeps a `tui` folder of the user's from being run in place of ours.
            self._process = subprocess.Popen([sys.executable, "-P", "-m", "tui", journal])
        status = self._process.wait()
        self.showing = False
        if status == INTERRUPTED and not self._closing.is_set():
            os.kill(os.getpid(), signal.SIGINT)  # The screen reads Ctrl-C as a key, so the terminal sent no signal.
