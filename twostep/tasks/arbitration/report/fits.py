"""The focal fit's estimates for each subject, and the regressors that follow from them."""

from collections.abc import Iterator

import pandas as pd

from twostep.analysis.verdicts import listed
from twostep.equations.model import Model
from twostep.layout import FitFile, fit_folder
from twostep.report.cells import number
from twostep.report.items import Item, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.arbitration.catalogue import is_replication
from twostep.tasks.arbitration.events import EVENTS, MODULATORS
from twostep.tasks.arbitration.layout import EVENTS_FOLDER


def crowded_bounds(subjects: pd.DataFrame, model: Model) -> list[str]:
    """Where half the subjects or more lie within a tenth of a parameter's range from one bound."""
    found = []
    for parameter in model.free:
        bounds, values = parameter.bounds or (), subjects[parameter.name]
        for bound in bounds:
            near = ((values - bound).abs() < 0.1 * (max(bounds) - min(bounds))).sum()
            if 2 * near >= len(values):
                found.append(f"{parameter.name} = {bound:g} ({near} of {len(values)} subjects)")
    return found


def estimates(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    tables = {}
    for dataset, model in fits:
        subjects = results.table(fit_folder(dataset, model), FitFile.subjects)
        tables[dataset, model] = subjects[["subject", *results.study.models[model].names]]
        if crowded := crowded_bounds(subjects, results.study.models[model]):
            text = (
                f"Estimates under {model} crowd against the bound {listed(crowded)}. A comparison "
                "of models may then turn on the bounds: repeat it with wider `bounds`."
            )
            yield Verdict(dataset, text, [(dataset, model)], warning=True)
    table = pd.concat(tables, names=["dataset", "model"]).reset_index(["dataset", "model"])
    digits = {name: [number(x, 3) for x in table[name]] for name in table.columns[3:]}
    caption = (
        "Posterior means, which are drawn toward the group. The counterpart of the paper's "
        "Supplementary Table 1, whose subjects were fitted one by one."
    )
    shown = table.assign(**digits)
    yield Table("subject_estimates", "Parameters of each subject", table, caption, shown, fits)


def regressors(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    for dataset, model in fits:
        count = len(list(results.path(dataset, EVENTS_FOLDER).rglob("*_events.tsv")))
        yield Text(f"{dataset}/events holds {count:,} BIDS events files, from the fit of {model}.")
        if is_replication(results.study.models[model]):
            text = "In replication mode, the values at the second state hold the coming reward."
            yield Text(text, warning=True)
    yield Text(
        "Onsets count from the zero of the task's session clock. Check that this is your first "
        "scan before you use them.",
        warning=True,
    )
    rows = [(name, meaning, "") for name, meaning in EVENTS.items()]
    rows += [(name, meaning, ", ".join(at)) for name, (meaning, at) in MODULATORS.items()]
    table = pd.DataFrame(rows, columns=["trial_type", "meaning", "modulates"])
    caption = (
        "Modulators are centred over each run, and not orthogonalised. The weighted value q nearly "
        "follows from q_mb and q_mf, so keep only the rows that your design needs. A model with a "
        "fixed weight has no reliabilities."
    )
    yield Table(None, "What the events files hold", table, caption, fits=fits)
