"""Subject covariates: from a table of people to centred design columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from twostep.data.cells import BLANKS, Cells, code, label, likeness, spellings
from twostep.data.locate import Entry
from twostep.data.outliers import marks_of_missing
from twostep.data.problems import Problems, listing
from twostep.data.sheets import Sheet, positions
from twostep.files import TEXT_COLUMNS

# Names that the result tables use for something else.
RESERVED = (*TEXT_COLUMNS, "group_mean", "group_sd")
LEAVE_OUT = "leave these people out with `if_missing: exclude` under `covariates`."


def _rows_of(cells: Cells, column: str, subjects: Sequence[str], may_lack: bool) -> None:
    """Keep the row of each subject, in their order."""
    ids = pd.Index(cells.map(column, label, object))
    repeated = ids.duplicated(keep=False) & ids.isin(subjects)
    if repeated.any():
        # Long tables repeat a person's values on every row, which does no harm.
        rows = pd.DataFrame({name: cells.map(name, code, object) for name in cells.text})
        differs = ids.duplicated() & ~rows.assign(**{column: ids}).duplicated().to_numpy()
        cells.report(
            repeated & differs, column, "repeats ids with other values", "Keep one row each."
        )
    first = {name: row for row, name in reversed(list(enumerate(ids)))}
    similar = {likeness(name): name for name in first}
    absent = [name for name in subjects if name not in first]
    if misspelt := [name for name in absent if likeness(name) in similar]:
        cells.problems.add(
            f"Column '{column}' of {cells.files[0]} spells some ids differently from the trials.",
            "Spell each person's id one way.",
            (f"'{name}' (the table has '{similar[likeness(name)]}')" for name in misspelt),
        )
    if not may_lack and (absent := [name for name in absent if likeness(name) not in similar]):
        cells.problems.add(
            f"Some subjects are missing from column '{column}' of {cells.files[0]}.",
            f"Add them, spelled as in the trials, or {LEAVE_OUT}",
            (f"'{name}'" for name in absent),
        )
    cells.keep(np.array([first[name] for name in subjects if name in first], dtype=np.intp))


def _categorical(cells: Cells, name: str, given: Any, levels: list[object] | None) -> Any:
    written = cells.map(name, label, object)
    if levels is None:
        # Female and female are one level, under the commoner spelling.
        counts = Counter(sorted(written[given]))
        commonest = {code(text): text for text, _ in reversed(counts.most_common())}
        levels = [commonest[key] for key in sorted(commonest)]
    position = {spelling: i for i, level in enumerate(levels) for spelling in spellings(level)}
    index = cells.map(name, lambda cell: position.get(code(cell), -1), int)
    cells.report(
        given & (index < 0),
        name,
        f"has values other than {listing(levels)}",
        "Add them to `levels`.",
    )
    # YAML reads yes and no as booleans, so those take their spelling from the table.
    names = [
        min(written[index == i], default=str(level)) if isinstance(level, bool) else label(level)
        for i, level in enumerate(levels)
    ]
    return pd.Categorical(np.array([*names, None], dtype=object)[index], list(dict.fromkeys(names)))


def _values(cells: Cells, name: str, settings: Entry) -> Any:
    """One column as numbers or as categories, blank where a value is missing."""
    levels, marks = settings.get("levels", {}).get(name), marks_of_missing(settings, name)
    blanks = (set(BLANKS) - {code(level) for level in levels or []}) | set(map(code, marks))
    given = ~np.isin(cells.map(name, code, object), list(blanks))
    # 12 kg and 1.5% are faulty numbers, not the names of groups.
    numeric = any(code(cell).lstrip("+-.$€£(")[:1].isdigit() for cell in cells.text[name][given])
    if levels is None and numeric:
        remedy = f"Correct them. If it names groups, add `levels: {{{name}: [reference, other]}}`."
        values = cells.numbers(name, given, remedy)
        given &= np.isnan(values) | ~np.isin([code(value) for value in values], list(blanks))
        values = np.where(given, values, np.nan)
    else:
        values = _categorical(cells, name, given, levels)
    if settings.get("if_missing") != "exclude":
        remedy = (
            f"Fill in the true values, or {LEAVE_OUT} Only if such a cell is the name of a real "
            "group, list it under `levels`."
        )
        cells.report(~given, name, "has missing values", remedy)
    return values


def read_people(
    sheet: Sheet, settings: Entry, names: Sequence[str], subjects: Sequence[str], problems: Problems
) -> tuple[pd.DataFrame, list[str]]:
    """The named columns for these subjects, and the ids of everyone in the table."""
    column = settings["subject"]
    for key in ("levels", "missing", "confirmed"):
        if isinstance(own := settings.get(key), dict) and (unused := own.keys() - {*names}):
            fault = f"covariates.{key}: {listing(sorted(unused))} is not among `columns`."
            problems.add(fault, "Correct its name, or add it there.")
    wanted = list(dict.fromkeys([column, *names]))
    rows = [(*row, 0) for row in sheet.select(wanted, problems)]
    if not positions(sheet.header, column):
        return pd.DataFrame(), []
    cells = Cells.of(rows, wanted, [str(sheet.file)], problems)
    cells.separator, cells.decimal = sheet.separator, settings.get("decimal")
    everyone = list(pd.unique(cells.map(column, label, object)))
    _rows_of(cells, column, subjects, settings.get("if_missing") == "exclude")
    columns = {n: _values(cells, n, settings) for n in names if positions(sheet.header, n)}
    return pd.DataFrame(columns, index=cells.map(column, label, object)), everyone


def _columns_of(name: str, values: pd.Series, problems: Problems) -> tuple[Entry, Entry]:
    if name in RESERVED:
        problems.add(f"A covariate cannot be called '{name}'.", "Rename the column.")
    if values.nunique() < 2:
        problems.add(f"Covariate '{name}' is the same for all kept subjects.", "Remove it.")
        return {}, {}
    if not isinstance(values.dtype, pd.CategoricalDtype) and values.nunique() == 2:
        values = values.astype("category").cat.rename_categories(code)
    if not isinstance(values.dtype, pd.CategoricalDtype):
        mean, sd = values.mean(), values.std(ddof=1)
        return {name: (values - mean) / sd}, {"kind": "numeric", "mean": mean, "sd": sd}
    counts = values.value_counts(sort=False)
    if rare := list(counts.index[counts < 2]):
        problems.add(
            f"Covariate '{name}' has fewer than two kept subjects at {listing(rare)}.",
            "Correct the table or `levels`. If it marks a missing value, list it under `missing`. "
            "Else merge the level with another, or list the person in `exclude.subjects`.",
            [f"subject '{who}': '{level}'" for who, level in values[values.isin(rare)].items()],
        )
        return {}, {}
    levels = list(counts.index)
    columns = {f"{name}[{k}]": (values == k) - counts[k] / len(values) for k in levels[1:]}
    return columns, {"kind": "categorical", "levels": levels, "counts": counts.tolist()}


def possible_groups(people: pd.DataFrame) -> list[str]:
    """A note on each numeric covariate that looks like the codes of several groups."""
    return [
        f"Covariate '{name}' has only {values.nunique()} values and is treated as a quantity. "
        "If they name groups, list them under `levels`."
        for name, values in people.select_dtypes("number").items()
        if 3 <= values.nunique() <= min(5, len(values) / 2) and (values % 1 == 0).all()
    ]


def design(people: pd.DataFrame, problems: Problems) -> tuple[pd.DataFrame, list[Entry]]:
    """The design columns over these people, and a description of each covariate."""
    columns: Entry = {}
    described = []
    for name in people.columns[people.notna().all()]:
        new, description = _columns_of(name, people[name], problems)
        if not new:
            continue
        matrix = np.column_stack([*columns.values(), *new.values()])
        spread = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=0), compute_uv=False)
        if len(people) < matrix.shape[1] + 2:
            problems.add(
                f"{len(people)} subjects are too few to add covariate '{name}'.", "Remove it."
            )
        elif spread.min() < 1e-3 * spread.max() or set(new) & set(columns):
            problems.add(
                f"Covariate '{name}' is collinear with {listing(columns)}.",
                "Their effects cannot be told apart. Remove one of them.",
            )
        else:
            columns |= new
            described.append({"name": name, "columns": list(new), **description})
    return pd.DataFrame({"subject": people.index, **columns}, index=people.index), described
