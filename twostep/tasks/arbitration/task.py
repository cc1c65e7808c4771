"""The task's graph and conditions, and the ideal agent that knows them."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]
type Codes = NDArray[np.int64]

# The primary and secondary successor of each action, in states 1 to 3.
GRAPH = {
    1: [(2, 3), (3, 2)],
    2: [(4, 8), (5, 9), (8, 4), (9, 5)],
    3: [(6, 10), (7, 11), (10, 6), (11, 7)],
}
TOKENS = {5: 1, 6: 1, 7: 2, 9: 2, 8: 3, 11: 3}  # of the final states that hold one
PAYOUT_PROBABILITY = 0.8
LEFT = 2  # the first choice that the paper calls left
VALUES = ["value1", "value2", "value3"]
CONDITIONS = pd.DataFrame(
    {
        "uncertainty": [1, 1, 2, 2],
        "complexity": [1, 2, 1, 2],
        "transition_probability": [0.9, 0.9, 0.5, 0.5],
    },
    index=pd.Index([1, 2, 3, 4], name="condition"),
)

_SUCCESSORS = np.array([(GRAPH[state] * 2)[:4] for state in GRAPH])
_TOKEN_AT = np.array([TOKENS.get(state, 0) for state in range(12)])


def successors(state: ArrayLike, action: ArrayLike) -> Codes:
    """The primary and the secondary successor, along a last axis."""
    found: Codes = _SUCCESSORS[np.asarray(state, int) - 1, np.asarray(action, int) - 1]
    return found


def token_value(trials: pd.DataFrame, state: ArrayLike) -> Array:
    """What the token of a state is worth, or 0. The trials run along the last axis of `state`."""
    values = np.column_stack([np.zeros(len(trials)), trials[VALUES]])
    worth: Array = values[np.arange(len(trials)), _TOKEN_AT[np.asarray(state, int)]]
    return worth


def goal(trials: pd.DataFrame) -> Codes:
    """The token of highest value; of several, the first."""
    best: Codes = trials[VALUES].to_numpy().argmax(axis=1) + 1
    return best


def ideal_values(trials: pd.DataFrame, state: ArrayLike) -> Array:
    """The expected token value of second actions 1 to 4, on a first axis; 0 if not on offer."""
    p, offered = trials["transition_probability"].to_numpy(), 2 * trials["complexity"].to_numpy()
    values = []
    for action in range(1, 5):
        primary, secondary = np.moveaxis(successors(state, action), -1, 0)
        value = p * token_value(trials, primary) + (1 - p) * token_value(trials, secondary)
        values.append(np.where(action <= offered, value, 0))
    return np.array(values)


def optimality(trials: pd.DataFrame, state: ArrayLike, choice: ArrayLike) -> Array:
    """The chosen action's share of the ideal values, scaled so that random choice scores 0.5.

    It is blank where no action is worth anything.
    """
    values = ideal_values(trials, state)
    chosen = np.take_along_axis(values, np.asarray(choice, int)[np.newaxis] - 1, axis=0)[0]
    with np.errstate(invalid="ignore"):
        share: Array = trials["complexity"].to_numpy() * chosen / values.sum(axis=0)
    return share


def ideal_choice(trials: pd.DataFrame, state: ArrayLike) -> Codes:
    choice: Codes = ideal_values(trials, state).argmax(axis=0) + 1
    return choice


def left_advantage(goal_token: int, p: float) -> float:
    """The paper's worked example: the value of the left branch less that of the right.

    The goal is worth 1 and another token 0.5. In each branch the agent takes whichever of
    actions 1 and 2 can reach the goal, and the first transition is certain.
    """
    worth = {state: 1 if token == goal_token else 0.5 for state, token in TOKENS.items()}

    def branch(state: int) -> float:
        primary, secondary = next(
            pair for pair in GRAPH[state][:2] if goal_token in map(TOKENS.get, pair)
        )
        return p * worth.get(primary, 0) + (1 - p) * worth.get(secondary, 0)

    left, right = GRAPH[1][LEFT - 1]
    return branch(left) - branch(right)
