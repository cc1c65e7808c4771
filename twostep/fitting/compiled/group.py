"""Moves of the group's parameters, one row of the covariance matrix at a time.

Row j is a regression of parameter j on the covariates and on the subject's other parameters, with
a residual SD. Under LKJ(2), the weights of those parameters are t-distributed with 3 degrees of
freedom given that SD, so with one more variable, `tightness`, all weights are Normal and can be
integrated out. docs/fitting.md has the whole scheme.
"""

from typing import Any

import numpy as np

from twostep.equations.cache import compiled, helper
from twostep.equations.lanes import as_lanes, exp, log, sqrt, uniform, where
from twostep.fitting.compiled.algebra import factorise, matrices, normal, solve_lower, solve_upper


@helper
def _tally(rows: Any, noise: Any, sd: Any, products: Any) -> Any:
    """The weighted cross-products of the regression. Gives the sum of the log variances."""
    total = sd * 0
    for a in range(len(products)):
        for b in range(a + 1):
            products[a, b] = 0
    for i in range(len(rows)):
        variance = noise[i] + sd * sd
        total += log(variance)
        weight = 1 / variance
        for a in range(len(products)):
            weighted = rows[i, a] * weight
            for b in range(a + 1):
                products[a, b] += weighted * rows[i, b]
    return total


@compiled
def propose_row(
    state: Any, priors: Any, j: int, targets: Any, noise: Any, steps: int, boldness: float, new: Any
) -> None:
    """A reversible move of row j, were each subject's parameter seen as `targets`, with `noise`.

    `new` gets the row's coefficients and covariances, and its `means` and `sds` hold what the
    regression expects of each subject, before the move and after it.
    """
    subjects, size = state.theta.shape[:2]
    fixed, stream, design = state.design.shape[1], state.streams[-1], state.design
    others = size - 1 if priors.correlated else 0
    last, variance = fixed + others, as_lanes(noise)
    theta, coefficients = as_lanes(state.theta), as_lanes(state.coefficients)
    covariance, precision = as_lanes(state.covariance), as_lanes(state.precision)
    rows = matrices(1, subjects, last + 1, np.float64)[0]
    tables = matrices(4, last + 1, last + 1, np.float64)
    vectors = matrices(1, 3, last, np.float64)[0]
    products, factors, weights, white, linked = (
        tables[:2],
        tables[2:],
        vectors[0],
        vectors[1],
        vectors[2],
    )

    for i in range(subjects):
        rows[i, last] = as_lanes(targets)[i] - priors.mean[j]
        for c in range(fixed):
            rows[i, c] = design[i, c]
        for m in range(others):
            rows[i, fixed + m] = theta[i, m + (m >= j)]
            for c in range(fixed):
                rows[i, fixed + m] -= coefficients[c, m + (m >= j)] * design[i, c]
    for c in range(fixed):
        weights[c] = coefficients[c, j] - priors.mean[j] * (c == 0)
    for m in range(others):
        weights[fixed + m] = -precision[j, m + (m >= j)] / precision[j, j]
    sd = 1 / sqrt(precision[j, j])
    log_variances = _tally(rows, variance, sd, products[0])

    for step in range(steps + 1):
        total = sd * sd
        for m in range(others):
            linked[m] = 0
            for n in range(others):
                linked[m] += covariance[m + (m >= j), n + (n >= j)] * weights[fixed + n]
            total += linked[m] * weights[fixed + m]
        if step in (0, steps):
            as_lanes(new.sds)[min(step, 1)] = sd
            for i in range(subjects):
                expected = sd * 0 + priors.mean[j]
                for a in range(last):
                    expected += rows[i, a] * weights[a]
                as_lanes(new.means)[min(step, 1), i] = expected
        if step == steps:
            for c in range(fixed):
                as_lanes(new.coefficients)[c] = weights[c] + priors.mean[j] * (c == 0)
            new.covariances[:] = 0
            for m in range(others):
                as_lanes(new.covariances)[m + (m >= j)] = linked[m]
            as_lanes(new.covariances)[j] = total
            return

        tightness = sd * 0
        for _ in range(size + 2):
            draw = normal(stream)
            tightness += draw * draw * sd * sd / total
        # The posterior's width is not known, so each step picks its size from a wide range.
        stride = exp(uniform(stream) * (-0.5 * np.log(subjects))) * (1.5 * boldness)
        tried = sd * exp(normal(stream) * stride)
        tried_log_variances = _tally(rows, variance, tried, products[1])
        gain = (log_variances - tried_log_variances) * 0.5
        for side in range(2):
            own, factor = tried if side else sd, factors[side]
            for a in range(last + 1):
                for b in range(a + 1):
                    factor[a, b] = products[side, a, b]
            for c in range(fixed):
                factor[c, c] += (priors.effect_scale[j] if c else priors.mean_scale[j]) ** -2
            pull = tightness / (own * own) + priors.sd_precision[j]
            for m in range(others):
                for n in range(m + 1):
                    factor[fixed + m, fixed + n] += pull * covariance[m + (m >= j), n + (n >= j)]
            factor[last, last] += 1  # keeps the residual sum of squares above 0
            factorise(factor)
            density = log(own) * (1 - others) - own * own * (0.5 * priors.sd_precision[j])
            density -= 0.5 / (factor[last, last] * factor[last, last])
            for a in range(last):
                density += log(factor[a, a])
            gain += density * (2 * side - 1)
        taken = log(uniform(stream)) < gain

        # The weights keep their place within their posterior, which is then stirred.
        for a in range(last):
            white[a] = weights[a] / factors[0, a, a] - factors[0, last, a]
            for b in range(a + 1, last):
                white[a] += factors[0, b, a] * weights[b]
        for a in range(last + 1):
            for b in range(a + 1):
                products[0, a, b] = where(taken, products[1, a, b], products[0, a, b])
                factors[0, a, b] = where(taken, factors[1, a, b], factors[0, a, b])
        sd, log_variances = (
            where(taken, tried, sd),
            where(taken, tried_log_variances, log_variances),
        )
        for a in range(last):
            stirred = white[a] * np.sqrt(1 - boldness**2) + normal(stream) * boldness
            weights[a] = factors[0, last, a] + stirred
        solve_upper(factors[0], weights)


@compiled
def take_row(state: Any, priors: Any, j: int, new: Any, wanted: Any) -> None:
    """Make a proposed row the present one, in the lanes that want it. Others get 0 in `wanted`."""
    size = state.theta.shape[1]
    covariance, precision = as_lanes(state.covariance), as_lanes(state.precision)
    taken = as_lanes(wanted)[0] * (as_lanes(new.covariances)[j] < priors.sd_limit[j] ** 2)
    as_lanes(wanted)[0], coefficients = taken, as_lanes(state.coefficients)
    for c in range(len(coefficients)):
        coefficients[c, j] = where(taken, as_lanes(new.coefficients)[c], coefficients[c, j])
    for m in range(size):
        covariance[j, m] = covariance[m, j] = where(
            taken, as_lanes(new.covariances)[m], covariance[j, m]
        )
    factor = as_lanes(state.covariance.copy())
    factorise(factor)
    for m in range(size):
        for n in range(size):
            precision[m, n] = m == n
        solve_lower(factor, precision[m])
        solve_upper(factor, precision[m])
