"""What the John benchmarks share: python-flint's integrator as the peer, and random cells."""

import math
import random
import time
from collections.abc import Callable
from fractions import Fraction

from flint import acb, arb, ctx, fmpq

from partition_ref.john import Setting


def arb_error(setting: Setting, bits: int, evaluations: int = 0) -> arb:
    """½ − (B/π) ∫₀^(π/2) cosᵖx exp(−(A/2) sin²x) sinc(B sin x cos x) dx, by `acb.integral`."""
    with ctx.workprec(bits):
        # A and B are worked out afresh from (2.8), (2.14), so that the peer checks them too.
        first, second = (
            fmpq(n, n + 1) if isinstance(n, int) else fmpq(1) for n in (setting.n1, setting.n2)
        )
        delta_squared = fmpq(*setting.distance_squared.as_integer_ratio()) * second
        if first * second == 1:
            return (arb(delta_squared) / 8).sqrt().erfc() / 2
        a = arb(delta_squared / (2 - 2 * first * second))
        b = arb(delta_squared**2 / (4 - 4 * first * second)).sqrt()
        p = setting.p

        def integrand(x: acb, _: bool) -> acb:
            sine, cosine = x.sin_cos()
            return cosine**p * (-a * sine * sine).exp() * (b * sine * cosine).sinc()

        options = {"eval_limit": evaluations} if evaluations else {}
        return arb(0.5) - b / arb.pi() * acb.integral(integrand, 0, arb.pi() / 2, **options).real


def arb_ends(value: arb) -> tuple[Fraction, Fraction]:
    """The exact ends of one of Arb's balls."""
    mid, radius = (
        int(mantissa) * Fraction(2) ** int(exponent)
        for mantissa, exponent in (value.mid().man_exp(), value.rad().man_exp())
    )
    return mid - radius, mid + radius


def cpu_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of a few runs. A run of over a second is not repeated."""
    best = math.inf
    for _ in range(repeats):
        start = time.process_time()
        work()
        best = min(best, time.process_time() - start)
        if best > 1:
            break
    return best


def random_cell(draw: random.Random) -> dict[str, object]:
    """Keywords from the whole domain, with more weight where the methods meet."""

    def size() -> int | str:
        top = draw.choice([1, 2, 4, 30])
        return "inf" if draw.random() < 0.06 else min(10**30, int(10 ** draw.uniform(0, top)))

    n1 = size()
    lowest = draw.choice([-40, -2, 0, 0])
    return {
        "p": int(10 ** draw.uniform(0, draw.choice([1, 4, 12]))),
        "n1": n1,
        "n2": n1 if draw.random() < 0.3 else size(),
        "distance": f"{10 ** draw.uniform(lowest, 3):.{draw.randint(1, 6)}g}",
    }
