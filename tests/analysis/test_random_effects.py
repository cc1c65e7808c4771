import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import betaln, expit

from twostep.analysis import random_effects
from twostep.analysis.random_effects import COLUMNS, judge

GOOD = {"A": "good", "B": "good"}


def model_selection(evidence):
    return random_effects.model_selection(evidence, seed=1)


def clear_cut(first, second):
    """Evidence that leaves no doubt about any subject."""
    return pd.DataFrame([[-100, -200]] * first + [[-200, -100]] * second, columns=["A", "B"])


@pytest.mark.parametrize(("first", "second"), [(18, 2), (10, 10), (3, 6), (2600, 2400)])
def test_two_clear_cut_models_give_the_beta_binomial_answer(first, second):
    row = model_selection(clear_cut(first, second)).iloc[0]
    share = stats.beta(1 + first, 1 + second)
    risk = expit((first + second) * np.log(0.5) - betaln(1 + first, 1 + second))
    protected = (1 - risk) * share.sf(0.5) + risk / 2
    expected = [share.mean(), *share.interval(0.95), share.sf(0.5), protected, risk]
    assert list(row[COLUMNS]) == pytest.approx(expected, abs=0.01)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.floats(0.1, 3), st.floats(-0.5, 0.5))
def test_two_models_that_are_hard_to_tell_apart_match_quadrature(seed, spread, lead):
    rng = np.random.default_rng(seed)
    gaps, offsets = rng.normal(lead, spread, 60), rng.normal(-5000, 500, 60)
    row = model_selection(pd.DataFrame({"A": offsets + gaps, "B": offsets})).iloc[0]
    share = (np.arange(2000) + 0.5) / 2000
    ratio = (np.outer(share, np.expm1(gaps)) + 1) / (np.expm1(gaps) / 2 + 1)
    density = ratio.prod(axis=1)
    weights = density / density.sum()
    low, high = np.interp([0.025, 0.975], weights.cumsum(), share)
    expected = [weights @ share, low, high, weights[share > 0.5].sum(), 1 / (1 + density.mean())]
    found = row[COLUMNS].drop("protected_exceedance")
    assert list(found) == pytest.approx(expected, abs=0.015)


def test_copies_of_a_model_share_its_subjects():
    # Three copies act as one model with three prior counts, whose share they split at random.
    evidence = clear_cut(24, 16)[["A", "A", "A", "B"]].set_axis([*"xyz", "B"], axis=1)
    table, rng = model_selection(evidence), np.random.default_rng(0)
    together = rng.beta(3 + 24, 1 + 16, (200_000, 1))
    draws = np.hstack([together * rng.dirichlet([1, 1, 1], len(together)), 1 - together])
    np.testing.assert_allclose(table["frequency"], draws.mean(axis=0), atol=0.005)
    np.testing.assert_allclose(table["frequency_high"], np.quantile(draws, 0.975, 0), atol=0.01)
    winners = np.bincount(draws.argmax(axis=1)) / len(draws)
    np.testing.assert_allclose(table["exceedance"], winners, atol=0.01)
    equal = 24 * np.log(3 / 4) + 16 * np.log(1 / 4)
    risk = expit(equal - betaln(3 + 24, 1 + 16) + betaln(3, 1))
    assert table["bor"][0] == pytest.approx(risk, abs=0.01)


@pytest.mark.parametrize("models", range(2, 7))
def test_only_differences_within_a_subject_matter_and_not_the_order_of_models(models):
    rng = np.random.default_rng(models)
    evidence = pd.DataFrame(rng.normal(0, 3, (15, models)))
    moved = evidence.add(rng.normal(-5000, 500, 15), axis=0)
    table = model_selection(evidence)[COLUMNS]
    np.testing.assert_allclose(table, model_selection(moved)[COLUMNS], atol=1e-6)
    # Another order gives other draws, so this holds only to Monte Carlo error.
    reordered = model_selection(evidence.iloc[:, ::-1])[COLUMNS][::-1]
    np.testing.assert_allclose(table, reordered, atol=0.015)
    assert table["protected_exceedance"].sum() == pytest.approx(1)


def test_one_extreme_subject_does_not_outvote_the_rest():
    evidence = pd.DataFrame({"A": [3.0] * 29 + [-1000], "B": 0.0})
    assert judge(model_selection(evidence), evidence, GOOD, False)["selected"] == "A"


def test_equal_evidence_selects_nothing():
    evidence = pd.DataFrame(np.random.default_rng(0).normal(0, 0.3, (40, 2)), columns=["A", "B"])
    result = judge(model_selection(evidence), evidence, GOOD, True)
    assert result["selected"] is None
    assert all(text in result["verdict"] for text in ("No model", "simulated"))


def test_a_failed_fit_blocks_the_verdict_even_if_it_loses():
    evidence = clear_cut(30, 0)
    result = judge(model_selection(evidence), evidence, GOOD | {"B": "failed"}, False)
    assert result["selected"] is None
    assert "B failed" in result["verdict"]


@pytest.mark.parametrize(
    "evidence",
    [
        clear_cut(1, 0),
        clear_cut(5, 5)[["A"]],
        clear_cut(5, 1).replace(-200, np.nan),
        pd.DataFrame(),
    ],
    ids=["one subject", "one model", "missing evidence", "no models"],
)
def test_nothing_to_compare_gives_blanks(evidence):
    table = model_selection(evidence)
    assert table[COLUMNS].isna().all(axis=None)
    assert judge(table, evidence, GOOD, False)["selected"] is None
