import numpy as np
import pandas as pd
import pytest

from tests.fitted import defined
from twostep.analysis.comparison import (
    above_chance,
    compare,
    differences,
    near_misses,
    pooled,
    select,
)

NOISE = pd.Series([1.0, -1, 1, -1])  # its sum has a standard error of 4 / sqrt(3)
ERROR = 4 / np.sqrt(3)
PEOPLE = pd.Series([-100.0, -200, -150, -120])


def scores(gap):
    """The large model leads by `gap` standard errors."""
    return {"small": PEOPLE, "large": PEOPLE + NOISE + gap * ERROR / 4}


def test_differences_are_paired_by_subject():
    shuffled = scores(1.5) | {"small": PEOPLE[::-1]}
    table = differences(shuffled).set_index("model")
    assert list(table.loc["small", ["elpd_diff", "se_diff"]]) == pytest.approx(
        [-1.5 * ERROR, ERROR]
    )
    assert list(table.loc["large", ["elpd_diff", "se_diff"]]) == [0, 0]


@pytest.mark.parametrize(
    ("gap", "outcome"),
    [
        (-2.1, ("small", True)),
        (-1.9, ("small", False)),
        (0.9, ("small", False)),
        (1.1, ("large", False)),
        (2.1, ("large", True)),
    ],
)
def test_the_parsimony_rule(gap, outcome):
    assert select(scores(gap), {"small": 7, "large": 8}) == outcome


def compared(
    by_trial, by_subject, grade="good", pareto_k=0.2, half_gap=0, chance=-277, first_lead=0
):
    first = {"small": PEOPLE / 2, "large": PEOPLE / 2 + first_lead / 4}

    def tables(each, column):
        extras = dict.fromkeys(["p_loo", "elpd_waic", "k_above_07", "p_loo_above_07", "trials"], 0)
        extras |= {"pareto_k": pareto_k, "ess": 500, "half_gap": half_gap}
        extras |= {"elpd_chance": chance, "se_over_chance": 5}
        return {
            m: pd.DataFrame({"subject": s.index, column: s, **extras}).assign(
                elpd_stage1=first[m], elpd_stage2=s - first[m]
            )
            for m, s in each.items()
        }

    return compare(
        {"small": defined(), "large": defined(bonuses=["bandit"])},
        tables(by_trial, "elpd"),
        tables(by_subject, "elpd_loso"),
        {"small": grade, "large": "good"},
        simulated=False,
    )


def test_the_verdict_says_when_subject_scores_disagree():
    table, outcome = compared(scores(3), scores(0))
    assert (outcome["selected"], outcome["decisive"]) == ("large", True)
    assert list(table["loso_selected"]) == [True, False]
    assert "disagrees: it selects small" in outcome["verdict"]


@pytest.mark.parametrize(
    ("gap", "near"),
    [
        (0.45, set()),
        (0.55, {("large", False)}),
        (1.45, {("small", False)}),
        (1.55, {("large", True)}),
        (2.55, set()),
    ],
)
def test_a_selection_within_two_monte_carlo_errors_of_the_threshold_is_a_near_miss(gap, near):
    # The gap's Monte Carlo error is a quarter of its standard error.
    errors = pd.Series({"small": 0.15 * ERROR, "large": 0.2 * ERROR})
    assert near_misses(scores(gap), {"small": 7, "large": 8}, errors) == near


def test_the_verdict_says_when_the_seed_may_change_the_selection():
    table, outcome = compared(scores(0.9), scores(0.9), half_gap=[0.3, -0.4, 0, 0])
    assert list(table["mcse"]) == pytest.approx([0.5, 0.5])
    assert "another seed may select large instead" in outcome["verdict"]
    assert "is decisive" in compared(scores(2.1), scores(2.1), half_gap=0.25)[1]["verdict"]
    assert "Monte Carlo" not in compared(scores(3), scores(3), half_gap=0.25)[1]["verdict"]


def test_a_failed_fit_blocks_the_verdict():
    table, outcome = compared(scores(3), scores(3), "failed")
    assert outcome["selected"] is None
    assert not table[["selected", "decisive", "loso_selected"]].any(axis=None)
    assert outcome["verdict"].startswith("No verdict")


def test_one_subject_selects_nothing():
    alone = {model: each[:1] for model, each in scores(3).items()}
    table, outcome = compared(alone, alone)
    assert outcome["selected"] is None
    assert table[["se_diff", "elpd_loso"]].isna().all(axis=None)


def test_the_verdict_says_when_subjects_cannot_be_left_out_reliably():
    assert "roughly" not in compared(scores(3), scores(3))[1]["verdict"]
    _, outcome = compared(scores(3), scores(3), pareto_k=[0.2, 0.9, 0.2, 0.2])
    assert "Leaving out 1 of the 4 subjects is only roughly" in outcome["verdict"]


@pytest.mark.parametrize("lead", [0.2, -0.2, 3.9, -3.9])
def test_a_few_points_are_a_tie_however_small_their_standard_error(lead):
    close = {"small": PEOPLE, "large": PEOPLE + NOISE / 1000 + lead / 4}
    table, outcome = compared(close, close)
    assert table["tied"].all() and not outcome["decisive"]
    names = "large and small" if lead > 0 else "small and large"
    assert f"{names} tie: they differ by {abs(lead)} points" in outcome["verdict"]
    assert "prefer" not in outcome["verdict"] and "stage" not in outcome["verdict"]


def test_a_lead_within_two_standard_errors_is_no_preference():
    table, outcome = compared(scores(1.9), scores(1.9))
    assert not table["tied"].any() and "prefer" not in outcome["verdict"]
    assert "over small (4.4 points, standard error 2.3) is within two" in outcome["verdict"]


@pytest.mark.parametrize(
    ("first", "words"),
    [
        (-5, "mostly in second-stage choices for small (−5.0 and 105.0)"),
        (80, "mostly in first-stage choices for small (80.0 and 20.0)"),
        (40, "in both stages for small (40.0 and 60.0)"),
    ],
)
def test_the_verdict_says_at_which_stage_a_gap_arises(first, words):
    apart = scores(100 / ERROR)
    table, outcome = compared(apart, apart, first_lead=first)
    assert f"The gap to large lies {words}" in outcome["verdict"]
    columns = ["elpd_diff_stage1", "elpd_diff_stage2", "se_diff_stage1", "se_diff_stage2"]
    assert list(table.loc[0, columns]) == pytest.approx([-first, first - 100, 0, ERROR])


def test_models_that_do_not_beat_chance_are_not_ranked():
    table, outcome = compared(scores(3), scores(3), chance=PEOPLE)
    assert not table["above_chance"].any() and not outcome["decisive"]
    assert outcome["verdict"].startswith("No model predicts these choices clearly better than")
    assert "prefer" not in outcome["verdict"]


def test_a_sample_can_beat_chance_although_none_of_its_people_does():
    loo = pd.DataFrame({"elpd": [-94, -93], "elpd_chance": -100, "se_over_chance": [3, 4]})
    assert list(pooled(loo).iloc[0]) == [-187, -200, 5]
    assert not above_chance(loo).any() and above_chance(pooled(loo)).item()
