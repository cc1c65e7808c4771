"""Figure 6: how stay measures, the model's parameters and earnings go together."""

from collections.abc import Iterator

import pandas as pd

from twostep.layout import FitFile, fit_folder
from twostep.report import marks, style
from twostep.report.cells import number
from twostep.report.diagnostics import cautions
from twostep.report.items import Figure, Item, Table
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.layout import CORRELATIONS, STAY_SUBJECTS

AGAINST_REWARD = ("beta_mb", "phi")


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
        marks.matrix(left.subplots(), rows, colour)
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
        "A description, and no test: all of these measures come from the same trials, so their "
        "errors go together, and the parameters are drawn towards the group. Left: Pearson "
        "correlations across subjects, with a dash where there is none. b_: weights of a subject's "
        "own stay regression; mf_diff, mb_diff: difference scores; then the model's posterior "
        "means. Right: parameters against mean reward, a dot per subject."
    )
    if results.study.settings.correlated:
        caption += " For two parameters, quote the correlation from the hierarchy instead."
    caption += cautions(results, fits)
    yield Figure("figure6", "Stay measures, parameters and earnings", figure, caption, fits)
    table.insert(1, "model", table["dataset"].map(dict(fits)))
    yield Table(
        "correlations", "Correlations behind Figure 6", table, shown=pd.DataFrame(), fits=fits
    )
