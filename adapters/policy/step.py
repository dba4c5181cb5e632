"""One change of the weights, described without PyTorch."""

import msgspec

from adapters.policy.turns import Question


class Choice(msgspec.Struct, frozen=True):
    question: Question
    action: str
    advantage: float


class Step(msgspec.Struct, frozen=True):
    parent: str
    reference: str  # the weights that this stage began with
    choices: tuple[Choice, ...]
    rate: float
    epochs: int
    batch: int  # situations for each step of the optimizer
    seed: int
    reinforces: bool = False  # or else the choices are imitated, against the whole vocabulary
    kl: float = 0.0
