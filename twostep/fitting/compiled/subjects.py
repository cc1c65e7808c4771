"""Moves of each subject's parameters, given the group's.

A subject's likelihood is approximated by a sum of Gaussian bumps. Times a chain's present prior,
that is a Normal mixture, which follows the posterior wherever the group's parameters go.
"""

from typing import Any

import numpy as np

from twostep.equations.cache import compiled, helper
from twostep.equations.lanes import WIDTH, as_lanes, exp, log, maximum, sqrt, uniform, where
from twostep.fitting.compiled.algebra import factorise, matrices, normal, solve_lower, solve_upper
from twostep.fitting.compiled.calls import evaluate

# A jump is a fresh draw from the mixture, a slide stays near the present point within its own
# component, and a walk is a random walk. A sample is a jump that is weighed and never taken.
# A redraw takes one parameter afresh from its prior, which finds modes that the mixture lacks.
KINDS = JUMP, SLIDE, WALK, SAMPLE, REDRAW = range(5)


@helper
def _bump(bumps: Any, i: int, k: int, point: Any, away: Any) -> Any:
    """The logarithm of bump k at a point. `away` is left as the distance from its centre."""
    value, curvature = point[0] * 0 + bumps.height[i, k], bumps.curvature[i, k]
    for j in range(len(point)):
        away[j] = point[j] - bumps.centre[i, k, j]
        rate = bumps.slope[i, k, j] - away[j] * curvature[j, j] * 0.5
        for m in range(j):
            rate -= away[m] * curvature[j, m]
        value += rate * away[j]
    return value


@helper
def _to_shares(values: Any) -> Any:
    """Turn logarithms into shares of their sum, and give the logarithm of that sum."""
    top, total = values[0], values[0] * 0
    for k in range(len(values)):
        top = maximum(top, values[k])
    for k in range(len(values)):
        values[k] = exp(values[k] - top)
        total += values[k]
    for k in range(len(values)):
        values[k] /= total
    return top + log(total)


@helper
def _approximation(bumps: Any, i: int, point: Any, shares: Any, away: Any) -> Any:
    for k in range(len(shares)):
        shares[k] = _bump(bumps, i, k, point, away)
    return _to_shares(shares)


@helper
def _log_prior(precision: Any, mean: Any, point: Any) -> Any:
    total = point[0] * 0
    for j in range(len(point)):
        for m in range(len(point)):
            total -= (point[j] - mean[j]) * precision[j, m] * (point[m] - mean[m])
    return total * 0.5


@helper
def _mixture(
    bumps: Any, i: int, precision: Any, mean: Any, factors: Any, modes: Any, masses: Any
) -> Any:
    """Multiply the bumps by the prior. Gives the log mass, but for the prior's scale."""
    for k in range(len(masses)):
        factor, mode, away = factors[k], modes[k], modes[-1]
        mass, scale = _bump(bumps, i, k, mean, away), mean[0] * 0 + 1
        for j in range(len(mean)):
            mode[j] = bumps.slope[i, k, j]
            for m in range(len(mean)):
                mode[j] -= away[m] * bumps.curvature[i, k, j, m]
                factor[j, m] = precision[j, m] + bumps.curvature[i, k, j, m]
        factorise(factor)
        solve_lower(factor, mode)
        for j in range(len(mean)):
            mass += mode[j] * mode[j] * 0.5
            scale *= factor[j, j]
            if j % 4 == 3 or j == len(mean) - 1:
                mass, scale = mass + log(scale), scale * 0 + 1
        solve_upper(factor, mode)
        for j in range(len(mean)):
            mode[j] += mean[j]
        masses[k] = mass
    return _to_shares(masses)


@helper
def _pick(shares: Any, factors: Any, modes: Any, stream: Any) -> None:
    """Each lane draws a component, whose factor and mode go to the last place of their arrays."""
    left = uniform(stream)
    for k in range(len(shares)):
        reached = left > 0
        for j in range(modes.shape[1]):
            modes[-1, j] = where(reached, modes[k, j], modes[-1, j])
            for m in range(j + 1):
                factors[-1, j, m] = where(reached, factors[k, j, m], factors[-1, j, m])
        left -= shares[k]


@helper
def _redraw(precision: Any, mean: Any, theta: Any, stream: Any, new: Any) -> None:
    """Each lane picks a parameter of its own."""
    chosen, step = uniform(stream) * len(theta), normal(stream)
    for j in range(len(theta)):
        drawn = theta[j] + step / sqrt(precision[j, j])
        for m in range(len(theta)):
            drawn -= (theta[m] - mean[m]) * precision[j, m] / precision[j, j]
        new[j] = where(chosen < j, theta[j], where(chosen < j + 1, drawn, theta[j]))


@compiled
def move_subjects(
    data: Any, state: Any, bumps: Any, plan: Any, power: float, out: Any, start: int, stop: int
) -> None:
    """Subject i makes the moves of `plan.kinds`, `plan.repeats[i]` times over.

    `out[i, kind]` counts the moves taken. With samples, `out[i, n]` instead gets the log of the
    nth one's importance weight, and `out[i, -1]` that of the present point.
    """
    size, count = state.theta.shape[1], bumps.height.shape[1]
    factors = matrices(count + 1, size, size, np.float32)
    modes, work = matrices(1, count + 1, size, np.float32)[0], matrices(1, 2, size, np.float32)[0]
    weights, precision = (
        matrices(1, 3, count, np.float32)[0],
        matrices(1, size, size, np.float32)[0],
    )
    mean, away, masses, shares, new_shares = work[0], work[1], weights[0], weights[1], weights[2]
    plain, result = np.zeros((size, WIDTH), np.float32), np.zeros((1, WIDTH), np.float32)
    new, log_lik, tally = as_lanes(plain), as_lanes(state.log_lik), as_lanes(out)
    for j in range(size):
        for m in range(size):
            precision[j, m] = as_lanes(state.precision)[j, m]

    for i in range(start, stop):
        theta, stream = as_lanes(state.theta)[i], state.streams[i]
        for j in range(size):
            mean[j] = 0
            for c in range(state.design.shape[1]):
                mean[j] += as_lanes(state.coefficients)[c, j] * state.design[i, c]
        log_mass = _mixture(bumps, i, precision, mean, factors, modes, masses)
        approximate = _approximation(bumps, i, theta, shares, away)
        for n in range(plan.repeats[i] * len(plan.kinds)):
            kind = plan.kinds[n % len(plan.kinds)]
            spread = plan.spread[i, kind]
            keep = 1.0 if kind == WALK else np.sqrt(1 - spread**2)
            if kind == REDRAW:
                _redraw(precision, mean, theta, stream, new)
            else:
                _pick(shares if kind == SLIDE else masses, factors, modes, stream)
                for j in range(size):
                    new[j] = normal(stream) * spread
                solve_upper(factors[-1], new)
                for j in range(size):
                    new[j] += modes[-1, j] + (theta[j] - modes[-1, j]) * keep
            new_log_lik = evaluate(data, i, plain, result, 0)
            new_approximate = _approximation(bumps, i, new, new_shares, away)
            if kind == SAMPLE:
                tally[i, n] = log_mass + new_log_lik - new_approximate
                tally[i, -1] = log_mass + log_lik[i] - approximate
                continue
            gain = (new_log_lik - log_lik[i]) * power
            if kind == WALK:
                gain += _log_prior(precision, mean, new) - _log_prior(precision, mean, theta)
            elif kind != REDRAW:
                gain += approximate - new_approximate
            taken = log(uniform(stream)) < gain
            for j in range(size):
                theta[j] = where(taken, new[j], theta[j])
            for k in range(count):
                shares[k] = where(taken, new_shares[k], shares[k])
            log_lik[i] = where(taken, new_log_lik, log_lik[i])
            approximate = where(taken, new_approximate, approximate)
            tally[i, kind] += taken
