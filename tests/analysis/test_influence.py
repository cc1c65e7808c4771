import numpy as np
import pandas as pd
import pytest

from tests.fitted import agents, only, posed
from twostep.analysis.influence import compare, notable, screen
from twostep.analysis.parameter_influence import parameter_influence
from twostep.fitting.mcmc import sample


def effect(estimate, se):
    limits = {"ci_low": estimate - 1.96 * se, "ci_high": estimate + 1.96 * se}
    return pd.DataFrame({"estimate": estimate, "se": se} | limits, ["age"])


def test_the_screen_is_exact_for_a_linear_model():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(15, 3)), random.normal(size=(15, 2))
    root = random.normal(size=(15, 2, 2))
    weight = root @ root.transpose(0, 2, 1) + np.eye(2)

    def fit(people):
        total = sum(np.kron(np.outer(x[i], x[i]), weight[i]) for i in people)
        weights = np.linalg.solve(total, sum(np.kron(x[i], weight[i] @ y[i]) for i in people))
        return weights, np.sqrt(np.diag(np.linalg.inv(total)))

    whole, _ = fit(range(15))
    scores = np.einsum("ipq,iq->ip", weight, y - x @ whole.reshape(3, 2))
    screened = screen(pd.DataFrame(x), scores, weight, list("abcdef"))
    for person in range(15):
        weights, se = fit(set(range(15)) - {person})
        np.testing.assert_allclose(screened.change.loc[person], weights - whole)
        np.testing.assert_allclose(screened.se.loc[person], se)


@pytest.mark.parametrize(
    ("whole", "without", "finding"),
    [
        ((2.4, 1), (1.2, 1), "decides"),
        ((0.1, 1), (4.0, 1), "decides"),
        ((2.4, 1), (2.4, 2), "decides"),
        ((6.0, 1), (4.5, 1), "moves"),
        ((2.0, 1), (1.9, 1), "borderline"),
        ((3.0, 1), (2.4, 1), "stable"),
        ((3.0, 1), (np.nan, np.nan), "needed"),
    ],
)
def test_findings(whole, without, finding):
    assert compare(effect(*whole), effect(*without))["finding"].item() == finding


def test_each_effect_shows_its_gravest_finding():
    findings = ["borderline", "decides", "moves", "stable"]
    table = pd.DataFrame({"term": list("aaab"), "finding": findings, "shift": [0.1, 0.6, 2, 0]})
    assert notable(table, ["term"])["finding"].tolist() == ["decides"]


def influence_on_stickiness(stickiness, **covariates):
    problem = posed(agents(only("beta_c"), stickiness[:, None], 400), **covariates)
    fit = sample(problem, 400, 1)
    return parameter_influence(problem, fit.posterior, fit.grade, 400, 2)


def test_an_effect_on_a_parameter_that_one_person_makes_is_given_without_them():
    age = np.append(np.linspace(-1, 1, 19), 4)
    stickiness = np.append(0.5 + 0.2 * np.cos(np.pi * np.arange(19)), 3)
    (row,) = notable(influence_on_stickiness(stickiness, age=age), ["parameter"]).itertuples()
    assert (row.subject, row.covariate, row.finding) == ("s019", "age", "decides")
    assert row.estimate == pytest.approx(np.polyfit(age, stickiness, 1)[0], abs=0.15)
    assert row.estimate_without == pytest.approx(0, abs=0.15)


def test_nobody_is_refitted_for_an_effect_that_everyone_shares():
    age = np.resize([-1.0, 1], 80)
    assert influence_on_stickiness(0.6 + 0.5 * age + 0.3 * np.sin(np.arange(80)), age=age).empty


def test_the_effect_of_a_group_of_one_needs_that_person():
    table = influence_on_stickiness(np.linspace(0, 1, 8), group=(np.arange(8) == 3) - 1 / 8)
    assert table.set_index("subject").loc["s003", "finding"] == "needed"
