"""The head of a SKILL.md. Its two text fields are read here because a YAML library would slow every start."""

import json

from adapters.errors import AdapterError


def split(text: str, where: str) -> tuple[dict[str, str], str]:
    """The top-level fields between the two `---` lines, and the prose after them."""
    lines = text.splitlines()
    fences = [number for number, line in enumerate(lines) if line.rstrip() == "---"]
    if len(fences) < 2 or fences[0] != 0:
        raise AdapterError(f"{where} must begin with `name:` and `description:` between two `---` lines")
    fields: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines[1 : fences[1]]:
        if line[:1].isalpha() and ":" in line:
            key, _, value = line.partition(":")
            current = fields[key.strip()] = [value.strip()]
        elif not line.startswith("#"):
            current.append(line.strip())
    return {key: _scalar(parts) for key, parts in fields.items()}, "\n".join(lines[fences[1] + 1 :]).strip()


def join(name: str, description: str, prose: str) -> str:
    quoted = json.dumps(" ".join(description.split()), ensure_ascii=False)
    return f"---\nname: {name}\ndescription: {quoted}\n---\n\n{prose.strip()}\n"


def _scalar(parts: list[str]) -> str:
    if parts[0] in (">", ">-", ">+", "|", "|-", "|+"):
        return " ".join(parts[1:]).strip()
    text = " ".join(parts).strip()
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1].replace("''", "'")
    if len(text) > 1 and text[0] == text[-1] == '"':
        try:
            return str(json.loads(text))
        except ValueError:  # YAML has escapes that JSON lacks; they stay as written
            return text[1:-1]
    return text
