"""The cost of the likelihood and of a whole fit, as ratios to version 0.2.0's in the same run."""

import numpy as np

from benchmarks import previous, workload
from benchmarks.accuracy import HIERARCHIES
from twostep.equations.lanes import WIDTH
from twostep.fitting.compiled.calls import evaluate_along
from twostep.fitting.likelihood import Likelihood
from twostep.tasks.daw.definition import DAW

_CALLS, _REPEATS = 40, 7


def kernel_costs(likelihoods: dict[str, Likelihood]) -> dict[str, float]:
    """Seconds for everyone's likelihood at one point: medians of runs that take turns."""

    def cost(likelihood: Likelihood) -> float:
        count, rng = len(likelihood.subjects), np.random.default_rng(1)
        theta = rng.random((count, len(likelihood.model.free), WIDTH), np.float32)
        values = rng.random((count, _CALLS, WIDTH), np.float32)
        arguments = (likelihood.packed, theta, 0, values, np.empty_like(values), 0, count)
        return workload.cpu_seconds(lambda: evaluate_along(*arguments))[0] / (_CALLS * WIDTH)

    runs = [[cost(each) for each in likelihoods.values()] for _ in range(_REPEATS)]
    return dict(zip(likelihoods, np.median(runs, axis=0), strict=True))


def main() -> None:
    two_step = {name: workload.people(name, 100) for name in DAW.catalogue.named}
    likelihoods = two_step | {"arbitration": workload.kim("arbitration")}
    before, costs = previous.costs(likelihoods["arbitration"]), kernel_costs(likelihoods)
    for name in ("M5", "arbitration"):
        print(
            f"The likelihood ({workload.described(likelihoods[name])}): {costs[name] * 1e6:.0f} µs "
            f"a point, {before[name] / costs[name]:.0f} times cheaper than in 0.2.0"
        )
    print("Cost over M5's:", ", ".join(f"{m} {costs[m] / costs['M5']:.2f}" for m in two_step))

    print(f"0.2.0 fits M5, independent, in {before['fit']:.1f} CPU s")
    for priors, hierarchy in HIERARCHIES.items():
        problem = workload.pose(two_step["M5"], priors)
        fits = [workload.timed_fit(problem, seed) for seed in range(1, 6)]
        each = ", ".join(f"{seconds:.1f} ({fit.grade})" for seconds, fit in fits)
        share = np.mean([seconds for seconds, _ in fits]) / before["fit"]
        print(f"Five {hierarchy} fits: {each} CPU s; on average {share:.2f} of 0.2.0's", flush=True)
