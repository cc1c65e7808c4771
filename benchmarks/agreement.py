"""The default sampler against this project's own NUTS, on other models and data."""

import numpy as np

from benchmarks import workload
from benchmarks.accuracy import distance, estimates
from twostep.equations.stan import program_text
from twostep.fitting.build import build
from twostep.fitting.grading import Graded, grade_nuts
from twostep.fitting.nuts import join_chains, sample_chain
from twostep.fitting.problem import Problem
from twostep.study.settings import Nuts
from twostep.tasks.daw.definition import DAW
from twostep.tasks.likelihoods import bind

_SUBJECTS = 12
_NUTS = Nuts(chains=4, warmup=200, draws=400, adapt_delta=0.8, max_treedepth=10)


def _by_nuts(problem: Problem) -> Graded:
    hierarchy = workload.ROOT / "stan/hierarchy.stan"
    program = build(program_text(problem.likelihood.model, hierarchy))
    chains = [sample_chain(program, problem, _NUTS, seed + 1) for seed in range(_NUTS.chains)]
    return grade_nuts(join_chains(chains, problem))


def main() -> None:
    score, group = np.linspace(-1.5, 1.5, _SUBJECTS), np.arange(_SUBJECTS) % 2 - 0.5
    twin = workload.simulated(_SUBJECTS, 100, "data1")
    kalman = bind(DAW.model("M4"), twin.trials, twin.dataset)
    problems = {
        "magnitudes and two covariates": workload.pose(kalman, score=score, group=group),
        "0/1 rewards": workload.pose(workload.people("M5", _SUBJECTS)),
    }
    for name, problem in problems.items():
        nuts = _by_nuts(problem)
        found = distance(workload.default_fit(problem), estimates(nuts))
        print(f"{workload.described(problem.likelihood)}, {name}: {found}")
        print("  NUTS:", nuts.grade, *nuts.diagnostics.findings, flush=True)
