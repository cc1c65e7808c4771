"""Marks that several figures draw."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from twostep.report import style
from twostep.report.cells import number

COLUMNS = 4  # of panels, where each parameter has one
ROW = 0.19  # inches for one line of a forest plot


def blocks(heights: Sequence[float]) -> tuple[Figure, list[SubFigure]]:
    """A figure in blocks, one below the other, for data sets that need panels of their own."""
    figure = Figure(figsize=(style.WIDTH, sum(heights)), layout="constrained")
    return figure, list(figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat)


def rows_for(count: int) -> int:
    return math.ceil(count / COLUMNS)


def title(block: SubFigure, text: str) -> None:
    block.suptitle(style.wrap(text, 80), x=0.008, ha="left", size=9, weight="bold")


def block_panels(
    block: SubFigure, heading: str, count: int, columns: int, **options: Any
) -> list[Axes]:
    """`count` axes under a title, in rows of `columns`."""
    title(block, heading)
    columns = min(count, columns) if count > 1 else columns
    grid = block.subplots(math.ceil(count / columns), columns, squeeze=False, **options)
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])


def zero_line(axes: Axes, vertical: bool = False) -> None:
    draw = axes.axvline if vertical else axes.axhline
    draw(0, color=style.GREY, linewidth=0.6, zorder=0.5)


def forest_height(labels: Sequence[str]) -> float:
    lines = max((style.wrap(label, 28).count("\n") for label in labels), default=0)
    return 0.55 + len(labels) * (ROW + 0.11 * lines)


def forest(
    axes: Axes,
    labels: Sequence[str],
    estimate: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    colour: str,
) -> None:
    """Estimates with intervals, from the top down. A point is filled if its interval excludes 0."""
    estimate, low, high = (np.asarray(values, dtype=float) for values in (estimate, low, high))
    rows = np.arange(len(labels))
    axes.hlines(rows, low, high, color=colour, linewidth=1.5)
    faces = [colour if clear else "white" for clear in (low > 0) | (high < 0)]
    axes.scatter(
        estimate, rows, s=22, facecolors=faces, edgecolors=colour, linewidths=1.2, zorder=3
    )
    for row in rows[np.isnan(estimate)]:
        place = axes.get_yaxis_transform()
        axes.text(0.04, row, "no estimate", ha="left", va="center", size=7, transform=place)
    axes.set_yticks(rows, [style.wrap(label, 28) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    if np.isnan(estimate).all():
        axes.set_xticks([])
    else:
        zero_line(axes, vertical=True)
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, colour: str) -> None:
    """One dot per subject; thousands of them become fainter, and a bitmap in the PDF."""
    many = np.size(x) > 600
    size, alpha = (3, 0.25) if many else (10, 0.65)
    axes.scatter(x, y, s=size, alpha=alpha, color=colour, linewidths=0, rasterized=many)


def matrix(axes: Axes, pairs: pd.DataFrame, colour: str) -> None:
    """A triangle of the correlations `r` of each `x` and `y`. A column `bold` may stress some."""
    names = list(dict.fromkeys([*pairs["x"], *pairs["y"]]))
    size = len(names) - 1
    tiles, font = np.full((size, size), np.nan), 6.5 if size < 11 else 5
    for pair in pairs.to_dict("records"):
        row, column = names.index(pair["y"]) - 1, names.index(pair["x"])
        tiles[row, column], weight = pair["r"], "bold" if pair.get("bold") else "normal"
        label = number(pair["r"], 2).replace("0.", ".")
        axes.text(
            column + 0.5, row + 0.5, label, ha="center", va="center", size=font, weight=weight
        )
    negative = style.VERMILION if colour in (style.BLUE, style.SKY) else style.SKY
    shades = LinearSegmentedColormap.from_list("r", [negative, "#F3F3F3", colour])
    axes.pcolormesh(tiles, cmap=shades, vmin=-1, vmax=1, edgecolors="white", linewidth=0.5)
    places = np.arange(size) + 0.5
    axes.set_xticks(places, names[:-1], rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(places, names[1:])
    axes.set_ylim(size, 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def excludes_zero(table: pd.DataFrame, prefix: str) -> pd.Series:
    return (table[f"{prefix}_low"] > 0) | (table[f"{prefix}_high"] < 0)


def legend_above(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=len(labels))
