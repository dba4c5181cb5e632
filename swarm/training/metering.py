"""Joins the model client to the trainer's accounts and its kinds of failure."""

from collections.abc import Iterator
from contextlib import contextmanager

from adapters.budget import BudgetSpent, Cost, Meter
from adapters.errors import InfrastructureError
from adapters.model_teacher import Complete
from lean_project.errors import BadInput, EnvironmentFailure
from swarm.models import errors
from swarm.models.client import Caller, Model


@contextmanager
def metered(meter: Meter) -> Iterator[Caller]:
    try:
        yield Caller(
            on_spent=lambda spec, usage, dollars: meter.charge(Cost.of_call(usage.input, usage.output, dollars))
        )
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        if isinstance(cause, errors.BudgetSpent):
            raise BudgetSpent(str(cause)) from error
        if isinstance(cause, EnvironmentFailure):
            raise InfrastructureError(str(cause)) from error
        if isinstance(cause, BadInput | BudgetSpent):
            raise cause from None
        raise


def completer(model: Model) -> Complete:
    async def complete(system: str, prompt: str, meter: Meter) -> str:
        with metered(meter) as caller:
            return await model.complete(prompt, system=system, caller=caller)

    return complete
