from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from twostep.analysis import reliability, sessions
from twostep.analysis.split_estimates import Estimates, influence
from twostep.files import write_json, write_table
from twostep.fitting.posterior import Posterior
from twostep.tasks.daw.stay.scores import STAY_SCORES


def normal_fit(observed, noise, subjects):
    """The exact posterior of a normal-normal model with flat priors, on a grid of group SDs."""
    n, spread = len(observed), np.linspace(0.005, 5, 300) ** 2
    total = spread + noise**2
    log_weight = -(n - 1) / 2 * np.log(total) - n * observed.var() / (2 * total)
    weight = np.exp(log_weight - log_weight.max())
    weight /= weight.sum()
    means = observed.mean() + weight @ (spread / total) * (observed - observed.mean())
    group = {"mean": observed.mean(), "sd": np.sqrt(weight @ total / n), "mcse": 0.0}
    table = pd.DataFrame({"x": means}, subjects)
    return Estimates(table, table - means.mean(), pd.DataFrame(group, ["x"]), 0, "good")


def two_sessions(rng, n=30, stability=0.8, noise=1.0, change=0.0):
    truth = rng.multivariate_normal([0, change], [[1, stability], [stability, 1]], n)
    first, second = (truth + rng.normal(0, noise, (n, 2))).T
    return (
        normal_fit(first, noise, range(n)),
        normal_fit(second, noise, range(n)),
    )


@pytest.mark.parametrize(
    "design", [{"noise": 1.5}, {"noise": 0.3, "stability": 0.95}, {"noise": 0.5}]
)
def test_the_parameter_contrast_is_calibrated(design):
    rng = np.random.default_rng(0)
    tests = [sessions.parameter_contrast(*two_sessions(rng, **design), "x")[0] for _ in range(400)]
    table = pd.DataFrame(tests)
    assert 0.01 <= (table["p"] < 0.05).mean() <= 0.075
    assert 0.8 < (table["estimate"] / table["se"]).std() < 1.1


def trading_off(rng, n=40):
    """Two sessions of two stable parameters whose estimation errors correlate at 0.9."""
    variance, error = np.array([1, 0.01]), np.array([[1, 0.9], [0.9, 1]])
    total, trait = np.diag(variance) + error, rng.normal(0, np.sqrt(0.9 * variance), (n, 2))
    for _ in range(2):
        observed = trait + rng.multivariate_normal([0, 0], np.diag(0.1 * variance) + error, n)
        shrunken = (observed - observed.mean(axis=0)) @ np.linalg.inv(total) * variance
        table = pd.DataFrame(shrunken, columns=["x", "y"])
        group = {"mean": observed.mean(axis=0), "sd": np.sqrt(np.diag(total) / n), "mcse": 0.0}
        pull = influence(table, np.diag(variance), total / n)
        yield Estimates(table, pull, pd.DataFrame(group, ["x", "y"]), 0, "good")


def test_where_parameters_trade_off_influences_keep_it_calibrated_and_means_would_not():
    rng = np.random.default_rng(0)
    fits = [list(trading_off(rng)) for _ in range(400)]
    by_means = [[replace(fit, influence=fit.subjects) for fit in pair] for pair in fits]
    ours, theirs = (
        np.mean([sessions.parameter_contrast(*pair, "x")[0].p < 0.05 for pair in each])
        for each in (fits, by_means)
    )
    assert 0.01 <= ours <= 0.075
    assert theirs > 0.12


def test_a_paired_t_test_on_shrunken_means_would_not_be():
    rng = np.random.default_rng(0)
    fits = (two_sessions(rng, noise=1.5) for _ in range(100))
    p = [stats.ttest_rel(a.subjects["x"], b.subjects["x"]).pvalue for a, b in fits]
    assert np.mean(np.less(p, 0.05)) > 0.25


@pytest.fixture
def parts():
    rng = np.random.default_rng(1)
    fits = dict(zip(("placebo", "drug"), two_sessions(rng, 60, 0.95, 0.3, 0.5), strict=True))
    trait, noise = rng.normal(size=60), rng.normal(size=(4, 60))
    scores = {
        "placebo": pd.DataFrame({"mb_diff": trait, "mf_diff": noise[0]}),
        "drug": pd.DataFrame({"mb_diff": trait - 1 + 0.2 * noise[1], "mf_diff": noise[2]})[:4:-1],
    }
    return scores, fits


def test_planted_changes_are_found_with_their_sign(parts):
    scores, fits = parts
    table = sessions.session_contrasts(scores, {"M": fits})
    rows = table.set_index("measure")
    paired = stats.ttest_rel(scores["drug"]["mb_diff"][::-1], scores["placebo"]["mb_diff"][5:])
    assert tuple(rows.loc["mb_diff", ["ci_low", "ci_high", "n"]]) == pytest.approx(
        (*paired.confidence_interval(), 55)
    )
    assert rows.loc["x", "ci_low"] < 0.5 < rows.loc["x", "ci_high"]
    text = sessions.judge(table, False, STAY_SCORES)
    assert "drug against placebo, stay scores: lower for the model-based score." in text
    assert "M: higher for x." in text


def test_a_failed_fit_or_unpaired_sessions_give_flagged_blanks(parts):
    scores, fits = parts
    failed = fits | {"drug": replace(fits["drug"], grade="failed")}
    strangers = fits["drug"].influence.rename(lambda subject: subject + 100)
    unpaired = fits | {"drug": replace(fits["drug"], influence=strangers)}
    table = sessions.session_contrasts(scores, {"F": failed, "U": unpaired})
    rows = table.dropna(subset="model")
    assert list(rows["flag"]) == [sessions.FIT_FAILED, sessions.TOO_FEW]
    assert rows["difference"].isna().all()
    assert "F: no verdict" in sessions.judge(table, False, STAY_SCORES)


def test_reliability_tells_a_stable_measure_from_noise(parts):
    scores, fits = parts
    table = reliability.reliability(scores, fits)
    rows = table.set_index("measure")
    assert rows.loc["x", "ci_low"] < 0.95 / (1 + 0.3**2) < rows.loc["x", "ci_high"]
    assert rows.loc["mf_diff", "ci_low"] < 0 < rows.loc["mf_diff", "ci_high"]
    text = reliability.judge(table, fits, "M", False, STAY_SCORES)
    assert "good (0.7 or more) for the model-based score" in text
    assert "poor (under 0.5) for the model-free score" in text
    assert all(words in text for words in ("for x (", "attenuated", "drug: good"))

    failed = fits | {"drug": replace(fits["drug"], grade="failed")}
    text = reliability.judge(table, failed, "M", False, STAY_SCORES)
    assert "for x (" not in text
    assert "M to drug failed" in text
    assert set(reliability.reliability(scores, {})["kind"]) == {"stay"}


def test_shrinkage_toward_a_shared_covariate_is_not_taken_for_reliability(tmp_path):
    rng, subjects = np.random.default_rng(0), [f"{n:03}" for n in range(80)]
    age = rng.normal(size=80)
    write_table(pd.DataFrame({"subject": subjects, "age": age}), tmp_path / "covariates.csv")
    write_table(
        pd.DataFrame({"parameter": ["x"], "quantity": "group_mean"}), tmp_path / "group.csv"
    )
    write_json({"grade": "good"}, tmp_path / "diagnostics.json")
    fits, one = {}, rng.random((1, 2, 1))
    for half in "ab":
        theta = (age + rng.normal(0, 0.1, (2, 80))).reshape(1, 2, -1, 1)
        Posterior(one, one, one[..., None], theta, subjects, ["x"], ["age"]).write(tmp_path / half)
        fits[half] = Estimates.read(tmp_path / half, tmp_path / "covariates.csv")
    table = reliability.reliability(dict.fromkeys("ab", pd.DataFrame()), fits)
    assert abs(table.loc[0, "r"]) < 0.3
