"""What the reader of any task does with its trials: choose the sample, and account for the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from twostep.data.covariates import design, possible_groups, read_people
from twostep.data.locate import Entry, Places, sha256
from twostep.data.problems import Problems
from twostep.data.roster import Roster
from twostep.data.sheets import Sheet, open_sheet
from twostep.data.subsample import BALANCE_COLUMNS, draw_subsample


@dataclass
class Dataset:
    trials: pd.DataFrame
    exclusions: pd.DataFrame
    quality: pd.DataFrame
    covariates: pd.DataFrame
    balance: pd.DataFrame
    record: Entry


class Intake:
    """One entry under `datasets` while it is being read."""

    def __init__(self, name: str, entry: Entry, places: Places, files: Sequence[Path]) -> None:
        self.name, self.entry, self.places = name, entry, places
        self.problems, self.roster = Problems(name), Roster.of(entry, places)
        self.inputs = {str(file): sha256(file) for file in (*files, *places.side_files(entry))}
        self.notes = ["These data are simulated."] if entry.get("simulated") else []
        self.own_people: tuple[Callable[[], Sheet], str] | None = None  # a table and its id column
        matched = entry.get("subsample", {}).get("match_on", [])
        self._matched = [matched] if isinstance(matched, str) else matched
        self._covariates, self._described = pd.DataFrame(), list[Entry]()
        self._balance = pd.DataFrame(columns=BALANCE_COLUMNS)

    def people(self, subjects: list[str]) -> pd.DataFrame:
        """The columns of the covariate table that the entry uses."""
        settings = self.entry.get("covariates", {})
        names = list(dict.fromkeys([*settings.get("columns", []), *self._matched]))
        if not names:
            return pd.DataFrame(index=subjects)
        with self.problems.collecting():
            if self.own_people and "path" not in settings:
                sheet, settings = self.own_people[0](), {"subject": self.own_people[1]} | settings
            else:
                file = self.places.file(settings["path"])
                sheet = open_sheet(file, [settings["subject"], *names], settings)
            return read_people(sheet, settings, names, subjects, self.problems)
        return pd.DataFrame()

    def choose(self, quality: pd.DataFrame, seed: int = 0) -> list[str]:
        """The subjects to analyse. In `quality`, all others have or gain a `reason`."""
        subjects = list(quality.loc[quality["reason"] == "", "subject"])
        if not subjects:
            reasons = (f"'{row.subject}': {row.reason}" for row in quality.itertuples())
            self.problems.add("Every subject is excluded.", "Check `exclude`.", reasons)
        people = self.people(subjects)
        if "subsample" in self.entry:
            self.problems.refuse()
            size = self.entry["subsample"]["n"]
            subjects, self._balance, note = draw_subsample(people, size, self._matched, seed)
            passed_over = (quality["reason"] == "") & ~quality["subject"].isin(subjects)
            quality.loc[passed_over, "reason"] = "not drawn for the subsample"
            people = people.loc[subjects]
            self.notes.append(note)
        if 0 < len(people) == len(subjects):  # else a problem has been reported
            wanted = [c for c in self.entry.get("covariates", {}).get("columns", []) if c in people]
            self._covariates, self._described = design(people[wanted], self.problems)
            self.notes += possible_groups(people[wanted])
        self.problems.refuse()
        quality["excluded"] = quality["reason"] != ""
        quality.loc[quality["excluded"], "kept"] = 0
        return subjects

    def dataset(
        self, trials: pd.DataFrame, quality: pd.DataFrame, dropped: pd.DataFrame, record: Entry
    ) -> Dataset:
        """`dropped` has single trials with their reasons, and `record` what is the task's own."""
        self.problems.refuse()
        reasons = self.roster.left_out | dict(quality[["subject", "reason"]].to_numpy())
        whole = pd.DataFrame([r for r in reasons.items() if r[1]], columns=["subject", "reason"])
        kinds = {"subject": "str", "session": "str", "trial": "Int64", "reason": "str"}
        log = pd.concat(
            part.reindex(columns=list(kinds)).astype(kinds) for part in (dropped, whole)
        )
        common = {
            "name": self.name,
            "simulated": bool(self.entry.get("simulated")),
            "subjects": len(self._covariates),
            "trials": int(quality["kept"].sum()),
            "covariates": self._described,
            "inputs": self.inputs,
            "citation": self.entry.get("citation", ""),
            "notes": self.notes,
        }
        exclusions = log.sort_values("subject", kind="stable", ignore_index=True)
        covariates = self._covariates.reset_index(drop=True)
        return Dataset(trials, exclusions, quality, covariates, self._balance, common | record)
