import numpy as np
import pandas as pd
import pytest

from tests.players import model_players, named_model
from twostep.tasks.daw.checks import lagged, predictions
from twostep.tasks.daw.checks.bonus import bonus_ratio
from twostep.tasks.daw.checks.predictions import beside, missed, predict
from twostep.tasks.daw.checks.stay import MEASURES, check_stay, findings
from twostep.tasks.daw.stay.lagged import lagged_regression
from twostep.tasks.daw.stay.scores import subject_table


@pytest.fixture(scope="module", params=["binary", "magnitude"])
def players(request):
    likelihood, theta = model_players("M5", 60, 120, request.param)
    return likelihood, np.tile(theta, (120, 1, 1))


def run_check(likelihood, theta, regressions=0):
    covariates = pd.DataFrame(index=likelihood.subjects)
    return check_stay(predict(likelihood, theta, 1), covariates, regressions)


def distances(table):
    """From the observed value to the simulations' mean, in widths of their interval."""
    return (table["observed"] - table["mean"]).abs() / (table["hdi_high"] - table["hdi_low"])


def test_the_true_model_passes_in_blocks_of_subjects(players, monkeypatch):
    likelihood, theta = players
    monkeypatch.setattr(predictions, "BLOCK_SIZE", 80_000)
    check = run_check(likelihood, theta, regressions=2)
    subjects = subject_table(likelihood.trials, likelihood.dataset["reward_kind"])
    expected = subjects[list(MEASURES)].mean()
    np.testing.assert_allclose(check.stay["observed"], expected[check.stay["measure"]])
    assert distances(check.stay).max() < 1
    assert list(check.accuracy["subject"]) == likelihood.subjects
    assert check.regression.groupby(["kind", "simulation"]).size().tolist() == [4] * 4

    chance = np.exp(likelihood.replay(theta[:1], ["log_lik_stage1"])["log_lik_stage1"])
    expected = chance.reshape(60, -1).mean(axis=1)
    np.testing.assert_allclose(check.accuracy["accuracy"], expected, atol=0.025)
    assert check.accuracy["accuracy"].mean() > check.accuracy["baseline"].mean()


def test_a_model_without_the_players_stickiness_is_said_to_under_predict(players):
    likelihood, theta = players
    theta = theta[:20] * [name != "beta_c" for name in likelihood.model.names]
    assert " ".join(findings(run_check(likelihood, theta))).count("under-predicts") == 2


def test_one_step_stays_repeat_the_observed_choice_not_the_drawn_one():
    likelihood, theta = model_players("M3", 2, 41, beta_c=100)
    choices = np.tile(1 + np.arange(41) // 2 % 2, 2)  # stays on every other trial
    check = run_check(
        likelihood.with_trials(likelihood.trials.assign(choice1=choices)), theta[None]
    )
    overall = check.stay[check.stay["measure"] == "stay"]
    assert overall["observed"].tolist() == [0.5, 0.5]
    assert overall["mean"].tolist() == [1, 1]
    np.testing.assert_allclose(check.accuracy["accuracy"], 0.5, atol=1 / 41)


def test_the_baseline_is_the_chance_that_a_sticky_draw_matches():
    likelihood, theta = model_players("M3", 2, 5)
    trials = likelihood.trials.assign(choice1=[1, 1, 1, 1, 2, 2, 2, 2, 2, 2])
    check = run_check(likelihood.with_trials(trials), np.tile(theta, (20, 1, 1)))
    assert check.accuracy["baseline"].tolist() == pytest.approx([(0.5 + 2.25 + 0.25) / 5, 0.9])
    assert "too few trials" in " ".join(findings(check))


def test_the_lagged_check_passes_the_true_model_and_fails_a_model_free_one(players, monkeypatch):
    likelihood, theta = players
    monkeypatch.setattr(lagged, "PASS_SIZE", 150_000)
    check = lagged.check_lagged(likelihood, theta, 1, 2)
    observed = lagged_regression(likelihood.trials, likelihood.dataset["reward_kind"], 2)
    np.testing.assert_allclose(check["observed"], np.tile(observed["estimate"], 2))
    assert distances(check).max() < 1

    blind = theta[:20] * [name != "beta_mb" for name in likelihood.model.names]
    wrong = lagged.check_lagged(likelihood, blind, 1, 2)
    assert len(missed(wrong).query("term == 'reward:transition' and lag == 1")) == 2
    assert " ".join(lagged.findings(wrong)).count("reward × transition (lag 1") == 2


def test_intervals_are_hdis_and_blank_where_a_simulation_is():
    draws = np.random.default_rng(0).exponential(size=(50_000, 2))
    draws[3, 1] = np.nan
    table = beside(np.zeros(2), draws)
    expected = [0, -np.log(0.05)]
    np.testing.assert_allclose(table.loc[0, ["hdi_low", "hdi_high"]], expected, atol=0.06)
    assert table.loc[1, ["mean", "hdi_low", "hdi_high"]].isna().all()


def test_bonus_ratio_by_hand():
    model = named_model("M5")
    subjects = pd.DataFrame(1.0, range(2), model.names).assign(
        subject=["b", "a"], phi=0.2, beta_mb=4
    )
    trialwise = pd.DataFrame(
        [("b", 1, 2, 0.5, 0.25), ("b", 0, 3, 0.5, 0.5), ("a", 0, 1, 0, 0.5), ("a", 1, 1, 1, 1)],
        columns=["subject", "bonus1", "bonus2", "q_mb1", "q_mb2"],
    )
    table = bonus_ratio(model, subjects, trialwise).set_index("subject")["ratio"]
    assert table["b"] == pytest.approx(0.2 / 4 * (2 + 8 + 0 + 6) / 4)
    assert np.isnan(table["a"])
    assert bonus_ratio(named_model("M3"), subjects, trialwise).empty
