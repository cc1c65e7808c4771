"""The data and clocks that the benchmarks share."""

import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from twostep.data.dataset import Dataset
from twostep.fitting.grading import Graded
from twostep.fitting.likelihood import Array, Likelihood
from twostep.fitting.mcmc import sample
from twostep.fitting.priors import priors_of
from twostep.fitting.problem import Problem
from twostep.study.load import SCHEMA, load_study
from twostep.study.schema import with_defaults
from twostep.tasks.arbitration import reader, source
from twostep.tasks.daw.data.reader import read_dataset
from twostep.tasks.daw.data.settings import places_of
from twostep.tasks.daw.definition import DAW
from twostep.tasks.daw.models.twins import agents
from twostep.tasks.likelihoods import bind

ROOT = Path(__file__).parents[1]
DEFAULT_ESS = with_defaults({}, SCHEMA)["mcmc"]["ess"]


def cpu_seconds[T](work: Callable[[], T]) -> tuple[float, T]:
    before, result = time.process_time(), work()
    return time.process_time() - before, result


def reference_folder() -> Path | None:
    """Independent values for Gillan's data, where they lie beside the folder TWOSTEP_DATA."""
    data = os.environ.get("TWOSTEP_DATA")
    folder = Path(data).resolve().parent / "reference" if data else None
    return folder if folder and folder.is_dir() else None


@cache
def _gillan() -> Dataset:
    study = load_study({"study": "bench", "datasets": {"all": {"format": "gillan2016"}}})
    entry = study.reading("all")
    return read_dataset("all", entry, places_of(entry, ROOT))


def kim(model: str) -> Likelihood:
    """Kim's 24 participants, who are downloaded unless TWOSTEP_DATA has them."""
    datasets = {"kim": {"format": "kim2019"}}
    study = load_study({"study": "bench", "models": [model], "datasets": datasets})
    entry, places = study.reading("kim"), source.places_of(ROOT)
    dataset = reader.read_dataset("kim", entry, source.session_files(entry, places), places)
    return bind(study.models[model], dataset.trials, dataset.record)


def blank(model: str, subjects: int, trials: int, rewards: str = "binary") -> Likelihood:
    """A task for agents to play."""
    table = pd.DataFrame(
        {
            "subject": np.repeat([f"sim{i:05}" for i in range(subjects)], trials),
            "trial": np.tile(np.arange(1, trials + 1), subjects),
        }
    ).assign(session="1", choice1=1, state=1, choice2=1, reward=0.0)
    dataset = {"transition_probability": 0.7, "reward_kind": rewards, "simulated": True}
    return bind(DAW.model(model), table, dataset, "paper")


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
        return bind(DAW.model(model), twin.trials, twin.dataset, "paper")
    trials = _gillan().trials
    if subjects <= 100:
        chosen = sorted((reference / "gillan-sample-100.txt").read_text().split())[:subjects]
        trials = trials[trials["subject"].isin(chosen)]
    return bind(DAW.model(model), trials, _gillan().record, "paper")


def described(likelihood: Likelihood) -> str:
    origin = "SIMULATED subjects" if likelihood.dataset["simulated"] else "real participants"
    return f"{likelihood.model.name}, {len(likelihood.subjects)} {origin}"


def pose(likelihood: Likelihood, priors: str = "weak", **covariates: ArrayLike) -> Problem:
    """Parameters correlate, except under the paper's priors."""
    table = pd.DataFrame({"subject": likelihood.subjects, **covariates})
    return Problem.pose(likelihood, table, priors_of(likelihood.model, priors, priors != "paper"))


def default_fit(problem: Problem, seed: int = 1) -> Graded:
    return sample(problem, DEFAULT_ESS, seed)


def timed_fit(problem: Problem, seed: int = 1) -> tuple[float, Graded]:
    """CPU seconds with all checks, but without compiling, which a study does once."""
    sample(pose(problem.likelihood.select([0, 1])), 1, seed)
    return cpu_seconds(lambda: default_fit(problem, seed))
