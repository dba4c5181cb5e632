"""Short wordings shared by the screens and the report."""

from pathlib import PurePath

from lemma_store.text import printable

LONGEST_LINE = 400

SYMBOLS = {"open": "○", "claimed": "◐", "proved": "✓", "refuted": "✗", "conditional": "≈", "dropped": "⊘"}
ROUTE_SYMBOLS = {"route": "◇", "won": "◆", "dead": "†"}
OUTCOME_SYMBOLS = {"closed": "✓", "split": "◇", "failed": "✗", "timeout": "◷", "lost": "?"}


def one_line(text: str, width: int = LONGEST_LINE) -> str:
    line = " ".join(printable(text[: 10 * LONGEST_LINE]).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def script_line(script: str, width: int = LONGEST_LINE) -> str:
    """A tactic script on one line, with its breaks marked: they matter to Lean."""
    return one_line(" ↵ ".join(filter(str.strip, script[: 10 * LONGEST_LINE].split("\n"))), width)


def first_lines(text: str, limit: int) -> str:
    lines = printable(text).strip("\n").expandtabs(4).splitlines()
    shown = [line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "…" for line in lines[:limit]]
    if len(lines) > limit:
        shown.append(f"… {count(len(lines) - limit, 'more line')}")
    return "\n".join(shown)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def subject(paths: list[str]) -> str:
    return one_line(PurePath(paths[0]).name) if len(paths) == 1 else count(len(paths), "file")


def short_path(path: str) -> str:
    """The file and its folder: enough to tell it by, and nothing of the machine that a shared page should not hold."""
    return one_line("/".join(PurePath(path).parts[-2:]).lstrip("/"))


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{max(seconds, 0):.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    if not minutes:
        return f"{rest}s"
    return f"{minutes}m{rest:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def amount(number: float) -> str:
    if number < 1000:
        return f"{number:.0f}"
    return f"{number / 1e3:.1f}k" if number < 999_950 else f"{number / 1e6:.1f}M"


def with_interval(share: float, low: float, high: float) -> str:
    return f"{share:.0%} ({low:.0%}–{high:.0%})"


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:.2f}"
