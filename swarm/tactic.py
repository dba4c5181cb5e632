"""Tactic text whose bracketed lists of premises can be shortened."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

CHAIN = "<;>"
_SLOT = re.compile(r"\{(\w+)\}")
_BEFORE_SLOTS = r" ?(?=\[[^\[\]]*\{\w+\})"
_AFTER_TACTIC = r"(?:(?<=only)|(?<=simp)|(?<=simp_all)|(?<=grind)) "
_PREMISES = re.compile(rf"(?:{_BEFORE_SLOTS}|{_AFTER_TACTIC})\[([^\[\]]+)\]")


@dataclass(frozen=True)
class Tactic:
    parts: tuple[str | tuple[str, ...], ...]

    @classmethod
    def of(cls, text: str) -> "Tactic":
        return cls((text,))

    @classmethod
    def from_template(cls, template: str, slots: Mapping[str, str], lists: Mapping[str, Sequence[str]]) -> "Tactic":
        """`{name}` takes a slot's text. Inside brackets it may name a list, and brackets left empty are dropped."""

        def filled(text: str) -> str:
            return _SLOT.sub(lambda slot: slots.get(slot[1]) or ", ".join(lists.get(slot[1], ())), text)

        def items(text: str) -> list[str]:
            slot = next((slot for slot in _SLOT.finditer(text) if slot[1] in lists and slot[1] not in slots), None)
            if slot is None:
                return [filled(text)]
            return [filled(text[: slot.start()]) + item + filled(text[slot.end() :]) for item in lists[slot[1]]]

        parts: list[str | tuple[str, ...]] = []
        for index, piece in enumerate(_PREMISES.split(template)):
            if index % 2:
                parts.append(tuple(dict.fromkeys(i for text in piece.split(",") for i in items(text.strip()) if i)))
            else:
                parts.append(filled(_without_empty_slots(piece, slots)))
        return cls(tuple(parts))

    @property
    def premises(self) -> list[str]:
        return list(dict.fromkeys(item for part in self.parts if not isinstance(part, str) for item in part))

    def without(self, premises: Collection[str]) -> "Tactic":
        """`<;>` among them stands for the last `<;>` and what follows it."""
        parts = self.parts
        if CHAIN in premises:
            at = max(index for index, part in enumerate(parts) if isinstance(part, str) and CHAIN in part)
            parts = (*parts[:at], str(parts[at]).rpartition(CHAIN)[0].rstrip())
        return Tactic(tuple(p if isinstance(p, str) else tuple(i for i in p if i not in premises) for p in parts))

    def joined(self, other: "Tactic") -> "Tactic | None":
        """One tactic with the premises of both, if they differ in nothing else."""
        if len(self.parts) != len(other.parts) or not any(isinstance(part, tuple) for part in self.parts):
            return None
        parts: list[str | tuple[str, ...]] = []
        for ours, theirs in zip(self.parts, other.parts, strict=True):
            if isinstance(ours, tuple) and isinstance(theirs, tuple):
                parts.append(tuple(dict.fromkeys(ours + theirs)))
            elif ours == theirs:
                parts.append(ours)
            else:
                return None
        return Tactic(tuple(parts))

    def __str__(self) -> str:
        return "".join(p if isinstance(p, str) else f" [{', '.join(p)}]" if p else "" for p in self.parts)


def slots_of(template: str) -> list[str]:
    return _SLOT.findall(template)


def premise_name(premise: str) -> str:
    """The name in an item such as `← add_comm`, `= rev_rev` or `(perm_sort ..).mem_iff`."""
    return premise.partition(" ..)")[0].rpartition(" ")[2].lstrip("←-!(")


def _without_empty_slots(text: str, slots: Mapping[str, str]) -> str:
    return re.sub(r" \{(\w+)\}(?= |$)", lambda slot: "" if slots.get(slot[1]) == "" else slot[0], text)
