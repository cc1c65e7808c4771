"""The memory and run time that a job asks a cluster for. docs/cluster.md has the measurements."""

import math
from dataclasses import dataclass
from typing import Any

# Requests are the measured use times these. Nodes differ more in speed than in memory.
MEMORY_MARGIN, TIME_MARGIN = 1.5, 4
# Python, and the two Snakemake processes that a cluster job runs under.
BASE_MEGABYTES, BASE_SECONDS = 700, 60


@dataclass(frozen=True)
class Size:
    subjects: float = 0
    trials: float = 0  # of all subjects together
    recovered_models: int = 0


@dataclass(frozen=True)
class Use:
    megabytes: float
    seconds: float


def _importance(size: Size, ess: int, draws: int) -> Use:
    return Use(
        megabytes=200 + size.subjects * (5e-5 * ess + 5e-5 * draws) + 6e-4 * size.trials,
        seconds=size.trials * (6e-4 + 5e-7 * ess),
    )


def measured_use(job: str, size: Size, settings: dict[str, Any]) -> Use:
    """What a script uses beyond starting up. One that is not named is a pass over the trials."""
    nuts, checks, recovery = settings["nuts"], settings["checks"], settings["recovery"]
    ess, draws = settings["importance"]["ess"], settings["importance"]["draws"]
    kept = size.subjects * (
        nuts["chains"] * nuts["draws"] if settings["method"] == "nuts" else draws
    )
    table = Use(6e-4 * size.trials, 2e-5 * size.trials)
    with_posterior = table.megabytes + 1.3e-4 * kept
    match job:
        case "compile":
            return Use(1900, 60)
        case "pilot":  # of 200 subjects at most
            return Use(table.megabytes, 6e-4 * size.trials * 200 / max(200, size.subjects))
        case "fit_importance" | "recover_parameters":
            return _importance(size, ess, draws)
        case "recover_models":  # fits every model to a data set from every model
            one = _importance(size, recovery["ess"], recovery["ess"] // 2)
            return Use(one.megabytes, one.seconds * size.recovered_models**2)
        case "sample_chain":
            written = size.subjects * nuts["draws"]
            gradients = 65 * (nuts["warmup"] + nuts["draws"])
            return Use(
                table.megabytes + 3e-4 * written, 1e-7 * size.trials * gradients + 5e-5 * written
            )
        case "join_chains":
            return Use(with_posterior, table.seconds + 2e-5 * kept)
        case "score_fit":
            return Use(with_posterior, size.trials * (4e-4 + 1.5e-7 * checks["loo_draws"]))
        case "check_stay" | "check_lagged" | "arbitration_effects":
            return Use(300 + with_posterior, 4e-6 * size.trials * checks["simulations"])
    return table


def request(use: Use, attempt: int) -> dict[str, int]:
    """Snakemake's `mem_mb` and `runtime` (minutes), which double with each retry."""
    growth = 2 ** (attempt - 1)
    return {
        "mem_mb": growth * math.ceil(MEMORY_MARGIN * (BASE_MEGABYTES + use.megabytes)),
        "runtime": growth * math.ceil(TIME_MARGIN * (BASE_SECONDS + use.seconds) / 60),
    }
