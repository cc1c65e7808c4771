"""Whether a model reproduces people's staying, and how often it predicts their first choices."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from twostep.analysis.verdicts import listed
from twostep.tasks.daw.checks.predictions import KINDS, Block, beside, missed
from twostep.tasks.daw.stay.pairs import CELLS, CODING, TERMS, Counts
from twostep.tasks.daw.stay.regression import mixed_logistic
from twostep.tasks.daw.stay.scores import STAY_SCORES, scores

MEASURES = {
    **{cell: f"staying after {cell.replace('_', ' ')} trials" for cell in CELLS},
    **STAY_SCORES,
}
REGRESSION_COLUMNS = ["term", "estimate", "se", "flag", "boundary_estimate", "boundary_se"]


class StayCheck(NamedTuple):
    stay: pd.DataFrame
    accuracy: pd.DataFrame
    regression: pd.DataFrame


def _totals(counts: Counts) -> np.ndarray:
    """Each measure's sum over subjects, and the number of subjects who have it."""
    measures = scores(counts)
    values = np.stack([measures[name] for name in MEASURES], axis=-1)
    return np.array([np.nansum(values, axis=-2), np.isfinite(values).sum(axis=-2)])


def _means(totals: list[np.ndarray]) -> np.ndarray:
    total, subjects = np.sum(totals, axis=0)
    means: np.ndarray = total / np.where(subjects > 0, subjects, np.nan)
    return means


def accuracy(block: Block) -> pd.DataFrame:
    """The share of drawn first choices that match, beside an agent that has only stickiness.

    That agent repeats the last kept choice as often as the subject does, and is scored in the same
    way: by the chance that its drawn choice matches.
    """
    sequence, choice = block.sequence, block.observed.choice
    follows = sequence.position > 0
    repeats = pd.Series(choice == np.roll(choice, 1)).where(follows).astype(float)
    rate = repeats.groupby(sequence.subject).transform("mean")
    per_trial = pd.DataFrame(
        {
            "accuracy": (block.predicted["one_step"].choice == choice).mean(axis=0),
            "baseline": np.where(follows, np.where(repeats == 1, rate, 1 - rate), 0.5),
        }
    )
    table = per_trial.groupby(sequence.subject).mean()
    table.insert(0, "subject", sequence.subjects)
    return table


def _regressions(first: dict[str, list[Counts]], covariates: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for kind, blocks in first.items():
        stays, pairs = (np.concatenate(parts, axis=1) for parts in zip(*blocks, strict=True))
        for number, counts in enumerate(map(Counts, stays, pairs), start=1):
            table = mixed_logistic(counts, CODING, TERMS, covariates)[REGRESSION_COLUMNS]
            rows += [(kind, number, *row) for row in table.itertuples(index=False)]
    return pd.DataFrame(rows, columns=["kind", "simulation", *REGRESSION_COLUMNS])


def check_stay(blocks: Iterable[Block], covariates: pd.DataFrame, regressions: int) -> StayCheck:
    """Reduce each block as it comes. `covariates` has a row per subject, in the blocks' order."""
    observed, accuracies = [], []
    totals: dict[str, list[np.ndarray]] = {kind: [] for kind in KINDS}
    first: dict[str, list[Counts]] = {kind: [] for kind in KINDS}
    for block in blocks:
        observed.append(_totals(block.sequence.count(block.observed, block.observed.choice)))
        accuracies.append(accuracy(block))
        for kind, prediction in block.predicted.items():
            counts = block.sequence.count(*prediction)
            totals[kind].append(_totals(counts))
            first[kind].append(Counts(*(each[:regressions].copy() for each in counts)))
    tables = [
        beside(_means(observed), _means(totals[kind])).set_axis(list(MEASURES)) for kind in KINDS
    ]
    stay = pd.concat(tables, keys=list(KINDS), names=["kind", "measure"]).reset_index()
    return StayCheck(stay, pd.concat(accuracies), _regressions(first, covariates))


def _kind_findings(opening: str, table: pd.DataFrame) -> list[str]:
    overall, outside = table.loc["stay"], list(missed(table).index)
    if table["mean"].isna().all():
        return [f"{opening}, there are no pairs of consecutive trials to check."]
    direction = "under-predicts" if overall["mean"] < overall["observed"] else "over-predicts"
    found = [
        f"{opening}, the model {direction if 'stay' in outside else 'reproduces'} overall staying "
        f"({overall['mean']:.1%} simulated, {overall['observed']:.1%} observed)."
    ]
    if others := [MEASURES[name] for name in outside if name != "stay"]:
        found.append(f"Its 95% intervals miss {listed(others)}.")
    else:
        found.append("Its 95% intervals miss none of the other stay measures.")
    if blank := [MEASURES[name] for name in table.index[table["mean"].isna()]]:
        found.append(f"There are too few trials to check {listed(blank)}.")
    return found


def findings(check: StayCheck) -> list[str]:
    found = []
    for kind, opening in KINDS.items():
        rows = check.stay[check.stay["kind"] == kind]
        found += _kind_findings(opening, rows.set_index("measure"))
    model, baseline = check.accuracy["accuracy"], check.accuracy["baseline"]
    return [
        *found,
        f"First choices drawn one step ahead match {model.mean():.1%} of the observed ones, where "
        f"stickiness alone would match {baseline.mean():.1%}; the model does better than that for "
        f"{(model > baseline).sum()} of {len(model)} subjects.",
    ]


def schedule_note(has_schedule: bool) -> str:
    if has_schedule:
        return "Free-running agents played each subject's own reward schedule."
    return (
        "The data hold no reward schedule, so free-running agents played generated random walks. "
        "A misfit of that kind may come from the walks rather than the model."
    )
