"""From the text of cells to codes and numbers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.data.problems import Problems

type Mask = NDArray[np.bool_]

LONGEST_MS = 3_600_000  # no response takes longer
BLANKS = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?|[+-]?\d+,0{1,2}")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)\s(?=\d{3}(\D|$))")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?")
    for mark, other in (",.", ".,")
}


def label(cell: object) -> str:
    """A name as the user wrote it, so that 007 stays 007."""
    return unicodedata.normalize("NFC", str(cell)).strip()


def likeness(name: str) -> str:
    """What stays of an id when a spreadsheet or a typist changes its case, zeros or decimals."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"(?<=\d)[.,]0+$", "", name.casefold()))


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for name in sorted(names):
        groups.setdefault(likeness(name), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def code(cell: object) -> str:
    """One spelling for each code: 1 for 1.0 and 01, and true for TRUE."""
    text = "" if cell is None else label(cell).casefold().replace("−", "-")
    if _PLAIN_NUMBER.fullmatch(text):
        return repr(float(text.replace(",", ".")) + 0.0).removesuffix(".0")
    return text


def spellings(declared: object) -> set[str]:
    """The cells that a code in the study file stands for. YAML reads yes and no as booleans."""
    if isinstance(declared, bool):
        return {"true", "yes", "on"} if declared else {"false", "no", "off"}
    return set(BLANKS) if code(declared) == "" else {code(declared)}


def synonyms(declared: object) -> set[str]:
    """As `spellings`, for a mark that programs write as either 1 and 0 or true and false."""
    same = {"1": "true", "0": "false", "true": "1", "false": "0"}
    return spellings(declared) | {same.get(code(declared), code(declared))}


def _may_be_grouped(text: str) -> bool:
    return any(pattern.fullmatch(text.strip()) for pattern in _GROUPED.values())


def _number(text: str, decimal: str) -> float:
    text = _SPACED_THOUSANDS.sub("", text.strip().replace("−", "-"))
    thousands = "." if decimal == "," else ","
    if thousands in text:
        if not _GROUPED[thousands].fullmatch(text):
            return np.nan
        text = text.replace(thousands, "")
    try:
        return np.nan if "_" in text else float(text.replace(",", "."))
    except ValueError:
        return np.nan


def _decimal_mark(texts: Sequence[str], points_may_group: bool) -> str | None:
    """The mark that a column's numbers themselves show, or None if 1,234 could be either."""
    joined = "".join(texts)
    if "," not in joined and not (points_may_group and "." in joined):
        return "."
    for mark in ".,":
        marked = (text.strip() for text in texts if mark in text)
        if any(not _GROUPED[mark].fullmatch(t) and np.isfinite(_number(t, mark)) for t in marked):
            return mark
    return None


@dataclass
class Cells:
    """Rows of text from one or more files, and the place to report their faults."""

    text: dict[str, NDArray[np.object_]]
    row: NDArray[np.int32]
    file: NDArray[np.int32]  # positions in `files`
    files: Sequence[str]
    problems: Problems
    decimal: str | None = None
    separator: str | None = ","  # None in a workbook

    @classmethod
    def of(
        cls,
        rows: Sequence[tuple[Any, ...]],
        names: Sequence[str],
        files: Sequence[str],
        problems: Problems,
    ) -> "Cells":
        """From rows that hold the named cells, the row's number and the file's position."""
        table = np.array(rows, dtype=object).reshape(len(rows), len(names) + 2)
        text = dict(zip(names, table.T, strict=False))
        row, file = table[:, -2:].T.astype(np.int32)
        return cls(text, row, file, files, problems)

    def __len__(self) -> int:
        return len(self.row)

    def keep(self, rows: Mask | NDArray[np.intp]) -> None:
        self.text = {name: cells[rows] for name, cells in self.text.items()}
        self.row, self.file = self.row[rows], self.file[rows]

    def map(self, column: str, convert: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
        index, distinct = pd.factorize(self.text[column])
        return np.array([convert(cell) for cell in distinct], dtype=dtype)[index]

    def among(self, column: str, declared: Iterable[object]) -> Mask:
        wanted = {spelling for value in declared for spelling in synonyms(value)}
        return self.map(column, lambda cell: code(cell) in wanted, bool)

    def _places(self, rows: Mask, column: str) -> Iterator[str]:
        found = np.flatnonzero(rows)
        # Show different values before repeats of one.
        repeats = pd.Series(self.text[column][found]).duplicated().to_numpy()
        for i in found[np.argsort(repeats, kind="stable")]:
            cell = self.text[column][i][:60]
            yield f"{self.files[self.file[i]]}, row {self.row[i]}, column '{column}': '{cell}'"

    def report(self, rows: Mask, column: str, fault: str, remedy: str) -> None:
        if count := int(rows.sum()):
            places = self._places(rows, column)
            self.problems.add(f"Column '{column}' {fault}.", remedy, places, count)

    def tolerate(self, rows: Mask, column: str, remedy: str) -> None:
        if count := int(rows.sum()):
            self.problems.tolerate(column, remedy, self._places(rows, column), count)

    def parse(self, column: str, rows: Mask) -> NDArray[np.float64]:
        """The chosen rows as numbers; NaN in other rows and for anything else."""
        values, texts = np.full(len(self), np.nan), self.text[column][rows]
        # A workbook's own numbers always come with a point. Files with semicolons come from places
        # where a point may group thousands.
        declared = self.decimal if self.separator else None
        decimal = declared or _decimal_mark(texts.tolist(), points_may_group=self.separator == ";")
        if decimal is None:
            self.report(
                rows & self.map(column, _may_be_grouped, bool),
                column,
                "has numbers whose mark could set off either decimals or thousands",
                'Name the decimal mark: `decimal: "."` or `decimal: ","`. In Excel, store them as '
                "numbers.",
            )
        try:
            if decimal == "," or "_" in "".join(texts):
                raise ValueError
            values[rows] = texts.astype(float)
        except ValueError:
            values[rows] = [_number(text, decimal or ".") for text in texts]
        return np.where(np.isfinite(values), values, np.nan)

    def numbers(self, column: str, rows: Mask, remedy: str) -> NDArray[np.float64]:
        """As `parse`, but reports cells that are not numbers."""
        values = self.parse(column, rows)
        self.report(rows & np.isnan(values), column, "has cells that are not numbers", remedy)
        return values
