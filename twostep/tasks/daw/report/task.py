"""Figure 1: the task, and how its rewards drift in each data set."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch

from twostep.analysis.verdicts import listed
from twostep.layout import Data
from twostep.report import marks, style
from twostep.report.items import Figure, Item, Method
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.report import references

OPTIONS = ("A1", "A2", "B1", "B2")
LINES = ((style.BLUE, "-"), (style.BLUE, ":"), (style.PURPLE, "-"), (style.PURPLE, ":"))
MOST_TRIALS = 1000
REWARDS = {"binary": "binary rewards", "magnitude": "reward magnitudes"}


def _box(axes: Axes, x: float, y: float, text: str, colour: str) -> None:
    corner = (x - 0.42, y - 0.24)
    axes.add_patch(FancyBboxPatch(corner, 0.84, 0.48, boxstyle="round,pad=0.04", color=colour))
    axes.text(x, y, text, ha="center", va="center", color="white", weight="bold", size=9)


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float], width: float) -> None:
    shape = {"arrowstyle": "-|>", "linewidth": width, "color": style.INK, "mutation_scale": 11}
    axes.annotate("", end, start, arrowprops=shape)


def _draw_diagram(axes: Axes, probabilities: set[float]) -> None:
    common, rare = "common", "rare"
    if len(probabilities) == 1:
        (probability,) = probabilities
        common, rare = f"common\n{probability:.0%}", f"rare\n{1 - probability:.0%}"
    for side, choice, state, colour in ((-1, "1", "A", style.BLUE), (1, "2", "B", style.PURPLE)):
        _box(axes, 1.2 * side, 3.3, choice, "#555555")
        _arrow(axes, (1.4 * side, 2.98), (2.2 * side, 1.9), 2.4)
        _arrow(axes, (1.0 * side, 2.98), (-1.7 * side, 1.9), 0.7)
        axes.text(2.6 * side, 2.62, common, ha="center", va="center")
        for number, shift in (("1", -0.55), ("2", 0.55)):
            x = 2.2 * side + shift
            _box(axes, x, 1.5, state + number, colour)
            _arrow(axes, (x, 1.18), (x, 0.7), 0.7)
        axes.text(2.2 * side, 0.45, "drifting reward", ha="center", va="center")
    axes.text(0, 2.08, rare, ha="center", va="center")
    for y, label in (
        (3.3, "First choice"),
        (2.45, "Transition"),
        (1.5, "Second choice"),
        (0.45, "Outcome"),
    ):
        axes.text(-5.6, y, label, va="center", weight="bold")
    axes.set(xlim=(-5.8, 4.4), ylim=(0.15, 3.7))
    axes.set_axis_off()


def _first_schedule(results: Results, source: str) -> pd.DataFrame:
    """The first subject's first session, without reading the trials of all the others."""
    trials = pd.read_csv(
        results.path(source, Data.trials), nrows=MOST_TRIALS, dtype="str", na_filter=False
    )
    run = trials[["subject", "session"]]
    columns = ["trial", *(f"schedule{number}" for number in range(1, 5))]
    return trials.loc[(run == run.iloc[0]).all(axis=1), columns].astype(float).set_index("trial")


def task(results: Results, section: Section) -> Iterator[Item]:
    records = {source: results.json(source, Data.dataset) for source in section.datasets}
    scheduled = [source for source, record in records.items() if record["has_schedule"]]
    rows = -(-len(scheduled) // 2)
    figure, blocks = marks.blocks([2.3, *([1.85 * rows] if rows else [])])
    _draw_diagram(
        blocks[0].subplots(), {record["transition_probability"] for record in records.values()}
    )
    caption = (
        "Each first choice commonly leads to one of two states, A or B, and rarely to the other. "
        "A second choice there pays a reward."
    )
    if scheduled:
        caption += (
            " Below: the reward schedule that each data set's first subject met, scaled to 0–1."
        )
        panels = marks.block_panels(blocks[1], "", len(scheduled), min(2, len(scheduled)))
        for axes, source in zip(panels, scheduled, strict=True):
            schedule = _first_schedule(results, source)
            for name, label, (colour, dashes) in zip(schedule, OPTIONS, LINES, strict=True):
                axes.plot(schedule[name], color=colour, linestyle=dashes, linewidth=1, label=label)
            binary = records[source]["reward_kind"] == "binary"
            axes.set(
                xlabel="Trial",
                ylabel=f"Reward {'probability' if binary else 'magnitude'}",
                ylim=(0, 1),
            )
            axes.set_title(style.wrap(style.dataset_label(results, source)))
        blocks[1].legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    yield Figure("figure1", "The two-step task", figure, caption)

    versions = [
        f"{REWARDS[record['reward_kind']]} and common transitions on "
        f"{record['transition_probability']:.0%} of trials in {source}"
        for source, record in records.items()
    ]
    yield Method(
        f"The task was the two-step task (Daw et al., 2011), with {listed(versions)}. A trial with "
        "a missed response was dropped whole. The analysis, and the numbering of tables and "
        "figures, follow Brands, Mathar & Peters.",
        [references.DAW, references.BRANDS],
    )
