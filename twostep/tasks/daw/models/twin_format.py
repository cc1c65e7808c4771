"""How the raw table of a simulated twin is laid out."""

from typing import Any

POINTS = {"data1": 100, "data2": 1}
TRANSITION_PROBABILITY = 0.7
COLUMNS = [
    *("subject", "trial", "choice1", "state", "choice2", "reward", "rt1", "rt2"),
    *("schedule1", "schedule2", "schedule3", "schedule4"),
]


def table_settings(twin: str) -> dict[str, Any]:
    """The settings of `format: table` that read it."""
    return {
        "columns": {name: name for name in COLUMNS},
        "transition_probability": TRANSITION_PROBABILITY,
        "reward_range": [0, POINTS[twin]],
    }
