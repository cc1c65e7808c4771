"""Optimality, switching and choice bias."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from twostep.report import marks, style
from twostep.report.cells import intervals, number
from twostep.report.items import Figure, Item, Method, Table, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.arbitration import task
from twostep.tasks.arbitration.layout import Behaviour
from twostep.tasks.arbitration.measures import ANSWERED, TESTED, both_ways
from twostep.tasks.arbitration.report import shared
from twostep.tasks.arbitration.report.shared import anova_text, draw_cells, level_line, t_text

TOKENS = (1, 2, 3)
AGENTS = {"model-free": 0.5, "model-based": 0.7}  # the transition probability that each assumes


def _rows(results: Results, section: Section) -> tuple[Drawing, dict[str, list[Axes]]]:
    """Three panels for each data set."""
    figure, blocks = marks.blocks([2.6] * len(section.datasets))
    return figure, {
        dataset: marks.block_panels(block, style.dataset_label(results, dataset), 3, 3)
        for dataset, block in zip(section.datasets, blocks, strict=True)
    }


def _legend_below(figure: Drawing, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _draw_optimality(axes: Axes, means: pd.DataFrame, suffix: str) -> None:
    draw_cells(axes, means, f"optimality{suffix}")
    ceilings = means.groupby(["uncertainty", "complexity"], as_index=False)[
        f"ceiling{suffix}"
    ].mean()
    places = ceilings["uncertainty"] + 0.3 * (ceilings["complexity"] - 1.5)
    heights = ceilings[f"ceiling{suffix}"]
    axes.hlines(heights, places - 0.12, places + 0.12, color=style.INK, label="ideal agent")
    level_line(axes, 0.5)


def optimality(results: Results, section: Section) -> Iterator[Item]:
    figure, rows = _rows(results, section)
    for dataset, (kept, answered, relative) in rows.items():
        means, anova = (
            results.table(dataset, Behaviour.conditions),
            results.table(dataset, Behaviour.anova),
        )
        answered.sharey(kept)
        _draw_optimality(kept, means, "")
        _draw_optimality(answered, means, ANSWERED)
        draw_cells(relative, means, "share_of_ceiling")
        level_line(relative, 0)
        kept.set(title="A  All trials", ylabel="Choice optimality")
        answered.set(title="B  Without timeouts", ylabel="Choice optimality")
        relative.set(title="C  All trials, rescaled", ylabel="Share of the ceiling")
        yield Verdict(
            dataset,
            f"Choice optimality: {anova_text(anova, 'optimality')}. The best attainable score "
            "differs between conditions, so these effects alone show no change of strategy. "
            f"As a share of that ceiling: {anova_text(anova, 'share_of_ceiling')}.",
        )
    _legend_below(figure, kept)
    caption = (
        f"{shared.MEANS} The dotted line is random choice, and the black bars are what always "
        "choosing the best action would have scored on the same trials. C puts chance at 0 and "
        "that ceiling at 1."
    )
    yield Figure("optimality", "Choice optimality by condition", figure, caption)
    table = results.stacked(section.datasets, Behaviour.anova)
    table = table[table["measure"].isin(both_ways("optimality", "share_of_ceiling"))]
    caption = "The counterpart of the paper's Supplementary Table 3. Each F has 1 and n − 1 df."
    yield Table(
        "optimality_anova", "ANOVA of optimality", table, caption, shared.shown_anova(table)
    )
    yield Method(
        "Choice optimality was the chosen second action's share of the expected values of the "
        "actions on offer, for an agent that knows the task, doubled where four were on offer. "
        "Subjects' means in the four conditions entered 2 × 2 repeated-measures ANOVAs, with and "
        "without the trials on which the computer chose after a timeout."
    )


def switching(results: Results, section: Section) -> Iterator[Item]:
    figure, rows = _rows(results, section)
    for dataset, (by_goal, by_condition, slopes) in rows.items():
        scores, tests = (
            results.table(dataset, Behaviour.scores),
            results.table(dataset, Behaviour.t_tests),
        )
        sides = scores[["switching_goal_stay", "switching_goal_change"]]
        shared.draw_columns(by_goal, sides, ["stays", "changes"])
        by_goal.set(title="A  By goal change", xlabel="Goal", ylabel="Share of switches")
        draw_cells(by_condition, results.table(dataset, Behaviour.conditions), "switching")
        by_condition.set(title="B  By condition", ylabel="Share of switches")
        ordered = scores["switching_slope"].dropna().sort_values()
        slopes.bar(np.arange(len(ordered)), ordered, color=style.GREY)
        marks.zero_line(slopes)
        slopes.set(title="C  Optimality of switches", xticks=[], xlabel="Subjects, in order")
        slopes.set_ylabel("Switches less repeats")
        anova = results.table(dataset, Behaviour.anova)
        yield Verdict(
            dataset,
            "Switching of the second choice after a goal change, against none: "
            f"{t_text(tests, 'switching_by_goal_change')}. By condition: "
            f"{anova_text(anova, 'switching')}. Switches were less optimal than repeats in "
            f"{(ordered < 0).sum()} of {len(ordered)} subjects.",
        )
    _legend_below(figure, by_condition)
    caption = (
        f"{shared.MEANS} Random choice switches on half the trials under low complexity, and on "
        "three quarters under high. The counterparts of the paper's Supplementary Figures 2A, 2B "
        "and 2D."
    )
    yield Figure("switching", "Switching of the second choice", figure, caption)
    table = results.stacked(section.datasets, Behaviour.t_tests)
    table = table[table["test"].str.startswith("switching")]
    yield Table("switching_tests", "Tests of switching", table, shown=_shown_tests(table))
    yield Method(
        "A switch was a second action other than the previous trial's, and a goal change a trial "
        "on which no highest-valued token had been one on the previous trial."
    )


def _shown_tests(table: pd.DataFrame) -> pd.DataFrame:
    sides = {name: [number(x, 3) for x in table[name]] for name in ("mean", "baseline")}
    shown = table.assign(
        **sides, test=shared.in_words(table["test"]), interval=intervals(table, "ci")
    )
    columns = ["dataset", "test", *sides, "interval", "t", "p", "n"]
    return shown[columns].rename(columns={"interval": "95% CI of the difference"})


def choice_bias(results: Results, section: Section) -> Iterator[Item]:
    worked = pd.DataFrame(
        {"agent": agent, "p": p, "goal": token, "left_less_right": task.left_advantage(token, p)}
        for agent, p in AGENTS.items()
        for token in TOKENS
    )
    figure, rows = _rows(results, section)
    for dataset, (expected, by_goal, by_condition) in rows.items():
        for (agent, values), line in zip(worked.groupby("agent"), ("D-", "^--"), strict=True):
            expected.plot(TOKENS, values["left_less_right"], line, color=style.INK, label=agent)
        marks.zero_line(expected)
        expected.set(title="A  Worked example", xticks=TOKENS, xlim=(0.6, 3.4), ylim=(-0.3, 0.6))
        expected.set(xlabel="Best token", ylabel="Value of left less right")
        expected.legend(loc="upper left")
        shares = results.table(dataset, Behaviour.scores)[[f"left_share_goal{k}" for k in TOKENS]]
        shared.draw_columns(by_goal, shares, list(map(str, TOKENS)))
        by_goal.set(title="B  By best token", xlabel="Best token")
        draw_cells(by_condition, results.table(dataset, Behaviour.conditions), "left_share")
        by_condition.set_title("C  By condition")
        for axes in (by_goal, by_condition):
            axes.set(ylabel="Share of left choices", ylim=(-0.02, 1.02))
            level_line(axes, 0.5)
    _legend_below(figure, by_condition)
    caption = f"{shared.MEANS} Left is first action {task.LEFT}, as in the paper."
    yield Figure("choice_bias", "Bias of the first choice", figure, caption)
    caption = (
        "From the task alone, with no data: the goal is worth 1, another token 0.5, and the agent "
        "assumes transition probability p."
    )
    shown = worked.rename(columns={"p": "assumed p", "left_less_right": "left less right"})
    yield Table("worked_example", "The value of the left branch", worked, caption, shown)
    table = results.stacked(section.datasets, Behaviour.t_tests)
    table = table[table["test"].str.startswith("left")]
    yield Table(None, "Left choices by best token", table, shown=_shown_tests(table))


def all_measures(results: Results, section: Section) -> Iterator[Item]:
    names = both_ways(TESTED[0], "ceiling", *TESTED[1:])
    long = results.stacked(section.datasets, Behaviour.conditions).melt(
        ["dataset", "uncertainty", "complexity"], names, var_name="measure"
    )
    keys = ["dataset", "measure", "uncertainty", "complexity"]
    table = long.groupby(keys, sort=False)["value"].agg(mean="mean", se="sem", n="count")
    cells = table["mean"].map(lambda mean: number(mean, 3)).unstack(keys[2:], sort=False)
    cells.columns = [f"{shared.LEVELS[u - 1]}, {shared.LEVELS[c - 1]}" for u, c in cells.columns]
    caption = "Means over subjects. Each heading gives uncertainty, then complexity."
    yield Table(
        "condition_means", "Condition means", table.reset_index(), caption, cells.reset_index()
    )

    anova = results.stacked(section.datasets, Behaviour.anova)
    caption = (
        "A difference is a factor's high level less its low one. A subject with an empty cell is "
        "left out of that measure's ANOVA. The p values are not corrected for their number."
    )
    yield Table("anova", "ANOVA of every measure", anova, caption, shared.shown_anova(anova))
    tests = results.stacked(section.datasets, Behaviour.t_tests)
    tests = tests[tests["test"].str.startswith("earning")]
    title = "Earning ratio under high uncertainty, against low"
    yield Table(None, title, tests, shown=_shown_tests(tests))
