"""A team of Markov chains, one in each lane, and the moves that they make."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twostep.equations.lanes import WIDTH
from twostep.fitting.bumps import Bumps, Draws, Lesson, Single
from twostep.fitting.compiled.calls import evaluate_along
from twostep.fitting.compiled.group import propose_row, take_row
from twostep.fitting.compiled.subjects import JUMP, KINDS, REDRAW, SLIDE, WALK, move_subjects
from twostep.fitting.likelihood import Array
from twostep.fitting.problem import Problem

_ACCEPTANCE = {SLIDE: 0.35, WALK: 0.25}
_SUBJECTS_PER_THREAD = 100  # with fewer, handing out the work costs more than it saves
_GRID = np.sqrt(3) * np.array([[-1], [0], [1]])  # the three points of Gauss and Hermite


class State(NamedTuple):
    """All but the design end with the lanes."""

    theta: Single  # (subject, parameter)
    log_lik: Single  # (subject,)
    coefficients: Array  # (column of the design, parameter)
    covariance: Array
    precision: Array
    streams: NDArray[np.uint64]  # of random numbers: one for each subject, and the group's last
    design: Array


class Plan(NamedTuple):
    kinds: NDArray[np.int64]
    repeats: NDArray[np.int64]  # (subject,)
    spread: Array  # (subject, kind)


class Row(NamedTuple):
    coefficients: Array
    covariances: Array
    means: Array  # (before and after, subject)
    sds: Array


def new_state(problem: Problem, draws: Draws, rng: np.random.Generator) -> State:
    """From arrays that lead with the lanes."""
    theta = np.array(np.moveaxis(draws.theta, 0, -1), np.float32, order="C")
    coefficients, covariance, precision = (
        np.array(np.moveaxis(each, 0, -1), float, order="C")
        for each in (*draws[1:], np.linalg.inv(draws.covariance))
    )
    log_lik = np.zeros((len(theta), 1, WIDTH), np.float32)
    evaluate_along(problem.likelihood.packed, theta, 0, theta[:, :1].copy(), log_lik, 0, len(theta))
    log_lik[~np.isfinite(log_lik)] = -1e30  # any move away from such a point is taken
    streams = rng.integers(2**64, size=(len(theta) + 1, WIDTH), dtype=np.uint64)
    return State(theta, log_lik[:, 0], coefficients, covariance, precision, streams, problem.design)


def _scattered(problem: Problem, rng: np.random.Generator) -> Draws:
    """Each chain starts from a group of its own, which is wide but not as wide as a flat prior."""
    (subjects, fixed), free = problem.design.shape, problem.likelihood.model.free
    mean, scale = np.array([(p.mean, max(p.sd_scale, p.mean_scale / 3)) for p in free]).T
    sd = np.minimum(scale, problem.priors.sd_limit / 2) * rng.uniform(0.5, 1, (WIDTH, 1, len(free)))
    coefficients = np.zeros((WIDTH, fixed, len(free)))
    coefficients[:, :1] = rng.normal(mean, sd / 2)
    theta = rng.normal(coefficients[:, :1], sd, (WIDTH, subjects, len(free)))
    return Draws(theta.astype(np.float32), coefficients, np.eye(len(free)) * sd**2)


class Team:
    """Each subject has random numbers of their own, so threads change no result."""

    def __init__(self, problem: Problem, rng: np.random.Generator, threads: int = 1) -> None:
        self.data, self.priors, self.rng = problem.likelihood.packed, problem.priors, rng
        self.state = new_state(problem, _scattered(problem, rng), rng)
        (subjects, fixed), size = problem.design.shape, len(problem.priors.mean)
        threads = max(1, min(threads, subjects // _SUBJECTS_PER_THREAD))
        self._shares = list(pairwise(subjects * n // threads for n in range(threads + 1)))
        self._pool = ThreadPoolExecutor(threads)
        self._row = Row(*(np.zeros((*n, WIDTH)) for n in ([fixed], [size], [2, subjects], [2])))
        self._sweeps, self._owed = 0, np.zeros((2, size))

        # What the chains tune, as long as `tuning` lasts.
        self.tuning = True
        self.bumps = Bumps(
            *(np.zeros((subjects, 1, *n), "f") for n in ([size], [size], [size] * 2, []))
        )
        self.repeats, self._spread = np.ones(subjects, np.int64), np.ones((subjects, len(KINDS)))
        self._spread[:, WALK] = 1.5 / np.sqrt(size)
        self._stride, self._boldness = np.full(size, 1.5 / np.sqrt(subjects)), np.full(size, 0.7)

    @property
    def position(self) -> Draws:
        """With arrays that lead with the lanes."""
        state = self.state
        return Draws(
            *(np.moveaxis(x, -1, 0) for x in (state.theta, state.coefficients, state.covariance))
        )

    def adopt(self, lesson: Lesson) -> None:
        self.bumps = lesson.bumps
        # Where each of a subject's parameters lies, given their others.
        precision = np.linalg.inv(lesson.covariance)
        sharpness = precision.diagonal(axis1=1, axis2=2)
        self._links = np.eye(precision.shape[1]) - precision / sharpness[..., None]
        self._offsets = lesson.mean[..., None] - self._links @ lesson.mean[..., None]
        self._widths = sharpness[..., None] ** -0.5
        # How often a sweep stretches and carries each parameter: the more, the less data say of it.
        stretching = 0.3 * (np.clip(lesson.known[0], 0.4, 1) ** -2 - 2).clip(0)
        self._need = np.array([stretching, 0.01 * (np.clip(lesson.known[1], 0.2, 1) ** -2 - 1)])

    def _for_subjects(self, function: Callable[..., None], *arguments: Any) -> None:
        started = [self._pool.submit(function, *arguments, *share) for share in self._shares[1:]]
        function(*arguments, *self._shares[0])
        for each in started:
            each.result()

    def _along(self, j: int, values: NDArray[Any]) -> Single:
        values, log_lik = (
            np.array(values, np.float32, order="C"),
            np.empty(values.shape, np.float32),
        )
        self._for_subjects(evaluate_along, self.data, self.state.theta, j, values, log_lik)
        return log_lik

    def move_subjects(self, kinds: list[int], power: float = 1) -> None:
        taken = np.zeros((*self._spread.shape, WIDTH), np.float32)
        plan = Plan(np.array(kinds), self.repeats, self._spread)
        self._for_subjects(
            move_subjects, self.data, self.state, self.bumps, plan, float(power), taken
        )
        if self.tuning:
            for kind in _ACCEPTANCE.keys() & kinds:
                rate = taken[:, kind].mean(axis=1) / (self.repeats * kinds.count(kind))
                self._spread[:, kind] *= np.exp(rate - _ACCEPTANCE[kind])
            self._spread[:, SLIDE] = np.clip(self._spread[:, SLIDE], 0.1, 1)

    def _move_group(self) -> None:
        """Given the subjects. The means go together, as those of correlated parameters must."""
        state, priors, design = self.state, self.priors, self.state.design
        scales = np.concatenate([priors.mean_scale, *[priors.effect_scale] * (design.shape[1] - 1)])
        information = np.einsum("ab,pql->lapbq", design.T @ design, state.precision)
        information = information.reshape(WIDTH, len(scales), -1) + np.diag(scales**-2)
        sums = (design.T @ state.theta.reshape(len(design), -1)).reshape(state.coefficients.shape)
        pull = (np.moveaxis(sums, -1, 0) @ state.precision.T).reshape(WIDTH, -1, 1)
        pull[:, : len(priors.mean), 0] += priors.mean / priors.mean_scale**2
        pull += np.linalg.cholesky(information) @ self.rng.standard_normal(pull.shape)
        state.coefficients[:] = np.linalg.solve(information, pull)[..., 0].T.reshape(sums.shape)
        exact = np.zeros(state.log_lik.shape)
        for j in list(range(len(priors.mean))) * (1 + priors.correlated):
            propose_row(state, priors, j, state.theta[:, j].astype(float), exact, 3, 1.0, self._row)
            take_row(state, priors, j, self._row, np.ones((1, WIDTH)))

    def _try(self, j: int, moved: NDArray[Any], log_ratio: Array) -> float:
        """Take or refuse the proposed row, with everyone's parameter j. Gives the share taken."""
        log_lik = self._along(j, moved[:, None])[:, 0]
        gain = log_ratio + (log_lik - self.state.log_lik).sum(axis=0, keepdims=True, dtype=float)
        taken = 1.0 * (gain > -self.rng.exponential(size=WIDTH))
        take_row(self.state, self.priors, j, self._row, taken)
        np.copyto(self.state.theta[:, j], moved, where=taken > 0)
        np.copyto(self.state.log_lik, log_lik, where=taken > 0)
        return float(taken.mean())

    def _stretch(self, j: int) -> None:
        """Scale one group SD, and with it everyone's distance from their mean."""
        state, row = self.state, self._row
        step = self._stride[j] * np.copysign(
            self.rng.uniform(0.6, 1.4, WIDTH), self.rng.normal(size=WIDTH)
        )
        row.coefficients[:], row.covariances[:] = (
            state.coefficients[:, j],
            np.exp(step) * state.covariance[j],
        )
        row.covariances[j] *= np.exp(step)
        mean, growth = state.design @ row.coefficients, row.covariances[j] - state.covariance[j, j]
        moved = mean + np.exp(step) * (state.theta[:, j] - mean)
        rate = self._try(j, moved, step - self.priors.sd_precision[j] * growth / 2)
        if self.tuning:
            self._stride[j] = min(self._stride[j] * np.exp(rate - 0.35), 2)

    def _carry(self, j: int) -> None:
        """Move one row of the group's parameters, and carry everyone's parameter j along.

        A parabola stands in for each log-likelihood while the row moves, and each subject keeps
        their place within their posterior. The parabola must not depend on parameter j, or the
        move could not be reversed.
        """
        state, row, width = self.state, self._row, self._widths[:, j]
        middle = self._offsets[:, j] + (self._links[:, j, None] @ state.theta)[:, 0]
        low, mid, high = self._along(j, middle[:, None] + width[:, None] * _GRID).swapaxes(0, 1)
        curvature = np.fmin(np.fmax((2 * mid - low - high) / 3, 0.02), 1e4)
        targets = middle + width * np.fmin(np.fmax((high - low) / 12**0.5, -1e3), 1e3) / curvature
        noise, now = width**2 / curvature, state.theta[:, j]
        propose_row(state, self.priors, j, targets, noise, 6, self._boldness[j], row)
        trust = row.sds[:, None] ** 2 / (row.sds[:, None] ** 2 + noise)
        before, after = row.means + trust * (targets - row.means)
        moved = after + (now - before) * np.sqrt(trust[1] / trust[0])
        rate = self._try(
            j, moved, (((moved - targets) ** 2 - (now - targets) ** 2) / noise).sum(0) / 2
        )
        if self.tuning:
            self._boldness[j] = np.clip(self._boldness[j] * np.exp(rate - 0.45), 0.05, 1)

    def sweep(self) -> None:
        self._sweeps += 1
        self.move_subjects([JUMP, (SLIDE, REDRAW, WALK, REDRAW)[self._sweeps % 4]])
        self._move_group()
        # A timid carry gains less than it costs, and a bold one makes stretching needless.
        need = self._need * [1.2 - self._boldness, self._boldness]
        self._owed += need / np.maximum(1, need.sum(axis=1, keepdims=True) / [[3], [1]])
        for move, j in np.argwhere(self._owed >= 1).tolist():
            self._owed[move, j] -= 1
            (self._stretch, self._carry)[move](j)
