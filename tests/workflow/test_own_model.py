"""The manual's example through the whole workflow, and the Stan program that NUTS runs for it."""

import json

import numpy as np
import pandas as pd
import pytest
from cmdstanpy import CmdStanModel
from scipy.stats import halfnorm, multivariate_normal, norm

from tests.equations.manual import EXAMPLE, SETTINGS, own_model
from tests.fitted import BINARY, posed, random_trials
from tests.support import ROOT, planned_jobs, run_workflow, tiny_study
from tests.tasks.daw import published
from twostep.analysis.splits import half
from twostep.equations.stan import program_text
from twostep.fitting.build import build
from twostep.fitting.nuts import hierarchy_data, join_chains, sample_chain
from twostep.fitting.posterior import Posterior, to_natural
from twostep.study.settings import Nuts
from twostep.tasks.likelihoods import bind

FIT = "results/tiny/twin/fits/surprise"


@pytest.fixture
def example(tmp_path):
    model = own_model(tmp_path, EXAMPLE)
    return model, build(program_text(model, ROOT / "stan/hierarchy.stan"))


def test_the_example_reaches_the_report_and_an_edit_refits_it_alone(tmp_path):
    study, file = tiny_study(**SETTINGS, focal_model="surprise"), tmp_path / "surprise.py"
    file.write_text(EXAMPLE)
    run_workflow(tmp_path, study)
    out = tmp_path / "results/tiny"
    assert set(pd.read_csv(out / "twin/comparison.csv")["model"]) == {"M5", "surprise"}
    assert len(pd.read_csv(out / "twin/checks/stay.csv")) > 0  # from the focal model's agents
    assert "how fast attention follows surprise" in (out / "report.html").read_text("utf-8")
    assert {"alpha_2", "A_1_1", "A_2_2"} < set(pd.read_csv(tmp_path / FIT / "trialwise.csv"))

    file.write_text(f"# A remark.\n{EXAMPLE.replace('# the attention', '# attention')}")
    assert not planned_jobs(tmp_path, study)
    file.write_text(EXAMPLE.replace("start=1", "start=0.5"))
    plan = run_workflow(tmp_path, study, "--dry-run").stdout
    assert plan.count("rule fit_mcmc:") == 1 and "model=M5" not in plan

    file.write_text(EXAMPLE.replace("alpha_2 =", "alpha2 ="))
    refused = run_workflow(tmp_path, study, "--dry-run", check=False)
    assert "surprise.py, line 8: no choice depends on alpha2. Did you" in refused.stdout
    assert refused.returncode and "Traceback" not in refused.stdout

    file.write_text(EXAMPLE)
    entry = study["datasets"]["twin"] | {"models": ["surprise"]}
    study |= {"method": "nuts", "datasets": {"twin": entry}}
    run_workflow(tmp_path, study, f"{FIT}/loo.csv", f"{FIT}/stan_data.json")
    posterior = Posterior.read(tmp_path / FIT / "posterior.nc")
    assert posterior.theta.shape == (2, 50, 5, 9) and posterior.parameters[-2:] == ["kappa", "eta"]
    assert np.isfinite(pd.read_csv(tmp_path / FIT / "loo.csv")["elpd"]).all()
    assert json.loads((tmp_path / FIT / "stan_data.json").read_text())["N"] == 5


def problem_of(model, priors, correlated):
    trials = random_trials([30, 12, 21])
    trials = half(trials.assign(session=np.where(trials["trial"] > 9, "2", "1")), 2)
    return posed(bind(model, trials, BINARY), priors, correlated, age=[-1, 0.2, 0.8], iq=[1, -1, 0])


def log_posterior(problem, theta, coefficients, covariance):
    """As a density of the means, effects, SDs, the correlations' root and the standard scores."""
    model, priors, trials = problem.likelihood.model, problem.priors, problem.likelihood.trials
    sd, root = np.sqrt(covariance.diagonal()), np.linalg.cholesky(covariance)
    total = norm.logpdf(coefficients[0], priors.mean, priors.mean_scale).sum()
    total += norm.logpdf(coefficients[1:], 0, priors.effect_scale).sum()
    total += halfnorm.logpdf(sd * np.sqrt(priors.sd_precision)).sum()
    total += multivariate_normal(cov=covariance).logpdf(theta - problem.design @ coefficients).sum()
    total += len(theta) * np.log(root.diagonal()).sum()
    total += np.linalg.slogdet(covariance / np.outer(sd, sd))[1]  # LKJ(2)
    total += np.arange(len(sd))[::-1] @ np.log(root.diagonal() / sd)
    for own, (_, rows) in zip(theta, trials.groupby("subject"), strict=True):
        values = dict(zip(model.names, to_natural(own, model), strict=True))
        stages = np.array(published.log_lik(rows, values, {"bonuses": ["bandit"]}))
        total += stages[rows["scored"] == 1].sum()
    return total


@pytest.mark.parametrize(("priors", "correlated"), [("paper", False), ("weak", True)])
def test_stan_has_the_posterior_of_the_problem(example, priors, correlated):
    problem, program = problem_of(example[0], priors, correlated), CmdStanModel(exe_file=example[1])

    def both(seed, shift=0):
        rng = np.random.default_rng(seed)
        coefficients, z = rng.normal(size=(2, 3, 9))
        coefficients[0, -1] += shift
        spread = np.cov(rng.normal(size=(9, 20))) * (1 if correlated else np.eye(9))
        root, sd = np.linalg.cholesky(spread), np.sqrt(spread.diagonal())
        values = {"group_mean": coefficients[0], "effect": coefficients[1:].T, "z": z.T}
        values |= {"group_sd": sd, "correlation_root": root / sd[:, None] if correlated else [[1]]}
        stan = program.log_prob(values, hierarchy_data(problem), jacobian=False, sig_figs=14)
        theta = problem.design @ coefficients + z @ root.T
        return stan.iloc[0], log_posterior(problem, theta, coefficients, spread)

    (first, expected), (second, other), (_, moved) = both(1), both(2), both(1, 1e-6)
    assert first["lp__"] - second["lp__"] == pytest.approx(expected - other, abs=1e-7)
    assert first.iloc[9] == pytest.approx((moved - expected) / 1e-6, abs=1e-4)  # the gradient


@pytest.mark.parametrize(("priors", "correlated"), [("paper", False), ("weak", True)])
def test_the_stored_draws_are_those_that_stan_made(example, priors, correlated):
    """Stan's own density of each draw follows from the stored ones, with its change of scale."""
    problem = problem_of(example[0], priors, correlated)
    chain = sample_chain(example[1], problem, Nuts(1, 30, 20, 0.8, 4), 1)
    posterior, gaps = join_chains([chain], problem), []
    draws = posterior.theta, posterior.coefficients, posterior.covariance
    for theta, coefficients, covariance in zip(*(x[0] for x in draws), strict=True):
        sd = np.sqrt(covariance.diagonal())
        root = np.linalg.cholesky(covariance) / sd[:, None]
        left = 1 - np.cumsum(root**2, axis=1) + root**2
        below = np.tril_indices(9, -1)
        change = np.log(sd * (1 - sd / problem.priors.sd_limit)).sum()
        change += (np.log(1 - root[below] ** 2 / left[below]) + np.log(left[below]) / 2).sum()
        gaps.append(log_posterior(problem, theta.astype(float), coefficients, covariance) + change)
    assert np.ptp(posterior.stats["lp"][0] - gaps) < 0.02 < np.ptp(gaps)
