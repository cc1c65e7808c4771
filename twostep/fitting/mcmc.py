"""The default fitter: two teams of chains that start apart, and run until their draws are good."""

import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from twostep.equations.lanes import WIDTH
from twostep.fitting.bumps import Draws, learn
from twostep.fitting.compiled.subjects import JUMP, REDRAW, SLIDE, WALK
from twostep.fitting.grading import Graded, grade_mcmc, group_shortfall, subject_shortfall
from twostep.fitting.posterior import Array, Posterior
from twostep.fitting.problem import Problem
from twostep.fitting.team import Team

TEAMS, CHAINS = 2, 4  # the lanes are stored end to end, as this many chains
LANES = TEAMS * WIDTH
_POWERS = (0.02, 0.06, 0.15, 0.35, 0.7, 1, 1)  # of the likelihood, as the chains find their modes
# Powers of the likelihood and the prior at which small modes get enough draws to be learnt.
_EXPLORING = ((0.6, 1.0), (0.9, 0.4))
_PATIENCE = 14  # a subject who needs more sweeps for a fresh draw gets more moves in each

log = logging.getLogger(__name__)


def most_sweeps(subjects: int, ess: int) -> int:
    """The limit on effort. Small samples get more, since they mix more slowly and cost less."""
    return int(ess * np.clip(2500 / subjects, 10, 75))


class _Record:
    """Evenly spaced draws. When it is full, every other one goes and the spacing doubles."""

    def __init__(self, team: Team, room: int) -> None:
        self.team, self.room, self.count, self.spacing = team, room, 0, 1
        self._kept: list[Any] = [np.empty((room, *x.shape), x.dtype) for x in team.position]

    def run(self, steps: int, step: Callable[[], None] | None = None) -> Draws:
        """Until at least that many steps, by default sweeps, have been made in all."""
        while self.count * self.spacing < steps:
            if self.count == self.room:
                for kept in self._kept:
                    for n in range(self.room // 2):
                        kept[n] = kept[2 * n + 1]
                self.count, self.spacing = self.room // 2, 2 * self.spacing
            for _ in range(self.spacing):
                (step or self.team.sweep)()
            for kept, now in zip(self._kept, self.team.position, strict=True):
                kept[self.count] = now
            self.count += 1
        return Draws(*(kept[: self.count].swapaxes(0, 1) for kept in self._kept))


def _joined(parts: Sequence[Draws], axis: int = 0) -> Draws:
    def join(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
        shape = list(arrays[0].shape)
        shape[axis] = sum(each.shape[axis] for each in arrays)
        return np.concatenate(arrays, axis, out=np.empty(shape, arrays[0].dtype))

    return Draws(*map(join, zip(*parts, strict=True)))


def _more_moves(repeats: NDArray[np.int64], draws: Draws, sweeps: int) -> NDArray[np.int64]:
    """A subject is slow if their means differ between the lanes."""
    within, between = draws.theta.var(axis=1).mean(axis=0), draws.theta.mean(axis=1).var(axis=0)
    slowness = (sweeps * between / (within + between + 1e-20)).max(axis=1)
    return np.asarray(np.clip(np.rint(repeats * slowness / _PATIENCE), 1, 16), np.int64)


def warm_up(team: Team) -> Draws:
    """From scattered starts to the posterior. Gives draws to learn from."""
    design, size = team.state.design, team.state.theta.shape[1]

    def tempered(steps: int, kinds: list[int], power: float) -> Draws:
        return _Record(team, steps).run(steps, partial(team.move_subjects, kinds, power))

    for power in _POWERS:
        draws = tempered(6, [WALK, REDRAW] * max(3, size // 3), power)
        team.adopt(learn(draws, design, 1))
    for sweeps in (10, 16, 24):
        team.adopt(learn(draws, design))
        draws = _Record(team, 16).run(sweeps)
    explored = []
    for power, prior_power in _EXPLORING:
        team.state.precision[:] *= prior_power
        explored.append(tempered(12, [JUMP, REDRAW, WALK, REDRAW, SLIDE, REDRAW], power))
        team.state.precision[:] /= prior_power
        team.adopt(learn(_joined([draws, *explored], 1), design))
    draws = _Record(team, 32).run(32)
    team.repeats = _more_moves(team.repeats, draws, 32)
    return _joined([draws, *explored], 1)


def _posterior(problem: Problem, teams: Sequence[Draws]) -> Posterior:
    joined = _joined(teams)
    length = joined.theta.shape[1] * LANES // CHAINS
    return Posterior.of(problem, *(x.reshape(CHAINS, length, *x.shape[2:]) for x in joined))


def _attempt(
    problem: Problem, teams: Sequence[Team], pool: Executor, ess: int, allowed: int, left: int
) -> tuple[list[Draws], int, float, Array]:
    """Sweep until the draws are good, or still far from it after the `allowed` sweeps.

    Gives the draws, their sweeps, and how many times as many the group and each subject need.
    """
    records = [_Record(team, 2 * max(48, math.ceil(3 * ess / LANES))) for team in teams]
    sweeps = max(24, ess // 3)
    while True:
        draws = list(pool.map(partial(_Record.run, steps=min(sweeps, left)), records))
        sweeps = records[0].count * records[0].spacing
        group = _posterior(problem, [each._replace(theta=each.theta[:, :, :0]) for each in draws])
        short, subjects = group_shortfall(group, ess, LANES), np.zeros(len(problem.design))
        if short <= 1 or sweeps >= min(allowed, left):
            subjects = subject_shortfall(_posterior(problem, draws), ess, LANES)
        needed = max(short, subjects.max())
        log.info("After %d sweeps, %.2f times as many seem needed.", sweeps, needed)
        is_slow = subjects.max() > 2 or (sweeps >= allowed and needed > 1.2)
        if needed <= 1 or sweeps >= left or (is_slow and left > 3 * sweeps):
            return draws, sweeps, short, subjects
        sweeps = math.ceil(sweeps * np.clip(needed**0.5, 1.1, 1.5))


def _teach(teams: Sequence[Team], draws: Sequence[Draws], repeats: NDArray[np.int64]) -> None:
    """What either team has found serves both."""
    lesson = learn(_joined(draws), teams[0].state.design)
    for team in teams:
        team.adopt(lesson)
        team.repeats, team.tuning = repeats, False


def sample(problem: Problem, ess: int, seed: int, threads: int = 1) -> Graded:
    """`ess` is the effective number of draws that every group parameter is to have."""
    left, allowed, spent = most_sweeps(len(problem.design), ess), 5 * max(ess, 200) // 2, 0
    streams = np.random.default_rng(seed).spawn(TEAMS)
    teams = [Team(problem, rng, threads // TEAMS) for rng in streams]
    quiet = partial(np.seterr, all="ignore")  # proposals may be impossible, and are then refused
    # A threaded BLAS adds in an order that depends on the number of cores.
    with threadpool_limits(1), ThreadPoolExecutor(min(threads, TEAMS), initializer=quiet) as pool:
        draws = list(pool.map(warm_up, teams))
        repeats = np.maximum(*(team.repeats for team in teams))
        _teach(teams, draws, repeats)
        # Small modes fill slowly. Those that fill in this trial run get bumps of their own.
        trial = max(24, ess // 2)
        draws = list(pool.map(lambda team: _Record(team, 64).run(trial), teams))
        repeats = _more_moves(repeats, _joined(draws), trial)
        while True:
            _teach(teams, draws, repeats)
            del draws  # no draw from before the last lesson is kept
            # A sweep of many moves counts as several.
            weight = max(1, repeats.mean() / 2)
            most = max(24, math.ceil(left / weight))
            draws, sweeps, short, subjects = _attempt(problem, teams, pool, ess, allowed, most)
            left, spent = left - math.ceil(sweeps * weight), spent + sweeps
            if max(short, subjects.max()) <= 1 or sweeps >= most:
                return grade_mcmc(_posterior(problem, draws), LANES, spent)
            repeats = np.where(subjects > 0.7, np.minimum(4 * repeats, 64), repeats)
            allowed *= 3
