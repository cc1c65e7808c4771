"""Calls of a model's kernel."""

from typing import Any

from twostep.equations.cache import compiled, helper
from twostep.equations.lanes import as_lanes, call_at


@helper
def evaluate(data: Any, i: int, point: Any, out: Any, by_choice: int) -> Any:
    """Subject i's log-likelihood. `point` and `out` are plain arrays that end with the lanes."""
    rows = data.rows[data.first[i] :]
    call_at(
        data.address, (rows, data.counts[i], data.skips[i], data.constants, point, out, by_choice)
    )
    return as_lanes(out)[0]


@compiled
def evaluate_by_choice(data: Any, i: int, points: Any, out: Any) -> None:
    for batch in range(len(points)):
        evaluate(data, i, points[batch], out[batch], 1)


@compiled
def evaluate_along(
    data: Any, theta: Any, j: int, values: Any, out: Any, start: int, stop: int
) -> None:
    """Each subject's log-likelihood with parameter j set to each of their `values`."""
    for i in range(start, stop):
        point = theta[i].copy()
        for n in range(values.shape[1]):
            as_lanes(point)[j] = as_lanes(values)[i, n]
            evaluate(data, i, point, out[i, n:], 0)
