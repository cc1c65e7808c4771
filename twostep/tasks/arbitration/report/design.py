"""The task's graph in each of its four conditions."""

from collections.abc import Iterator

from matplotlib.axes import Axes

from twostep.report import style
from twostep.report.items import Figure, Item
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.arbitration import task
from twostep.tasks.arbitration.report.shared import LEVELS

TOKEN_COLOURS = {0: "white", 1: "#CCCCCC", 2: style.ORANGE, 3: style.SKY}
_FINAL = (4, 8, 5, 9, 6, 10, 7, 11)
PLACES = {1: (3.5, 4.0), 2: (1.5, 2.0), 3: (5.5, 2.0)} | {s: (x, 0.0) for x, s in enumerate(_FINAL)}


def _draw_graph(axes: Axes, p: float, complexity: int) -> None:
    for state, actions in task.GRAPH.items():
        offered = actions[: 2 * complexity]
        x, y = PLACES[state]
        for action, pair in enumerate(offered, start=1):
            # An action stands toward its primary successor, so that few lines cross.
            at = (x + 0.65 * (PLACES[pair[0]][0] - x) if state > 1 else 2 * action + 0.5, y - 0.95)
            axes.plot([x, at[0]], [y, at[1]], ":", color=style.INK, linewidth=0.7)
            for successor, chance in zip(pair, (p, 1 - p), strict=True):
                axes.plot(*zip(at, PLACES[successor], strict=True), color=style.INK, lw=2 * chance)
            box = {"boxstyle": "square,pad=0.15", "facecolor": "white", "linewidth": 0.5}
            axes.text(*at, str(action), ha="center", va="center", size=6.5, bbox=box)
    for state, (x, y) in PLACES.items():
        token = task.TOKENS.get(state, 0)
        axes.scatter(x, y, s=210, color=TOKEN_COLOURS[token], ec=style.INK, lw=0.6, zorder=3)
        axes.text(x, y, str(state), ha="center", va="center", size=7)
        if token:
            axes.text(x, -0.62, f"v{token}", ha="center", va="center", size=7)
    axes.set(xlim=(-0.6, 7.6), ylim=(-0.9, 4.5))
    axes.set_axis_off()


def design(results: Results, section: Section) -> Iterator[Item]:
    figure, grid = style.panels(2, 2, height=2.0)
    for axes, row in zip(grid.flat, task.CONDITIONS.to_dict("records"), strict=True):
        p, complexity = row["transition_probability"], row["complexity"]
        _draw_graph(axes, p, complexity)
        uncertainty = LEVELS[row["uncertainty"] - 1]
        axes.set_title(f"Uncertainty {uncertainty} (p = {p}), complexity {LEVELS[complexity - 1]}")
    caption = (
        "Circles are states and squares actions. A solid line's width is the probability of that "
        "transition: p, or 1 − p. Six final states hold a token, which pays the trial's value v1, "
        f"v2 or v3 with probability {task.PAYOUT_PROBABILITY}. Conditions change from block to "
        "block. The counterpart of the paper's Supplementary Figure 1."
    )
    yield Figure("task", "The task in its four conditions", figure, caption)
