"""The data and clocks that the benchmarks share."""

import os
import resource
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from twostep.fitting.build import build, default_cache
from twostep.fitting.grading import Graded
from twostep.fitting.importance.fit import Fitter
from twostep.fitting.likelihood import Array, Likelihood
from twostep.fitting.problem import Problem
from twostep.study.load import SCHEMA, load_study
from twostep.study.schema import with_defaults
from twostep.tasks.daw.data.reader import read_dataset
from twostep.tasks.daw.data.settings import places_of
from twostep.tasks.daw.definition import DAW
from twostep.tasks.daw.models.twins import agents

ROOT = Path(__file__).parents[1]
DEFAULTS = with_defaults({}, SCHEMA)["importance"]


def cpu_seconds[T](work: Callable[[], T]) -> tuple[float, T]:
    """Of this process and of the Stan programs that it runs."""

    def clock() -> float:
        uses = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(use.ru_utime + use.ru_stime for use in uses)

    before, result = clock(), work()
    return clock() - before, result


@cache
def program(name: str = "evaluate") -> Path:
    return build(ROOT / "stan", "two_step", default_cache(), name).resolve()


def reference_folder() -> Path | None:
    """Independent values for Gillan's data, where they lie beside the folder TWOSTEP_DATA."""
    data = os.environ.get("TWOSTEP_DATA")
    folder = Path(data).resolve().parent / "reference" if data else None
    return folder if folder and folder.is_dir() else None


def _likelihood(model: str, trials: pd.DataFrame, dataset: dict[str, Any]) -> Likelihood:
    return Likelihood(program(), DAW.catalogue.model(model), trials, dataset, "paper")


@cache
def _gillan() -> tuple[pd.DataFrame, dict[str, Any]]:
    study = load_study({"study": "bench", "datasets": {"all": {"format": "gillan2016"}}})
    entry = study.reading("all")
    dataset = read_dataset("all", entry, places_of(entry, ROOT), 0, None)
    return dataset.trials, dataset.record


def blank(model: str, subjects: int, trials: int, rewards: str = "binary") -> Likelihood:
    """A task for agents to play."""
    table = pd.DataFrame(
        {
            "subject": np.repeat([f"sim{i:05}" for i in range(subjects)], trials),
            "trial": np.tile(np.arange(1, trials + 1), subjects),
        }
    ).assign(session="1", choice1=1, state=1, choice2=1, reward=0.0)
    dataset = {"transition_probability": 0.7, "reward_kind": rewards, "simulated": True}
    return _likelihood(model, table, dataset)


def played(task: Likelihood, theta: Array, seed: int) -> Likelihood:
    return task.with_trials(task.simulate_trials(theta, seed))


def simulated(subjects: int, trials: int, twin: str = "data2", seed: int = 1) -> Likelihood:
    task = blank("M5", subjects, trials, "binary" if twin == "data2" else "magnitude")
    return played(task, agents(twin, task.model, subjects, np.random.default_rng(seed)), seed)


def people(model: str, subjects: int) -> Likelihood:
    """Gillan's participants (the first of the reference's 100, or all), else simulated ones."""
    reference = reference_folder()
    if reference is None:
        twin = simulated(subjects, 200)
        return _likelihood(model, twin.trials, twin.dataset)
    trials, record = _gillan()
    if subjects <= 100:
        chosen = sorted((reference / "gillan-sample-100.txt").read_text().split())[:subjects]
        trials = trials[trials["subject"].isin(chosen)]
    return _likelihood(model, trials, record)


def described(likelihood: Likelihood) -> str:
    origin = "SIMULATED subjects" if likelihood.dataset["simulated"] else "of Gillan's participants"
    return f"{likelihood.model.name}, {len(likelihood.subjects)} {origin}"


def pose(likelihood: Likelihood, priors: str, **covariates: Array) -> Problem:
    return Problem.pose(
        likelihood, pd.DataFrame({"subject": likelihood.subjects, **covariates}), priors
    )


def default_fit(problem: Problem, seed: int = 1) -> Graded:
    return Fitter(problem, DEFAULTS["ess"], seed).fit(DEFAULTS["draws"])
