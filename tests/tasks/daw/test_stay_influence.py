import numpy as np
import pytest

from tests.players import no_covariates, rule_players
from twostep.tasks.daw.stay.influence import stay_influence
from twostep.tasks.daw.stay.regression import stay_regression

TERM = "reward:transition:score"


def sample(scores, shifts):
    trials = rule_players(len(scores), 200, seed=2, shift=np.outer(shifts, [0, 0, 0, 1]))
    return trials, no_covariates(trials).assign(score=scores - scores.mean())


@pytest.mark.parametrize(("slope", "own"), [(0, 2), (0.3, -2)], ids=["makes", "erases"])
def test_one_person_who_makes_or_erases_an_effect_is_named(slope, own):
    scores = np.append(7, np.random.default_rng(0).normal(size=59))
    trials, covariates = sample(scores, np.append(own, slope * scores[1:]))
    table = stay_influence(trials, "binary", covariates).set_index(["term", "subject"])
    row = table.loc[TERM, "s0000"]
    assert row["finding"] == "decides"
    assert (row["p"] < 0.05, row["p_without"] < 0.05) == (not slope, bool(slope))
    others = stay_regression(trials[trials["subject"] != "s0000"], "binary", covariates)
    expected = others.set_index("term").loc[TERM, ["estimate", "boundary_estimate"]].sum()
    assert row["estimate_without"] == pytest.approx(expected)


def test_an_effect_that_many_share_rests_on_nobody():
    scores = np.random.default_rng(0).normal(size=300)
    trials, covariates = sample(scores, 0.2 * scores)
    table = stay_influence(trials, "binary", covariates)
    assert set(table["finding"]) <= {"stable", "borderline"}
    assert table["subject"].nunique() <= 4


def test_without_covariates_the_table_is_empty():
    trials = rule_players(5, 40)
    table = stay_influence(trials, "binary", no_covariates(trials))
    assert table.empty and {"term", "subject", "estimate_without", "finding"} <= set(table)
