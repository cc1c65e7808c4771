"""What several of the arbitration sections draw and say."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from twostep.report import style
from twostep.report.cells import number, p_value
from twostep.tasks.arbitration.anova import FACTORS

LEVELS = ("low", "high")
COLOURS, MARKERS = (style.BLUE, style.VERMILION), ("o", "s")
MEANS = "Large marks are means ± 1 standard error over subjects; faint ones are subjects."


def _draw_mean(axes: Axes, x: float, values: pd.Series, **look: Any) -> None:
    spread = np.linspace(-0.06, 0.06, len(values))
    axes.scatter(x + spread, values, s=5, color=look["color"], alpha=0.3, linewidths=0)
    mean, error = values.agg(["mean", "sem"])
    axes.errorbar(x, mean, error, markersize=5, capsize=2, zorder=3, **look)


def draw_cells(
    axes: Axes,
    means: pd.DataFrame,
    measure: str,
    factors: tuple[str, str] = FACTORS,
    labels: Sequence[str] = ("low complexity", "high complexity"),
) -> None:
    """A 2 × 2 design: the first factor along the axis, the second by colour and marker."""
    for level, (colour, marker, label) in enumerate(zip(COLOURS, MARKERS, labels, strict=True), 1):
        rows, places = means[means[factors[1]] == level], np.array([1, 2]) + 0.3 * (level - 1.5)
        cells = [rows.loc[rows[factors[0]] == x, measure].dropna() for x in (1, 2)]
        for place, values in zip(places, cells, strict=True):
            _draw_mean(axes, place, values, color=colour, marker=marker)
        axes.plot(places, [cell.mean() for cell in cells], color=colour, marker=marker, label=label)
    axes.set_xticks([1, 2], LEVELS)
    axes.set(xlim=(0.6, 2.4), xlabel=factors[0].capitalize())


def draw_columns(axes: Axes, scores: pd.DataFrame, labels: Sequence[str]) -> None:
    """A mean for each column, with a faint line for each subject."""
    places = np.arange(len(labels))
    axes.plot(places, scores.T, color=style.GREY, linewidth=0.4, alpha=0.5)
    axes.errorbar(places, scores.mean(), scores.sem(), fmt="o-", color=style.INK, capsize=2)
    axes.set_xticks(places, labels)
    axes.set_xlim(-0.4, len(labels) - 0.6)


def level_line(axes: Axes, level: float) -> None:
    axes.axhline(level, color=style.GREY, linewidth=0.6, linestyle=":", zorder=0.5)


def p_text(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def anova_text(table: pd.DataFrame, measure: str) -> str:
    rows = table[table["measure"] == measure].to_dict("records")
    names = [*(row["effect"].replace("_", " ") for row in rows[:2]), "interaction"]
    if all(pd.isna(row["F"]) for row in rows):
        return f"not testable ({rows[0]['flag']})"
    return "; ".join(
        f"{name} not testable ({row['flag']})"
        if pd.isna(row["F"])
        else f"{name} F(1, {row['df2']}) = {number(row['F'], 2)}, {p_text(row['p'])}"
        for name, row in zip(names, rows, strict=True)
    )


def t_text(tests: pd.DataFrame, name: str) -> str:
    row = tests.set_index("test").loc[name].to_dict()
    sides = f"{number(row['mean'], 3)} against {number(row['baseline'], 3)}"
    if pd.isna(row["t"]):
        return f"{sides}, not testable"
    return f"{sides}, t({row['n'] - 1}) = {number(row['t'], 2)}, {p_text(row['p'])}"


def in_words(names: pd.Series) -> pd.Series:
    """Names that can wrap in a table's cell."""
    return names.str.replace("_", " ").str.replace(":", " × ")


def shown_anova(table: pd.DataFrame) -> pd.DataFrame:
    words = {name: in_words(table[name]) for name in ("measure", "effect")}
    decimals = {name: [number(x, 3) for x in table[name]] for name in ("ss", "ss_error", "F")}
    shown = table.assign(**words).assign(**decimals)
    columns = ["dataset", *words, "difference", *decimals, "p", "n"]
    flag = ["flag"] if table["flag"].notna().any() else []
    return shown[columns + flag].rename(columns={"ss": "SS", "ss_error": "error SS"})
