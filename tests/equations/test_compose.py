import pytest

from tests.fitted import defined
from twostep.errors import InputError
from twostep.fitting.priors import priors_of


def test_a_model_starts_from_a_named_one():
    model = defined(**{"from": "pure_mb", "lapse": True, "fixed": {"beta_c": 0}})
    assert model.names == ["alpha_2", "alpha_3", "beta_mb", "beta_2", "epsilon"]


def test_a_parameters_own_prior_holds_under_either_preset():
    model = defined(priors={"beta_mb": {"mean": 2, "scale": 5, "sd_scale": 4}})
    for preset in ("weak", "paper"):
        priors, j = priors_of(model, preset, False), model.names.index("beta_mb")
        assert (priors.mean[j], priors.mean_scale[j], priors.sd_precision[j]) == (2, 5, 1 / 16)


def test_the_mixtures_inverse_temperature_is_positive():
    assert [p.name for p in defined(**{"from": "daw2011"}).free if p.positive] == ["beta_1"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tied": {"alpha_1": "beta_mb"}}, "one of its range"),
        ({"weights": "mixture", "tied": {"beta_1": "p"}}, "one of its range"),
        ({"tied": {"alpha_1": "alpha_4"}}, "no parameter 'alpha_4'"),
        ({"weights": "mixture", "fixed": {"beta_1": -1}}, "from 0 to inf"),
        ({"valence": True, "priors": {"alpha_2": {"scale": 1}}}, "no parameter 'alpha_2'"),
        ({"valence": True, "learner": "kalman"}, "Use `learner: q`"),
    ],
)
def test_senseless_keys_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        defined(**keys)
