from contextlib import asynccontextmanager

import pytest

from lean_project.lake import setup_file
from lean_project.pool import open_pool
from lean_project.source import Source


@pytest.fixture(scope="module")
async def pool():
    async with open_pool(print) as pool:
        yield pool


@pytest.fixture
def opened(pool, tmp_path):
    @asynccontextmanager
    async def open_text(text, pool=pool):
        path = tmp_path / "File.lean"
        path.write_text(text, encoding="utf-8")
        async with pool.open(await setup_file(path, print), Source.read(path)) as document:
            yield document

    return open_text
