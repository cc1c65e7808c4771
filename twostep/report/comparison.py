"""Which model the data prefer: by cross-validation, and subject by subject."""

from collections.abc import Iterator

import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from twostep.analysis.comparison import STAGES, TIE
from twostep.layout import Comparison, Selection
from twostep.report import marks, references, style
from twostep.report.cells import BLANK, intervals, number
from twostep.report.items import Figure, Item, Method, Table, Verdict
from twostep.report.section import Section
from twostep.results import Results

DIFFERENCES = (
    "Left: expected log predictive density (elpd) by leave-one-trial-out cross-validation, "
    "relative to the best model shown, ± 1 standard error clustered by subject; 0 is best."
)
WAIC = "Right: WAIC above that of the best model by WAIC; 0 is best."


def model_labels(results: Results, dataset: str, models: pd.Series) -> list[str]:
    """Models' names, with the grade of each fit that is less than good."""
    grades = {model: results.grade(dataset, model) for model in models}
    return [model if grade == "good" else f"{model} ({grade})" for model, grade in grades.items()]


def _draw_differences(axes: Axes, table: pd.DataFrame, colour: str) -> None:
    rows, by_subject = np.arange(len(table)), "loso_diff" in table
    shift = 0.17 * by_subject
    axes.errorbar(
        table["elpd_diff"],
        rows - shift,
        xerr=table["se_diff"],
        fmt="o",
        color=colour,
        label="Trials left out",
    )
    if by_subject:
        axes.errorbar(
            table["loso_diff"],
            rows + shift,
            xerr=table["loso_se_diff"],
            fmt="D",
            markersize=3,
            color=style.INK,
            markerfacecolor="white",
            linewidth=0.7,
            markeredgewidth=0.7,
            label="Subjects left out",
        )
    marks.zero_line(axes, vertical=True)
    axes.set_xlabel("Difference in elpd (higher is better)")


def comparison_figure(results: Results, table: pd.DataFrame) -> matplotlib.figure.Figure:
    """A row for each data set: differences by cross-validation, and by WAIC."""
    groups = dict(list(table.groupby("dataset", sort=False)))
    figure, blocks = marks.blocks([0.95 + 0.24 * len(rows) for rows in groups.values()])
    for block, (name, rows) in zip(blocks, groups.items(), strict=True):
        dataset = str(name)
        colour, title = style.colour(results, dataset), style.dataset_label(results, dataset)
        left, right = marks.block_panels(block, title, 2, 2, sharey=True, width_ratios=[3, 2])
        _draw_differences(left, rows, colour)
        excess = rows["waic"] - rows["waic"].min()
        bars = right.barh(np.arange(len(rows)), excess, height=0.6, color=colour)
        right.bar_label(bars, [number(value, 1) for value in excess], padding=2, size=7)
        right.margins(x=0.3)
        right.set_xlim(left=0)
        right.set_xlabel("Difference in WAIC (lower is better)")
        left.set_yticks(np.arange(len(rows)), model_labels(results, dataset, rows["model"]))
        left.set_ylim(len(rows) - 0.4, -0.6)
        for label, selected in zip(left.get_yticklabels(), rows.get("selected", []), strict=False):
            label.set_fontweight("bold" if selected else "normal")
    if "loso_diff" in table:
        marks.legend_above(figure, figure.axes[0])
    return figure


def _with_error(differences: pd.Series, errors: pd.Series) -> list[str]:
    return [
        BLANK if pd.isna(difference) else f"{number(difference, 1)} ({number(error, 1)})"
        for difference, error in zip(differences, errors, strict=True)
    ]


def shown_comparison(table: pd.DataFrame) -> pd.DataFrame:
    shown = table[["dataset", "model", "grade", "parameters"]].copy()
    shown["elpd"] = [number(value, 1) for value in table["elpd"]]
    shown["difference (SE)"] = _with_error(table["elpd_diff"], table["se_diff"])
    if "loso_diff" in table:
        shown["leaving out subjects (SE)"] = _with_error(table["loso_diff"], table["loso_se_diff"])
    shown["WAIC"] = [number(value, 1) for value in table["waic"]]
    if "selected" in table:
        shown["trials with Pareto k > 0.7"] = table["k_above_07"]
        marked = table[["selected", "tied"]]
        shown["outcome"] = [", ".join(marked.columns[row]) for row in marked.to_numpy(bool)]
    return shown


def stage_table(table: pd.DataFrame) -> Table:
    shown = table[["dataset", "model"]].copy()
    for stage, word in STAGES.items():
        if f"elpd_{stage}" in table:
            gaps = table[f"elpd_diff_{stage}"], table[f"se_diff_{stage}"]
            shown[f"{word}-stage choices (SE)"] = _with_error(*gaps)
    caption = "The two add up to the difference in the table above, whose file holds them."
    return Table(None, "Differences in elpd by stage", shown, caption)


def comparison(results: Results, section: Section) -> Iterator[Item]:
    for dataset in section.datasets:
        verdict = results.json(dataset, Comparison.verdict)["verdict"]
        yield Verdict(dataset, verdict, results.study.fits([dataset]), names_doubts=True)
    table = results.stacked(section.datasets, Comparison.table)
    caption = (
        f"{DIFFERENCES} Coloured circles leave out trials; open diamonds leave out whole subjects. "
        f"{WAIC} The selected model, if any, is in bold."
    )
    fits = results.study.fits(section.datasets)
    drawing = comparison_figure(results, table)
    yield Figure(section.figures[0], "Comparison of all fitted models", drawing, caption, fits)
    caption = (
        "The selected model is the one with the fewest parameters within one standard error of the "
        f"best. Models within {TIE} points of the best tie with it. The choice is decisive if it "
        "beats every rival by two standard errors and ties with none. "
        "Cross-validation is unreliable for trials whose Pareto k is above 0.7."
    )
    title = "Cross-validation of all fitted models"
    yield Table(section.tables[0], title, table, caption, shown_comparison(table))
    yield stage_table(table)
    yield Method(
        "Models were compared by Pareto-smoothed leave-one-out cross-validation over trials, "
        "with WAIC (Vehtari et al., 2017) and leave-one-subject-out scores beside it. Standard "
        "errors of differences were clustered by subject, and the model with the fewest "
        "parameters within one standard error of the best was selected. Models within "
        f"{TIE} points of the best were called a tie. Second-stage choices were also left out "
        "alone, and the rest of each score was ascribed to the first stage.",
        [references.LOO],
    )


def random_effects(results: Results, section: Section) -> Iterator[Item]:
    table = results.stacked(section.datasets, Selection.table)
    sizes = [len(results.study.models_of(dataset)) for dataset in section.datasets]
    figure, blocks = marks.blocks([0.85 + 0.22 * size for size in sizes])
    for block, dataset in zip(blocks, section.datasets, strict=True):
        verdict = results.json(dataset, Selection.verdict)["verdict"]
        yield Verdict(dataset, verdict, results.study.fits([dataset]), names_doubts=True)
        rows, colour = table[table["dataset"] == dataset], style.colour(results, dataset)
        places = np.arange(len(rows))
        left, right = marks.block_panels(
            block, style.dataset_label(results, dataset), 2, 2, sharey=True
        )
        left.barh(places, rows["frequency"], height=0.6, color=colour)
        left.hlines(
            places, rows["frequency_low"], rows["frequency_high"], color=style.INK, linewidth=1
        )
        right.barh(places, rows["protected_exceedance"], height=0.6, color=colour)
        for axes, label in ((left, "Model frequency"), (right, "Protected exceedance probability")):
            axes.axvline(1 / len(rows), color=style.GREY, linestyle="--", linewidth=0.8)
            axes.set(xlim=(0, 1), xlabel=label)
        left.set_yticks(places, model_labels(results, dataset, rows["model"]))
        left.set_ylim(len(rows) - 0.4, -0.6)

    caption = (
        "Left: the estimated share of the population that each model describes best, with its 95% "
        "interval. Right: the probability that a model is the most frequent one, allowing for the "
        "chance that all are equally frequent. Dashed lines mark equal shares."
    )
    fits = results.study.fits(section.datasets)
    yield Figure(section.figures[0], "Random-effects model selection", figure, caption, fits)
    shown = table[["dataset", "model", "frequency"]].assign(
        **{
            "95% interval": intervals(table, "frequency"),
            "protected exceedance": [number(p, 2) for p in table["protected_exceedance"]],
            "omnibus risk": [number(p, 2) for p in table["bor"]],
        }
    )
    caption = "The omnibus risk is the probability that all models are equally frequent."
    yield Table(section.tables[0], "Model frequencies", table, caption, shown, fits)
    yield Method(
        "Model frequencies and protected exceedance probabilities were estimated from each "
        "subject's marginal likelihood under the group distribution of the other subjects "
        "(Rigoux et al., 2014), by sequential Monte Carlo in place of the variational "
        "approximation.",
        [references.RANDOM_EFFECTS],
    )
