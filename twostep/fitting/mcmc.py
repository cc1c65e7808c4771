"""The default fitter: two teams of chains that start apart, and run until their draws are good."""

import logging
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from twostep.equations.lanes import WIDTH
from twostep.fitting.bumps import BUMPS, Draws, learn
from twostep.fitting.compiled.subjects import WALK
from twostep.fitting.grading import Graded, grade_mcmc, group_shortfall, subject_shortfall
from twostep.fitting.posterior import Posterior
from twostep.fitting.problem import Problem
from twostep.fitting.team import Team

TEAMS, CHAINS = 2, 4  # the lanes are stored end to end, as this many chains
_POWERS = (0.02, 0.06, 0.15, 0.35, 0.7, 1, 1)  # of the likelihood, as the chains find their modes
_ROUNDS = (10, 15, 24, 40)  # sweeps between lessons

log = logging.getLogger(__name__)


def most_sweeps(subjects: int, ess: int) -> int:
    """The limit on effort. Small samples get more, since they mix more slowly and cost less."""
    return int(ess * np.clip(2000 / subjects, 8, 60))


class _Record:
    """Evenly spaced draws. When it is full, every other one goes and the spacing doubles."""

    def __init__(self, team: Team, room: int) -> None:
        self.team, self.room, self.count, self.spacing = team, room, 0, 1
        self._kept: list[NDArray[Any]] = [
            np.empty((room, *x.shape), x.dtype) for x in team.position
        ]

    def run(self, step: Callable[[], None], steps: int) -> None:
        """Until at least that many steps have been made in all."""
        while self.count * self.spacing < steps:
            if self.count == self.room:
                for kept in self._kept:
                    for n in range(self.room // 2):
                        kept[n] = kept[2 * n + 1]
                self.count, self.spacing = self.room // 2, 2 * self.spacing
            for _ in range(self.spacing):
                step()
            for kept, now in zip(self._kept, self.team.position, strict=True):
                kept[self.count] = now
            self.count += 1


def _draws(*records: _Record, subjects: slice = slice(None)) -> Draws:
    arrays = [[x[: record.count].swapaxes(0, 1) for x in record._kept] for record in records]
    joined = []
    for n, teams in enumerate(zip(*arrays, strict=True)):
        teams = tuple(x if n else x[:, :, subjects] for x in teams)
        shape = (len(teams) * WIDTH, *teams[0].shape[1:])
        joined.append(np.concatenate(teams, out=np.empty(shape, teams[0].dtype)))
    return Draws(*joined)


def _repeats(team: Team, draws: Draws) -> None:
    """Subjects whose chains moved little from one sweep to the next get more moves."""
    steps = sum(
        (draws.theta[:, n] - draws.theta[:, n - 1]) ** 2 for n in range(1, draws.theta.shape[1])
    )
    slowness = (
        2
        * (draws.theta.shape[1] - 1)
        * draws.theta.var(axis=(0, 1))
        / (np.mean(steps, axis=0) + 1e-20)
    )
    team.repeats = np.clip(np.rint(team.repeats * slowness.max(axis=1) / 4.5), 1, 8).astype(
        np.int64
    )


def warm_up(team: Team) -> _Record:
    """From scattered starts to the posterior. Gives the last round's draws."""
    design, size = team.state.design, team.state.theta.shape[1]
    for power in _POWERS:
        record = _Record(team, 6)
        record.run(partial(team.move_subjects, [WALK] * max(4, size // 2), power), record.room)
        team.adopt(learn(_draws(record), design, 1))
    for sweeps in _ROUNDS:
        team.adopt(learn(_draws(record), design, BUMPS))
        record = _Record(team, sweeps)
        record.run(team.sweep, sweeps)
        if sweeps > _ROUNDS[1]:
            _repeats(team, _draws(record))
    return record


def _posterior(problem: Problem, draws: Draws) -> Posterior:
    theta, coefficients, covariance = (
        x.reshape(CHAINS, len(x) * x.shape[1] // CHAINS, *x.shape[2:]) for x in draws
    )
    return Posterior.of(problem, theta, coefficients, covariance)


def sample(problem: Problem, ess: int, seed: int, threads: int = 1) -> Graded:
    """`ess` is the effective number of draws that every group parameter is to have."""
    lanes, limit = TEAMS * WIDTH, most_sweeps(len(problem.design), ess)
    streams = np.random.default_rng(seed).spawn(TEAMS)
    teams = [Team(problem, rng, threads // TEAMS) for rng in streams]
    # A threaded BLAS adds in an order that depends on the number of cores.
    with (
        threadpool_limits(1),
        ThreadPoolExecutor(min(threads, TEAMS)) as pool,
        np.errstate(all="ignore"),
    ):
        records, spent, allowed = list(pool.map(warm_up, teams)), 0, 4 * max(ess, 200)
        while True:
            # What either team has found serves both. No draw from before this point is kept.
            lesson = learn(_draws(*records), problem.design)
            repeats: Any = (
                np.max([team.repeats for team in teams], axis=0)
                if spent
                else np.ceil(np.mean([team.repeats for team in teams], axis=0) - 0.5).astype(
                    np.int64
                )
            )
            for team in teams:
                team.adopt(lesson)
                team.repeats, team.tuning = repeats, False
            records = [_Record(team, 2 * max(48, -(-3 * ess // lanes))) for team in teams]
            sweeps, is_last = max(24, ess // 3), spent + 2 * allowed > limit
            allowed = limit - spent if is_last else allowed
            while True:
                list(pool.map(lambda record, n=sweeps: record.run(record.team.sweep, n), records))
                sweeps, slow = records[0].count * records[0].spacing, np.zeros(len(repeats))
                shortfall = group_shortfall(
                    _posterior(problem, _draws(*records, subjects=slice(0))), ess, lanes
                )
                if shortfall <= 1:
                    slow = subject_shortfall(_posterior(problem, _draws(*records)), ess, lanes)
                    shortfall = slow.max()
                log.info("after %d sweeps, %.2f times as many seem needed", sweeps, shortfall)
                if (
                    shortfall <= 1
                    or sweeps >= allowed
                    or (sweeps * shortfall > 2 * allowed and not is_last and sweeps > allowed / 3)
                ):
                    break
                sweeps = min(math.ceil(sweeps * np.clip(shortfall, 1.15, 1.6)), math.ceil(allowed))
            spent += sweeps
            if shortfall <= 1 or is_last:
                draws = _draws(*records)
                del records
                return grade_mcmc(_posterior(problem, draws), lanes, spent)
            for team in teams:
                team.repeats = np.where(slow > 1, np.minimum(4 * repeats, 64), repeats)
            allowed *= 3
