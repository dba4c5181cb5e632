from contextlib import asynccontextmanager

import pytest

from tui.app import SwarmApp


class Watcher:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def answer(self, key, text):
        await self.pilot.press(key)
        self.app.screen.query_one("Input").value = text
        await self.press("enter")

    async def settle(self):
        """Draw now rather than at the next tick."""
        await self.pilot.pause()
        self.app.feed.catch_up()
        if hasattr(self.app.screen, "draw"):
            self.app.screen.update()
        await self.app.workers.wait_for_complete()
        await self.pilot.pause()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())


@pytest.fixture
def watch():
    @asynccontextmanager
    async def watching(story, size=(140, 40)):
        async with SwarmApp(story.journal).run_test(size=size) as pilot:
            watcher = Watcher(pilot)
            await watcher.settle()
            yield watcher

    return watching


@pytest.fixture
def folder(private_home):
    return private_home / "runs"
