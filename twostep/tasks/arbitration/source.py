"""Where a data set's files come from, and what a study may not ask. Standard library only."""

import csv
import glob
from pathlib import Path

from twostep.data.locate import Entry, Places, data_folder
from twostep.errors import InputError
from twostep.study.study import Study
from twostep.tasks.arbitration.catalogue import is_replication

FOLDER = "kim2019"
# The authors' file names hold the participants' names, so the files are fetched by content.
BLOBS = "https://api.github.com/repos/brain-machine-intelligence/task_complexity_2018/git/blobs/"
MANIFEST = Path(__file__).with_name("files.csv")
PATTERN = "*_info.mat"


def manifest(column: str) -> dict[str, str]:
    """The `git_blob` or the `sha256` of each of the authors' files."""
    rows = csv.DictReader(MANIFEST.read_text(encoding="utf-8").splitlines())
    return {row["file"]: row[column] for row in rows}


def is_download(entry: Entry) -> bool:
    return "path" not in entry and "simulate" not in entry


def download_of(entry: Entry) -> Entry:
    """In the form that twostep.data.download takes."""
    return {
        "folder": FOLDER,
        "url": entry.get("url", BLOBS),
        "files": manifest("sha256"),
        "remote": manifest("git_blob"),
        "headers": {"Accept": "application/vnd.github.raw+json"},
    }


def places_of(study_folder: Path) -> Places:
    return Places([study_folder, Path.cwd()])


def session_files(entry: Entry, places: Places) -> list[Path]:
    """The files to read, unless the workflow simulates them."""
    if "path" in entry:
        folder = entry["path"]
        return places.files(f"{glob.escape(folder)}/{PATTERN}")
    return [data_folder() / FOLDER / name for name in manifest("sha256") if is_download(entry)]


def input_digest(entry: Entry, study_folder: Path) -> list[str]:
    return places_of(study_folder).digest(entry, session_files)


def trial_count(entry: Entry, study_folder: Path) -> tuple[int, int]:
    """Roughly how many subjects and trials there are, before anything has been read."""
    if size := entry.get("simulate"):
        return size["subjects"], size["subjects"] * (40 + 60 * size["sessions"])
    try:
        subjects = len(session_files(entry, places_of(study_folder))) // 2
    except InputError:
        subjects = 1
    return subjects, 400 * subjects


def _entry_problems(entry: Entry) -> list[str]:
    found = [
        f"{key}: it belongs to the two-step task. Remove it."
        for key in ("kalman", "paper_role")
        if key in entry
    ]
    if len(given := [key for key in ("path", "url", "simulate") if key in entry]) > 1:
        found.append(f"{given[0]}: it cannot go with `{given[1]}`. Remove one of them.")
    if "simulated" in entry and "path" not in entry:
        found.append("simulated: it labels the files under `path`. Use `simulate` to make data.")
    return found


def study_problems(study: Study) -> list[str]:
    """What is wrong with a study that has passed the schemas."""
    wanted = study.settings["analyses"]
    found = [
        f"analyses.{key}: it belongs to the two-step task. Remove it."
        for key in ("reliability", "better_regressions")
        if wanted[key]
    ]
    for source in study.sources:
        found += [f"datasets.{source}.{each}" for each in _entry_problems(study.entry(source))]
        models = study.models_of(source)
        leaking = [name for name in models if is_replication(study.models[name])]
        if leaking and len(leaking) < len(models):
            found.append(
                f"models: in replication mode {leaking[0]} sees each reward before the second "
                "choice, so it cannot be compared with corrected models. Give it an entry of its "
                f"own under `datasets`, with `models: [{leaking[0]}]`."
            )
        if leaking and (wanted["parameter_recovery"] or wanted["model_recovery"]):
            found.append(
                f"analyses: no agent can have the reward leak of {leaking[0]}, so it cannot be "
                "recovered. Run recovery in a study of corrected models."
            )
    return found
