"""Tails and densities by python-flint, by methods that share nothing with the package's.

`integrated_tail` is the peer for speed. The others are the unrelated methods of the checks: each
works in Arb's balls, but stops its series when the terms are negligible, without a proof.
"""

from fractions import Fraction
from itertools import count, pairwise

from flint import acb, arb, ctx

Term = tuple[Fraction, Fraction, Fraction]  # The weight, the degrees of freedom, the noncentrality.


def ball(x: Fraction | int) -> arb:
    return arb(x.numerator) / x.denominator


def integrated_tail(terms: list[Term], sd: Fraction, x: Fraction, side: int, bits: int) -> arb:
    """Pr(side·Q > side·x) by `acb.integral`: up from the saddle, then level, with a proved rest."""
    terms, x = [(side * w, k, nc) for w, k, nc in terms], side * x
    c, width = _saddle(terms, sd, x)
    size = 2 + sum(k + nc for _, k, nc in terms) + abs(c * x)
    with ctx.workprec(bits + 40 + int(size).bit_length()):
        balls, c, x, sd = [tuple(map(ball, term)) for term in terms], ball(c), ball(x), ball(sd)

        def exponent(t: acb, analytic: bool = False) -> acb:
            total = (sd * t) ** 2 / 2 - t * x
            for w, k, nc in balls:
                gap = 1 - 2 * w * t
                total += nc * w * t / gap - k / 2 * gap.log(analytic=analytic)
            return total

        peak, accuracy = exponent(acb(c)).real, arb(2) ** -bits
        tolerance = accuracy * (width / c).min(1)

        def along(path, speed, marks) -> arb:
            def integrand(u: acb, analytic: bool) -> acb:
                return (exponent(t := path(u), analytic) - peak).exp() / t * speed(u)

            limits = {"eval_limit": 10**5, "depth_limit": 2000}
            parts = (
                acb.integral(integrand, a, b, rel_tol=accuracy, abs_tol=tolerance, **limits)
                for a, b in pairwise(marks)
            )
            return sum(parts).real

        for reach in count(1):
            y, level = width * arb(reach).sinh(), arb(0)
            farthest = max(abs(acb(1 / (2 * w) - c, y)).upper() for w, _, _ in balls)
            length = (farthest / y).log() + 2 / sum(k for _, k, _ in balls)
            rest = (exponent(acb(c, y)).real - peak).exp() * length
            if rest < tolerance:
                break
            # On the level line, |1 − 2wt| ≥ 2|w|y and Re 1/(1 − 2wt) ≤ 1/(4|w|y).
            gaps = [(2 * abs(w) * y, k, nc) for w, k, nc in balls]
            top = sum(nc * (1 / g - 2) / 4 - k * g.log() / 2 for g, k, nc in gaps) - c * x - peak
            if sd == 0 and top < 5 < y * abs(x):
                way, far = x.sgn(), ((top + 5 - tolerance.log()).max(1) / abs(x)).mid()
                level = along(
                    lambda u, y=y, way=way: acb(c, y) + way * u,
                    lambda _, way=way: acb(0, -way),
                    [0, far / 8, far / 2, far],
                )
                rest = (top - abs(x) * far).exp() / (y * abs(x))
                break
        upright = along(
            lambda u: c + acb(0, width) * u.sinh(), lambda u: width * u.cosh(), range(reach + 1)
        )
        return (upright + level + arb(0, rest.upper())) * peak.exp() / arb.pi()


def _saddle(terms: list[Term], sd: Fraction, x: Fraction) -> tuple[Fraction, arb]:
    """In floats, which serve for the benchmark's cases. Also the saddle's width."""
    floats, variance = [tuple(map(float, term)) for term in terms], float(sd) ** 2
    closeness = max(0.0, *(2 * w for w, _, _ in floats))
    low, high = 1e-100, 1e12 / closeness if closeness else 1e100
    for _ in range(60):
        r = (low * high) ** 0.5
        t = r / (1 + closeness * r)
        tilted = [(w / (1 - 2 * w * t), k, nc / (1 - 2 * w * t)) for w, k, nc in floats]
        slope = sum(w * (k + nc) for w, k, nc in tilted) + variance * t - x - 1 / t
        low, high = (r, high) if slope < 0 else (low, r)
    curvature = sum(2 * w * w * (k + 2 * nc) for w, k, nc in tilted) + variance + t**-2
    return Fraction(t), arb(curvature**-0.5)


def _is_negligible(term: arb, before: arb, total: arb) -> bool:
    """Also if the precision is lost, so that the caller tries again with more."""
    is_small = term.mid() <= before.mid() and term.mid() < total.mid() * arb(2) ** -160
    return is_small or total.rel_accuracy_bits() < 0


def _incomplete_beta(x: Fraction, a: arb, b: arb) -> arb:
    """Arb's own is slow near 1, where the complement serves unless it cancels."""
    if x > 0.5:
        value = 1 - ball(1 - x).beta_lower(b, a, regularized=1)
        if value.rel_accuracy_bits() > 150 or x > 0.9:
            return value
    return ball(x).beta_lower(a, b, regularized=1)


def poisson_mean(function, nc: Fraction) -> arb:
    """The mean of a positive function(j) under Poisson's law with mean nc/2."""
    mean = ball(nc) / 2
    weight, total, before = (-mean).exp(), arb(0), arb(0)
    for j in count():
        term = weight * function(j)
        total += term
        if not nc or (j > nc / 2 and _is_negligible(term, before, total)):
            return total
        weight, before = weight * mean / (j + 1), term
    raise AssertionError


def chi2(function: str, x: Fraction, df: Fraction, nc: Fraction) -> arb:
    """Poisson's mixture of Arb's incomplete gamma functions, or Bessel's function."""
    y, a = ball(x) / 2, ball(df) / 2
    if function == "pdf":
        bessel = (y * ball(nc) / 2).hypgeom_0f1(a, regularized=True)
        return (-y - ball(nc) / 2).exp() * y ** (a - 1) * bessel / 2
    incomplete = y.gamma_lower if function == "cdf" else y.gamma_upper
    return poisson_mean(lambda j: incomplete(a + j, regularized=1), nc)


def gamma(function: str, x: Fraction, shape: Fraction, scale: Fraction) -> arb:
    value = chi2(function, 2 * x / scale, 2 * shape, Fraction(0))
    return value * ball(2 / scale) if function == "pdf" else value


def normal(function: str, x: Fraction, mean: Fraction, sd: Fraction) -> arb:
    z = ball((x - mean) / sd) / arb(2).sqrt()
    if function == "pdf":
        return (-z * z).exp() / (2 * arb.pi()).sqrt() / ball(sd)
    return (z if function == "sf" else -z).erfc() / 2


def beta(function: str, x: Fraction, a: Fraction, b: Fraction, nc: Fraction, nc2: Fraction) -> arb:
    """The double mixture of Arb's incomplete beta functions."""
    if function == "sf":
        return beta("cdf", 1 - x, b, a, nc2, nc)

    def central(p: arb, q: arb) -> arb:
        if function == "cdf":
            return _incomplete_beta(x, p, q)
        powers = ball(x) ** (p - 1) * ball(1 - x) ** (q - 1)
        return powers * ((p + q).lgamma() - p.lgamma() - q.lgamma()).exp()

    return poisson_mean(
        lambda i: poisson_mean(lambda j: central(ball(a + i), ball(b + j)), nc2), nc
    )


def f(function: str, x: Fraction, dfn: Fraction, dfd: Fraction, nc: Fraction, nc2: Fraction) -> arb:
    value = beta(function, dfn * x / (dfn * x + dfd), dfn / 2, dfd / 2, nc, nc2)
    return value * ball(dfn * dfd / (dfn * x + dfd) ** 2) if function == "pdf" else value


def t(function: str, x: Fraction, df: Fraction, nc: Fraction) -> arb:
    """By Kummer's functions, or by the power series in nc, with enough bits to let it cancel."""
    if function == "cdf":
        return t("sf", -x, df, -nc)
    if function == "sf" and x < 0:
        return 1 - t("sf", -x, df, -nc)
    nu, delta, share = ball(df), ball(nc), ball(x * x / (x * x + df))
    if function == "pdf":
        z, a = delta**2 * share / 2, (nu + 1) / 2
        odd = 2 * z.sqrt() * ball(x * nc).sgn() * (a + 0.5).gamma() * z.hypgeom_1f1(a + 0.5, 1.5)
        scale = (-(delta**2) / 2).exp() * (1 - share) ** a / (nu * arb.pi()).sqrt()
        return scale * (a.gamma() * z.hypgeom_1f1(a, 0.5) + odd) / (nu / 2).gamma()
    total, rest = arb(0), df / (x * x + df)
    for k in count():
        weight = (-(delta**2) / 2).exp() * (delta / arb(2).sqrt()) ** k / (arb(k) / 2 + 1).gamma()
        total += weight * _incomplete_beta(rest, nu / 2, arb(k + 1) / 2) / 2
        if k > nc * nc and abs(weight) < arb(2) ** -ctx.prec:
            return total
    raise AssertionError


def positive_form(function: str, x: Fraction, terms: list[Term]) -> arb:
    """Ruben's mixture of central χ² laws, for positive weights that are not too unequal."""
    least, df = min(w for w, _, _ in terms), sum(k for _, k, _ in terms)
    parts = [(ball(1 - least / w), ball(k) / 2, ball(nc * least / w) / 2) for w, k, nc in terms]
    logs = (ball(k) * ball(least / w).log() - ball(nc) for w, k, nc in terms)
    weight, total, before = (sum(logs) / 2).exp(), arb(0), arb(0)
    once, twice = [arb(0)] * len(terms), [arb(0)] * len(terms)
    middle = sum(w * (k + nc) for w, k, nc in terms) / least / 2
    for j in count():
        term = weight * chi2(function, x / least, df + 2 * j, Fraction(0))
        total += term
        if j > middle and _is_negligible(term, before, total):
            return total / ball(least) if function == "pdf" else total
        once = [weight + r * s for (r, _, _), s in zip(parts, once, strict=True)]
        twice = [s + r * u for (r, _, _), s, u in zip(parts, once, twice, strict=True)]
        steps = (k * r * s + m * u for (r, k, m), s, u in zip(parts, once, twice, strict=True))
        weight, before = sum(steps) / (j + 1), term
    raise AssertionError
