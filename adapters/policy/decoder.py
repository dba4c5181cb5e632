"""Runs a transformer on trees of tokens. What its frozen lower layers make of a tree is computed only once."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import torch

from adapters.policy.tree import Tree

CACHE_BYTES = 2**30
# Plain stacks of attention layers with rotary positions, which take any mask.
ARCHITECTURES = ("llama", "mistral", "qwen2", "qwen3")


class Decoder:
    def __init__(self, stack: Any, frozen: int) -> None:
        self._stack, self._frozen = stack, frozen
        self._below: OrderedDict[Tree, torch.Tensor] = OrderedDict()
        self._bytes = 0

    def __call__(self, trees: Sequence[Tree]) -> torch.Tensor:
        """The last hidden states, padded on the right."""
        with torch.no_grad():
            rows = self._lower(trees)
        return self._run(slice(self._frozen, None), self._stack.norm, rows, trees)

    def _lower(self, trees: Sequence[Tree]) -> list[torch.Tensor]:
        new = [tree for tree in dict.fromkeys(trees) if tree not in self._below]
        rows = [self._stack.embed_tokens(torch.tensor(tree.tokens, device=self._stack.device)) for tree in new]
        if new and self._frozen:
            padded = self._run(slice(self._frozen), torch.nn.Identity(), rows, new)
            rows = [row[: len(tree.tokens)].clone() for tree, row in zip(new, padded, strict=True)]
        self._below.update(zip(new, rows, strict=True))
        self._bytes += sum(row.nbytes for row in rows)
        for tree in trees:
            self._below.move_to_end(tree)
        found = [self._below[tree] for tree in trees]
        while self._bytes > CACHE_BYTES:
            self._bytes -= self._below.popitem(last=False)[1].nbytes
        return found

    def _run(self, part: slice, norm: Any, rows: Sequence[torch.Tensor], trees: Sequence[Tree]) -> torch.Tensor:
        states = torch.nn.utils.rnn.pad_sequence(list(rows), batch_first=True)
        sees = torch.stack([_ancestors(tree, states.shape[1]) for tree in trees]).to(states.device)
        stack, whole = self._stack, (self._stack.layers, self._stack.norm)
        stack.layers, stack.norm = whole[0][part], norm
        try:
            positions = sees.sum(-1) - 1
            output = stack(inputs_embeds=states, attention_mask=sees[:, None], position_ids=positions, use_cache=False)
        finally:
            stack.layers, stack.norm = whole
        return output.last_hidden_state


def _ancestors(tree: Tree, width: int) -> torch.Tensor:
    sees = torch.eye(width, dtype=torch.bool)
    rows = sees.numpy()
    for place, parent in enumerate(tree.parents[1:], 1):
        rows[place] |= rows[parent]
    return sees
