"""Tables 3, 6 and 7 and Figure 3: the Q-learners, and the size of the exploration bonus."""

from collections.abc import Iterator

import pandas as pd

from twostep.analysis.comparison import by_stage
from twostep.layout import Comparison, Data, Scores, fit_folder
from twostep.report import comparison
from twostep.report.cells import number, spread, with_decimals
from twostep.report.items import Figure, Item, Table
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.layout import BONUS_RATIO
from twostep.tasks.daw.outline import q_learners

PHIS = (0.05, 0.1, 0.15)
# The first choice, and the bandit counters of the two options in states A and B.
WORKED = ((1, (2, 3), (0, 1)), (2, (2, 3), (0, 1)), (1, (0, 1), (2, 3)), (2, (0, 1), (2, 3)))


def among(results: Results, dataset: str, models: list[str]) -> pd.DataFrame:
    """Cross-validation of some models, relative to the best of those."""
    loos = {model: results.table(fit_folder(dataset, model), Scores.loo) for model in models}
    return by_stage(loos).reset_index()


def among_q_learners(results: Results, section: Section) -> Iterator[Item]:
    tables = {
        dataset: among(results, dataset, q_learners(results.study, dataset)).merge(
            results.table(dataset, Comparison.table)[["model", "parameters", "grade", "waic"]]
        )
        for dataset in section.datasets
    }
    table = pd.concat(tables, names=["dataset"]).reset_index("dataset").reset_index(drop=True)
    fits = list(zip(table["dataset"], table["model"], strict=True))
    caption = f"{comparison.DIFFERENCES} {comparison.WAIC}"
    drawing = comparison.comparison_figure(results, table)
    yield Figure("figure3", "Comparison of the Q-learners", drawing, caption, fits)
    caption = "Differences are from the best Q-learner, with standard errors clustered by subject."
    shown = comparison.shown_comparison(table)
    yield Table("table3", "Cross-validation of the Q-learners", table, caption, shown)
    yield comparison.stage_table(table)


def worked_table(probability: float) -> pd.DataFrame:
    rows = []
    for choice, state_a, state_b in WORKED:
        to_a = probability if choice == 1 else 1 - probability
        bonus = to_a * sum(state_a) + (1 - to_a) * sum(state_b)
        case = {"choice1": choice, "counters_a": str(state_a), "counters_b": str(state_b)}
        rows += [case | {"phi": phi, "bonus": round(phi * bonus, 12)} for phi in PHIS]
    return pd.DataFrame(rows)


def worked_bonuses(results: Results, section: Section) -> Iterator[Item]:
    tables = []
    for dataset in section.datasets:
        probability = results.json(dataset, Data.dataset)["transition_probability"]
        tables.append(worked_table(probability))
        tables[-1].insert(0, "transition_probability", probability)
        tables[-1].insert(0, "dataset", dataset)
    table = pd.concat(tables, ignore_index=True)
    keys = {
        "transition_probability": "p(common)",
        "choice1": "first choice",
        "counters_a": "counters in A",
        "counters_b": "counters in B",
    }
    cases = table.groupby(list(keys), sort=False)
    shown = pd.DataFrame(
        dict(zip(keys.values(), case, strict=True))
        | {f"phi = {phi}": number(bonus, 3) for phi, bonus in rows[["phi", "bonus"]].to_numpy()}
        for case, rows in cases
    )
    caption = (
        "Arithmetic, not data: phi times the sum of each state's counters, weighted by the chance "
        "of reaching that state. An option's counter is the number of other options chosen since "
        "it last was. The last two cases follow Equation 18 of Brands, Mathar & Peters, and "
        "differ from the values that they print."
    )
    yield Table("table6", "Worked bandit bonuses", table, caption, shown)


def bonus_ratio(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    table = pd.DataFrame(
        {"dataset": dataset, "model": model} | spread(results.table(dataset, BONUS_RATIO)["ratio"])
        for dataset, model in fits
    )[["dataset", "model", "n", "q25", "median", "q75"]]
    caption = (
        "Quartiles over subjects of phi × bonus divided by beta_mb × model-based value, averaged "
        "over trials and both first choices. The ratio is unstable where beta_mb is near 0."
    )
    shown = with_decimals(table, 3)
    yield Table("table7", "The bonus as a share of model-based value", table, caption, shown, fits)
