"""A language model with one LoRA, as a distribution over the actions on offer."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import peft
import safetensors.torch
import torch
import transformers

from adapters.errors import AdapterError, InfrastructureError
from adapters.policy.card import Card
from adapters.policy.decoder import ARCHITECTURES, Decoder
from adapters.policy.tree import Tree
from adapters.policy.turns import Question, completion
from adapters.policy.weights import TENSORS

PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
REMEMBERED, AT_ONCE = 20_000, 16  # situations


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        advice = "choose a smaller model, or lower `batch`, `layers` or `characters`"
        raise InfrastructureError(f"the policy does not fit the memory of the {device().type}: {advice}") from error


class Network:
    """Holds one version of the weights at a time. A version is a LoRA folder, or None for the untrained model."""

    def __init__(self, card: Card, seed: int = 0) -> None:
        transformers.logging.disable_progress_bar()
        with enough_memory():
            self.tokenizer, base = _load(card.model)
        depth = base.config.num_hidden_layers
        frozen = max(depth - card.layers, 0) if card.layers else 0
        config = peft.LoraConfig(
            task_type="CAUSAL_LM",
            r=card.rank,
            lora_alpha=2 * card.rank,
            target_modules=PROJECTIONS,
            layers_to_transform=list(range(frozen, depth)),
        )
        torch.manual_seed(seed)
        self.model = peft.get_peft_model(base, config).eval()
        self.lock = threading.RLock()
        self.holds: Path | None = None
        self._untrained = {name: tensor.clone() for name, tensor in peft.get_peft_model_state_dict(self.model).items()}
        self._decoder, self._head = Decoder(base.model, frozen), base.lm_head
        self._tree = lru_cache(REMEMBERED)(self._lay_out)
        self._tokenizing = threading.Lock()
        self._logits: dict[tuple[Path | None, Tree], torch.Tensor] = {}
        self._waiting: set[tuple[Path | None, Tree]] = set()

    def use(self, weights: Path | None) -> None:
        if weights == self.holds:
            return
        try:
            tensors = safetensors.torch.load_file(weights / TENSORS) if weights else self._untrained
        except (OSError, safetensors.SafetensorError) as error:
            raise AdapterError(f"the policy's weights in {weights} cannot be read: {error}") from error
        if {name: t.shape for name, t in tensors.items()} != {name: t.shape for name, t in self._untrained.items()}:
            raise AdapterError(f"the weights in {weights} do not fit the `model`, `rank` and `layers` of [policy]")
        peft.set_peft_model_state_dict(self.model, dict(tensors))
        self.holds = weights

    def chances(self, weights: Path | None, question: Question) -> dict[str, float]:
        """The log-probability of each offer, when nothing else can be sampled."""
        with self._tokenizing:
            tree = self._tree(question.prompt, question.menu)
        if (logits := self._logits.get((weights, tree))) is None:
            self._waiting.add((weights, tree))
            with self.lock, enough_memory():
                self._waiting.discard((weights, tree))
                if (weights, tree) not in self._logits:
                    self._evaluate(weights, tree)
                logits = self._logits[weights, tree]
        scores = _restricted(tree, logits, question).tolist()
        return {action: score for action, score in zip(question.menu, scores, strict=True) if action in question.offers}

    def score(self, questions: Sequence[Question], restricted: bool) -> list[torch.Tensor]:
        """For each question, the log-probabilities of its menu, with gradients. Equal situations share a pass."""
        trees = [self._tree(question.prompt, question.menu) for question in questions]
        distinct = list(dict.fromkeys(trees))
        states = [row[_column(tree, 0)] for tree, row in zip(distinct, self._decoder(distinct), strict=True)]
        logits = {tree: self._edge_logits(tree, rows) for tree, rows in zip(distinct, states, strict=True)}
        if restricted:
            return [_restricted(tree, logits[tree], question) for tree, question in zip(trees, questions, strict=True)]
        places = [sorted({place for place, _ in tree.edges}) for tree in distinct]
        firsts = [[_column(tree, 0).index(place) for place in own] for tree, own in zip(distinct, places, strict=True)]
        whole = self._head(torch.cat([rows[first] for rows, first in zip(states, firsts, strict=True)]))
        totals = whole.float().logsumexp(-1).cpu().split([len(own) for own in places])
        for tree, own, total in zip(distinct, places, totals, strict=True):
            logits[tree] = logits[tree] - total[[own.index(place) for place in _column(tree, 0)]]
        return [_paths(tree) @ logits[tree] for tree in trees]

    def write(self, weights: Path | None, system: str, prompt: str, most_tokens: int) -> str:
        """A free reply to a chat, for a policy that is its own teacher."""
        chat = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        with self.lock, enough_memory(), torch.no_grad():
            self.use(weights)
            text = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
            inputs = self.tokenizer(text, add_special_tokens=False, return_tensors="pt").input_ids.to(device())
            if inputs.shape[1] + most_tokens > self.model.config.max_position_embeddings:
                raise AdapterError(f"the policy cannot teach: it has no room for a brief of {inputs.shape[1]} tokens")
            output = self.model.generate(
                input_ids=inputs, attention_mask=torch.ones_like(inputs), max_new_tokens=most_tokens, do_sample=False
            )
        return str(self.tokenizer.decode(output[0, inputs.shape[1] :], skip_special_tokens=True))

    def _lay_out(self, prompt: str, menu: tuple[str, ...]) -> Tree:
        # Text from a task stays text, even where it spells a special token.
        actions = self.tokenizer(list(map(completion, menu)), add_special_tokens=False, split_special_tokens=True)
        return Tree.of(self.tokenizer(prompt, split_special_tokens=True).input_ids, actions.input_ids)

    def _evaluate(self, weights: Path | None, tree: Tree) -> None:
        """Along with the situations of about its length that other threads wait for."""
        others = {other for asked, other in self._waiting.copy() if asked == weights and other != tree}
        alike = [other for other in others if abs(len(other.tokens) - len(tree.tokens)) <= len(tree.tokens) / 4]
        trees = [tree, *(other for other in alike if (weights, other) not in self._logits)][:AT_ONCE]
        if len(self._logits) > REMEMBERED:
            self._logits.clear()
        self.use(weights)
        with torch.no_grad():
            for each, states in zip(trees, self._decoder(trees), strict=True):
                self._logits[weights, each] = self._edge_logits(each, states[_column(each, 0)])

    def _edge_logits(self, tree: Tree, states: torch.Tensor) -> torch.Tensor:
        return (states.float() * self._head.weight[_column(tree, 1)].float()).sum(-1).cpu()


def _load(name: str) -> tuple[Any, Any]:
    dtype = torch.float32 if device().type == "cpu" else torch.bfloat16
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in ARCHITECTURES:
            raise AdapterError(f"{name} is a {config.model_type}; a policy must be one of {', '.join(ARCHITECTURES)}")
        model = transformers.AutoModelForCausalLM.from_pretrained(
            name, dtype=dtype, use_safetensors=True, trust_remote_code=False, attn_implementation="sdpa"
        )
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False), model.to(device())
    except (OSError, ValueError) as error:
        raise AdapterError(f"the model {name} cannot be loaded: {str(error).splitlines()[0]}") from error


def _column(tree: Tree, index: int) -> list[int]:
    return [edge[index] for edge in tree.edges]


def _paths(tree: Tree) -> torch.Tensor:
    return torch.tensor([[edge in path for edge in range(len(tree.edges))] for path in tree.paths], dtype=torch.float)


def _restricted(tree: Tree, logits: torch.Tensor, question: Question) -> torch.Tensor:
    """Each token competes only with those that continue an offer. A barred action's entry means nothing."""
    paths, places = _paths(tree), torch.tensor(_column(tree, 0))
    is_open = paths[[action not in question.barred for action in question.menu]].any(0)
    rivals = ((places[:, None] == places) & is_open) | torch.eye(len(places), dtype=torch.bool)
    return paths @ (logits - logits.expand_as(rivals).masked_fill(~rivals, -torch.inf).logsumexp(-1))
