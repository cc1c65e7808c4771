from fractions import Fraction

import glmm
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.discrete.discrete_model import Logit

from tests.players import no_covariates, rule_players
from twostep.tasks.daw.stay import regression
from twostep.tasks.daw.stay.correlations import correlations
from twostep.tasks.daw.stay.pairs import CELLS, TERMS, Sequence
from twostep.tasks.daw.stay.regression import stay_regression
from twostep.tasks.daw.stay.scores import WEIGHTS, subject_table


def pairs_one_by_one(trials, magnitudes=False):
    """The definition, in a plain loop with exact arithmetic."""
    pairs = []
    for (subject, _), own in trials.groupby(["subject", "session"]):
        rows = list(own.itertuples())
        paid = [Fraction(round(100 * row.reward), 100) for row in rows]
        for i, (earlier, later) in enumerate(zip(rows, rows[1:], strict=False)):  # noqa: RUF007
            before = paid[max(0, i - 20) : i]
            if later.trial != earlier.trial + 1 or (magnitudes and not before):
                continue
            r = 1 if paid[i] > (sum(before) / len(before) if magnitudes else 0) else -1
            t = 1 if earlier.choice1 == earlier.state else -1
            pairs.append((subject, int(later.choice1 == earlier.choice1), r, t))
    return pd.DataFrame(pairs, columns=["subject", "stay", "reward", "transition"])


@given(st.integers(0, 10**6), st.booleans(), st.floats(0, 0.6))
def test_stay_probabilities_follow_the_definition_through_gaps_sessions_and_ties(
    seed, magnitudes, missing
):
    rng, trials = np.random.default_rng(seed), rule_players(3, 70, seed)
    trials["session"] = np.where(trials["trial"] > 45, "2", "1")
    if magnitudes:
        trials["reward"] = rng.choice([0.1, 0.2, 0.3], len(trials))
    trials = trials[rng.random(len(trials)) >= missing]
    table = subject_table(trials, "magnitude" if magnitudes else "binary").set_index("subject")

    pairs = pairs_one_by_one(trials, magnitudes)
    rc, rr, uc, ur = expected = [
        pairs[(pairs.reward == r) & (pairs.transition == t)]
        .groupby("subject")["stay"]
        .mean()
        .reindex(table.index)
        for r in (1, -1)
        for t in (1, -1)
    ]
    np.testing.assert_allclose(table[list(CELLS)].T, expected)
    np.testing.assert_allclose(table["mf_diff"], rc + rr - uc - ur, atol=1e-12)
    np.testing.assert_allclose(table["mb_diff"], rc + ur - uc - rr, atol=1e-12)
    assert table["pairs"].sum() == len(pairs)


def test_a_tie_stays_a_tie_at_the_end_of_a_long_table():
    trials = pd.DataFrame({"subject": "a", "session": "1", "trial": np.arange(300_000)})
    assert not Sequence.of(trials, None).rewarded(np.full(len(trials), 0.7)).any()


def test_of_two_reward_values_the_higher_is_the_reward():
    trials = rule_players(3, 60)
    shifted = trials.assign(reward=0.1 + 0.2 * trials["reward"])
    first, second = (subject_table(each, "binary")[list(CELLS)] for each in (trials, shifted))
    pd.testing.assert_frame_equal(first, second)


def test_a_second_half_is_scored_without_the_first():
    trials = rule_players(3, 60)
    late = trials["trial"] > 30
    pd.testing.assert_frame_equal(
        subject_table(trials.assign(scored=late.astype(int)), "binary"),
        subject_table(trials[late], "binary"),
    )


def test_subject_weights_equal_an_iterated_logistic_regression():
    trials = rule_players(5, 300)
    table = subject_table(trials, "binary").set_index("subject")
    for subject, own in pairs_one_by_one(trials).groupby("subject"):
        x = np.c_[np.ones(len(own)), own.reward, own.transition, own.reward * own.transition]
        expected = Logit(own["stay"], x).fit(disp=0).params
        np.testing.assert_allclose(table.loc[subject, list(WEIGHTS)].astype(float), expected)


def test_subjects_without_an_estimate_get_a_flag_and_blanks():
    trials = rule_players(6, 200)
    subject = trials["subject"].str[-1].astype(int)
    trials.loc[subject == 0, "choice1"] = 1
    trials.loc[subject == 1, "choice1"] = 1 + trials["trial"] % 2
    trials.loc[subject == 2, "state"] = trials["choice1"]
    trials.loc[subject == 3, "trial"] *= 2
    trials.loc[(subject == 4) & (trials["choice1"] != trials["choice1"].shift(-1)), "reward"] = 0
    table = subject_table(trials, "binary")
    expected = ["always stays", "never stays", "empty cell", "no pairs", "separation", ""]
    assert list(table["flag"]) == expected
    assert list(table[list(WEIGHTS)].notna().sum(axis=1)) == [0, 0, 0, 0, 0, 4]
    assert list(table["mb_diff"].isna()) == [False, False, True, True, False, False]


def test_regression_on_counts_equals_regression_on_single_pairs():
    trials = rule_players(30, 150)
    formula = "stay ~ reward + transition + both + (1 + reward + transition + both | subject)"
    pairs = pairs_one_by_one(trials).eval("both = reward * transition")
    expected = glmm.fit(pairs, formula, "binomial")
    table = stay_regression(trials, "binary", no_covariates(trials))
    assert tuple(table["term"]) == TERMS
    np.testing.assert_allclose(table["estimate"], expected.beta, atol=1e-3)
    np.testing.assert_allclose(table["se"], expected.se, rtol=0.01)


@pytest.mark.parametrize("name", ["age", "a + b | (c) ~ <i>'$x$'", "x1", "stay"])
def test_a_planted_covariate_effect_is_found_under_any_name_and_row_order(name):
    score = np.random.default_rng(5).normal(size=120)
    trials = rule_players(120, 150, shift=np.outer(score, [0, 0, 0, 0.3]))
    covariates = no_covariates(trials).assign(**{name: score}).iloc[::-1]
    table = stay_regression(trials, "binary", covariates).set_index("term")
    assert list(table.index[4:]) == [name, *(f"{term}:{name}" for term in TERMS[1:])]
    assert (abs(table["estimate"] - [1, 0.5, 0, 0.4, 0, 0, 0, 0.3]) < 3 * table["se"]).all()
    assert table.loc[f"reward:transition:{name}", "ci_low"] > 0.15


def test_a_covariate_named_like_a_term_keeps_its_own_rows():
    trials = rule_players(20, 100)
    covariates = no_covariates(trials).assign(reward=np.linspace(-1, 1, 20))
    assert stay_regression(trials, "binary", covariates)["term"].is_unique


def _degenerate(case):
    trials = rule_players(1 if case == "one subject" else 20, 100)
    covariates = no_covariates(trials)
    if case == "all always stay":
        trials["choice1"] = 1
    elif case == "no rewards":
        trials["reward"] = 0.0
    elif case == "no pairs":
        trials["trial"] *= 2
    elif case == "copied covariate":
        covariates = covariates.assign(a=np.linspace(-1, 1, 20), b=np.linspace(1, -1, 20))
    elif case == "a group always stays":
        covariates["group"] = np.repeat([-0.5, 0.5], 10)
        trials.loc[trials["subject"] < "s0010", "choice1"] = 1
    elif case == "identical subjects":
        for column in ("choice1", "state", "reward"):
            trials[column] = np.tile(trials[column][:100], 20)
    return trials, covariates


@pytest.mark.parametrize(
    ("case", "flag"),
    [
        ("one subject", regression.TOO_FEW),
        ("no pairs", regression.TOO_FEW),
        ("all always stay", regression.SEPARATED),
        ("no rewards", regression.SEPARATED),
        ("a group always stays", regression.NOT_CONVERGED),
        ("copied covariate", regression.COLLINEAR),
        ("identical subjects", regression.SINGULAR),
    ],
    ids=lambda text: text[:20],
)
def test_a_regression_that_cannot_be_trusted_is_flagged_and_blank(case, flag):
    trials, covariates = _degenerate(case)
    table = stay_regression(trials, "binary", covariates)
    assert set(table["flag"]) == {flag}
    assert table[["estimate", "se", "ci_low", "ci_high", "z", "p"]].isna().all(axis=None)
    assert set(table["boundary_estimate"].notna()) == {flag == regression.SINGULAR}


def test_one_subject_who_always_stays_leaves_the_group_regression_standing():
    trials = rule_players(40, 150)
    trials.loc[trials["subject"] == "s0003", "choice1"] = 2
    table = stay_regression(trials, "binary", no_covariates(trials))
    assert (abs(table["estimate"] - [1, 0.5, 0, 0.4]) < 3 * table["se"]).all()


def test_correlations_pair_subjects_by_name_and_skip_blanks():
    stay = subject_table(rule_players(30, 80), "binary").set_index("subject")
    parameters = pd.DataFrame({"beta_mb": 2 * stay["mb_diff"], "flat": 1.0}).iloc[::-1]
    table = correlations(stay, parameters).set_index(["x", "y"])
    assert table.loc[("mb_diff", "beta_mb"), "r"] == pytest.approx(1)
    assert np.isnan(table.loc[("mb_diff", "flat"), "r"])
    assert table.loc[("b_reward", "mf_diff"), "n"] == (stay["flag"] == "").sum() < 30
    assert len(correlations(stay)) == 21
