"""Results drawn: a learning curve as text, and a comparison as a Markdown table and an SVG plot."""

from collections.abc import Sequence
from html import escape

from adapters.comparison import Standing
from adapters.paired import Gain
from adapters.report import Point, describe_cost

BAR, MOST_POINTS = 40, 12
ROW, LABELS, PLOT = 26, 130, 480


def curve(points: Sequence[Point]) -> list[str]:
    stride = -(-len(points) // MOST_POINTS) or 1
    return [
        f"v{point.version:<4}{point.rollouts:>6} rollouts  {'█' * round(BAR * point.score):·<{BAR}} {point.score:4.0%}"
        for point in [*points[:-1:stride], *points[-1:]]
    ]


def table(standings: Sequence[Standing]) -> str:
    columns = list(standings[-1].gains)
    rows = [["Method", "Passed the gate", *(f"Gain {name}" for name in columns), "Cost"], ["---"] * (len(columns) + 3)]
    for standing in standings:
        gains = [_cell(name, standing.gains[name]) if name in standing.gains else "" for name in columns]
        cost = describe_cost(standing.spent)  # not in seconds, which a shared cache makes fewer for later methods
        rows.append([standing.method, f"{standing.accepted} of {standing.trainings}", *gains, cost])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", "Points on held-out tasks, with paired 95% intervals.", ""])


def _cell(name: str, gain: Gain) -> str:
    remark = ", no better" if name.startswith("over") and gain.low <= 0 else ""
    return f"{100 * gain.mean:+.0f} ({100 * gain.low:+.0f} to {100 * gain.high:+.0f}){remark}"


def plot(standings: Sequence[Standing]) -> str:
    """Each method's first gain, with its interval."""
    title = next(iter(standings[0].gains))
    gains = [standing.gains[title] for standing in standings]
    low, high = min(0.0, *(gain.low for gain in gains)), max(0.1, *(gain.high for gain in gains))
    bottom = ROW * (len(gains) + 1.5)

    def x(value: float) -> int:
        return round(LABELS + PLOT * (value - low) / (high - low))

    parts = [f'<text x="{LABELS}" y="18">Gain {escape(title)}, in points, with 95% intervals</text>']
    for tick in range(-100, 101, 10):
        if low <= tick / 100 <= high:
            at, colour = x(tick / 100), "#ddd" if tick else "#555"
            parts.append(f'<path d="M{at} {ROW}V{bottom}" stroke="{colour}"/>')
            parts.append(f'<text x="{at}" y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for row, (standing, gain) in enumerate(zip(standings, gains, strict=True), 2):
        y = row * ROW - 8
        parts.append(f'<text x="10" y="{y + 4}">{escape(standing.method)}</text>')
        parts.append(f'<path d="M{x(gain.low)} {y}H{x(gain.high)}" stroke="#1f66b3" stroke-width="2"/>')
        parts.append(f'<circle cx="{x(gain.mean)}" cy="{y}" r="4" fill="#1f66b3"/>')
    size = f'width="{LABELS + PLOT + 30}" height="{bottom + ROW}" font-family="sans-serif" font-size="13"'
    body = "\n".join(['<rect width="100%" height="100%" fill="white"/>', *parts])
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>\n{body}\n</svg>\n'
