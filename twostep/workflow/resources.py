"""The memory and run time that a job asks a cluster for. docs/cluster.md has the measurements.

Each estimate is what a job uses beyond starting up.
"""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from twostep.errors import InputError
from twostep.layout import Data
from twostep.study.settings import Settings
from twostep.study.study import source_of
from twostep.workflow.plan import Plan, Wildcards

# Requests are the measured use times these. Nodes differ more in speed than in memory.
MEMORY_MARGIN, TIME_MARGIN = 1.5, 4
# Python, and the two Snakemake processes that a cluster job runs under.
BASE_MEGABYTES, BASE_SECONDS = 700, 60
TRIALS_PER_THREAD = 100_000
BYTES_PER_TRIAL = 12  # the shortest row of a table of trials


@dataclass(frozen=True)
class Size:
    subjects: float = 0
    trials: float = 0  # of all subjects together
    recovered_models: int = 0


@dataclass(frozen=True)
class Use:
    megabytes: float
    seconds: float


def one_pass(size: Size, settings: Settings) -> Use:
    return Use(6e-4 * size.trials, 2e-5 * size.trials)


def compiling(size: Size, settings: Settings) -> Use:
    return Use(1900, 60)


def _kept_draws(size: Size, settings: Settings) -> float:
    """Of all subjects together, at most."""
    nuts, is_nuts = settings.nuts, settings.method == "nuts"
    return size.subjects * (
        nuts.chains * nuts.draws if is_nuts else max(3072, 6 * settings.mcmc.ess)
    )


def fitting(size: Size, settings: Settings) -> Use:
    megabytes = 300 + 6e-4 * size.trials + 7e-5 * _kept_draws(size, settings)
    return Use(megabytes, 30 + size.trials * (1e-4 + 1e-6 * settings.mcmc.ess))


def refitting(size: Size, settings: Settings) -> Use:
    """It holds one fit while it makes a few more."""
    one = fitting(size, settings)
    return Use(one.megabytes + reading_draws(size, settings).megabytes, 4 * one.seconds)


def recovering_models(size: Size, settings: Settings) -> Use:
    """It fits every model to a data set from every model."""
    one = fitting(size, settings)
    return Use(one.megabytes, one.seconds * size.recovered_models**2)


def sampling_chain(size: Size, settings: Settings) -> Use:
    written = size.subjects * settings.nuts.draws
    gradients = 65 * (settings.nuts.warmup + settings.nuts.draws)
    return Use(6e-4 * size.trials + 3e-4 * written, 1e-7 * size.trials * gradients + 5e-5 * written)


def reading_draws(size: Size, settings: Settings) -> Use:
    table, kept = one_pass(size, settings), _kept_draws(size, settings)
    return Use(table.megabytes + 5e-5 * kept, table.seconds + 2e-5 * kept)


def scoring(size: Size, settings: Settings) -> Use:
    seconds = size.trials * (3e-5 + 2e-8 * settings.checks.loo_draws)
    return Use(reading_draws(size, settings).megabytes, seconds)


def simulating(size: Size, settings: Settings) -> Use:
    seconds = 3e-7 * size.trials * settings.checks.simulations
    return Use(300 + reading_draws(size, settings).megabytes, seconds)


def _size_before_reading(plan: Plan, source: str) -> Size:
    reader, entry = plan.study.task.reader, plan.study.reading(source)
    if simulation := reader.simulation(entry):
        return Size(simulation.subjects, simulation.trials)
    with suppress(InputError, OSError):  # the reader explains it
        files = reader.files(entry, reader.places(entry, plan.study.folder))
        return Size(trials=sum(file.stat().st_size for file in files) / BYTES_PER_TRIAL)
    return Size()


def _size(plan: Plan, dataset: str) -> Size:
    file = plan.out / dataset / Data.dataset
    if not file.is_file():
        return Size()
    record = json.loads(file.read_bytes())
    return Size(record["subjects"], record["trials"], len(plan.study.recovered_models(dataset)))


def fit_threads(plan: Plan, dataset: str) -> int:
    """A small fit takes one core, since a study's fits run side by side. None changes a draw."""
    size = _size(plan, dataset).trials or _size_before_reading(plan, source_of(dataset)).trials
    return min(16, 2 * int(size // TRIALS_PER_THREAD)) or 1


def _doubled(first: float, attempt: int) -> int:
    return int(math.ceil(first) * 2 ** (attempt - 1))


def request(
    plan: Plan, estimate: Callable[[Size, Settings], Use] = one_pass, reads_files: bool = False
) -> dict[str, Callable[[Wildcards, int], int]]:
    """A rule's `mem_mb` and `runtime` (minutes), which double with each retry.

    Snakemake asks again just before a job starts, when its data set has been read.
    """

    def use(wildcards: Wildcards) -> Use:
        name = getattr(wildcards, "dataset", None)
        size = (_size_before_reading if reads_files else _size)(plan, name) if name else Size()
        return estimate(size, plan.study.settings)

    def memory(wildcards: Wildcards, attempt: int) -> int:
        return _doubled(MEMORY_MARGIN * (BASE_MEGABYTES + use(wildcards).megabytes), attempt)

    def minutes(wildcards: Wildcards, attempt: int) -> int:
        return _doubled(TIME_MARGIN * (BASE_SECONDS + use(wildcards).seconds) / 60, attempt)

    return {"mem_mb": memory, "runtime": minutes}
