"""Random parameters of every law against an unrelated method, to 30 digits and at a few bits.

python benchmarks/laws_random.py [COUNT] [SEED]
"""

import random
import signal
import sys
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import laws_peer as peer
from flint import arb, ctx
from john_peer import arb_ends

from partition_ref import distributions
from partition_ref.exact.ball import TooWide
from partition_ref.exact.real import Real

KINDS = ("chi2", "f", "beta", "t", "positive form", "signed form")
_PEER_BITS, _PEER_SECONDS = 120, 1


def number(draw: random.Random, lowest: float, highest: float) -> Fraction:
    """Of a few digits, with its logarithm uniform between these."""
    return Fraction(f"{10 ** draw.uniform(lowest, highest):.{draw.randint(1, 4)}g}")


def random_case(
    draw: random.Random, kind: str, top: float = 3
) -> tuple[distributions.Law, str, Fraction, Callable[[], arb]]:
    """A law, a function, a point and the peer. Parameters reach 10**top."""

    def df() -> Fraction:
        return Fraction(draw.randint(1, 8)) if draw.random() < 0.4 else number(draw, -1.5, top)

    def nc(highest: float = top) -> Fraction:
        return Fraction(0) if draw.random() < 0.3 else number(draw, -2, highest)

    function = draw.choice(["cdf", "sf", "pdf"])
    stretch = number(draw, *draw.choice([(-0.1, 0.1), (-1, 0.7), (-6, 0)]))
    if kind == "chi2":
        given = df(), nc()
        x = sum(given) * stretch + draw.choice([0, number(draw, 0, top)])
    elif kind in ("f", "beta"):
        is_doubly = draw.random() < 0.25
        given = df(), df(), *((nc(1.3), nc(1.3)) if is_doubly else (nc(top - 0.5), Fraction(0)))
        odds = (given[0] + given[2]) / (given[1] + given[3]) * stretch ** draw.choice([-1, 1])
        x = odds / (1 + odds) if kind == "beta" else odds * given[1] / given[0]
    elif kind == "t":
        given = df(), nc(top / 2 - 0.2) * draw.choice([-1, 1])
        x = draw.choice([0, given[1]]) + draw.choice([-1, 1]) * number(draw, -2, top / 2)
    else:
        return _random_form(draw, kind == "signed form", function, stretch, top)
    law = getattr(distributions, kind)(*given)
    return law, function, x, partial(getattr(peer, kind), function, x, *given)


def _random_form(
    draw: random.Random, is_signed: bool, function: str, stretch: Fraction, top: float
) -> tuple[distributions.Law, str, Fraction, Callable[[], arb]]:
    terms = []
    for _ in range(draw.randint(2, 5)):
        weight = number(draw, -4, 1) * draw.choice([-1, 1]) if is_signed else number(draw, 0, 0.7)
        df = Fraction(draw.randint(1, 5)) if draw.random() < 0.6 else number(draw, -0.5, top - 1.5)
        nc = number(draw, -1, top + 1 if is_signed else top - 1.5) * draw.randint(0, 1)
        terms.append((weight, df, nc))
    mean, sd = sum(w * (k + nc) for w, k, nc in terms), Fraction(0)
    if not is_signed:
        x = mean * stretch
        method = partial(peer.positive_form, function, x, terms)
    else:
        sd = number(draw, -2, 1) * (draw.random() < 0.3)
        spread = float(sum(2 * w * w * (k + 2 * nc) for w, k, nc in terms) + sd * sd) ** 0.5
        side = draw.choice([1 if w > 0 else -1 for w, _, _ in terms] + [-1, 1] * (10 * sd > spread))
        x = mean + side * Fraction(spread) * number(draw, -1, 1.5)
        x = 0 * x if draw.random() < 0.2 and side * mean < 0 else x
        function = "sf" if side > 0 else "cdf"
        method = lambda: peer.integrated_tail(terms, sd, x, side, ctx.prec // 2)  # noqa: E731
    return distributions.QuadraticForm(*zip(*terms, strict=True), sd), function, x, method


def reference(method: Callable[[], arb]) -> tuple[Fraction, Fraction]:
    """The peer's value to over 30 digits, at whatever precision that takes."""
    for bits in (256, 512, 1536, 6000):
        with ctx.workprec(bits):
            value = method()
        if value.rel_accuracy_bits() >= _PEER_BITS:
            low, high = arb_ends(value)
            slack = high / 2**_PEER_BITS  # For the terms that a series leaves out.
            return low - slack, high + slack
    raise ArithmeticError("the peer did not converge")


def misses(value: Callable[[], Real], truth: tuple[Fraction, Fraction], bits: int) -> bool:
    """Whether a fresh enclosure at this precision is apart from the truth."""
    try:
        low, high = value().ball(bits).ends()
    except TooWide:
        return False
    return high < truth[0] or truth[1] < low


def _give_up(*_: object) -> None:
    raise ArithmeticError("the peer is too slow")


def main(count: int = 5000, seed: int = 1) -> None:
    draw, tally, judged = random.Random(seed), Counter(), 0
    signal.signal(signal.SIGVTALRM, _give_up)
    while judged < count:
        kind = KINDS[judged % len(KINDS)]
        law, function, x, method = random_case(draw, kind)
        value, few = partial(getattr(law, function), x), draw.randint(2, 30)
        low, high = value().enclosure(30)
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, _PEER_SECONDS)
            truth = reference(method)
        except (ArithmeticError, SystemError):  # Arb's integrator wraps the first in the second.
            tally[kind, "that the peer could not do"] += 1
            continue
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        is_wrong = high < truth[0] or truth[1] < low or misses(value, truth, few)
        tally[kind, "wrong" if is_wrong else "right"] += 1
        judged += 1
        if not judged % 500:
            print(f"{judged:,} judged", file=sys.stderr)
        if is_wrong:
            print(f"wrong: {law}.{function}({x}), at 30 digits or at {few} bits", flush=True)
    for (kind, verdict), cases in sorted(tally.items()):
        print(f"{kind}: {cases:,} {verdict}")
    sys.exit(any(verdict == "wrong" for _, verdict in tally))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
