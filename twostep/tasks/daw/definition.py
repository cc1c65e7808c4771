"""What the two-step task of Daw et al. (2011) offers."""

from pathlib import Path
from typing import Any

from twostep.data.locate import Entry
from twostep.equations.model import Model
from twostep.study.schema import load_schema
from twostep.study.study import Study
from twostep.study.task import Catalogue, Reader, Simulation, Task
from twostep.tasks.daw.data.settings import download_of, entry_problems, places_of, trial_files
from twostep.tasks.daw.layout import TWIN
from twostep.tasks.daw.models.catalogue import (
    DEFAULT_MODELS,
    FOCAL_MODEL,
    KALMAN_LEARNER,
    NAMED,
    draft,
)
from twostep.tasks.daw.outline import sections

FOLDER = Path(__file__).parent
PAPER_COLOURS = {"data1": 0, "data2": 1, "full_sample": 1}  # green and orange


def _twin(entry: Entry) -> Simulation | None:
    if entry["format"] != "simulated":
        return None
    return Simulation(TWIN, entry["n_subjects"], entry["n_subjects"] * entry["n_trials"])


def _kalman_settings(entry: Entry, models: list[Model]) -> Any:
    return entry.get("kalman") if any(m.family == KALMAN_LEARNER for m in models) else None


def _problems(study: Study) -> list[str]:
    return [each for name in study.sources for each in entry_problems(name, study.reading(name))]


DAW = Task(
    name="two_step",
    folder=FOLDER,
    reader=Reader(
        load_schema(FOLDER / "schemas/dataset.yaml"), places_of, trial_files, download_of, _twin
    ),
    catalogue=Catalogue(
        load_schema(FOLDER / "schemas/model.yaml"), NAMED, DEFAULT_MODELS, FOCAL_MODEL, draft
    ),
    schema=load_schema(FOLDER / "schemas/study.yaml"),
    problems=_problems,
    sections=sections,
    constants=_kalman_settings,
    colour=lambda entry: PAPER_COLOURS.get(entry.get("paper_role", "")),
)
