"""The cost of one gradient and of one whole fit, as ratios to plain Stan's in the same run."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cmdstanpy
import numpy as np

from benchmarks import workload
from twostep.fitting.likelihood import Likelihood, write_stan_data
from twostep.fitting.nuts import hierarchy_data
from twostep.tasks.daw.models.twins import agents

USABLE_FIT = 500_000  # gradients in 4 chains of 1,500 iterations of NUTS
_STEPS, _REPEATS = 29, 5  # a trajectory takes one gradient more than it has steps


def _plain_program(scratch: Path) -> tuple[Path, Path]:
    source = (workload.reference_folder() or Path(__file__).parent) / "plain_m5.stan"
    return source, Path(cmdstanpy.compile_stan_file(shutil.copyfile(source, scratch / source.name)))


def _plain_data(likelihood: Likelihood) -> dict[str, Any]:
    counts, trials = likelihood.counts, likelihood.trials
    values = likelihood.trialwise(np.zeros((len(counts), len(likelihood.model.free))))
    columns = {"c1": trials["choice1"], "s2": trials["state"], "c2": trials["choice2"]}
    columns |= {"r": trials["reward"], "eb": values["bonus2"] - values["bonus1"]}
    data: dict[str, Any] = {"N": len(counts), "T": int(counts.max()), "Tn": counts}
    for name, column in columns.items():
        data[name] = np.ones((len(counts), counts.max()), column.to_numpy().dtype)
        data[name][np.arange(counts.max()) < counts[:, np.newaxis]] = column
    return data


def _trajectories(executable: Path, folder: Path, count: int) -> float:
    """CPU seconds for trajectories so short that the parameters stay where they start."""
    arguments = (
        f"sample num_samples={count} num_warmup=0 thin=1000 adapt engaged=0 algorithm=hmc "
        f"engine=static int_time={_STEPS + 0.5}e-6 stepsize=1e-6 init=start.json "
        "data file=data.json output file=out.csv"
    )
    command = [str(executable), *arguments.split()]
    return workload.cpu_seconds(
        lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True)
    )[0]


def gradient_costs(likelihood: Likelihood, plain: Path, scratch: Path) -> dict[str, float]:
    """Seconds a gradient, at typical parameters: medians of runs that take turns."""
    theta = agents("data2", likelihood.model, len(likelihood.subjects), np.random.default_rng(1))
    mean, sd = theta.mean(axis=0), theta.std(axis=0)
    z = (theta - mean) / sd
    programs = {
        "plain": (plain, _plain_data(likelihood), {"mu": mean, "sigma": sd, "z": z}),
        "shipped": (
            workload.program("hierarchy"),
            hierarchy_data(workload.pose(likelihood, "paper")),
            {"group_mean": mean, "group_sd": sd, "z": z.T},
        ),
    }
    extra = max(1, 300 // len(theta))
    costs: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(_REPEATS):
        for name, (executable, data, start) in programs.items():
            write_stan_data(data, scratch / "data.json")
            write_stan_data(start, scratch / "start.json")
            short, long = (_trajectories(executable, scratch, n) for n in (1, 1 + extra))
            costs[name].append((long - short) / (extra * (_STEPS + 1)))
    return {name: float(np.median(each)) for name, each in costs.items()}


def main() -> None:
    samples = {size: workload.people("M5", size) for size in (100, 548)}
    with tempfile.TemporaryDirectory() as scratch:
        source, plain = _plain_program(Path(scratch))
        costs = {n: gradient_costs(each, plain, Path(scratch)) for n, each in samples.items()}
    print(f"Plain Stan is {source.parent.name}/{source.name}.")
    for size, cost in costs.items():
        print(
            f"One gradient ({workload.described(samples[size])}): plain {cost['plain'] * 1e3:.1f} "
            f"ms, shipped {cost['shipped'] * 1e3:.1f} ms, "
            f"{cost['plain'] / cost['shipped']:.2f} times cheaper"
        )
    growth = costs[548]["shipped"] / costs[100]["shipped"]
    trials = len(samples[548].trials) / len(samples[100].trials)
    print(
        f"The shipped gradient costs {growth:.2f} times as much for {trials:.2f} times the trials"
    )

    seconds, fit = workload.cpu_seconds(
        lambda: workload.default_fit(workload.pose(samples[100], "paper"))
    )
    budget = USABLE_FIT * costs[100]["plain"]
    print(
        f"One fit by importance sampling, with its checks ({workload.described(samples[100])}): "
        f"{seconds:.1f} CPU s, graded {fit.grade}\n"
        f"{USABLE_FIT:,} plain gradients: {budget:.0f} CPU s, "
        f"so the fit costs 1/{budget / seconds:.0f}"
    )
