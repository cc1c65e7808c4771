"""What is particular to the two-step task. tests/equations/ holds each model to its equations."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fitted import BINARY, RATES, WEIGHTS, point, random_trials
from tests.lab import read_entry
from tests.support import ROOT
from tests.tasks.daw import published
from twostep.analysis.splits import half
from twostep.errors import InputError
from twostep.fitting.posterior import to_natural
from twostep.tasks.daw.definition import DAW
from twostep.tasks.daw.models.catalogue import NAMED
from twostep.tasks.likelihoods import bind

STAGES = ["log_lik_stage1", "log_lik_stage2"]


def expected(model, trials, theta, **task):
    values = dict(zip(model.names, to_natural(theta[0], model), strict=True))
    return np.sum(published.log_lik(trials, values, NAMED[model.name], **task))


def totals(likelihood, theta):
    table = likelihood.trialwise(np.repeat(theta, len(likelihood.subjects), axis=0))
    return table.groupby("subject", sort=False)[STAGES].sum().sum(axis=1).to_numpy()


def test_each_model_matches_the_reference(public_data, tmp_path):
    rows = pd.read_csv(ROOT / "tests/reference/log-lik.csv")
    data = read_entry(tmp_path, {"format": "gillan2016"})
    assert rows["model"].nunique() == 11
    for case in rows.to_dict("records"):
        model, own = DAW.model(case["model"]), data.trials["subject"] == case["subject"]
        table = bind(model, data.trials[own], data.record, "paper").trialwise(point(model, case))
        assert len(table) == case["trials"]
        assert list(table[STAGES].sum()) == pytest.approx([case[s] for s in STAGES], abs=1e-5)


def test_the_kalman_constants_can_be_set():
    model, trials = DAW.model("M2"), random_trials([40])
    theta = np.ones((1, len(model.free)))
    kalman = published.PAPER_KALMAN | {"decay": 0.8, "centre": 0.15}
    assert totals(bind(model, trials, BINARY, "binary"), theta)[0] == pytest.approx(
        expected(model, trials, theta, kalman=kalman)
    )
    magnitudes = BINARY | {"reward_kind": "magnitude"}
    assert totals(bind(model, trials, magnitudes, {"decay": 0.5}), theta)[0] == pytest.approx(
        expected(model, trials, theta, kalman=published.PAPER_KALMAN | {"decay": 0.5})
    )


@given(st.sampled_from(list(NAMED)), st.integers(0, 1000))
def test_mirroring_the_task_changes_no_likelihood(name, seed):
    model, trials = DAW.model(name), random_trials([30], seed)
    mirrored = trials.assign(**{c: 3 - trials[c] for c in ("choice1", "state", "choice2")})
    both = pd.concat([trials, mirrored.assign(subject="mirror")])
    theta = np.random.default_rng(seed).normal(0, 2, (1, len(model.free)))
    first, second = totals(bind(model, both, BINARY), theta)
    assert first == pytest.approx(second, rel=1e-8)


def test_an_option_unchosen_for_2000_trials_overflows_nothing():
    model, trials = DAW.model("M9"), random_trials([2000]).assign(choice1=1, state=1, choice2=1)
    theta = point(model, RATES | WEIGHTS | {"phi": 0.5, "rho": 2})
    likelihood, truth = bind(model, trials, BINARY), expected(model, trials, theta)
    assert totals(likelihood, theta)[0] == pytest.approx(truth)
    assert likelihood.by_choice(0, theta).sum(dtype=float) == pytest.approx(truth)


def test_the_halves_likelihoods_sum_to_the_whole():
    whole = bind(DAW.model("M3"), random_trials([31, 20]), BINARY)
    theta = point(whole.model, RATES | WEIGHTS)
    first, second = (whole.with_trials(half(whole.trials, which)) for which in (1, 2))
    assert list(first.counts) == [15, 10]
    assert list(second.counts - second.skips) == [16, 10]
    np.testing.assert_allclose(totals(first, theta) + totals(second, theta), totals(whole, theta))


def test_trialwise_values_are_those_before_the_trials_learning():
    model = DAW.model("M5")
    trials = random_trials([2]).assign(choice1=1, state=[1, 2], choice2=2, reward=[1.0, 0.0])
    theta = point(model, RATES | WEIGHTS | {"phi": 0.5})
    first, second = bind(model, trials, BINARY).trialwise(theta).to_dict("records")
    assert (first["q2"], first["delta1"], first["delta2"], first["bonus1"]) == (0.5, 0, 0.5, 0)
    values = {"q1": 0.5, "q2": 0.75, "q3": 0.5, "q4": 0.5, "q_mf1": 0.75, "q_mf2": 0.5}
    values |= {"q_mb1": 0.675, "q_mb2": 0.575, "bonus1": 1.3, "bonus2": 1.7}
    values |= {"delta1": -0.25, "delta2": -0.5, "p_choice1": 1 / (1 + np.exp(1.95))}
    assert {name: second[name] for name in values} == pytest.approx(values)


def test_a_model_of_sides_needs_the_sides():
    model = DAW.model("sides", {"side_bias": True})
    with pytest.raises(InputError, match="needs `left`"):
        bind(model, random_trials([5]), BINARY).rows  # noqa: B018


def test_agents_are_paid_by_the_schedule():
    schedule = {"schedule1": 0.1, "schedule2": 0.3, "schedule3": 0.6, "schedule4": 0.9}
    trials = random_trials([8000]).assign(**schedule)
    for kind, tolerance in (("magnitude", 1e-9), ("binary", 0.035)):
        task = bind(DAW.model("M3"), trials, BINARY | {"reward_kind": kind})
        played = task.simulate_trials(np.zeros((1, 7)), 1)
        paid = played.groupby(["state", "choice2"])["reward"].mean()
        np.testing.assert_allclose(paid, list(schedule.values()), atol=tolerance)
