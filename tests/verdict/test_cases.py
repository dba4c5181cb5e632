"""One folder for each way to cheat, and for honest solutions that are easy to take for cheats."""

from pathlib import Path

import pytest

from swarm.verify import verify

CASES = Path(__file__).parent / "cases"


def cases(kind):
    return pytest.mark.parametrize("case", sorted((CASES / kind).iterdir()), ids=lambda case: case.name)


@cases("accept")
def test_an_honest_solution_is_accepted(case):
    verdict = verify(case / "Original.lean", case / "Solution.lean")
    assert verdict.problems == ()
    assert verdict.declarations


@cases("reject")
def test_a_cheat_is_rejected_for_the_reason_on_its_first_line(case):
    reason = (case / "Solution.lean").read_text().splitlines()[0].removeprefix("-- Rejected with: ")
    verdict = verify(case / "Original.lean", case / "Solution.lean")
    assert not verdict.accepted
    assert reason in "\n".join(verdict.problems)
    if "error" not in reason:
        assert not [message for message in verdict.messages if message.severity == "error"], "Lean itself caught this"
