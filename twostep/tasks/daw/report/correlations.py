"""Figure 6: how stay measures, the model's parameters and earnings go together."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from twostep.layout import FitFile, fit_folder
from twostep.report import marks, style
from twostep.report.cells import number
from twostep.report.items import Figure, Item, Table
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.layout import CORRELATIONS, STAY_SUBJECTS

ALPHA = 0.05
AGAINST_REWARD = ("beta_mb", "phi")


def _draw_matrix(axes: Axes, table: pd.DataFrame, colour: str) -> None:
    names = list(dict.fromkeys([*table["x"], *table["y"]]))
    size = len(names) - 1
    tiles = np.full((size, size), np.nan)
    for x, y, r, p in table[["x", "y", "r", "p"]].itertuples(index=False):
        row, column = names.index(y) - 1, names.index(x)
        tiles[row, column] = r if p < ALPHA else 0
        label = number(r, 2).replace("0.", ".") if p < ALPHA else "?" if pd.isna(r) else ""
        axes.text(
            column + 0.5, row + 0.5, label, ha="center", va="center", size=6.5 if size < 16 else 5.5
        )
    shades = LinearSegmentedColormap.from_list("r", [style.SKY, "#F3F3F3", colour])
    axes.pcolormesh(tiles, cmap=shades, vmin=-1, vmax=1, edgecolors="white", linewidth=0.5)
    axes.set_xticks(
        np.arange(size) + 0.5, names[:-1], rotation=45, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(np.arange(size) + 0.5, names[1:])
    axes.set_ylim(size, 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def correlations(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    table = results.stacked(section.datasets, CORRELATIONS)
    figure, blocks = marks.blocks([3.9] * len(fits))
    for block, (dataset, model) in zip(blocks, fits, strict=True):
        rows, colour = table[table["dataset"] == dataset], style.colour(results, dataset)
        names = results.study.models[model].names
        shown = list(dict.fromkeys([*(n for n in AGAINST_REWARD if n in names), *reversed(names)]))[
            :2
        ]
        marks.title(block, style.fit_label(results, dataset, model))
        left, right = block.subfigures(1, 2, width_ratios=[2.6, 1], squeeze=False)[0]
        _draw_matrix(left.subplots(), rows, colour)
        reward = results.table(dataset, STAY_SUBJECTS)[["subject", "mean_reward"]]
        subjects = results.table(fit_folder(dataset, model), FitFile.subjects).merge(
            reward, on="subject"
        )
        r = rows[rows["y"] == "mean_reward"].set_index("x")["r"]
        for axes, name in zip(right.subplots(len(shown), squeeze=False).flat, shown, strict=True):
            marks.dots(axes, subjects[name], subjects["mean_reward"], colour)
            axes.set(xlabel=name, ylabel="Mean reward", title=f"r = {number(r[name], 2)}")
            axes.locator_params(nbins=4)
    caption = (
        f"Left: Pearson correlations across subjects, blank where p ≥ {ALPHA} (not adjusted for "
        "their number) and ? where there is none. b_: weights of a subject's own stay regression; "
        "mf_diff, mb_diff: difference scores; then the model's posterior means. Right: parameters "
        "against mean reward, a dot per subject."
    )
    yield Figure("figure6", "Stay measures, parameters and earnings", figure, caption, fits)
    table.insert(1, "model", table["dataset"].map(dict(fits)))
    yield Table(
        "correlations", "Correlations behind Figure 6", table, shown=pd.DataFrame(), fits=fits
    )
