"""What the task of Kim et al. (2019) offers, and what a study of it may not ask."""

from pathlib import Path

from twostep.data.locate import Entry
from twostep.study.schema import load_schema
from twostep.study.study import Study
from twostep.study.task import Catalogue, Reader, Simulation, Task
from twostep.tasks.arbitration import catalogue, source
from twostep.tasks.arbitration.layout import SIMULATED
from twostep.tasks.arbitration.outline import sections

FOLDER = Path(__file__).parent


def _simulation(entry: Entry) -> Simulation | None:
    if not (size := entry.get("simulate")):
        return None
    return Simulation(SIMULATED, size["subjects"], size["subjects"] * (40 + 60 * size["sessions"]))


def _entry_problems(entry: Entry) -> list[str]:
    found = []
    if len(given := [key for key in ("path", "url", "simulate") if key in entry]) > 1:
        found.append(f"{given[0]}: it cannot go with `{given[1]}`. Remove one of them.")
    if "simulated" in entry and "path" not in entry:
        found.append("simulated: it labels the files under `path`. Use `simulate` to make data.")
    return found


def _problems(study: Study) -> list[str]:
    wanted, found = study.settings.analyses, []
    for dataset in study.sources:
        found += [f"datasets.{dataset}.{each}" for each in _entry_problems(study.entry(dataset))]
        models = study.models_of(dataset)
        leaking = [name for name in models if catalogue.is_replication(study.models[name])]
        if leaking and len(leaking) < len(models):
            found.append(
                f"models: in replication mode {leaking[0]} sees each reward before the second "
                "choice, so it cannot be compared with corrected models. Give it an entry of its "
                f"own under `datasets`, with `models: [{leaking[0]}]`."
            )
        if leaking and (wanted.parameter_recovery or wanted.model_recovery):
            found.append(
                f"analyses: no agent can have the reward leak of {leaking[0]}, so it cannot be "
                "recovered. Run recovery in a study of corrected models."
            )
    return found


ARBITRATION = Task(
    name="arbitration",
    folder=FOLDER,
    reader=Reader(
        load_schema(FOLDER / "schemas/dataset.yaml"),
        places=lambda entry, folder: source.places_of(folder),
        files=source.session_files,
        download=lambda entry: source.download_of(entry) if source.is_download(entry) else None,
        simulation=_simulation,
    ),
    catalogue=Catalogue(
        load_schema(FOLDER / "schemas/model.yaml"),
        catalogue.NAMED,
        catalogue.DEFAULT_MODELS,
        catalogue.FOCAL_MODEL,
        catalogue.draft,
    ),
    schema={},
    problems=_problems,
    sections=sections,
)
