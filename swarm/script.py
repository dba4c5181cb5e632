"""Writes out the proof that a plan holds for a node."""

import re
from collections.abc import Iterator

from lean_project.layout import below, fill_edits, hanging, theorem_text
from lean_project.source import edited
from swarm.plan import Case, Node, Route

_WORD = re.compile(r"[^\s()\[\]{}⟨⟩,.:;←@]+")
_NAMES_ITS_CASES = ("induction ", "cases ", "fun_induction ", "fun_cases ")


class Scripts:
    """The scripts of proved nodes, and of those that are done but for a `sorry` elsewhere, at one moment."""

    def __init__(self) -> None:
        self._routes: dict[Node, Route | None] = {}
        self._scripts: dict[Node, str] = {}

    def route(self, node: Node) -> Route | None:
        if node.proof is None and node not in self._routes:
            done = (r for r in node.routes if r.is_alive and all(map(self.route, (*r.subgoals, *r.lemmas))))
            self._routes[node] = next(done, None)
        return node.proof or self._routes[node]

    def routes(self, node: Node) -> Iterator[Route]:
        """Those of the node's own script, without its lemmas'."""
        if route := self.route(node):
            yield route
            for subgoal in route.subgoals:
                yield from self.routes(subgoal)

    def cited(self, node: Node) -> list[Node]:
        return list(dict.fromkeys(lemma for route in self.routes(node) for lemma in route.lemmas))

    def lemmas(self, *nodes: Node) -> list[Node]:
        """All the helpers that the nodes rest on, each after those that it cites."""
        found: dict[Node, None] = {}

        def visit(node: Node) -> None:
            for lemma in self.cited(node):
                if lemma not in found:
                    visit(lemma)
                    found[lemma] = None

        for node in nodes:
            visit(node)
        return list(found)

    def theorem(self, lemma: Node) -> str:
        assert lemma.helper
        script = self.for_gap([Case(lemma, lemma.goal)])
        return lemma.helper.preamble + theorem_text(lemma.name, lemma.helper.signature, script)

    def for_gap(self, cases: list[Case]) -> str:
        """One script for all the goals that reach a `sorry`."""
        scripts = list(dict.fromkeys(self._renaming(case) for case in cases)) or ["done"]
        if len(scripts) == 1:
            return scripts[0]
        return "\n".join(["first", *(f"| · {hanging(script, 4)}" for script in scripts)])

    def of(self, node: Node) -> str:
        """For the node's goal as it was saved, with all its hypotheses named."""
        if node not in self._scripts:
            route = self.route(node)
            assert route, "the node has no proof"
            self._scripts[node] = self._of_route(route)
        return self._scripts[node]

    def _of_route(self, route: Route) -> str:
        text = str(route.tactic).encode()
        head = edited(text, fill_edits(text, [(gap, self.for_gap(cases), False) for gap, cases in route.gaps])).decode()
        if not route.cases:
            return head
        if len(route.cases) == 1:
            return f"{head}\n{self._renaming(route.cases[0])}"
        scripts = {self._renaming(case) for case in route.cases}
        if len(scripts) == 1 and all(map(_is_one_tactic, (head, *scripts))):
            return f"{head} <;> {scripts.pop()}"
        tags = {case.goal.tag for case in route.cases}
        use_tags = head.startswith(_NAMES_ITS_CASES) and _is_one_tactic(head) and len(tags - {""}) == len(route.cases)
        return "\n".join([head, *(self._branch(case, use_tags) for case in route.cases)])

    def _branch(self, case: Case, use_tag: bool) -> str:
        script, names = self.of(case.node), self._names(case)
        if not (use_tag or names):
            return f"· {hanging(script, 2)}"
        opening = " ".join([f"case {case.goal.tag}" if use_tag else "next", *names, "=>"])
        return opening + (below(script, 2) if "\n" in script else f" {script}")

    def _renaming(self, case: Case) -> str:
        script, names = self.of(case.node), self._names(case)
        return f"rename_i {' '.join(names)}\n{script}" if names else script

    def _names(self, case: Case) -> list[str]:
        """A goal's new names, if its script needs any. Later `rename_i`s count from the end, so all or none."""
        names = case.goal.names
        script = self.of(case.node)
        needed = set(_WORD.findall(script))
        # Instances come before all that a later step introduces, so they are never counted.
        names_more = not needed.isdisjoint(("rename_i", "=>")) and not all(name.startswith("inst") for name in names)
        return names if names_more or not needed.isdisjoint(names) else []


def _is_one_tactic(script: str) -> bool:
    """Safe on either side of `<;>`."""
    return "\n" not in script and not re.search(
        r"(?<!<);|--|=>|\||·|\bby\b|\b(try|repeat|all_goals|any_goals)\b", script
    )
