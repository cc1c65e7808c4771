"""The covariates' effects in the stay regression, without the people who bear on them most."""

import numpy as np
import pandas as pd

from twostep.analysis.influence import EFFECT, Screen, influence, screen, suspects
from twostep.tasks.daw.stay.pairs import CODING, TERMS, Counts
from twostep.tasks.daw.stay.regression import SINGULAR, Regression, observed_counts, regress


def _effects(regression: Regression) -> pd.DataFrame:
    """Those of a singular fit too, since people quote them."""
    table = regression.estimates().set_index("term").iloc[len(TERMS) :]
    return table[[*EFFECT, "p"]].assign(singular=regression.flag == SINGULAR)


def _screen(regression: Regression, counts: Counts, covariates: pd.DataFrame) -> Screen:
    chance = np.zeros(counts.pairs.shape)
    chance[counts.pairs > 0] = regression.fitted
    scores = (counts.stays - counts.pairs * chance) @ CODING
    own = np.einsum("ic,cp,cq->ipq", counts.pairs * chance * (1 - chance), CODING, CODING)
    information = own @ np.linalg.inv(np.eye(len(TERMS)) + regression.covariance @ own)
    between = np.column_stack([np.ones(len(covariates)), covariates])
    return screen(pd.DataFrame(between, covariates.index), scores, information, regression.names)


def stay_influence(
    trials: pd.DataFrame, reward_kind: str, covariates: pd.DataFrame
) -> pd.DataFrame:
    counts, covariates = observed_counts(trials, reward_kind, covariates)

    def without(subject: str) -> pd.DataFrame:
        # The covariates keep the whole sample's scale, so that the two estimates compare.
        others = covariates.index != subject
        rest = Counts(counts.stays[others], counts.pairs[others])
        return _effects(regress(rest, CODING, TERMS, covariates[others]))

    if covariates.columns.empty:
        return influence(_effects(Regression.blank(list(TERMS), "")), [], without)
    whole = regress(counts, CODING, TERMS, covariates)
    effects = _effects(whole).dropna()
    people = suspects(effects, _screen(whole, counts, covariates)) if len(effects) else []
    return influence(effects, people, without)
