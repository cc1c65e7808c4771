"""How far a fit can be trusted: good, usable with caution, or failed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from twostep.fitting.grades import CAUTION, FAILED, GOOD, worst_grade
from twostep.fitting.posterior import Array, Posterior
from twostep.fitting.summary import convergence, group_table


@dataclass(frozen=True)
class Graded:
    posterior: Posterior
    group: pd.DataFrame  # group_table(), its `mcse` holding all of the method's Monte Carlo error
    subjects: pd.DataFrame  # the method's checks of each subject
    diagnostics: dict[str, Any]

    @property
    def grade(self) -> str:
        return str(self.diagnostics["grade"])


def _judge(value: float, good: float, usable: float) -> str:
    """The grade of a value that should be small. One that could not be computed fails."""
    return GOOD if value <= good else CAUTION if value <= usable else FAILED


def _diagnostics(
    method: str, table: pd.DataFrame, checks: list[tuple[str, str]], remedy: str, **figures: Any
) -> dict[str, Any]:
    """`table` has the R-hat and ESS that count; each further check is a grade and a sentence."""
    rhat, ess = table["rhat"].fillna(np.inf), table["ess"].fillna(0)
    names = table["quantity"].str.replace("group_", "group ") + ", " + table["parameter"]
    least_mixed, scarcest = names.to_numpy()[[rhat.argmax(), ess.argmin()]]
    checks = [
        (
            _judge(rhat.max(), 1.01, 1.1),
            f"The chains differ: R-hat is {rhat.max():.3f} ({least_mixed}); "
            "1.01 or less is good, and above 1.1 fails.",
        ),
        (
            GOOD if ess.min() >= 400 else CAUTION,
            f"The draws are worth only {ess.min():.0f} independent ones ({scarcest}); "
            "400 or more is good.",
        ),
        *checks,
    ]
    grade = worst_grade(grade for grade, _ in checks)
    return {
        "method": method,
        "grade": grade,
        "findings": [sentence for grade, sentence in checks if grade != GOOD],
        "remedy": "" if grade == GOOD else remedy,
        "max_rhat": min(rhat.max(), 1e6),
        "min_ess": ess.min(),
        **figures,
    }


def grade_nuts(posterior: Posterior) -> Graded:
    group = group_table(posterior)
    by_subject = pd.concat(
        convergence(posterior.theta[:, :, i].astype(float)).assign(
            subject=subject, quantity=f"subject {subject}", parameter=posterior.parameters
        )
        for i, subject in enumerate(posterior.subjects)
    )
    diverging = posterior.stats["diverging"]
    check = (
        _judge(float(diverging.mean()), 0, 0.02),
        f"{diverging.sum()} of {diverging.size} draws diverged; none is good, and above 2% fails.",
    )
    remedy = (
        "Raise `nuts.warmup` and `nuts.draws`, and against divergences `nuts.adapt_delta`. Chains "
        "that stay apart for a subject have found different modes: use `method: importance`."
    )
    everything = pd.concat([group, by_subject], ignore_index=True)
    diagnostics = _diagnostics("nuts", everything, [check], remedy, divergences=diverging.sum())
    subjects = by_subject.groupby("subject", sort=False).agg({"ess": "min", "rhat": "max"})
    return Graded(posterior, group, subjects.reset_index(), diagnostics)


def grade_importance(posterior: Posterior, subjects: pd.DataFrame, error: Array) -> Graded:
    """Half of the chains come from each replicate, so R-hat also compares the replicates."""
    group = group_table(posterior)
    group["mcse"] = np.hypot(group["mcse"], error)
    relative_error = float((group["mcse"] / group["sd"]).fillna(np.inf).max())
    heavy_tailed = ~(subjects["pareto_k"] <= 0.7) & (subjects["ess"] < 1000)
    unsettled = ~(subjects["ess"] >= 100) | ~(subjects["disagreement"] < 5)
    doubtful = subjects["subject"][heavy_tailed | unsettled]
    checks = [
        (
            _judge(relative_error, 0.2, 0.75),
            f"The Monte Carlo error of a group parameter is {relative_error:.2f} of its posterior "
            "SD; 0.2 or less is good, and above 0.75 fails.",
        ),
        (
            FAILED
            if unsettled.sum() > max(1, 0.05 * len(subjects))
            else _judge(len(doubtful), 0, np.inf),
            f"The draws of {len(doubtful)} of {len(subjects)} subjects are too few, too unevenly "
            f"weighted, or differ between the two replicates: {', '.join(doubtful[:5])}"
            f"{' and others' if len(doubtful) > 5 else ''}.",
        ),
    ]
    remedy = "Double `importance.ess` and `importance.draws`, and again if that is not enough."
    diagnostics = _diagnostics(
        "importance",
        group,
        checks,
        remedy,
        max_relative_mcse=min(relative_error, 1e6),
        min_subject_ess=subjects["ess"].min(),
        max_pareto_k=subjects["pareto_k"].max(),
        max_disagreement=subjects["disagreement"].max(),
        doubtful_subjects=len(doubtful),
    )
    return Graded(posterior, group, subjects, diagnostics)
