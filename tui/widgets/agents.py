"""Who is at work, and on what."""

from rich.text import Text

from tui.palette import BUSY, GOOD, MUTED, TACTIC
from tui.state import Agent, RunState
from tui.widgets.lines import Lines, spread
from tui.words import amount, one_line, script_line

LONGEST_NAME = 18


class Agents(Lines):
    BORDER_TITLE = "Agents"

    def __init__(self) -> None:
        super().__init__("agents")
        self._agents: list[Agent] = []
        self._now = 0.0
        self._over = False
        self._name_width = 0

    def show(self, state: RunState, now: float, over: bool) -> None:
        self._agents = sorted(state.agents.values(), key=lambda agent: agent.stopped is not None and not over)
        self._now, self._over = now, over
        self._name_width = min(max(map(len, state.agents), default=0), LONGEST_NAME)
        self.redraw(len(self._agents))

    def line(self, index: int) -> Text:
        agent = self._agents[index]
        busy = agent.is_busy(self._now) and not self._over
        left = Text.assemble(
            (" ◐ ", BUSY) if busy else (" · ", MUTED),
            (one_line(agent.name, LONGEST_NAME).ljust(self._name_width + 2), "bold"),
        )
        if busy:
            left.append(one_line(agent.started.role, 12) + " " if agent.started and agent.started.role else "", MUTED)
            left.append(script_line(agent.action or "thinking", max(self.width // 3, 20)), TACTIC)
            if agent.node:
                left.append(" on ", MUTED).append(agent.node.title)
        else:
            standing = agent.stopped if agent.stopped is not None or self._over else "idle"
            left.append(one_line(" · ".join(filter(None, (agent.description, standing)))), MUTED)
        right = Text()
        if agent.spending.tokens:
            right.append(f"  {amount(agent.spending.tokens)} tokens", MUTED)
            right.append(f" {agent.spending.cost}" if agent.spending.usd else "", MUTED)
        right.append(f" {amount(agent.attempts):>5} tried", MUTED).append(f" {agent.proved:>3} ✓ ", GOOD)
        return spread(left, right, self.width)
