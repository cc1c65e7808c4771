"""Each subject's likelihood as a sum of Gaussian bumps, learnt from draws of their posterior.

The bumps only steer proposals. A poor fit makes the sampler slow, and never wrong.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Single = NDArray[np.float32]

BUMPS = 4
_EM_STEPS = 14
_SUBJECTS_AT_ONCE = 16
_WIDENING, _WIDE = 1.3, 3  # factors on the covariance of a component, and of the wide one
_EVEN_SHARE, _WIDE_SHARE, _PRIOR_SHARE = 0.1, 0.05, 0.02


class Draws(NamedTuple):
    """Each array leads with (chain, draw)."""

    theta: NDArray[Any]  # (subject, parameter)
    coefficients: NDArray[Any]  # (column of the design, parameter)
    covariance: NDArray[Any]


class Bumps(NamedTuple):
    """At a distance d from its centre, a bump's log is height + slope·d − d·curvature·d / 2."""

    centre: Single  # (subject, bump, parameter)
    slope: Single
    curvature: Single
    height: Single


def _moments(draws: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    mean = draws.mean(axis=2, dtype=float)
    away = draws - mean[:, :, None].astype(draws.dtype)
    covariance = (away @ away.swapaxes(1, 2)).astype(float) / draws.shape[2]
    ridge = 1e-3 * covariance.diagonal(axis1=1, axis2=2) + 1e-12
    return mean, covariance + ridge[:, None] * np.eye(draws.shape[1])


def _cluster(white: Single, count: int) -> tuple[NDArray[Any], ...]:
    """The shares, means and covariances of a Normal mixture, for draws of unit covariance.

    EM starts from the draws that lie furthest apart, so that a mode with few draws is kept.
    """
    subjects, size, draws = white.shape
    distances = [(white**2).sum(axis=1)]
    for _ in range(count - 1):
        seed = white[np.arange(subjects), :, np.min(distances, axis=0).argmax(axis=1)]
        distances.append(
            distances[0] - 2 * (seed[:, None] @ white)[:, 0] + (seed**2).sum(1)[:, None]
        )
    fit = np.stack(distances, axis=1) / -6
    rows, columns = np.tril_indices(size + 1)
    extended = np.concatenate([white, np.ones_like(white[:, :1])], axis=1)
    features, held = extended[:, rows] * extended[:, columns], size + 2
    for _ in range(_EM_STEPS):
        belonging = np.exp(np.maximum(fit - fit.max(axis=1, keepdims=True), -30))
        belonging /= belonging.sum(axis=1, keepdims=True)
        sums = np.empty((subjects, count, size + 1, size + 1))
        sums[..., rows, columns] = sums[..., columns, rows] = belonging @ features.swapaxes(1, 2)
        total = sums[..., -1:, -1:] + 1e-3
        mean = sums[..., :-1, -1:] / total
        scatter = sums[..., :-1, :-1] - total * mean * mean.swapaxes(2, 3)
        covariance = (scatter + held * 0.4 * np.eye(size)) / (total + held)
        # The log density is a quadratic form of the extended draw, so one product gives them all.
        centring = np.concatenate([np.broadcast_to(np.eye(size), scatter.shape), -mean], axis=3)
        form = centring.swapaxes(2, 3) @ np.linalg.solve(covariance, centring)
        form[..., -1, -1] += np.linalg.slogdet(covariance)[1] - 2 * np.log(total[..., 0, 0])
        fit = (form[..., rows, columns] * np.where(rows == columns, -0.5, -1)).astype(
            "f"
        ) @ features
    return total[..., 0, 0] / draws, mean[..., 0], covariance


def _fit(
    draws: Single, prior_mean: NDArray[Any], prior: NDArray[Any], count: int
) -> tuple[Any, ...]:
    """From draws (subject, parameter, draw), made under this typical prior."""
    mean, covariance = _moments(draws)
    share, centre, spread = np.ones((len(mean), 1)), mean[:, None], covariance[:, None]
    if count > 1:
        root = np.linalg.cholesky(covariance)
        white = np.linalg.inv(root).astype("f") @ (draws - mean[:, :, None].astype("f"))
        share, centre, spread = _cluster(white, count)
        share = (1 - _EVEN_SHARE) * share + _EVEN_SHARE / count
        share = np.hstack([share, np.full((len(mean), 2), (_WIDE_SHARE, _PRIOR_SHARE))])
        own = mean[:, None] + centre @ root.swapaxes(1, 2)
        centre = np.concatenate([own, mean[:, None], prior_mean[:, None]], axis=1)
        own = _WIDENING * root[:, None] @ spread @ root[:, None].swapaxes(2, 3)
        wide = [_WIDE * covariance, np.broadcast_to(prior, covariance.shape)]
        spread = np.concatenate([own, np.stack(wide, axis=1)], axis=1)

    # Divide out the prior. No likelihood makes a posterior wider than its prior.
    whiten = np.linalg.inv(np.linalg.cholesky(prior))
    widths, axes = np.linalg.eigh(whiten @ spread @ whiten.T)
    widths, axes = np.clip(widths, 1e-8, 1), whiten.T @ axes
    curvature = axes * (1 / widths - 1)[..., None, :] @ axes.swapaxes(2, 3)
    away = (centre - prior_mean[:, None]) @ whiten.T
    height = np.log(share) + 0.5 * (away**2 - np.log(widths)).sum(axis=2)
    return (mean, covariance, centre, away @ whiten, curvature, height)


@dataclass(frozen=True)
class Lesson:
    """What draws of the posterior teach the sampler."""

    bumps: Bumps
    mean: NDArray[Any]  # (subject, parameter)
    covariance: NDArray[Any]  # (subject, parameter, parameter)
    # The share of each parameter's variance that a subject's data remove: as it is, and given
    # their other parameters.
    known: NDArray[Any]


def learn(draws: Draws, design: NDArray[Any], count: int = BUMPS) -> Lesson:
    """Beside `count` bumps, if that is more than one, there is a wide one and a flat one."""
    coefficients, covariance = (np.concatenate(each) for each in draws[1:])
    away = coefficients - coefficients.mean(axis=0)
    uncertainty = np.tensordot(away, design.T @ design @ away, ((0, 1), (0, 1))) / len(design)
    prior = covariance.mean(axis=0) + uncertainty / len(away)
    prior_mean, found = design @ coefficients.mean(axis=0), []
    for start in range(0, len(design), _SUBJECTS_AT_ONCE):
        own = slice(start, start + _SUBJECTS_AT_ONCE)
        theta = draws.theta[:, :, own].transpose(2, 3, 0, 1)
        found.append(_fit(theta.reshape(*theta.shape[:2], -1), prior_mean[own], prior, count))
    mean, spread, *bumps = (np.concatenate(each) for each in zip(*found, strict=True))
    sharpness = np.linalg.inv(spread).diagonal(axis1=1, axis2=2) / np.linalg.inv(prior).diagonal()
    known = 1 - np.mean(
        [spread.diagonal(axis1=1, axis2=2) / prior.diagonal(), 1 / sharpness], axis=1
    )
    return Lesson(Bumps(*(np.array(x, np.float32, order="C") for x in bumps)), mean, spread, known)
