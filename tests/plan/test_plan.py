import itertools

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lean_project.document import Hole
from lean_project.messages import Command, Gap, Goal
from swarm.plan import Case, Circular, Node, Plan, Route
from swarm.script import Scripts
from swarm.tactic import Tactic

IDS = itertools.count()
HOLE = Hole(Gap(0, 5, "proof", [], None, "t"), Command(0, 0, 5, "t", [], [], False, False, True), 1)


def add(plan, kind="case", tag="", names=()):
    goal = Goal("g", "⊢ P", 0, tag, list(names), [], [], {}, [])
    return plan.add(Node(next(IDS), kind, "key", goal, HOLE), "test")


def link(plan, parent, *children, tactic="skip"):
    route = Route(next(IDS), parent, Tactic.of(tactic), "test", cases=[Case(child, child.goal) for child in children])
    plan.link(route)
    return route


def live_graph(plan):
    graph = nx.DiGraph()
    graph.add_nodes_from(plan.nodes)
    routes = (route for node in plan.nodes.values() for route in node.routes if route.is_alive)
    graph.add_edges_from((route.parent.id, child.id) for route in routes for child in route.children)
    return graph


@pytest.fixture
def plan():
    return Plan("File.lean", lambda event: None)


def test_a_route_needs_all_its_children(plan):
    root, left, right = add(plan, "hole"), add(plan), add(plan)
    link(plan, root, left, right)
    link(plan, left)
    assert root.is_open
    link(plan, right)
    assert root.state == "proved"


def test_a_refuted_child_kills_its_route_and_no_other(plan):
    root, false, sibling, other = add(plan, "hole"), add(plan), add(plan), add(plan)
    doomed, spare = link(plan, root, false, sibling), link(plan, root, other)
    plan.refute(false, "n = 0", "test")
    assert (doomed.is_alive, spare.is_alive, root.state) == (False, True, "open")
    assert not plan.is_wanted(sibling) and plan.is_wanted(other)


def test_a_cycle_is_refused(plan):
    root, child = add(plan, "hole"), add(plan)
    link(plan, root, child)
    with pytest.raises(Circular):
        link(plan, child, root)


def test_a_lease_keeps_others_off_until_it_lapses(plan):
    node = add(plan, "lemma")
    assert plan.claim(node, "first", 600) and not plan.claim(node, "second", 600)
    assert plan.claim(node, "first", -1) and plan.claim(node, "second", 600)
    plan.release(node, "first")
    assert node.owner == "second"


@given(st.lists(st.tuples(st.integers(0, 7), st.none() | st.sets(st.integers(0, 7), max_size=3)), max_size=30))
def test_a_node_is_proved_exactly_when_a_route_of_it_is(moves):
    plan = Plan("File.lean", lambda event: None)
    nodes = [add(plan, "case" if number % 4 else "lemma") for number in range(8)]
    for parent, children in moves:
        if children is None:
            plan.refute(nodes[parent], "", "test")
        elif nodes[parent].is_open:
            try:
                link(plan, nodes[parent], *(nodes[child] for child in children))
            except Circular:
                assert any(nx.has_path(live_graph(plan), nodes[child].id, nodes[parent].id) for child in children)
    assert nx.is_directed_acyclic_graph(live_graph(plan))
    for node in nodes:
        has_proof = any(all(child.state == "proved" for child in route.children) for route in node.routes)
        assert node.state == "refuted" or (node.state == "proved") == has_proof
        above = [plan.nodes[number] for number in sorted(nx.ancestors(live_graph(plan), node.id))]
        assert plan.above(node) == above
        assert plan.is_wanted(node) == (node.is_open and any(other.kind != "case" for other in (node, *above)))


def test_cases_with_one_proof_are_written_together(plan):
    root, zero, succ = add(plan, "hole"), add(plan, tag="zero"), add(plan, tag="succ", names=["n", "ih"])
    link(plan, root, zero, succ, tactic="induction n")
    link(plan, zero, tactic="grind")
    link(plan, succ, tactic="grind")
    assert Scripts().of(root) == "induction n <;> grind"


def test_a_case_is_named_only_if_its_proof_needs_the_names(plan):
    root, zero, succ = add(plan, "hole"), add(plan, tag="zero", names=["h"]), add(plan, tag="succ", names=["n", "ih"])
    link(plan, root, zero, succ, tactic="induction n")
    link(plan, zero, tactic="rfl")
    link(plan, succ, tactic="rw [ih]")
    assert Scripts().of(root) == "induction n\ncase zero => rfl\ncase succ n ih => rw [ih]"


def test_premises_that_a_step_spells_out_can_be_dropped_too():
    tactic = Tactic.from_template("simp only [A.b, C.d] at *; rw [h, h]; exact f [1, 1]", {}, {})
    assert str(tactic.without(["A.b", "h", "1"])) == "simp only [C.d] at *; rw [h, h]; exact f [1, 1]"


def test_only_tactics_that_differ_in_their_premises_are_joined():
    def tactic(head, *premises):
        return Tactic.from_template(head + " [{names}]", {}, {"names": premises})

    assert str(tactic("simp", "f", "g").joined(tactic("simp", "g", "h"))) == "simp [f, g, h]"
    assert tactic("simp", "f").joined(tactic("grind", "f")) is None
    assert Tactic.of("split").joined(Tactic.of("split")) is None


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("simp [{defs}, {none}] at *", "simp [f, g] at *"),
        ("simp [{none}] at *", "simp at *"),
        ("grind [= {defs}, Nat.mul_comm]", "grind [= f, = g, Nat.mul_comm]"),
        ("rw [{direction}{name}]", "rw [← ih]"),
        ("cases {name} {empty}", "cases ih"),
    ],
)
def test_templates(template, expected):
    slots, lists = {"name": "ih", "direction": "← ", "empty": ""}, {"defs": ["f", "g"], "none": []}
    assert str(Tactic.from_template(template, slots, lists)) == expected
