"""What training costs, and the limits on it."""

from collections.abc import Callable

import msgspec

from adapters.errors import AdapterError


class Cost(msgspec.Struct, frozen=True, omit_defaults=True):
    work: int = 0  # the domain's own count, which no load on the machine changes
    tokens: int = 0
    dollars: float = 0.0
    unpriced: int = 0  # calls whose price is unknown
    rollouts: int = 0
    written: int = 0  # the tokens that were output

    @classmethod
    def of_call(cls, read: int, written: int, dollars: float | None) -> "Cost":
        return cls(tokens=read + written, written=written, dollars=dollars or 0.0, unpriced=int(dollars is None))

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.work + other.work,
            self.tokens + other.tokens,
            self.dollars + other.dollars,
            self.unpriced + other.unpriced,
            self.rollouts + other.rollouts,
            self.written + other.written,
        )

    @property
    def effort(self) -> int:
        """One number to compare two attempts at a task by. Tokens are far dearer than work, so they decide."""
        return self.tokens or self.work


class BudgetSpent(Exception):
    """Ends the search. An evolver lets it pass."""


class Budget(msgspec.Struct, frozen=True):
    seconds: float | None = None
    work: int | None = None
    rollouts: int | None = None
    tokens: int | None = None
    dollars: float | None = None

    def less(self, spent: Cost, seconds: float, rollouts_to_come: int) -> "Budget":
        """What the search may use if the closing measurements are to fit too. They get at most half."""
        share = 1.25 * rollouts_to_come / max(spent.rollouts, 1)

        def rest(limit: float | None, used: float) -> float | None:
            return None if limit is None else max(limit - used * share, limit / 2)

        def count(limit: int | None, used: int) -> int | None:
            left = rest(limit, used)
            return None if left is None else int(left)

        return Budget(
            rest(self.seconds, seconds),
            count(self.work, spent.work),
            count(self.rollouts, spent.rollouts),
            count(self.tokens, spent.tokens),
            rest(self.dollars, spent.dollars),
        )

    def check_counts(self, spent: Cost) -> None:
        """Asked between batches only, so that the order in which rollouts end cannot change a run."""
        _stop_at(self.work, spent.work, "work")
        _stop_at(self.rollouts, spent.rollouts, "rollouts")

    def check_bills(self, spent: Cost, seconds: float) -> None:
        """Asked before every rollout and model call."""
        if self.dollars is not None and spent.unpriced:
            raise AdapterError("the model's price is unknown, so a limit in money cannot hold: limit tokens instead")
        _stop_at(self.seconds, seconds, "time")
        _stop_at(self.tokens, spent.tokens, "tokens")
        _stop_at(self.dollars, spent.dollars, "money")


def _stop_at(limit: float | None, used: float, what: str) -> None:
    if limit is not None and used >= limit:
        raise BudgetSpent(f"the budget of {what} is spent")


class Meter:
    """Given to whoever spends. A charge is on disk at once, so a kill or a failure forgets nothing."""

    def __init__(
        self,
        record: Callable[[Cost], None],
        check: Callable[[], None],
        account: Callable[[], tuple[Budget, Cost]] = lambda: (Budget(), Cost()),
    ) -> None:
        self.account = account  # the limits now in force and all that is spent, for whoever reserves before paying
        self.total = Cost()
        self.check = check  # raises BudgetSpent: call it before each paid request
        self._record = record

    def charge(self, cost: Cost) -> None:
        self.total += cost
        self._record(cost)
