import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.tasks.arbitration.test_support import real, simulated  # noqa: F401
from twostep.tasks.arbitration import effects, measures, task, weight
from twostep.tasks.arbitration.anova import anova

# ruff: noqa: F811


def ideal_policy(trials, state):
    """At stage 1, the action that mostly leads to the state with the better best action."""
    best = [task.ideal_values(trials, np.full(len(trials), s)).max(axis=0) for s in (2, 3)]
    return np.where(state == 1, 1 + (best[1] > best[0]), task.ideal_choice(trials, state))


@pytest.fixture(scope="module")
def real_measures(real):
    return measures.trial_measures(real.trials)


@pytest.mark.parametrize(
    ("measure", "published"),
    [
        ("optimality", [38.655, 31.546, 21.159]),
        ("consistency_stage1", [1.078, 12.935, 0.492]),
        ("consistency_stage2", [5.633, 97.093, 0.000]),
    ],
)
def test_published_anovas(real_measures, measure, published):
    table = anova(measures.condition_means(real_measures), measure)
    assert table["F"].to_list() == pytest.approx(published, abs=5e-4)


def test_published_sums_of_squares_and_the_ceilings(real_measures):
    means = measures.condition_means(real_measures)
    table = anova(means, "optimality")
    assert table["ss"].to_list() == pytest.approx([0.187, 0.091, 0.047], abs=5e-4)
    assert table["ss_error"].to_list() == pytest.approx([0.111, 0.066, 0.051], abs=5e-4)
    ceilings = means.groupby("condition")["ceiling"].mean().to_list()
    assert ceilings == pytest.approx([0.792, 1.015, 0.705, 0.721], abs=5e-4)


def test_published_switching_earning_and_bias(real_measures):
    tests = measures.t_tests(measures.subject_scores(real_measures)).set_index("test")
    switching = tests.loc["switching_by_goal_change", ["mean", "baseline", "t"]].to_list()
    assert switching == pytest.approx([0.521, 0.437, 4.624], abs=5e-4)
    assert tests.loc["earning_by_uncertainty", "p"] == pytest.approx(0.0006, abs=5e-5)
    left = [tests.loc[f"left_share_goal{token}", "mean"] for token in (1, 2, 3)]
    assert left == pytest.approx([0.473, 0.645, 0.689], abs=5e-4)


@pytest.mark.parametrize(("p", "published"), [(0.5, [-0.25, 0, 0.25]), (0.7, [-0.15, 0.2, 0.35])])
def test_worked_value_differences(p, published):
    assert [task.left_advantage(token, p) for token in (1, 2, 3)] == pytest.approx(published)


def test_measures_of_four_trials_worked_on_paper():
    names = ["condition", *task.VALUES, "choice1", "state", "choice2", "reward", "timeout2"]
    rows = [
        (2, 10, 0, 5, 1, 2, 2, 10, 0),  # actions are worth 0.5, 9, 4.5 and 1
        (3, 4, 4, 2, 2, 3, 2, 2, 1),  # 2 and 3
        (1, 1, 6, 2, 2, 3, 1, 0, 0),  # 0.9 and 5.6
        (1, 0, 0, 0, 2, 2, 2, 0, 0),
    ]
    trials = pd.DataFrame(rows, columns=names).join(task.CONDITIONS, on="condition")
    trials = trials.assign(subject="s", session="1", trial=range(4), training=0, timeout1=0)
    nan = np.nan
    expected = {
        "optimality": [1.2, 0.6, 0.9 / 6.5, nan],
        "optimality_without_timeouts": [1.2, nan, 0.9 / 6.5, nan],
        "ceiling": [1.2, 0.6, 5.6 / 6.5, nan],
        "earning_ratio": [1, 0.5, 0, nan],
        "left_share": [0, 1, 1, 1],
        "goal_change": [nan, 0, 0, 0],
        "switching": [nan, 0, 1, 1],
        "switching_without_timeouts": [nan, nan, nan, 1],
        "consistency_stage1": [nan, 0, 1, 1],
    }
    table = measures.trial_measures(trials)
    for name, values in expected.items():
        np.testing.assert_allclose(table[name], values, err_msg=name)
    np.testing.assert_array_equal(measures.goal_change(trials.iloc[[0, 2]]), [nan, 1])


def test_the_ideal_agent_reaches_the_ceiling_and_a_random_one_chance():
    ideal, random = (
        measures.trial_measures(simulated(1, 2, 10, policy)) for policy in (ideal_policy, None)
    )
    np.testing.assert_allclose(measures.condition_means(ideal)["share_of_ceiling"], 1)
    assert random["optimality"].mean() == pytest.approx(0.5, abs=0.03)
    assert ideal["earning_ratio"].mean() > random["earning_ratio"].mean() + 0.1
    assert ideal.groupby("subject")["switching"].first(skipna=False).isna().all()


def cells(scores):
    index = pd.MultiIndex.from_product(
        [range(len(scores)), [1, 2], [1, 2]], names=["subject", "uncertainty", "complexity"]
    )
    return pd.DataFrame({"y": np.ravel(scores)}, index).reset_index()


@given(st.integers(0, 1000), st.integers(3, 12))
def test_each_f_is_a_squared_paired_t_whatever_the_order_and_the_gaps(seed, n):
    scores = np.random.default_rng(seed).normal(size=(n, 4))
    table = anova(cells(scores).drop(index=0).sample(frac=1, random_state=seed), "y")
    a, b, c, d = scores[1:].T
    tests = [stats.ttest_rel(*pair) for pair in ((c + d, a + b), (b + d, a + c), (a + d, b + c))]
    np.testing.assert_allclose(table["F"], [test.statistic**2 for test in tests])
    np.testing.assert_allclose(table["p"], [test.pvalue for test in tests])
    np.testing.assert_allclose(table["F"], table["df2"] * table["ss"] / table["ss_error"])
    assert table["difference"][0] == pytest.approx((c + d - a - b).mean() / 2)


@pytest.mark.parametrize("scores", [[[1, 2, 4, 3]], [[1, 2, 4, 3]] * 3, [[np.nan, 2, 4, 3]] * 3])
def test_an_untestable_anova_is_blank_and_flagged(scores):
    table = anova(cells(scores), "y")
    assert table[["F", "p"]].isna().all(axis=None) and (table["flag"] != "").all()


def test_effect_sizes_match_statsmodels():
    trials = simulated(2, count=3, policy=ideal_policy)
    main = measures.main_trials(trials)
    frame = main[["uncertainty", "complexity"]].join(main[["reward", "choice1", "choice2"]].shift())
    frame["goal"], frame["y"] = (
        main[task.VALUES].max(axis=1),
        measures.trial_measures(main).optimality,
    )
    frame = frame.dropna()
    terms = " + ".join(f"standardize({name})" for name in frame.columns[:-1])
    expected = smf.ols(f"y ~ {terms}", frame).fit().params.iloc[1:3]
    np.testing.assert_allclose(effects.effect_sizes(trials, trials)[0], expected)
    one_level = trials[trials["uncertainty"] == 1]
    assert np.isnan(effects.effect_sizes(one_level, one_level)[0]).tolist() == [True, False]


def test_the_split_within_conditions_removes_the_confound_with_complexity():
    trials = simulated(4, subjects=6, count=6)
    noise = np.random.default_rng(0).uniform(0, 0.1, len(trials))
    planted = 0.3 * trials["complexity"] + noise
    trialwise = trials[weight.KEYS].assign(weight_mb_stage1=0.1, weight_mb_stage2=planted)
    weighted = weight.weighted_trials(trials, trialwise.sample(frac=1, random_state=0))
    by_condition = anova(weight.weight_by_condition(weighted), "weight_mb")
    assert by_condition["difference"].to_list() == pytest.approx([0, 0.15, 0], abs=0.005)
    switching = weight.switching_by_weight(weighted)
    for measure, effect in (("switching", 0.25), (weight.WITHIN, 0)):
        table = anova(switching, measure, weight.SWITCHING_FACTORS)
        assert table["difference"][0] == pytest.approx(effect, abs=0.06)
