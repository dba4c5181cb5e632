"""Nodes as agents read them. Every character here is paid for on each later call, so each has a limit."""

from swarm.plan import Node

GOAL_CHARACTERS = 4_000
GRIND_CHARACTERS = 1_500  # past the first hypotheses, its goal is its own case splits
LINE_CHARACTERS = 400


def clipped(text: str, limit: int) -> str:
    """Keeps both ends, since Lean puts the cause first and the target last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[… {len(text) - limit:,} characters left out …]\n{text[-(limit // 2) :]}"


def lean_message(text: str) -> str:
    """Without `grind`'s tables and the hints meant for an editor, which are many times the length of the rest."""
    paragraphs = text.partition("\n[grind] ")[0].split("\n\n")
    kept = "\n".join(p for p in paragraphs if not p.startswith("Hint: The identifier"))
    return clipped(kept, GRIND_CHARACTERS if kept.startswith("`grind` failed") else GOAL_CHARACTERS)


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LINE_CHARACTERS else line[:LINE_CHARACTERS] + "…"


def label(node: Node) -> str:
    return f"#{node.id} {node.name}" if node.kind != "case" and node.name else f"#{node.id}"


def headline(node: Node) -> str:
    """A lemma as it is cited, and any other goal by its target."""
    if node.helper:
        return f"{label(node)} {one_line(node.helper.signature)}"
    return f"{label(node)} ⊢ {one_line(node.goal.text.rpartition('⊢')[2])}"


def in_full(node: Node) -> str:
    return f"{label(node)}\n{clipped(node.goal.text, GOAL_CHARACTERS)}"


def verdict(node: Node) -> str:
    if node.state == "refuted":
        return f"is FALSE ({one_line(node.counterexample)})"
    return {"proved": "is proved", "dropped": "was dropped", "open": "is open"}[node.state]


def fate(node: Node) -> str:
    return f"{headline(node) if node.helper else label(node)} {verdict(node)}"
