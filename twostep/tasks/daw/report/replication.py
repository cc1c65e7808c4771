"""The numbers that Brands, Mathar & Peters published, beside ours."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from twostep.files import read_table
from twostep.fitting.grades import FAILED, worst_grade
from twostep.layout import FitFile, fit_folder
from twostep.report.cells import intervals, number, spread
from twostep.report.items import Item, Table, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.layout import BONUS_RATIO, STAY_REGRESSION, StayCheck
from twostep.tasks.daw.outline import PAPER_MODEL, PAPER_Q_LEARNERS
from twostep.tasks.daw.report import PUBLISHED
from twostep.tasks.daw.report.models import among
from twostep.tasks.daw.report.stay import singular
from twostep.tasks.daw.settings import role

KEYS = ["table", "quantity", "statistic"]
COLUMNS = [*KEYS, "ours", "ours_low", "ours_high", "grade"]
NEEDS = {
    2: "the stay regression is blank",
    3: f"needs {', '.join(PAPER_Q_LEARNERS)}",
    4: f"needs {PAPER_MODEL} as the focal model",
    5: f"needs {PAPER_MODEL}",
    7: f"needs {PAPER_MODEL} as the focal model",
}


def _fits(results: Results, dataset: str) -> list[tuple[str, str]]:
    models = results.study.models_of(dataset)
    compared = set(PAPER_Q_LEARNERS) <= set(models)
    return [
        (dataset, m) for m in PAPER_Q_LEARNERS if compared or (m == PAPER_MODEL and m in models)
    ]


def _ours(results: Results, dataset: str) -> Iterator[tuple[Any, ...]]:
    """Rows of COLUMNS, for what the study has computed."""
    for row in results.table(dataset, STAY_REGRESSION).to_dict("records"):
        if pd.notna(boundary := row["boundary_estimate"]):
            row |= {"estimate": boundary, "z": boundary / row["boundary_se"]}
        yield 2, row["term"], "estimate", row["estimate"], row["ci_low"], row["ci_high"], None
        yield 2, row["term"], "z", row["z"], None, None, None
    grades = {fit[1]: results.grade(*fit) for fit in _fits(results, dataset)}
    if len(grades) == len(PAPER_Q_LEARNERS):
        worst = worst_grade(grades.values())
        for row in among(results, dataset, list(grades)).to_dict("records"):
            for statistic in ("elpd_diff", "se_diff"):
                yield 3, row["model"], statistic, row[statistic], None, None, worst
    if grade := grades.get(PAPER_MODEL):
        group = results.table(fit_folder(dataset, PAPER_MODEL), FitFile.group)
        for values in group[["parameter", "quantity", "mean", "hdi_low", "hdi_high"]].to_numpy():
            yield 5, *values, grade
    if results.focal_model(dataset) == PAPER_MODEL:
        for table, quantity, file, column in (
            (4, "accuracy", StayCheck.accuracy, "accuracy"),
            (7, "bonus_ratio", BONUS_RATIO, "ratio"),
        ):
            values = results.table(dataset, file)[column]
            for statistic, value in spread(values).items():
                yield table, quantity, statistic, value, None, None, grade


def replication_table(results: Results, dataset: str) -> pd.DataFrame:
    published = read_table(PUBLISHED).rename(
        columns={"dataset": "paper_role", "value": "published"}
    )
    published = published[published["paper_role"] == role(results.study, dataset)]
    ours = pd.DataFrame(_ours(results, dataset), columns=COLUMNS)
    ours = ours.astype(dict.fromkeys(["ours", "ours_low", "ours_high"], float))
    table = published.merge(ours, on=KEYS, how="left", validate="one_to_one")
    table.insert(0, "dataset", dataset)
    table.insert(list(table).index("ours") + 1, "difference", table["ours"] - table["published"])
    simulated = results.simulated(dataset)
    table["simulated"] = simulated
    table["counts_as_replication"] = (
        table["ours"].notna() & (table["grade"] != FAILED) & (not simulated)
    )
    table["note"] = table["table"].map(NEEDS).where(table["ours"].isna())
    if singular(results.table(dataset, STAY_REGRESSION)):
        table["note"] = table["note"].mask(table["table"] == 2, "singular fit")
    return table


def _verdict(results: Results, dataset: str, table: pd.DataFrame) -> Verdict:
    fits = _fits(results, dataset)
    if results.simulated(dataset):
        text = "Not a replication: these data are simulated, and stand in for the paper's."
        return Verdict(dataset, text, fits)
    rows = table[table["counts_as_replication"]].dropna(subset="ours_low")
    if rows.empty:
        return Verdict(dataset, "No estimate can be set against the paper's.", fits, warning=True)
    outside = rows[~rows["published"].between(rows["ours_low"], rows["ours_high"])]
    text = (
        f"Of {len(rows)} published estimates for which we have a 95% interval (Tables 2 and 5), "
        f"{len(rows) - len(outside)} lie inside it."
    )
    misses = [
        f"{row['quantity']} {row['statistic'].replace('_', ' ').replace('sd', 'SD')} "
        f"({number(row['published'], 2)} published, {number(row['ours'])} here)"
        for row in outside.to_dict("records")
    ]
    return Verdict(dataset, f"{text} Outside: {'; '.join(misses)}." if misses else text, fits)


def replication(results: Results, section: Section) -> Iterator[Item]:
    tables = {dataset: replication_table(results, dataset) for dataset in section.datasets}
    for dataset, table in tables.items():
        yield _verdict(results, dataset, table)
    table = pd.concat(tables.values(), ignore_index=True)
    shown = table[["dataset", *KEYS]].assign(
        published=[f"{value:g}".replace("-", "−") for value in table["published"]],
        ours=table["ours"],
        difference=table["difference"],
        **{"our 95% interval": intervals(table, "ours")},
        grade=table["grade"],
    )
    if table["note"].notna().any():
        shown["note"] = table["note"]
    caption = (
        "The preprint's Tables 2–5 and 7; the difference is ours minus theirs. Our standard "
        "errors in Table 3 are clustered by subject. The paper's own subsample of data2 cannot "
        "be rebuilt, so its numbers and ours come from different people."
    )
    yield Table("replication", "Published and our numbers", table, caption, shown)
