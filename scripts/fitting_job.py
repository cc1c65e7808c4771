"""What the scripts that work with a likelihood make of their inputs and parameters."""

from typing import Any

from job import inputs, outputs, params
from twostep.equations.model import Model
from twostep.files import read_json, read_table
from twostep.fitting.grading import Graded
from twostep.fitting.likelihood import Likelihood
from twostep.fitting.priors import priors_of
from twostep.fitting.problem import Problem
from twostep.fitting.store import write_fit
from twostep.tasks.likelihoods import bind

_TRIALS, _DATASET = read_table(inputs.trials), read_json(inputs.dataset)


def likelihood_of(model: dict[str, Any]) -> Likelihood:
    return bind(Model.from_dict(model), _TRIALS, _DATASET, params.get("constants"))


def problem_of(model: dict[str, Any]) -> Problem:
    likelihood = likelihood_of(model)
    priors = priors_of(likelihood.model, params.priors, params.correlated)
    return Problem.pose(likelihood, read_table(inputs.covariates), priors)


def write(fit: Graded, problem: Problem) -> None:
    run = {key: params[key] for key in ("seed", "priors", "correlated", "settings")}
    write_fit(fit, problem, dict(outputs.items()), run)
