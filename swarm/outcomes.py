"""Says how each goal of a file ended."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lean_project.document import Hole
from lean_project.verdict import Declaration, Status
from swarm.board import Board
from swarm.placing import Fill, Placed
from swarm.plan import Node, Route
from swarm.results import GoalResult

SHOWN = 3  # remaining goals, and missing lemmas
NEEDS_SECTION = (
    "it is false ({}) without the section's {}, which a proof cannot use without changing the declaration's type; "
    "make what it needs an argument"
)


def goal_results(board: Board, holes: Sequence[Hole], placed: Placed, started: float, ended: float) -> list[GoalResult]:
    declared: dict[int, list[Declaration]] = defaultdict(list)
    for declaration in placed.verdict.declarations if placed.verdict else ():
        declared[declaration.start].append(declaration)
    tried: dict[Hole, Counter[str]] = defaultdict(Counter)
    for node in board.plan.nodes.values():
        tried[node.hole].update(node.tried)
    unparsed = next((command for command in board.document.commands if not command.parses), None)
    results = []
    for hole in holes:
        nodes = board.nodes_of(hole)
        result = GoalResult(name=hole.name, line=hole.line, status="open", tried=dict(tried[hole].most_common()))
        result.seconds = round(max((node.settled_at or ended for node in nodes), default=started) - started, 3)
        result.node = nodes[0].id if nodes else None
        result.statement = "\n".join(node.goal.statement for node in nodes)
        if fill := placed.fills.get(hole):
            _describe_fill(result, fill, nodes, declared[hole.command.start])
            if unparsed and result.status == "proved":
                line = board.document.source.line_of(unparsed.start)
                result.status, result.reason = "conditional", f"the file does not parse from line {line} on"
        elif refuted := next((node for node in nodes if node.state == "refuted"), None):
            if hole.gap.cleared:  # the goal that Lean shows has them, and may well be true
                result.reason = NEEDS_SECTION.format(refuted.counterexample, ", ".join(hole.gap.cleared))
            else:
                result.status, result.counterexample = "refuted", refuted.counterexample
        else:
            result.reason = hole.gap.obstacle or placed.refused.get(hole) or _undefined(nodes)
            _describe_search(result, [node for node in nodes if node.is_open])
        results.append(result)
    return results


def _undefined(nodes: Sequence[Node]) -> str | None:
    names = (name for node in nodes for name in node.goal.lists.get("undefined", ()))
    return next((f"it is about `{name}`, whose definition is `sorry`" for name in names), None)


def _describe_fill(result: GoalResult, fill: Fill, nodes: Sequence[Node], declared: Sequence[Declaration]) -> None:
    result.proof = fill.script
    result.helpers = [*(definition.text for definition in fill.definitions), *fill.lemmas.values()]
    result.from_library = sum(node.origin is not None for node in (*nodes, *fill.lemmas))
    judge_goal(result, declared)


def judge_goal(result: GoalResult, declared: Sequence[Declaration]) -> None:
    """Give a filled goal its status, from the verdict on what its command declares."""
    # A `where` helper is judged by itself; a hole in an instance or structure, with all that its command declares.
    judged = [each for each in declared if each.name == result.name] or declared
    result.axioms = sorted({axiom for each in judged for axiom in each.axioms})
    flaws = [each.reason for each in judged if each.status != Status.CLEAN]
    result.status = "proved" if judged and not flaws else "conditional"
    result.reason = next(iter(flaws), None) if judged else "its command declares nothing that the kernel could check"


def _describe_search(result: GoalResult, nodes: Sequence[Node]) -> None:
    gaps: dict[Node, list[Node]] = {}

    def missing(node: Node) -> list[Node]:
        """What the most promising routes leave open."""
        if node not in gaps:
            options = [_open_parts(route) for route in node.routes if route.is_alive and _is_progress(route)]
            best = min(options, key=len, default=None)
            deeper = (each for part in best or () for each in (missing(part) if part.kind == "case" else [part]))
            gaps[node] = list(dict.fromkeys(deeper)) if best else [node]
        return gaps[node]

    left = [each for node in nodes for each in missing(node)]
    result.remaining = [node.goal.text for node in left if node.kind != "lemma"][:SHOWN]
    cited = {lemma for node in nodes for lemma in _lemmas_beneath(node)}
    smallest = sorted(cited, key=lambda lemma: (lemma not in left, len(lemma.goal.statement), lemma.id))
    result.missing_lemmas = [f"{lemma.name} {lemma.helper.signature}" for lemma in smallest if lemma.helper][:SHOWN]


def _open_parts(route: Route) -> list[Node]:
    return [child for child in (*route.subgoals, *route.lemmas) if child.is_open]


def _is_progress(route: Route) -> bool:
    """A first split that closed some case, or a step that only tidies or needs lemmas."""
    is_first_split = len(route.subgoals) > len(_open_parts(route)) and len(route.parent.history) < 3
    return bool(route.supersedes or route.lemmas or is_first_split)


def _lemmas_beneath(root: Node) -> Iterator[Node]:
    found, seen = [root], {root}
    for node in found:
        parts = {
            part: None for route in node.routes if route.is_alive for part in _open_parts(route) if part not in seen
        }
        seen.update(parts)
        found += parts
    return (node for node in found if node.kind == "lemma")
