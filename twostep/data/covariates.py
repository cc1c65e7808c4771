"""Subject covariates: from a table of people to centred design columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from twostep.data.cells import BLANKS, Cells, code, label, spellings
from twostep.data.locate import Entry
from twostep.data.problems import Problems, listing
from twostep.data.sheets import Sheet, positions
from twostep.files import TEXT_COLUMNS

# Names that the result tables use for something else.
RESERVED = (*TEXT_COLUMNS, "group_mean", "group_sd", "intercept", "reward", "transition")
MISSING_CODES = (-9999, -999, -99, -9, 99, 999, 9999)
LEAVE_OUT = "or leave these people out with `exclude: {subjects: [...]}`."


def _rows_of(cells: Cells, column: str, subjects: Sequence[str]) -> None:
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
    similar = {code(name): name for name in first}
    absent = [
        f"'{name}'" + (f" (the table has '{similar[code(name)]}')" if code(name) in similar else "")
        for name in subjects
        if name not in first
    ]
    if absent:
        cells.problems.add(
            f"Some subjects are missing from column '{column}' of {cells.files[0]}.",
            f"Add them, spelled as in the trials, {LEAVE_OUT}",
            absent,
        )
    cells.keep(np.array([first[name] for name in subjects if name in first], dtype=np.intp))


def _numeric(cells: Cells, name: str, given: Any, settings: Entry) -> Any:
    remedy = f"Correct them. If it names groups, add `levels: {{{name}: [reference, other]}}`."
    values = cells.numbers(name, given, remedy)
    suspect = np.isin(values, MISSING_CODES)
    rest = values[~suspect & ~np.isnan(values)]
    if "missing" not in settings and len(rest) > 2:
        beyond = np.maximum(rest.min() - values, values - rest.max())
        cells.report(
            suspect & (beyond > np.ptp(rest)),
            name,
            "has outlying values that look like a code for 'missing'",
            f"If they are real, add `missing: []` to `covariates`. Else fill them in, {LEAVE_OUT}",
        )
    return values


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


def read_people(
    sheet: Sheet, settings: Entry, names: Sequence[str], subjects: Sequence[str], problems: Problems
) -> pd.DataFrame:
    """The named columns for these subjects, each as numbers or as categories."""
    wanted = list(dict.fromkeys([settings["subject"], *names]))
    rows = [(*row, 0) for row in sheet.select(wanted, problems)]
    if not positions(sheet.header, settings["subject"]):
        return pd.DataFrame()
    cells = Cells.of(rows, wanted, [str(sheet.file)], problems)
    cells.separator, cells.decimal = sheet.separator, settings.get("decimal")
    _rows_of(cells, settings["subject"], subjects)

    people = pd.DataFrame(index=cells.map(settings["subject"], label, object))
    for name in (name for name in names if positions(sheet.header, name)):
        levels = settings.get("levels", {}).get(name)
        blanks = set(BLANKS) - {code(level) for level in levels or []}
        blanks |= {code(marker) for marker in settings.get("missing", [])}
        given = ~np.isin(cells.map(name, code, object), list(blanks))
        remedy = f"Fill them in, list the value under `levels` if it names a group, {LEAVE_OUT}"
        cells.report(~given, name, "has missing values", remedy)
        # 12 kg and 1.5% are faulty numbers, not the names of groups.
        has_numbers = any(code(cell).lstrip("+-.$€£(")[:1].isdigit() for cell in cells.text[name])
        if levels is None and has_numbers:
            people[name] = _numeric(cells, name, given, settings)
        else:
            people[name] = _categorical(cells, name, given, levels)
    return people


def _columns_of(name: str, values: pd.Series, problems: Problems) -> tuple[Entry, Entry]:
    if name in RESERVED:
        problems.add(f"A covariate cannot be called '{name}'.", "Rename the column.")
    if values.nunique() < 2:
        problems.add(f"Covariate '{name}' is the same for all kept subjects.", "Remove it.")
        return {}, {}
    if not isinstance(values.dtype, pd.CategoricalDtype):
        mean, sd = values.mean(), values.std(ddof=1)
        return {name: (values - mean) / sd}, {"kind": "numeric", "mean": mean, "sd": sd}
    counts = values.value_counts(sort=False)
    if rare := list(counts.index[counts < 2]):
        problems.add(
            f"Covariate '{name}' has fewer than two kept subjects at {listing(rare)}.",
            f"Correct the spelling or `levels`, merge the level with another, {LEAVE_OUT}",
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
