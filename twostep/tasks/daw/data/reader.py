"""Reading one entry under `datasets`: read, check, exclude, subsample, add covariates."""

import glob
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from twostep.data.cells import Mask
from twostep.data.dataset import Dataset, Intake
from twostep.data.locate import TABLE_SUFFIXES, Entry, Places, short_names
from twostep.data.order import check_sessions
from twostep.data.problems import listing
from twostep.data.rows import FILTERED, Rows
from twostep.data.table import RawTrials, assemble, batches, check_size, holds_trials, name_fields
from twostep.tasks.daw.data import gillan, hbayesdm
from twostep.tasks.daw.data.decode import Decoder
from twostep.tasks.daw.data.exclusions import assess, dropped_trials, too_fast
from twostep.tasks.daw.data.schedule import bridge_schedule, check_schedule, scale_schedule
from twostep.tasks.daw.data.settings import SCHEDULE, trial_files
from twostep.tasks.daw.data.validate import validate
from twostep.tasks.daw.models import twin_format
from twostep.tasks.daw.stay.pairs import TERMS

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


def _read(files: Sequence[Path], intake: Intake) -> RawTrials:
    entry, problems = intake.entry, intake.problems
    if entry["format"] == "gillan2016":
        return gillan.Experiment(files).read(intake)
    # A glob says which files are meant, but a folder does not.
    in_folder = [] if glob.has_magic(entry.get("path", "")) else intake.unread.items()
    if others := [f for name, f in in_folder if "/" not in name and holds_trials(f, entry)]:
        problems.add(
            f"Some files hold trials, but do not end in {listing(TABLE_SUFFIXES[:4])}.",
            f"To read them, rename them. To leave them out, give a glob, as in `path: "
            f"{entry['path'].rstrip('/')}/*{files[0].suffix}`.",
            map(str, others),
        )
    named = {}
    for file in files:
        with problems.collecting():
            named[file] = name_fields(file, entry.get("file_name", "*"))
    rows, names = Rows(entry, list(named.values()), intake.roster), list(map(str, named))
    raw = assemble(
        batches(list(named), entry, problems), rows, Decoder(entry, rows, problems), names
    )
    intake.notes += rows.check_rules(problems)
    intake.roster.left_out.update(rows.vanished())
    for number, name in enumerate(short_names(list(named))):
        if rows.emptied.get(number):
            intake.skipped[name] = None, FILTERED
    return raw


def _check(raw: RawTrials, intake: Intake) -> None:
    entry, problems = intake.entry, intake.problems
    if raw.table.empty:
        if not problems:
            remedy = "Check `keep_rows`, `drop_rows` and `subjects` against the files."
            problems.add(f"No trial is left of {listing(raw.files, 3)}.", remedy)
        return
    intake.roster.check(problems)
    for name in set(entry.get("covariates", {}).get("columns", [])) & set(TERMS):
        problems.add(f"A covariate cannot be called '{name}'.", "Rename the column.")
    validate(raw, entry, problems)
    if SCHEDULE[0] in raw.table:
        scale_schedule(raw, entry, problems)
    intake.notes += problems.settle(int((~raw.table["missed"]).sum()))
    if SCHEDULE[0] in raw.table and not problems:
        check_schedule(raw, entry, problems)


def _kept_trials(table: pd.DataFrame, kept: Mask) -> pd.DataFrame:
    """Empties `table` as it goes, so that memory never holds the trials twice."""
    columns = {name: table.pop(name).array[kept] for name in TRIAL_COLUMNS}
    trials = pd.DataFrame(columns, copy=False)
    for name in ("subject", "session"):
        trials[name] = trials[name].cat.remove_unused_categories()
    trials["common"] = (trials["choice1"] == trials["state"]).astype(np.int8)
    for name in (name for name in ("left", "rt1", "rt2", *SCHEDULE) if name in table):
        trials[name] = table.pop(name).to_numpy()[kept]
    return trials


def _notes(raw: RawTrials, entry: Entry, quality: pd.DataFrame) -> list[str]:
    columns, notes = entry["columns"], []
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


def read_dataset(
    name: str, entry: Entry, places: Places, seed: int = 0, twin: Path | None = None
) -> Dataset:
    """`twin` is the raw table of a simulated data set; `seed` draws the subsample."""
    files = [twin] if twin else trial_files(entry, places)
    check_size(files)
    intake = Intake(name, _with_format_settings(entry, files), places, files)
    entry, problems, raw = intake.entry, intake.problems, _read(files, intake)
    _check(raw, intake)
    if raw.table.empty:
        intake.people([])
        problems.refuse()

    rules, fast = entry.get("exclude", {}), np.zeros(len(raw.table), bool)
    with problems.collecting():
        fast = too_fast(raw.table, rules)
    usable = ~raw.table["missed"].to_numpy() & ~(fast & rules.get("fast_trials", False))
    quality = assess(raw.table, fast, usable, entry)
    intake.notes += _notes(raw, entry, quality)
    chosen = raw.table["subject"].isin(intake.choose(quality, seed)).to_numpy()
    dropped = dropped_trials(raw.table, chosen & ~usable, rules)
    trials = _kept_trials(raw.table, chosen & usable)
    check_sessions(list(trials["session"].cat.categories), entry, problems)  # one may be gone now
    intake.notes += bridge_schedule(trials, problems)
    record = {
        "task": "two_step",
        "transition_probability": entry["transition_probability"],
        "reward_kind": "binary" if trials["reward"].nunique() <= 2 else "magnitude",
        "has_schedule": SCHEDULE[0] in trials,
    }
    return intake.dataset(trials, quality, dropped, record)
