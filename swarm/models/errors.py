"""How a model call can fail. None of these says anything about a proof."""

from lean_project.errors import BadInput, EnvironmentFailure


class ModelRefused(BadInput):
    """The key, the model's name or the request is wrong, so trying again cannot help."""


class ContextFull(ModelRefused):
    """The conversation no longer fits the model."""


class ModelUnavailable(EnvironmentFailure):
    """The service kept failing."""


class BrokenReply(Exception):
    """The reply was cut short or made no sense. It is asked for again."""


class BudgetSpent(Exception):
    """What is left of the budget cannot pay for another call."""
