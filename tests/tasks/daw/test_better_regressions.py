import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.discrete.discrete_model import Logit

from tests.players import model_players, no_covariates, rule_players
from twostep.tasks.daw.stay import corrected, findings, lagged, slowing
from twostep.tasks.daw.stay.regression import TOO_FEW, stay_regression


def test_lagged_weights_and_clustered_errors_match_statsmodels():
    trials = rule_players(12, 120)
    trials = trials[np.random.default_rng(0).random(len(trials)) > 0.05]
    c, r = 2 * trials["choice1"] - 3, 2 * trials["reward"] - 1
    t = np.where(trials["choice1"] == trials["state"], 1, -1)
    signed = trials[["subject", "trial"]].assign(c=c, cr=c * r, ct=c * t, crt=c * r * t)
    joined = trials
    for lag in (1, 2, 3):
        earlier = signed.assign(trial=signed["trial"] + lag).set_index(["subject", "trial"])
        joined = joined.join(earlier.add_suffix(str(lag)), on=["subject", "trial"], how="inner")
    x = np.c_[np.ones(len(joined)), joined.iloc[:, -12:]]
    clusters = {"groups": pd.factorize(joined["subject"])[0]}
    fit = Logit(joined["choice1"] == 2, x).fit(disp=0, cov_type="cluster", cov_kwds=clusters)

    table = lagged.lagged_regression(trials, "binary", 3)
    np.testing.assert_allclose(table["estimate"], fit.params.iloc[1:], atol=1e-6)
    rows, columns = x.shape  # statsmodels also applies least squares' small-sample factor
    expected = fit.bse.iloc[1:] * np.sqrt((rows - columns) / (rows - 1))
    np.testing.assert_allclose(table["se"], expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "shown", "absent"),
    [("pure_mb", "reward:transition", "reward"), ("pure_mf", "reward", "reward:transition")],
)
def test_pure_agents_give_their_known_signatures(name, shown, absent):
    trials = model_players(name, 150, 200, spread=0.4)[0].trials
    lags = lagged.lagged_regression(trials, "binary", 5).set_index(["term", "lag"])
    assert (lags.loc[shown, "ci_low"].loc[1:2] > 0).all()
    assert lags.loc[(shown, 1), "estimate"] > 1.5 * lags.loc[(shown, 2), "estimate"]
    assert (lags.loc[absent, "estimate"].abs() < 0.2 * lags.loc[(shown, 1), "estimate"]).all()
    text = " ".join(findings.lagged_findings(lags.reset_index()))
    assert f"{findings.SIGNATURES[shown]} is positive at lags 1" in text

    weights = _weights(stay_regression(trials, "binary", no_covariates(trials)))
    assert weights[shown] > 0.3
    assert abs(weights[absent]) < 0.2 * weights[shown]


def _weights(table):
    table = table.set_index("term")
    return table["estimate"].fillna(table["boundary_estimate"])


def test_the_correction_removes_a_model_free_agents_false_interaction():
    slow = {"alpha_1": -1, "alpha_2": -1, "alpha_3": 3, "beta_mf": 8, "beta_c": 0.2}
    likelihood, theta = model_players("pure_mf", 80, 400, **slow)
    good = np.where(likelihood.trials["trial"] // 100 % 2, 0.9, 0.1)
    steep = likelihood.trials.assign(
        schedule1=good, schedule2=good, schedule3=1 - good, schedule4=1 - good
    )
    trials = likelihood.with_trials(steep).simulate_trials(theta, 3)
    plain = _weights(stay_regression(trials, "binary", no_covariates(trials)))
    fair = _weights(corrected.corrected_regression(trials, "binary", no_covariates(trials)))
    assert plain["reward:transition"] > 0.15
    assert abs(fair["reward:transition"]) < 0.06
    assert fair["correct"] > 0.2


def test_the_better_option_leads_to_the_best_single_option():
    schedule = [[0.1, 0.8, 0.7, 0.7], [0.1, 0.8, 0.7, 0.7], [0.5, 0.2, 0.3, 0.5], [0, 0, 0, 1]]
    trials = pd.DataFrame(schedule, columns=corrected.SCHEDULE).assign(choice1=[1, 2, 1, 2])
    assert list(corrected.chose_better(trials)) == [1, -1, 0, 1]


def test_slowing_is_a_paired_test_of_the_same_trials_times():
    trials, rng = rule_players(15, 100), np.random.default_rng(0)
    rare = trials["choice1"] != trials["state"]
    trials["rt2"] = (rng.normal(600, 100, len(trials)) + 80 * rare).where(trials["trial"] != 7)
    means = trials.pivot_table("rt2", "subject", rare)
    table = slowing.group_slowing(slowing.subject_slowing(trials))
    expected = stats.ttest_rel(means[True], means[False]).confidence_interval()
    assert tuple(table.loc[0, ["ci_low", "ci_high"]]) == pytest.approx(expected)
    assert expected.low < 80 < expected.high
    assert "are slower" in findings.slowing_findings(table)[0]


def test_data_without_schedules_or_times_give_flagged_blanks():
    trials = rule_players(5, 50)
    correction = corrected.corrected_regression(trials, "binary", no_covariates(trials))
    times = slowing.group_slowing(slowing.subject_slowing(trials))
    assert correction["estimate"].isna().all()
    assert times["estimate"].isna().all()
    assert corrected.NO_SCHEDULE in findings.corrected_findings(correction)[0]
    assert slowing.NO_TIMES in findings.slowing_findings(times)[0]


@pytest.mark.parametrize(
    ("trials", "flag"),
    [
        (rule_players(1, 400), TOO_FEW),
        (rule_players(5, 4), lagged.UNESTIMABLE),
        (rule_players(5, 100, mean=(50, 0, 0, 0)), lagged.UNESTIMABLE),
        (rule_players(5, 100, mean=(25, 25, 0, 0)), lagged.UNESTIMABLE),
    ],
    ids=["one subject", "fewer trials than lags", "always stay", "always stay after a reward"],
)
def test_lagged_weights_that_do_not_exist_are_flagged_blanks(trials, flag):
    table = lagged.lagged_regression(trials, "binary", 5)
    assert len(table) == 20
    assert table["estimate"].isna().all()
    assert flag in findings.lagged_findings(table)[0]
