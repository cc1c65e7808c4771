"""Reading one entry under `datasets`: read, check, exclude, subsample, add covariates."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from twostep.data.cells import Mask
from twostep.data.covariates import design, possible_groups, read_people
from twostep.data.dataset import Dataset
from twostep.data.locate import Entry, Places, sha256
from twostep.data.problems import Problems, listing
from twostep.data.roster import Roster
from twostep.data.sheets import open_sheet
from twostep.data.subsample import BALANCE_COLUMNS, draw_subsample
from twostep.data.table import RawTrials, read_files
from twostep.tasks.daw.data import gillan, hbayesdm
from twostep.tasks.daw.data.exclusions import assess, exclusion_log, too_fast
from twostep.tasks.daw.data.schedule import check_schedule, scale_schedule
from twostep.tasks.daw.data.settings import SCHEDULE, trial_files
from twostep.tasks.daw.data.validate import check_sessions, validate
from twostep.tasks.daw.models import twin_format

TRIAL_COLUMNS = ("subject", "session", "trial", "choice1", "state", "choice2", "reward")


def _with_format_settings(entry: Entry, files: Sequence[Path]) -> Entry:
    match entry["format"]:
        case "gillan2016":
            return gillan.SETTINGS | entry
        case "hbayesdm":
            return hbayesdm.table_settings(files[0], entry) | entry
        case "simulated":
            twin = twin_format.table_settings(entry["twin"])
            return {"simulated": True, "rt_unit": "ms"} | twin | entry
    return entry


def _matched(entry: Entry) -> list[str]:
    names = entry.get("subsample", {}).get("match_on", [])
    return [names] if isinstance(names, str) else list(names)


class _Source:
    """An entry's files, whatever their format."""

    def __init__(self, entry: Entry, places: Places, twin: Path | None) -> None:
        self.places = places
        self.files = [twin] if twin else trial_files(entry, places)
        self.inputs = {str(file): sha256(file) for file in self.files + places.side_files(entry)}
        self.entry = _with_format_settings(entry, self.files)
        self.experiment = gillan.Experiment(self.files) if entry["format"] == "gillan2016" else None

    def trials(self, roster: Roster, problems: Problems) -> RawTrials:
        if self.experiment:
            return self.experiment.read(roster.wants, problems)
        return read_files(self.files, self.entry, roster.wants, problems)

    def people(self, subjects: list[str], problems: Problems) -> pd.DataFrame:
        settings = self.entry.get("covariates", {})
        names = list(dict.fromkeys([*settings.get("columns", []), *_matched(self.entry)]))
        if not names:
            return pd.DataFrame(index=subjects)
        with problems.collecting():
            if self.experiment and "path" not in settings:
                sheet = self.experiment.questionnaires()
                settings = {"subject": self.experiment.id_column} | settings
            else:
                file = self.places.file(settings["path"])
                sheet = open_sheet(file, [settings["subject"], *names], settings)
            return read_people(sheet, settings, names, subjects, problems)
        return pd.DataFrame()


def _is_binary(rewards: pd.Series) -> bool:
    return rewards.nunique() <= 2


def _check(raw: RawTrials, entry: Entry, roster: Roster, problems: Problems) -> None:
    if raw.table.empty:
        if not problems:
            remedy = (
                "Check `keep_rows`, `drop_rows` and `subjects` against the values in the files."
            )
            problems.add(f"No trial is left of {listing(raw.files, 3)}.", remedy)
        return
    roster.check({*raw.table["subject"].cat.categories, *raw.left_out}, problems)
    validate(raw, entry, problems)
    if SCHEDULE[0] in raw.table:
        scale_schedule(raw, entry, _is_binary(raw.table["reward"]), problems)
        if not problems:
            check_schedule(raw, entry, problems)


def _kept_trials(table: pd.DataFrame, kept: Mask) -> pd.DataFrame:
    """Empties `table` as it goes, so that memory never holds the trials twice."""
    columns = {name: table.pop(name).array[kept] for name in TRIAL_COLUMNS}
    trials = pd.DataFrame(columns, copy=False)
    for name in ("subject", "session"):
        trials[name] = trials[name].cat.remove_unused_categories()
    trials["common"] = (trials["choice1"] == trials["state"]).astype(np.int8)
    for name in (name for name in ("rt1", "rt2", *SCHEDULE) if name in table):
        trials[name] = table.pop(name).to_numpy()[kept]
    return trials


def _notes(raw: RawTrials, entry: Entry, quality: pd.DataFrame) -> list[str]:
    columns, notes = entry["columns"], []
    if entry.get("simulated"):
        notes.append("These data are simulated.")
    if raw.filtered:
        notes.append(
            f"The row filter left out {raw.filtered:,} rows, which do not count as trials."
        )
    if "state" not in columns and len(entry.get("codes", {}).get("choice2", [])) != 4:
        notes.append(
            "States were derived from the common/rare column. That choices name options, and not "
            "sides of the screen, was declared and could not be checked."
        )
    if "trial" not in columns:
        notes.append(
            "The files have no trial numbers, so adjacent rows count as consecutive trials."
        )
    elif gaps := quality["gaps"].sum():
        counted = "count" if entry.get("gaps_are_missed") else "do not count"
        notes.append(f"{gaps:,} trial numbers are skipped in the files. They {counted} as missed.")
    if entry.get("sessions") == "pooled":
        notes.append("Sessions are pooled: one set of parameters each, and learning starts afresh.")
    return notes


def _apply_rules(raw: RawTrials, entry: Entry, problems: Problems) -> tuple[Mask, pd.DataFrame]:
    """Which trials are usable, and the quality of each subject's data."""
    rules, fast = entry.get("exclude", {}), np.zeros(len(raw.table), bool)
    with problems.collecting():
        fast = too_fast(raw.table, rules)
    usable = ~raw.table["missed"].to_numpy() & ~(fast & rules.get("fast_trials", False))
    quality = assess(raw.table, fast, usable, entry)
    if (quality["reason"] != "").all():
        reasons = (f"'{row.subject}': {row.reason}" for row in quality.itertuples())
        problems.add("Every subject is excluded.", "Check `exclude` and `missed`.", reasons)
    return usable, quality


def read_dataset(
    name: str, entry: Entry, places: Places, seed: int = 0, twin: Path | None = None
) -> Dataset:
    """`twin` is the raw table of a simulated data set; `seed` draws the subsample."""
    problems, source, roster = Problems(), _Source(entry, places, twin), Roster.of(entry, places)
    entry, raw = source.entry, source.trials(roster, problems)
    _check(raw, entry, roster, problems)
    if raw.table.empty:
        source.people([], problems)
        problems.refuse(name)

    usable, quality = _apply_rules(raw, entry, problems)
    subjects = list(quality.loc[quality["reason"] == "", "subject"])
    people = source.people(subjects, problems)
    notes, balance = _notes(raw, entry, quality), pd.DataFrame(columns=BALANCE_COLUMNS)
    if "subsample" in entry:
        problems.refuse(name)
        subjects, balance, note = draw_subsample(
            people, entry["subsample"]["n"], _matched(entry), seed
        )
        passed_over = (quality["reason"] == "") & ~quality["subject"].isin(subjects)
        quality.loc[passed_over, "reason"] = "not drawn for the subsample"
        people, notes = people.loc[subjects], [*notes, note]
    covariates, described = pd.DataFrame(), list[Entry]()
    if 0 < len(people) == len(subjects):  # else a problem has been reported
        wanted = [c for c in entry.get("covariates", {}).get("columns", []) if c in people]
        covariates, described = design(people[wanted], problems)
        notes += possible_groups(people[wanted])
    problems.refuse(name)

    quality["excluded"] = quality["reason"] != ""
    quality.loc[quality["excluded"], "kept"] = 0
    reasons = {subject: roster.reason(subject) for subject in raw.left_out}
    reasons |= dict(quality.loc[quality["excluded"], ["subject", "reason"]].to_numpy())
    exclusions = exclusion_log(raw.table, usable, reasons, entry.get("exclude", {}))
    trials = _kept_trials(raw.table, usable & raw.table["subject"].isin(subjects).to_numpy())
    check_sessions(list(trials["session"].cat.categories), entry, problems)  # one may be gone now
    problems.refuse(name)

    record = {
        "name": name,
        "task": "two_step",
        "simulated": bool(entry.get("simulated")),
        "subjects": len(subjects),
        "trials": len(trials),
        "transition_probability": entry["transition_probability"],
        "reward_kind": "binary" if _is_binary(trials["reward"]) else "magnitude",
        "has_schedule": SCHEDULE[0] in trials,
        "covariates": described,
        "inputs": source.inputs,
        "citation": entry.get("citation", ""),
        "notes": notes,
    }
    return Dataset(trials, exclusions, quality, covariates.reset_index(drop=True), balance, record)
