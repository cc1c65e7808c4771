"""Stan's arbitration models against a plain, dense transcription of their equations."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

from tests.tasks.arbitration.test_support import CHOICES, program, real, simulated  # noqa: F401
from twostep.errors import InputError
from twostep.fitting.likelihood import Likelihood
from twostep.fitting.posterior import to_natural
from twostep.study.load import load_study
from twostep.tasks.arbitration import catalogue, encoding, task
from twostep.tasks.arbitration.report.fits import crowded_bounds
from twostep.tasks.arbitration.start import starting_likelihood

# ruff: noqa: F811


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def rate(name, lowest, reliability, c, p, parts):
    amplitude = p[f"a_{name}"]
    steepness = math.log(amplitude / lowest - 1)
    form, which = parts.get("modulation", "scale"), parts.get("modulated", "alpha")
    c = 3 - c if parts.get("sign") == "swapped" else c
    if which in (name, "both"):
        if form == "scale":
            amplitude *= c / 2
        elif form == "amplitude":
            amplitude *= 1 + p[f"c_{name}"] * (c / 2 if which == "both" else c)
        elif form == "steepness":
            steepness *= 1 + p[f"c_{name}"] * (c - 1)
    return amplitude / (1 + math.exp(steepness * reliability))


def plain(trials, p, parts, random_timeouts=False):
    """A row for each main trial, with Stan's names. States and actions count from 1."""
    leak, structure = parts.get("mode") == "replication", parts.get("model_free", "by_goal")
    keeps_training = (
        parts.get("training") == "all" if "training" in parts else structure == "single"
    )
    control = parts.get("control", "arbitration")
    weight = {"arbitration": 0.7, "model_based": 0.99, "model_free": 0.01}[control]
    T, mb, mf = np.full((12, 5, 11), 1 / 11), np.zeros((12, 5)), np.zeros((3, 12, 5))
    window, omega, before, rows = [], np.zeros(3), (5, 5, 5), []

    def backup(s, a, R):
        mb[s, a] = T[s, a] @ (R[1:] + mb[1:, 1:].max(axis=1))

    for t in trials.itertuples():
        v, c, row = (t.value1, t.value2, t.value3), t.complexity, {}
        R = np.array([0, 0, 0, 0, 0, v[0], v[0], v[1], v[2], v[1], 0, v[2]], float)
        goal = v.index(max(v))
        if t.training and not keeps_training:
            mf[:] = 0
        table = mf[0 if structure == "single" else goal]
        steps = [(1, t.choice1, t.state, t.reward * leak, t.timeout1)]
        steps.append((t.state, t.choice2, t.final_state, t.reward, t.timeout2))
        for stage, (s, a, arrived, r, timed_out) in enumerate(steps, start=1):
            if v != before:
                for pair in itertools.product((2, 3, 1), (1, 2, 3, 4)):
                    backup(*pair, R)
            factor = {"explorative": 2 / c, "constant": 1, "exploitative": c}
            q = (weight * mb[s] + (1 - weight) * table[s])[1 : 3 if stage == 1 else 2 * c + 1]
            chance = softmax(factor[parts.get("temperature", "explorative")] * p["tau"] * q)[a - 1]
            values = {"log_lik": math.log(0.5 if random_timeouts and timed_out else chance)}
            values |= {"weight_mb": weight, "q_mb": mb[s, a], "q_mf": table[s, a], "q": q[a - 1]}

            mb_rate, mf_rate = (0.15, 0.18) if t.training else (p["lambda"], p["lambda"])
            values["spe"] = 1 - T[s, a, arrived - 1]
            T[s, a] *= 1 - mb_rate
            T[s, a, arrived - 1] += mb_rate
            backup(s, a, np.where(np.arange(12) == arrived, r, R))
            ahead = table[arrived, 1 : 2 * c + 1]
            values["rpe"] = r + softmax(p["tau"] * ahead) @ ahead - table[s, a]
            table[s, a] += mf_rate * values["rpe"]

            if control == "arbitration" and not t.training:
                window = [*window, row.get("spe_stage1", 0) if leak else values["spe"]][-10:]
                N, zeros = len(window), sum(spe <= p["omega"] for spe in window)
                f = np.array([(N + 3) * (N + 4) / (N + 2 - n) for n in (zeros, N - zeros, 0)])
                values["reliability_mb"] = f @ [0.7, -0.2, -0.2] / f.sum()
                k = goal if structure == "by_goal_reliability" else 0
                omega[k] += p["eta"] * (abs(values["rpe"]) - omega[k])
                values["reliability_mf"] = 0.7 * (1 - omega[k] / 10)
                alpha = rate("alpha", 0.02, values["reliability_mf"], c, p, parts)
                beta = rate("beta", 0.12, values["reliability_mb"], c, p, parts)
                limit = alpha / (alpha + beta)
                weight = limit + (weight - limit) * math.exp(-0.1 * (alpha + beta))
            row |= {f"{name}_stage{stage}": value for name, value in values.items()}
        before = v
        if t.training:
            mf[:] = table
        if not t.training:
            rows.append(row)
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def trials():
    """With repeated token values, which are not planned for, and with timeouts."""
    trials = simulated(3)
    trials.loc[40, task.VALUES] = 5
    trials.loc[[60, 61, 62], task.VALUES] = 2, 7, 7
    trials.loc[39, ["state", "choice2", "final_state"]] = 2, 2, 5
    trials["reward"] = task.token_value(trials, trials["final_state"]) * (trials.index % 5 > 0)
    trials["timeout1"] = (trials.index % 7 == 0).astype(int)
    trials["timeout2"] = ((trials.index % 3 == 0) & (trials["choice2"] <= 2)).astype(int)
    return trials


MODULATIONS = [
    {"modulation": form, "modulated": which, "sign": sign}
    for form in ("scale", "amplitude", "steepness")
    for which in ("alpha", "beta", "both")
    for sign in ("as_defined", "swapped")
]
VARIANTS = [
    *catalogue.NAMED.values(),
    *MODULATIONS,
    {"model_free": "by_goal_reliability"},
    {"training": "all"},
    {"model_free": "single", "training": "last_trial"},
    {"model_free": "single", "mode": "replication"},
    {"control": "model_free", "model_free": "single", "temperature": "exploitative"},
    {"bounds": {"tau": [0, 3], "lambda": [0.3, 1]}, "fixed": {"omega": 0.4}},
]


def compare(program, trials, parts, timeouts):
    model = catalogue.define("arbitration", **parts)
    theta = np.random.default_rng(len(str(parts))).normal(size=(1, len(model.free)))
    p = dict(zip(model.names, to_natural(theta[0], model), strict=True)) | parts.get("fixed", {})
    expected = plain(trials, p, parts, timeouts == "random")
    likelihood = Likelihood(program, model, trials, {"timeouts": timeouts})
    names = [name for name in encoding.columns(model) if name not in encoding.OUTCOMES]
    assert set(names) == set(expected)
    for name, recorded in likelihood.replay(theta[np.newaxis], names).items():
        np.testing.assert_allclose(recorded[0, 40:], expected[name], atol=1e-7, err_msg=name)
    total = expected["log_lik_stage1"].sum() + expected["log_lik_stage2"].sum()
    assert likelihood.log_lik({0: theta})[0] == pytest.approx(total, abs=1e-6)


@pytest.mark.parametrize("parts", VARIANTS, ids=lambda parts: "-".join(map(str, parts.values())))
def test_every_factor_matches_the_plain_equations(program, trials, parts):
    compare(program, trials, parts, "choices")


def test_timeouts_can_count_as_random_draws(program, trials):
    compare(program, trials, {}, "random")


def test_likelihood_at_the_starting_values_on_the_real_data(program, real):
    table = starting_likelihood(program, real.trials, real.record)
    assert table["nll_replication"].sum() == pytest.approx(10_979.88, abs=0.005)
    assert table["nll_replication"][0] == pytest.approx(392.153, abs=0.0005)
    assert table["nll_corrected"].sum() == pytest.approx(11_172.33, abs=0.005)


@pytest.mark.parametrize(("mode", "leaks"), [("corrected", False), ("replication", True)])
def test_only_replication_mode_sees_the_coming_reward(program, trials, mode, leaks):
    model = catalogue.define("arbitration", mode=mode)
    point = {0: encoding.starting_point(model)[np.newaxis]}
    other = trials.assign(reward=[*trials["reward"][:-1], 10 - trials["reward"].iloc[-1] / 2])
    first, second = (Likelihood(program, model, t, CHOICES).log_lik(point) for t in (trials, other))
    assert (first[0][0] != second[0][0]) == leaks


def test_an_agent_learns_as_its_replay_does(program, trials):
    model = catalogue.define("arbitration")
    likelihood, theta = Likelihood(program, model, trials, CHOICES), np.ones((1, 1, 6))
    free = {k: v[0] for k, v in likelihood.simulate(theta, 1, encoding.columns(model)).items()}
    played = encoding.played(trials, free)
    pd.testing.assert_frame_equal(played[:40], trials[:40], check_dtype=False)
    assert (played["choice2"] != trials["choice2"]).any()
    for name, values in likelihood.with_trials(played).replay(theta, list(free)).items():
        np.testing.assert_allclose(values[0], free[name], atol=1e-8, err_msg=name)


def test_agents_draw_choices_transitions_and_rewards_at_their_probabilities(program, trials):
    model = catalogue.define("arbitration", bounds={"tau": [0.5, 1]})
    likelihood = Likelihood(program, model, trials, CHOICES)
    names = [*encoding.OUTCOMES, "log_lik_stage1", "log_lik_stage2"]
    free = {k: v[:, 40:] for k, v in likelihood.simulate(np.zeros((400, 1, 6)), 2, names).items()}
    main = trials[40:]
    for state, choice, arrived in (
        (1, "choice1", "state"),
        (free["state"], "choice2", "final_state"),
    ):
        primary, secondary = np.moveaxis(task.successors(state, free[choice]), -1, 0)
        assert ((free[arrived] == primary) | (free[arrived] == secondary)).all()
        for p in (0.5, 0.9):
            usual = (free[arrived] == primary)[:, main["transition_probability"] == p]
            assert usual.mean() == pytest.approx(p, abs=0.015)
    token = task.token_value(main, free["final_state"])
    assert ((free["reward"] == 0) | (free["reward"] == token)).all()
    assert (free["reward"][token > 0] > 0).mean() == pytest.approx(0.8, abs=0.015)
    # If a choice is drawn with its stated probability, 1 / that averages the number on offer.
    assert np.exp(-free["log_lik_stage1"]).mean() == pytest.approx(2, rel=0.03)
    offered = 2 * main["complexity"].to_numpy()
    assert (np.exp(-free["log_lik_stage2"]) / offered).mean() == pytest.approx(1, rel=0.05)
    assert (free["choice2"].max(axis=0) == offered).all()


def test_estimates_that_crowd_a_bound_are_named():
    subjects = pd.DataFrame({"tau": [0.39, 0.38, 0.2, 0.11], "lambda": [0.149, 0.1, 0.1, 0.051]})
    assert crowded_bounds(subjects, catalogue.define("pure_mb")) == ["tau = 0.4 (2 of 4 subjects)"]


def study(**settings):
    return load_study({"study": "s", "datasets": {"kim": {"format": "kim2019"}}, **settings})


def test_nuts_is_refused_unless_omega_is_fixed():
    with pytest.raises(InputError, match="NUTS cannot sample omega of arbitration"):
        study(method="nuts")
    fixed = {"smooth": {"fixed": {"omega": 0.5}}}
    models = study(method="nuts", models=["smooth", "pure_mb"], define_models=fixed).models
    assert models["smooth"].names == ["eta", "a_beta", "a_alpha", "tau", "lambda"]
    assert models["pure_mb"].names == ["tau", "lambda"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"control": "model_free", "modulation": "scale"}, "no rates to modulate"),
        ({"control": "model_based", "model_free": "by_goal_reliability"}, "no reliability"),
        ({"modulation": "none", "sign": "swapped"}, "Remove `sign`"),
        ({"bounds": {"c_alpha": [1, 2]}}, "no parameter 'c_alpha'"),
        ({"bounds": {"a_beta": [0.1, 5]}}, "from 0.25 to 100"),
        ({"bounds": {"tau": [0.4, 0.1]}}, "a lower and then a higher"),
        ({"fixed": {"omega": 0.9}}, "from 0.3 to 0.75"),
        ({"temperatur": "constant"}, "Did you mean 'temperature'"),
    ],
)
def test_senseless_definitions_are_refused(parts, message):
    with pytest.raises(InputError, match=message):
        study(method="importance", models=["mine"], define_models={"mine": parts})
