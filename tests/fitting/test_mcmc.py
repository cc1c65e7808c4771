"""The default sampler, against posteriors that are known by other means."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests import quadrature
from tests.fitted import RATES, WEIGHTS, agents, defined, only, point, posed
from tests.lab import read_entry
from tests.players import named_model
from twostep.fitting.mcmc import sample
from twostep.fitting.posterior import to_natural
from twostep.fitting.summary import contrast_table
from twostep.tasks.likelihoods import bind


def group_value(fit, parameter, quantity):
    return fit.group.set_index(["parameter", "quantity"]).loc[parameter, quantity]


def assert_matches(draws, values, weights):
    """At 2,000 effective draws, each limit is about four Monte Carlo errors."""
    mean = np.sum(weights * values)
    sd = np.sqrt(np.sum(weights * (values - mean) ** 2))
    assert draws.mean() == pytest.approx(mean, abs=0.1 * sd)
    assert draws.std() == pytest.approx(sd, rel=0.1)


@pytest.mark.parametrize("true_sd", [0, 1])
def test_one_parameter_matches_quadrature(true_sd):
    problem = quadrature.eight_subjects(true_sd)
    exact, fit = quadrature.solve(problem), sample(problem, 2000, 1)
    assert fit.grade == "good"
    assert_matches(fit.posterior.mean, quadrature.MEANS, exact.weights)
    assert_matches(fit.posterior.sd, quadrature.SDS[:, None], exact.weights)
    for i, own in enumerate(exact.subjects):
        assert_matches(fit.posterior.theta[:, :, i], quadrature.POINTS, own)


def test_two_correlated_parameters_match_draws_from_the_prior_weighted_by_the_data():
    rng, centre, scale = np.random.default_rng(0), np.array([1, 4]), np.array([1, 3])
    priors = {
        name: {"mean": float(mean), "scale": float(sd) / 4, "sd_scale": float(sd)}
        for name, mean, sd in zip(("beta_c", "beta_2"), centre, scale, strict=True)
    }
    theta = centre + np.linspace(-1.5, 1.5, 8)[:, None] * scale
    likelihood = agents(only("beta_c", "beta_2", priors=priors), theta, 40)
    steps = np.linspace(-6, 6, 241)
    grid = centre + scale * np.dstack(np.meshgrid(steps, steps, indexing="ij")).reshape(-1, 2)
    log_lik = quadrature.log_lik(likelihood, grid)

    # In units of `scale`. LKJ(2) makes the one correlation a stretched Beta(2, 2).
    mean, sd = rng.normal(0, 0.25, (2, 100_000, 1)), np.abs(rng.normal(size=(2, 100_000, 1)))
    r, weights = 2 * rng.beta(2, 2, (100_000, 1)) - 1, 1
    for own in np.exp(log_lik - log_lik.max(axis=1, keepdims=True)):
        x, y = rng.normal(size=(2, 100_000, 40))
        points = mean + sd * np.array([x, r * x + np.sqrt(1 - r**2) * y])
        first, second = np.rint((points + 6) * 20).clip(0, 240).astype(int)
        weights *= own[241 * first + second].mean(axis=1, keepdims=True)
    weights /= weights.sum()
    assert 1 / np.sum(weights**2) > 2000 and np.sum(weights * r) > 0.3

    found = sample(posed(likelihood), 2000, 1).posterior
    assert_matches(found.correlation[..., 0, 1], r, weights)
    for j in range(2):
        assert_matches(found.mean[..., j], centre[j] + scale[j] * mean[j], weights)
        assert_matches(found.sd[..., j], scale[j] * sd[j], weights)


@pytest.mark.parametrize("preset", ["weak", "paper"])
def test_trials_that_say_nothing_give_back_the_prior(preset):
    """On a first trial all values are equal, so every choice is a toss of a coin."""
    likelihood = agents(only("beta_mb", "beta_c", "beta_2"), np.ones((4, 3)), 1)
    problem = posed(likelihood, preset, preset == "weak", age=[-1, -1, 1, 1])
    found = sample(problem, 2000, 1).posterior

    def distance(draws, prior):
        return stats.kstest(draws.ravel(), prior.cdf).statistic

    for j, (mean_scale, sd_scale) in enumerate([(15, 10), (3, 2), (15, 6)]):
        mean, sd, effect = stats.norm(0, 10), stats.uniform(0, 20), stats.norm(0, 10)
        if preset == "weak":
            mean, sd = stats.norm(0, mean_scale), stats.halfnorm(0, sd_scale)
            effect = stats.norm(0, sd_scale / 2)
            pair = found.correlation[..., j, j - 1]
            assert distance(pair, stats.beta(2.5, 2.5, -1, 2)) < 0.04  # LKJ(2), of three
            assert pair.std() == pytest.approx(6**-0.5, rel=0.05)
        assert distance(found.mean[..., j], mean) < 0.04
        assert distance(found.sd[..., j], sd) < 0.04
        assert distance(found.effect[..., j], effect) < 0.04
    deviations = found.theta - problem.design @ found.coefficients
    assert distance(deviations / found.sd[:, :, None], stats.norm) < 0.02
    assert (found.correlation is None) == (preset == "paper")


def test_the_seed_decides_the_draws_and_the_threads_do_not():
    theta = np.random.default_rng(0).normal([4, 1], 0.5, (201, 2))
    problem = posed(agents(only("beta_mb", "beta_c"), theta, 10))
    first, *others = (vars(sample(problem, 20, 1, threads).posterior) for threads in (1, 2, 4))
    for other in others:
        np.testing.assert_equal(other, first)
    assert not np.array_equal(sample(problem, 20, 2).posterior.sd, first["sd"])


def test_subjects_who_are_all_alike_give_a_good_fit_with_an_sd_near_zero():
    theta = np.random.default_rng(0).normal([1, 6], [0, 2], (40, 2))
    fit = sample(posed(agents(only("beta_c", "beta_2"), theta, 150)), 500, 1)
    assert fit.grade == "good"
    none, some = (group_value(fit, name, "group_sd") for name in ("beta_c", "beta_2"))
    assert none["hdi_low"] < 0.01 and none["hdi_high"] < 0.25
    assert 1 < some["hdi_low"] < 2 < some["hdi_high"]


def test_a_planted_effect_and_group_difference_are_recovered():
    rng = np.random.default_rng(1)
    age, patient = rng.normal(size=24), np.arange(24) % 3 == 0
    age = (age - age.mean()) / age.std()
    theta = np.column_stack([rng.normal(12 - 9 * patient, 1), rng.normal(1 + 0.6 * age, 0.2)])
    likelihood = agents(only("beta_mb", "beta_c"), theta, 100)
    problem = posed(likelihood, age=age, **{"group[patient]": patient - patient.mean()})
    found = sample(problem, 500, 1)
    assert found.grade == "good"
    for parameter, covariate, truth in (
        ("beta_c", "age", 0.6),
        ("beta_mb", "group[patient]", -9),
        ("beta_mb", "age", 0),
        ("beta_c", "group[patient]", 0),
    ):
        effect = group_value(found, parameter, covariate)
        assert effect["mean"] == pytest.approx(truth, abs=3 * effect["sd"])
        if truth:
            assert np.sign([effect["hdi_low"], effect["hdi_high"]]).tolist() == [np.sign(truth)] * 2

    levels = {"levels": ["control", "patient"], "columns": ["group[patient]"]}
    described = [{"name": "group", "kind": "categorical", **levels}]
    table = contrast_table(found.posterior, problem.design, described)
    contrasts = table[table["parameter"] == "beta_mb"].set_index(["level", "versus"])["mean"]
    overall = group_value(found, "beta_mb", "group_mean")["mean"]
    difference = group_value(found, "beta_mb", "group[patient]")["mean"]
    assert contrasts["patient", "control"] == pytest.approx(difference)
    assert contrasts["control", ""] == pytest.approx(overall - difference / 3)


def test_awkward_subjects_are_fitted_among_ordinary_ones():
    model = defined(bonuses=["bandit", "trial"])
    typical = point(model, RATES | WEIGHTS | {"phi": 0.1, "rho": 0})
    theta = typical + np.random.default_rng(0).normal(0, 0.3, (10, 9)) * ([1] * 7 + [0, 0])
    theta[1, 3:] = 0  # responds at random
    likelihood = agents(model, theta, 150)
    trials = likelihood.trials
    trials.loc[trials["subject"] == "s000", "choice1"] = 1  # always stays
    trials = trials[(trials["subject"] != "s002") | (trials["trial"] <= 20)]
    long = agents(model, typical, 2000).trials.assign(subject="t")
    long.loc[long["state"] == 2, "choice2"] = 1  # never chooses option 4
    found = sample(posed(likelihood.with_trials(pd.concat([trials, long]))), 200, 1)

    assert found.grade != "failed"
    means, sds = found.posterior.theta.mean((0, 1)), found.posterior.theta.std((0, 1))
    stickiness, second_stage = model.names.index("beta_c"), model.names.index("beta_2")
    assert means[:, stickiness].argmax() == 0
    assert means[:, second_stage].argmin() in (1, 10)
    assert sds[2, stickiness] > 1.5 * np.median(sds[3:, stickiness])
    assert group_value(found, "rho", "group_sd")["hdi_low"] < 0.003


def test_chains_that_cannot_meet_end_at_the_limit_and_are_not_called_good(tmp_path):
    """The data show only the square of `root`, so the whole group may take either sign."""
    file = tmp_path / "mirrored.py"
    file.write_text(
        "from twostep.equations.language import weight\n"
        "root = weight('root of perseveration', scale=3, sd_scale=0.1)\n"
        "beta_c = root * root\n"
    )
    likelihood = agents(only("beta_c", equations=[str(file)]), np.full((12, 1), 1.4), 20)
    fit = sample(posed(likelihood), 80, 1)
    assert 0.1 < (fit.posterior.mean > 0).mean() < 0.9
    assert fit.grade != "good" and fit.diagnostics.min_ess < 80
    assert "group mean, root" in " ".join(fit.diagnostics.findings)
    assert "limit" in fit.diagnostics.remedy


def test_someone_who_acts_against_the_model_based_value_gets_the_lowest_w():
    """A negative inverse temperature would give them the highest."""
    separate = defined(forgetting=False, eligibility="alpha_1_lambda")
    values = RATES | {"lambda": 0.6, "beta_mb": 5, "beta_mf": 2, "beta_c": 0.3, "beta_2": 5}
    theta = np.tile(point(separate, values), (12, 1))
    theta[:, separate.names.index("beta_mb")] = [-12, *np.linspace(1, 12, 11)]
    theta[0, separate.names.index("beta_mf")] = 0
    played, model = agents(separate, theta, 200), named_model("daw2011")
    fit = sample(posed(bind(model, played.trials, played.dataset)), 100, 1)
    draws = to_natural(fit.posterior.theta, model)
    means = pd.DataFrame(draws.mean(axis=(0, 1)), columns=model.names)
    assert (draws[..., model.names.index("beta_1")] > 0).all()
    assert means["w"].idxmin() == 0


@pytest.mark.parametrize(("preset", "file"), [("paper", "independent"), ("weak", "correlated")])
def test_m5_of_100_people_matches_long_runs(reference, preset, file):
    entry = {"format": "gillan2016", "subjects": str(reference / "gillan-sample-100.txt")}
    data = read_entry(reference, entry)
    fit = sample(
        posed(bind(named_model("M5"), data.trials, data.record), preset, preset == "weak"), 1000, 1
    )
    assert fit.grade == "good"
    pairs = fit.correlations.assign(
        parameter=lambda t: t["x"], quantity=lambda t: "correlation:" + t["y"]
    )
    expected = pd.read_csv(reference / f"m5-{file}.csv").query("dataset == 'gillan_100'")
    both = pd.concat([fit.group, pairs]).merge(
        expected, on=["parameter", "quantity"], suffixes=("", "_long")
    )
    assert len(both) == (44 if preset == "weak" else 16)
    allowed = 0.15 * both["sd_long"] + 2 * both["mcse_long"]
    assert ((both["mean"] - both["mean_long"]).abs() <= allowed).all()
    np.testing.assert_allclose(both["sd"].astype(float), both["sd_long"], rtol=0.1)
