"""How often a covariate that has no effect seems to have one."""

from collections import Counter

import numpy as np
import pandas as pd
from tqdm import trange

from benchmarks import workload
from twostep.fitting.mcmc import sample

DATASETS, SUBJECTS, TRIALS, ESS = 200, 16, 80, 100


def main() -> None:
    tables, grades = [], Counter[str]()
    for seed in trange(DATASETS, mininterval=30):
        score = np.random.default_rng([seed, 1]).normal(size=SUBJECTS)
        problem = workload.pose(
            workload.simulated(SUBJECTS, TRIALS, seed=seed),
            "weak",
            score=(score - score.mean()) / score.std(ddof=1),
            group=np.arange(SUBJECTS) % 2 - 0.5,
        )
        fit = sample(problem, ESS, seed)
        tables.append(fit.group[fit.group["quantity"].isin(problem.covariates)])
        grades[fit.grade] += 1
    effects = pd.concat(tables)
    effects["found"] = (effects["hdi_low"] > 0) | (effects["hdi_high"] < 0)
    print(f"{DATASETS} data sets of {workload.described(problem.likelihood)}: {dict(grades)}")
    print("Share whose 95% HDI excludes 0:")
    print(effects.pivot_table("found", "parameter", "quantity", sort=False).to_string())
