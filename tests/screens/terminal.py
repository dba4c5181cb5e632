"""The real command on a pseudo-terminal, with an emulator to read the screen."""

import os
import sys
import time

import pexpect
import pyte

ENTERS_APP, LEAVES_APP = "\x1b[?1049h", "\x1b[?1049l"


class Terminal:
    def __init__(self, *arguments, cwd=None, size=(80, 24), **variables):
        environment = {name: value for name, value in os.environ.items() if name not in ("CI", "COLUMNS", "LINES")}
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "swarm", *map(str, arguments)],
            cwd=cwd,
            env=environment | {"TERM": "xterm-256color"} | variables,
            dimensions=size[::-1],
            encoding="utf-8",
        )
        self.screen = pyte.Screen(*size)
        self.stream = pyte.Stream(self.screen)
        self.output = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def read(self):
        """Says whether the command is still there."""
        try:
            data = self.child.read_nonblocking(1 << 16, timeout=0.2)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.output += data
        self.stream.feed(data)
        return True

    def wait_until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.read(), f"the command ended:\n{self.text}"
            assert time.monotonic() < deadline, f"it never happened:\n{self.text}"

    def wait_for(self, text):
        self.wait_until(lambda: text in self.text)

    def status(self):
        while self.read():
            pass
        self.child.close()
        return self.child.exitstatus
