from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_t, norm

from benchmarks import workload
from tests.fitted import RATES, WEIGHTS, agents, defined, only, point, posed
from twostep.errors import InputError
from twostep.fitting import posterior as posterior_module
from twostep.fitting.evidence import subject_evidence
from twostep.fitting.grading import grade_importance, grade_nuts
from twostep.fitting.importance.fit import Fitter, _resample, marginal_of
from twostep.fitting.importance.group import GroupDraws
from twostep.fitting.importance.mixture import DEGREES_OF_FREEDOM, Mixture
from twostep.fitting.importance.proposals import Draws, Weighted
from twostep.fitting.importance.reference import Reference
from twostep.fitting.importance.subjects import Effort, sample_subjects
from twostep.fitting.nuts import join_chains, sample_chain
from twostep.fitting.posterior import Posterior
from twostep.fitting.summary import contrast_table

NUTS = {"warmup": 150, "adapt_delta": 0.85, "max_treedepth": 6}


@pytest.fixture(params=["importance", "nuts"])
def fit(request):
    def by_nuts(problem):
        sampler = request.getfixturevalue("sampler")
        # A small sample's group SD has a long tail, which takes many draws to measure.
        settings = NUTS | {"draws": 20_000 // len(problem.design)}
        chains = [sample_chain(sampler, problem, settings, seed) for seed in (1, 2)]
        return grade_nuts(join_chains(chains, problem))

    return (
        by_nuts if request.param == "nuts" else lambda problem: Fitter(problem, 2000, 1).fit(2000)
    )


def group_value(fit, parameter, quantity):
    return fit.group.set_index(["parameter", "quantity"]).loc[parameter, quantity]


@pytest.mark.parametrize("true_sd", [0, 1])
def test_a_one_parameter_hierarchy_matches_quadrature(executable, fit, true_sd):
    theta = np.random.default_rng(3).normal(1, true_sd, (8, 1))
    problem = posed(agents(executable, only("beta_c"), theta, 60))
    grid, means, sds = np.linspace(-5, 9, 701), np.linspace(-3, 5, 101), np.arange(0.02, 4, 0.04)
    log_lik = np.array(problem.likelihood.log_lik(dict.fromkeys(range(8), grid[:, np.newaxis])))
    marginal = np.array(
        [np.exp(log_lik) @ norm.pdf(grid[:, None], means, sd) * 0.02 for sd in sds]
    ).swapaxes(0, 1)
    log_marginal = np.log(marginal + 1e-300)
    log_posterior = log_marginal.sum(0) + norm.logpdf(means, 0, 3) + norm.logpdf(sds, 0, 2)[:, None]
    weights = np.exp(log_posterior - logsumexp(log_posterior))

    found = fit(problem)
    for quantity, values in (("group_mean", means), ("group_sd", sds[:, None])):
        mean = np.sum(weights * values)
        sd = np.sqrt(np.sum(weights * (values - mean) ** 2))
        assert group_value(found, "beta_c", quantity)["mean"] == pytest.approx(mean, abs=0.2 * sd)
        assert group_value(found, "beta_c", quantity)["sd"] == pytest.approx(sd, rel=0.15)
    prior = np.exp(log_lik[0]) * sum(
        norm.pdf(grid[:, None], means, sd) @ (w / np.exp(m))
        for sd, w, m in zip(sds, weights, log_marginal[0], strict=True)
    )
    assert found.posterior.theta[:, :, 0].mean() == pytest.approx(
        prior @ grid / prior.sum(), abs=0.05
    )

    scores = subject_evidence(problem.likelihood, problem.design, found.posterior, 1)
    held_out = logsumexp(log_posterior) - logsumexp(log_posterior - log_marginal, axis=(1, 2))
    evidence = np.log((weights * marginal).sum(axis=(1, 2)))
    np.testing.assert_allclose(scores["log_evidence"], evidence, atol=0.12)
    assert np.abs(scores["elpd_loso"] - held_out).mean() < 0.1


def test_a_planted_effect_and_group_difference_are_recovered(executable, fit):
    rng = np.random.default_rng(1)
    age, patient = rng.normal(size=24), np.arange(24) % 3 == 0
    age = (age - age.mean()) / age.std()
    theta = np.column_stack([rng.normal(12 - 9 * patient, 1), rng.normal(1 + 0.6 * age, 0.2)])
    likelihood = agents(executable, only("beta_mb", "beta_c"), theta, 100)
    problem = posed(likelihood, age=age, **{"group[patient]": patient - patient.mean()})
    found = fit(problem)
    assert found.grade != "failed"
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


def test_blocks_change_no_result_and_seeds_do(executable):
    theta = np.random.default_rng(0).normal([4, 1], 0.5, (7, 2))
    problem = posed(agents(executable, only("beta_mb", "beta_c"), theta, 40))
    fitter = Fitter(problem, 200, 1)
    whole, pilot = fitter.fit(400), fitter.pilot()
    atoms = fitter.gather(fitter.block(pilot, number, 3) for number in (2, 0, 1))
    np.testing.assert_array_equal(
        fitter.finish(pilot, atoms, 400).posterior.theta, whole.posterior.theta
    )
    assert not np.array_equal(Fitter(problem, 200, 2).fit(400).posterior.sd, whole.posterior.sd)


def test_awkward_subjects_are_fitted_among_ordinary_ones(executable):
    model = defined(bonuses=["bandit", "trial"])
    typical = point(model, RATES | WEIGHTS | {"phi": 0.1, "rho": 0})
    theta = typical + np.random.default_rng(0).normal(0, 0.3, (10, 9)) * ([1] * 7 + [0, 0])
    theta[1, 3:] = 0  # responds at random
    likelihood = agents(executable, model, theta, 150)
    trials = likelihood.trials
    trials.loc[trials["subject"] == "s000", "choice1"] = 1  # always stays
    trials = trials[(trials["subject"] != "s002") | (trials["trial"] <= 20)]
    long = agents(executable, model, typical, 2000).trials.assign(subject="t")
    long.loc[long["state"] == 2, "choice2"] = 1  # never chooses option 4
    found = Fitter(posed(likelihood.with_trials(pd.concat([trials, long]))), 2000, 1).fit(1000)

    assert found.grade != "failed"
    means, sds = found.posterior.theta.mean((0, 1)), found.posterior.theta.std((0, 1))
    stickiness, second_stage = model.names.index("beta_c"), model.names.index("beta_2")
    assert means[:, stickiness].argmax() == 0
    assert means[:, second_stage].argmin() in (1, 10)
    assert sds[2, stickiness] > 1.5 * np.median(sds[3:, stickiness])
    assert group_value(found, "rho", "group_sd")["hdi_low"] < 0.003


def test_m5_matches_independent_nuts_runs(reference):
    found = workload.default_fit(workload.pose(workload.people("M5", 100), "paper"))
    nuts = pd.read_csv(reference / "m5-nuts-group.csv").query("dataset == 'gillan_100'")
    both = found.group.merge(nuts, on=["parameter", "quantity"], suffixes=("", "_nuts"))
    assert len(both) == 16
    allowed = 0.25 * both["sd_nuts"] + 2 * both["mcse_nuts"]
    assert ((both["mean"] - both["mean_nuts"]).abs() <= allowed).all()
    np.testing.assert_allclose(both["sd"], both["sd_nuts"], rtol=0.2)
    people = pd.read_csv(reference / "m5-nuts-subjects.csv").query("dataset == 'gillan_100'")
    draws = found.posterior
    ours = pd.DataFrame(draws.theta.mean((0, 1)), draws.subjects, draws.parameters)
    assert ours.corrwith(people.set_index("subject")[draws.parameters]).min() >= 0.98
    # This person's narrow second mode, near 1.5, holds most of their mass.
    beta_2 = draws.theta[:, :, draws.subjects.index("38F5OAUN5NCLK1N8IW46TSSZ04I7HH"), 6]
    assert (beta_2 < 2.5).mean() > 0.5


def test_a_mixture_draws_from_its_own_density():
    mean, scale = np.array([[0, 0], [3, 1.0]]), np.array([np.eye(2), [[0.2, 0.1], [0.1, 0.3]]])
    mixture = Mixture(np.array([0.7, 0.3]), mean, scale)
    points = mixture.draw(20_000, np.random.default_rng(0))
    parts = [
        multivariate_t(m, s, DEGREES_OF_FREEDOM).pdf(points)
        for m, s in zip(mean, scale, strict=True)
    ]
    density = np.exp(mixture.log_density(points))
    np.testing.assert_allclose(density, mixture.share @ parts)
    assert np.mean(norm.pdf(points, 0.5).prod(axis=1) / density) == pytest.approx(1, abs=0.01)


def test_thinning_keeps_sums_unbiased():
    rng = np.random.default_rng(0)
    theta, weights = rng.normal(size=(300, 2)), rng.lognormal(0, 2, 300)
    weights /= weights.sum()
    sample = Weighted(Draws(theta, np.log(weights)), weights, 0.0)
    thinned = [sample.thinned(50, 0, rng).draws for _ in range(400)]
    assert all(len(np.unique(each.theta, axis=0)) == 50 for each in thinned)
    assert [np.exp(each.log_ratio).sum() for each in thinned] == pytest.approx([1] * 400)
    means = np.mean([np.exp(each.log_ratio) @ each.theta for each in thinned], axis=0)
    np.testing.assert_allclose(means, sample.mean, atol=0.015)


@pytest.fixture
def healthy():
    rng = np.random.default_rng(0)
    return Posterior(
        mean=rng.normal(size=(4, 1000, 1)),
        sd=rng.normal(5, 1, (4, 1000, 1)),
        effect=rng.normal(size=(4, 1000, 1, 1)),
        theta=rng.normal(size=(4, 1000, 3, 1)).astype(np.float32),
        subjects=["007", "<b>", "é/x"],
        parameters=["phi"],
        covariates=["group[=1]"],
        stats={"diverging": np.zeros((4, 1000), bool)},
    )


def shifted(draws, by):
    return draws + np.array([0, 0, by, by]).reshape(4, *[1] * (draws.ndim - 1))


def test_nuts_fits_are_graded(healthy):
    def diverging(count):
        return {"stats": {"diverging": np.arange(4000).reshape(4, -1) < count}}

    for grade, change in (
        ("good", {}),
        ("usable with caution", diverging(1)),
        ("usable with caution", diverging(80)),
        ("failed", diverging(81)),
        ("usable with caution", {"mean": shifted(healthy.mean, 0.5)}),
        ("usable with caution", {"mean": np.repeat(healthy.mean[:, :50], 20, axis=1)}),
        ("failed", {"mean": shifted(healthy.mean, 2)}),
        ("failed", {"theta": shifted(healthy.theta, 2)}),
    ):
        found = grade_nuts(replace(healthy, **change)).diagnostics
        assert found["grade"] == grade
        assert bool(found["findings"]) == bool(found["remedy"]) == (grade != "good")


def test_importance_fits_are_graded(healthy):
    checks = pd.DataFrame({"subject": healthy.subjects, "ess": 2000, "pareto_k": 0.3})
    checks["disagreement"] = 1.0
    for grade, posterior, subjects, error in (
        ("good", healthy, {}, 0.05),
        ("usable with caution", healthy, {}, 0.3),
        ("failed", healthy, {}, 1),
        ("failed", replace(healthy, sd=shifted(healthy.sd, 2)), {}, 0.05),
        ("usable with caution", healthy, {"disagreement": [1, 9, 1]}, 0.05),
        ("usable with caution", healthy, {"ess": 500, "pareto_k": [0.3, 0.3, 0.9]}, 0.05),
        ("failed", healthy, {"disagreement": [9, 9, 1]}, 0.05),
        ("failed", healthy, {"ess": [20, np.nan, 2000]}, 0.05),
    ):
        assert (
            grade_importance(posterior, checks.assign(**subjects), np.full(3, error)).grade == grade
        )


def test_a_posterior_is_stored_whole_and_a_later_format_is_refused(healthy, tmp_path, monkeypatch):
    healthy.write(tmp_path / "posterior.nc")
    read = Posterior.read(tmp_path / "posterior.nc")
    np.testing.assert_equal(vars(read), vars(healthy))
    monkeypatch.setattr(posterior_module, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="Upgrade"):
        Posterior.read(tmp_path / "posterior.nc")


def test_a_failed_fit_is_tried_with_more_draws_and_then_stays_failed(executable, monkeypatch):
    problem = posed(agents(executable, only("beta_c"), np.linspace(0, 2, 6)[:, np.newaxis], 40))
    assert Fitter(problem, 400, 1).fit(400).diagnostics["ess_used"] == 400
    # An ESS of 80 is below what the grade asks of a subject, and twice that is not.
    mended = Fitter(problem, 80, 1).fit(400)
    assert mended.grade != "failed"
    assert mended.diagnostics["ess_used"] > 80
    monkeypatch.setattr("twostep.fitting.importance.subjects._disagreement", lambda *pair: 9)
    hopeless = Fitter(problem, 200, 1).fit(400)
    assert (hopeless.grade, hopeless.diagnostics["ess_used"]) == ("failed", 800)


def test_an_outlier_far_along_a_ridge_is_drawn_again(reference):
    # Under heavy tails this person's draws run off to ever slower learning and a larger beta_2.
    everyone = workload.people("M5", 548)
    outlier = everyone.subjects.index("3LWJHTCVCCMBCN1HJ5PCQYXHQW6FQX")
    likelihood = everyone.select([outlier])
    nuts = pd.read_csv(reference / "m5-nuts-group.csv").query("dataset == 'gillan_548'")
    draws = np.random.default_rng(0).normal(nuts["mean"], nuts["sd"], (500, 16))
    fitter = Fitter(posed(likelihood, "paper"), 2000, 1)
    group, atoms = GroupDraws(draws[:, np.newaxis, :8], draws[:, 8:]), fitter.gather([])
    fitter._redraw(atoms, group, np.array([True]), stage=1)
    theta = np.empty((500, 1, 8), np.float32)
    marginal = marginal_of(atoms, 0, fitter.design, group)
    ess, _ = _resample(marginal, group, theta, np.random.default_rng(0))
    assert ess[0] > 200
    assert theta[:, 0, 6].mean() == pytest.approx(24.16, abs=1)  # NUTS's mean


def test_a_mode_that_few_starts_reach_is_found_at_the_lowest_ess(reference):
    # With four starts, both replicates miss this person's main mode in one try of twenty.
    everyone = workload.people("M5", 100)
    one = everyone.select([everyone.subjects.index("3OVR4I9USPJ1E74SZOTTZU0Q1NZQ4K")])
    copies = one.with_trials(pd.concat(one.trials.assign(subject=f"s{i:02}") for i in range(40)))
    nuts = pd.read_csv(reference / "m5-nuts-group.csv").query("dataset == 'gillan_100'")
    mean, sd = nuts["mean"].to_numpy().reshape(2, 8)
    group = Reference.normal(np.tile(mean, (40, 1)), sd)
    atoms = sample_subjects(copies, range(40), group, Effort(200), 1, {})
    assert np.ptp(atoms.log_evidence) < 1
