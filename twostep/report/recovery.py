"""Whether parameters and models can be told from data like the study's."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from twostep.analysis.verdicts import listed
from twostep.fitting.grades import worst_grade
from twostep.layout import ModelRecovery, ParameterRecovery
from twostep.report import marks, references, style
from twostep.report.cells import count, number
from twostep.report.items import Figure, Item, Method, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results

SIMULATED = (
    "Everything here comes from simulated agents, drawn from the fitted group distributions. The "
    "fits named under each item are those; the verdict says where refits are less than good."
)


def parameter_recovery(results: Results, section: Section) -> Iterator[Item]:
    study = results.study
    fits = results.focal_fits(section.datasets)
    sizes = [marks.rows_for(len(study.models[model].free)) for _, model in fits]
    figure, blocks = marks.blocks([0.25 + 1.75 * rows for rows in sizes])
    table = results.stacked(section.datasets, ParameterRecovery.table)
    table.insert(1, "model", table["dataset"].map(dict(fits)))
    yield Text(SIMULATED)
    for block, (dataset, model) in zip(blocks, fits, strict=True):
        verdict = results.json(dataset, ParameterRecovery.verdict)["verdict"]
        yield Verdict(dataset, verdict, [(dataset, model)], names_doubts=True)
        pairs = results.table(dataset, ParameterRecovery.pairs)
        correlations = table[table["dataset"] == dataset].set_index("parameter")["correlation"]
        free, title = (
            study.models[model].free,
            f"Simulated from {style.fit_label(results, dataset, model)}",
        )
        title += f"; refits {worst_grade(pairs['grade'])}"
        panels = marks.block_panels(block, title, len(free), marks.COLUMNS)
        for place, (axes, parameter) in enumerate(zip(panels, free, strict=True)):
            rows = pairs[pairs["parameter"] == parameter.name]
            marks.dots(axes, rows["true"], rows["estimate"], style.colour(results, dataset))
            low, high = (
                min(axes.get_xlim()[0], axes.get_ylim()[0]),
                max(axes.get_xlim()[1], axes.get_ylim()[1]),
            )
            axes.plot([low, high], [low, high], color=style.GREY, linewidth=0.6, zorder=0)
            axes.set(xlabel="True", ylabel="" if place % marks.COLUMNS else "Recovered")
            axes.set_title(
                f"{style.scale_label(parameter)}\nr = {number(correlations[parameter.name], 2)}"
            )
            axes.locator_params(nbins=4)
    caption = (
        "Each dot is a simulated subject's posterior mean against its true value; the line is "
        "equality."
    )
    yield Figure(section.figures[0], "Parameter recovery", figure, caption, fits)
    caption = (
        "Correlation of true and recovered values, their mean difference (bias; on the probit "
        "scale for bounded parameters, and the log scale for positive ones), and the share of 95% "
        "intervals that hold the true value (coverage)."
    )
    shown = table[
        ["dataset", "model", "parameter", "correlation", "bias", "coverage", "verdict", "grade"]
    ]
    table = table.assign(simulated=True)
    yield Table(section.tables[0], "Recovery of each parameter", table, caption, shown, fits)
    datasets = count(study.settings.recovery.parameter_datasets, "data set")
    yield Method(
        f"For parameter recovery (Wilson & Collins, 2019), we simulated {datasets} of the study's "
        "size from the fitted group distribution, and fitted the model again.",
        [references.RECOVERY],
    )


def _draw_confusion(axes: Axes, table: pd.DataFrame, colour: str) -> None:
    generating = list(table["generating"].unique())
    selected = list(dict.fromkeys([*generating, *table["selected_model"]]))
    wide = table.pivot_table("share", "generating", "selected_model")
    shares = wide.reindex(index=generating, columns=selected).fillna(0).to_numpy()
    shades = LinearSegmentedColormap.from_list("shares", ["white", colour])
    axes.pcolormesh(shares, cmap=shades, vmin=0, vmax=1.2, edgecolors="#DDDDDD", linewidth=0.4)
    for row, values in enumerate(shares):
        for column, share in enumerate(values):
            axes.text(column + 0.5, row + 0.5, f"{share:.0%}", ha="center", va="center", size=7)
    axes.set_xticks(
        [place + 0.5 for place in range(len(selected))], selected, rotation=40, ha="right"
    )
    axes.set_yticks([place + 0.5 for place in range(len(generating))], generating)
    axes.set(xlabel="Selected model", ylabel="Generating model", ylim=(len(generating), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def model_recovery(results: Results, section: Section) -> Iterator[Item]:
    table = results.stacked(section.datasets, ModelRecovery.confusion)
    used = set(zip(table["dataset"], table["generating"], strict=True))
    fits = [fit for fit in results.study.fits(section.datasets) if fit in used]
    generating = list(table["generating"].unique())
    models = len(generating)
    figure, panels = style.wrapped_panels(
        len(section.datasets), 2 if models < 7 else 1, 1.3 + 0.33 * models
    )
    yield Text(SIMULATED)
    for axes, dataset in zip(panels, section.datasets, strict=True):
        verdict = results.json(dataset, ModelRecovery.verdict)["verdict"]
        yield Verdict(
            dataset, verdict, [fit for fit in fits if fit[0] == dataset], names_doubts=True
        )
        _draw_confusion(axes, table[table["dataset"] == dataset], style.colour(results, dataset))
        axes.set_title(
            style.wrap(f"Simulated from the fits of {style.dataset_label(results, dataset)}")
        )
    datasets = count(results.study.settings.recovery.model_datasets, "data set")
    caption = (
        f"Of {datasets} simulated from the model of a row, the share in which the model of a "
        "column was selected; none is selected where a refit failed. Models that can be told "
        "apart fill the diagonal."
    )
    yield Figure(section.figures[0], "Model recovery", figure, caption, fits)
    shown = table[table["count"] > 0].drop(columns="simulated")
    shown = shown.rename(columns={"selected_model": "selected"})
    yield Table(section.tables[0], "Selected models", table.assign(simulated=True), "", shown, fits)
    table = results.stacked(section.datasets, ModelRecovery.effects).assign(simulated=True)
    caption = (
        "The generating model lacks the effect. The counts are of data sets in which the 95% "
        "HDI of its group mean nevertheless lay above 0 (positive) or below it (negative)."
    )
    yield Table(
        section.tables[1], "Effects found where there are none", table, caption, table, fits
    )
    yield Method(
        f"For model recovery (Wilson & Collins, 2019), we simulated {datasets} from each of "
        f"{listed(generating)}, fitted these models to each, and compared "
        "them.",
        [references.RECOVERY],
    )
