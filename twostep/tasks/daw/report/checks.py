"""Table 4 and Figure 4: does the fitted model reproduce what the subjects did?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from twostep.analysis.verdicts import listed
from twostep.report import marks, style
from twostep.report.cells import BLANK, number, spread, with_decimals
from twostep.report.items import Figure, Item, Method, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.layout import STAY_REGRESSION, LaggedCheck, StayCheck
from twostep.tasks.daw.report.regressions import LAG_TERMS, lag_panels
from twostep.tasks.daw.report.stay import PLACES, SCORE_PLACES, SCORES, draw_bars, stay_panels
from twostep.tasks.daw.settings import settings_of
from twostep.tasks.daw.stay.pairs import CELLS, TERMS

KINDS = {"one_step": "one step ahead", "free_running": "free running"}
MARKS = {"one_step": (-0.17, "o", style.INK), "free_running": (0.17, "D", "white")}
PREDICTED = (
    "Black circles: choices drawn one step ahead, given the real history. Open diamonds: agents "
    "running free. Both show the mean and 95% HDI over simulated data sets."
)


def _draw_predicted(axes: Axes, places: np.ndarray, rows: pd.DataFrame, kind: str) -> None:
    shift, marker, face = MARKS[kind]
    axes.vlines(places + shift, rows["hdi_low"], rows["hdi_high"], color=style.INK, linewidth=0.9)
    axes.plot(
        places + shift,
        rows["mean"],
        marker,
        color=style.INK,
        markerfacecolor=face,
        markersize=3.5,
        markeredgewidth=0.8,
        label=KINDS[kind].capitalize(),
    )


def _stacked(results: Results, fits: list[tuple[str, str]], file: str) -> pd.DataFrame:
    table = results.stacked([dataset for dataset, _ in fits], file)
    table.insert(1, "model", table["dataset"].map(dict(fits)))
    return table


def _side_by_side(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    numbers = with_decimals(table, 3)
    cells = numbers["mean"] + " [" + numbers["hdi_low"] + ", " + numbers["hdi_high"] + "]"
    table = numbers.assign(cell=cells.where(table["mean"].notna(), BLANK))
    wide = table.pivot_table(
        "cell", ["dataset", *keys, "observed"], "kind", aggfunc="first", sort=False
    )
    return wide.rename(columns=KINDS).reset_index()


def _accuracy(results: Results, fits: list[tuple[str, str]]) -> Table:
    table = pd.DataFrame(
        {"dataset": dataset, "model": model, "predictor": predictor}
        | spread(results.table(dataset, StayCheck.accuracy)[column])
        for dataset, model in fits
        for column, predictor in (("accuracy", model), ("baseline", "stickiness only"))
    )
    caption = (
        "Over subjects, the share of first choices drawn one step ahead that match the observed "
        "ones. The baseline knows only how often each subject repeats a choice."
    )
    shown = with_decimals(table.drop(columns="model"), 3)
    return Table("table4", "First choices predicted", table, caption, shown, fits)


def _regressions(results: Results, fits: list[tuple[str, str]]) -> Table:
    table = _stacked(results, fits, StayCheck.regression)
    rows = []
    for dataset in table["dataset"].unique():
        observed = results.table(dataset, STAY_REGRESSION).set_index("term")
        for term in TERMS:
            drawn = table[(table["dataset"] == dataset) & (table["term"] == term)]
            row = {"dataset": dataset, "term": term, "observed": _estimates(observed.loc[[term]])}
            rows.append(
                row
                | {
                    KINDS[str(kind)]: _estimates(each)
                    for kind, each in drawn.groupby("kind", sort=False)
                }
            )
    caption = "One estimate for each simulated data set. An asterisk marks a singular fit."
    title = "The stay regression on simulated choices"
    return Table("predictive_regression", title, table, caption, pd.DataFrame(rows), fits)


def _estimates(rows: pd.DataFrame) -> str:
    return ", ".join(
        number(estimate, 2) if pd.isna(boundary) else f"{number(boundary, 2)}*"
        for estimate, boundary in zip(rows["estimate"], rows["boundary_estimate"], strict=True)
    )


def predictive(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    table = _stacked(results, fits, StayCheck.stay)
    figure, panels = stay_panels(results, section.datasets)
    schedules: dict[str, list[str]] = {}
    for (cells, scores), (dataset, model) in zip(panels, fits, strict=True):
        record = results.json(dataset, StayCheck.verdict)
        yield Verdict(dataset, record["verdict"], [(dataset, model)], names_doubts=True)
        schedules.setdefault(record["schedule"], []).append(style.dataset_name(results, dataset))
        rows = table[table["dataset"] == dataset]
        observed = rows.drop_duplicates("measure").set_index("measure")["observed"]
        draw_bars(cells, scores, observed, style.colour(results, dataset), strength=0.7)
        for kind in KINDS:
            predicted = rows[rows["kind"] == kind].set_index("measure")
            _draw_predicted(cells, PLACES, predicted.loc[list(CELLS)], kind)
            _draw_predicted(scores, SCORE_PLACES, predicted.loc[list(SCORES)], kind)
    marks.legend_above(figure, panels[0][0])
    played = " ".join(
        f"{listed(names)}: {note}" if len(schedules) > 1 else note
        for note, names in schedules.items()
    )
    yield Text(played)
    caption = f"Bars: the observed means over subjects. {PREDICTED}"
    yield Figure("figure4", "Observed and predicted stay probabilities", figure, caption, fits)
    shown = _side_by_side(table, ["measure"])
    caption = "Predictions are means with their 95% HDI."
    yield Table("predictive_checks", "Numbers behind Figure 4", table, caption, shown, fits)
    yield _accuracy(results, fits)
    yield _regressions(results, fits)
    yield Method(
        f"For posterior predictive checks, {record['simulations']} data sets were simulated in "
        "each of two ways: one step ahead, with each first choice drawn given the subject's real "
        f"history, and free running, with an agent playing the whole task. {played}"
    )


def lagged(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    table = _stacked(results, fits, LaggedCheck.table)
    figure, blocks = marks.blocks([2.0] * len(fits))
    for block, (dataset, model) in zip(blocks, fits, strict=True):
        verdict = results.json(dataset, LaggedCheck.verdict)["verdict"]
        yield Verdict(dataset, verdict, [(dataset, model)], names_doubts=True)
        title = style.fit_label(results, dataset, model)
        panels = lag_panels(block, title, settings_of(results.study).lags)
        for axes, term in zip(panels, LAG_TERMS, strict=True):
            rows = table[(table["dataset"] == dataset) & (table["term"] == term)]
            observed = rows.drop_duplicates("lag")
            axes.bar(
                observed["lag"],
                observed["observed"],
                0.8,
                color=style.colour(results, dataset),
                alpha=0.7,
            )
            for kind, predicted in rows.groupby("kind", sort=False):
                _draw_predicted(axes, predicted["lag"].to_numpy(), predicted, str(kind))
    marks.legend_above(figure, panels[0])
    caption = f"Bars: the observed weights of earlier trials on the first choice. {PREDICTED}"
    yield Figure("lagged_check", "Observed and predicted lagged weights", figure, caption, fits)
    shown = _side_by_side(table, ["term", "lag"])
    yield Table("lagged_check", "Numbers behind the lagged check", table, shown=shown, fits=fits)
