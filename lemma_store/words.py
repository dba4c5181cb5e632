"""Splits names, prose and Lean text into the words that text search compares."""

import re

# Signs are spelled as Lean's naming convention spells them, so `a ≤ a + b` finds `le_add_right`.
_SIGNS = {
    "<->": "iff", "<<<": "shift left", ">>>": "shift right", "&&&": "and", "|||": "or", "^^^": "xor", "⁻¹": "inv",
    "++": "append", "::": "cons", "[]": "nil", "==": "beq", "!=": "bne", "<=": "le", ">=": "le", "&&": "and",
    "||": "or", "=>": "", "->": "", ":=": "", "↔": "iff", "≤": "le", "≥": "le", "<": "lt", ">": "lt", "=": "eq",
    "≠": "ne", "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "^": "pow", "∣": "dvd", "∈": "mem",
    "∉": "not mem", "⊆": "subset", "∪": "union", "∩": "inter", "∘": "comp", "∧": "and", "∨": "or", "¬": "not",
    "∃": "exists", "∑": "sum", "∏": "prod", "√": "sqrt", "•": "smul", "∅": "empty",
    "ℕ": "nat", "ℤ": "int", "ℚ": "rat", "ℝ": "real", "ℂ": "complex",
}  # fmt: skip
_NUMBERS = {"0": "zero", "1": "one", "2": "two"}
_PIECE = re.compile("|".join([*map(re.escape, _SIGNS), r"[A-Z]+(?![a-z])", r"[A-Z]?[^\W\dA-Z_]+", r"\d+"]))


def words(text: str) -> list[str]:
    """Lower-case letters or digits only, so a word means nothing special in a query. Lone letters are variables."""
    spelled = (_SIGNS.get(piece, _NUMBERS.get(piece, piece)) for piece in _PIECE.findall(text))
    return [word for piece in spelled for word in piece.lower().split() if len(word) > 1 or word.isdigit()]
