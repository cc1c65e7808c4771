"""Regressions that look further than the last trial's reward and transition."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from twostep.report import marks, style
from twostep.report.cells import count, estimates
from twostep.report.items import Figure, Item, Method, Table, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.layout import Better
from twostep.tasks.daw.report import references
from twostep.tasks.daw.report.stay import MEANINGS, draw_weights, shown_regression, singular
from twostep.tasks.daw.settings import settings_of

OUTCOME_TERMS = {term: label for term, label in MEANINGS.items() if term != "intercept"}
LAG_TERMS = {"choice": "Choice", **OUTCOME_TERMS}
CORRECTED_TERMS = {**OUTCOME_TERMS, "correct": "Better option"}


def lag_panels(block: SubFigure, title: str, lags: int) -> list[Axes]:
    panels = marks.block_panels(block, title, len(LAG_TERMS), len(LAG_TERMS))
    for axes, label in zip(panels, LAG_TERMS.values(), strict=True):
        axes.set(
            title=label, xlabel="Trials back", xticks=range(1, lags + 1), xlim=(0.4, lags + 0.6)
        )
        axes.locator_params(axis="y", nbins=4)
        marks.zero_line(axes)
    panels[0].set_ylabel("Weight (log odds)")
    return panels


def _shown(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    shown = table[["dataset", *columns]]
    shown = shown.assign(**{"estimate [95% CI]": estimates(table, "estimate", "ci")}, p=table["p"])
    return shown.assign(flag=table["flag"]) if table["flag"].notna().any() else shown


def better(results: Results, section: Section) -> Iterator[Item]:
    lagged, corrected, slowing = (
        results.stacked(section.datasets, file)
        for file in (Better.lagged, Better.corrected, Better.slowing)
    )
    lags = settings_of(results.study).lags
    figure, blocks = marks.blocks([1.9, 1.45] * len(section.datasets))
    for upper, lower, dataset in zip(blocks[::2], blocks[1::2], section.datasets, strict=True):
        yield Verdict(dataset, results.json(dataset, Better.verdict)["verdict"])
        colour = style.colour(results, dataset)
        for axes, term in zip(
            lag_panels(upper, style.dataset_label(results, dataset), lags), LAG_TERMS, strict=True
        ):
            rows = lagged[(lagged["dataset"] == dataset) & (lagged["term"] == term)]
            axes.plot(rows["lag"], rows["estimate"], "o-", color=colour)
            axes.vlines(rows["lag"], rows["ci_low"], rows["ci_high"], color=colour)
            if rows["estimate"].isna().all():
                style.nothing_to_show(axes, "no estimate")
        left, right = lower.subplots(1, 2, width_ratios=[3, 2])
        rows = (
            corrected[corrected["dataset"] == dataset]
            .set_index("term")
            .reindex(list(CORRECTED_TERMS))
        )
        draw_weights(left, list(CORRECTED_TERMS.values()), rows, colour)
        left.set(title=f"Corrected regression{singular(rows)}", xlabel="Weight (log odds)")
        rows = slowing[slowing["dataset"] == dataset]
        marks.forest(
            right, ["Rare − common"], rows["estimate"], rows["ci_low"], rows["ci_high"], colour
        )
        right.set(title="Slowing after rare transitions", xlabel="Second response time (ms)")
    caption = (
        "Above: the weight of each earlier trial's choice and outcome on the first choice. Below "
        "left: the stay regression, corrected for having chosen the better option. Below right: "
        "how much slower the second choice is after a rare transition. All with 95% intervals."
    )
    yield Figure(
        "better_regressions", "Lagged and corrected regressions, and slowing", figure, caption
    )
    yield Table(
        "lagged_regression", "Lagged regression", lagged, shown=_shown(lagged, ["term", "lag"])
    )
    flags = corrected.dropna(subset="flag").drop_duplicates("dataset")
    caption = " ".join(f"{row['dataset']}: {row['flag']}" for _, row in flags.iterrows())
    yield Table(
        "corrected_regression",
        "Corrected stay regression",
        corrected,
        caption,
        shown_regression(corrected),
    )
    caption = "Second-stage response times in ms; the estimate is rare minus common."
    yield Table(
        "slowing",
        "Slowing after rare transitions",
        slowing,
        caption,
        _shown(slowing, ["n", "common", "rare"]),
    )
    yield Method(
        f"First choices were also regressed on the preceding {count(lags, 'trial')} (Miller et "
        "al., 2016), pooling subjects, with standard errors clustered by subject; the stay "
        "regression was repeated with a term for having chosen the better option (Akam et al., "
        "2015); and second-stage response times were compared between rare and common "
        "transitions, where the data allowed.",
        [references.MILLER, references.AKAM],
    )
