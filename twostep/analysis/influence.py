"""Whether an effect of a covariate rests on one person, in any model with effects per person.

Refitting without each person in turn would take quadratic time. So `screen` approximates all
those fits at once, and `influence` refits only without the few people who might matter.

A table of effects has a row for each, and the columns `estimate`, `se`, `ci_low` and `ci_high`.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from twostep.analysis.classical import Z_95

LARGE_SHIFT = 1.0  # standard errors
REAL_TURN = 0.5  # in estimate / SE; a conclusion that turns on less was on the edge anyway
WORTH_TRYING = 0.3  # well below both, because the screen holds the variance between people fixed
MOST_REFITS = 12
EFFECT = ["estimate", "se", "ci_low", "ci_high"]


class Finding(StrEnum):
    DECIDES = "decides"  # whether the interval holds 0 depends on this person
    MOVES = "moves"  # the conclusion stands, but the size depends on this person
    NEEDED = "needed"  # there is no estimate without this person
    BORDERLINE = "borderline"  # the interval ends so near 0 that an ordinary person tips it
    STABLE = "stable"


class Screen(NamedTuple):
    """The approximate fits without each person: a row per person and a column per effect."""

    change: pd.DataFrame
    se: pd.DataFrame


def screen(
    design: pd.DataFrame,
    scores: np.ndarray,
    information: np.ndarray,
    effects: list[str],
    prior: np.ndarray | None = None,
) -> Screen:
    """One Newton step away from the whole sample's fit, for each person left out.

    A person's parameters have the mean `design.loc[person] @ weights`, and `effects` names the
    weights row by row. `scores` (people × parameters) and `information` (people × parameters ×
    parameters) are the slope and the negative curvature of each person's marginal log-likelihood
    in that mean. `prior` has the precision of each weight's prior.
    """
    x, size = design.to_numpy(float), scores.shape[1]
    total = np.einsum("ia,ib,ipq->apbq", x, x, information, optimize=True)
    total = total.reshape(len(effects), -1) + (0 if prior is None else np.diag(prior))
    covariance = np.linalg.pinv(total, hermitian=True)
    reach = np.tensordot(x, covariance.reshape(-1, size, len(effects)), axes=1)
    own = np.einsum("ipaq,ia->ipq", reach.reshape(len(x), size, -1, size), x)
    release = np.linalg.pinv(np.eye(size) - information @ own)
    change = -np.einsum("ipe,ipq,iq->ie", reach, release, scores)
    variance = np.diag(covariance) + (reach * (release @ information @ reach)).sum(axis=1)
    return Screen(*(pd.DataFrame(a, design.index, effects) for a in (change, np.sqrt(variance))))


def suspects(
    effects: pd.DataFrame,
    screened: Screen,
    least_shift: float = WORTH_TRYING,
    least_turn: float = 0,
) -> list[str]:
    """For each effect, who moves it most and who pushes it most towards the other conclusion."""
    change, se = (table[effects.index] for table in screened)
    z = effects["estimate"] / effects["se"]
    # The screen's standard errors count only in proportion to those of a typical person.
    turn = ((effects["estimate"] + change) / (effects["se"] * se / se.median())).abs() - z.abs()
    towards, room = turn * np.sign(Z_95 - z.abs()), (z.abs() - Z_95).abs()
    shift = change.abs() / effects["se"]
    may_tip = towards.max() > np.maximum(room / 2, least_turn)
    urgency = [
        shift.max()[shift.max() > least_shift].rename(shift.idxmax().to_dict()),
        (towards.max() + LARGE_SHIFT)[may_tip].rename(towards.idxmax().to_dict()),
    ]
    ranked = pd.concat(urgency).sort_values(ascending=False, kind="stable")
    return list(ranked.index.unique()[:MOST_REFITS])


def _side(effects: pd.DataFrame) -> pd.Series:
    return (effects["ci_low"] > 0).astype(int) - (effects["ci_high"] < 0)


def compare(effects: pd.DataFrame, without: pd.DataFrame) -> pd.DataFrame:
    """Each effect with and without a person, its `shift` in standard errors, and the `finding`."""
    without = without.reindex(effects.index)
    shift = (without["estimate"] - effects["estimate"]) / np.fmin(effects["se"], without["se"])
    turn = (without["estimate"] / without["se"] - effects["estimate"] / effects["se"]).abs()
    tipped, moved = _side(effects) != _side(without), shift.abs() >= LARGE_SHIFT
    cases = {
        Finding.NEEDED: without["estimate"].isna(),
        Finding.DECIDES: tipped & (moved | (turn >= REAL_TURN)),
        Finding.MOVES: moved,
        Finding.BORDERLINE: tipped,
    }
    finding = np.select(list(cases.values()), list(map(str, cases)), str(Finding.STABLE))
    return effects.join(without.add_suffix("_without")).assign(shift=shift, finding=finding)


def influence(
    effects: pd.DataFrame, people: list[str], refit: Callable[[str], pd.DataFrame]
) -> pd.DataFrame:
    """A row for each effect and each of these people. `refit` gives the effects without one."""
    tables = [compare(effects, refit(person)).assign(subject=person) for person in people]
    table = pd.concat(tables or [compare(effects, effects).assign(subject="").iloc[:0]])
    return table.set_index("subject", append=True).reset_index()


def notable(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """From a table of `influence`, the gravest row of each effect that is not stable."""
    rows = table[table["finding"] != Finding.STABLE]
    gravity = rows["finding"].map(list(Finding).index)
    order = np.lexsort((-rows["shift"].abs().to_numpy(float), gravity.to_numpy(int)))
    return rows.iloc[order].drop_duplicates(keys)


def in_words(finding: str, effect: str, subject: str, whole: str, without: str) -> str:
    """`whole` and `without` are the two estimates, as the report shows them."""
    both = f"it is {whole} with them, and {without} without them"
    return {
        Finding.DECIDES: f"The conclusion on {effect} rests on subject {subject}: {both}.",
        Finding.MOVES: f"The size of {effect} rests on subject {subject}: {both}.",
        Finding.NEEDED: f"Without subject {subject}, {effect} cannot be estimated.",
        Finding.BORDERLINE: (
            f"The interval of {effect} ends so near 0 that one ordinary person tips it. Take "
            f"subject {subject}: {both}."
        ),
    }[Finding(finding)]
