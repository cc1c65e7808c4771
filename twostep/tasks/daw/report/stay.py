"""Table 2 and Figure 2: how reward and transition bear on repeating the first choice."""

from collections.abc import Iterator

import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from twostep.analysis.classical import Z_95
from twostep.analysis.influence import notable
from twostep.analysis.verdicts import listed
from twostep.layout import Data
from twostep.report import marks, style
from twostep.report.cells import count, estimate, estimates, number, p_value
from twostep.report.covariates import influential
from twostep.report.items import Figure, Item, Method, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.layout import STAY_INFLUENCE, STAY_REGRESSION, STAY_SUBJECTS
from twostep.tasks.daw.report import references
from twostep.tasks.daw.stay.pairs import CELLS, TERMS, WINDOW

SCORES = {"mf_diff": "Model-free\n(MF)", "mb_diff": "Model-based\n(MB)"}
MEANINGS = {
    "intercept": "Overall staying",
    "reward": "Reward",
    "transition": "Transition",
    "reward:transition": "Reward × transition",
}
PLACES = np.array([0, 1, 2.4, 3.4])  # of the four cells, in pairs by reward
SCORE_PLACES = np.array([0, 1.4])


def stay_panels(
    results: Results, datasets: list[str]
) -> tuple[matplotlib.figure.Figure, list[list[Axes]]]:
    """For each data set, a panel for the four stay probabilities and one for the two scores."""
    figure, blocks = marks.blocks([2.3] * len(datasets))
    rows: list[list[Axes]] = []
    for block, dataset in zip(blocks, datasets, strict=True):
        title = style.dataset_label(results, dataset)
        cells, scores = marks.block_panels(block, title, 2, 2, width_ratios=[5, 3])
        cells.set_xticks(PLACES, [name.capitalize().replace("_", ",\n") for name in CELLS])
        cells.set(ylabel="Stay probability", xlim=(-0.7, 4.1), ylim=(0, 1.02))
        scores.set_xticks(SCORE_PLACES, list(SCORES.values()))
        scores.set(ylabel="Difference score", xlim=(-0.8, 2.2))
        marks.zero_line(scores)
        if rows:
            scores.sharey(rows[0][1])
        rows.append([cells, scores])
    return figure, rows


def draw_bars(
    cells: Axes, scores: Axes, means: pd.Series, colour: str, strength: float = 1
) -> None:
    """Bars after rare transitions are paler."""
    faces = [to_rgba(colour, strength * (0.45 if "rare" in cell else 1)) for cell in CELLS]
    cells.bar(PLACES, means[list(CELLS)], 0.85, color=faces)
    scores.bar(SCORE_PLACES, means[list(SCORES)], 0.85, color=to_rgba(colour, strength))


def _means(results: Results, dataset: str) -> pd.DataFrame:
    subjects = results.table(dataset, STAY_SUBJECTS)[[*CELLS, *SCORES]].astype(float)
    table = pd.DataFrame({"mean": subjects.mean(), "se": subjects.sem(), "n": subjects.count()})
    return table.rename_axis("measure").reset_index().assign(dataset=dataset)


def shown_regression(table: pd.DataFrame) -> pd.DataFrame:
    table = table.dropna(subset=["estimate", "boundary_estimate"], how="all")
    shown = table[["dataset", "term"]]
    if table["estimate"].notna().any():
        shown = shown.assign(**{"estimate [95% CI]": estimates(table, "estimate", "ci")})
        shown[["se", "z", "p"]] = table[["se", "z", "p"]]
    if singular(table):
        shown["singular fit: estimate"] = table["boundary_estimate"]
        shown["singular fit: SE"] = table["boundary_se"]
    return shown


def singular(table: pd.DataFrame) -> str:
    return ", singular fit" if table["boundary_estimate"].notna().any() else ""


def draw_weights(axes: Axes, labels: list[str], rows: pd.DataFrame, colour: str) -> None:
    """A singular fit has only boundary estimates, which are drawn in grey."""
    if singular(rows):
        centre, margin = rows["boundary_estimate"], Z_95 * rows["boundary_se"]
        marks.forest(axes, labels, centre, centre - margin, centre + margin, style.GREY)
    else:
        marks.forest(axes, labels, rows["estimate"], rows["ci_low"], rows["ci_high"], colour)


def _weight(row: pd.Series) -> str:
    if pd.notna(row["boundary_estimate"]):
        return f"{number(row['boundary_estimate'], 2)} (SE {number(row['boundary_se'], 2)})"
    p = p_value(row["p"])
    return (
        f"{estimate(row['estimate'], row['ci_low'], row['ci_high'])}, p "
        f"{p if '<' in p else '= ' + p}"
    )


def _flagged(dataset: str, rows: pd.DataFrame, findings: str) -> Verdict:
    """Findings, if the regression has any, and its flag, if it has one."""
    if pd.isna(flag := rows["flag"].iloc[0]):
        return Verdict(dataset, findings)
    opening = findings if singular(rows) else "The stay regression has no estimates."
    return Verdict(dataset, f"{opening} {flag}", warning=True)


def _regression_verdict(dataset: str, table: pd.DataFrame) -> Verdict:
    rows = table[table["dataset"] == dataset]
    reward, interaction = (_weight(rows.iloc[TERMS.index(t)]) for t in ("reward", TERMS[-1]))
    findings = (
        f"The weight of reward, the model-free signature, is {reward}; that of reward × "
        f"transition, the model-based signature, is {interaction}."
    )
    return _flagged(dataset, rows, findings)


def regression(results: Results, section: Section) -> Iterator[Item]:
    table = results.stacked(section.datasets, STAY_REGRESSION)
    for dataset in section.datasets:
        yield _regression_verdict(dataset, table)
    caption = (
        "Log odds of repeating the first choice, by the previous trial's reward (+1 or −1) and "
        "transition (+1 common, −1 rare), from a mixed logistic regression with Wald intervals."
    )
    yield Table(section.tables[0], "Stay regression", table, caption, shown_regression(table))
    version = results.record["versions"]["glmm"]
    yield Method(
        "Repeating the first choice on consecutive trials was regressed on the earlier trial's "
        "reward and transition (each coded ±1) and their interaction, in a logistic model with "
        "correlated random effects of every term by subject. It was fitted by maximum likelihood "
        f"with the Laplace approximation, in the Python package glmm {version}. Intervals and "
        "p-values are Wald's."
    )
    records = {dataset: results.json(dataset, Data.dataset) for dataset in section.datasets}
    if magnitudes := [
        name for name, record in records.items() if record["reward_kind"] == "magnitude"
    ]:
        yield Method(
            f"In {listed(magnitudes)}, a trial counted as rewarded if it paid more than the mean "
            f"of the preceding {WINDOW} outcomes."
        )


def stay(results: Results, section: Section) -> Iterator[Item]:
    yield from regression(results, section)
    table = pd.concat([_means(results, dataset) for dataset in section.datasets], ignore_index=True)
    figure, panels = stay_panels(results, section.datasets)
    for (cells, scores), dataset in zip(panels, section.datasets, strict=True):
        rows = table[table["dataset"] == dataset].set_index("measure")
        draw_bars(cells, scores, rows["mean"], style.colour(results, dataset))
        for axes, places, names in ((cells, PLACES, CELLS), (scores, SCORE_PLACES, SCORES)):
            mean, se = (rows.loc[list(names), column].to_numpy() for column in ("mean", "se"))
            axes.vlines(places, mean - se, mean + se, color=style.INK)
            for place in places[np.isnan(mean)]:
                axes.text(place, 0.04, "no data", ha="center", transform=axes.get_xaxis_transform())
        flags = results.table(dataset, STAY_SUBJECTS)["flag"].value_counts()
        if not flags.empty:
            reasons = listed([f"{flag}: {size}" for flag, size in flags.items()])
            yield Text(
                f"In {style.dataset_label(results, dataset)}, the regression weights of "
                f"{count(int(flags.sum()), 'subject')} taken alone are blank ({reasons}). They "
                "still enter the group regression, and each mean for which they have trials."
            )
    caption = (
        "Left: how often the first choice is repeated, by the previous trial's outcome. Right: the "
        "effects of reward (MF) and of reward × transition (MB), as sums and differences of the "
        "four probabilities. Means over subjects ± 1 standard error."
    )
    yield Figure("figure2", "Stay probabilities and difference scores", figure, caption)
    table = table[["dataset", "measure", "mean", "se", "n"]]
    yield Table("stay_probabilities", "Means behind Figure 2", table)
    yield Method(
        "Model-free and model-based difference scores were computed from each subject's four stay "
        "probabilities (Eppinger et al., 2013).",
        [references.EPPINGER],
    )


def _covariate_rows(results: Results, dataset: str) -> pd.DataFrame:
    """The regression's terms with a covariate, each with its trial-level term and its label."""
    labels = style.effect_labels(results.json(dataset, Data.dataset)["covariates"])
    table = results.table(dataset, STAY_REGRESSION).iloc[len(TERMS) :]
    # Each design column has one row per trial-level term; a user's name may itself hold a colon.
    return table.assign(
        on=list(TERMS) * len(labels), effect=np.repeat(list(labels.values()), len(TERMS))
    )


def _influence(results: Results, dataset: str, terms: pd.DataFrame) -> Iterator[Item]:
    rows = notable(results.table(dataset, STAY_INFLUENCE), ["term"])
    if terms[["estimate", "boundary_estimate"]].notna().any(axis=None):
        rows = rows.merge(terms[["term", "on", "effect"]], on="term")
        rows["effect"] = [
            f"{MEANINGS[on].lower()} ({e})" for on, e in rows[["on", "effect"]].to_numpy()
        ]
        doubt = "Some of these fits are singular, so their intervals are only rough."
        doubt *= bool(rows[["singular", "singular_without"]].any(axis=None))
        yield from influential(results, dataset, rows, STAY_INFLUENCE, doubt)


def covariates(results: Results, section: Section) -> Iterator[Item]:
    tables = {dataset: _covariate_rows(results, dataset) for dataset in section.datasets}
    figure, blocks = marks.blocks(
        [0.5 + marks.forest_height(list(t["effect"].unique())) for t in tables.values()]
    )
    for block, (dataset, table) in zip(blocks, tables.items(), strict=True):
        heading = style.dataset_label(results, dataset) + singular(table)
        panels = marks.block_panels(block, heading, len(TERMS), len(TERMS), sharey=True)
        block.supxlabel("Change in the weight (log odds)", size=8)
        for axes, term in zip(panels, TERMS, strict=True):
            rows, colour = table[table["on"] == term], style.colour(results, dataset)
            draw_weights(axes, list(rows["effect"]), rows, colour)
            axes.set_title(MEANINGS[term])
        effects = [
            f"{row['effect']}, {_weight(row)}"
            for _, row in table[table["on"] == TERMS[-1]].iterrows()
        ]
        findings = f"Effects on the reward × transition weight: {'; '.join(effects)}."
        yield _flagged(dataset, table, findings)
        yield from _influence(results, dataset, table)
    caption = (
        "Change in each weight of the stay regression (log odds) for one SD of a numeric "
        "covariate, or between two groups, with its 95% interval. A point is filled where the "
        "interval excludes 0. The intervals are not adjusted for their number."
    )
    yield Figure("stay_covariates", "Effects on the stay regression", figure, caption)
    yield Method(
        "Subject covariates, centred and if numeric z-scored, interacted with every term. Each "
        "subject's influence on these effects was approximated, and the regression was refitted "
        "without any subject who might have changed one."
    )
