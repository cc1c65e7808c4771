import numpy as np
import pytest
import xarray as xr
from arviz_stats import loo
from scipy.special import logsumexp

from tests.fitted import agents, only, posed
from twostep.fitting.loo import leave_out, trial_loo
from twostep.fitting.mcmc import sample


def by_arviz(log_lik):
    """From (chain, draw, trial), with the draws taken as independent."""
    groups = {"log_likelihood": xr.Dataset({"choices": (("chain", "draw", "trial"), log_lik)})}
    return loo(xr.DataTree.from_dict(groups), pointwise=True, reff=1.0)


@pytest.mark.filterwarnings("ignore:Estimated shape")
def test_light_and_heavy_tails_are_smoothed_as_arviz_does():
    rng = np.random.default_rng(0)
    log_lik = -rng.exponential(np.linspace(0.05, 1.3, 30), (4, 250, 30))
    found, expected = leave_out(log_lik.reshape(-1, 30).T), by_arviz(log_lik)
    assert found["pareto_k"].min() < 0.3 and found["pareto_k"].max() > 1
    np.testing.assert_allclose(found["pareto_k"], expected.pareto_k, atol=0.02)
    np.testing.assert_allclose(found["elpd"], expected.elpd_i, atol=0.02)


def test_a_trial_that_no_parameter_bears_on_keeps_its_likelihood():
    found = leave_out(np.full((1, 400), np.log(0.25), np.float32))
    assert (found["elpd"][0], found["pareto_k"][0]) == pytest.approx((np.log(0.25), 0))


@pytest.mark.filterwarnings("ignore")
def test_a_fits_scores_match_arviz():
    theta = np.random.default_rng(0).normal([1, 5], [0.5, 2], (5, 2))
    likelihood = agents(only("beta_c", "beta_2"), theta, 40)
    trials = likelihood.trials
    likelihood = likelihood.with_trials(
        trials[(trials["subject"] != "s001") | (trials["trial"] < 26)]
    )
    posterior = sample(posed(likelihood), 200, 1).posterior
    table = trial_loo(likelihood, posterior, 400)

    stages = likelihood.replay(posterior.spread(400), ["log_lik_stage1", "log_lik_stage2"])
    whole = sum(stages.values())

    def by_subject(values):
        return np.add.reduceat(values, likelihood.first)

    def elpd(log_lik):
        # ArviZ refuses a trial whose likelihood is the same in every draw.
        varies, scores = np.ptp(log_lik, axis=0) > 1e-9, log_lik[0].copy()
        scores[varies] = by_arviz(log_lik[:, varies].reshape(4, 100, -1)).elpd_i
        return by_subject(scores)

    lppd = by_subject(logsumexp(whole, axis=0) - np.log(400))
    assert list(table["trials"]) == [40, 25, 40, 40, 40]
    for column, expected, tolerance in (
        ("elpd", elpd(whole), 0.01),
        ("p_loo", lppd - elpd(whole), 0.01),
        ("elpd_stage2", elpd(stages["log_lik_stage2"]), 0.05),
        ("elpd_stage1", elpd(stages["log_lik_stage1"]), 0.1),
        ("elpd_waic", lppd - by_subject(whole.var(axis=0, ddof=1)), 0.001),
        ("elpd_chance", table["trials"] * np.log(0.25), 1e-9),
    ):
        np.testing.assert_allclose(table[column], expected, atol=tolerance, err_msg=column)
