"""An adapter's tools are programs that a model wrote, so the application must supply a confined way to run them."""

from abc import ABC, abstractmethod

from adapters.adapter import Tool
from adapters.errors import AdapterError


class ToolFailed(AdapterError):
    pass


class ToolRunner(ABC):
    @abstractmethod
    async def run(self, tool: Tool, text: str) -> str:
        """What the tool prints for this input. Raises ToolFailed."""

    async def test(self, tool: Tool) -> None:
        if not tool.example_output.strip():
            raise ToolFailed(f"the tool {tool.name} has no example_output to be tested by")
        output = await self.run(tool, tool.example_input)
        if output.strip() != tool.example_output.strip():
            raise ToolFailed(f"the tool {tool.name} fails its own example: it printed {output[:200]!r}")
