"""A model bound to a data set, and all that stan/evaluate.stan does with the pair."""

import copy
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
import pandas as pd
from numpy.typing import NDArray

from twostep.files import PathLike, read_json, read_table
from twostep.fitting.model import Model
from twostep.tasks.arbitration import encoding as arbitration
from twostep.tasks.daw.models import encoding as two_step

type Array = NDArray[np.float64]

_LOG_LIK, _CLIMB, _LEAVE_OUT, _RECORD = 1, 2, 3, 4
# Stan holds about 100 bytes for each number that it reads or prints.
_NUMBERS_PER_CALL = 2_000_000


def write_stan_data(data: dict[str, Any], path: PathLike) -> None:
    plain = {
        k: np.ascontiguousarray(v) if isinstance(v, np.ndarray) else v for k, v in data.items()
    }
    Path(path).write_bytes(orjson.dumps(plain, option=orjson.OPT_SERIALIZE_NUMPY))


def _batches(sizes: NDArray[np.int64]) -> Iterator[NDArray[np.int64]]:
    batch = (np.cumsum(sizes) - sizes) // _NUMBERS_PER_CALL
    yield from np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(batch)) + 1)


class Likelihood:
    """Points in parameter space have a column per free parameter, bounded ones as probits."""

    def __init__(
        self,
        executable: PathLike,
        model: Model,
        trials: pd.DataFrame,
        dataset: dict[str, Any],
        kalman: Any = None,
    ) -> None:
        self.executable = Path(executable).resolve()
        self.model, self.dataset = model, dataset
        self.encoding: Any = {"two_step": two_step, "arbitration": arbitration}[model.task]
        self.constants: dict[str, float] = self.encoding.constants(dataset, kalman)
        self._bind(trials)

    def _bind(self, trials: pd.DataFrame) -> None:
        self.trials = trials.reset_index(drop=True)
        position, subjects = pd.factorize(trials["subject"])
        if (np.diff(position) < 0).any():
            raise ValueError("each subject's trials must stand together")
        self.subjects: list[str] = list(subjects)
        self.counts = np.bincount(position)
        self._first = np.cumsum(self.counts) - self.counts
        unscored = trials["scored"].to_numpy() == 0 if "scored" in trials else slice(0)
        self.skips = np.bincount(position[unscored], minlength=len(subjects))
        self._codes, self._values = self.encoding.codes(trials), self.encoding.values(trials)

    def _rows(self, subjects: Sequence[int] | NDArray[np.int64]) -> NDArray[np.int64]:
        return np.concatenate([self._first[i] + np.arange(self.counts[i]) for i in subjects])

    def with_trials(self, trials: pd.DataFrame) -> Self:
        other = copy.copy(self)
        other._bind(trials)
        return other

    def select(self, subjects: Sequence[int] | NDArray[np.int64]) -> Self:
        """The same model, for the subjects at these positions."""
        return self.with_trials(self.trials.iloc[self._rows(subjects)])

    def stan_data(self, subjects: NDArray[np.int64], values: Array | None = None) -> dict[str, Any]:
        """What stan/subjects.stan declares."""
        rows, free = self._rows(subjects), self.model.free
        values = self._values if values is None else values
        slots = list(self.model.slots)
        for parameter in self.model.parameters:
            if parameter.fixed is not None:
                slots[parameter.slot - 1] = parameter.fixed
        bounds = np.array([parameter.bounds or (0, 0) for parameter in free], dtype=float)
        return {
            "N": len(subjects),
            "trial_count": self.counts[subjects],
            "skip": self.skips[subjects],
            "code_count": len(self._codes),
            "codes": self._codes[:, rows],
            "value_count": len(values),
            "values": values[:, rows],
            "option_count": len(self.model.options),
            "options": self.model.options,
            "constant_count": len(self.constants),
            "constants": list(self.constants.values()),
            "P": len(free),
            "slot_count": len(slots),
            "slots": slots,
            "slot": [parameter.slot for parameter in free],
            "bound": bounds[:, 0],
            "range": bounds[:, 1] - bounds[:, 0],
        }

    def _call(self, data: dict[str, Any], seed: int) -> Array:
        # cmdstanpy parses each column's name, which for a million columns outlasts Stan's run.
        with tempfile.TemporaryDirectory() as scratch:
            write_stan_data(data, Path(scratch, "data.json"))
            arguments = "sample num_samples=1 num_warmup=0 adapt engaged=0 algorithm=fixed_param"
            arguments += f" data file=data.json random seed={seed} output file=out.csv sig_figs=10"
            run = subprocess.run(
                [self.executable, *arguments.split()], cwd=scratch, capture_output=True, text=True
            )
            lines = Path(scratch, "out.csv").read_bytes().split(b"\n") if not run.returncode else []
        printed = [line for line in lines if line and not line.startswith(b"#")]
        # Each row starts with lp__ and accept_stat__.
        out = np.fromstring(printed[1], sep=",")[2:] if len(printed) == 2 else np.empty(0)
        if len(out) != data["out_count"] or not np.isfinite(out).all():
            said = (run.stdout[-500:] + run.stderr[-1500:]).strip()
            raise RuntimeError(f"Stan gave no whole result. Is the disk full? It said:\n{said}")
        return out

    def _run(
        self,
        job: int,
        points: dict[int, Array],
        out_counts: Sequence[int] | NDArray[np.int64],
        per_subject: dict[str, Array] | None = None,
        values: Array | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> list[Array]:
        """Each subject's share of what a job prints."""
        subjects, sets, counts = np.array(list(points)), list(points.values()), np.array(out_counts)
        sizes = counts + 5 * self.counts[subjects] + [each.size for each in sets]
        results: list[Array] = []
        for number, batch in enumerate(_batches(sizes)):
            data = {
                **self.stan_data(subjects[batch], values),
                "job": job,
                "point_count": [len(sets[i]) for i in batch],
                "points": np.concatenate([sets[i] for i in batch]).ravel(),
                "out_count": int(counts[batch].sum()),
                "column_count": 0,
                "uniform_count": 0,
                **{name: rows[batch] for name, rows in (per_subject or {}).items()},
                **settings,
            }
            out = self._call(data, (seed + number) % 2**31)
            results += np.split(out, np.cumsum(counts[batch])[:-1])
        return results

    def log_lik(self, points: dict[int, NDArray[Any]]) -> list[Array]:
        """The log-likelihood at each point of each subject, keyed by position."""
        return self._run(_LOG_LIK, points, [len(each) for each in points.values()])

    def climb(
        self, starts: dict[int, Array], mean: Array, sd: Array
    ) -> list[tuple[Array, Array, Array]]:
        """Where each start leads under a Normal prior: modes, log heights, precision matrices."""
        size = len(self.model.free)
        width = size + 1 + size**2
        results = self._run(
            _CLIMB,
            starts,
            [width * len(each) for each in starts.values()],
            per_subject={"prior_mean": mean, "prior_sd": sd},
            # A difference must straddle the steps of a likelihood that has them.
            step_size=[1e-4 if parameter.smooth else 0.3 for parameter in self.model.free],
        )
        rows = [result.reshape(-1, width) for result in results]
        return [(r[:, :size], r[:, size], r[:, size + 1 :].reshape(-1, size, size)) for r in rows]

    def leave_out(self, theta: Array) -> pd.DataFrame:
        """PSIS-LOO of each scored trial, from draws of shape (draws, subjects, parameters)."""
        points = dict(enumerate(theta.swapaxes(0, 1)))
        columns = ["elpd", "lppd", "variance", "pareto_k", "half_gap"]
        results = self._run(_LEAVE_OUT, points, len(columns) * (self.counts - self.skips))
        table = pd.DataFrame(np.concatenate(results).reshape(-1, len(columns)), columns=columns)
        return table.assign(subject=np.repeat(self.subjects, self.counts - self.skips))

    def _record(self, theta: Array, columns: Sequence[str], **agent: Any) -> dict[str, Array]:
        known = self.encoding.columns(self.model)
        results = self._run(
            _RECORD,
            dict(enumerate(theta.swapaxes(0, 1))),
            len(theta) * len(columns) * self.counts,
            column_count=len(columns),
            columns=[known.index(name) + 1 for name in columns],
            **agent,
        )
        shaped = [result.reshape(len(theta), len(columns), -1) for result in results]
        return dict(zip(columns, np.concatenate(shaped, axis=2).swapaxes(0, 1), strict=True))

    def replay(self, theta: Array, columns: Sequence[str]) -> dict[str, Array]:
        """The model's values along the real history, each of shape (draws, trials)."""
        return self._record(theta, columns)

    def simulate(self, theta: Array, seed: int, columns: Sequence[str]) -> dict[str, Array]:
        """As replay(), for agents that play the task themselves."""
        rng = np.random.default_rng(seed)
        values = self.encoding.agent_values(self.trials, self.dataset, rng)
        stan_seed = int(rng.integers(2**31))
        return self._record(
            theta, columns, values=values, seed=stan_seed, uniform_count=self.encoding.UNIFORMS
        )

    def simulate_trials(self, theta: Array, seed: int) -> pd.DataFrame:
        """A data set like this one, played by agents of shape (subjects, parameters)."""
        outcomes = self.simulate(theta[np.newaxis], seed, self.encoding.OUTCOMES)
        played: pd.DataFrame = self.encoding.played(
            self.trials, {name: draws[0] for name, draws in outcomes.items()}
        )
        return played

    def trialwise(self, theta: Array) -> pd.DataFrame:
        """Every recorded value of each scored trial, at one point per subject."""
        names = [n for n in self.encoding.columns(self.model) if n not in self.encoding.OUTCOMES]
        recorded = self.replay(theta[np.newaxis], names)
        keys = self.trials[["subject", "session", "trial"]]
        table = keys.assign(**{name: draws[0] for name, draws in recorded.items()})
        return table[self.trials["scored"] == 1] if "scored" in self.trials else table


def load(files: Any, model: dict[str, Any], kalman: Any = None) -> Likelihood:
    """From a job's named inputs: executable, trials and dataset."""
    trials, dataset = read_table(files.trials), read_json(files.dataset)
    return Likelihood(files.executable, Model.from_dict(model), trials, dataset, kalman)
