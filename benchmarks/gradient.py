"""The cost of one gradient of M5's generated Stan program, beside that of plain_m5.stan."""

import resource
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cmdstanpy
import numpy as np

from benchmarks import workload
from twostep.equations.stan import program_text
from twostep.fitting.build import build
from twostep.fitting.likelihood import Array, Likelihood
from twostep.fitting.nuts import hierarchy_data
from twostep.tasks.daw.models.twins import agents

_FOLDER = Path(__file__).parent
_SUBJECTS, _TRIALS = 100, 200
_STEPS, _EXTRA, _REPEATS = 29, 5, 7  # a trajectory takes one gradient more than it has steps


def _plain_data(likelihood: Likelihood, theta: Array) -> dict[str, Any]:
    trials, values = likelihood.trials, likelihood.trialwise(theta)
    columns = {"c1": trials["choice1"], "s2": trials["state"], "c2": trials["choice2"]}
    columns |= {"r": trials["reward"], "eb": values["bonus2"] - values["bonus1"]}
    tables = {name: column.to_numpy().reshape(_SUBJECTS, -1) for name, column in columns.items()}
    return {"N": _SUBJECTS, "T": _TRIALS, "Tn": likelihood.counts, **tables}


def _trajectories(executable: Path, folder: Path, count: int) -> float:
    """CPU seconds for trajectories so short that the parameters stay where they start."""
    arguments = (
        f"sample num_samples={count} num_warmup=0 thin=1000 adapt engaged=0 algorithm=hmc "
        f"engine=static int_time={_STEPS + 0.5}e-6 stepsize=1e-6 init=start.json "
        "data file=data.json output file=out.csv"
    )
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([executable, *arguments.split()], cwd=folder, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def gradient_costs(plain: Path, scratch: Path) -> dict[str, float]:
    """CPU seconds for a gradient at typical parameters: medians of runs that take turns."""
    task = workload.blank("M5", _SUBJECTS, _TRIALS)
    theta = agents("data2", task.model, _SUBJECTS, np.random.default_rng(1))
    likelihood, mean, sd = workload.played(task, theta, 1), theta.mean(axis=0), theta.std(axis=0)
    z = (theta - mean) / sd
    programs = {
        "plain": (plain, _plain_data(likelihood, theta), {"mu": mean, "sigma": sd, "z": z}),
        "generated": (
            build(program_text(task.model, _FOLDER.parent / "stan/hierarchy.stan")),
            hierarchy_data(workload.pose(likelihood, "paper")),
            {"group_mean": mean, "group_sd": sd, "z": z.T},
        ),
    }
    costs: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(_REPEATS):
        for name, (executable, data, start) in programs.items():
            cmdstanpy.write_stan_json(str(scratch / "data.json"), data)
            cmdstanpy.write_stan_json(str(scratch / "start.json"), start)
            short, long = (_trajectories(executable, scratch, n) for n in (1, 1 + _EXTRA))
            costs[name].append((long - short) / (_EXTRA * (_STEPS + 1)))
    return {name: float(np.median(each)) for name, each in costs.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        plain = cmdstanpy.compile_stan_file(shutil.copy(_FOLDER / "plain_m5.stan", scratch))
        cost = gradient_costs(Path(plain), Path(scratch))
    print(
        f"One gradient of M5, for {_SUBJECTS} simulated subjects of {_TRIALS} trials: plain Stan "
        f"{cost['plain'] * 1e3:.2f} ms, generated Stan {cost['generated'] * 1e3:.2f} ms, which is "
        f"{cost['plain'] / cost['generated']:.2f} times cheaper."
    )


if __name__ == "__main__":
    main()
