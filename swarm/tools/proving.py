"""The tools that run Lean."""

from typing import Annotated

from lean_project.reading import Part
from swarm.agents.briefing import joined, lemmas, state
from swarm.agents.desk import Desk
from swarm.agents.showing import label, lean_message, one_line
from swarm.plan import Node
from swarm.selection import is_called
from swarm.tools.defining import add_definitions
from swarm.tools.submission import SHARE, Submission
from swarm.tools.toolbox import Refusal, about

Goal = Annotated[int | None, about("A goal's number. By default, the one that you are working on.")]
TEST_ROUNDS = 2


async def check(
    desk: Desk,
    code: Annotated[
        str, about("Tactics for the goal, or whole declarations: helpers, then the file's theorem by its name.")
    ],
    goal: Goal = None,
) -> str:
    """Check Lean code, and keep what is accepted for everyone. Each `sorry` becomes a numbered goal, which symbolic
    search tries at once. A lemma can be cited by name before it is proved. A helper `def` may come first."""
    submission = Submission(desk, desk.near(goal))
    parts = await submission.read(code)
    if any(part.kind == "script" for part in parts):
        desk.goal(goal)  # tactics alone do not say what they prove
    elif goal is None and (holes := [hole for part in parts for hole in _holes_named(submission, part)]):
        submission = Submission(desk, holes[0], submission.remarks)
    parts = await add_definitions(submission, code, parts)
    desk.focus = submission.target
    proofs = [(await _subject(submission, part), part) for part in parts]
    for node, part in proofs:
        if node:
            await submission.prove(node, part)
    await _apply_restatement(submission)
    await submission.search(desk.team.policy.check_seconds)
    submission.settle_claims()
    if submission.errors and (tagged := [part.name for part in parts if part.has_attributes]):
        submission.remarks.append(f"Attributes are dropped, so give `simp` or `grind` {', '.join(tagged)} by name.")
    return submission.report() or "There is no proof in this."


def _holes_named(submission: Submission, part: Part) -> list[Node]:
    """Those of the file in hand come first."""
    frontiers = dict.fromkeys([submission.frontier, *submission.desk.team.frontiers])
    holes = (hole for frontier in frontiers for hole in frontier.holes)
    return [hole for hole in holes if part.kind == "theorem" and is_called(hole.name, part.name)]


async def _subject(submission: Submission, part: Part) -> Node | None:
    """The node that a part of the code is a proof of. A lemma gets a new one."""
    target = submission.target
    if part.kind == "script" or (part.kind == "theorem" and part.name in ("", f"goal_{target.id}")):
        return target
    if part.kind == "theorem":
        named = [hole for hole in _holes_named(submission, part) if hole in submission.frontier.holes]
        if len(named) > 1:
            raise Refusal(f"`{part.name}` has several holes. Send tactics for each: {', '.join(map(label, named))}.")
        return named[0] if named else await submission.state(part.name, part.signature, part.script)
    if part.kind == "other":
        submission.remarks.append(f"Ignored, as only theorems and definitions are read: {one_line(part.name)[:80]}")
    return None


async def _apply_restatement(submission: Submission) -> None:
    """Models often prove the goal under a name of their own."""
    target = submission.target
    if submission.haves and target not in submission.routes:
        await submission.prove(target, Part(kind="script", script="sorry", mentions=frozenset()))
    for lemma in list(submission.routes):
        if lemma.kind == "lemma" and lemma.key == target.key and target not in submission.routes:
            script = f"apply {lemma.name} <;> assumption"
            await submission.prove(target, Part(kind="script", script=script, mentions=frozenset([lemma.name])))


async def step(desk: Desk, tactics: Annotated[str, about("One or more tactics.")], goal: Goal = None) -> str:
    """Run tactics on a goal and see the numbered goals that they leave. Proving those proves the goal."""
    submission = Submission(desk, desk.goal(goal))
    part, *more = await submission.read(tactics)
    if more or part.kind != "script":
        raise Refusal("`step` takes tactics. Send theorems to `check`.")
    await submission.prove(submission.target, part, is_sketch=False)
    desk.focus = submission.target
    desk.mailbox.following.update(node.id for node in submission.left())
    return submission.report()


async def auto(
    desk: Desk, goal: Goal = None, seconds: Annotated[float, about("How long to wait.", ge=0, le=300)] = 0
) -> str:
    """Set the symbolic prover on a goal and wait for it. It tries simp, omega, grind, case splits, induction and the
    proved lemmas, so it is worth calling again after a lemma is proved."""
    node = desk.focus = desk.goal(goal)
    if not desk.team.run.settings.symbolic:
        raise Refusal("Symbolic search is turned off in this run.")
    frontier = desk.team.frontier(node)
    frontier.coordinator.favour(node, SHARE)
    try:
        await frontier.wait_for_search(seconds or desk.team.policy.auto_seconds, lambda: frontier.is_done(node))
    finally:
        frontier.coordinator.favour(node, 1 / SHARE)
    if frontier.is_done(node):
        return _outcome(desk, node)
    reason = "has nothing left to try" if frontier.coordinator.is_exhausted else "goes on in the background"
    return joined(f"{label(node)} is still open. Search {reason}.", lemmas(frontier, node))


async def refute(
    desk: Desk,
    goal: Goal = None,
    statement: Annotated[str | None, about("A closed proposition to test, in place of a goal.")] = None,
    proof: Annotated[str | None, about("Tactics that prove `¬ ∀ …` of the goal. Omit to search for values.")] = None,
    counterexample: Annotated[str, about("With `proof`: the values, in words.", max_length=500)] = "",
) -> str:
    """Test a goal or a statement for counterexamples, or prove it false. Only a negation that Lean accepts counts."""
    submission = Submission(desk, desk.near(goal) if statement else desk.goal(goal))
    node = await submission.state("claim", statement) if statement else submission.target
    if node is None:
        return submission.report()
    board = submission.board
    if statement:  # it was a question, and is no work for anyone
        desk.release([node])
        desk.names.pop("claim")
        if not node.uses and submission.frontier.proposed[node] == desk.name and node.name.startswith("claim"):
            del submission.frontier.proposed[node]
    if node.is_open and proof:
        [part, *_] = await submission.read(proof)
        described = counterexample or f"by {one_line(part.script)}"
        attempt = await board.refute(node, part.script, counterexample=described, by=desk.name, explain=True)
        if node.is_open:
            negation = await board.document.negate(node.goal)
            return f"That does not prove\n{negation.text}\n{lean_message(attempt.error or attempt.outcome)}"
    elif node.is_open:
        tested = await submission.frontier.test(node, TEST_ROUNDS)
        submission.doubt(node, tested)
        if node.is_open:
            found = f"passed {tested.passed:,} tests" if tested.passed else "cannot be tested: give a `proof`"
            return "\n".join(submission.remarks) or f"{label(node)} {found}."
    return _outcome(desk, node)


def _outcome(desk: Desk, node: Node) -> str:
    desk.told.add(node.id)
    return f"{label(node)} {state(desk.team.frontier(node), node)}."
