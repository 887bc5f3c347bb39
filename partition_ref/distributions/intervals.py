"""Exact confidence intervals for a noncentrality.

The proof is in proofs_notes/16-noncentral-laws.md.
"""

from partition_ref.distributions.law import Law, probability
from partition_ref.distributions.named import Beta, ChiSquare, F
from partition_ref.distributions.planning import noncentrality_with_tail
from partition_ref.distributions.student import Student
from partition_ref.errors import InputError, shown
from partition_ref.exact.real import Operand, Real


def noncentrality_interval(
    central_law: Law, x: Operand, level: Operand = "0.95"
) -> tuple[Real, Real]:
    """The confidence interval for nc, from a statistic x that has this law when nc is 0.

    At the lower end, the chance of a statistic above x is (1 − level)/2. At the upper end, so is
    that of one below x. For t the ends have either sign. For χ², F and beta, an end that no
    positive nc gives is 0.

    >>> from partition_ref.distributions import f, t
    >>> [end.decimal(places=6) for end in noncentrality_interval(t(17), "-1.3")]
    [Decimal('-3.289268'), Decimal('0.725462')]
    >>> noncentrality_interval(f(3, 20), 2)[0]
    Real(0)
    """
    law, point, tail = central_law, Real.of(x, "x"), (1 - probability(level, "level")) / 2
    if not isinstance(law, (ChiSquare, F, Beta, Student)) or law.nc or getattr(law, "nc2", None):
        raise InputError(f"`central_law` is {law}, but must be chi2, f, beta or t with nc = 0")
    if isinstance(law, Student):
        return _signed_lower_end(law, point, tail), -_signed_lower_end(law, -point, tail)
    if not law.support[0] <= point < law.support[1]:
        span = "at least 0 and below 1" if isinstance(law, Beta) else "at least 0"
        raise InputError(f"x is {shown(x)}, but must be {span}", "out-of-range")
    if isinstance(law, Beta):
        point = point / (1 - point) * law.dfd / law.dfn
        law = F(law.dfn, law.dfd, law.nc, law.nc2)
    above = law.sf(point)
    return (
        noncentrality_with_tail(law, point, tail) if above < tail else Real(0),
        noncentrality_with_tail(law, point, 1 - tail) if 1 - above > tail else Real(0),
    )


def _signed_lower_end(law: Student, x: Real, tail: Real) -> Real:
    """The nc at which Pr(T > x) is the tail. Changing the sign of nc changes that of T."""
    sign = (tail - law.sf(x)).sign()
    if not sign:
        return Real(0)
    return sign * noncentrality_with_tail(law, sign * x, tail if sign > 0 else 1 - tail)
