"""Our figures beside those of the paper's Supplementary Information."""

from collections.abc import Iterator

import pandas as pd

from twostep.analysis.verdicts import listed
from twostep.layout import Data
from twostep.report.cells import number
from twostep.report.items import Item, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.arbitration.catalogue import is_arbitrated
from twostep.tasks.arbitration.layout import STARTING_LIKELIHOOD, Behaviour, Weight
from twostep.tasks.arbitration.report.shared import p_text

# Source, quantity, published, ours, agrees.
type Row = tuple[str, str, str, str, bool]

PUBLISHED_OPTIMALITY_F = (38.655, 31.546, 21.159)
PUBLISHED_WEIGHT_F = (30.459, 134.796, 4.803)
PUBLISHED_SWITCHING_P = "1.2e-04"
COLUMNS = ["source", "quantity", "published", "ours", "agrees"]


def _f_values(
    source: str, anova: pd.DataFrame, measure: str, f: tuple[float, ...]
) -> Iterator[Row]:
    rows = anova[anova["measure"] == measure]
    for effect, ours, published in zip(rows["effect"], rows["F"], f, strict=True):
        same = number(ours, 3) == number(published, 3)
        yield source, f"{measure}: F of {effect}", number(published, 3), number(ours, 3), same


def _p_values(source: str, anova: pd.DataFrame, claims: list[str]) -> Iterator[Row]:
    rows = anova[anova["measure"] == "switching"]
    for effect, p, claim in zip(rows["effect"], rows["p"], claims, strict=True):
        same = claim in (p_text(p), f"p = {p:.3f}")
        yield source, f"switching: {effect}", claim, f"p = {p:.2g}", same


def _behaviour(results: Results, dataset: str) -> Iterator[Row]:
    anova = results.table(dataset, Behaviour.anova)
    tests = results.table(dataset, Behaviour.t_tests).set_index("test").to_dict("index")
    yield from _f_values("Table 3", anova, "optimality", PUBLISHED_OPTIMALITY_F)
    ours = f"{tests['switching_by_goal_change']['p']:.1e}"
    quantity = "switching by goal change: p"
    yield "Figure 2A", quantity, PUBLISHED_SWITCHING_P, ours, ours == PUBLISHED_SWITCHING_P
    yield from _p_values("Figure 2B", anova, ["p < 0.001"] * 3)
    earning = tests["earning_by_uncertainty"]
    lower = earning["estimate"] < 0 and earning["p"] < 0.001
    quantity = "earning ratio falls with uncertainty"
    yield "Figure 2B, legend", quantity, "p < 0.001", f"p = {earning['p']:.2g}", lower
    slope = tests["switching_slope"]
    quantity, ours = "subjects whose switches are the less optimal", str(slope["negative"])
    yield "Figure 2D", quantity, "0", ours, ours == "0"


def _weight(results: Results, dataset: str) -> Iterator[Row]:
    anova = results.table(dataset, Weight.switching_anova)
    yield from _p_values("Figure 2C", anova, ["p < 0.001", "p < 0.001", "p = 0.001"])
    anova = results.table(dataset, Weight.anova)
    yield from _f_values("Table 4", anova, "weight_mb", PUBLISHED_WEIGHT_F)


def replication(results: Results, section: Section) -> Iterator[Item]:
    rows, fits, study = [], [], results.study
    for dataset in section.datasets:
        if not results.json(dataset, Data.dataset)["published_sample"]:
            yield Text(f"{dataset} is not the paper's sample of 24, so it is not set beside it.")
            continue
        own = list(_behaviour(results, dataset))
        failing = [source for source, *_, agrees in own if not agrees]
        text = (
            f"{len(own) - len(failing)} of the {len(own)} published behavioural figures that were "
            "checked come out as printed."
        )
        if failing:
            text += f" The others are in Supplementary {listed(dict.fromkeys(failing))}."
        yield Verdict(dataset, text)
        if any(is_arbitrated(study.models[model]) for _, model in results.focal_fits([dataset])):
            fits += results.focal_fits([dataset])
            own += _weight(results, dataset)
        rows += [(dataset, *row) for row in own]
        if study.models_of(dataset):
            nll = results.table(dataset, STARTING_LIKELIHOOD).sum(numeric_only=True)
            yield Text(
                f"At the authors' starting values, the negative log-likelihood of {dataset} under "
                f"the arbitration model is {number(nll['nll_replication'], 2)} in replication mode "
                f"and {number(nll['nll_corrected'], 2)} corrected."
            )
    table = pd.DataFrame(rows, columns=["dataset", *COLUMNS])
    caption = (
        "Sources are in the paper's Supplementary Information. "
        "Figure 2C and Table 4 rest on the authors' estimates, which are not public, so only "
        "their pattern can recur. The unit of analysis behind Figure 2D is not known."
    )
    shown = table.rename(columns={"agrees": "as printed"})
    yield Table("replication", "Published and recomputed", table, caption, shown, fits)
