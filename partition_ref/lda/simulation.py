"""A seeded simulation, as a check, and for a singular estimate with a cutoff.

A trial draws the statistic from its exact law (Section 7 of proofs_notes/17-lda.md), so it costs
the same at every p and size. Decimal arithmetic rounds alike on every machine.
"""

from __future__ import annotations

from collections.abc import Callable
from decimal import ROUND_HALF_EVEN, Context, Decimal, InvalidOperation, localcontext
from typing import Any

from partition_ref.errors import InputError
from partition_ref.exact.draws import SCALE_BITS, Draws, scaled_normal_draw
from partition_ref.exact.numbers import Number, integer
from partition_ref.exact.planning import Progress
from partition_ref.exact.real import Operand
from partition_ref.john.probability import checked_chance
from partition_ref.john.setting import Setting, setting_from
from partition_ref.john.simulation import Simulation, run_trials
from partition_ref.lda.angles import turning_law
from partition_ref.lda.design import Design
from partition_ref.lda.probability import chosen_cutoff
from partition_ref.limits import MAX_LDA_TRIALS

# A χ² on 10³⁰ degrees of freedom spends 30 digits, and a draw has 20.
_DIGITS = 60
_CONTEXT = Context(_DIGITS, ROUND_HALF_EVEN, -(10**8), 10**8, traps=[InvalidOperation])


def simulate(
    setting: Setting | None = None,
    *,
    rule: str = "linear",
    covariance: str = "estimated",
    prior: Number | None = None,
    cutoff: Operand | None = None,
    trials: Number = 10_000,
    seed: int = 0,
    confidence: Number = "0.99",
    progress: Progress | None = None,
    **keywords: Any,
) -> Simulation:
    """Count the errors of `error_probability`; or, given a `prior`, those of `overall_error`.

    The result is an estimate, with an interval that covers the error with at least `confidence`.

    >>> from partition_ref.lda import simulate
    >>> low, high = simulate(p=20, n=15, distance=2, trials=300).interval
    >>> low < 0.331 < high
    True
    """
    weight = checked_chance(1 if prior is None else prior, "prior")
    cutoff = chosen_cutoff(rule, "1/2" if prior is None else prior, cutoff)
    design = Design.of(setting_from(setting, keywords), rule, covariance, cutoff)
    if design.setting.means_known:
        raise InputError("with both means known the error is exact, and needs no simulation")
    count, draws = integer(trials, "trials", 1, MAX_LDA_TRIALS), Draws(seed, "lda")
    first, second = _trial(design, draws), _trial(design.swapped(), draws)

    def errs() -> bool:
        with localcontext(_CONTEXT):
            return first() if draws.chance(weight) else second()

    return run_trials(errs, count, confidence, progress)


def _trial(design: Design, draws: Draws) -> Callable[[], bool]:
    p, n = design.setting.p, design.degrees
    eta, zeta, kappa, scale, cutoff = (
        x.decimal(_DIGITS) for x in (*design.standard_form(), design.cutoff)
    )

    def errs() -> bool:
        # u lies in the plane of the first two axes, and v in the space of the first three.
        u1, u2 = eta + _normal(draws), chi(p - 1, draws)
        v1, v2 = zeta + _normal(draws), _normal(draws) if p > 1 else 0
        square = u1 * u1 + u2 * u2
        statistic = kappa * square + u1 * v1 + u2 * v2
        if n is None:
            return scale * statistic < cutoff
        stretch = n / chi(abs(n - p) + 1, draws) ** 2
        if p > 1:
            factors = [_beta(a, b, draws) for a, b in turning_law(p, n)]
            cosine_squared = factors[0] * (factors[1] if n < p else 1)
            across = ((u1 * v2 - u2 * v1) ** 2 + square * chi(p - 2, draws) ** 2).sqrt()
            sideways = (_beta(1, p - 1, draws) * (1 / cosine_squared - 1)).sqrt()
            statistic += across * (sideways if draws.bits(1) else -sideways)
            stretch *= factors[0] if n < p else 1
        return scale * stretch * statistic < cutoff

    return errs


def _normal(draws: Draws) -> Decimal:
    return Decimal(scaled_normal_draw(draws)) / (1 << SCALE_BITS)


def _beta(a: int, b: int, draws: Draws) -> Decimal:
    """A draw from Beta(a/2, (b − a)/2)."""
    part = chi(a, draws) ** 2
    return part / (part + chi(b - a, draws) ** 2)


def chi(degrees: int, draws: Draws) -> Decimal:
    """The length of a standard normal vector, by rejection from a normal law about its mode."""
    if degrees < 2:
        return abs(_normal(draws)) if degrees else Decimal(0)
    mode = Decimal(degrees - 1).sqrt()
    while True:
        ratio = 1 + _normal(draws) / mode
        uniform = Decimal(2 * draws.bits(SCALE_BITS - 1) + 1) / (1 << SCALE_BITS)
        if ratio > 0 and uniform < (ratio * (1 - ratio).exp()) ** (degrees - 1):
            return mode * ratio
