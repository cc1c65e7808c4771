import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from cmdstanpy import CmdStanModel
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from benchmarks import workload
from tests import equations
from tests.fitted import BINARY, RATES, WEIGHTS, agents, defined, point, posed, random_trials
from twostep.analysis.splits import half
from twostep.fitting.likelihood import Likelihood, write_stan_data
from twostep.fitting.nuts import hierarchy_data
from twostep.fitting.posterior import to_natural
from twostep.tasks.daw.models.catalogue import NAMED

STAGES = ["log_lik_stage1", "log_lik_stage2"]
COMPOSED = {
    "everything": {
        "learner": "kalman",
        "perseveration": "trace",
        "bonuses": ["last_state", "trial", "bandit", "sigma"],
    },
    "bare": {"forgetting": False, "perseveration": "none"},
    "own_lambda": {"eligibility": "lambda", "bonuses": ["trial"]},
    "no_learning": {"fixed": {"alpha_2": 0, "alpha_1": 1, "beta_mb": 1, "beta_mf": 1, "beta_2": 1}},
    "mixture_trace": {"weights": "mixture", "perseveration": "trace", "bonuses": ["bandit"]},
}
PARTS = NAMED | COMPOSED


def expected(model, parts, trials, theta, **task):
    values = dict(zip(model.names, to_natural(theta, model), strict=True)) | parts.get("fixed", {})
    return np.array(equations.log_lik(trials, values, parts, **task))


@pytest.mark.parametrize("name", PARTS)
def test_each_model_matches_its_equations(executable, name):
    model = defined(**PARTS[name])
    trials = random_trials([60], magnitudes=True).assign(session=np.repeat(["a", "b"], [35, 25]))
    dataset = BINARY | {"transition_probability": 0.8, "reward_kind": "magnitude"}
    likelihood = Likelihood(executable, model, trials, dataset)
    theta = np.random.default_rng(1).normal(0.3, 1, (1, len(model.free)))
    truth = expected(model, PARTS[name], trials, theta[0], common=0.8)
    np.testing.assert_allclose(likelihood.trialwise(theta)[STAGES], truth, atol=1e-7)
    assert likelihood.log_lik({0: theta})[0] == pytest.approx(truth.sum(), abs=1e-6)


def test_each_model_matches_the_reference(reference):
    rows = pd.read_csv(reference / "log-lik.csv")
    assert rows["model"].nunique() == 11
    for name, cases in rows.groupby("model"):
        everyone = workload.people(name, 548)
        for case in cases.to_dict("records"):
            likelihood = everyone.select([everyone.subjects.index(case["subject"])])
            table = likelihood.trialwise(point(likelihood.model, case))
            assert len(table) == case["trials"]
            assert list(table[STAGES].sum()) == pytest.approx([case[s] for s in STAGES], abs=1e-5)


def test_binary_rewards_get_their_own_kalman_constants(executable):
    model, trials = defined(**NAMED["M2"]), random_trials([40])
    theta = np.ones((1, len(model.free)))
    kalman = equations.PAPER_KALMAN | {"observation": 0.5, "start": 0.14, "centre": 0.5}
    for setting, constants in ((None, kalman), ({"decay": 0.5}, kalman | {"decay": 0.5})):
        found = Likelihood(executable, model, trials, BINARY, setting).log_lik({0: theta})[0]
        truth = expected(model, NAMED["M2"], trials, theta[0], kalman=constants)
        assert found == pytest.approx(truth.sum())


@given(st.sampled_from(list(PARTS)), st.integers(0, 1000))
def test_mirroring_the_task_changes_no_likelihood(executable, name, seed):
    model, trials = defined(**PARTS[name]), random_trials([30], seed)
    mirrored = trials.assign(**{c: 3 - trials[c] for c in ("choice1", "state", "choice2")})
    both = pd.concat([trials, mirrored.assign(subject="mirror")])
    theta = np.random.default_rng(seed).normal(0, 2, (3, len(model.free)))
    first, second = Likelihood(executable, model, both, BINARY).log_lik({0: theta, 1: theta})
    np.testing.assert_allclose(first, second, rtol=1e-8)


def test_an_option_unchosen_for_2000_trials_overflows_nothing(executable):
    model = defined(**NAMED["M9"])
    trials = random_trials([2000]).assign(choice1=1, state=1, choice2=1)
    theta = point(model, RATES | WEIGHTS | {"phi": 0.5, "rho": 2})
    found = Likelihood(executable, model, trials, BINARY).log_lik({0: theta})[0]
    assert found == pytest.approx(expected(model, NAMED["M9"], trials, theta[0]).sum())


def test_the_halves_likelihoods_sum_to_the_whole(executable):
    whole = Likelihood(executable, defined(), random_trials([31, 20]), BINARY)
    points = dict.fromkeys((0, 1), point(whole.model, RATES | WEIGHTS))
    first, second = (whole.with_trials(half(whole.trials, which)) for which in (1, 2))
    assert list(first.counts) == [15, 10]
    assert list(second.counts - second.skips) == [16, 10]
    total = np.add(first.log_lik(points), second.log_lik(points))
    np.testing.assert_allclose(total, whole.log_lik(points))


@pytest.mark.parametrize("name", ["M9", "everything", "daw2011"])
def test_agents_choose_with_the_probabilities_of_the_equations(executable, name):
    model = defined(**PARTS[name])
    theta = np.array([[0.3 if p.sd_scale > 1 else 0.05 for p in model.free]]) * [
        6 if p.name.startswith("beta") else 1 for p in model.free
    ]
    task = Likelihood(executable, model, random_trials([6000]), BINARY, "paper")
    trials = task.simulate_trials(theta, 1)
    truth = expected(model, PARTS[name], trials, theta[0])
    own = task.simulate(theta[np.newaxis], 1, STAGES)
    np.testing.assert_allclose(np.vstack([own[s] for s in STAGES]).T, truth, atol=1e-7)
    # A choice made with chance c of two is the likelier one with chance max(c, 1 - c).
    chance = np.exp(truth)
    likelier = np.maximum(chance, 1 - chance)
    np.testing.assert_allclose((chance > 0.5).mean(axis=0), likelier.mean(axis=0), atol=0.02)
    assert trials["common"].mean() == pytest.approx(0.7, abs=0.02)


def test_agents_are_paid_by_the_schedule(executable):
    schedule = {"schedule1": 0.1, "schedule2": 0.3, "schedule3": 0.6, "schedule4": 0.9}
    trials, model = random_trials([8000]).assign(**schedule), defined()
    for kind, tolerance in (("magnitude", 1e-9), ("binary", 0.035)):
        task = Likelihood(executable, model, trials, BINARY | {"reward_kind": kind})
        played = task.simulate_trials(np.zeros((1, 7)), 1)
        paid = played.groupby(["state", "choice2"])["reward"].mean()
        np.testing.assert_allclose(paid, list(schedule.values()), atol=tolerance)


@pytest.mark.parametrize(("name", "priors"), [("M5", "paper"), ("everything", "weak")])
def test_the_hierarchy_is_the_likelihood_plus_the_priors(
    executable, sampler, tmp_path, name, priors
):
    model, trials = defined(**PARTS[name]), half(random_trials([30, 12, 21]), 2)
    age = np.array([-1, 0.2, 0.8])
    problem = posed(Likelihood(executable, model, trials, BINARY, "paper"), priors, age=age)
    write_stan_data(hierarchy_data(problem), tmp_path / "data.json")
    size, scales = len(model.free), problem.priors

    def difference(seed):
        rng = np.random.default_rng(seed)
        mean, effect, sd = rng.normal(size=size), rng.normal(size=size), rng.uniform(0.1, 1, size)
        z = rng.normal(size=(3, size))
        total = -0.5 * np.sum((mean / scales.mean_scale) ** 2 + (effect / scales.effect_scale) ** 2)
        total -= 0.5 * (np.sum(z**2) + sd**2 @ scales.sd_precision)
        theta = mean + np.outer(age, effect) + sd * z
        for own, (_, rows) in zip(theta, trials.groupby("subject"), strict=True):
            total += expected(model, PARTS[name], rows, own)[rows["scored"] == 1].sum()
        values = {"group_mean": mean, "group_sd": sd, "effect": effect[:, None], "z": z.T}
        stan = CmdStanModel(exe_file=sampler).log_prob(
            values, tmp_path / "data.json", jacobian=False, sig_figs=12
        )
        return stan["lp__"][0] - total

    assert difference(1) == pytest.approx(difference(2), abs=1e-5)


@pytest.mark.parametrize("draws", [100, 1000])
def test_leaving_out_trials_matches_arviz(executable, draws):
    model = defined()
    centre = point(model, RATES | WEIGHTS)
    likelihood = agents(executable, model, centre, 50)
    theta = centre + np.random.default_rng(0).normal(0, 0.5, (draws, 1, 7))
    # On the first trial all draws agree, which ArviZ refuses.
    log_lik = sum(likelihood.replay(theta, STAGES).values()).T[1:]
    log_weights, pareto_k = array_stats.psislw(log_lik)
    elpd = logsumexp(log_weights + log_lik, axis=1) - logsumexp(log_weights, axis=1)
    found = likelihood.leave_out(theta)
    assert found["elpd"][0] == pytest.approx(np.log(0.25))
    np.testing.assert_allclose(found["elpd"][1:], elpd, atol=1e-6)
    np.testing.assert_allclose(found["pareto_k"][1:], pareto_k, atol=1e-3)
    np.testing.assert_allclose(found["lppd"][1:], logsumexp(log_lik, 1) - np.log(draws), atol=1e-7)
    np.testing.assert_allclose(found["variance"][1:], log_lik.var(axis=1, ddof=1), atol=1e-7)


def test_the_gap_between_halves_is_as_large_as_the_monte_carlo_error(executable):
    model, repeats = defined(), 300
    centre = point(model, RATES | WEIGHTS)
    one = agents(executable, model, centre, 30)
    copies = pd.concat(one.trials.assign(subject=f"copy{i:03}") for i in range(repeats))
    theta = centre + np.random.default_rng(0).normal(0, 0.3, (200, repeats, 7))
    found = one.with_trials(copies).leave_out(theta).groupby("subject").sum()
    assert np.sqrt((found["half_gap"] ** 2).mean()) == pytest.approx(found["elpd"].std(), rel=0.15)
