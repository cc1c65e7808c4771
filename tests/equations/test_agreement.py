"""The kernel in both precisions, the generated Stan and the published equations are one model."""

import json
import math
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cmdstanpy import CmdStanModel
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.equations.manual import EXAMPLE, own_model
from tests.fitted import BINARY, random_trials
from tests.tasks.arbitration import published as kim
from tests.tasks.arbitration.test_support import simulated
from tests.tasks.daw import published as daw
from twostep.analysis.splits import half
from twostep.equations.lanes import WIDTH
from twostep.equations.stan import likelihood as stan_function
from twostep.fitting.build import build
from twostep.fitting.compiled.calls import evaluate_along
from twostep.fitting.nuts import subject_data
from twostep.fitting.posterior import to_natural
from twostep.tasks.arbitration import task as kim_task
from twostep.tasks.likelihoods import bind
from twostep.tasks.registry import TASKS

STAGES = ["log_lik_stage1", "log_lik_stage2"]
SIDES = {"key_stickiness": True, "side_bias": True}
# Compiling is what costs, so each of these holds as many parts as go together.
TWO_STEP = TASKS["two_step"].catalogue.named | {
    "every_bonus": {
        "learner": "kalman",
        "perseveration": "trace",
        "bonuses": ["last_state", "trial", "bandit", "sigma"],
        "start_value": 0.2,
        **SIDES,
    },
    "switches": {"valence": True, "lapse": True, "start_value": 0, **SIDES},
    "tied": {
        "forgetting": False,
        "perseveration": "none",
        "eligibility": "lambda",
        "tied": {"alpha_2": "alpha_1", "beta_mf": "beta_mb"},
    },
    "no_learning": {"fixed": {"alpha_2": 0, "alpha_1": 1, "beta_mb": 1, "beta_mf": 1, "beta_2": 1}},
    "mixture": {"weights": "mixture", "perseveration": "trace", "bonuses": ["bandit"]},
}
ARBITRATION = TASKS["arbitration"].catalogue.named | {
    "amplitude": {
        "modulation": "amplitude",
        "modulated": "both",
        "model_free": "by_goal_reliability",
        "training": "all",
    },
    "steepness": {
        "modulation": "steepness",
        "modulated": "beta",
        "sign": "swapped",
        "model_free": "single",
        "training": "last_trial",
        "bounds": {"tau": [0, 3], "lambda": [0.3, 1]},
        "fixed": {"omega": 0.4},
    },
}
# The corners of the language, where Python, Numba and Stan each have rules of their own.
CORNERS = """
target = weight("a word of Stan's", scale=1, sd_scale=1)
k = positive("a power")
n = memory(start=0)
x = memory(start=target)

def bonus(a):
    y = (target > 0) / 2 + n // 2 / 3 + n % 3 + (-1) ** n + n**k / 9 - -x
    if target > 0.3 and not n in (1, 2):
        y = y + 1
    elif 0 < n <= 3 or k < 1:
        y = min(y, sqrt(n), log(k))
    return y * (a == 1)

def remember():
    n = n + 1 if n < 5 else 0
    if x > reward:
        x = x / 2
    else:
        x += exp(-k)
"""
OWN = {"example": (EXAMPLE, {}), "corners": (CORNERS, {"bonuses": [], "fixed": {"beta_mb": 0}})}
CASES = [f"two_step.{name}" for name in [*TWO_STEP, *OWN]]
CASES += [f"arbitration.{name}" for name in ARBITRATION]


@cache
def model_of(case):
    task, name = case.split(".")
    if name in OWN:
        with tempfile.TemporaryDirectory() as folder:
            return own_model(Path(folder), OWN[name][0], **OWN[name][1])
    return TASKS[task].model(name, (TWO_STEP if task == "two_step" else ARBITRATION)[name])


@pytest.fixture(scope="session")
def stan():
    """Gives the first subject's log-likelihood at each point, from one program for all models."""
    calls = "\n".join(
        f"if (which == {n}) total[i] = m{n}(theta[i], theta[i], numbers[1], codes[1])[1];"
        for n in range(len(CASES))
    )
    functions = "\n".join(stan_function(model_of(case), f"m{n}") for n, case in enumerate(CASES))
    text = f"""functions {{ {functions} }}
        data {{
          int which, K, P, N, code_count, number_count;
          array[K] vector[P] theta;
          array[N, code_count] int codes;
          array[N, number_count] real numbers;
        }}
        generated quantities {{ vector[K] total; for (i in 1 : K) {{ {calls} }} }}"""
    program = CmdStanModel(exe_file=build(text, "-O0 -w"))

    def run(case, likelihood, theta):
        data = {"which": CASES.index(case), "K": len(theta), "P": theta.shape[1], "theta": theta}
        options = {"fixed_param": True, "chains": 1, "iter_sampling": 1, "show_progress": False}
        fit = program.sample(data | subject_data(likelihood), sig_figs=17, **options)
        return fit.stan_variable("total")[0]

    return run


def summed_in_lanes(likelihood, theta):
    """As the sampler asks for it, without the choices' own values."""
    lanes = np.ascontiguousarray(np.resize(theta, (WIDTH, theta.shape[1])).T[None], np.float32)
    out = np.empty((1, 1, WIDTH), np.float32)
    evaluate_along(likelihood.packed, lanes, 0, lanes[:, :1].copy(), out, 0, 1)
    return out[0, 0, : len(theta)]


def assert_agreement(stan, case, likelihood, theta, truth):
    """`truth` is each scored choice's log-likelihood: (point, trial, stage)."""
    exact = np.stack(list(likelihood.replay(theta[:, None], STAGES).values()), axis=-1)
    totals = truth.sum(axis=(1, 2))
    np.testing.assert_allclose(exact[:, likelihood.skips[0] :], truth, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(stan(case, likelihood, theta), totals, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(summed_in_lanes(likelihood, theta), totals, rtol=2e-5, atol=1e-3)
    single = likelihood.by_choice(0, theta).transpose(2, 0, 1)
    np.testing.assert_allclose(single, truth, rtol=1e-4, atol=1e-3)


def named(model, point):
    return dict(zip(model.names, to_natural(point, model), strict=True))


def points(model, seed, spread):
    """In single precision, so that all are given the same. At 8, most rates are all but 0 or 1."""
    theta = np.random.default_rng(seed).normal(0.3, spread, (3, len(model.free)))
    limits = [4 if parameter.positive else 40 for parameter in model.free]
    return np.clip(theta, np.negative(limits), limits).astype(np.float32).astype(float)


def two_step_trials(seed, count, sessions, magnitudes):
    """Missed trials have been dropped, and so are gaps in `trial`."""
    rng = np.random.default_rng(seed)
    return random_trials([count], seed, magnitudes).assign(
        session=np.sort(rng.integers(sessions, size=count)).astype(str),
        trial=rng.integers(1, 3, count).cumsum(),
        left=rng.integers(1, 3, count),
    )


@pytest.mark.parametrize("name", [*TWO_STEP, "example"])
@settings(max_examples=6)
@given(
    seed=st.integers(0, 10**6),
    spread=st.sampled_from([1, 8, 3]),
    count=st.sampled_from([150, 40, 2]),
    sessions=st.sampled_from([2, 1, 5]),
    magnitudes=st.booleans(),
    second_half=st.booleans(),
)
def test_two_step_models(stan, name, seed, spread, count, sessions, magnitudes, second_half):
    model, keys = model_of(case := f"two_step.{name}"), TWO_STEP.get(name, {"bonuses": ["bandit"]})
    trials = two_step_trials(seed, count, sessions, magnitudes)
    likelihood = bind(
        model,
        half(trials, 2) if second_half else trials,
        BINARY | {"transition_probability": 0.8},
        "paper",
    )
    theta = points(model, seed, spread)
    truth = np.array([daw.log_lik(trials, named(model, x), keys, common=0.8) for x in theta])
    assert_agreement(stan, case, likelihood, theta, truth[:, likelihood.skips[0] :])


def test_the_corners_of_the_language_mean_what_they_mean_in_python(stan):
    model, trials = model_of(case := "two_step.corners"), two_step_trials(1, 30, 1, True)
    theta, truth = np.vstack([points(model, seed, 1) for seed in range(4)]), []
    for point in theta:
        p = named(model, point)
        python = {"weight": lambda *_, **__: p["target"], "positive": lambda _: p["k"]}  # noqa: B023
        python |= vars(math) | {"memory": lambda start: start}
        exec(CORNERS.replace("remember():", "remember():\n    global n, x"), python)
        stages = np.array(daw.log_lik(trials, p | {"beta_mb": 0}, {}))
        for t, trial in enumerate(trials.itertuples()):
            lead = stages[t, 0] - math.log(-math.expm1(stages[t, 0]))
            lead += python["bonus"](trial.choice1) - python["bonus"](3 - trial.choice1)
            stages[t, 0], python["reward"] = -np.logaddexp(0, -lead), trial.reward
            python["remember"]()
        truth.append(stages)
    assert_agreement(stan, case, bind(model, trials, BINARY), theta, np.array(truth))


def arbitration_trials(seed):
    """With repeated token values, which are not planned for, and with timeouts."""
    trials = simulated(seed)
    trials.loc[40, kim_task.VALUES] = 5
    trials.loc[[60, 61, 62], kim_task.VALUES] = 2, 7, 7
    trials.loc[39, ["state", "choice2", "final_state"]] = 2, 2, 5
    trials["reward"] = kim_task.token_value(trials, trials["final_state"]) * (trials.index % 5 > 0)
    trials["timeout1"] = (trials.index % 7 == 0).astype(int)
    trials["timeout2"] = ((trials.index % 3 == 0) & (trials["choice2"] <= 2)).astype(int)
    return trials


@pytest.mark.parametrize("timeouts", ["choices", "random"])
@pytest.mark.parametrize("name", ARBITRATION)
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6), spread=st.sampled_from([1, 8]))
def test_arbitration_models(stan, name, timeouts, seed, spread):
    model, keys = model_of(case := f"arbitration.{name}"), ARBITRATION[name]
    trials, theta = arbitration_trials(seed), points(model, seed, spread)
    likelihood = bind(model, trials, {"timeouts": timeouts})
    tables = [
        kim.plain(trials, named(model, x) | keys.get("fixed", {}), keys, timeouts == "random")
        for x in theta
    ]
    assert_agreement(stan, case, likelihood, theta, np.array([x[STAGES] for x in tables]))
    found = likelihood.trialwise(theta[:1]).iloc[:, 3:].reset_index(drop=True)
    pd.testing.assert_frame_equal(found, tables[0], check_like=True, rtol=1e-9, atol=1e-9)


def test_no_value_of_a_key_is_left_untested():
    for task, cases in (("two_step", TWO_STEP), ("arbitration", ARBITRATION)):
        for key, entry in TASKS[task].catalogue.schema["properties"].items():
            given = json.dumps([keys[key] for keys in cases.values() if key in keys])
            defaults = [entry.get("default"), "scale", "alpha", "as_defined", "alpha_2"]
            values = entry.get("items", entry).get("enum", [])
            assert given != "[]" and all(f'"{x}"' in given for x in values if x not in defaults)


@pytest.mark.parametrize("name", [*TWO_STEP, "example"])
def test_agents_choose_with_the_chances_of_the_equations(name):
    model, keys = model_of(f"two_step.{name}"), TWO_STEP.get(name, {"bonuses": ["bandit"]})
    theta = np.array([[0.2 * p.sd_scale + p.mean + p.positive for p in model.free]])
    task = bind(model, two_step_trials(1, 4000, 8, False), BINARY, "paper")
    trials = task.simulate_trials(theta, 1)
    truth = np.array(daw.log_lik(trials, named(model, theta[0]), keys))
    own = task.simulate(theta[np.newaxis], 1, STAGES)
    np.testing.assert_allclose(np.vstack([own[s] for s in STAGES]).T, truth, atol=1e-9)
    # Among trials on which option 2 was unlikely, and among the others, it is chosen as foretold.
    for chance, choice in zip(np.exp(truth).T, ("choice1", "choice2"), strict=True):
        is_second = trials[choice].to_numpy() == 2
        second = np.where(is_second, chance, 1 - chance)
        for among in (second < 0.5, second >= 0.5):
            error = np.sqrt((second * (1 - second))[among].sum())
            assert abs((is_second - second)[among].sum()) <= 4 * error
    assert trials["common"].mean() == pytest.approx(0.7, abs=0.025)
