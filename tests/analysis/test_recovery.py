import numpy as np
import pandas as pd
import pytest

from tests.fitted import BINARY, RATES, WEIGHTS, defined, only, posed, random_trials
from twostep.analysis.recovery import new_subjects, recover_model, recover_parameters
from twostep.analysis.recovery_summary import (
    confusion,
    false_effects,
    model_findings,
    summarise_parameters,
)
from twostep.files import read_table, write_table
from twostep.fitting.posterior import Posterior
from twostep.tasks.likelihoods import bind


def group(correlation=None, **parameters):
    """A fit of one draw, from each parameter's group mean, group SD and effect of age, if any."""
    values = np.array(list(parameters.values()), dtype=float).T[None, None]
    effect, names = values[:, :, 2:], list(parameters)
    theta, covariates = np.empty((1, 1, 0, len(names))), ["age"] * effect.shape[2]
    matrix = None if correlation is None else np.array([[[[1, correlation], [correlation, 1]]]])
    return Posterior(values[:, :, 0], values[:, :, 1], effect, theta, [], names, covariates, matrix)


def task(model, subjects, trials, **covariates):
    return posed(bind(model, random_trials([trials] * subjects), BINARY), **covariates)


def test_new_subjects_have_the_groups_full_spread():
    age = np.linspace(-1, 1, 2000)
    problem = task(only("beta_c"), 2000, 2, age=age)
    theta, _ = new_subjects(problem, group(beta_c=(1, 2, 3)), 1)
    residuals = theta[:, 0] - 3 * age
    assert (residuals.mean(), residuals.std()) == pytest.approx((1, 2), abs=0.12)


def test_new_subjects_have_the_groups_correlations():
    source = group(-0.7, beta_mb=(4, 3), beta_c=(1, 0.5))
    theta, _ = new_subjects(task(only("beta_mb", "beta_c"), 2000, 2), source, 1)
    assert np.corrcoef(theta.T)[0, 1] == pytest.approx(-0.7, abs=0.04)
    np.testing.assert_allclose(theta.std(axis=0), [3, 0.5], rtol=0.06)


def test_an_unidentifiable_parameter_is_reported_as_such():
    # With next to no weight on model-free values, their learning rate leaves no trace.
    fixed = {"alpha_2": 0.5, "alpha_3": 0.8, "beta_mb": 4, "beta_mf": 0.001, "beta_2": 6}
    problem = task(defined(fixed=fixed), 50, 100)
    truth = group(alpha_1=(0, 1), beta_c=(1, 1))
    pairs = recover_parameters(problem, truth, 100, 1)
    table, findings = summarise_parameters(pairs)
    assert list(table["verdict"]) == ["not identifiable", "well recovered"]
    assert table["coverage"].min() > 0.85
    assert abs(table["bias"][1]) < 0.1
    assert "not identifiable (r < 0.4) for alpha_1" in " ".join(findings)


def test_distinct_models_are_told_apart():
    common = RATES | {"beta_2": WEIGHTS["beta_2"], "beta_c": 0.5}
    models = {
        "planner": defined(fixed=common | {"beta_mf": 0}),
        "habit": defined(fixed=common | {"beta_mb": 0}),
    }
    truths = {"planner": group(beta_mb=(12, 2)), "habit": group(beta_mf=(4, 1))}
    problems = {name: task(model, 12, 120) for name, model in models.items()}
    runs = pd.concat(recover_model(problems, name, truths[name], 100, 400, 1) for name in models)
    runs["replicate"] = 1
    assert list(confusion(runs, list(models))["share"]) == [1, 0, 0, 1]
    # The planner's choices look model-free to a model that cannot plan.
    effects = false_effects(runs, models).set_index(["generating", "parameter"])
    assert list(effects.index) == [("planner", "beta_mf"), ("habit", "beta_mb")]


def test_failed_fits_and_false_effects_are_counted():
    models = {"plain": only("beta_c"), "bonus": only("beta_c", bonuses=["bandit"])}
    runs = pd.DataFrame(
        [
            (1, "bonus", "good", True, 0.1, 0.2),
            (2, "bonus", "good", False, -0.1, 0.2),
            (2, "plain", "good", True, 0, 0),
            (3, "bonus", "failed", False, 0.1, 0.2),
        ],
        columns=["replicate", "fitted", "grade", "is_selected", "hdi_low", "hdi_high"],
    ).assign(generating="plain", parameter="phi")
    runs = pd.concat([runs, runs[:1].assign(generating="bonus")])
    matrix, effects = confusion(runs, list(models)), false_effects(runs, models)
    row = matrix[matrix["generating"] == "plain"].set_index("selected_model")["count"]
    assert row.to_dict() == {"plain": 1, "bonus": 1, "(none)": 1}
    assert effects.to_numpy().tolist() == [["plain", "bonus", "phi", "bandit bonus", 2, 1, 0]]
    *_, false, refits = model_findings(runs, matrix, effects)
    assert "positive phi in 1 of 2 data sets from plain, which has no bandit bonus" in false
    assert refits == "The 5 refits include 1 failed."


@pytest.mark.parametrize(("found", "said"), [(2, "No effect that"), (3, "phi in 3 of 20")])
def test_a_false_effect_is_named_once_chance_cannot_explain_it(found, said):
    models = {"plain": only("beta_c"), "bonus": only("beta_c", bonuses=["bandit"])}
    runs = pd.DataFrame({"replicate": range(20), "hdi_low": [1] * found + [-1] * (20 - found)})
    runs = runs.assign(generating="plain", fitted="bonus", parameter="phi", hdi_high=2)
    runs = runs.assign(grade="good", is_selected=True)
    findings = model_findings(runs, confusion(runs, ["plain"]), false_effects(runs, models))
    assert said in findings[-1]


def test_models_keep_names_that_look_like_numbers_or_like_no_model(tmp_path):
    for names in (["01", "02"], ["none", "NA"]):
        runs = pd.DataFrame({"generating": names, "fitted": names[0]})
        runs = runs.assign(replicate=1, is_selected=True, grade="good")
        write_table(confusion(runs, names), tmp_path / "confusion.csv")
        matrix = read_table(tmp_path / "confusion.csv")
        assert list(matrix["selected_model"]) == 2 * names
        assert f"taken for {names[0]} in 1" in model_findings(runs, matrix, pd.DataFrame())[1]


def test_a_weight_under_another_name_is_no_false_effect():
    models = {"separate": defined(), "mixture": defined(weights="mixture")}
    runs = pd.DataFrame(
        [(g, f, p) for g in models for f in models for p in models[f].names],
        columns=["generating", "fitted", "parameter"],
    ).assign(grade="good", hdi_low=1, hdi_high=2)
    assert false_effects(runs, models).empty
