"""Makes small function logs, and asks about them."""

import json

from harness import report

Figures = dict[str, tuple[float, ...]]


def record(name: str, start: float, stop: float, label: str = "", **more: object) -> str:
    text = json.dumps({"name": name, **more, "start": start, "stop": stop})
    return f"{label and f'[{label}] '}\\STATS\\{text}\\STATE\\\n"


def timings(log: str | bytes, *options: object) -> Figures:
    """Each function's calls, total, self, mean and longest."""
    data = log.encode() if isinstance(log, str) else log
    rows = report("timings", "-", "--limit", 0, *options, stdin=data)["rows"]
    return {row["name"]: tuple(row[key] for key in ("calls", "total", "self", "mean", "longest"))
            for row in rows}
