import numpy as np
import pandas as pd
import pytest

from twostep.analysis.influence import compare, notable, screen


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
