"""How every figure looks: print-sized, safe for colour-blind readers, with embedded fonts."""

import math
import textwrap
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from twostep.equations.model import Parameter
from twostep.results import Results

WIDTH = 7.0  # inches: a journal's two columns
DPI = 300

SCALES = (
    "Bounded parameters, such as rates, are on the probit scale, where 0 is the middle of the "
    "range. Those that can only be positive are on the log scale."
)

# Okabe and Ito's palette.
GREEN, ORANGE, BLUE, PURPLE = "#009E73", "#E69F00", "#0072B2", "#CC79A7"
SKY, VERMILION, GREY, INK = "#56B4E9", "#D55E00", "#8C8C8C", "#222222"
PALETTE = (GREEN, ORANGE, BLUE, PURPLE, SKY, VERMILION)

SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # TrueType: journals refuse Type 3
    "text.parse_math": False,  # a "$" in a user's label is a dollar sign
}


def panels(
    rows: int, columns: int, height: float = 2.2, width: float = WIDTH, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its two-dimensional array of axes; `height` is that of one row, in inches."""
    figure = Figure(figsize=(width, rows * height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def wrapped_panels(count: int, columns: int, height: float = 2.2) -> tuple[Figure, list[Axes]]:
    """`count` axes, in rows of at most `columns`."""
    columns = min(count, columns)
    width = WIDTH if columns > 1 else 0.65 * WIDTH
    figure, grid = panels(math.ceil(count / columns), columns, height, width)
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def colour(results: Results, dataset: str) -> str:
    """The colour that a data set has in every figure."""
    study = results.study
    fixed = {name: study.task.colour(study.entry(name)) for name in study.datasets}
    free = cycle(each for place, each in enumerate(PALETTE) if place not in fixed.values())
    colours = {name: next(free) if at is None else PALETTE[at] for name, at in fixed.items()}
    return colours.get(dataset, BLUE)


def dataset_name(results: Results, dataset: str) -> str:
    source = dataset.split(".")[0]
    session = results.study.sessions(source).get(dataset)
    return dataset if session is None else f"{source}, session {session}"


def dataset_label(results: Results, dataset: str) -> str:
    """A data set's name for readers, with its session and whether it is simulated."""
    return dataset_name(results, dataset) + (" (simulated)" if results.simulated(dataset) else "")


def fit_label(results: Results, dataset: str, model: str) -> str:
    return f"{dataset_label(results, dataset)}: {model}, fit {results.grade(dataset, model)}"


def scale_label(parameter: Parameter) -> str:
    return f"{parameter.name} ({parameter.scale})" if parameter.scale else parameter.name


def effect_labels(covariates: list[dict[str, Any]]) -> dict[str, str]:
    """What the effect of each design column means."""
    labels = {}
    for entry in covariates:
        if entry["kind"] == "numeric":
            labels[entry["columns"][0]] = f"{entry['name']}, per SD"
        else:
            reference, *levels = entry["levels"]
            for column, level in zip(entry["columns"], levels, strict=True):
                labels[column] = f"{entry['name']}: {level} − {reference}"
    return labels


def wrap(text: str, width: int = 40) -> str:
    """Users' labels have any length, and a long line would squeeze the axes to nothing."""
    return textwrap.fill(text, width, max_lines=4, placeholder="…")


def nothing_to_show(axes: Axes, reason: str) -> None:
    axes.text(0.5, 0.5, wrap(reason, 34), ha="center", va="center", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])
