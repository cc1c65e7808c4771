"""Small matrices and random numbers, in lanes."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from twostep.equations.cache import helper
from twostep.equations.lanes import WIDTH, as_lanes, log, sine_of_pi_times, sqrt, uniform


@register_jitable
def matrices(count: int, rows: int, columns: int, kind: Any) -> Any:
    return as_lanes(np.zeros((count, rows, columns, WIDTH), kind))


@helper
def normal(stream: Any) -> Any:
    """By the method of Box and Muller."""
    return sqrt(-2 * log(uniform(stream))) * sine_of_pi_times(uniform(stream) - 0.5)


@helper
def factorise(matrix: Any) -> None:
    """Overwrite the lower triangle with its Cholesky factor, whose diagonal is kept inverted."""
    for row in range(len(matrix)):
        for column in range(row + 1):
            rest = matrix[row, column]
            for k in range(column):
                rest -= matrix[row, k] * matrix[column, k]
            matrix[row, column] = 1 / sqrt(rest) if column == row else rest * matrix[column, column]


@helper
def solve_lower(factor: Any, x: Any) -> None:
    for row in range(len(x)):
        rest = x[row]
        for k in range(row):
            rest -= factor[row, k] * x[k]
        x[row] = rest * factor[row, row]


@helper
def solve_upper(factor: Any, x: Any) -> None:
    """With the factor of a precision matrix, this gives standard Normal numbers its spread."""
    for row in range(len(x) - 1, -1, -1):
        rest = x[row]
        for k in range(row + 1, len(x)):
            rest -= factor[k, row] * x[k]
        x[row] = rest * factor[row, row]
