"""Keeps text from files and models from acting on a terminal."""

_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - set(b"\n\t"), "\N{REPLACEMENT CHARACTER}")
_CONTROLS[ord("\r")] = ""


def printable(text: str) -> str:
    return text.translate(_CONTROLS)
