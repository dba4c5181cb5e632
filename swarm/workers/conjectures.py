"""What the Explorer and the Generaliser do alike: put conjectures on the board, and prove a goal from few of them."""

import time
from collections.abc import Mapping, Sequence

from lean_project.document import BadStatement
from lean_project.messages import Goal
from lemma_store import events
from swarm.board import Board
from swarm.lab.client import Conjecture
from swarm.plan import Node, Route
from swarm.tactic import Tactic, premise_name
from swarm.workers.attempts import attempt_step
from swarm.workers.steps import SkillStep


def statements_above(board: Board, node: Node) -> list[Node]:
    """The holes and lemmas that wait for the node, which it therefore cannot use."""
    return [other for other in (node, *board.plan.above(node)) if other.kind != "case"]


def context_of(board: Board, node: Node) -> list[Goal]:
    return [board.nodes_of(node.hole)[0].goal]


async def propose(board: Board, node: Node, conjectures: Sequence[Conjecture]) -> dict[Node, Conjecture]:
    """The nodes of those conjectures that Lean accepts as statements and that the node may rest on."""
    lemmas = {}
    for conjecture in conjectures:
        try:
            lemma = await board.propose(
                conjecture.statement, near=node, name=conjecture.name, by=board.run.worker_name()
            )
        except BadStatement:
            continue  # it names something private or local to the theorem
        lemma.use = conjecture.use if lemma.use == "rewrite" else lemma.use
        if lemma.state in ("open", "proved") and lemma not in statements_above(board, node):
            lemmas[lemma] = conjecture
    return lemmas


async def prove_assuming(
    board: Board, node: Node, entry: SkillStep, lists: Mapping[str, Sequence[Node]], cost: float
) -> tuple[Route | None, int]:
    """Run a step with lemmas in its slots. If it needs any, it becomes a route with as few unproved as will do."""
    step, by, started = entry.step, board.run.worker_name(), time.monotonic()
    lemmas = list(dict.fromkeys(lemma for listed in lists.values() for lemma in listed))
    names = {slot: [lemma.name for lemma in listed] for slot, listed in lists.items()}
    tactic = Tactic.from_template(step.tactic, {}, {**node.goal.lists, **names})
    if (entry.name, str(tactic)) in node.futile:
        return None, 0
    attempt = await board.try_out(node.goal, tactic, lemmas, step.heartbeats, closes=step.closes)
    effort = attempt.heartbeats
    if not attempt.succeeded or not (attempt.used or attempt.outcome == "closed"):
        outcome = "failed" if attempt.succeeded else attempt.outcome
        seconds, traits = time.monotonic() - started, node.goal.traits
        board.emit(events.Attempted(node.id, by, entry.name, str(tactic), outcome, seconds, effort, "", traits))
        return None, effort

    def citing(tactic: Tactic, kept: Sequence[str]) -> Tactic:
        dropped = {lemma.name for lemma in lemmas} - set(kept)
        return tactic.without([item for item in tactic.premises if premise_name(item) in dropped])

    # The last conjectures are the least promising, so they are the first to be done without.
    for lemma in reversed(lemmas) if attempt.outcome == "closed" else ():
        if not lemma.is_citable and lemma.name in attempt.used:
            leaner = citing(
                tactic,
                [
                    other.name
                    for other in lemmas
                    if other is not lemma and (other.name in attempt.used or other.is_citable)
                ],
            )
            if leaner != tactic:
                trial = await board.try_out(node.goal, leaner, lemmas, step.heartbeats, closes=True)
                effort += trial.heartbeats
                if trial.outcome == "closed":
                    tactic, attempt = leaner, trial
    result = await attempt_step(board, node, entry, tactic, lemmas, cost)
    if result.route:
        result.route.supersedes = max(result.route.supersedes, step.supersedes)
    return result.route, effort + result.attempt.heartbeats
