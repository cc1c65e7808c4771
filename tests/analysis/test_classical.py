import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from twostep.analysis.classical import mean_test, pearson
from twostep.analysis.verdicts import verdict


@given(st.integers(0, 10**6), st.integers(4, 50))
def test_tests_agree_with_scipy(seed, n):
    x, y = np.random.default_rng(seed).normal(size=(2, n))
    r, t = stats.pearsonr(x, x + y), stats.ttest_1samp(x, 0)
    assert pearson(pd.Series(x), pd.Series(x + y)) == pytest.approx(
        (n, r.statistic, *r.confidence_interval(), r.pvalue)
    )
    assert mean_test(pd.Series([*x, np.nan])) == pytest.approx(
        (x.mean(), stats.sem(x), *t.confidence_interval(), t.pvalue)
    )


@pytest.mark.parametrize("values", [[], [1.0], [0.1 + 0.2, 0.3, 0.3, 0.3, 0.3]])
def test_too_few_or_constant_values_give_blanks(values):
    series = pd.Series(values, dtype=float)
    assert np.isnan(mean_test(series)).all()
    assert np.isnan(pearson(series, series)[1:]).all()


def test_a_verdict_names_simulation_and_doubtful_fits_and_yields_to_a_failed_one():
    assert verdict(["Found."], False, {"A": "good"}) == "Found."
    assert "simulated" in verdict(["Found."], True)
    assert "A is only usable with caution" in verdict([], False, {"A": "usable with caution"})
    blocked = verdict(["Found."], False, {"A": "good", "B": "failed"})
    assert "Found" not in blocked
    assert "B failed" in blocked
