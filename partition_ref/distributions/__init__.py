"""The noncentral χ², F, beta and t laws, and any quadratic form in normal variables.

Every digit is proved relative to the value, in both tails. See docs/distributions.md.

Start reading at `law.py`, which is what every law offers, and then `named.py`. A named law tries
its `series` first, and any other goes by the `contour` of a `quadratic_form`.

>>> chi2(df=4, nc=500).cdf(5).decimal(digits=6)
Decimal('6.81766E-92')
"""

from partition_ref.distributions.intervals import noncentrality_interval
from partition_ref.distributions.law import Law
from partition_ref.distributions.named import beta, chi2, f, marcum_q
from partition_ref.distributions.planning import (
    anova_sample_size,
    critical_value,
    f_sample_size,
    noncentrality,
    power,
    t_sample_size,
)
from partition_ref.distributions.quadratic_form import QuadraticForm
from partition_ref.distributions.student import t

__all__ = [
    "Law",
    "QuadraticForm",
    "anova_sample_size",
    "beta",
    "chi2",
    "critical_value",
    "f",
    "f_sample_size",
    "marcum_q",
    "noncentrality",
    "noncentrality_interval",
    "power",
    "t",
    "t_sample_size",
]
