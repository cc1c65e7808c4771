"""Which rows of a table are trials, and whose."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.data.cells import Cells, Mask, code, label, synonyms
from twostep.data.locate import Entry
from twostep.data.problems import Problems, listing
from twostep.data.roster import Roster

type Columns = dict[str, NDArray[Any]]

SHOWN = 12  # values of a column, in a message
ALIKE = 0.75  # share of letters that a misspelt word has in common with the right one
FILTERED = "no row is left by keep_rows or drop_rows"


def rules_of(entry: Entry) -> list[tuple[str, str, list[object]]]:
    """Each key such as `drop_rows` or `missed_when`, with a column and the values that match."""
    keys = [key for key in entry if key.endswith(("_rows", "_when"))]
    return [(key, str(c), as_list(values)) for key in keys for c, values in entry[key].items()]


def as_list(values: object) -> list[object]:
    return values if isinstance(values, list) else [values]


def numbered(names: NDArray[np.object_], known: dict[str, int]) -> NDArray[np.int32]:
    index, distinct = pd.factorize(names)
    return np.array([known.setdefault(name, len(known)) for name in distinct], np.int32)[index]


class Rows:
    """`file_fields` holds, for each file, the subject and session that its name gives."""

    def __init__(self, entry: Entry, file_fields: Sequence[dict[str, str]], roster: Roster) -> None:
        self.entry, self.file_fields, self.roster = entry, file_fields, roster
        self.columns = {role: str(name) for role, name in entry["columns"].items()}
        self.subjects: dict[str, int] = {}
        self.sessions: dict[str, int] = {}
        self.filtered = 0
        self.emptied: dict[int, bool] = {}  # for each file, whether the filter took all its rows
        self._stayed: set[str] = set()
        self._seen: dict[str, set[str]] = {}  # in each column of a rule, enough values to judge it

    def _matches(self, cells: Cells, key: str) -> list[Mask]:
        conditions = {str(name): values for name, values in self.entry.get(key, {}).items()}
        return [cells.among(c, as_list(v)) for c, v in conditions.items() if c in cells.text]

    def matching(self, cells: Cells, key: str) -> Mask:
        return reduce(np.logical_or, self._matches(cells, key), np.zeros(len(cells), bool))

    def _names(self, cells: Cells, role: str) -> NDArray[np.object_]:
        if self.columns.get(role) not in cells.text:
            index, files = pd.factorize(cells.file)
            names = [self.file_fields[file].get(role, "1") for file in files.tolist()]
            return np.array(names, dtype=object).take(index)
        return cells.map(self.columns[role], label, object)

    def _observe(self, cells: Cells) -> None:
        for _, column, values in rules_of(self.entry):
            seen = self._seen.setdefault(column, set())
            present = set(map(code, pd.unique(cells.text.get(column, np.array([])))))
            seen |= present & {spelling for value in values for spelling in synonyms(value)}
            seen.update(sorted(present)[: SHOWN + 1])

    def select(self, cells: Cells) -> None:
        self._observe(cells)
        kept = ~self.matching(cells, "drop_rows")
        kept = reduce(np.logical_and, self._matches(cells, "keep_rows"), kept)
        self.filtered += int((~kept).sum())
        self.emptied = dict.fromkeys(pd.unique(cells.file).tolist(), True) | self.emptied
        self.emptied |= dict.fromkeys(pd.unique(cells.file[kept]).tolist(), False)
        index, subjects = pd.factorize(self._names(cells, "subject"))
        wanted = np.array([not name or self.roster.admits(name) for name in subjects], dtype=bool)
        self._stayed.update(subjects[pd.unique(index[kept])])
        cells.keep(kept & wanted[index])

    def vanished(self) -> dict[str, str]:
        """The subjects all of whose rows the filter took, with that reason."""
        return dict.fromkeys(self.roster.found - self._stayed - {*self.roster.left_out}, FILTERED)

    def check_rules(self, problems: Problems) -> list[str]:
        """Refuse a rule that does nothing. Where that may be meant, give a note."""
        notes = []
        for key, column, values in rules_of(self.entry):
            seen = self._seen.get(column, set())
            idle = [value for value in values if not synonyms(value) & seen]
            others = seen - {spelling for value in values for spelling in synonyms(value)}
            words = [code(value) for value in idle if any(map(str.isalpha, code(value)))]
            misspelt = any(get_close_matches(word, others, cutoff=ALIKE) for word in words)
            if len(seen) > 1 and (misspelt or len(idle) == len(values)):
                more = " and others" if len(seen) > SHOWN else ""
                problems.add(
                    f"`{key}` matches no row: column '{column}' never holds {listing(idle)}.",
                    "Write the value as the files do. Remove it only if no row should match.",
                    [f"It holds {listing(sorted(seen)[:SHOWN])}{more}."],
                )
            elif idle:
                notes.append(f"`{key}` lists {listing(idle)}, which column '{column}' never holds.")
        return notes

    def identify(self, cells: Cells) -> tuple[Columns, Mask]:
        found: Columns = {"file": cells.file, "row": cells.row}
        sound = np.ones(len(cells), bool)
        remedy = "Fill them in. Leave out rows that are no trials with `keep_rows` or `drop_rows`."
        for role, known in (("subject", self.subjects), ("session", self.sessions)):
            names = self._names(cells, role)
            cells.report(names == "", self.columns.get(role, ""), "has empty cells", remedy)
            found[role], sound = numbered(names, known), sound & (names != "")
        trial = cells.row.astype(float)
        if (column := self.columns.get("trial")) in cells.text:
            trial = cells.numbers(column, sound, remedy)
            odd = (trial % 1 > 0) | (np.abs(trial) > 1e9)
            cells.report(odd, column, "must count trials in whole numbers", remedy)
            sound &= ~odd & ~np.isnan(trial)
        found["trial"] = np.where(sound, trial, 0).astype(np.int32)
        return found, sound
