"""One ranking over a file's imports, its own theorems, and the lemmas on its board, which include the library's."""

from functools import cached_property

from msgspec.structs import replace

from lean_project.premises import Entry
from swarm.board import Board, Premise
from swarm.plan import Node
from swarm.retrieval.block import Block
from swarm.retrieval.corpus import Corpus
from swarm.retrieval.hit import Hit
from swarm.retrieval.ranking import rank_for_goal, rank_for_text

EXAMPLES = 2000  # of the library's latest proofs, to learn from
SUGGESTIONS = 64


class Retriever:
    """Its methods ask Lean, and so may raise `Lost` or `Refused`."""

    def __init__(self, board: Board, imported: Corpus) -> None:
        self._board = board
        self._imported = imported
        self._entries: dict[Node, Entry] = {}
        self._file: tuple[int, Block] | None = None  # by the start of the command that they come before
        self._nearby: tuple[object, Corpus] | None = None

    async def premises(self, node: Node, limit: int) -> list[Premise]:
        lemmas = self._lemmas(node)
        goal, nearby = Block.of([await self._entry(node)]), await self._nearby_corpus(node, lemmas)
        names = rank_for_goal(goal, self._imported, nearby, limit)
        spellings = await self._texts(node, "spellings", names)
        return [
            Premise(name, lemmas[name]) if name in lemmas else Premise(spellings[name])
            for name in names
            if name in lemmas or name in spellings
        ]

    async def hits(self, text: str, node: Node, for_goal: bool, limit: int) -> list[Hit]:
        lemmas = self._lemmas(node)
        goal, nearby = Block.of([await self._entry(node)]), await self._nearby_corpus(node, lemmas)
        names = rank_for_goal(goal, self._imported, nearby, max(limit, SUGGESTIONS)) if for_goal else []
        names = rank_for_text(text, names, self._imported, nearby, limit) if text.strip() else names[:limit]
        spellings, statements = [await self._texts(node, method, names) for method in ("spellings", "statements")]
        local = set(nearby.block.names)
        return [
            Hit(name, lemmas[name].goal.statement, "library" if lemmas[name].origin else "file")
            if name in lemmas
            else Hit(spellings[name], statements[name], "file" if name in local else "import")
            for name in names
            if name in lemmas or name in statements
        ]

    def _lemmas(self, node: Node) -> dict[str, Node]:
        return {lemma.name: lemma for lemma in self._board.lemmas_for(node) if lemma.is_citable}

    async def _texts(self, node: Node, method: str, names: list[str]) -> dict[str, str]:
        texts = await self._board.document.query(node.goal, method, names, list[str | None])
        return {name: text for name, text in zip(names, texts, strict=True) if text}

    async def _entry(self, node: Node) -> Entry:
        if node not in self._entries:
            self._entries[node] = await self._board.document.query(node.goal, "features", None, Entry)
        return self._entries[node]

    async def _nearby_corpus(self, node: Node, lemmas: dict[str, Node]) -> Corpus:
        start, nearby, file = node.hole.command.start, self._nearby, self._file
        if file is None or file[0] != start:
            theorems = await self._board.document.query(node.goal, "file_theorems", None, list[Entry])
            self._file = file = (start, Block.of(theorems))
        if nearby is None or nearby[0] != (start, *lemmas):
            posted = Block.of([replace(await self._entry(lemma), name=name) for name, lemma in lemmas.items()])
            block = Block.join([self._examples, file[1], posted])
            self._nearby = nearby = ((start, *lemmas), Corpus(block, self._imported))
        return nearby[1]

    @cached_property
    def _examples(self) -> Block:
        latest = self._board.run.library.examples(EXAMPLES)
        return Block.of([Entry("", example.features, premises=example.premises) for example in reversed(latest)])
