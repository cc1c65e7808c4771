"""How far a fit can be trusted: good, usable with caution, or failed."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from twostep.fitting.grades import CAUTION, FAILED, GOOD, worst_grade
from twostep.fitting.posterior import Array, Posterior
from twostep.fitting.summary import convergence, correlation_table, group_table

GOOD_RHAT, USABLE_RHAT, GOOD_ESS = 1.01, 1.1, 400
SUBJECT_RHAT, SUBJECT_ESS = 1.05, 100  # under `method: mcmc`
_SD_SLACK = 3  # the variance of a squared z-score: 2 if it is Normal, and more in a long tail

type Check = tuple[str, str]  # a grade, and what to say unless it is good


@dataclass(frozen=True)
class Diagnostics:
    method: str
    grade: str
    findings: list[str]
    remedy: str
    max_rhat: float
    min_ess: float
    figures: dict[str, float] = field(default_factory=dict)  # the method's own


@dataclass(frozen=True)
class Graded:
    posterior: Posterior
    group: pd.DataFrame
    correlations: pd.DataFrame
    subjects: pd.DataFrame  # each subject's least ESS and largest R-hat
    diagnostics: Diagnostics

    @property
    def grade(self) -> str:
        return self.diagnostics.grade


def _judge(value: float, good: float, usable: float) -> str:
    """The grade of a value that should be small. One that could not be computed fails."""
    return GOOD if value <= good else CAUTION if value <= usable else FAILED


def _graded(
    posterior: Posterior,
    subjects: pd.DataFrame,
    method: str,
    check: Check,
    remedy: str,
    **figures: Any,
) -> Graded:
    group, correlations = group_table(posterior), correlation_table(posterior)
    named = [
        group.assign(
            name=group["quantity"].str.replace("group_", "group ") + ", " + group["parameter"]
        ),
        correlations.assign(
            name="correlation of " + correlations["x"] + " and " + correlations["y"]
        ),
        *([subjects.assign(name="subject " + subjects["subject"])] if method == "nuts" else []),
    ]
    table = pd.concat([each for each in named if len(each)], ignore_index=True)
    rhat, ess = table["rhat"].fillna(np.inf), table["ess"].fillna(0)
    checks = [
        (
            _judge(rhat.max(), GOOD_RHAT, USABLE_RHAT),
            f"The chains differ: R-hat is {rhat.max():.3f} ({table['name'].iloc[rhat.argmax()]}); "
            f"{GOOD_RHAT} or less is good, and above {USABLE_RHAT} fails.",
        ),
        (
            GOOD if ess.min() >= GOOD_ESS else CAUTION,
            f"The draws are worth only {ess.min():.0f} independent ones "
            f"({table['name'].iloc[ess.argmin()]}); {GOOD_ESS} or more is good.",
        ),
        check,
    ]
    grade = worst_grade(grade for grade, _ in checks)
    findings = [sentence for grade, sentence in checks if grade != GOOD]
    diagnostics = Diagnostics(
        method, grade, findings, remedy * (grade != GOOD), min(rhat.max(), 1e6), ess.min(), figures
    )
    return Graded(posterior, group, correlations, subjects, diagnostics)


def grade_nuts(posterior: Posterior) -> Graded:
    each = [convergence(theta.astype(float)) for theta in np.moveaxis(posterior.theta, 2, 0)]
    worst = [(table["ess"].min(skipna=False), table["rhat"].max(skipna=False)) for table in each]
    subjects = pd.DataFrame(worst, pd.Index(posterior.subjects, name="subject"), ["ess", "rhat"])
    diverging = posterior.stats["diverging"]
    check = (
        _judge(float(diverging.mean()), 0, 0.02),
        f"{diverging.sum()} of {diverging.size} draws diverged; none is good, and above 2% fails.",
    )
    remedy = (
        "Raise `nuts.warmup` and `nuts.draws`, and against divergences `nuts.adapt_delta`. Chains "
        "that stay apart for a subject have found different modes: use `method: mcmc`."
    )
    return _graded(
        posterior, subjects.reset_index(), "nuts", check, remedy, divergences=diverging.sum()
    )


def _mixing(draws: Array, lanes: int) -> tuple[Array, Array]:
    """The ESS and R-hat of each quantity, from stored chains (chain, draw, quantity) made of lanes.

    Both rest on the means of the two halves of every lane, after rank-normalising. R-hat sets the
    early and the late half of each chain's lanes beside all others, so it sees a drift too.
    """
    chains, flat = len(draws), np.ascontiguousarray(draws.reshape(-1, draws.shape[2]).T)
    scores = np.empty(flat.shape)
    levels = ndtri((np.arange(flat.shape[1]) + 0.625) / (flat.shape[1] + 0.25))
    np.put_along_axis(scores, flat.argsort(axis=1), levels / levels.std(), axis=1)
    halves = np.array_split(scores.reshape(len(flat), chains, lanes // chains, -1), 2, axis=3)
    means = np.stack([half.mean(axis=3) for half in halves], axis=3)
    ess = np.minimum(2 * lanes / means.var(axis=(1, 2, 3), ddof=1), flat.shape[1])
    return ess, (1 - means.mean(axis=2).var(axis=(1, 2))) ** -0.5


def _subject_checks(posterior: Posterior, lanes: int) -> pd.DataFrame:
    each = [_mixing(theta, lanes) for theta in np.moveaxis(posterior.theta, 2, 0)]
    ess, rhat = np.array(each).swapaxes(0, 1)
    return pd.DataFrame({"subject": posterior.subjects, "ess": ess.min(1), "rhat": rhat.max(1)})


def _shortfall(ess: Any, rhat: Any, wanted: float, limit: float) -> Any:
    return np.nan_to_num(np.maximum(wanted / ess, (rhat - 1) / (limit - 1)), nan=np.inf)


def group_shortfall(posterior: Posterior, ess: int, lanes: int) -> float:
    """How many times as long the chains should be, for the group's parameters to have this ESS."""
    pairs = np.triu_indices(len(posterior.parameters), 1)
    correlations = [] if posterior.correlation is None else [posterior.correlation[:, :, *pairs]]
    coefficients = posterior.coefficients.reshape(*posterior.sd.shape[:2], -1)
    draws = np.dstack([coefficients, posterior.sd, *correlations])
    excess = (GOOD_RHAT - 1) * max(1, GOOD_ESS / ess)
    by_lanes = float(_shortfall(*_mixing(draws, lanes), ess, 1 + 2 * excess).max())
    # A lane that lingers in a long tail spoils a posterior SD, and ranks do not show it.
    squares = ((draws - draws.mean(axis=(0, 1))) / draws.std(axis=(0, 1))) ** 2
    spread = squares.reshape(lanes, -1, draws.shape[2]).mean(axis=1).var(axis=0, ddof=1).max()
    by_lanes = max(by_lanes, spread / lanes * ess / _SD_SLACK)
    if by_lanes > 1:  # the quicker checks
        return by_lanes
    table = convergence(draws)
    return float(_shortfall(table["ess"], table["rhat"], ess, 1 + excess).max())


def subject_shortfall(posterior: Posterior, ess: int, lanes: int) -> Array:
    table, ease = _subject_checks(posterior, lanes), max(1, GOOD_ESS / ess)
    limit = 1 + (SUBJECT_RHAT - 1) * ease
    return np.asarray(_shortfall(table["ess"], table["rhat"], SUBJECT_ESS / ease, limit))


def grade_mcmc(posterior: Posterior, lanes: int, sweeps: int) -> Graded:
    subjects = _subject_checks(posterior, lanes)
    short = _shortfall(subjects["ess"], subjects["rhat"], SUBJECT_ESS, SUBJECT_RHAT) > 1
    names, apart = list(subjects["subject"][short]), (subjects["rhat"] > USABLE_RHAT).sum()
    check = (
        FAILED if apart > max(1, 0.05 * len(subjects)) else CAUTION if names else GOOD,
        f"The chains of {len(names)} of {len(subjects)} subjects differ or move too slowly: "
        f"{', '.join(names[:5])}{' and others' if len(names) > 5 else ''}.",
    )
    remedy = (
        f"Set `mcmc.ess` to {GOOD_ESS} or more. If it is, the sampler has reached its limit, "
        "most often because these data cannot tell some parameters apart. Fix or tie one of them, "
        "or narrow its prior."
    )
    figures = {"min_subject_ess": subjects["ess"].min(), "doubtful_subjects": len(names)}
    return _graded(posterior, subjects, "mcmc", check, remedy, sweeps=sweeps, **figures)
