"""Runs a transformer on trees of tokens. What its frozen lower layers make of a tree is computed only once."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import torch

from adapters.policy.tree import Tokens, Tree

CACHE_BYTES = 2**30
# Plain stacks of attention layers with rotary positions, which take any mask.
ARCHITECTURES = ("llama", "mistral", "qwen2", "qwen3")


class Decoder:
    def __init__(self, stack: Any, frozen: int) -> None:
        self._stack, self._frozen = stack, frozen
        self._below: OrderedDict[tuple[Tokens, Tokens], torch.Tensor] = OrderedDict()
        self._bytes = 0

    def __call__(self, trees: Sequence[Tree]) -> torch.Tensor:
        """The last hidden states, padded on the right."""
        rows = [self._lower(tree) for tree in trees]
        return self._run(slice(self._frozen, None), self._stack.norm, rows, trees)

    def _lower(self, tree: Tree) -> torch.Tensor:
        key = tree.tokens, tree.parents
        if key not in self._below:
            with torch.no_grad():
                row = self._stack.embed_tokens(torch.tensor(tree.tokens, device=self._stack.device))
                if not self._frozen:
                    return row
                self._below[key] = self._run(slice(self._frozen), torch.nn.Identity(), [row], [tree])[0]
            self._bytes += self._below[key].nbytes
        self._below.move_to_end(key)
        while self._bytes > CACHE_BYTES and len(self._below) > 1:
            self._bytes -= self._below.popitem(last=False)[1].nbytes
        return self._below[key]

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
