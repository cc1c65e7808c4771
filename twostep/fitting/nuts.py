"""Fitting by Stan's No-U-Turn sampler, a chain at a time."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from cmdstanpy import CmdStanModel
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from twostep.equations.stan import inputs
from twostep.files import PathLike
from twostep.fitting.likelihood import Array, Likelihood
from twostep.fitting.mcmc import warm_up
from twostep.fitting.posterior import Posterior
from twostep.fitting.problem import Problem
from twostep.fitting.team import Team
from twostep.study.settings import Nuts

# ArviZ's names for Stan's.
_STATS = {
    "lp": "lp__",
    "diverging": "divergent__",
    "tree_depth": "treedepth__",
    "n_steps": "n_leapfrog__",
    "energy": "energy__",
}


def subject_data(likelihood: Likelihood) -> dict[str, Any]:
    """Each subject's codes and numbers, as the generated function takes them."""
    constants, whole, real = inputs(likelihood.kernel.likelihood)
    columns, longest = ["restart", *likelihood.kernel.columns], likelihood.counts.max()
    codes = np.zeros((len(likelihood.counts), 1 + (2 + len(whole)) * longest), int)
    numbers = np.zeros((len(codes), len(constants) + len(real) * longest))
    for i, rows in enumerate(np.split(likelihood.rows, likelihood.first[1:])):
        own = dict(zip(columns, rows.T, strict=True))
        scored = np.arange(len(rows)) >= likelihood.skips[i]
        row = np.hstack([len(rows), own["restart"], scored, *(own[name] for name in whole)])
        codes[i, : len(row)] = row
        row = np.hstack([[likelihood.constants[n] for n in constants], *(own[n] for n in real)])
        numbers[i, : len(row)] = row
    sizes = {"N": len(codes), "code_count": codes.shape[1], "number_count": numbers.shape[1]}
    return {**sizes, "codes": codes, "numbers": numbers}


def hierarchy_data(problem: Problem) -> dict[str, Any]:
    """The data of stan/hierarchy.stan."""
    priors, design = problem.priors._asdict(), problem.design
    priors |= {"prior_mean": priors.pop("mean"), "correlated": int(priors["correlated"])}
    sizes = {"P": len(priors["prior_mean"]), "C": design.shape[1] - 1}
    return {**subject_data(problem.likelihood), **priors, **sizes, "covariates": design[:, 1:]}


def _start(problem: Problem, seed: int) -> dict[str, Array]:
    """Where a short run of the default sampler ends, which each chain makes for itself.

    From Stan's random starts, many subjects settle in poor modes, which a chain never leaves.
    """
    team = Team(problem, np.random.default_rng(seed))
    with threadpool_limits(1):
        warm_up(team)
    theta, coefficients, covariance = (each[0] for each in team.position)
    root, sd = np.linalg.cholesky(covariance), np.sqrt(covariance.diagonal())
    return {
        "group_mean": coefficients[0],
        "group_sd": sd,
        "correlation_root": root / sd[:, None] if problem.priors.correlated else np.ones((1, 1)),
        "effect": coefficients[1:].T,
        "z": np.linalg.solve(root, (theta - problem.design @ coefficients).T),
    }


def sample_chain(
    executable: PathLike, problem: Problem, settings: Nuts, seed: int
) -> dict[str, NDArray[Any]]:
    """One chain's draws, and its sampler statistics."""
    with tempfile.TemporaryDirectory() as scratch:
        fit = CmdStanModel(exe_file=Path(executable).resolve()).sample(
            hierarchy_data(problem),
            chains=1,
            seed=seed,
            inits=_start(problem, seed),
            iter_warmup=settings.warmup,
            iter_sampling=settings.draws,
            adapt_delta=settings.adapt_delta,
            max_treedepth=settings.max_treedepth,
            refresh=max(1, settings.draws // 20),
            output_dir=scratch,
        )
        coefficients, sd = fit.stan_variable("group_mean")[:, None], fit.stan_variable("group_sd")
        if problem.covariates:
            coefficients = np.hstack([coefficients, fit.stan_variable("effect").swapaxes(1, 2)])
        correlated = problem.priors.correlated
        root = sd[..., None] * (
            fit.stan_variable("correlation_root") if correlated else np.eye(sd.shape[1])
        )
        theta = problem.design @ coefficients + (root @ fit.stan_variable("z")).swapaxes(1, 2)
        method = fit.method_variables()
    stats = {name: method[stan][:, 0] for name, stan in _STATS.items()}
    draws = {"coefficients": coefficients, "covariance": root @ root.swapaxes(1, 2)}
    return {
        "theta": theta.astype(np.float32),
        **draws,
        **stats,
        "diverging": stats["diverging"] > 0,
    }


def join_chains(chains: Sequence[Mapping[str, NDArray[Any]]], problem: Problem) -> Posterior:
    joined = {name: np.stack([chain[name] for chain in chains]) for name in chains[0]}
    stats = {name: joined.pop(name) for name in _STATS}
    return replace(Posterior.of(problem, **joined), stats=stats)
