"""The covariates' effects on a model's parameters, without the people who bear on them most."""

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from twostep.analysis.influence import (
    EFFECT,
    LARGE_SHIFT,
    REAL_TURN,
    Screen,
    influence,
    screen,
    suspects,
)
from twostep.fitting.grades import FAILED
from twostep.fitting.mcmc import sample
from twostep.fitting.posterior import Posterior
from twostep.fitting.problem import Problem
from twostep.fitting.summary import describe


def _effects(posterior: Posterior, grade: str) -> pd.DataFrame:
    """A row for each covariate and parameter, which is blank if the fit failed."""
    draws = posterior.coefficients.reshape(*posterior.sd.shape[:2], -1)
    table = describe(draws).set_axis(EFFECT, axis=1).iloc[len(posterior.parameters) :]
    table.index = pd.MultiIndex.from_product(
        [posterior.covariates, posterior.parameters], names=["covariate", "parameter"]
    )
    return (table * (np.nan if grade == FAILED else 1)).assign(grade=grade)


def screen_posterior(problem: Problem, posterior: Posterior) -> Screen:
    """Takes each person's likelihood as Normal, and reads it off their deviation from the group."""
    whiten = np.linalg.inv(np.linalg.cholesky(posterior.covariance.mean(axis=(0, 1))))
    size, coefficients, scores, information = len(whiten), posterior.coefficients, [], []
    for i, row in enumerate(problem.design):
        deviations = (posterior.theta[:, :, i] - row @ coefficients).reshape(-1, size) @ whiten.T
        unknown, axes = np.linalg.eigh(np.atleast_2d(np.cov(deviations.T)))
        scores.append(deviations.mean(axis=0) @ whiten)
        information.append(whiten.T @ (axes * np.maximum(1 - unknown, 0.01)) @ axes.T @ whiten)
    priors, design = problem.priors, pd.DataFrame(problem.design, posterior.subjects)
    prior = np.concatenate([priors.mean_scale, *[priors.effect_scale] * len(problem.covariates)])
    names = [str(number) for number in range(-size, len(prior) - size)]
    return screen(design, np.array(scores), np.array(information), names, prior**-2)


def parameter_influence(
    problem: Problem, posterior: Posterior, grade: str, ess: int, seed: int
) -> pd.DataFrame:
    def without(subject: str) -> pd.DataFrame:
        rest = problem.without(posterior.subjects.index(subject))
        fit = sample(rest, ess, seed)
        table = _effects(fit.posterior, fit.grade)
        # An effect that the others cannot show would only repeat its prior.
        unknown = np.abs(null_space(rest.design.T @ rest.design, 1e-9)[1:]).sum(axis=1) > 1e-6
        table.loc[np.repeat(unknown, len(posterior.parameters)), EFFECT] = np.nan
        return table

    effects, people = _effects(posterior, grade), []
    if problem.covariates and grade != FAILED and len(problem.design) > 1:
        numbered = effects.reset_index(drop=True).rename(index=str)
        # A refit costs as much as the fit, so a person must come halfway to a finding.
        halfway = LARGE_SHIFT / 2, REAL_TURN / 2
        people = suspects(numbered, screen_posterior(problem, posterior), *halfway)
        leverage = (problem.design * np.linalg.pinv(problem.design).T).sum(axis=1)
        people += [posterior.subjects[i] for i in np.flatnonzero(leverage > 1 - 1e-6)]
    return influence(effects, list(dict.fromkeys(people)), without)
