"""The effects on optimality in the subjects and in each model's agents."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from twostep.analysis.verdicts import listed
from twostep.fitting.grades import FAILED
from twostep.report import marks, style
from twostep.report.cells import intervals, number
from twostep.report.comparison import model_labels
from twostep.report.items import Figure, Item, Method, Table, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.arbitration.effects import EFFECTS
from twostep.tasks.arbitration.layout import Effects


def _draw_means(axes: Axes, rows: pd.DataFrame, labels: list[str]) -> None:
    low, high, observed = rows["agents_low"], rows["agents_high"], rows["observed"].iloc[0]
    marks.forest(axes, labels, rows["agents"], low, high, style.BLUE)
    axes.axvline(observed, color=style.INK, linestyle="--", linewidth=1)
    axes.set_xlabel("Mean effect on optimality")


def _draw_subjects(axes: Axes, pairs: pd.DataFrame, model: str, r: float) -> None:
    marks.dots(axes, pairs["observed"], pairs["agents"], style.BLUE)
    middle = np.nan_to_num(pairs["observed"].mean())
    axes.axline((middle, middle), slope=1, color=style.GREY, linewidth=0.6)
    axes.set(xlabel="Effect in the subject", ylabel="Effect in their agents")
    axes.locator_params(nbins=4)
    axes.set_title(style.wrap(f"{model}, r = {number(r)}"))


def _verdict(results: Results, dataset: str, rows: pd.DataFrame) -> Verdict:
    fits = [(dataset, model) for model in results.study.models_of(dataset)]
    usable = [model for _, model in fits if results.grade(dataset, model) != FAILED]
    sentences = []
    for effect, group in rows[rows["model"].isin(usable)].groupby("effect", sort=False):
        observed = group["observed"].iloc[0]
        covering = group["model"][group["observed"].between(group.agents_low, group.agents_high)]
        what = f"effect of {effect} on optimality"
        if pd.isna(observed):
            sentences.append(f"The {what} could not be estimated.")
            continue
        who = f"The agents of {listed(covering)}" if len(covering) else "No model's agents"
        sentences.append(
            f"{who} have the observed {what}, {number(observed, 3)}, in their 95% range."
        )
    return Verdict(dataset, " ".join(sentences) or "Every fit failed: no verdict on effects.", fits)


def effect_recovery(results: Results, section: Section) -> Iterator[Item]:
    study, fits = results.study, results.study.fits(section.datasets)
    tables = {fit: results.table(fit[0], Effects.summary.format(model=fit[1])) for fit in fits}
    table = pd.concat(tables, names=["dataset", "model"]).reset_index(["dataset", "model"])
    heights = [max(1.6, marks.forest_height(study.models_of(d))) + 2.6 for d in section.datasets]
    figure, blocks = marks.blocks(heights)
    for block, dataset in zip(blocks, section.datasets, strict=True):
        rows, focal = table[table["dataset"] == dataset], str(results.focal_model(dataset))
        pairs = results.table(dataset, Effects.subjects.format(model=focal))
        panels = marks.block_panels(block, style.dataset_label(results, dataset), 4, 2)
        for effect, above, below in zip(EFFECTS, panels, panels[2:], strict=False):
            own = rows[rows["effect"] == effect]
            _draw_means(above, own, model_labels(results, dataset, own["model"]))
            above.set_title(effect.capitalize())
            r = own.loc[own["model"] == focal, "r"].iloc[0]
            _draw_subjects(below, pairs[pairs["effect"] == effect], focal, r)
        yield _verdict(results, dataset, rows)

    caption = (
        "Above: the subjects' mean effect (dashed), and the mean and central 95% of that effect "
        "over simulated studies by each model's agents. Below: each subject against the mean of "
        "their agents, with the line of equality. Agents play the subject's own schedule with "
        "parameters fitted to that subject, so this is a check of fit and no prediction. The "
        "ceiling of optimality differs by condition, so an agent whose skill never changes "
        "shows these effects too. The counterpart of the paper's Supplementary Figure 6."
    )
    yield Figure("effect_recovery", "Recovery of the behavioural effects", figure, caption, fits)
    shown = table[["dataset", "model", "effect", "observed", "agents", "r"]]
    shown.insert(5, "95% of simulated studies", intervals(table, "agents"))
    caption = "The change in optimality per SD of the predictor; r is over subjects."
    yield Table("effect_recovery", "Effects in subjects and agents", table, caption, shown, fits)
    yield Method(
        "For effect recovery, each subject's optimality was regressed on standardised uncertainty, "
        "complexity, highest token value, and the previous trial's reward and two actions. The "
        "same was done for agents that played the subject's schedule, one for each of up to "
        f"{study.settings.checks.simulations:,} posterior draws."
    )
