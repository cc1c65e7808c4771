"""The focal model's parameters, for the group and for each subject."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
import xarray
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from twostep.analysis.verdicts import listed
from twostep.equations.model import Parameter
from twostep.layout import FitFile, fit_folder
from twostep.report import marks, style
from twostep.report.cells import count, estimate, estimates, spread
from twostep.report.diagnostics import cautions, meaningless
from twostep.report.items import Figure, Item, Method, Table, Verdict
from twostep.report.section import Section
from twostep.results import Results

MOST_IN_VERDICT = 5
LONE_SUBJECT = (
    "One subject cannot show a group's mean or spread: those largely repeat the priors. Use the "
    "subject's own estimates."
)


def _draw_density(axes: Axes, draws: NDArray[np.float64], summary: pd.Series, colour: str) -> None:
    sns.kdeplot(x=draws, fill=True, cut=2, color=colour, alpha=0.75, linewidth=0, ax=axes)
    axes.plot([summary["hdi_low"], summary["hdi_high"]], [0, 0], color=style.INK, linewidth=2.2)
    axes.plot(summary["mean"], 0, "o", color=style.INK, markersize=5.5)
    marks.zero_line(axes, vertical=True)
    top = axes.get_ylim()[1]
    axes.set(yticks=[], ylim=(-0.08 * top, top), ylabel="")
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(4))


def _chosen(results: Results, model: str, wanted: Sequence[str]) -> list[Parameter]:
    free = {parameter.name: parameter for parameter in results.study.models[model].free}
    return [free[name] for name in wanted if name in free] or list(free.values())


def _estimate(row: pd.Series) -> str:
    return estimate(row["mean"], row["hdi_low"], row["hdi_high"])


def _verdict(fit: tuple[str, str], means: pd.DataFrame, shown: list[Parameter]) -> Verdict:
    dataset, model = fit
    found = listed(
        [f"{style.scale_label(p)} = {_estimate(means.loc[[p.name]].iloc[0])}" for p in shown]
    )
    return Verdict(dataset, f"Group means under {model}, with 95% HDI: {found}.", [fit])


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    keys = ["dataset", "model", "parameter"]
    cells = table.assign(cell=table.apply(_estimate, axis=1))
    wide = cells.pivot_table("cell", keys, "quantity", aggfunc="first", sort=False).reset_index()
    headings = {"group_mean": "group mean [95% HDI]", "group_sd": "group SD [95% HDI]"}
    return wide[[*keys, *headings]].rename(columns=headings)


def group_parameters(
    results: Results, section: Section, parameters: Sequence[str]
) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    table = results.stacked_fits(fits, FitFile.group).query(
        "quantity in ('group_mean', 'group_sd')"
    )
    chosen = {fit: _chosen(results, fit[1], parameters) for fit in fits}
    figure, blocks = marks.blocks(
        [0.25 + 1.35 * marks.rows_for(len(shown)) for shown in chosen.values()]
    )
    first_of: dict[str, Axes] = {}
    for block, (fit, shown) in zip(blocks, chosen.items(), strict=True):
        dataset, model = fit
        rows = table[(table["dataset"] == dataset) & (table["quantity"] == "group_mean")]
        means = rows.set_index("parameter")
        yield meaningless(results, fit, "parameters") or _verdict(fit, means, shown)
        file = results.path(fit_folder(dataset, model), FitFile.posterior)
        with xarray.open_dataset(file, group="posterior", engine="h5netcdf") as posterior:
            draws, subjects = posterior["group_mean"].load(), posterior.sizes["subject"]
        if subjects == 1:
            yield Verdict(dataset, LONE_SUBJECT, warning=True)
        panels = marks.block_panels(
            block, style.fit_label(results, *fit), len(shown), marks.COLUMNS
        )
        for axes, parameter in zip(panels, shown, strict=True):
            if (first := first_of.setdefault(f"{model} {parameter.name}", axes)) is not axes:
                axes.sharex(first)
            values = draws.sel(parameter=parameter.name).to_numpy().ravel()
            summary = means.loc[[parameter.name]].iloc[0]
            _draw_density(axes, values, summary, style.colour(results, dataset))
            axes.set_xlabel(style.scale_label(parameter))
        for axes in panels[:: marks.COLUMNS]:
            axes.set_ylabel("Density")

    caption = "The dot is the posterior mean, and the bar the 95% highest-density interval (HDI)."
    caption += (caution := cautions(results, fits))
    yield Figure(section.figures[0], "Posterior densities of group means", figure, caption, fits)
    caption = (
        f"Posterior means. {style.SCALES} These tables and figures use the study's focal_model, "
        "which need not be the model that the data prefer. Where that is not fitted, they use "
        f"the selected model.{caution}"
    )
    yield Table(section.tables[0], "Group means and SDs", table, caption, _shown(table), fits)
    yield Method(
        f"Parameters are reported under {listed(dict.fromkeys(model for _, model in fits))}, as "
        "posterior means with 95% highest-density intervals (HDI)."
    )


def _correlation_verdict(fit: tuple[str, str], rows: pd.DataFrame) -> Verdict:
    clear = rows[marks.excludes_zero(rows, "hdi")].sort_values("mean", key=abs, ascending=False)
    named = [
        f"{x} with {y}, {r}"
        for x, y, r in zip(clear["x"], clear["y"], estimates(clear, "mean", "hdi"), strict=True)
    ]
    text = f"Under {fit[1]}, the 95% HDI excludes 0 for {len(clear) or 'none'} of "
    text += count(len(rows), "correlation")
    if clear.empty:
        return Verdict(fit[0], f"{text}. That does not show that they are 0.", [fit])
    text += ". The strongest are " if len(named) > MOST_IN_VERDICT else ": "
    text += (
        f"{'; '.join(named[:MOST_IN_VERDICT])}. The intervals are not adjusted for their number."
    )
    return Verdict(fit[0], text, [fit])


def correlations(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    table = results.stacked_fits(fits, FitFile.correlations)
    sizes = [len(results.study.models[model].free) for _, model in fits]
    figure, blocks = marks.blocks([0.9 + 0.25 * size for size in sizes])
    for block, fit in zip(blocks, fits, strict=True):
        rows = table[table["dataset"] == fit[0]]
        yield meaningless(results, fit, "correlations") or _correlation_verdict(fit, rows)
        marks.title(block, style.fit_label(results, *fit))
        tiles = rows.assign(r=rows["mean"], bold=marks.excludes_zero(rows, "hdi"))
        marks.matrix(block.subplots(), tiles, style.colour(results, fit[0]))
    caption = (
        "How parameters correlate across people, beyond what any covariates explain. The hierarchy "
        "estimates this, and so allows for the error in each person's estimates. In small samples "
        f"the prior draws it towards 0. {style.SCALES}{cautions(results, fits)}"
    )
    title, bold = (
        "Correlations between parameters",
        "Posterior means, bold if the 95% HDI excludes 0.",
    )
    yield Figure(section.figures[0], title, figure, f"{bold} {caption}", fits)
    shown = table[["dataset", "model", "x", "y"]].assign(
        **{"correlation [95% HDI]": estimates(table, "mean", "hdi")}
    )
    yield Table(section.tables[0], title, table, caption, shown, fits)


def subject_parameters(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    names = {model: results.study.models[model].names for _, model in fits}
    figure, blocks = marks.blocks(
        [0.25 + 1.25 * marks.rows_for(len(names[model])) for _, model in fits]
    )
    rows = []
    for block, (dataset, model) in zip(blocks, fits, strict=True):
        subjects = results.table(fit_folder(dataset, model), FitFile.subjects)
        title = style.fit_label(results, dataset, model)
        panels = marks.block_panels(block, title, len(names[model]), marks.COLUMNS)
        for place, (axes, name) in enumerate(zip(panels, names[model], strict=True)):
            values = subjects[name]
            bins = int(np.clip(1.5 * math.sqrt(len(values)), 5, 40))
            colour = style.colour(results, dataset)
            sns.histplot(x=values, bins=bins, color=colour, alpha=1, edgecolor="white", ax=axes)
            axes.set(xlabel=name, ylabel="" if place % marks.COLUMNS else "Subjects")
            axes.xaxis.set_major_locator(MaxNLocator(3))
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
            rows.append({"dataset": dataset, "model": model, "parameter": name} | spread(values))
    caption = (
        "Each subject's posterior mean, on the parameter's own scale. The means are drawn towards "
        "the group, so they vary less than the group SD says; to relate a parameter to a "
        "covariate, put the covariate in the study file instead of correlating these."
    ) + cautions(results, fits)
    yield Figure(section.figures[0], "Distributions over subjects", figure, caption, fits)
    frame = pd.DataFrame(rows)
    yield Table(section.tables[0], "Subjects' posterior means", frame, shown=frame, fits=fits)
