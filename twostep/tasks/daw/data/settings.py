"""What a data set's entry means, and the checks that span its keys. Standard library only."""

import json
from pathlib import Path

from twostep.data.locate import Entry, Places, data_folder

SCHEDULE = ("schedule1", "schedule2", "schedule3", "schedule4")

_ANY_FORMAT = {"format", "subjects", "exclude", "subsample", "covariates", "citation"}
_FILES = _ANY_FORMAT | {"path", "download", "simulated"}
_REWARDS = {"reward_range", "confirmed_rewards"}
_TWIN = {"twin", "n_subjects", "n_trials"}
_KEYS = {
    "simulated": _ANY_FORMAT | _TWIN,
    "gillan2016": _FILES | {"experiment"},
    "hbayesdm": _FILES | {"transition_probability", "missed", "encoding"} | _REWARDS,
}
_NEEDED = {
    "simulated": {
        "twin": "twin: data2",
        "n_subjects": "n_subjects: 20",
        "n_trials": "n_trials: 200",
    },
    "gillan2016": {},
    "hbayesdm": {"path": "path: choices.txt"},
    "table": {
        "path": "path: trials.csv",
        "columns": "columns: {subject: id, trial: t, choice1: c1, state: s, ...}",
        "transition_probability": "transition_probability: 0.7",
        "reward_range": "reward_range: [0, 1]",
    },
}

_OSF = "https://files.osf.io/v1/resources/usdgt/providers/osfstorage/{}/?zip="
_GILLAN_FOLDERS = {1: ("5d30a17ba667db0018f7b920", 548), 2: ("5d30a1bd5d2cdc001704ac66", 1413)}


def download_of(entry: Entry) -> Entry | None:
    """The download that an entry asks for, in the form that twostep.data.download takes."""
    if entry["format"] != "gillan2016" or "path" in entry or "download" in entry:
        return entry.get("download")
    number = entry.get("experiment", 1)
    folder, people = _GILLAN_FOLDERS[number]
    return {
        "folder": f"gillan2016/Experiment {number}",
        "url": _OSF.format(folder),
        # The zip is built on request and has no stable checksum. The reader goes on to check that
        # each person in the questionnaire file has a task file.
        "members": {
            f"self_report_study{number}.csv": 1,
            f"twostep_data_study{number}/*.csv": people,
        },
    }


def places_of(entry: Entry, study_folder: Path) -> Places:
    download = download_of(entry)
    downloaded = data_folder() / download["folder"] if download else None
    return Places([study_folder, Path.cwd()], downloaded)


def trial_files(entry: Entry, places: Places) -> list[Path]:
    if entry["format"] == "simulated":
        return []
    if entry["format"] == "gillan2016":
        whole_download = str(places.downloaded)
        return places.files(entry.get("path", whole_download), deep=True)
    beside = {file.resolve() for file in places.side_files(entry)}
    files = places.files(entry["path"])
    return [file for file in files if file.resolve() not in beside] or files


def _column_problems(entry: Entry) -> list[str]:
    columns, pattern = entry["columns"], entry.get("file_name", "")
    found = [
        f"columns: add `{role}`, with the name that this column has in your files."
        for role in ("trial", "choice1", "choice2", "reward")
        if role not in columns
    ]
    if ("subject" in columns) == ("{subject}" in pattern):
        found.append(
            "columns: give either `subject` here or, where the id is in each file's name, a line "
            'such as `file_name: "{subject}.csv"`.'
        )
    if "session" in columns and "{session}" in pattern:
        found.append("columns: give `session` either here or in `file_name`, not in both.")
    if "state" not in columns and len(entry.get("codes", {}).get("choice2", [])) != 4:
        if "common" not in columns:
            found.append("columns: add `state`, or `common`, or give four `codes` for choice2.")
        elif not entry.get("choices_are_options"):
            found.append(
                "choices_are_options: with no `state` column, nothing can show whether choice1 and "
                "choice2 name the option chosen or the side of the screen. If they name the "
                "option, add `choices_are_options: true`."
            )
    if "common" in columns and "common" not in entry.get("codes", {}):
        found.append("codes: add the codes for common, then rare, as in `codes: {common: [1, 0]}`.")
    if {"rt1", "rt2"} & set(columns) and "rt_unit" not in entry:
        found.append("rt_unit: add `rt_unit: ms` or `rt_unit: s`.")
    if 0 < len(set(SCHEDULE) & set(columns)) < len(SCHEDULE):
        found.append("columns: give all of schedule1 to schedule4, or none.")
    names = [str(name) for role, name in columns.items() if role != "key1"]
    found += [
        f"columns: '{name}' is given for more than one role. Give each its own column."
        for name in dict.fromkeys(names)
        if names.count(name) > 1
    ]
    return found


def _covariate_problems(entry: Entry) -> list[str]:
    covariates, found = entry.get("covariates", {}), []
    if entry["format"] != "gillan2016" or "path" in covariates:
        wanted = covariates or "match_on" in entry.get("subsample", {})
        if wanted and not {"path", "subject"} <= set(covariates):
            found.append(
                "covariates: give the table and its id column, as in "
                "`covariates: {path: people.csv, subject: id, columns: [age]}`."
            )
    if covariates and "columns" not in covariates and "subsample" not in entry:
        found.append("covariates: name the columns to use, as in `columns: [age]`.")
    return found


def entry_problems(name: str, entry: Entry) -> list[str]:
    """What is wrong with an entry that has passed the schema."""
    form = entry["format"]
    allowed = _KEYS.get(form, set(entry) - _TWIN - {"experiment"})
    found = [
        f"{key}: `format: {form}` does not take this key. Remove it."
        for key in entry
        if key not in allowed
    ]
    found += [
        f"{key}: `format: {form}` needs it, as in `{example}`."
        for key, example in _NEEDED[form].items()
        if key not in entry
    ]
    if form == "table" and "columns" in entry:
        found += _column_problems(entry)
    if "experiment" in entry and "path" in entry:
        found.append("experiment: it chooses what to download. With `path`, remove it.")
    found += [
        f"{key}: {json.dumps(entry[key])} must be the lowest value, then the highest."
        for key in ("reward_range", "schedule_range")
        if key in entry and entry[key][0] >= entry[key][1]
    ]
    found += [
        f"download.remote: '{file}' is not among `files`. Correct its name."
        for file in entry.get("download", {}).get("remote", {})
        if file not in entry["download"].get("files", {})
    ]
    if "session_labels" in entry and entry.get("sessions") != "separate":
        found.append("session_labels: add `sessions: separate`, or remove the labels.")
    return [f"datasets.{name}.{problem}" for problem in found + _covariate_problems(entry)]
