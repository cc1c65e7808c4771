"""What the reader of any task does with its trials: choose the sample, and account for the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from twostep.data.covariates import design, possible_groups, read_people
from twostep.data.locate import Entry, Places, sha256
from twostep.data.outliers import check_outliers
from twostep.data.problems import Problems, listing
from twostep.data.roster import Roster
from twostep.data.sheets import Sheet, open_sheet
from twostep.data.subsample import BALANCE_COLUMNS, draw_subsample

EXCLUSION_COLUMNS = {
    "subject": "str",
    "session": "str",
    "trial": "Int64",
    "reason": "str",
    "file": "str",
}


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
        self.unread = places.unread(entry, files)
        # Each file that is left out, with the subject whose it is, if known, and the reason.
        self.skipped: dict[str, tuple[str | None, str]] = dict.fromkeys(
            self.unread, (None, "not among the files that path names")
        )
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
            people, everyone = read_people(sheet, settings, names, subjects, self.problems)
            if idle := sorted(set(everyone) - self.roster.found - {""}):
                self.notes.append(f"The covariate table has ids without trials: {listing(idle)}.")
            return people
        return pd.DataFrame()

    def _lacking(self, people: pd.DataFrame, subjects: list[str]) -> dict[str, str]:
        """Why each of these subjects lacks what the covariates need."""
        self.problems.refuse()
        gaps = people.isna()
        absent = dict.fromkeys({*subjects} - {*people.index}, "not in the covariate table")
        return absent | {
            str(subject): f"no value for covariate {listing(people.columns[row])}"
            for subject, row in gaps[gaps.any(axis=1)].iterrows()
        }

    def choose(self, quality: pd.DataFrame, seed: int = 0) -> list[str]:
        """The subjects to analyse. In `quality`, all others have or gain a `reason`."""

        def remaining(leaving: dict[str, str]) -> list[str]:
            quality["reason"] = list(map(leaving.get, quality["subject"], quality["reason"]))
            if (quality["reason"] != "").all():
                reasons = (f"'{row.subject}': {row.reason}" for row in quality.itertuples())
                self.problems.add("Every subject is excluded.", "Check these reasons.", reasons)
            return list(quality.loc[quality["reason"] == "", "subject"])

        settings, subjects = self.entry.get("covariates", {}), remaining({})
        people = self.people(subjects)
        if settings.get("if_missing") == "exclude":
            subjects = remaining(self._lacking(people, subjects))
            people = people.loc[subjects]
        if "subsample" in self.entry:
            check_outliers(people.filter(self._matched), settings, self.problems)
            self.problems.refuse()
            size = self.entry["subsample"]["n"]
            drawn, self._balance, note = draw_subsample(people, size, self._matched, seed)
            subjects = remaining(
                dict.fromkeys({*subjects} - {*drawn}, "not drawn for the subsample")
            )
            people = people.loc[subjects]
            self.notes.append(note)
        if 0 < len(people) == len(subjects):  # else a problem has been reported
            people = people.filter(settings.get("columns", []))
            self.notes += check_outliers(people, settings, self.problems) + possible_groups(people)
            self._covariates, self._described = design(people, self.problems)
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
        whole: list[tuple[str | None, ...]] = [
            (who, why, None) for who, why in reasons.items() if why
        ]
        whole += [(who, why, file) for file, (who, why) in self.skipped.items()]
        parts = dropped, pd.DataFrame(whole, columns=["subject", "reason", "file"])
        log = pd.concat(
            p.reindex(columns=[*EXCLUSION_COLUMNS]).astype(EXCLUSION_COLUMNS) for p in parts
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
