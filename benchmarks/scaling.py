"""Time and memory of a fit for other models and samples, and at ten times the usual size."""

import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks import workload
from twostep.fitting.likelihood import Likelihood

_CASES = [
    *(partial(workload.people, m, 100) for m in ("M1", "M3", "M9", "daw2011", "hbayesdm_par7")),
    partial(workload.kim, "arbitration"),
    *(partial(workload.simulated, *n) for n in ((20, 200), (20, 2000), (100, 200), (1000, 200))),
]


def measure(make: Callable[[], Likelihood]) -> str:
    likelihood = make()
    seconds, fit = workload.timed_fit(workload.pose(likelihood))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{workload.described(likelihood)} x {likelihood.counts.mean():.0f} trials: "
        f"{seconds:.0f} CPU s, at most {megabytes:.0f} MB, {fit.grade}"
    )


def main() -> None:
    for case in _CASES:
        with ProcessPoolExecutor(1) as fresh:  # a process remembers its peak memory
            print(fresh.submit(measure, case).result(), flush=True)
