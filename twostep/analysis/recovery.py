"""Whether parameters and models can be told from data like a study's own."""

import logging
import time
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from twostep.analysis.comparison import monte_carlo_error, select
from twostep.analysis.verdicts import failed_fits
from twostep.fitting.grading import Graded
from twostep.fitting.likelihood import Array
from twostep.fitting.loo import trial_loo
from twostep.fitting.mcmc import sample
from twostep.fitting.posterior import Posterior
from twostep.fitting.problem import Problem
from twostep.fitting.summary import describe

log = logging.getLogger(__name__)


def new_subjects(problem: Problem, source: Posterior, seed: int) -> tuple[Array, pd.DataFrame]:
    """The parameters and trials of agents drawn from a fit's group distribution.

    The subjects' own posterior means would not do: shrinkage has made them too alike.
    """
    rng = np.random.default_rng(seed)
    coefficients, sd = source.coefficients.mean(axis=(0, 1)), source.sd.mean(axis=(0, 1))
    deviations = rng.standard_normal((len(problem.design), len(sd)))
    if source.correlation is not None:
        deviations = deviations @ np.linalg.cholesky(source.correlation.mean(axis=(0, 1))).T
    theta = problem.design @ coefficients + sd * deviations
    return theta, problem.likelihood.simulate_trials(theta, int(rng.integers(2**31)))


def _refit(problem: Problem, trials: pd.DataFrame, ess: int, seed: int) -> tuple[Problem, Graded]:
    started = time.perf_counter()
    problem = replace(problem, likelihood=problem.likelihood.with_trials(trials))
    fit = sample(problem, ess, seed)
    seconds = time.perf_counter() - started
    name, findings = problem.likelihood.model.name, " ".join(fit.diagnostics.findings)
    log.info("fitted %s in %.1f s: %s. %s", name, seconds, fit.grade, findings)
    return problem, fit


def recover_parameters(problem: Problem, source: Posterior, ess: int, seed: int) -> pd.DataFrame:
    """A row per simulated subject and parameter: the truth, and what a new fit makes of it."""
    theta, trials = new_subjects(problem, source, seed)
    _, fit = _refit(problem, trials, ess, seed + 1)
    posterior = fit.posterior
    found = pd.concat(describe(posterior.theta[:, :, i]) for i in range(len(theta)))
    return pd.DataFrame(
        {
            "subject": np.repeat(posterior.subjects, theta.shape[1]),
            "parameter": np.tile(posterior.parameters, len(theta)),
            "true": theta.ravel(),
            "estimate": found["mean"].to_numpy(),
            "low": found["hdi_low"].to_numpy(),
            "high": found["hdi_high"].to_numpy(),
            "grade": fit.grade,
        }
    )


def recover_model(
    problems: Mapping[str, Problem],
    generating: str,
    source: Posterior,
    ess: int,
    loo_draws: int,
    seed: int,
) -> pd.DataFrame:
    """Every model's group means on one data set simulated from one, and which was selected."""
    _, trials = new_subjects(problems[generating], source, seed)
    scores, grades, tables = {}, {}, []
    for name, candidate in problems.items():
        problem, fit = _refit(candidate, trials, ess, seed + 1)
        loo = trial_loo(problem.likelihood, fit.posterior, loo_draws)
        scores[name], grades[name] = loo.set_index("subject")["elpd"], fit.grade
        means = fit.group[fit.group["quantity"] == "group_mean"]
        total = {"elpd": loo["elpd"].sum(), "elpd_mcse": monte_carlo_error(loo)}
        tables.append(means.assign(fitted=name, grade=fit.grade, **total))
    sizes = {name: len(problem.likelihood.model.free) for name, problem in problems.items()}
    selected = None if failed_fits(grades) else select(scores, sizes)[0]
    table = pd.concat(tables).assign(generating=generating)
    table["is_selected"] = table["fitted"] == selected
    labels = ["generating", "fitted", "grade", "elpd", "elpd_mcse", "is_selected", "parameter"]
    return table[[*labels, "mean", "hdi_low", "hdi_high"]]
