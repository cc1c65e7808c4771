import numpy as np
import pytest

from tests import quadrature
from tests.fitted import agents, only, posed
from twostep.fitting.evidence import subject_evidence
from twostep.fitting.mcmc import sample


@pytest.mark.parametrize("true_sd", [0, 1])
def test_evidence_and_leaving_a_subject_out_match_quadrature(true_sd):
    problem = quadrature.eight_subjects(true_sd)
    weights, marginal, _ = quadrature.solve(problem)
    scores = subject_evidence(problem, sample(problem, 1000, 1).posterior, 1)
    assert list(scores["subject"]) == problem.likelihood.subjects
    evidence = np.log((weights * marginal).sum(axis=(1, 2)))
    np.testing.assert_allclose(scores["log_evidence"], evidence, atol=0.08)
    held_out = -np.log((weights / marginal).sum(axis=(1, 2)))
    assert np.abs(scores["elpd_loso"] - held_out).mean() < 0.1


def test_with_correlations_and_a_covariate_it_matches_a_plain_average():
    rng, age = np.random.default_rng(0), np.linspace(-1, 1, 12)
    theta = [1, 5] + np.outer(age, [1, 0]) + rng.normal(size=(12, 1)) * [0.7, 3]
    problem = posed(agents(only("beta_c", "beta_2"), theta, 50), age=age)
    fit = sample(problem, 500, 1).posterior
    roots, expected = np.linalg.cholesky(fit.covariance), []
    for i, row in enumerate(problem.design):
        deviations = roots @ rng.normal(size=(20, *fit.mean.shape, 1))
        points = (row @ fit.coefficients + deviations[..., 0]).reshape(-1, 2)
        log_lik = problem.likelihood.by_choice(i, points).sum((0, 1), dtype=float)
        expected.append(np.log(np.exp(log_lik).mean()))
    found = subject_evidence(problem, fit, 1)
    np.testing.assert_allclose(found["log_evidence"], expected, atol=0.12)
    assert (found["elpd_loso"] < found["log_evidence"]).all()
