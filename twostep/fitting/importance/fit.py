"""From the subjects' weighted draws to a joint posterior, with its Monte Carlo error."""

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twostep.fitting.grades import FAILED
from twostep.fitting.grading import Graded, grade_importance
from twostep.fitting.importance.group import WALKERS, GroupDraws, Walkers
from twostep.fitting.importance.marginal import Marginal, Single, resolution
from twostep.fitting.importance.mixture import Array
from twostep.fitting.importance.pilot import MOST_SUBJECTS, Pilot, run_pilot
from twostep.fitting.importance.reference import Reference
from twostep.fitting.importance.subjects import REPLICATES, RUN, Atoms, Effort, sample_subjects
from twostep.fitting.posterior import Posterior
from twostep.fitting.problem import Problem
from twostep.fitting.threads import one_thread

CHAINS_PER_REPLICATE = 2
_LOST = 0.15  # a subject left with less than this share of their ESS is sampled again
_MOST_KEPT = 20_000_000  # draws over all subjects that a second try may hold: 0.7 GB

log = logging.getLogger(__name__)


def _pick(terms: Single, rng: np.random.Generator) -> NDArray[np.int64]:
    """One draw per row, by weight: first a run of draws, then one within it."""

    def choose(weights: Single) -> NDArray[np.int64]:
        total = weights.cumsum(axis=1, dtype=float)
        return np.asarray((total < rng.random((len(total), 1)) * total[:, -1:]).sum(axis=1))

    runs = terms.reshape(len(terms), -1, RUN)
    run = choose(runs @ np.ones(RUN, np.float32))
    return run * RUN + choose(runs[np.arange(len(run)), run])


def _resample(
    marginal: Marginal, group: GroupDraws, theta: Single, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Fill theta with a draw of each subject for each group draw.

    Gives each subject's ESS under the posterior, and the variance that their draws add to the
    group parameters' means: a draw's influence is the covariance of its weight with the parameter.
    """
    flat = group.flat
    contrasts = np.column_stack([np.ones(len(flat)), flat - flat.mean(axis=0)]).T / len(flat)
    shrink = np.minimum(group.sd / marginal.narrowest, 1)
    ess, variance = np.zeros(len(marginal.design)), np.zeros(flat.shape[1])
    for rows, run_terms, _, offsets in marginal.terms(group.coefficients, group.sd):
        for i, (terms, offset) in enumerate(zip(run_terms, offsets, strict=True), start=rows.start):
            mean = marginal.centre[i] + offset
            theta[:, i] = mean + shrink * (marginal.theta[i].T[_pick(terms, rng)] - mean)
            influence = (contrasts / terms.sum(axis=1)).astype(np.float32) @ terms
            squares = (influence**2).sum(axis=1)
            ess[i] = 1 / squares[0]
            variance += squares[1:]
    return ess, variance


def marginal_of(atoms: Atoms, replicate: int, design: Array, group: GroupDraws) -> Marginal:
    centre = design @ group.coefficients.mean(axis=0)
    theta, log_ratio = atoms.theta[:, replicate], atoms.log_ratio[:, replicate]
    return Marginal(theta, log_ratio, design, centre, resolution(group.sd))


class Fitter:
    """The three steps of a fit. How subjects are split among blocks changes no result."""

    def __init__(self, problem: Problem, ess: int, seed: int, thin: int = 1) -> None:
        self.problem, self.likelihood, self.design = problem, problem.likelihood, problem.design
        self.effort, self.seed = Effort(ess), seed
        # Few subjects cost little, and have a posterior that is slower to explore.
        self.thin = thin * int(np.clip(60 // len(self.design), 1, 4))

    @one_thread()
    def pilot(self) -> Pilot:
        return run_pilot(self.likelihood, self.design, self.problem.priors, self.effort, self.seed)

    @one_thread()
    def block(self, pilot: Pilot, number: int = 0, of: int = 1) -> Atoms:
        subjects = range(number, len(self.design), of)
        return sample_subjects(
            self.likelihood, subjects, pilot.reference, self.effort, self.seed, pilot.mixtures
        )

    def gather(self, blocks: Iterable[Atoms]) -> Atoms:
        size = len(self.likelihood.model.free)
        atoms = Atoms.empty(range(len(self.design)), size, self.effort.kept)
        for block in blocks:
            atoms.update(block)
        return atoms

    def _sample_group(
        self, atoms: Atoms, start: GroupDraws, moves: int, stage: int
    ) -> tuple[GroupDraws, Single, Array, Array]:
        """Both replicates' group and subject draws, each subject's ESS, and _resample's error."""
        size = len(self.likelihood.model.free)
        theta = np.empty((REPLICATES, moves * WALKERS, len(self.design), size), np.float32)
        groups, checks = [], []
        for replicate in range(REPLICATES):
            rng = np.random.default_rng([self.seed, REPLICATES + 1, stage, replicate])
            marginal = marginal_of(atoms, replicate, self.design, start)
            walkers = Walkers(marginal, self.problem.priors, start, rng)
            walkers.warm_up((12 if stage else 6) * self.thin)
            groups.append(walkers.sample(moves, self.thin))
            checks.append(_resample(marginal, groups[-1], theta[replicate], rng))
        group = GroupDraws(
            np.concatenate([each.coefficients for each in groups]),
            np.concatenate([each.sd for each in groups]),
        )
        ess = REPLICATES**2 / np.sum([1 / each for each, _ in checks], axis=0)
        error = np.sqrt(np.sum([variance for _, variance in checks], axis=0)) / REPLICATES
        return group, theta, ess, error

    def _lost(self, atoms: Atoms, ess: Array) -> NDArray[np.bool_]:
        return np.asarray(ess < _LOST * np.minimum(atoms.ess, self.effort.ess))

    def _redraw(self, atoms: Atoms, group: GroupDraws, lost: NDArray[np.bool_], stage: int) -> None:
        log.info("the draws of %d subjects lie too far from the posterior", lost.sum())
        reference = Reference.predictive(group.coefficients, group.sd, self.design)
        subjects, seed = np.flatnonzero(lost), self.seed + 2 - stage
        atoms.update(sample_subjects(self.likelihood, subjects, reference, self.effort, seed, {}))

    def _conclude(self, group: GroupDraws, atoms: Atoms, draws: int) -> Graded:
        moves = -(-draws // (REPLICATES * WALKERS))
        if len(self.design) > MOST_SUBJECTS:
            # The pilot saw only some. A short look at all spares the long one a repeat.
            group, _, ess, _ = self._sample_group(atoms, group, 4, stage=0)
            self._redraw(atoms, group, self._lost(atoms, ess / 1.5), stage=0)
        group, theta, ess, error = self._sample_group(atoms, group, moves, stage=1)
        if (lost := self._lost(atoms, ess)).any():
            del theta
            self._redraw(atoms, group, lost, stage=1)
            group, theta, ess, error = self._sample_group(atoms, group, moves, stage=2)

        def by_chain(array: NDArray[Any], trailing: int) -> Array:
            return array.reshape(REPLICATES * CHAINS_PER_REPLICATE, -1, *array.shape[-trailing:])

        coefficients = by_chain(group.coefficients, 2)
        posterior = Posterior(
            mean=coefficients[:, :, 0],
            sd=by_chain(group.sd, 1),
            effect=coefficients[:, :, 1:],
            theta=by_chain(theta, 2),
            subjects=self.likelihood.subjects,
            parameters=self.likelihood.model.names,
            covariates=self.problem.covariates,
        )
        subjects = pd.DataFrame(
            {
                "subject": self.likelihood.subjects,
                "ess": ess,
                "pareto_k": atoms.pareto_k,
                "disagreement": atoms.disagreement,
                "draws": atoms.evaluations.astype(int),
            }
        )
        return grade_importance(posterior, subjects, error)

    @one_thread()
    def finish(self, pilot: Pilot, atoms: Atoms, draws: int) -> Graded:
        """A fit that fails serves as the pilot of one with twice the effort."""
        fit, ess = self._conclude(pilot.group, atoms, draws), self.effort.ess
        for factor in (2, 4):
            if fit.grade != FAILED or factor * self.effort.ess * len(self.design) > _MOST_KEPT:
                break
            ess = factor * self.effort.ess
            log.info("failed, so trying an ESS of %d: %s", ess, fit.diagnostics["findings"])
            group = GroupDraws.of(fit.posterior, draws)
            reference = Reference.predictive(group.coefficients, group.sd, self.design)
            pilot = Pilot(group, reference.widened(), {})
            harder = Fitter(self.problem, ess, self.seed + 10 * factor, thin=factor)
            fit = harder._conclude(group, harder.block(pilot), draws)
        fit.diagnostics["ess_used"] = ess
        return fit

    def fit(self, draws: int) -> Graded:
        pilot = self.pilot()
        return self.finish(pilot, self.block(pilot), draws)
