"""The agents at work on one file. There is one at first, and another only when a goal is worth it."""

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

import anyio
from anyio.abc import TaskGroup

from lean_project.errors import BadInput, EnvironmentFailure
from lemma_store import events
from swarm.agents.desk import Desk
from swarm.agents.hiring import Crew
from swarm.agents.loop import run_loop
from swarm.agents.member import POLL_SECONDS, Member
from swarm.agents.team import Team
from swarm.agents.whole_proof import run_whole_proofs
from swarm.models.client import Model
from swarm.models.errors import BudgetSpent
from swarm.models.spec import ModelSpec
from swarm.placing import Placer
from swarm.tools.catalogue import team_tools
from swarm.workbench import Workbench

if TYPE_CHECKING:
    from swarm.agents.gateway import Gateway

REVIEWS = 2  # some holes take no proof at all, and agents would spend the whole budget on one


class Shift:
    def __init__(self, crew: Crew, bench: Workbench, team: Team) -> None:
        self._crew, self._bench, self._team = crew, bench, team
        self._tools = team_tools(team)
        self._models: dict[str, Model] = {}
        self._gateway: Gateway | None = None
        self._members: list[Member] = []
        self._started = 0
        self._is_spent = False
        self._reviews_left = REVIEWS

    async def equip(self, resources: AsyncExitStack) -> None:
        for role, spec in self._crew.models.items():
            self._models[role] = await resources.enter_async_context(Model(spec, self._crew.budget))
        if self._crew.codex:
            from swarm.agents.gateway import open_gateway

            self._gateway = await resources.enter_async_context(open_gateway([tool.schema for tool in self._tools]))

    async def direct(self, tasks: TaskGroup) -> None:
        team, crew = self._team, self._crew
        while not (team.run.stop.is_set() or crew.failure or await self._is_done()):
            may_grow = self._started < crew.size and not self._is_spent and not team.is_paused
            if self._is_spent and all(member.is_idle for member in self._members):
                team.run.report(f"The budget of {crew.budget} is spent; raise --max-cost or --max-tokens to go on.")
                return
            if may_grow and not any(member.is_idle for member in self._members) and team.vacancies():
                tasks.start_soon(self._employ, self._new_member())
            else:
                with anyio.move_on_after(POLL_SECONDS):
                    await team.run.stop.wait()  # at once, or the agents would go on spending

    async def _is_done(self) -> bool:
        """The verdict is asked before the agents leave, so that they can replace a proof that it refuses."""
        bench, [frontier] = self._bench, self._team.frontiers
        if self._team.is_done and self._reviews_left and bench.judge.has_begun:
            self._reviews_left -= 1
            if frontier.take_back(await Placer(bench.board, bench.judge).place(bench.holes)):
                self._team.run.report("The final check refused a proof; the agents try again.")
        return self._team.is_done

    def _new_member(self) -> Member:
        role = self._team.policy.role(self._started)
        spec = self._crew.models[role.name]
        self._started += 1
        member = Member(Desk(self._team, f"agent-{self._started}", self._tools), role, self._models[role.name])
        member.find_goal()
        self._members.append(member)
        self._team.run.record(events.AgentStarted(member.desk.name, self._kind(spec), role.name, spec.name))
        return member

    def _kind(self, spec: ModelSpec) -> str:
        return "codex" if self._crew.codex and spec.tools and spec.wire == "responses" else "model"

    async def _employ(self, member: Member) -> None:
        reason = "the work on this file is over"
        try:
            await self._run(member)
        except BudgetSpent as error:
            self._is_spent, reason = True, str(error)
        except (BadInput, EnvironmentFailure) as error:
            self._crew.failure, reason = self._crew.failure or error, str(error)
        finally:
            self._members.remove(member)
            member.desk.release(member.desk.held)
            self._team.run.record(events.AgentStopped(member.desk.name, reason))

    async def _run(self, member: Member) -> None:
        if self._gateway and self._kind(member.model.spec) == "codex":
            from swarm.agents.codex import Workspace, run_codex

            document = self._bench.board.document
            files = {document.setup.path.name: document.source.text.decode()}
            await run_codex(member.model, member, self._gateway, Workspace(files, [document.setup.toolchain.prefix]))
        elif member.model.spec.tools:
            await run_loop(member.model, member)
        else:
            await run_whole_proofs(member)
