from hypothesis import given
from hypothesis import strategies as st

from swarm.lab.rewriting import is_greater, is_instance
from swarm.lab.runtime import divide, modulo
from swarm.lab.terms import Claim, Sort, Symbol, Var, canonical, substitute, subterms, variables

NUMBER = Sort("1", "Nat", "nat")
F, G = (Symbol(str(n), name, "defined", (NUMBER,) * n, NUMBER, max) for n, name in ((1, "f"), (2, "g")))
terms = st.recursive(
    st.builds(Var, st.just(NUMBER), st.integers(0, 3)), lambda t: st.builds(F, t) | st.builds(G, t, t), max_leaves=6
)


@given(terms, terms)
def test_no_equation_is_a_rule_in_both_directions(a, b):
    assert not (is_greater(a, b) and is_greater(b, a))


@given(terms, terms)
def test_a_rule_brings_in_no_variable_and_does_not_contain_its_left_side(a, b):
    if is_greater(a, b):
        assert set(variables(b)) <= set(variables(a)) and a not in subterms(b)


@given(terms, terms, terms)
def test_a_claim_covers_its_instances_however_its_variables_are_numbered(hypothesis, target, value):
    claim = Claim((hypothesis,), target)
    assert is_instance(claim.map(lambda term: substitute(term, {Var(NUMBER, 0): value})), canonical(claim))


@given(st.integers(-50, 50), st.integers(-9, 9))
def test_division_is_euclidean_as_in_lean(a, b):
    assert divide(a, b) * b + modulo(a, b) == a
    assert 0 <= modulo(a, b) < abs(b) if b else divide(a, b) == 0
