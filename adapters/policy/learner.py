"""Gradient steps, by trl's GRPO objective on whole actions.

trl's own loop would run each episode through the model as one long text. The rollouts of a task pass through the same
few situations, so here each situation is run once, and the trainer is given the log-probability of each choice in it.
"""

import random
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import datasets
import torch
import trl

from adapters.errors import AdapterError
from adapters.policy.network import Network, device, enough_memory
from adapters.policy.step import Choice, Step
from adapters.policy.weights import Weights

GRADIENT_NORM = 1.0


class _ActionTrainer(trl.GRPOTrainer):
    network: Network
    choices: Sequence[Choice]
    restricted: bool

    def _send_telemetry(self) -> None:
        """Nothing about a user's training leaves the machine."""

    def _get_per_token_logps_and_entropies(self, *_: Any, **__: Any) -> tuple[torch.Tensor, torch.Tensor, None]:
        questions = list(dict.fromkeys(choice.question for choice in self.choices))
        menus = dict(zip(questions, self.network.score(questions, self.restricted), strict=True))
        offered = {q: menu[[q.menu.index(action) for action in q.offers]] for q, menu in menus.items()}
        entropies = {question: -(scores.exp() * scores).sum() for question, scores in offered.items()}
        chosen = [menus[choice.question][choice.question.menu.index(choice.action)] for choice in self.choices]
        spread = [entropies[choice.question] for choice in self.choices]
        return torch.stack(chosen)[:, None].to(device()), torch.stack(spread)[:, None].to(device()), None


class Learner:
    def __init__(self, network: Network) -> None:
        self._network = network
        with tempfile.TemporaryDirectory() as unused:
            config = trl.GRPOConfig(
                unused, loss_type="dapo", beta=0, bf16=False, use_cpu=device().type == "cpu", report_to="none"
            )
            self._trainer = _ActionTrainer(
                network.model,
                reward_funcs=lambda **_: [],  # required, and never called: advantages come with the choices
                args=config,
                train_dataset=datasets.Dataset.from_dict({"prompt": [""]}),
                processing_class=network.tokenizer,
            )
        self._trainer.network = network
        self._parameters = [parameter for parameter in network.model.parameters() if parameter.requires_grad]

    def learn(self, step: Step, weights: Weights) -> str:
        """The name of the new weights. They depend on nothing but the step and the files that it names."""
        network, trainer = self._network, self._trainer
        with network.lock, enough_memory():
            before = self._chances(weights.path(step.parent), step.choices) if step.reinforces else {}
            anchors = self._chances(weights.path(step.reference), step.choices) if step.kl else {}
            network.use(weights.path(step.parent))
            network.holds = weights.folder  # no version, until it is saved
            optimizer = torch.optim.AdamW(self._parameters, lr=step.rate, weight_decay=0)
            if step.parent != step.reference:
                optimizer.load_state_dict(torch.load(weights.optimizer(step.parent), weights_only=True))
            trainer.restricted, trainer.beta = step.reinforces, step.kl
            batches = _batches(step)
            for trainer.choices in batches:
                inputs = _inputs(trainer.choices, before, anchors, sum(map(len, batches)) / len(batches))
                optimizer.zero_grad()
                trainer.compute_loss(network.model.eval(), inputs).backward()
                if not torch.nn.utils.clip_grad_norm_(self._parameters, GRADIENT_NORM).isfinite():
                    raise AdapterError("the training diverged: lower its rate")
                optimizer.step()
            name = weights.add(self._save)
            if step.reinforces:
                torch.save(optimizer.state_dict(), weights.optimizer(name))
            network.holds = weights.path(name)
            return name

    def _save(self, folder: Path) -> None:
        self._network.model.save_pretrained(folder, save_embedding_layers=False)
        (folder / "README.md").unlink()  # an empty template

    def _chances(self, weights: Path | None, choices: Sequence[Choice]) -> dict[Choice, float]:
        return {choice: self._network.chances(weights, choice.question)[choice.action] for choice in set(choices)}


def _batches(step: Step) -> list[list[Choice]]:
    """All the choices made in one situation go in the same batch."""
    situations: defaultdict[object, list[Choice]] = defaultdict(list)
    for choice in step.choices:
        situations[choice.question.prompt, choice.question.menu].append(choice)
    chance, count, batches = random.Random(step.seed), -(-len(situations) // step.batch), list[list[Choice]]()
    for _ in range(step.epochs):
        order = chance.sample(list(situations.values()), len(situations))
        batches += [[choice for group in order[first::count] for choice in group] for first in range(count)]
    return batches


def _inputs(
    choices: Sequence[Choice], before: dict[Choice, float], anchors: dict[Choice, float], usual_size: float
) -> dict[str, torch.Tensor]:
    """To trl each choice is a completion of one token. With no `before` and advantages of 1, this is supervision."""
    one = torch.ones(len(choices), 1, dtype=torch.long)
    inputs = {"prompt_ids": one, "prompt_mask": one, "completion_ids": one, "completion_mask": one}
    inputs["advantages"] = torch.tensor([choice.advantage for choice in choices])
    inputs["num_items_in_batch"] = torch.tensor(usual_size)
    for key, scores in (("old_per_token_logps", before), ("ref_per_token_logps", anchors)):
        if scores:
            inputs[key] = torch.tensor([[scores[choice]] for choice in choices])
    return {key: tensor.to(device()) for key, tensor in inputs.items()}
