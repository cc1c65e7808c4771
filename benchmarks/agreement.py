"""Importance sampling against this project's own NUTS, on other models and data."""

from pathlib import Path

import pandas as pd

from benchmarks import workload
from benchmarks.accuracy import distance
from twostep.analysis.comparison import differences
from twostep.fitting.evidence import trial_loo
from twostep.fitting.grading import Graded, grade_nuts
from twostep.fitting.nuts import join_chains, sample_chain
from twostep.fitting.problem import Problem
from twostep.fitting.store import read_piece, write_piece

CHAINS = Path("results/benchmarks")  # kept, since they take half an hour
NUTS = {"warmup": 300, "draws": 1000, "adapt_delta": 0.85, "max_treedepth": 10}
COMPARED = ("M3", "M5", "M9")


def _nuts(problem: Problem, name: str) -> Graded:
    CHAINS.mkdir(parents=True, exist_ok=True)
    files = {seed: CHAINS / f"{name}, chain {seed}.pickle" for seed in range(1, 5)}
    for seed, file in files.items():
        if not file.exists():
            write_piece(sample_chain(workload.program("hierarchy"), problem, NUTS, seed), file)
    return grade_nuts(join_chains([read_piece(file) for file in files.values()], problem))


def main() -> None:
    cases = [*(workload.people(m, 12) for m in (*COMPARED, "M4")), workload.people("M5", 24)]
    cases.append(workload.simulated(12, 200, "data1"))
    scores: dict[str, dict[str, pd.Series]] = {"nuts": {}, "importance": {}}
    for likelihood in cases:
        problem = workload.pose(likelihood, "weak")
        name = f"{workload.described(likelihood)}, {likelihood.dataset['reward_kind']} rewards"
        fits = {"nuts": _nuts(problem, name), "importance": workload.default_fit(problem)}
        nuts = fits["nuts"].posterior
        means = pd.DataFrame(nuts.theta.mean(axis=(0, 1)), nuts.subjects, nuts.parameters)
        print(f"{name}: {distance(fits['importance'], fits['nuts'].group, means)}")
        print("  NUTS:", fits["nuts"].grade, *fits["nuts"].diagnostics["findings"], flush=True)
        if likelihood in cases[: len(COMPARED)]:
            for method, fit in fits.items():
                loo = trial_loo(likelihood, fit.posterior, 4000).set_index("subject")
                scores[method][likelihood.model.name] = loo["elpd"]
    for method, each in scores.items():
        print(f"By {method}:", differences(each).round(2).to_string(index=False), sep="\n")
