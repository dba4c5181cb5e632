"""What a policy is shown of a goal. Each token is paid for on every step, so it is little."""

from collections.abc import Sequence


def observation(goal: str, traits: Sequence[str], after: str, characters: int, reply: str = "") -> str:
    """`after` is the tactic that left the goal, and `reply` what the last harness action said of it."""
    lines = [_ending(goal, characters), " ".join(["is", *traits, *["after", first_word(after)] * bool(after)])]
    return "\n".join([*lines, *[reply[:characters]] * bool(reply), "Next tactic:"])


def first_word(tactic: str) -> str:
    return next(iter(tactic.lstrip("( ").replace("[", " ").replace(";", " ").split()), "")


def _ending(goal: str, characters: int) -> str:
    """The target, with as many of the last hypotheses as fit whole."""
    context, _, target = goal.rpartition("⊢")
    shown = " ".join(["⊢", *target.split()])[:characters]
    for line in reversed(context.replace("\n  ", " ").splitlines()):
        if line.startswith("case ") or len(line) + len(shown) >= characters:
            break
        shown = f"{' '.join(line.split())}\n{shown}"
    return shown
