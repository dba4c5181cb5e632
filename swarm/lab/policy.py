"""How much the lab tests and enumerates: the `[lab]` table of an adapter's coordination."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=10_000_000)]


class LabPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    tests: Count = 200  # for each conjecture
    least_passed: Count = 12  # tests that must meet a conjecture's hypotheses
    largest_value: Annotated[int, Meta(ge=2, le=30)] = 7
    fuel: Count = 4000  # recursive calls in one test
    functions: Count = 14  # that the terms of a bank are made of
    bank_terms: Count = 900  # evaluated for each set of variables
    search_steps: Count = 1500  # for each function that could head the other side of an equation
    pattern_symbols: Count = 4  # in the left side of a lemma
    patterns: Count = 60  # tried in one request
    conjectures: Count = 18  # from one exploration
    generalisations: Count = 4  # of one goal
    invariant_runs: Count = 90  # of a loop, on whose states the guesses at its invariant are tested
    restarts: Count = 8  # of the process, for one file
    seconds: Annotated[float, Meta(gt=0)] = 20  # after which a request's process is killed
