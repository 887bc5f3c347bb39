"""Tails and densities at 0 that are rational, which tightening alone could never show.

The proofs are in proofs_notes/16-noncentral-laws.md.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from partition_ref.distributions.form import Form, identity
from partition_ref.exact.incomplete import Ratio
from partition_ref.limits import MAX_EXACT_PROBABILITY_BITS

_Terms = Sequence[tuple[Fraction, Fraction]]  # Each weight with its κ = df/2.
MOST_TERMS = 30
# (2/π) arcsin √x, wherever it is rational in (0, 1), by Niven's theorem.
_ARCSINE = {
    Fraction(1, 4): Fraction(1, 3),
    Fraction(1, 2): Fraction(1, 2),
    Fraction(3, 4): Fraction(2, 3),
}


def rational_tail(form: Form) -> Fraction | None:
    """Pr(Q > 0) for a form that takes both signs, if it is seen to be rational."""
    if _is_symmetric(form):
        return Fraction(1, 2)
    terms = _central_terms(form)
    if not terms:
        return None
    if len(terms) == 2:
        (negative, b), (positive, a) = sorted(terms)
        odds = (-negative / positive).as_integer_ratio()
        return rational_upper_beta(a.as_integer_ratio(), b.as_integer_ratio(), odds)
    for side in _sides_with_poles(terms):
        if (tail := _residues(terms, side, density=False)) is not None:
            return tail if side > 0 else 1 - tail
    return None


def rational_upper_beta(a: Ratio, b: Ratio, odds: Ratio) -> Fraction | None:
    """1 − Iₓ(a, b) at the x with these odds, if it is seen to be rational.

    a and b must be in lowest terms.
    """
    n, d = odds
    if a == b and n == d:
        return Fraction(1, 2)
    if (a[1] > 1 and b[1] > 1 and not a[1] == b[1] == 2) or not _is_short(a, b, odds):
        return None
    if a[1] == 1 and (b[1] > 1 or a[0] <= b[0]):
        return _binomial_sum(b, a[0], d, n)
    if b[1] == 1:
        lower = _binomial_sum(a, b[0], n, d)
        return lower and 1 - lower
    is_special = n == d or n == 3 * d or d == 3 * n
    return (
        _half_integer_beta(Fraction(*b), Fraction(*a), Fraction(d, n + d)) if is_special else None
    )


def rational_beta_slope(a: Ratio, b: Ratio, odds: Ratio) -> Fraction | None:
    """xᵃ(1 − x)ᵇ/B(a, b), if it is seen to be rational. That takes a whole a or b."""
    n, d = odds
    if b[1] > 1:
        a, b, n, d = b, a, d, n
    if b[1] > 1 or not _is_short(a, (b[0] + 1, 1), odds) or not (power := _power(n, n + d, a)):
        return None
    (p, q), whole = a, b[0]
    rising = math.prod(range(p, p + whole * q, q))
    return Fraction(
        power[0] * rising * d**whole, power[1] * math.factorial(whole - 1) * (q * (n + d)) ** whole
    )


def _is_short(a: Ratio, b: Ratio, odds: Ratio) -> bool:
    length = (max(odds) // math.gcd(*odds)).bit_length() + 1
    return length * (a[0] * b[1] + b[0] * a[1]) <= MAX_EXACT_PROBABILITY_BITS * a[1] * b[1]


def _binomial_sum(a: Ratio, b: int, n: int, d: int) -> Fraction | None:
    """Iₓ(a, b) = xᵃ Σ (a)ₖ (1 − x)ᵏ/k! over k < b, at x = n/(n + d), if xᵃ is rational."""
    if not (power := _power(n, n + d, a)):
        return None
    (p, q), numerator, denominator = a, 1, 1
    for k in range(b - 1, 0, -1):
        denominator *= q * k * (n + d)
        numerator = denominator + numerator * ((p + (k - 1) * q) * d)
    return Fraction(power[0] * numerator, power[1] * denominator)


def _power(numerator: int, denominator: int, exponent: Ratio) -> Ratio | None:
    """A fraction to a rational power, if that is rational."""
    shared = math.gcd(numerator, denominator)
    below = _whole_root(denominator // shared, exponent[1])
    above = below and _whole_root(numerator // shared, exponent[1])
    return (above ** exponent[0], below ** exponent[0]) if above and below else None


def rational_density(form: Form) -> Fraction | None:
    """The density at 0, which must be finite and not 0, if it is seen to be rational."""
    terms = _central_terms(form)
    if terms and len(form.signs) == 1:
        return _rational_product([(1 / abs(2 * w), kappa) for w, kappa in terms])
    found = (_residues(terms, side, density=True) for side in _sides_with_poles(terms))
    return next((value for value in found if value is not None), None)


def _is_symmetric(form: Form) -> bool:
    """Whether Q and −Q are seen to have the same terms."""
    laws = {identity(w): (identity(k), identity(nc)) for w, k, nc in form.terms}
    return all(laws.get(identity(-w)) == laws[identity(w)] for w, _, _ in form.terms)


def _central_terms(form: Form) -> _Terms:
    """The terms, if all are central and rational and the answer would not be too long."""
    if form.sd or len(form.terms) > MOST_TERMS:
        return []
    terms = [(w.exact, k.exact / 2) for w, k, nc in form.terms if w.exact and k.exact and not nc]
    if len(terms) != len(form.terms):
        return []
    ratios = [w / terms[0][0] for w, _ in terms]
    length = max(max(abs(r.numerator), r.denominator) for r in ratios).bit_length() + 1
    degree = sum(kappa for _, kappa in terms) * (len(terms) - 1)
    return terms if length * degree <= MAX_EXACT_PROBABILITY_BITS else []


def _sides_with_poles(terms: _Terms) -> list[int]:
    """The signs whose weights all have a whole κ, the one with less work first."""
    kappas = {side: [kappa for w, kappa in terms if w * side > 0] for side in (1, -1)}
    sides = [side for side, own in kappas.items() if own and all(k.denominator == 1 for k in own)]
    return sorted(sides, key=lambda side: sum(kappas[side]))


def _residues(terms: _Terms, side: int, density: bool) -> Fraction | None:
    """Pr(side·Q > 0) or the density at 0, from the poles on that side, if each part is rational."""
    total = Fraction(0)
    for pole, order in terms:
        if pole * side < 0:
            continue
        others = [(w, kappa) for w, kappa in terms if w != pole]
        scale = _rational_product([(pole / (pole - w), kappa) for w, kappa in others])
        if scale is None:
            return None
        factors = [(w / (w - pole), kappa) for w, kappa in others]
        if density:
            total += scale * _coefficient(factors, int(order) - 1) / (2 * abs(pole))
        else:
            total += scale * _coefficient([*factors, (Fraction(1), Fraction(1))], int(order) - 1)
    return total


def _coefficient(factors: _Terms, degree: int) -> Fraction:
    """The coefficient of ζ**degree in Π (1 − rζ)**−κ, through the logarithmic derivative."""
    coefficient, sums = Fraction(1), [Fraction(0)] * len(factors)
    for n in range(1, degree + 1):
        sums = [r * (coefficient + s) for (r, _), s in zip(factors, sums, strict=True)]
        coefficient = sum(
            kappa * s for (_, kappa), s in zip(factors, sums, strict=True)
        ) / Fraction(n)
    return coefficient


def _rational_product(powers: _Terms) -> Fraction | None:
    """Π baseᵏ, if it is rational. A base is positive unless its power is whole."""
    degree = math.lcm(*(kappa.denominator for _, kappa in powers))
    whole, radicand, length = Fraction(1), Fraction(1), 0
    for base, kappa in powers:
        rest = int(kappa % 1 * degree)
        length += rest * max(abs(base.numerator), base.denominator).bit_length()
        if rest and length > MAX_EXACT_PROBABILITY_BITS:
            return None
        whole, radicand = whole * base ** int(kappa), radicand * base**rest
    root = _power(radicand.numerator, radicand.denominator, (1, degree))
    return root and whole * Fraction(*root)


def _half_integer_beta(a: Fraction, b: Fraction, x: Fraction) -> Fraction | None:
    """Iₓ(a, b) = (2/π) arcsin √x + excess·√(x(1 − x))/π, if that is rational."""
    if x not in _ARCSINE:
        return None
    half = Fraction(1, 2)
    excess, step = Fraction(0), Fraction(1)  # The step is xⁱ(1 − x)ʲ/B(i, j), in the same unit.
    for i in (half + n for n in range(int(a))):
        excess, step = excess - step / i, step * x * (i + half) / i
    for j in (half + n for n in range(int(b))):
        excess, step = excess + step / j, step * (1 - x) * (a + j) / j
    return None if excess else _ARCSINE[x]


def _whole_root(n: int, degree: int) -> int | None:
    """The positive integer whose power of this degree is n, if there is one."""
    if n == 1 or degree == 1:
        return n
    if degree >= n.bit_length():
        return None
    root = math.isqrt(n) if degree == 2 else 1 << -(-n.bit_length() // degree)
    while (better := ((degree - 1) * root + n // root ** (degree - 1)) // degree) < root:
        root = better
    return root if root**degree == n else None
