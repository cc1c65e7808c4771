from dataclasses import replace

import numpy as np
import pytest

from twostep.fitting.grading import grade_mcmc, grade_nuts

CAUTION = "usable with caution"
LANES = 32


@pytest.fixture(params=["mcmc", "nuts"])
def graded(request, healthy):
    def grade(**changes):
        posterior = replace(healthy, **changes)
        fit = grade_nuts(posterior) if request.param == "nuts" else grade_mcmc(posterior, LANES, 1)
        found = fit.diagnostics
        assert bool(found.findings) == bool(found.remedy) == (fit.grade != "good")
        return fit.grade, " ".join(found.findings)

    return grade


def shifted(draws, by):
    """With two of the four chains moved."""
    return draws + np.reshape([0, 0, 1, 1], (4, *[1] * (draws.ndim - 1))) * np.asarray(by)


def test_independent_draws_are_good(graded):
    assert graded() == ("good", "")


@pytest.mark.parametrize(
    ("name", "by", "grade", "culprit"),
    [
        ("mean", [0, 0.5], CAUTION, "group mean, rho"),
        ("mean", [2, 0], "failed", "group mean, phi"),
        ("sd", [0, 2], "failed", "group sd, rho"),
        ("effect", [2, 0], "failed", "group[=1], phi"),
        ("correlation", [[0, 0.45], [0.45, 0]], "failed", "correlation of phi and rho"),
        ("theta", 2, "failed", ""),
    ],
)
def test_chains_that_differ_are_noticed_and_named(graded, healthy, name, by, grade, culprit):
    found, said = graded(**{name: shifted(getattr(healthy, name), by)})
    assert found == grade and culprit in said


def test_chains_that_differ_in_one_subject_name_that_subject(graded, healthy):
    grade, said = graded(theta=shifted(healthy.theta, [[0, 0], [0, 2], [0, 0]]))
    assert grade != "good"
    assert "<b>" in said and "007" not in said


def test_slow_chains_are_not_good(graded, healthy):
    grade, said = graded(mean=np.repeat(healthy.mean[:, :48], 20, axis=1))
    assert grade == CAUTION and "worth only" in said


def test_a_group_parameter_that_is_no_number_fails(graded, healthy):
    mean = healthy.mean.copy()
    mean[0, 5, 0] = np.nan
    assert graded(mean=mean)[0] == "failed"


@pytest.mark.parametrize("fault", ["stuck", "drifting"])
def test_lanes_that_only_look_mixed_when_stored_end_to_end_are_noticed(healthy, fault):
    theta = healthy.theta.copy()
    lanes = theta.reshape(LANES, -1, 3, 2)
    if fault == "stuck":
        lanes[::2, :, 2, 0] += 8
    else:
        lanes[:, :, 2, 0] += np.linspace(0, 3, lanes.shape[1])
    fit = grade_mcmc(replace(healthy, theta=theta), LANES, 1)
    assert fit.grade == CAUTION and "é/x" in fit.diagnostics.findings[0]


@pytest.mark.parametrize(("count", "grade"), [(1, CAUTION), (76, CAUTION), (77, "failed")])
def test_divergences_lower_the_grade(healthy, count, grade):
    stats = {"diverging": np.arange(3840).reshape(4, -1) < count}
    assert grade_nuts(replace(healthy, stats=stats)).grade == grade
