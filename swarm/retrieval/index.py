"""The theorems of a file's imports. Each module is read from Lean once, and kept in the cache for any later file."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing

import anyio

from lean_project.cache import Report, cache_folder, digest
from lean_project.document import Document
from lean_project.messages import Goal
from lean_project.premises import Entry, Module
from lemma_store.database import Database, Schema
from swarm.retrieval.block import Block
from swarm.retrieval.corpus import Corpus

FORMAT = "1"  # raise it when Swarm/Features.lean, Swarm/Premises.lean or `Block` gives something else
SCHEMA = Schema(
    "premise index",
    application_id=0x53575058,
    migrations=(
        "CREATE TABLE modules (name TEXT, fingerprint TEXT UNIQUE, made REAL, block BLOB);"
        "CREATE INDEX modules_by_name ON modules (name, made)",
    ),
)
VERSIONS_KEPT = 4  # of one module
BATCH_CONSTANTS = 3000  # about a quarter of a second, which is all that an interruption loses
QUIET_CONSTANTS = 20_000

_latest: dict[str, Corpus] = {}  # the files of a run tend to share their imports


async def imported_corpus(document: Document, goal: Goal, report: Report) -> Corpus:
    modules = await document.query(goal, "modules", None, list[Module])
    key = digest(*(module.fingerprint for module in modules))
    if (corpus := _latest.get(key)) is None:
        blocks = await module_blocks(document, goal, modules, report)
        corpus = await anyio.to_thread.run_sync(lambda: Corpus(Block.join(list(blocks.values()))))
        _latest.clear()
        _latest[key] = corpus
    return corpus


async def module_blocks(document: Document, goal: Goal, modules: list[Module], report: Report) -> dict[str, Block]:
    with closing(Database(cache_folder() / f"premises-{FORMAT}.db", SCHEMA)) as cache:
        blocks = {module.name: block for module in modules if (block := _cached(cache, module))}
        missing = [module for module in modules if module.name not in blocks]
        if sum(module.size for module in missing) > QUIET_CONSTANTS:
            report(f"Indexing the theorems of {len(missing)} imported modules; this happens once")
        for batch in _batches(missing):
            names = [module.name for module in batch]
            entries = await document.query(goal, "module_theorems", names, list[list[Entry]])
            blocks |= zip(names, await anyio.to_thread.run_sync(list, map(Block.of, entries)), strict=True)
            with cache.transaction():
                for module in batch:
                    _store(cache, module, blocks[module.name])
    return {module.name: blocks[module.name] for module in modules}


def _cached(cache: Database, module: Module) -> Block | None:
    for (data,) in cache.execute("SELECT CAST(block AS BLOB) FROM modules WHERE fingerprint = ?", module.fingerprint):
        try:
            return Block.decode(data)
        except ValueError as error:
            logging.getLogger(__name__).info(
                "Reading %s again, as its cached theorems are damaged: %s", module.name, error
            )
    return None


def _store(cache: Database, module: Module, block: Block) -> None:
    cache.execute(
        "REPLACE INTO modules VALUES (?, ?, ?, ?)", module.name, module.fingerprint, time.time(), block.encode()
    )
    older = "SELECT rowid FROM modules WHERE name = ? ORDER BY made DESC LIMIT -1 OFFSET ?"
    cache.execute(f"DELETE FROM modules WHERE rowid IN ({older})", module.name, VERSIONS_KEPT)


def _batches(modules: list[Module]) -> Iterator[list[Module]]:
    batch: list[Module] = []
    for module in modules:
        batch.append(module)
        if sum(each.size for each in batch) >= BATCH_CONSTANTS or module is modules[-1]:
            yield batch
            batch = []
