"""The noncentral χ², F, beta and t laws, and any quadratic form in normal variables.

Every digit is proved relative to the value, in both tails. See docs/distributions.md.

Start reading at `law.py`, which is what every law offers, and then `constructors.py`. A `named` law
tries its `series` first, and any other goes by the `contour` of a `quadratic_form`. Tests and their
design are in `planning.py`, `studies.py` and `intervals.py`.

>>> from partition_ref.distributions import chi2
>>> chi2(df=4, nc=500).cdf(5).decimal(digits=6)
Decimal('6.81766E-92')
"""

from partition_ref.distributions.constructors import (
    beta,
    betainc,
    betaincc,
    chi2,
    f,
    gamma,
    gammainc,
    gammaincc,
    marcum_q,
    normal,
    t,
)
from partition_ref.distributions.intervals import (
    cohens_d_interval,
    eta_squared_interval,
    noncentrality_interval,
)
from partition_ref.distributions.law import Law
from partition_ref.distributions.planning import critical_value, noncentrality, power
from partition_ref.distributions.quadratic_form import QuadraticForm
from partition_ref.distributions.studies import (
    Plan,
    anova_sample_size,
    chi2_plan,
    f_plan,
    f_sample_size,
    t_plan,
    t_sample_size,
)

__all__ = [
    "Law",
    "Plan",
    "QuadraticForm",
    "anova_sample_size",
    "beta",
    "betainc",
    "betaincc",
    "chi2",
    "chi2_plan",
    "cohens_d_interval",
    "critical_value",
    "eta_squared_interval",
    "f",
    "f_plan",
    "f_sample_size",
    "gamma",
    "gammainc",
    "gammaincc",
    "marcum_q",
    "noncentrality",
    "noncentrality_interval",
    "normal",
    "power",
    "t",
    "t_plan",
    "t_sample_size",
]
