import pytest

from adapters.report import Settings
from adapters.simulated import World, blank_adapter, simulated_tasks
from adapters.splits import Splits
from adapters.tools import ToolRunner
from adapters.trainer import Trainer


class ScriptedTeacher:
    """Answers from a function of the brief, or from a list with one answer for each call."""

    def __init__(self, script):
        self.briefs = []
        answers = None if callable(script) else iter(script)
        self._script = script if answers is None else lambda brief: next(answers, [])

    async def propose(self, brief):
        self.briefs.append(brief)
        return self._script(brief)


class EchoingTools(ToolRunner):
    async def run(self, tool, text):
        return text


@pytest.fixture
def splits():
    tasks = tuple(simulated_tasks(120))
    return Splits(tasks[:40], tasks[40:80], tasks[80:])


@pytest.fixture
def train(splits):
    """One simulated training. Gives the adapter, the report and the teacher."""

    async def run(script, method="gsqd", *, domain=None, start=None, out=None, evolver=None, splits=splits, **settings):
        teacher = script if hasattr(script, "propose") else ScriptedTeacher(script)
        trainer = Trainer(domain or World().domain, teacher, workers=3, tools=EchoingTools())
        settings = Settings(method, **settings)
        return *await trainer.train(start or blank_adapter(), splits, settings, out, evolver=evolver), teacher

    return run
