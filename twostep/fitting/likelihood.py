"""A model bound to a data set: its likelihood, its values on each trial, and its agents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from twostep.equations.kernel import Kernel, kernel_of
from twostep.equations.lanes import WIDTH
from twostep.equations.model import Model
from twostep.errors import InputError
from twostep.fitting.compiled.calls import evaluate_by_choice

type Array = NDArray[np.float64]


class Encoding(Protocol):
    """How a task's table of trials meets the names in its equations."""

    def constants(self, dataset: dict[str, Any], settings: Any, /) -> dict[str, float]: ...

    def columns(
        self, trials: pd.DataFrame, constants: Mapping[str, float], rng: np.random.Generator | None
    ) -> Mapping[str, ArrayLike]:
        """With `restarts`, true where the memories start afresh. Agents come with an `rng`."""

    def played(self, trials: pd.DataFrame, outcomes: Mapping[str, Array]) -> pd.DataFrame:
        """The trials with an agent's outcomes in place of the subject's."""


class Packed(NamedTuple):
    """What compiled code needs to call the kernel."""

    address: int
    rows: Array  # (trial, column)
    first: NDArray[np.int64]  # per subject, as are the next two
    counts: NDArray[np.int64]
    skips: NDArray[np.int64]
    constants: Array


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A point has a column per free parameter, on the scale on which that one is Normal."""

    model: Model
    trials: pd.DataFrame
    dataset: dict[str, Any]
    encoding: Encoding
    constants: Mapping[str, float]

    @property
    def kernel(self) -> Kernel:
        return kernel_of(self.model)

    @cached_property
    def subjects(self) -> list[str]:
        return list(self.trials["subject"].unique())

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        position = pd.factorize(self.trials["subject"])[0]
        if (np.diff(position) < 0).any():
            raise ValueError("each subject's trials must stand together")
        return np.bincount(position)

    @cached_property
    def first(self) -> NDArray[np.int64]:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def skips(self) -> NDArray[np.int64]:
        """Each subject's leading trials that the learner lives through without being scored."""
        unscored = self.trials.get("scored", pd.Series(1, self.trials.index)).to_numpy() == 0
        return np.add.reduceat(unscored, self.first, dtype=np.int64)

    def with_trials(self, trials: pd.DataFrame) -> Self:
        return replace(self, trials=trials)

    def select(self, subjects: Sequence[int] | NDArray[np.int64]) -> Self:
        """The same model, for the subjects at these positions."""
        rows = np.concatenate([self.first[i] + np.arange(self.counts[i]) for i in subjects])
        return self.with_trials(self.trials.iloc[rows])

    def _table(self, rng: np.random.Generator | None) -> Array:
        columns = self.encoding.columns(self.trials, self.constants, rng)
        rows = np.empty((len(self.trials), 1 + len(self.kernel.columns)))
        rows[:, 0] = columns["restarts"]
        for n, (name, column) in enumerate(self.kernel.columns.items(), start=1):
            if name not in columns:
                raise InputError(f"{self.model.name} needs `{name}`. Add it to the `columns`.")
            rows[:, n] = columns[name]
            low, high = column.levels or (-np.inf, np.inf)
            if not ((low <= rows[:, n]) & (rows[:, n] <= high)).all():
                raise InputError(f"{self.model.name} needs a valid `{name}` on every kept trial.")
        return rows

    @cached_property
    def rows(self) -> Array:
        return self._table(None)

    @cached_property
    def _constants(self) -> Array:
        return np.array([self.constants[name] for name in self.kernel.constants], dtype=float)

    @cached_property
    def packed(self) -> Packed:
        address = self.kernel.in_lanes.address
        return Packed(address, self.rows, self.first, self.counts, self.skips, self._constants)

    def by_choice(self, subject: int, points: NDArray[Any]) -> NDArray[np.float32]:
        """Each scored choice's log-likelihood, in single precision: (trial, stage, point)."""
        count, skip, stages = self.counts[subject], self.skips[subject], self.kernel.stages
        batches = np.resize(points, (-(-len(points) // WIDTH), WIDTH, points.shape[1]))
        batches = np.ascontiguousarray(batches.swapaxes(1, 2), np.float32)
        out = np.empty((len(batches), 1 + count * stages, WIDTH), np.float32)
        evaluate_by_choice(self.packed, subject, batches, out)
        scored = out[:, 1 + skip * stages :].swapaxes(0, 1).reshape(count - skip, stages, -1)
        return scored[:, :, : len(points)]

    def _play(
        self, theta: Array, names: Sequence[str], rng: np.random.Generator | None
    ) -> dict[str, Array]:
        (play, uniforms), rows = self.kernel.exact, self._table(rng) if rng else self.rows
        slots = np.array([names.index(x) if x in names else -1 for x in self.kernel.records])
        recorded = np.empty((len(names), len(theta), len(rows)))
        for i, (first, count) in enumerate(zip(self.first, self.counts, strict=True)):
            shape = (len(theta), count, uniforms)
            random = rng.random(shape) if rng else np.empty((0, 0, 0))
            own, points = (
                np.zeros((len(names), *shape[:2])),
                np.array(theta[:, i], float, order="C"),
            )
            play(rows[first : first + count].ravel(), self._constants, points, random, slots, own)
            recorded[:, :, first : first + count] = own
        return {name: recorded[slots[self.kernel.records.index(name)]] for name in names}

    def replay(self, theta: Array, names: Sequence[str]) -> dict[str, Array]:
        """From draws (draw, subject, parameter), values along the real history: (draw, trial)."""
        return self._play(theta, names, None)

    def simulate(self, theta: Array, seed: int, names: Sequence[str]) -> dict[str, Array]:
        """As replay(), for agents that play the task themselves."""
        return self._play(theta, names, np.random.default_rng(seed))

    def simulate_trials(self, theta: Array, seed: int) -> pd.DataFrame:
        """A data set like this one, played by agents of shape (subject, parameter)."""
        outcomes = self.simulate(theta[np.newaxis], seed, self.kernel.outcomes)
        return self.encoding.played(self.trials, {name: x[0] for name, x in outcomes.items()})

    def trialwise(self, theta: Array) -> pd.DataFrame:
        """Every recorded value of each scored trial, at one point per subject."""
        recorded = {n: x[0] for n, x in self.replay(theta[np.newaxis], self.kernel.values).items()}
        table = self.trials[["subject", "session", "trial"]].assign(**recorded)
        return table[self.trials["scored"] == 1] if "scored" in self.trials else table
