"""Keeps text from files and models from acting on a terminal."""

_CONTROLS = {
    code: "\N{REPLACEMENT CHARACTER}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\n\t"
}
_CONTROLS[ord("\r")] = ""


def printable(text: str) -> str:
    return text.translate(_CONTROLS)
