"""Which rows of a table are trials, and whose."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.data.cells import Cells, Mask, label
from twostep.data.locate import Entry
from twostep.data.roster import Roster

type Columns = dict[str, NDArray[Any]]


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

    def select(self, cells: Cells) -> None:
        kept = ~self.matching(cells, "drop_rows")
        kept = reduce(np.logical_and, self._matches(cells, "keep_rows"), kept)
        self.filtered += int((~kept).sum())
        cells.keep(kept)
        index, subjects = pd.factorize(self._names(cells, "subject"))
        wanted = np.array([not name or self.roster.admits(name) for name in subjects], dtype=bool)
        cells.keep(wanted[index])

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
