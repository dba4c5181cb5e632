"""What a way of running a model needs to know of the work. It says nothing of Lean."""

from typing import Protocol

from swarm.models.client import Caller
from swarm.tools.toolbox import Tools


class Assignment(Protocol):
    @property
    def tools(self) -> Tools: ...

    @property
    def caller(self) -> Caller: ...

    @property
    def instructions(self) -> str:
        """The system prompt."""

    async def briefing(self) -> str:
        """The first message of a conversation: the work as it stands now."""

    async def after_answer(self, text: str) -> str | None:
        """What to say to a model that has stopped calling tools. None ends the work."""

    async def interruption(self) -> str:
        """Wait for news that should not be held until the agent's next call."""
