"""The law of a quadratic form in normal variables, and the choice of a method for it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from math import factorial
from typing import TypeAlias, cast

from partition_ref.data.containers import read_vector
from partition_ref.distributions.contour import by_contour
from partition_ref.distributions.difference import difference_tail
from partition_ref.distributions.form import Form, Term, merged
from partition_ref.distributions.law import EnclosedLaw, parameter
from partition_ref.distributions.mixture import PoissonMixture, half_of, rough_ratio
from partition_ref.distributions.rational_values import MOST_TERMS, rational_density, rational_tail
from partition_ref.errors import InputError, shown
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import exp, log
from partition_ref.exact.guesses import guessing, roughly
from partition_ref.exact.numbers import INF, Infinity
from partition_ref.exact.real import ANY_CHANCE, Operand, Real, real_sum
from partition_ref.limits import MAX_WEIGHTS

PerTerm: TypeAlias = "Operand | Iterable[Operand]"
_MOST_CLOSED_DEGREES = 1000


class QuadraticForm(EnclosedLaw):
    """The law of Σ wⱼ χ²(dfⱼ, ncⱼ) + sd·Z, with independent terms.

    It is also called the generalized χ² law. Weights may have either sign, and degrees of freedom
    need not be whole. One number stands for every term, and any number may be a `Real`.
    `weights` are the wⱼ, and `sd` is the standard deviation of the normal term. `noncentrality` is
    another name for `nc`.

    >>> from partition_ref.distributions import QuadraticForm
    >>> QuadraticForm([5, 1, "1/100"]).sf(300).decimal(digits=12)
    Decimal('1.06378038193E-14')
    >>> QuadraticForm([3, -1], df=2).sf(0)
    Real(3/4)
    """

    def __init__(
        self,
        weights: PerTerm,
        df: PerTerm = 1,
        nc: PerTerm = 0,
        sd: Operand = 0,
        *,
        noncentrality: PerTerm | None = None,
    ) -> None:
        if noncentrality is not None:
            if not (isinstance(nc, int) and nc == 0):
                raise InputError("give `nc` or `noncentrality`, and not both")
            nc = noncentrality
        columns = {
            "weights": _column(weights, "weights", Real.of),
            "df": _column(df, "df", parameter),
            "nc": _column(nc, "nc", partial(parameter, zero=True)),
        }
        lengths = {name: len(x) for name, x in columns.items() if isinstance(x, list)}
        if len(set(lengths.values())) > 1:
            counts = ", ".join(f"{name} has {n:,}" for name, n in lengths.items())
            raise InputError(f"the terms differ in number: {counts}", "dimension-mismatch")
        count = max(lengths.values(), default=1)
        rows = zip(
            *(x if isinstance(x, list) else [x] * count for x in columns.values()), strict=True
        )
        self.form = Form(merged(Term(*row) for row in rows), Real.of(sd, "sd"))
        if self.form.sd.sign() < 0:
            raise InputError(f"sd is {shown(sd)}, but must not be negative", "out-of-range")
        if not self.form.signs:
            raise InputError("weights has no value other than 0, and sd is 0", "out-of-range")
        self.support = (-INF if -1 in self.form.signs else 0, INF if 1 in self.form.signs else 0)

    def __repr__(self) -> str:
        terms = [f"{w}·χ²({k}{f', {nc}' if nc else ''})" for w, k, nc in self.form.terms[:6]]
        terms += ["…"] * (len(self.form.terms) > 6) + [f"{self.form.sd}·Z"] * bool(self.form.sd)
        return f"QuadraticForm({' + '.join(terms).replace('+ -', '- ')})"

    def mean(self) -> Real:
        return real_sum(w * (k + nc) for w, k, nc in self.form.terms)

    def var(self) -> Real:
        return real_sum(2 * w**2 * (k + 2 * nc) for w, k, nc in self.form.terms) + self.form.sd**2

    def log_tail_at(self, x: Real, side: int) -> Real | Infinity:
        found = _exponential_tail(self.form, x, side)
        return super().log_tail_at(x, side) if found is None else found[0]

    def log_density_at(self, x: Real) -> Real | Infinity:
        for side in self.form.signs:
            if found := _exponential_tail(self.form, x, side):
                return found[0] - log(2 * abs(found[1]))
        found_log = _closed_log_density(self.form, x)
        return super().log_density_at(x) if found_log is None else found_log

    def smaller_tail(self, x: Real) -> tuple[int, Real]:
        return smaller_tail(self.form, x)

    def rational_sf(self, x: Real) -> Fraction | None:
        return None if x else rational_tail(self.form)

    def _density(self, x: Real) -> Real | Infinity:
        return density(self.form, x)

    def _middle(self) -> tuple[Decimal, Decimal]:
        mean, variance = self.form.mean_and_variance
        return mean, variance.sqrt()


def smaller_tail(form: Form, x: Real) -> tuple[int, Real]:
    """The side of x that is away from the mean, and the chance of that side."""
    with guessing():
        side = 1 if roughly(x) > form.mean_and_variance[0] else -1
    return side, Real.enclosed_by(
        partial(_enclose, form, x, side, False), between=ANY_CHANCE, is_costly=True
    )


def density(form: Form, x: Real) -> Real | Infinity:
    """The density of Q at a point of its support."""
    if not (x or form.sd):
        excess = (form.total_df - 2).sign()
        if excess < 0 or (excess == 0 and len(form.signs) == 2):
            return INF
        if len(form.signs) == 1 and excess:
            return Real(0)
        if (exact := rational_density(form)) is not None:
            return Real(exact)
        if len(form.signs) == 1:
            return exp(_log_density_at_the_end(form))
    side = smaller_tail(form, x)[0]
    return Real.enclosed_by(partial(_enclose, form, x, side, True), is_costly=True)


def _enclose(form: Form, x: Real, side: int, is_density: bool, bits: int) -> Ball:
    series = _by_series(form, x, side, is_density, bits)
    if not (series or is_density or form.sd) and len(form.terms) == len(form.signs) == 2:
        series = difference_tail(form.terms, x, side, bits)
    if not (series or is_density) and len(form.terms) <= 2:
        series = _between_noncentralities(form, x, side, bits)
    return series or by_contour(form, x, side, is_density, bits)


def _by_series(form: Form, x: Real, side: int, is_density: bool, bits: int) -> Ball | None:
    """A form of one term is a χ² law, and one of two terms at 0 is a beta law of the odds."""
    terms = [(w.exact, half_of(k), half_of(nc)) for w, k, nc in form.terms[:3]]
    exact = [(w, a, mean) for w, a, mean in terms if w and a and mean]
    if form.sd or x.exact is None or len(exact) != len(terms):
        return None
    (w, a, mean), *others = sorted(exact, key=lambda term: -term[2][0])
    if not others:
        b, y = None, x.exact / (2 * w)
    elif len(others) == 1 and not x and not others[0][2][0]:
        b, y = others[0][1], -others[0][0] / w
    else:
        return None
    mixture = PoissonMixture(a, b, mean)
    if not is_density:
        return mixture.tail(y.as_integer_ratio(), side if w > 0 else -side, bits)
    slope = None if others else mixture.slope(y.as_integer_ratio(), bits)
    return slope and slope / abs(x.exact)


def _between_noncentralities(form: Form, x: Real, side: int, bits: int) -> Ball | None:
    """A tail is monotone in a noncentrality, so an irrational one is replaced by its two ends."""
    for term in (term for term in form.terms if term.noncentrality.exact is None):
        if form.sd or x.exact is None or rough_ratio(term.noncentrality) is None:
            break
        size = max(0, term.noncentrality.tight_ball(8).magnitude)
        ends = term.noncentrality.tight_ball(bits + size + 16).ends()
        others = [other for other in form.terms if other is not term]
        forms = (Form((term._replace(noncentrality=Real(end)), *others), form.sd) for end in ends)
        low, high = (_by_series(each, x, side, False, bits) for each in forms)
        return low and high and low.widened(high - low)
    return None


def _log_density_at_the_end(form: Form) -> Real:
    """log Π exp(−λ/2)/|2w|**(k/2), for weights of one sign whose k add up to 2."""
    return -sum((nc + k * log(2 * abs(w)) for w, k, nc in form.terms), Real(0)) / 2


def _exponential_tail(form: Form, x: Real, side: int) -> tuple[Real, Real] | None:
    """The logarithm of the tail and a weight, if only one exponential term reaches this side."""
    if form.sd or len(form.terms) > MOST_TERMS or x.sign() == -side:
        return None
    own = [term for term in form.terms if term.weight.sign() == side]
    if len(own) != 1 or own[0].df.exact != 2 or own[0].noncentrality:
        return None
    pole = own[0].weight
    others = (term for term in form.terms if term is not own[0])
    parts = (nc * w / (pole - w) - k * log(1 - w / pole) for w, k, nc in others)
    return sum(parts, -x / pole) / 2, pole


def _closed_log_density(form: Form, x: Real) -> Real | None:
    """At the end of the support, or for a gamma law with a whole shape, where it may be exact."""
    if form.sd or len(form.signs) > 1 or len(form.terms) > MOST_TERMS:
        return None
    if not x:
        return _log_density_at_the_end(form) if form.total_df.exact == 2 else None
    (w, k, nc), *others = form.terms
    if others or nc or not (k.exact and k.exact % 2 == 0 and k <= _MOST_CLOSED_DEGREES):
        return None
    y, shape = x / (2 * w), int(k.exact) // 2
    return shape * log(y) - log(abs(x) * factorial(shape - 1)) - y if y > 0 else None


def _column(values: PerTerm, name: str, read: Callable[[Operand, str], Real]) -> Real | list[Real]:
    if (
        isinstance(values, str)
        or not isinstance(values, Iterable)
        or not getattr(values, "ndim", 1)
    ):
        return read(cast(Operand, values), name)
    cells = read_vector(values, name)
    if len(cells) > MAX_WEIGHTS:
        raise InputError(
            f"{name} has over {MAX_WEIGHTS:,} values, which is the limit", "past-limit"
        )
    return [read(cell, f"{name}[{i}]") for i, cell in enumerate(cells)]
