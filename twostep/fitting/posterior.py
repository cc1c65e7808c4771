"""A fit's joint draws, in the one form that both methods write and all later steps read."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from twostep.equations.model import Model
from twostep.errors import InputError
from twostep.files import FORMAT_VERSION, PathLike, whole

if TYPE_CHECKING:
    from twostep.fitting.problem import Problem

type Array = NDArray[np.float64]


def to_natural(theta: Array, model: Model) -> Array:
    """Parameters, along the last axis, taken from the probit or log scale to their own."""
    natural = np.array(theta, dtype=float)
    for j, parameter in enumerate(model.free):
        if parameter.bounds:
            low, high = parameter.bounds
            natural[..., j] = low + (high - low) * ndtr(natural[..., j])
        elif parameter.positive:
            natural[..., j] = np.exp(natural[..., j])
    return natural


def from_natural(natural: Array, model: Model) -> Array:
    theta = np.array(natural, dtype=float)
    for j, parameter in enumerate(model.free):
        if parameter.bounds:
            low, high = parameter.bounds
            theta[..., j] = np.clip(ndtri((theta[..., j] - low) / (high - low)), -9, 9)
        elif parameter.positive:
            theta[..., j] = np.log(theta[..., j])
    return theta


@dataclass(frozen=True)
class Posterior:
    """Each array leads with (chain, draw) and ends with the parameter."""

    mean: Array
    sd: Array
    effect: Array  # (chain, draw, covariate, parameter)
    theta: Array  # (chain, draw, subject, parameter)
    subjects: list[str]
    parameters: list[str]
    covariates: list[str]
    correlation: Array | None = None  # (chain, draw, parameter, parameter), if they are estimated
    stats: dict[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, problem: "Problem", theta: Any, coefficients: Array, covariance: Array) -> Self:
        sd = np.sqrt(covariance.diagonal(axis1=2, axis2=3))
        return cls(
            *(coefficients[:, :, 0], sd, coefficients[:, :, 1:], theta),
            *(problem.likelihood.subjects, problem.likelihood.model.names, problem.covariates),
            covariance / sd[..., None] / sd[:, :, None] if problem.priors.correlated else None,
        )

    @property
    def covariance(self) -> Array:
        correlation = np.eye(len(self.parameters)) if self.correlation is None else self.correlation
        return correlation * self.sd[..., None] * self.sd[:, :, None]

    @property
    def coefficients(self) -> Array:
        """The group mean and then the effects, which multiply the design matrix."""
        return np.concatenate([self.mean[:, :, np.newaxis], self.effect], axis=2)

    def positions(self, count: int) -> tuple[NDArray[np.intp], ...]:
        """An index of at most `count` draws, spread evenly over the chains."""
        total = self.mean.shape[0] * self.mean.shape[1]
        flat = np.linspace(0, total, min(count, total), endpoint=False).astype(int)
        return np.unravel_index(flat, self.mean.shape[:2])

    def spread(self, count: int) -> Array:
        """Those draws of the subjects' parameters: (draw, subject, parameter)."""
        return np.asarray(self.theta[self.positions(count)])

    def write(self, path: PathLike, **attributes: str) -> None:
        import xarray as xr  # slow to import

        draws = ("chain", "draw")
        variables = {
            "group_mean": ((*draws, "parameter"), self.mean),
            "group_sd": ((*draws, "parameter"), self.sd),
            "theta": ((*draws, "subject", "parameter"), self.theta.astype(np.float32, copy=False)),
        }
        index = dict(zip(draws, map(np.arange, self.mean.shape), strict=False))
        labels = {"subject": self.subjects, "parameter": self.parameters}
        if self.covariates:
            variables["effect"] = ((*draws, "covariate", "parameter"), self.effect)
            labels["covariate"] = self.covariates
        if self.correlation is not None:
            variables["correlation"] = ((*draws, "parameter", "other_parameter"), self.correlation)
            labels["other_parameter"] = self.parameters
        groups = {
            "/": xr.Dataset(attrs={"format_version": FORMAT_VERSION, **attributes}),
            "posterior": xr.Dataset(variables, index | labels),
            "sample_stats": xr.Dataset({k: (draws, v) for k, v in self.stats.items()}, index),
        }
        with whole(path) as part:
            xr.DataTree.from_dict(groups).to_netcdf(part, engine="h5netcdf")

    @classmethod
    def read(cls, path: PathLike) -> Self:
        with h5py.File(path) as file:  # far quicker to import than xarray
            if file.attrs.get("format_version") != FORMAT_VERSION:
                raise InputError(f"{path} comes from a later twostep. Upgrade to open it.")
            draws = file["posterior"]
            mean, has_effects = draws["group_mean"][:], "effect" in draws
            return cls(
                mean=mean,
                sd=draws["group_sd"][:],
                effect=draws["effect"][:] if has_effects else mean[:, :, None][:, :, :0],
                theta=draws["theta"][:],
                subjects=draws["subject"].asstr()[:].tolist(),
                parameters=draws["parameter"].asstr()[:].tolist(),
                covariates=draws["covariate"].asstr()[:].tolist() if has_effects else [],
                correlation=draws["correlation"][:] if "correlation" in draws else None,
            )
