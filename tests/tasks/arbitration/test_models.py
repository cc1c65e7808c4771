"""What is particular to this task. tests/equations/ holds each model to its equations."""

import numpy as np
import pandas as pd
import pytest

from tests.tasks.arbitration.test_support import CHOICES, real, simulated  # noqa: F401
from twostep.errors import InputError
from twostep.study.load import load_study
from twostep.tasks.arbitration import encoding, task
from twostep.tasks.arbitration.definition import ARBITRATION
from twostep.tasks.arbitration.report.fits import crowded_bounds
from twostep.tasks.arbitration.start import starting_likelihood
from twostep.tasks.likelihoods import bind

# ruff: noqa: F811

MODES = {"corrected": "arbitration", "replication": "arbitration_replication"}


@pytest.fixture(scope="module")
def trials():
    return simulated(3)


def test_likelihood_at_the_starting_values_on_the_real_data(real):
    table = starting_likelihood(
        {mode: bind(ARBITRATION.model(m), real.trials, real.record) for mode, m in MODES.items()}
    )
    assert table["nll_replication"].sum() == pytest.approx(10_979.88, abs=0.005)
    assert table["nll_replication"][0] == pytest.approx(392.153, abs=0.0005)
    assert table["nll_corrected"].sum() == pytest.approx(11_172.33, abs=0.005)


@pytest.mark.parametrize(("mode", "leaks"), [("corrected", False), ("replication", True)])
def test_only_replication_mode_sees_the_coming_reward(trials, mode, leaks):
    model = ARBITRATION.model(MODES[mode])
    point = encoding.starting_point(model)[np.newaxis]
    other = trials.assign(reward=[*trials["reward"][:-1], 10 - trials["reward"].iloc[-1] / 2])
    first, second = (bind(model, t, CHOICES).trialwise(point) for t in (trials, other))
    assert (first["log_lik_stage2"] != second["log_lik_stage2"]).any() == leaks


def test_an_agent_learns_as_its_replay_does(trials):
    model = ARBITRATION.model("arbitration")
    likelihood, theta = bind(model, trials, CHOICES), np.ones((1, 1, 6))
    free = {k: v[0] for k, v in likelihood.simulate(theta, 1, likelihood.kernel.records).items()}
    played = encoding.played(trials, free)
    pd.testing.assert_frame_equal(played[:40], trials[:40], check_dtype=False)
    assert (played["choice2"] != trials["choice2"]).any()
    for name, values in likelihood.with_trials(played).replay(theta, list(free)).items():
        np.testing.assert_allclose(values[0], free[name], atol=1e-8, err_msg=name)


def test_agents_draw_choices_transitions_and_rewards_at_their_probabilities(trials):
    model = ARBITRATION.model("sharp", {"bounds": {"tau": [0.5, 1]}})
    likelihood = bind(model, trials, CHOICES)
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
    assert crowded_bounds(subjects, ARBITRATION.model("pure_mb")) == ["tau = 0.4 (2 of 4 subjects)"]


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
        study(models=["mine"], define_models={"mine": parts})
