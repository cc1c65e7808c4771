import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fitted import defined, random_trials
from tests.tasks.daw import published
from twostep.errors import InputError
from twostep.files import read_table, write_table
from twostep.study.load import load_study
from twostep.tasks.daw.models import walks
from twostep.tasks.daw.models.twins import simulate_twin

TWIN = {"format": "simulated", "twin": "data2"}


def study(**settings):
    return load_study({"study": "s", "datasets": {"d": TWIN}} | settings)


def test_the_nine_models_have_the_papers_parameters():
    models = study().models
    assert [len(model.free) for model in models.values()] == [7, 8, 7, 8, 8, 8, 8, 9, 9]
    assert [name for name, model in models.items() if "lambda" in model.names] == [
        *("M1", "M2", "M4", "M6", "M8")
    ]
    assert "bandit" in models["M9"].free[-2].meaning
    assert models["M9"].names[-2:] == ["phi", "rho"]


def test_a_parameter_that_no_choice_depends_on_is_not_counted():
    models = study(models=["pure_mb", "pure_mf", "daw2011"]).models
    assert models["pure_mb"].names == ["alpha_2", "alpha_3", "beta_mb", "beta_c", "beta_2"]
    assert len(models["pure_mf"].free) == 6
    assert len(models["daw2011"].free) == 7
    assert "alpha_h" not in defined(perseveration="trace", fixed={"beta_c": 0}).names


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"modles": ["M3"]}, "unknown key 'modles'. Did you mean 'models'"),
        ({"nuts": {"chain": 2}}, "nuts: unknown key 'chain'"),
        ({"datasets": {"d": TWIN | {"kalmann": "paper"}}}, "datasets.d: unknown key 'kalmann'"),
        ({"datasets": {"d": {"format": "tabel"}}}, "Did you mean 'table'"),
        ({"datasets": {"tables": TWIN}}, "not allowed"),
        ({"study": "../elsewhere"}, "letters, digits"),
        ({"models": ["M10"]}, "unknown model 'M10'"),
        ({"models": ["M3"], "focal_model": "M5"}, "'M5' is not fitted"),
        ({"define_models": {"m5": {}}}, "that name is taken"),
        ({"define_models": {"mine": {}}}, "Add it to `models`"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        study(**settings)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"bonuses": ["sigma"]}, "learner: kalman"),
        ({"fixed": {"phi": 0}}, "no parameter 'phi'"),
        ({"fixed": {"alpha_1": 1.5}}, "from 0 to 1"),
        ({"fixed": {"beta_c": float("nan")}}, "beta_c is nan"),
        ({"lerner": "q"}, "Did you mean 'learner'"),
    ],
)
def test_an_impossible_model_is_refused(parts, message):
    with pytest.raises(InputError, match=message):
        defined(**parts)


def test_parameters_are_correlated_except_under_the_papers_priors():
    changes = (
        {},
        {"priors": "paper"},
        {"correlated": False},
        {"priors": "paper", "correlated": True},
    )
    found = [study(models=[], **change).settings.correlated for change in changes]
    assert found == [True, False, False, True]


def test_a_jobs_seed_depends_on_the_job_and_the_seed_alone():
    seed = study().seed("fit", "d", "M3")
    assert seed == study(models=["M3"], priors="paper").seed("fit", "d", "M3")
    assert len({seed, study().seed("fit", "d", "M5"), study(seed=2).seed("fit", "d", "M3")}) == 3


@given(st.lists(st.text("=+-@'\" ,;\n07NA<é", min_size=1).filter(str.strip), min_size=1))
def test_text_survives_a_table_and_is_no_formula(tmp_path_factory, names):
    file = tmp_path_factory.mktemp("table") / "table.csv"
    write_table(pd.DataFrame({"subject": names, "=x": -1.5}), file)
    assert read_table(file).to_dict("list") == {"subject": names, "=x": [-1.5] * len(names)}
    for cell in pd.read_csv(file, dtype=str, header=None, keep_default_na=False).stack():
        assert cell[0] not in "=+-@" or np.isfinite(float(cell))


def test_the_walks_have_their_stated_spread():
    rng = np.random.default_rng(0)
    chances = walks.probabilities(5000, rng)
    assert 0.25 <= chances.min() < 0.26 and 0.74 < chances.max() <= 0.75
    assert np.diff(chances, axis=0).std() == pytest.approx(0.025, rel=0.06)
    payouts = np.array([walks.magnitudes(50, rng) for _ in range(500)])
    stationary = np.sqrt(0.025**2 / (1 - 0.9836**2) + 0.04**2)
    for trial in (0, -1):
        assert payouts[:, trial].mean() == pytest.approx(0.45, abs=0.01)
        assert payouts[:, trial].std() == pytest.approx(stationary, rel=0.06)


def test_the_first_twin_pays_whole_points_and_has_misses_and_hasty_responses():
    table = simulate_twin(study().models["M5"], "data1", 6, 300, 1)
    played = table.dropna()
    assert 0 < len(table) - len(played) < 50
    assert 0 < (played[["rt1", "rt2"]] < 150).any(axis=1).sum() < 50
    option = (2 * played["state"] + played["choice2"] - 3).to_numpy(int)
    due = played.filter(like="schedule").to_numpy()[np.arange(len(played)), option]
    np.testing.assert_array_equal(played["reward"].to_numpy(float), due)


def test_nested_values_from_the_command_line_get_their_types():
    settings = study(mcmc={"ess": "8000"}, analyses={"random_effects": "true"}).settings
    assert (settings.mcmc.ess, settings.analyses.random_effects) == (8000, True)
    with pytest.raises(InputError, match="not of type 'integer'"):
        study(mcmc={"ess": "many"})


@pytest.mark.parametrize(
    "parts",
    [
        {"perseveration": "trace", "fixed": {"alpha_h": 0}},
        {"eligibility": "alpha_1_lambda", "fixed": {"alpha_1": 0}},
        {"eligibility": "lambda", "fixed": {"alpha_2": 0}},
        {"learner": "kalman", "fixed": {"alpha_1": 0, "lambda": 0}},
        {"weights": "mixture", "perseveration": "trace", "fixed": {"beta_1": 0}},
        {"fixed": {"alpha_1": 0}},
        {"fixed": {"alpha_2": 0}},
    ],
)
def test_exactly_the_parameters_that_bear_on_a_choice_stay_free(parts):
    trials, everything = random_trials([40]), defined(**parts | {"fixed": {}})
    values = dict.fromkeys(everything.names, 0.4) | parts["fixed"]

    def total(**change):
        return np.sum(published.log_lik(trials, values | change, parts))

    free = [name for name in everything.names if name not in parts["fixed"]]
    assert defined(**parts).names == [n for n in free if abs(total(**{n: 0.7}) - total()) > 1e-9]
