import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from tests.fitted import RATES, WEIGHTS, agents, defined, point
from twostep.fitting.loo import leave_out


def trial_log_lik(trials, draws, spread):
    """(trial, draw). The first trial is left out: all draws agree on it, which ArviZ refuses."""
    centre = point(defined(), RATES | WEIGHTS)
    theta = centre + np.random.default_rng(0).normal(0, spread, (draws, 7))
    return agents(defined(), centre, trials).by_choice(0, theta).sum(axis=1)[1:]


@pytest.mark.parametrize("draws", [100, 1000])
def test_leaving_out_trials_matches_arviz(draws):
    found = leave_out(single := trial_log_lik(50, draws, 0.5))
    log_weights, pareto_k = array_stats.psislw(log_lik := single.astype(float))
    elpd = logsumexp(log_weights + log_lik, axis=1) - logsumexp(log_weights, axis=1)
    np.testing.assert_allclose(found["elpd"], elpd, atol=1e-6)
    np.testing.assert_allclose(found["pareto_k"], pareto_k, atol=1e-3)
    np.testing.assert_allclose(found["lppd"], logsumexp(log_lik, 1) - np.log(draws), atol=1e-7)
    np.testing.assert_allclose(found["variance"], log_lik.var(axis=1, ddof=1), atol=1e-7)


def test_a_trial_on_which_all_draws_agree_keeps_its_likelihood():
    assert leave_out(np.full((1, 100), np.log(0.25)))["elpd"][0] == pytest.approx(np.log(0.25))


def test_the_gap_between_halves_is_as_large_as_the_monte_carlo_error():
    found = [leave_out(each) for each in np.split(trial_log_lik(30, 200 * 300, 0.3), 300, axis=1)]
    gap, elpd = (np.array([each[name].sum() for each in found]) for name in ("half_gap", "elpd"))
    assert np.sqrt((gap**2).mean()) == pytest.approx(elpd.std(), rel=0.15)
