"""John (1960): the classifier, its probability of error, and the bounds on that.

A function of p, N₁, N₂ and Δ alone takes a `Setting`, or else the setting's keywords.

Start reading at `setting.py` and `definitions.py`, which has the formulas as he prints them.
`fast/` computes the same error by other methods.

>>> from partition_ref.john import error_probability
>>> error_probability(p=2, n1=10, n2=10, distance=2).decimal(places=6)
Decimal('0.171118')
"""

from partition_ref.john.bounds import (
    chernoff_bound,
    concavity_bound,
    half_bound,
    rao_bound,
    scanned_rao_bound,
    simple_bound,
)
from partition_ref.john.classifier import Classification, Classifier, significance_level
from partition_ref.john.covariance import Covariance
from partition_ref.john.definitions import (
    component_density,
    conditional_error,
    first_pair_density,
    h_lower_bound,
    mean_cosine,
    other_pair_density,
    polar_density,
)
from partition_ref.john.many_populations import (
    pairwise_bound,
    pairwise_errors,
    population_error,
    second_order_bounds,
    union_bound,
)
from partition_ref.john.probability import (
    LeastSize,
    bayes_error,
    error_probability,
    least_size,
    mean_error_probability,
    reverse_error_probability,
)
from partition_ref.john.quadrature import Unproved, h_by_quadrature, probability_by_quadrature
from partition_ref.john.quantities import QUANTITIES, Quantity, quantity
from partition_ref.john.series import (
    Series,
    angle_density,
    h,
    odd_series_probability,
    series_probability,
)
from partition_ref.john.setting import Setting
from partition_ref.john.simulation import Simulation, simulate

__all__ = [
    "QUANTITIES",
    "Classification",
    "Classifier",
    "Covariance",
    "LeastSize",
    "Quantity",
    "Series",
    "Setting",
    "Simulation",
    "Unproved",
    "angle_density",
    "bayes_error",
    "chernoff_bound",
    "component_density",
    "concavity_bound",
    "conditional_error",
    "error_probability",
    "first_pair_density",
    "h",
    "h_by_quadrature",
    "h_lower_bound",
    "half_bound",
    "least_size",
    "mean_cosine",
    "mean_error_probability",
    "odd_series_probability",
    "other_pair_density",
    "pairwise_bound",
    "pairwise_errors",
    "polar_density",
    "population_error",
    "probability_by_quadrature",
    "quantity",
    "rao_bound",
    "reverse_error_probability",
    "scanned_rao_bound",
    "second_order_bounds",
    "series_probability",
    "significance_level",
    "simple_bound",
    "simulate",
    "union_bound",
]
