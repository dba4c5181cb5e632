"""Joins the model client to the trainer's accounts and its kinds of failure."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

from adapters.budget import BudgetSpent, Cost, Meter
from adapters.errors import InfrastructureError
from adapters.model_teacher import Complete
from lean_project.errors import BadInput, EnvironmentFailure
from swarm.models import errors
from swarm.models.budget import Budget as Cap
from swarm.models.client import Caller, Model
from swarm.models.prices import Usage
from swarm.models.spec import ModelSpec


def align(cap: Cap, meter: Meter) -> None:
    """Have the cap, which reserves before each call, hold what the ledger allows now, after a resume too."""
    allowed, spent = meter.account()
    cap.max_tokens, cap.max_cost = allowed.tokens, allowed.dollars
    cap.tokens, cap.dollars = spent.tokens, spent.dollars


class GoalCap(Cap):
    """For the agents on one goal. A call must fit the training's cap too; `on_refusal` hears when it does not."""

    def __init__(self, max_tokens: int, whole: Cap, on_refusal: Callable[[BudgetSpent], None]) -> None:
        super().__init__(max_tokens=max_tokens)
        self._whole, self._on_refusal = whole, on_refusal

    def charge(self, tokens: int, dollars: float | None) -> None:
        super().charge(tokens, dollars)
        self._whole.charge(tokens, dollars)

    @asynccontextmanager
    async def reserve(self, spec: ModelSpec, wanted: Usage) -> AsyncIterator[Usage]:
        async with super().reserve(spec, wanted) as own, AsyncExitStack() as stack:
            try:
                granted = await stack.enter_async_context(self._whole.reserve(spec, own))
            except errors.BudgetSpent as refusal:
                self._on_refusal(BudgetSpent(str(refusal)))
                raise
            yield granted


@contextmanager
def metered(model: Model, meter: Meter) -> Iterator[Caller]:
    align(model.budget, meter)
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
        with metered(model, meter) as caller:
            return await model.complete(prompt, system=system, caller=caller)

    return complete
