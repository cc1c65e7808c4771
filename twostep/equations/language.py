"""The words that a part of a model may use. docs/own-models.md explains them.

A part is a Python file that is read and never run. Only its declarations call the functions here.
"""

from dataclasses import dataclass
from typing import Any

from twostep.equations.model import Parameter


@dataclass(frozen=True)
class Memory:
    shape: tuple[int, ...]
    start: Any


@dataclass(frozen=True)
class Column:
    """A number that each trial supplies. One with `levels` is whole, and lies between them."""

    levels: tuple[int, int] | None
    is_outcome: bool
    for_agents: bool = False  # real data need not hold it, so no choice may rest on it


@dataclass(frozen=True)
class Constant:
    """A number that the data set supplies."""


def rate(
    meaning: str,
    *,
    low: float = 0,
    high: float = 1,
    mean: float = 0,
    scale: float = 1.5,
    sd_scale: float = 1.5,
    **more: Any,
) -> Any:
    """A parameter between two bounds. Its prior is on the probit scale."""
    return Parameter("", meaning, scale, sd_scale, mean, bounds=(low, high), **more)


def weight(meaning: str, *, scale: float, sd_scale: float, mean: float = 0, **more: Any) -> Any:
    """A parameter of either sign. Only its author knows how large it may be."""
    return Parameter("", meaning, scale, sd_scale, mean, **more)


def positive(
    meaning: str, *, mean: float = 0, scale: float = 1.5, sd_scale: float = 1, **more: Any
) -> Any:
    """A parameter above 0. Its prior is on the log scale."""
    return Parameter("", meaning, scale, sd_scale, mean, positive=True, **more)


def memory(*shape: int, start: Any) -> Any:
    """What is carried from trial to trial: one number, or a table whose places count from 1."""
    return Memory(shape, start)


def given(levels: tuple[int, int] | None = None, for_agents: bool = False) -> Any:
    """A column that is known when the trial begins."""
    return Column(levels, is_outcome=False, for_agents=for_agents)


def outcome(levels: tuple[int, int] | None = None) -> Any:
    """A column that is known only after its `choose` or `happen`."""
    return Column(levels, is_outcome=True)


def constant() -> Any:
    return Constant()


DECLARATIONS = {f.__name__: f for f in (rate, weight, positive, memory, given, outcome, constant)}

# The compiler gives these their meaning. They stand here so that editors know the names.
choose: Any = "choose(outcome, n, chance): one of n options is chosen; `chance` is the outcome's"
happen: Any = "happen(outcome, value): the task answers; a simulated agent meets this value"
record: Any = "record(name, value): the value becomes a column of trialwise.csv"
softmax: Any = "softmax(U, x, n): the chance of option x of n, where U gives each one's utility"
random: Any = "random(): a uniform number between 0 and 1, for `happen`"
shared: Any = "@shared: each part's version of this function counts, and none replaces another"
