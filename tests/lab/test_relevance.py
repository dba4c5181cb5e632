from swarm.lab.messages import Advice, Advise, Schema, SmtProblem
from swarm.lab.relevance import advise

DECLARATIONS = """(declare-fun f (Int) Int) (declare-const a Int) (declare-const b Int)
(define-fun rises ((x Int) (y Int)) Bool (=> (< x y) (< (f x) (f y))))
(define-fun positive ((x Int)) Bool (> (f x) 0))"""
HYPOTHESES = [
    ("rises", "(forall ((x Int) (y Int)) (rises x y))", True),
    ("positive", "(forall ((x Int)) (positive x))", True),
    ("either", "(or (= a 1) (= a 2))", False),
    ("before", "(< a b)", False),
]
VALUES = [("a", "a"), ("b", "b")]
SCHEMAS = [Schema(["rises", "", ""], "rises", [VALUES, VALUES]), Schema(["positive", ""], "positive", [VALUES])]


def advice_on(target):
    return advise(Advise(SmtProblem(DECLARATIONS, target, HYPOTHESES, SCHEMAS, []), 100_000))


def test_only_the_instance_that_is_needed_is_advised_and_what_would_distract_is_cleared():
    assert advice_on("(< (f a) (f b))") == Advice(["rises a b"], ["rises", "positive", "either"])


def test_a_hypothesis_stays_when_none_of_its_instances_will_do():
    assert advice_on("(> (f (+ a b)) 0)") == Advice([], ["rises", "either"])


def test_there_is_no_advice_on_a_goal_that_does_not_follow_or_cannot_be_read():
    assert advice_on("(< (f b) (f a))") is None
    assert advice_on("(< unknown 1)") is None
