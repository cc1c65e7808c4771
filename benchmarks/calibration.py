"""Simulation-based calibration (Talts et al. 2018): truths from the prior rank uniformly."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import chisquare, wishart
from tqdm import trange

from benchmarks import workload
from twostep.fitting.likelihood import Array
from twostep.fitting.mcmc import sample

DATASETS, SUBJECTS, TRIALS, ESS = 500, 8, 60, 100


def _lkj2(size: int, rng: np.random.Generator) -> Array:
    """A Wishart matrix with size + 2 eta - 1 degrees of freedom has LKJ(eta) correlations."""
    matrix = wishart.rvs(size + 3, np.eye(size), random_state=rng)
    return np.asarray(matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal())))


def main() -> None:
    task = workload.blank("pure_mb", SUBJECTS, TRIALS)
    priors, names = workload.pose(task).priors, task.model.names
    pairs, ranks, grades = np.triu_indices(len(names), 1), [], Counter[str]()
    for seed in trange(DATASETS, mininterval=30):
        rng = np.random.default_rng(seed)
        mean = rng.normal(priors.mean, priors.mean_scale)
        sd, correlation = np.abs(rng.normal(0, priors.sd_precision**-0.5)), _lkj2(len(names), rng)
        theta = rng.multivariate_normal(mean, correlation * np.outer(sd, sd), SUBJECTS)
        fit = sample(workload.pose(workload.played(task, theta, DATASETS + seed)), ESS, seed)
        found = fit.posterior
        assert found.correlation is not None
        draws = [found.mean, found.sd, found.theta[:, :, 0], found.correlation[:, :, *pairs]]
        truths = np.concatenate([mean, sd, theta[0], correlation[pairs]])
        ranks.append((np.dstack(draws) < truths).mean(axis=(0, 1)))
        grades[fit.grade] += 1

    labels = [(kind, name) for kind in ("group mean", "group SD", "subject 1") for name in names]
    labels += [("correlation", f"{x}, {y}") for x, y in combinations(names, 2)]
    by_quantity = np.array(ranks).T
    table = pd.DataFrame(
        {
            "p of uniform ranks": [
                chisquare(np.histogram(r, 10, (0, 1))[0])[1] for r in by_quantity
            ],
            "95% coverage": (np.abs(by_quantity - 0.5) <= 0.475).mean(axis=1),
        },
        pd.MultiIndex.from_tuples(labels),
    )
    print(f"{DATASETS} data sets of {workload.described(task)} x {TRIALS} trials: {dict(grades)}")
    print(table.round(3).to_string())
    print(table["95% coverage"].groupby(level=0, sort=False).mean().round(3).to_string())
